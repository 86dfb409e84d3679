"""Fixes that edit a file in two places."""

from contractlang.model.diagnostics import Fix, Span
from contractlang.syntax.chunks import Chunk, split_items
from contractlang.syntax.scanner import scan

Edit = tuple[Span, str]


def fix_of(title: str, text: str, *edits: Edit) -> Fix:
    """One replacement that makes all the edits, which do not overlap."""
    ordered = sorted(edits)
    replacement, end = "", ordered[0][0].start
    for span, new in ordered:
        replacement, end = replacement + text[end : span.start] + new, span.end
    return Fix(title, Span(ordered[0][0].start, end), replacement)


def removal(text: str, span: Span) -> Edit:
    """With its lines, if nothing else stands on them."""
    before = text[text.rfind("\n", 0, span.start) + 1 : span.start]
    after = "".join(text[span.end :].partition("\n")[:2])
    return (span if (before + after).strip() else Span(span.start - len(before), span.end + len(after))), ""


def moved(text: str, entries: Span, home: str, taken: Span | None = None) -> Fix | None:
    """Puts the entries into the first section `home`, or a new one. `taken` is what goes, if more than they."""
    if taken is None:
        rest = text[entries.end :].partition("\n")[0].rstrip()
        taken = entries = Span(entries.start, entries.end + len(rest) * rest.lstrip().startswith("#"))
    line_end = _line_end(text)
    written = f"{line_end}  {text[slice(*entries)].strip()}{line_end}"
    section = next((chunk for chunk in _items(text) if [piece.text for piece in chunk[:2]] == [home, "{"]), None)
    if section is None:
        gap = "" if text.endswith("\n") else line_end
        addition = Span(len(text), len(text)), f"{gap}{home} {{{written}}}{line_end}"
    elif (closing := _closing(section)) and not taken.start <= closing < taken.end:
        addition = Span(len(text[:closing].rstrip()), closing), written
    else:
        return None
    return fix_of(f"Move it into `{home}`", text, removal(text, taken), addition)


def hoisted(text: str, declaration: Span) -> Fix:
    """Puts it above the section that it stands in."""
    start = max((chunk[0].span.start for chunk in _items(text) if chunk[0].span.start < declaration.start), default=0)
    addition = Span(start, start), text[slice(*declaration)] + _line_end(text)
    return fix_of("Move it above the section", text, addition, removal(text, declaration))


def _items(text: str) -> list[Chunk]:
    return split_items([piece for piece in scan(text) if piece.kind != "comment"])


def _closing(section: Chunk) -> int | None:
    return next((piece.span.start for piece in reversed(section) if piece.text == "}"), None)


def _line_end(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
