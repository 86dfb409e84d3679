"""The recipes that fit the words on a line, each fitted into what the contract already has."""

import re
from collections.abc import Container, Iterator
from functools import cache
from itertools import count

from contractlang.analysis.module import Module
from contractlang.lsp.cursor import Cursor, locate
from contractlang.lsp.meanings import code_block, paragraphs
from contractlang.lsp.recipes import Recipe, recipes
from contractlang.lsp.suggestions import Suggestion, as_snippet
from contractlang.lsp.workspace import Edit
from contractlang.model.diagnostics import SourceFile, Span
from contractlang.syntax import tree
from contractlang.syntax.chunks import ENTRY_WORDS
from contractlang.syntax.formatter import format_text
from contractlang.syntax.parser import parse
from contractlang.syntax.scanner import scan

_TYPED = re.compile(r"[ \t]*(?P<words>[A-Za-z][A-Za-z ]*|)")
_NOTHING_FOLLOWS = re.compile(r"[ \t]*(?:[\r\n}]|\Z)")
_TOP = "top"
_Parts = dict[str, list[str]]
"""The entries for each section, and under `_TOP` the other items."""


def suggest_recipes(module: Module, offset: int) -> list[Suggestion]:
    text = module.file.text
    line_start = text.rfind("\n", 0, offset) + 1
    typed = _TYPED.fullmatch(text, max(line_start, text.rfind("{", line_start, offset) + 1), offset)
    if not typed or not _NOTHING_FOLLOWS.match(text, offset):
        return []
    words, span = typed["words"].lower().split(), Span(*typed.span("words"))
    wished = [recipe for recipe in recipes() if all(_words_from(recipe, word) for word in words)]
    cursor = locate(module, span.start) if wished else None
    if cursor is None or not _is_between_entries(cursor):
        return []
    fitting = [recipe for recipe in wished if not (module.is_policy and _parsed(recipe.text)[1].entries("accept"))]
    labels = {entry.label.text for entry in module.document.entries() if isinstance(entry, tree.Clause) and entry.label}
    found = []
    for recipe in fitting:
        if parts := _missing_parts(module, recipe, labels):
            here, elsewhere = _place(module, parts, cursor.place, span)
            doc = paragraphs(recipe.note, code_block(recipe.text.strip()))
            # An editor goes on filtering by all that was typed, so the finished words come first.
            found_by = re.sub(r"\w*$", "", typed["words"]) + _words_from(recipe, "".join(words[-1:]))
            snippet = _with_blanks(here, recipe)
            found.append(Suggestion(recipe.wish, "form", "recipe", doc, snippet, span, found_by, elsewhere))
    return found


def _words_from(recipe: Recipe, start: str) -> str:
    """All the words that find a recipe, led by the first that begins so; nothing if none does."""
    words = f" {recipe.wish} {recipe.words}".lower()
    before, found, after = words.partition(f" {start}")
    return (found + after + before).strip() if found else ""


def _is_between_entries(cursor: Cursor) -> bool:
    is_open = cursor.place == _TOP or cursor.place in ENTRY_WORDS
    return is_open and not cursor.in_text and bool({"$END", "RBRACE"} & (cursor.expected or set()))


@cache
def _parsed(text: str) -> tuple[str, tree.Document]:
    formatted = format_text(SourceFile("", f"contract recipe\n{text}"))
    return formatted, parse(SourceFile("", formatted)).document


def _missing_parts(module: Module, recipe: Recipe, labels: set[str]) -> _Parts:
    """Evidence that the contract has is used as it is. A name or a label that it has taken gets a number."""
    text, document = _parsed(recipe.text)
    taken = module.symbols.keys() | module.imported.keys()
    present = {use.value.text for use in module.document.settings("use")}
    parts: dict[str, list[tree.Syntax]] = {}
    renamed = {}
    for place, node in _placed(document):
        if isinstance(node, tree.SourceDecl) and (name := _same_evidence(module, node)):
            renamed[node.name.text] = name
        elif not (isinstance(node, tree.Setting) and node.value.text in present):
            parts.setdefault(place, []).append(node)
            if isinstance(node, tree.Declaration):
                renamed[node.name.text] = _unused(node.name.text, "_", taken)
            elif isinstance(node, tree.Clause) and node.label:
                renamed[f'"{node.label.text}"'] = f'"{_unused(node.label.text, " ", labels)}"'
    return {place: [_renamed(text, node.span, renamed) for node in nodes] for place, nodes in parts.items()}


def _placed(document: tree.Document) -> Iterator[tuple[str, tree.Syntax]]:
    for item in document.items:
        if isinstance(item, tree.Section):
            yield from ((item.name.text, entry) for entry in item.entries)
        else:
            yield _TOP, item


def _same_evidence(module: Module, wanted: tree.SourceDecl) -> str | None:
    """A suite that is run serves under any name, and a table with a key under the recipe's."""
    for symbol in module.visible():
        source = symbol.declaration
        if isinstance(source, tree.SourceDecl) and source.kind == wanted.kind:
            is_suite = source.kind == "tests" and isinstance(source.origin, tree.Command)
            is_alike = symbol.name == wanted.name.text and (source.kind == "run" or source.option("key"))
            if (is_suite and not source.option("hidden")) or is_alike:
                return symbol.name
    return None


def _unused(name: str, separator: str, taken: Container[str]) -> str:
    numbered = (f"{name}{separator}{number}" for number in count(2))
    return next(each for each in numbered if each not in taken) if name in taken else name


def _renamed(text: str, span: Span, names: dict[str, str]) -> str:
    result, end = "", span.start
    for piece in scan(text, *span):
        is_field = text[piece.span.start - 1] == "."
        result += text[end : piece.span.start] + (piece.text if is_field else names.get(piece.text, piece.text))
        end = piece.span.end
    return result


def _place(module: Module, parts: _Parts, place: str, typed: Span) -> tuple[str, list[Edit]]:
    """What stands at the cursor, and the edits elsewhere. A section may be written only once."""
    text, document = module.file.text, module.document
    sections = {section.name.text: section for section in document.sections()}
    here, new_items, edits = "", list(parts.get(_TOP, [])), []
    for name, entries in parts.items():
        lines = "".join(f"\n  {entry}" for entry in entries)
        if name == _TOP:
            continue
        if name == place:
            here = lines.replace("\n  ", "\n").lstrip()  # The editor indents it.
        elif name in sections:
            last = sections[name].span.end - text.endswith("}", 0, sections[name].span.end)
            edits.append(Edit(Span(len(text[:last].rstrip()), last), f"{lines}\n"))
        else:
            new_items.append(f"{name} {{{lines}\n}}")
    if place == _TOP:
        here = "\n\n".join(new_items)
    elif new_items:
        opening = sections[place].span.start if place in sections else typed.start
        end = max(
            (item.span.end for item in [document.header, *document.items] if item and item.span.end <= opening),
            default=0,
        )
        end += max(text[end:opening].replace("\r", "\n").find("\n"), 0)  # After the comment on that line.
        edits.append(Edit(Span(end, end), "".join(f"\n\n{item}" for item in new_items)))
    line_end = "\r\n" if "\r\n" in text else "\n"
    return here, [Edit(span, new.replace("\n", line_end)) for span, new in edits]


def _with_blanks(text: str, recipe: Recipe) -> str:
    snippet = as_snippet(text)
    for number, blank in enumerate(recipe.blanks, 1):
        snippet = re.sub(rf"(?<!\w){re.escape(blank)}(?!\w)", f"${{{number}:{blank}}}", snippet)
    return snippet + "$0"
