"""Edits that the editor offers: quick fixes, and formatting."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from contractlang.analysis.module import Module
from contractlang.analysis.structure import missing_parts
from contractlang.lsp import vocabulary
from contractlang.lsp.workspace import Edit
from contractlang.model.diagnostics import Diagnostic, Span
from contractlang.model.errors import ContractError
from contractlang.syntax import tree
from contractlang.syntax.formatter import format_text
from contractlang.syntax.reparse import shared_length


class QuickFix(NamedTuple):
    title: str
    edits: list[Edit]
    mends: Diagnostic | None = None


def quick_fixes(module: Module, selection: Span, broken: Sequence[Span] = ()) -> list[QuickFix]:
    """Those for the lines of the selection. `broken` are the rules that the last check found so."""
    text = module.file.text
    line_end = text.find("\n", selection.end)
    lines = Span(text.rfind("\n", 0, selection.start) + 1, len(text) if line_end < 0 else line_end)
    found = []
    for diagnostic in module.diagnostics:
        if _touches(diagnostic.span, lines) and diagnostic.code == "missing-part":
            found.append(_add_missing_parts(module, diagnostic))
        if _touches(diagnostic.span, lines) and (fix := diagnostic.fix):
            found.append(QuickFix(fix.title, [Edit(fix.span, fix.replacement)], diagnostic))
    found.sort(key=lambda fix: not (fix.mends and _touches(fix.mends.span, selection)))
    # On a broken rule `if any` would pose as the cure, when it only loosens the rule.
    return found if any(_touches(span, lines) for span in broken) else found + list(_add_if_any(module, lines))


def formatting(module: Module, text: str) -> list[Edit]:
    """Nothing for a file that does not parse. The edit leaves out what stays at both ends, to keep the cursor."""
    try:
        formatted = "\ufeff" * text.startswith("\ufeff") + format_text(module.file)
    except ContractError:
        return []
    old, new = text.split("\n"), formatted.split("\n")
    if old == new:
        return []
    start = shared_length(old[:-1], new[:-1])
    end = shared_length(old[start + 1 :][::-1], new[start + 1 :][::-1])
    before, after = (sum(len(line) + 1 for line in lines) for lines in (old[:start], old[len(old) - end :]))
    after = max(after - 1, 0)
    return [Edit(Span(before, len(text) - after), formatted[before : len(formatted) - after])]


def _add_missing_parts(module: Module, diagnostic: Diagnostic) -> QuickFix:
    """Each part gets an example that can only make the contract stricter."""
    document, text = module.document, module.file.text
    parts = missing_parts(module)
    edits, appended = [], ""
    for part in parts:
        name = "failure" if part == "handoff required" else part
        if part == "unit":
            edits.append(_add_unit(module))
        elif section := next((section for section in document.sections() if section.name.text == name), None):
            rule = next(iter(vocabulary.rules_of(name).values())).example
            brace = section.span.end - 1
            end = len(text[:brace].rstrip())
            edits.append(Edit(Span(end, brace), f"\n  {rule}\n"))
        else:
            appended += f"\n{vocabulary.section_form(name).example}\n"
    if appended:
        edits.append(Edit(Span(len(text), len(text)), "\n" * (not text.endswith("\n")) + appended))
    line_end = "\r\n" if "\r\n" in text else "\n"
    edits = [Edit(span, new.replace("\n", line_end)) for span, new in edits]
    return QuickFix("Add " + ", ".join(f"`{part}`" for part in parts), edits, diagnostic)


def _add_unit(module: Module) -> Edit:
    document, unit = module.document, vocabulary.ITEMS["unit"].example
    if blank := document.settings("unit"):
        return Edit(blank[0].span, unit)
    assert document.header is not None
    end = document.header.span.end
    for item in document.items:
        if not isinstance(item, tree.Setting):
            break
        end = item.span.end
    rest_of_line = module.file.text[end:].partition("\n")[0].rstrip("\r")
    end += len(rest_of_line) * rest_of_line.lstrip().startswith("#")
    return Edit(Span(end, end), f"\n\n{unit}")


def _add_if_any(module: Module, lines: Span) -> Iterator[QuickFix]:
    """Only where it makes a difference: for an outermost `every` that `outcome` or `accept` can reach."""
    lets = [item for item in module.document.items if isinstance(item, tree.LetDecl)]
    pending = [node for node in [*lets, *module.document.entries("outcome", "accept")] if _touches(node.span, lines)]
    for node in pending:
        if not isinstance(node, tree.Quantifier | tree.Comprehension):
            pending += tree.children(node)
        elif isinstance(node, tree.Quantifier) and node.word == "every" and not node.if_any:
            end = (node.where or node.loop).span.end
            title = f"Add `if any`, so that `every {node.loop.variable.text}` holds when there is none"
            yield QuickFix(title, [Edit(Span(end, end), " if any")])


def _touches(one: Span, other: Span) -> bool:
    return one.start <= other.end and other.start <= one.end
