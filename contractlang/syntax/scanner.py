"""A rough scan that never fails, for text that the grammar rejects."""

import re
from itertools import pairwise
from typing import NamedTuple

from contractlang.model.diagnostics import Span

_PIECE = re.compile(
    r"""(?P<comment>\#[^\n]*)
      | (?P<text>\"\"\"[\s\S]*?\"\"\" | "(?:\\.|[^"\\\n])*"? | “[^”\n]*”)
      | (?P<word>[A-Za-z_][A-Za-z0-9_]*)
      | (?P<number>\$?[0-9][0-9A-Za-z_]*(?:\.[0-9][0-9A-Za-z_]*)?%?)
      | (?P<mark>[=!<>]=|\S)""",
    re.VERBOSE,
)
# The editor blanks out most of a file, and a search would try each kind of piece on each blank.
_BLANKS = re.compile(r"\s*")
_REGEX = re.compile(r"/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n\[])+/[ims]*")
_BEFORE_A_REGEX = frozenset({"matches", "reply", "(", "[", ",", "="})


class Piece(NamedTuple):
    kind: str
    """One of "comment", "text", "regex", "word", "number" and "mark"."""
    text: str
    span: Span
    starts_line: bool


def scan(text: str, start: int = 0, end: int | None = None) -> list[Piece]:
    pieces: list[Piece] = []
    position, previous = start, ""
    end = len(text) if end is None else end
    while (blanks := _BLANKS.match(text, position, end)) and (found := _PIECE.match(text, blanks.end(), end)):
        kind = found.lastgroup or "mark"
        if found[0] == "/" and previous in _BEFORE_A_REGEX and (regex := _REGEX.match(text, found.start(), end)):
            kind, found = "regex", regex
        starts_line = position == 0 or text.find("\n", position, found.start()) >= 0
        pieces.append(Piece(kind, found[0], Span(*found.span()), starts_line))
        position = found.end()
        previous = previous if kind == "comment" else found[0]
    return pieces


def one_line(text: str, span: Span) -> str:
    """A stretch of source without its comments and line breaks."""
    excerpt = text[span.start : span.end]
    if "\n" not in excerpt and "  " not in excerpt:
        return excerpt
    pieces = [piece for piece in scan(text, *span) if piece.kind != "comment"]
    line = pieces[0].text if pieces else ""
    for before, piece in pairwise(pieces):
        # Wrapping must not change a label, so what it puts inside brackets is left out.
        if piece.starts_line and piece.text in (")", "]"):
            line = line.removesuffix(",")
        elif piece.span.start > before.span.end and not (piece.starts_line and before.text in ("(", "[")):
            line += " "
        line += piece.text
    return line
