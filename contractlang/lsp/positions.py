"""Character offsets to an editor's lines and columns, and back."""

import re
from bisect import bisect_right

from contractlang.model.diagnostics import Span

# Unlike `str.splitlines`, the protocol ends no line at a form feed or U+2028.
_LINE_END = re.compile(r"\r\n|\r|\n")
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Lines:
    """Lines and columns count from 0, and columns in the code units of `encoding`."""

    def __init__(self, text: str, encoding: str = "utf-16") -> None:
        self._text = text
        self._codec, self._unit = _UNITS[encoding]
        ends = [found.span() for found in _LINE_END.finditer(text)]
        self._starts = [0, *(after for _, after in ends)]
        self._ends = [*(before for before, _ in ends), len(text)]

    def line_of(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def position(self, offset: int) -> tuple[int, int]:
        line = self.line_of(offset)
        return line, self.length(Span(self._starts[line], min(offset, self._ends[line])))

    def offset(self, line: int, column: int) -> int:
        """A place past the end of a line or of the text means that end."""
        if line >= len(self._starts):
            return len(self._text)
        offset = self._starts[line]
        while offset < self._ends[line] and (column := column - self.length(Span(offset, offset + 1))) >= 0:
            offset += 1
        return offset

    def length(self, span: Span) -> int:
        return len(self._text[span.start : span.end].encode(self._codec, "surrogatepass")) // self._unit

    def by_line(self, span: Span) -> list[Span]:
        """The part of a span on each of its lines."""
        lines = range(self.line_of(span.start), self.line_of(span.end) + 1)
        parts = (Span(max(span.start, self._starts[line]), min(span.end, self._ends[line])) for line in lines)
        return [part for part in parts if part.start < part.end]
