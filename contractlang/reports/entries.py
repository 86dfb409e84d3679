"""The runs of one command, as every format takes them."""

from collections import Counter
from collections.abc import Sequence

from contractlang.model.checks import Program
from contractlang.model.errors import ContractError
from contractlang.model.report import Report
from contractlang.model.tuples import NamedTuple
from contractlang.patterns.secrets import masked
from contractlang.verdict.values.describing import counted

WORST_FIRST = ("unreadable", "rejected", "undecided", "accepted")


class Judged(NamedTuple):
    program: Program
    report: Report

    @property
    def run(self) -> str:
        return self.report.run

    @property
    def verdict(self) -> str:
        return self.report.verdict


class UnreadableRun(NamedTuple):
    """A run that could not be judged."""

    run: str
    message: str
    help: str | None
    verdict: str = "unreadable"


Entry = Judged | UnreadableRun


def unreadable(run: str, error: ContractError) -> UnreadableRun:
    return masked(UnreadableRun(run, str(error), error.help))


def severity(entry: Entry) -> int:
    """Sorts the worst first."""
    return WORST_FIRST.index(entry.verdict)


def tally_of_runs(verdicts: Sequence[str]) -> str:
    counts = Counter(verdicts)
    parts = (f"{counts[verdict]:,} {verdict}" for verdict in reversed(WORST_FIRST) if counts[verdict])
    return f"{counted(len(verdicts), 'run')}: {', '.join(parts)}"
