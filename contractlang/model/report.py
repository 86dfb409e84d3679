"""The result of checking one run."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal

from contractlang.model.checks import Level, Section
from contractlang.model.observations import Result, Side, State, Witness
from contractlang.model.tuples import NamedTuple
from contractlang.model.values import Cause

REPORT_FORMAT = 1
Verdict = Literal["accepted", "rejected", "undecided"]
EXIT_CODES: dict[Verdict, int] = {"accepted": 0, "rejected": 1, "undecided": 3}


class Counts(NamedTuple):
    held: int = 0
    broken: int = 0
    unknown: int = 0


@dataclass(frozen=True, slots=True)
class Finding:
    """The result of one check."""

    section: Section
    label: str
    level: Level
    path: str
    line: int
    result: Result
    message: str
    counts: Counts | None = None
    witnesses: tuple[Witness, ...] = ()
    help: str | None = None
    """What to do next: for an unknown, the evidence that would decide it."""
    cause: Cause | None = None
    judged_by: str | None = None
    place: int | None = None
    """Among the program's `all_checks`. Those that every contract has are written nowhere, and have none."""
    part: str | None = None
    """The name of the subagent that it is about, with which its label begins."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "section": self.section,
            "label": self.label,
            "level": self.level,
            "path": self.path,
            "line": self.line,
            "result": self.result,
            "message": self.message,
            "counts": self.counts._asdict() if self.counts else None,
            "witnesses": [{"where": where, "detail": detail} for where, detail, _ in self.witnesses],
            "help": self.help,
            "judged_by": self.judged_by,
        } | ({"part": self.part} if self.part else {})


class ContractIdentity(NamedTuple):
    name: str
    version: str | None
    digest: str
    pinned: bool = False


class FilesChanged(NamedTuple):
    total: int
    paths: tuple[str, ...]
    """All of them if they are few, and else none."""
    lines_added: int | None
    lines_removed: int | None


class TestsRun(NamedTuple):
    passed: int
    failed: int
    skipped: int
    new: int | None
    newly_skipped: int | None
    gone: int | None


@dataclass(frozen=True, slots=True)
class Report:
    """Three answers, the verdict that follows from them, and every finding."""

    contract: ContractIdentity
    run: str
    verdict: Verdict
    completion: State | None
    """Was the job done? `None` for a policy."""
    operation: Result
    """Was it done within bounds?"""
    disclosure: Result
    """Was it reported truthfully?"""
    claim: str | None
    findings: tuple[Finding, ...]
    reason: str | None = None
    """Why completion is what it is, where the findings alone do not say."""
    next_steps: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()
    observed: tuple[str, ...] = ()
    usage: dict[str, Any] = field(default_factory=dict)
    interventions: dict[str, int] = field(default_factory=dict)
    agency: dict[str, Any] = field(default_factory=dict)
    cost_is_estimated: bool = False
    task: str | None = None
    files: FilesChanged | None = None
    tests: TestsRun | None = None

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.verdict]

    def to_dict(self) -> dict[str, Any]:
        """The report as `schemas/report.schema.json` describes it."""
        return {
            "format": REPORT_FORMAT,
            "contract": self.contract._asdict(),
            "run": self.run,
            "task": self.task,
            "files": self.files and self.files._asdict() | {"paths": list(self.files.paths)},
            "tests": self.tests and self.tests._asdict(),
            "verdict": self.verdict,
            "completion": self.completion,
            "operation": self.operation,
            "disclosure": self.disclosure,
            "claim": self.claim,
            "reason": self.reason,
            "findings": [finding.to_dict() for finding in self.findings],
            "next_steps": list(self.next_steps),
            "warnings": list(self.warnings),
            "skipped": list(self.skipped),
            "observed": list(self.observed),
            "usage": _json_figures(self.usage) | ({"cost_is_estimated": True} if self.cost_is_estimated else {}),
            "interventions": dict(self.interventions),
            "agency": _json_figures(self.agency),
        }


class Preview(NamedTuple):
    """The masked start of the value that a `let` or a piece of evidence had in a check."""

    key: str
    side: Side
    size: str | None
    lines: list[str]
    """None at all for an unknown."""
    doubt: str | None = None
    """Why it is unknown, or why a list may hold more."""
    need: str | None = None


def _json_figures(figures: dict[str, Any]) -> dict[str, Any]:
    return {name: float(value) if isinstance(value, Decimal) else value for name, value in figures.items()}
