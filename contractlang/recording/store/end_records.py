"""What the latest check of a job saw. With the objects that it names, that is enough to judge the run again."""

from dataclasses import dataclass, field
from pathlib import Path

from contractlang.evidence.workspace.records import WorkspaceRecord
from contractlang.model.errors import DamagedRecordError
from contractlang.model.observations import Side
from contractlang.model.records import GitState, Leftover
from contractlang.model.report import Finding
from contractlang.recording.store.executions import StoredExecution
from contractlang.recording.store.jobs import END_FILE
from contractlang.recording.store.stored import load_record, save_record


@dataclass(slots=True)
class EndRecord:
    checked: str
    verdict: str
    workspace: WorkspaceRecord
    executions: dict[str, StoredExecution] = field(default_factory=dict)
    git: dict[Side, GitState] = field(default_factory=dict)
    hosts: dict[str, list[str]] = field(default_factory=dict)
    """Of the remotes and registries that the check looked up."""
    leftovers: list[Leftover] | None = None
    events: str | None = None
    """The id of the transcript, as native events."""
    handoff: tuple[str, str] | None = None
    """The id and the name of one that was given with `--handoff`."""
    labels: list[tuple[int, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    is_final: bool = False
    """`contract run` saw the agent end, so no later check replaces this record."""
    settled: list[Finding] = field(default_factory=list)
    """The findings that the masked record alone would not give."""
    has_pulled: bool = False

    def own_ids(self) -> set[str]:
        """The objects that hold what this check saw of the agent's work."""
        after = self.workspace.states["after"].files if "after" in self.workspace.states else {}
        files = (after.get(difference.path) for difference in self.workspace.differences or ())
        outputs = (id for execution in self.executions.values() for id in execution.ids())
        return {*(file.id for file in files if file), *outputs, self.events or "", (self.handoff or ("",))[0]}


def save_end(folder: Path, record: EndRecord) -> None:
    save_record(folder / END_FILE, record)


def load_end(folder: Path) -> EndRecord | None:
    return load_record(folder / END_FILE, EndRecord) if (folder / END_FILE).exists() else None


def last_end(folder: Path) -> EndRecord | None:
    """For a job that goes on. Its next check replaces a damaged record, so that counts as none."""
    try:
        return load_end(folder)
    except DamagedRecordError:
        return None
