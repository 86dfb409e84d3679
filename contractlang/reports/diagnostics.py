"""Diagnostics for a terminal."""

from collections.abc import Iterable

from rich.cells import cell_len

from contractlang.model.diagnostics import Diagnostic
from contractlang.reports.page import Page
from contractlang.reports.safe_text import visible, visible_line


def add_diagnostics(page: Page, diagnostics: Iterable[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        page.gap()
        colour = "bold red" if diagnostic.severity == "error" else "bold yellow"
        number, column = diagnostic.file.position(diagnostic.span.start)
        margin = " " * max(2, len(str(number)))
        page.add((f"{diagnostic.severity}[{diagnostic.code}]: ", colour), (diagnostic.message, "bold"), hang="  ")
        page.add_unwrapped((f"{margin}--> ", "blue"), f"{visible_line(diagnostic.file.path)}:{number}:{column}")
        line, length = diagnostic.file.line(number), diagnostic.span.end - diagnostic.span.start
        before, marked, after = _window(line, column - 1, length, page.width - len(margin) - 4)
        page.add(before + marked + after, lead=(f"{number:>{len(margin)}} | ", "blue"))
        page.add(" " * cell_len(before), ("^" * max(1, cell_len(marked)), colour), lead=(f"{margin} | ", "blue"))
        if diagnostic.help:
            page.add(diagnostic.help, lead=(f"{margin}   help: ", "bold"))


def _window(line: str, start: int, length: int, room: int) -> tuple[str, str, str]:
    """The line before, within and after the span, cut so that it needs no wrapping."""
    parts = line[:start].lstrip(), line[start : start + length], line[start + length :]
    before, marked, after = (visible(part).replace("\t", " ") for part in parts)
    if len(before) > room // 2 and len(before + marked) > room:
        before = "…" + before[-(room // 2) :]
    marked = marked[: max(room - len(before), 1)]
    rest = room - len(before) - len(marked)
    return before, marked, after if len(after) <= rest else after[: max(rest - 1, 0)] + "…"
