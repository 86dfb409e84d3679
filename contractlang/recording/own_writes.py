"""What the checker's own commands wrote in a workspace. That is not the agent's change, now or in a later check."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from contractlang.evidence.workspace.records import FileRecord
from contractlang.model.collector import collector_paused
from contractlang.model.errors import ContractError
from contractlang.model.folders import state_folder
from contractlang.recording.examining import Examiner, Interests
from contractlang.recording.jobs import current_jobs, key_of
from contractlang.recording.objects import Objects
from contractlang.recording.snapshots import Snapshot
from contractlang.recording.stored import load_record, save_record
from contractlang.recording.tracked import hash_algorithm
from contractlang.recording.walking import Listing, stamp

LEDGER_FILE = "written.json"


@dataclass(slots=True)
class Write:
    found: FileRecord | None
    left: FileRecord | None
    stamp: str | None
    """Once the file has another stamp, someone else has written it, and it is theirs."""


@dataclass(slots=True)
class Ledger:
    writes: dict[str, Write] = field(default_factory=dict)


def workspace_ledger(root: Path) -> Path:
    """For checks against a commit, which have no job."""
    return Path(state_folder(), "workspaces", f"{key_of(root)}.json")


def undo_own_writes(snapshot: Snapshot, ledger: Path, is_adopted: Callable[[str], bool] | None = None) -> set[str]:
    """Puts the records back to what the commands found, and gives those paths."""
    assert snapshot.listing is not None
    undone = set()
    for path, write in _read(ledger).writes.items():
        now = snapshot.files.get(path) or snapshot.others.get(path)
        if _is_as_left(write, now, stamp(snapshot.listing.status(path))) and not (is_adopted and is_adopted(path)):
            is_other = path in snapshot.others or (
                path not in snapshot.files and _does_not_count(snapshot, path, write)
            )
            records = snapshot.others if is_other else snapshot.files
            records.pop(path, None)
            records |= {path: write.found} if write.found else {}
            undone.add(path)
    return undone


class Watch:
    """Made before the checker's commands run, from a snapshot that `undo_own_writes` has not yet been given."""

    def __init__(self, snapshot: Snapshot, examiner: Examiner, ledger: Path) -> None:
        assert snapshot.listing is not None
        self._listing = snapshot.listing
        self._found = snapshot.others | snapshot.files
        self._statuses = self._listing.named_by(examiner.interests.globs) | self._listing.files
        self._examiner = examiner.hashing_only()
        self._ledger = ledger

    @collector_paused()
    def note_writes(self) -> list[str]:
        """Tells every job in this workspace. Gives the files that were there, are not ignored, and were altered."""
        before = self._listing
        after = Listing(before.root, before.rules, before.avoided)
        after.add(before.files.keys() - after.files.keys())
        statuses = after.named_by(self._examiner.interests.globs) | after.files
        touched = self._statuses.keys() - statuses.keys() | before.with_logs | after.with_logs
        for path, status in statuses.items():
            was = self._statuses.get(path)
            if was is None or was.st_ctime_ns != status.st_ctime_ns or was.st_ino != status.st_ino:
                touched.add(path)
        writes = {}
        for path in touched:
            found, now = self._found.get(path), statuses.get(path)
            if found is None and path in self._statuses:
                continue  # An ignored file, which a check against a commit does not look at.
            if found and found.size < 0 and path in self._statuses:
                found = found._replace(size=self._statuses[path].st_size)
            ignored = found.ignored if found else before.rules.ignores(path)
            left = now and self._examiner.examine(path, now, ignored, path in after.with_logs)
            writes[path] = Write(found, left, stamp(now))
        if writes:
            stamps = {path: stamp(self._statuses.get(path)) for path in writes}
            for ledger in {self._ledger, *_ledgers_of(before.root)}:
                _add(ledger, writes, stamps)
        return sorted(
            path
            for path, each in writes.items()
            if each.found and not (each.found.ignored or each.found.is_like(each.left))
        )


@contextmanager
def writing(root: Path, file: Path | None) -> Iterator[None]:
    """For a report that the block writes, which may lie in the workspace."""
    place = Path(os.path.realpath(file or root))
    is_inside = place != root and place.is_relative_to(root)
    path = place.relative_to(root).as_posix() if is_inside else ""
    examiner = Examiner(root, Objects(root, hash_algorithm(root) if is_inside else "sha1"), Interests(), keeps=False)

    def look() -> tuple[FileRecord | None, str | None]:
        status = place.lstat() if is_inside and place.is_file() else None
        return status and examiner.examine(path, status, ignored=False), stamp(status)

    found, found_stamp = look()
    yield
    left, left_stamp = look()
    for ledger in _ledgers_of(root) if left_stamp != found_stamp else ():
        _add(ledger, {path: Write(found, left, left_stamp)}, {path: found_stamp})


def _ledgers_of(root: Path) -> Collection[Path]:
    return [workspace_ledger(root), *(job.folder / LEDGER_FILE for job in current_jobs() if job.root == str(root))]


def _add(path: Path, writes: dict[str, Write], stamps: dict[str, str | None]) -> None:
    ledger = _read(path)
    for file, write in writes.items():
        earlier = ledger.writes.pop(file, None)
        found = earlier.found if earlier and _is_as_left(earlier, write.found, stamps[file]) else write.found
        if found != write.left and not (found and found.is_like(write.left)):
            ledger.writes[file] = Write(found, write.left, write.stamp)
    with suppress(OSError):  # At worst, a later check counts these files as changes.
        save_record(path, ledger)


def _is_as_left(write: Write, now: FileRecord | None, now_stamp: str | None) -> bool:
    if write.left is None:
        return now is None
    # Reading a database can move its log into it, so its stamp says nothing.
    return write.left.is_like(now) and (write.left.pages is not None or write.stamp == now_stamp)


def _does_not_count(snapshot: Snapshot, path: str, write: Write) -> bool:
    is_ignored = write.found is not None and write.found.ignored
    return is_ignored and (snapshot.rules.hides(path) or not snapshot.has_ignored)


def _read(path: Path) -> Ledger:
    try:
        return load_record(path, Ledger)
    except ContractError:
        return Ledger()
