"""Wrapped, coloured lines for a terminal. rich measures and colours them, but its `Text` is slow to import."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby, pairwise
from typing import TextIO

from rich.cells import cell_len, chop_cells

from contractlang.model.tuples import NamedTuple
from contractlang.reports.safe_text import visible, without_log_commands

_PIPE_WIDTH = 80
_MOST_WIDTH = 110

Part = str | tuple[str, str]
"""A text, or a text and its style."""


class _Styled(NamedTuple):
    text: str
    styles: list[str]
    """One for each character."""


class Page:
    """Collects lines. Text is only ever added as text, never as markup."""

    def __init__(self, width: int = _PIPE_WIDTH, colour: bool = False) -> None:
        self.width = width
        self._colour = colour
        self._lines: list[str] = []

    @classmethod
    def suiting(cls, stream: TextIO) -> "Page":
        is_terminal = stream.isatty()
        wants_colour = (is_terminal and os.environ.get("TERM") != "dumb") or bool(os.environ.get("FORCE_COLOR"))
        width = _PIPE_WIDTH
        if (columns := os.environ.get("COLUMNS", "")).isdecimal():
            width = int(columns)
        elif is_terminal:
            with suppress(OSError, ValueError):
                width = os.get_terminal_size(stream.fileno()).columns
        return cls(max(40, min(width or _PIPE_WIDTH, _MOST_WIDTH)), wants_colour and not os.environ.get("NO_COLOR"))

    def add(self, *parts: Part, lead: Part | list[Part] = "", hang: Part | None = None) -> None:
        """A paragraph of plain or styled parts. `lead` opens its first line, and `hang` or spaces the others."""
        body, first = _styled(parts, tab_size=4), _styled(lead if isinstance(lead, list) else [lead])
        rest = _styled([" " * cell_len(first.text) if hang is None else hang])
        room = max(self.width - max(cell_len(first.text), cell_len(rest.text)), 20)
        for place, (start, end) in enumerate(_rows(body.text, room)):
            margin = rest if place else first
            self._keep(_Styled((margin.text + body.text[start:end]).rstrip(), margin.styles + body.styles[start:end]))

    def add_unwrapped(self, *parts: Part) -> None:
        """One line however long, so that a `file:line` stays whole for an editor."""
        self._keep(_styled(parts))

    def gap(self) -> None:
        if self._lines and self._lines[-1]:
            self._lines.append("")

    def render(self) -> str:
        return without_log_commands("".join(f"{line}\n" for line in self._lines))

    def _keep(self, line: _Styled) -> None:
        self._lines.append(_coloured(line) if self._colour else line.text)


def _styled(parts: Sequence[Part], tab_size: int = 8) -> _Styled:
    whole, column, styles = "", 0, list[str]()
    for text, style in ((part, "") if isinstance(part, str) else part for part in parts):
        for piece in re.split(r"([\t\n])", visible(text)):
            piece = " " * (tab_size - column % tab_size) if piece == "\t" else piece
            whole += piece
            column = 0 if piece == "\n" else column + cell_len(piece)
        styles += [style] * (len(whole) - len(styles))
    return _Styled(whole, styles)


def _rows(text: str, room: int) -> Iterator[tuple[int, int]]:
    """Where each row starts and ends. Only a word that is wider than the room is cut."""
    offset = 0
    for line in text.split("\n"):
        starts, used = [0], 0
        for found in re.finditer(r"(\s*\S+)(\s*)", line.rstrip()):
            if (used := used + cell_len(found[1])) > room:
                at = found.start()
                for piece in chop_cells(found[1], room):
                    starts += [at] * (at > 0)
                    at, used = at + len(piece), cell_len(piece)
            used += cell_len(found[2])
        yield from pairwise(offset + start for start in (*starts, len(line)))
        offset += len(line) + 1


def _coloured(line: _Styled) -> str:
    from rich.color import ColorSystem
    from rich.style import Style

    runs = groupby(zip(line.text, line.styles, strict=False), key=lambda pair: pair[1])
    return "".join(
        Style.parse(style).render("".join(character for character, _ in run), color_system=ColorSystem.STANDARD)
        for style, run in runs
    )
