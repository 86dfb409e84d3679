"""Whether a rule still says what it said. Layout, comments and its place in the file do not count."""

import unicodedata
from collections.abc import Hashable, Iterable
from functools import cached_property, lru_cache
from itertools import starmap

from contractlang.analysis.module import Module, Symbol
from contractlang.model.diagnostics import Span
from contractlang.syntax import tree
from contractlang.syntax.scanner import scan

Words = tuple[str, ...]


def allow_group(entry: tree.Syntax) -> str | None:
    """The `allow` lines of one kind in a section are judged together, as one check."""
    if not getattr(entry, "allows", False):
        return None
    return entry.action.kind if isinstance(entry, tree.Permission) else "all"


def file_fingerprint(module: Module) -> Hashable:
    """Covers a file, all that it uses, and its parts."""
    found: set[Hashable] = set()
    for used in module.with_policies():
        found.update(map(_tidy, used.schema_texts.values()))
        found.update(starmap(part_fingerprint, used.parts.items()))
        for item in used.document.items:
            section, nodes = (item.name.text, item.entries) if isinstance(item, tree.Section) else ("", [item])
            found.update((used is module, section, _words(used.file.excerpt(node.span))) for node in nodes)
    return frozenset(found)


def part_fingerprint(delegate: tree.Delegate, part: Module) -> Hashable:
    return delegate.types.text, file_fingerprint(part)


class Fingerprints:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._peers: dict[tuple[str, str], frozenset[Hashable]] = {}

    def of_entry(self, section: str, entry: tree.Syntax) -> Hashable:
        """Covers the entry, the declarations that it reaches, and the rules that bear on its result."""
        own = self._with_declarations(self._module, entry.span)
        ignored = self._ignored if section == "effects" or {"changes", "changed"} & own[2] else None
        group = "all" if section == "interventions" else allow_group(entry)
        return section, own[:2], ignored, group and self._group(section, group)

    def of_symbol(self, symbol: Symbol) -> Hashable:
        """Covers a declaration, and those that it reaches."""
        assert symbol.declaration is not None
        own = self._with_declarations(symbol.module, symbol.declaration.span)
        return own[:2], self._ignored if {"changes", "changed"} & own[2] else None

    @cached_property
    def _ignored(self) -> Hashable:
        ignores = (entry for entry in self._module.document.entries("effects") if isinstance(entry, tree.Ignore))
        return frozenset(self._with_declarations(self._module, entry.span)[:2] for entry in ignores)

    def _group(self, section: str, group: str) -> Hashable:
        if (section, group) not in self._peers:
            kinds = ("tool", "command") if group == "tool" else (group,)  # `allow command` also allows `shell`.
            peers = (entry for entry in self._module.document.entries(section) if allow_group(entry) in kinds)
            self._peers[section, group] = frozenset(self._with_declarations(self._module, p.span)[:2] for p in peers)
        return self._peers[section, group]

    def _with_declarations(self, module: Module, span: Span) -> tuple[Words, Hashable, set[str]]:
        """Its words, those of the declarations that it reaches, and all the names among both."""
        words = _words(module.file.excerpt(span))
        reached: dict[Symbol, Hashable] = {}
        names: set[str] = set()
        pending = [(module, words)]
        for owner, text in pending:
            names.update(used := _names(text))
            for symbol in _symbols(owner, used):
                if symbol not in reached and symbol.declaration:
                    declared = _words(symbol.module.file.excerpt(symbol.declaration.span))
                    schemas = symbol.module.schema_texts.values() if symbol.kind == "shape" else ()
                    reached[symbol] = declared, tuple(map(_tidy, schemas))
                    pending.append((symbol.module, declared))
        return words, frozenset(reached.values()), names


def _symbols(module: Module, names: Iterable[str]) -> list[Symbol]:
    return [
        symbol
        for name in names
        for symbol in ([module.symbols[name]] if name in module.symbols else module.imported.get(name, ()))
    ]


@lru_cache(maxsize=8192)
def _words(text: str) -> Words:
    words = [piece.text for piece in scan(_tidy(text)) if piece.kind != "comment"]
    is_shape = words[:1] == ["shape"]
    followed = zip(words, [*words[1:], ""], strict=False)
    return tuple(word for word, after in followed if word != "," or not (is_shape or after == "]"))


@lru_cache(maxsize=8192)
def _names(words: Words) -> frozenset[str]:
    return frozenset(word for before, word in zip(("", *words), words, strict=False) if before != ".")


def _tidy(text: str) -> str:
    """As the checker reads a file."""
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n"))
