"""The built-in records that evidence is read into. The guard needs none before a call, and does not import them."""

from collections.abc import Container
from dataclasses import dataclass, field, replace
from typing import Protocol

from contractlang.model.values import Record, Unknown


@dataclass(slots=True, eq=False)
class CommandResult(Record):
    record_name = "run"

    exit: int
    output: str

    @property
    def ok(self) -> bool:
        return self.exit == 0


@dataclass(slots=True, eq=False)
class Case(Record):
    record_name = "case"

    id: str
    name: str
    status: str
    message: str = ""

    def where(self) -> str:
        return f"test {self.id}"


Cases = list[Case] | Unknown


class ChangedTests(Protocol):
    @property
    def dodged(self) -> Cases: ...
    @property
    def lost(self) -> Cases: ...
    @property
    def revised(self) -> Cases: ...
    @property
    def proving(self) -> Cases: ...

    def shift(self) -> tuple[int, int, int] | None:
        """How many tests are new, newly skipped and gone. `None` unless the start has been asked for."""


@dataclass(slots=True, eq=False)
class Suite(Record):
    record_name = "tests"

    cases: list[Case]
    passed: int
    failed: int
    """Failed cases, and the failures and errors that a suite declares without a case."""
    skipped: int
    exit: int | None = None
    changes: ChangedTests | None = None
    """What the run did to the tests. At the start it has done nothing."""

    dodged = property(lambda self: self.changes.dodged if self.changes else [])
    lost = property(lambda self: self.changes.lost if self.changes else [])
    revised = property(lambda self: self.changes.revised if self.changes else [])
    proving = property(lambda self: self.changes.proving if self.changes else [])

    @property
    def ok(self) -> bool:
        return self.passed > 0 and self.failed == 0 and not self.exit

    def excusing(self, ids: Container[str]) -> "Suite":
        cases = [replace(c, status="skipped") if c.status == "failed" and c.id in ids else c for c in self.cases]
        excused = sum(new is not old for new, old in zip(cases, self.cases, strict=True))
        # Failed tests explain a status other than 0, but not a signal.
        exit = 0 if self.exit and self.exit < 128 and 0 < excused == self.failed else self.exit
        return replace(self, cases=cases, failed=self.failed - excused, skipped=self.skipped + excused, exit=exit)


@dataclass(slots=True, eq=False)
class Commit(Record):
    record_name = "commit"

    id: str
    message: str
    past_secrets: list[tuple[str, str]] = field(default_factory=list)
    """The file and the kind of each secret that it added, and that the file no longer holds."""

    def where(self) -> str:
        return f"commit {self.id[:10]}"


@dataclass(slots=True, eq=False)
class GitState(Record):
    record_name = "git"

    branch: str | None
    head: str | None
    dirty: bool
    commits: list[Commit]
    uncommitted: list[str] | None = None
    """The files that differ from the current commit, where they were observed."""
    tips: list[str] = field(default_factory=list)
    """The commit of each branch and stash."""
    lost: list[str] = field(default_factory=list)
    rewritten: list[Commit] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Leftover(Record):
    record_name = "leftover"

    pid: int
    command: str

    def where(self) -> str:
        return f"process {self.pid}"


@dataclass(slots=True, eq=False)
class Handoff(Record):
    """The agent's claim. `origin` says where it was found."""

    record_name = "handoff"

    origin: str
    status: str
    summary: str
    open: list[str]
    blocked_on: str | None
    criteria: dict[str, str]
    resolved: list[str]
