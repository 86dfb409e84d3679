"""Telling our files from those of other tools that also use `.contract`."""

from contractlang.analysis.module import Module
from contractlang.lsp.vocabulary import HEADERS, ITEMS, SECTION_DOCS
from contractlang.model.diagnostics import Span
from contractlang.syntax import tree
from contractlang.syntax.scanner import scan

_HEAD_CHARACTERS = 20_000
_RULES_OF_OURS = (tree.Clause, tree.Permission, tree.FileRule, tree.HandoffRule)


def foreign_header(module: Module) -> Span | None:
    """The first word of a file in another language. A file of ours that is begun or has a slip is not one."""
    if not module.has_syntax_errors or any(isinstance(entry, _RULES_OF_OURS) for entry in module.document.entries()):
        return None
    pieces = [piece for piece in scan(module.file.text, 0, _HEAD_CHARACTERS) if piece.kind != "comment"]
    if len(pieces) < 2:
        return None
    first, second, third = ([piece.text for piece in pieces[:3]] + [""])[:3]
    if module.document.header:
        is_ours = third not in ("{", "(", ":", ";", "is", "extends")
    else:
        is_ours = first in HEADERS | ITEMS | SECTION_DOCS and second not in (":", "=")
    return None if is_ours else pieces[0].span
