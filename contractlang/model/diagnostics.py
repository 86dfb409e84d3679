"""Places in a contract's text, and what is wrong there."""

from bisect import bisect_right
from typing import Literal, NamedTuple

Severity = Literal["error", "warning"]


class Span(NamedTuple):
    """Character offsets into a file's text; `end` is exclusive."""

    start: int
    end: int


class SourceFile:
    """A contract's text. Only a line feed ends a line."""

    __slots__ = ("_line_starts", "path", "text")

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self._line_starts = [0]
        for line in text.split("\n")[:-1]:
            self._line_starts.append(self._line_starts[-1] + len(line) + 1)

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset, both from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def line(self, number: int) -> str:
        end = self._line_starts[number] if number < len(self._line_starts) else len(self.text)
        return self.text[self._line_starts[number - 1] : end].rstrip("\r\n")

    def excerpt(self, span: Span) -> str:
        return self.text[span.start : span.end]


class Fix(NamedTuple):
    """An edit that mends a diagnostic."""

    title: str
    span: Span
    replacement: str
    is_sure: bool = False
    """It is no guess, so the rest of the file can be judged as if it had been made."""


class Diagnostic(NamedTuple):
    """A fault in a contract, for terminal, JSON and editor alike."""

    code: str
    severity: Severity
    file: SourceFile
    span: Span
    message: str
    help: str | None = None
    fix: Fix | None = None

    def to_dict(self) -> dict[str, object]:
        line, column = self.file.position(self.span.start)
        return {
            "path": self.file.path,
            "line": line,
            "column": column,
            "severity": self.severity,
            "code": self.code,
            "message": self.message,
            "help": self.help,
        }

    def __str__(self) -> str:
        line, column = self.file.position(self.span.start)
        return f"{self.file.path}:{line}:{column}: {self.message}"
