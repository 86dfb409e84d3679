"""What any record of a workspace offers, be it two folders, a snapshot or a commit."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Protocol

from contractlang.evidence.workspace.fringe import FringeDifference
from contractlang.model.observations import Side
from contractlang.model.tuples import NamedTuple
from contractlang.patterns.globs import has_wildcard


class NotRecordedError(Exception):
    """The file was there, but its content was not kept or cannot be read."""


class Entry(NamedTuple):
    size: int
    is_executable: bool = False
    link_target: str | None = None


class State(Protocol):
    """The workspace at one moment. Paths are from its root, with `/`."""

    def entry(self, path: str) -> Entry | None:
        """`None` if no file is there. Raises `NotRecordedError` if that place was not looked at."""

    def matching(self, glob: str) -> Iterable[str]:
        """The files that match, without those in caches and dependency folders that the glob does not name."""

    def local_path(self, path: str) -> Path:
        """A file on this machine with that content, and a database's `-wal` beside it.

        Raises `NotRecordedError`, or `Unreadable` for a link that leads nowhere or out of the workspace.
        """

    def is_ignored(self, path: str) -> bool:
        """Whether git ignores the file, by the rules of the start."""


class Difference(NamedTuple):
    path: str
    kind: str
    """One of "create", "edit" and "delete"."""


class Workspace(Protocol):
    def state(self, side: Side) -> State | None: ...

    def differences(self) -> list[Difference] | None:
        """By path, without caches and dependency folders. `None` unless both states are there."""

    def fringe(self, globs: Collection[str]) -> list[FringeDifference]:
        """As a rule with these globs sees it."""

    def is_outdated(self, path: str) -> bool:
        """Whether a file is known to be older than some other change. Only a live workspace can tell."""

    def observed(self) -> list[str]: ...


def is_literal(glob: str) -> bool:
    """Whether a glob names just one file."""
    return not has_wildcard(glob) and "\\" not in glob and not glob.endswith("/")
