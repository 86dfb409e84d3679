"""Breaking a row of tokens into lines. It knows nothing of the language but that `#` starts a comment."""

import re
from itertools import accumulate
from typing import NamedTuple

from lark import Token

WIDTH = 100
INDENT = 2
_COMMENT_OR_LINE_END = re.compile(r"#[^\n]*|\n")


class Gap(NamedTuple):
    """What stands between two tokens."""

    flat: str
    """What is written when the line goes on."""
    breaks: str = "never"
    """One of "never", "together" (with the others of its group), "when full" and "always"."""
    indent: int | None = INDENT
    """From the line on which its group starts. `None` lines operators up below an operand that starts a line."""
    closes: bool = False
    """It stands before a closing bracket, so its comments belong inside."""
    ends_line_with: str = ""
    blank_line: str = "never"
    """One of "never", "kept" and "always"."""


SPACE = Gap(" ")
TIGHT = Gap("")

Part = Token | Gap | list["Part"]
"""A list is a group, which stays on one line if it fits. Neighbours without a gap get a space."""


class _Remarks(NamedTuple):
    """What the author wrote between two tokens."""

    trailing: str
    lines: list[str]
    """Comments on lines of their own, and "" for a blank line."""


def lay_out(document: list[Part], text: str) -> str:
    """`text` is what the tokens were read from, and gives the comments."""
    return _Printer(document, text).print()


class _Printer:
    def __init__(self, document: list[Part], text: str) -> None:
        self._tokens: list[Token] = []
        self._gaps: list[Gap] = [TIGHT]  # The gap before each token.
        self._ends: dict[int, int] = {}
        self._document = document
        self._collect(document)
        starts = [token.start_pos for token in self._tokens] + [len(text)]
        ends = [0] + [token.end_pos for token in self._tokens]
        self._remarks = [_remarks(text[end:start], end == 0) for end, start in zip(ends, starts, strict=True)]
        self._gaps.append(Gap("", "always"))
        has_comment = [bool(remarks.trailing or any(remarks.lines)) for remarks in self._remarks]
        self._forced = [comment or gap.breaks == "always" for comment, gap in zip(has_comment, self._gaps, strict=True)]
        self._lines = [""]
        self._line_indent = 0
        self._next = 0
        self._aligned_at = -1
        self._forced_before = [0, *accumulate(self._forced)]

    def _collect(self, group: list[Part]) -> None:
        for part in group:
            if isinstance(part, Gap):
                self._gaps.append(part)
                continue
            if len(self._gaps) == len(self._tokens):
                self._gaps.append(SPACE)
            if isinstance(part, Token):
                self._tokens.append(part)
            else:
                self._collect(part)
        self._ends[id(group)] = len(self._tokens)

    def print(self) -> str:
        self._lines[:0] = _without_blank_ends(self._remarks[0].lines, start=True, end=False)
        self._group(self._document)
        self._end_line(self._remarks[-1].trailing)
        self._lines += _without_blank_ends(self._remarks[-1].lines, start=False, end=True)
        return "\n".join(self._lines) + "\n"

    def _group(self, group: list[Part]) -> None:
        is_broken = not self._fits(self._ends[id(group)])
        base = self._line_indent
        lines_up = not self._lines[-1].strip() and self._aligned_at != self._next
        if any(isinstance(part, Gap) and part.indent is None for part in group):
            self._aligned_at = self._next
        for place, part in enumerate(part for part in group if not isinstance(part, Gap)):
            if place:
                gap = self._gaps[self._next]
                end = self._next + 1 if isinstance(part, Token) else self._ends[id(part)]
                is_full = gap.breaks == "when full" and is_broken and not self._fits(end, len(gap.flat))
                if self._forced[self._next] or is_full or (is_broken and gap.breaks == "together"):
                    self._break(gap, base + (INDENT * (not lines_up) if gap.indent is None else gap.indent))
                else:
                    self._lines[-1] += gap.flat
            if isinstance(part, Token):
                self._lines[-1] += part
                self._next += 1
            else:
                self._group(part)

    def _fits(self, end: int, taken: int = 0) -> bool:
        """Whether the tokens up to `end`, and what cannot be parted from them, fit on this line."""
        place = self._next
        if self._forced_before[end] > self._forced_before[place + 1]:
            return False
        room = WIDTH - taken - len(self._lines[-1].rpartition("\n")[2])
        while room >= 0:
            first_line, goes_on, _ = self._tokens[place].partition("\n")
            room -= len(first_line)
            place += 1
            gap = self._gaps[place]
            if goes_on or self._forced[place] or (place >= end and gap.breaks != "never"):
                return room >= (0 if goes_on else len(gap.ends_line_with))
            room -= len(gap.flat)
        return False

    def _break(self, gap: Gap, indent: int) -> None:
        trailing, lines = self._remarks[self._next]
        self._lines[-1] += gap.ends_line_with
        self._end_line(trailing)
        if gap.blank_line == "never":
            lines = _without_blank_ends(lines, start=not gap.closes, end=True) if any(lines) else []
        elif gap.blank_line == "always" and "" not in lines:
            lines = ["", *lines]
        self._lines += [line and " " * (indent + INDENT * gap.closes) + line for line in lines]
        self._lines.append(" " * indent)
        self._line_indent = indent

    def _end_line(self, comment: str) -> None:
        self._lines[-1] += comment and f"  {comment}"


def _remarks(between: str, opens_file: bool) -> _Remarks:
    if "\n" not in between and "#" not in between:
        return _Remarks("", [])
    trailing, lines, line_ends = "", [], int(opens_file)
    for found in _COMMENT_OR_LINE_END.findall(between):
        if found == "\n":
            line_ends += 1
            lines += [""] * (line_ends == 2)
        elif line_ends:
            lines.append(found.rstrip())
            line_ends = 0
        else:
            trailing = found.rstrip()
    return _Remarks(trailing, lines)


def _without_blank_ends(lines: list[str], start: bool, end: bool) -> list[str]:
    lines = lines[1:] if start and lines[:1] == [""] else lines
    return lines[:-1] if end and lines[-1:] == [""] else lines
