"""A file's structure: its symbols, its folds, and the kind of each token."""

from collections.abc import Iterator
from typing import NamedTuple

from contractlang.analysis.module import Module
from contractlang.analysis.rules import tool_kind
from contractlang.lsp.positions import Lines
from contractlang.model import builtins
from contractlang.model.diagnostics import Span
from contractlang.syntax import tree
from contractlang.syntax.grammar import spellings
from contractlang.syntax.scanner import one_line, scan

TOKEN_KINDS = (
    *("comment", "string", "regexp", "number", "keyword", "namespace", "type"),
    *("variable", "parameter", "property", "function", "enumMember"),
)
TOKEN_MODIFIERS = ("declaration", "defaultLibrary")
_PIECE_KINDS = {"comment": "comment", "text": "string", "regex": "regexp", "number": "number"}
_SYMBOL_KINDS = {"param": "parameter", "shape": "type"}
_WORD_KINDS: dict[type[tree.Syntax], tuple[str, str | None]] = {
    tree.Header: ("namespace", "declaration"),
    tree.Member: ("property", None),
    tree.FieldDecl: ("property", "declaration"),
    tree.Target: ("property", None),
    tree.Option: ("property", None),
    tree.Apply: ("function", "defaultLibrary"),
    tree.NamedType: ("type", "defaultLibrary"),
    tree.Approve: ("variable", "declaration"),
    tree.HelpRule: ("enumMember", None),
    tree.ToolDecl: ("enumMember", None),
    tree.PassOn: ("enumMember", None),
    tree.Setting: ("enumMember", None),
}
_LONGEST_NAME = 80


class Heading(NamedTuple):
    name: str
    kind: str
    """One of "file", "section", "rule", "setting", "field", and the kinds of `Symbol`."""
    detail: str
    span: Span
    name_span: Span
    children: "list[Heading]"


class Fold(NamedTuple):
    first_line: int
    last_line: int
    is_comment: bool = False


class Token(NamedTuple):
    span: Span
    kind: str
    modifier: str | None = None


def headings(module: Module) -> list[Heading]:
    return [_heading(module, node) for node in tree.children(module.document)]


def _heading(module: Module, node: tree.Syntax) -> Heading:
    def heading(word: tree.Word, kind: str, detail: str = "", inner: list[tree.Syntax] | None = None) -> Heading:
        name = " ".join(word.text.split()) or '""'
        name = name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"
        return Heading(name, kind, detail, node.span, word.span, [_heading(module, each) for each in inner or ()])

    match node:
        case tree.Header(name=name):
            return heading(name, "file", "policy" if node.is_policy else "contract")
        case tree.Section(name=name, entries=entries):
            return heading(name, "section", inner=entries)
        case tree.FieldDecl(name=name, type=written):
            return heading(name, "field", one_line(module.file.text, written.span))
        case tree.Clause(label=tree.Word() as label) | tree.DiscloseRule(label=tree.Word() as label):
            return heading(label, "rule", getattr(node, "level", "disclose"))
    if isinstance(node, tree.Declaration) and (symbol := module.bindings.get(node.name)):
        detail = "shape" if symbol.kind == "shape" else str(symbol.type or "")
        return heading(node.name, symbol.kind, detail, list(getattr(node, "fields", ())))
    written_out = tree.Word(node.span, one_line(module.file.text, node.span))
    return heading(written_out, "setting" if isinstance(node, tree.Setting) else "rule")


def folds(module: Module) -> list[Fold]:
    lines, text = Lines(module.file.text), module.file.text
    found = []
    for node in [*module.document.items, *module.document.entries()]:
        first, last = (lines.line_of(offset) for offset in (node.span.start, node.span.end - 1))
        # A closing bracket on a line of its own stays in sight.
        last -= text[lines.offset(last, 0) : node.span.end].strip() in ("}", "]", ")")
        found.append(Fold(first, last))
    for piece in scan(text):
        if piece.kind == "comment" and piece.starts_line:
            line = lines.line_of(piece.span.start)
            goes_on = bool(found) and found[-1].is_comment and found[-1].last_line == line - 1
            found.append(Fold(found.pop().first_line if goes_on else line, line, True))
    return sorted({fold for fold in found if fold.first_line < fold.last_line})


def tokens(module: Module) -> list[Token]:
    """Keywords are contextual, so only the tree can tell `cost` the limit from `cost` the name."""
    named = {token.span.start: token for token in _names(module)}
    keywords = {*spellings().values(), "true", "false", "null"}
    found = []
    for piece in scan(module.file.text):
        if piece.kind in _PIECE_KINDS:
            found.append(Token(piece.span, _PIECE_KINDS[piece.kind]))
        elif piece.kind == "word" and piece.span.start in named:
            found.append(named[piece.span.start]._replace(span=piece.span))
        elif piece.kind == "word" and piece.text in keywords:
            found.append(Token(piece.span, "keyword"))
    return found


def _names(module: Module) -> Iterator[Token]:
    for parent in tree.walk(module.document):
        for node in tree.children(parent):
            if symbol := module.bindings.get(node):
                is_declared = symbol.module is module and symbol.span == node.span
                yield Token(
                    node.span, _SYMBOL_KINDS.get(symbol.kind, "variable"), "declaration" if is_declared else None
                )
            elif isinstance(node, tree.Name):
                if isinstance(parent, tree.Action) and parent.kind == "tool" and tool_kind(module, node):
                    yield Token(node.span, "enumMember")
                else:
                    yield Token(node.span, "variable", "defaultLibrary" if node.text in builtins.NAMES else None)
            elif isinstance(node, tree.Word) and type(parent) in _WORD_KINDS:
                is_keyword = node is getattr(parent, "keyword", None)
                is_argument = isinstance(parent, tree.ToolDecl) and node is parent.argument
                kind = (
                    ("keyword", None)
                    if is_keyword
                    else ("property", None)
                    if is_argument
                    else _WORD_KINDS[type(parent)]
                )
                # A column and the keys of its JSON are one word of the tree.
                spans = (
                    [piece.span for piece in scan(module.file.text, *node.span)] if "." in node.text else [node.span]
                )
                yield from (Token(span, *kind) for span in spans)
