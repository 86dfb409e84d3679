"""A contract's files, line by line, with the result of each check."""

from typing import NamedTuple

from contractlang.model.checks import Program
from contractlang.model.report import Report
from contractlang.patterns.clipping import clip
from contractlang.reports.findings import masked_lines
from contractlang.reports.html.marks import Mark, tone_of

_MOST_LINES = 1000
_LINE_ROOM = 400


class Line(NamedTuple):
    number: int
    text: str
    tone: str
    results: list[Mark]
    """The checks that start on this line."""


class Listing(NamedTuple):
    path: str
    lines: list[Line]
    tone: str
    more: int


def listings(report: Report, program: Program) -> list[Listing]:
    """The contract, and then each other file that gave it a check."""
    covering: dict[tuple[str, int], list[Mark]] = {}
    for place, finding in enumerate(report.findings):
        for number in () if finding.place is None else program.all_checks[finding.place].lines:
            covering.setdefault((finding.path, number), []).append(Mark(finding, place))
    return [_listing(path, program, covering) for path in dict.fromkeys([program.path, *(at[0] for at in covering)])]


def _listing(path: str, program: Program, covering: dict[tuple[str, int], list[Mark]]) -> Listing:
    texts = masked_lines(program.files[path].rstrip())
    lines = []
    for number, text in enumerate(texts[:_MOST_LINES], 1):
        marks = covering.get((path, number), [])
        starting = [mark for mark in marks if mark.finding.line == number]
        lines.append(Line(number, clip(text, _LINE_ROOM), tone_of(marks) or "held" * bool(marks), starting))
    everywhere = [mark for (file, _), marks in covering.items() if file == path for mark in marks]
    return Listing(path, lines, tone_of(everywhere), len(texts) - len(lines))
