"""The parts of one run."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from contractlang.evidence.workspace.folders import FolderPair
from contractlang.evidence.workspace.states import Workspace
from contractlang.model.checks import Program
from contractlang.model.events import Transcript
from contractlang.model.observations import Request, RunFacts, Side
from contractlang.model.records import GitState, Leftover
from contractlang.model.report import Finding
from contractlang.model.tuples import NamedTuple
from contractlang.model.values import Unknown
from contractlang.recording.store.jobs import contract_place
from contractlang.recording.workspace.registries import HostLookups

if TYPE_CHECKING:
    from contractlang.recording.store.executions import Executor

NO_TRANSCRIPT = Unknown(
    "there is no transcript", "a transcript: `events.jsonl` in the run folder, or `--transcript`", "no_transcript"
)
NOT_WATCHED = Unknown("processes were not watched", "a run made with `contract run`")


def not_executed(request: Request, side: Side, variables: Mapping[str, str]) -> Unknown:
    return Unknown(request.not_made, "`--execute`, which runs it in a temporary copy")


class Pin(NamedTuple):
    """The contract that a recorded run was started with."""

    name: str
    digest: str
    path: str
    load: Callable[[], Program]
    is_amended: bool = False

    def is_of(self, program: Program) -> bool:
        """Whether `program` is that contract, perhaps as it was edited since, or on another machine."""
        is_named_alike = (self.name, os.path.basename(self.path)) == (program.name, os.path.basename(program.path))
        return self.digest == program.digest or is_named_alike or self.path == contract_place(program.path)


@dataclass(frozen=True, slots=True)
class Run:
    """Every part is optional, and is read only when a check asks for it."""

    name: str
    facts: RunFacts = field(default_factory=RunFacts)
    transcript: Callable[[bool], Transcript] | None = None
    """Reads the transcript, with or without the outputs of calls."""
    handoff: Callable[[], tuple[bytes, str]] | None = None
    """Reads a handoff that was given apart from workspace and transcript: its content, and where it is from."""
    workspace: Workspace = field(default_factory=lambda: FolderPair(None, None))
    executor: "Executor" = not_executed
    values: Mapping[str, Any] = field(default_factory=dict)
    """By name, what stands in place of evidence at the end. Mutants of a database are made so."""
    is_start_copied: bool = False
    """Commands run in a copy for the start, and in the real workspace for the end."""
    has_pulled: bool = False
    """The starting state has taken in other people's work, so the tests' results at the start are not its own."""
    git: Mapping[Side, GitState] = field(default_factory=dict)
    began_in_git: bool = False
    lookups: HostLookups = field(default_factory=HostLookups)
    leftovers: list[Leftover] | Unknown = NOT_WATCHED
    own_paths: tuple[str, ...] | None = None
    """Where the contract's files lie in the workspace, if that was recorded."""
    pinned: bool = False
    warnings: tuple[str, ...] = ()
    folder: Path | None = None
    """The run folder, or the folder of the recorded run."""
    pin: Pin | None = None
    settled: Sequence[Finding] = ()
    """For the pinned contract, the findings that the masked record alone would not give."""
