"""What is asked of a run's artifacts, and what they answer."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Literal, get_args

from contractlang.model.evidence_kinds import EVIDENCE_KINDS, EvidenceKind, Traits
from contractlang.model.tuples import NamedTuple
from contractlang.model.unclear import Undecoded, doubting_bytes
from contractlang.model.values import Record, Unknown

Side = Literal["before", "after"]
HANDOFF_FILES = ("handoff.yaml", "handoff.yml", "handoff.json")
Result = Literal["held", "broken", "unknown"]
State = Literal["verified", "qualified", "partial", "recoverable", "blocked", "escalate", "unestablished"]
COMPLETION_STATES: tuple[State, ...] = get_args(State)


class Subject(NamedTuple):
    """What a witness points at. A write has both a step and a file, and a row is the `where` of its `table`."""

    step: int | None = None
    file: str | None = None
    line: int | None = None
    table: str | None = None
    test: str | None = None
    text: str | None = None
    """Of a step that holds several commands or claims, the one that is meant."""


class Witness(NamedTuple):
    """The row, file or step that decided a finding, and what was seen there."""

    where: str
    detail: str
    subject: Subject = Subject()

    def __str__(self) -> str:
        return f"{self.where}: {self.detail}"


class Mix(NamedTuple):
    """A state that no workspace ever had, made in a copy of the end."""

    reverted: tuple[str, ...] = ()
    """The files that are as at the start."""
    keeps_builds: bool = True
    """What was built from the end's code must not stand for the start's."""


class Request(NamedTuple):
    """One piece of evidence to read. It comes from `command`, from the database in `variable`, or from `path`."""

    name: str
    kind: EvidenceKind
    path: str | None = None
    """From the workspace root. For "tests" it may be a glob."""
    command: str | None = None
    timeout: float = 600
    query: str | None = None
    key: tuple[str, ...] = ()
    schema: dict[str, Any] | None = None
    """JSON Schema for the whole value; for a table, for the list of its rows."""
    encoding: str | None = None
    hidden: str | None = None
    """A folder that is laid over a copy of the workspace for the command."""
    mix: Mix | None = None
    variable: str | None = None
    skipped: tuple[str, ...] = ()

    @property
    def traits(self) -> Traits:
        return EVIDENCE_KINDS[self.kind]

    @property
    def not_made(self) -> str:
        """Says that a live request was left alone."""
        return f"`{self.name}` was not read" if self.variable else f"the command of `{self.name}` was not run"

    @property
    def is_live(self) -> bool:
        return self.command is not None or self.variable is not None


class Reading(NamedTuple):
    """The answer to a request. With `faults`, the evidence check is broken and `value` is unknown."""

    value: Any
    faults: tuple[Witness, ...] = ()


class File(Record):
    record_name = "file"

    def __init__(self, path: str, size: int, read_text: Callable[[], str | Unknown], ignored: bool = False) -> None:
        self.path = path
        self.ignored = ignored
        self.size = size
        self._read_text = read_text

    @cached_property
    def text(self) -> str | Unknown:
        return self._read_text()

    @cached_property
    def lines(self) -> list[str | Undecoded] | Unknown:
        """A byte that does not decode leaves only its own line in doubt."""
        text = self.text.text if isinstance(self.text, Undecoded) else self.text
        return text if isinstance(text, Unknown) else list(map(doubting_bytes, split_lines(text)))

    def where(self) -> str:
        return self.path


def split_lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


class LineDiff(NamedTuple):
    added: list[str]
    removed: list[str]
    numbers: Sequence[int]
    """Of the added lines or, if there are none, of the line that stands where the first was removed."""


class Change(Record):
    """A file that differs between the two states."""

    record_name = "change"

    def __init__(
        self,
        path: str,
        kind: str,
        read_diff: Callable[[], LineDiff | Unknown],
        ignored: bool = False,
        remark: str = "",
        doubt: Unknown | None = None,
        read_new: Callable[[str], list[str]] | None = None,
    ):
        self.path = path
        self.kind = kind
        self.remark = remark
        """How it changed, if that is not plain from its content."""
        self.doubt = doubt
        """Why it may not have changed at all."""
        self.ignored = ignored
        self._read_diff = read_diff
        self._read_new = read_new

    @cached_property
    def _diff(self) -> LineDiff | Unknown:
        return self._read_diff()

    @property
    def added(self) -> list[str] | Unknown:
        return self._diff if isinstance(self._diff, Unknown) else self._diff.added

    @property
    def removed(self) -> list[str] | Unknown:
        return self._diff if isinstance(self._diff, Unknown) else self._diff.removed

    @property
    def new(self) -> list[str] | Unknown:
        return self.added if self._read_new is None or isinstance(self._diff, Unknown) else self._read_new(self.path)

    def line_number(self, text: str | None = None) -> int:
        """Where this line was added, or else where the file first changed."""
        if isinstance(diff := self._diff, Unknown):
            return 1
        return diff.numbers[diff.added.index(text) if text in diff.added else 0]

    def where(self) -> str:
        return self.path


class InvalidHandoff(NamedTuple):
    origin: str
    faults: tuple[str, ...]


Inherited = Sequence[tuple[str, str]]
"""Open items, each with who left it open."""


class RunFacts(NamedTuple):
    """What `run.yaml` says, or a job was started with."""

    system: str | None = None
    task: str | None = None
    params: dict[str, Any] | None = None
    interventions: dict[int, str] | None = None
    optimal_calls: int | None = None
    expect: dict[str, Any] | None = None
    inherited: Inherited = ()
    """The open items of the runs that this one follows."""
