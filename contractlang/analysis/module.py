"""One analysed file: its tree, what its names mean, their types, and what is wrong with it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from contractlang.model.diagnostics import Diagnostic, Fix, SourceFile, Span
from contractlang.model.suggest import nearest
from contractlang.model.types import Type
from contractlang.syntax import tree


@dataclass(slots=True, eq=False)
class Symbol:
    """Something that a name can mean. `kind` is "param", "let", "source", "shape", "rubric" or "variable"."""

    name: str
    kind: str
    module: "Module"
    span: Span
    declaration: tree.Declaration | None = None
    type: Type | None = None
    """`None` until it is first needed."""


@dataclass(slots=True, eq=False)
class Module:
    file: SourceFile
    document: tree.Document
    has_syntax_errors: bool
    diagnostics: list[Diagnostic]
    uses: "dict[tree.Setting, Module]" = field(default_factory=dict)
    symbols: dict[str, Symbol] = field(default_factory=dict)
    """What this file declares."""
    imported: dict[str, list[Symbol]] = field(default_factory=dict)
    """What its policies declare. Two symbols under one name are ambiguous."""
    bindings: dict[tree.Syntax, Symbol] = field(default_factory=dict)
    """For each name, where it is declared or used, its symbol. A built-in has none."""
    types: dict[tree.Syntax, Type] = field(default_factory=dict)
    schemas: dict[tree.ShapeDecl, dict[str, Any]] = field(default_factory=dict)
    schema_texts: dict[str, str] = field(default_factory=dict)
    lacks_a_policy: bool = False
    """A `use` failed, so an unknown name may well be one of that policy's."""
    relayed: list[Diagnostic] = field(default_factory=list)
    """The errors that only pass on an error of another file."""
    parts: "dict[tree.Delegate, Module]" = field(default_factory=dict)

    @property
    def is_policy(self) -> bool:
        return self.document.header is not None and self.document.header.is_policy

    @property
    def has_errors(self) -> bool:
        return any(diagnostic.severity == "error" for diagnostic in self.diagnostics)

    def with_policies(self) -> "list[Module]":
        """This file, then every file that it uses, each once."""
        return self._reaching(lambda module: module.uses.values())

    def with_policies_and_parts(self) -> "list[Module]":
        return self._reaching(lambda module: (*module.uses.values(), *module.parts.values()))

    def _reaching(self, named_by: "Callable[[Module], Iterable[Module]]") -> "list[Module]":
        found = {self: None}
        pending = [self]
        for module in pending:
            fresh = [named for named in dict.fromkeys(named_by(module)) if named not in found]
            found.update(dict.fromkeys(fresh))
            pending += fresh
        return pending

    def visible(self) -> Iterator[Symbol]:
        yield from self.symbols.values()
        yield from (symbols[0] for name, symbols in self.imported.items() if name not in self.symbols)

    def lookup(self, name: str, span: Span) -> Symbol | None:
        if name in self.symbols:
            return self.symbols[name]
        candidates = self.imported.get(name, [])
        if len(candidates) > 1:
            homes = " and ".join(f"`{symbol.module.file.path}`" for symbol in candidates)
            self.error("duplicate", span, f"`{name}` is declared in both {homes}", "rename one of them")
        return next(iter(candidates), None)

    def error(self, code: str, span: Span, message: str, help: str | None = None, fix: Fix | None = None) -> None:
        self.diagnostics.append(Diagnostic(code, "error", self.file, span, message, help, fix))

    def warn(self, code: str, span: Span, message: str, help: str | None = None, fix: Fix | None = None) -> None:
        self.diagnostics.append(Diagnostic(code, "warning", self.file, span, message, help, fix))

    def unknown(self, code: str, span: Span, word: str, message: str, candidates: Iterable[str]) -> None:
        """Reports a word that means nothing here, with the nearest one that does."""
        candidates = list(candidates)
        if meant := nearest(word, candidates):
            written = f'"{meant}"' if self.file.excerpt(span).startswith('"') else meant
            self.error(
                code, span, f"{message}; did you mean `{meant}`?", fix=Fix(f"Change to `{meant}`", span, written)
            )
        else:
            choices = ", ".join(f"`{candidate}`" for candidate in candidates)
            self.error(code, span, message, f"choose from {choices}" if 0 < len(candidates) <= 12 else None)
