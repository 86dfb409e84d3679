"""The state of a live workspace when a job starts, and at any later moment."""

import hashlib
import os
import stat
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from contractlang.agents import HOOK_SETTINGS
from contractlang.evidence.workspace.fringe import FringeDifference, folders_above, spells
from contractlang.evidence.workspace.ignore_rules import EXCLUDE_FILE, IGNORES_CASE, IgnoreRules, ignore_file_in
from contractlang.evidence.workspace.records import FileRecord
from contractlang.model.system.collector import collector_paused
from contractlang.patterns.globs import glob_matcher
from contractlang.recording.workspace import git
from contractlang.recording.workspace.examining import Examiner, mode_of
from contractlang.recording.workspace.indexes import Indexes
from contractlang.recording.workspace.tracked import (
    Tracked,
    case_rule,
    committed_files,
    outside_rules,
    read_repository,
    repository_settings,
)
from contractlang.recording.workspace.walking import Listing

_SECOND = 10**9
CLOCK_TICK = _SECOND // 50
USUAL_PERMISSIONS = 0o644


@dataclass(slots=True)
class Snapshot:
    rules: IgnoreRules
    files: dict[str, FileRecord]
    """Every file whose change would count."""
    others: dict[str, FileRecord] = field(default_factory=dict)
    """Those of the rest that the contract reads, such as a report in a build folder."""
    commits: dict[str, str] = field(default_factory=dict)
    """Where git has contents, by the folder of each repository."""
    has_ignored: bool = True
    listing: Listing | None = None
    """If it was taken just now."""
    outputs: set[str] = field(default_factory=set)
    """The files that the shell made for what the checker prints, now or earlier."""
    ctimes: dict[str, int] = field(default_factory=dict)
    """Of the files that the checker has written, from before it did."""
    other_statuses: dict[str, os.stat_result] = field(default_factory=dict)
    watched: Sequence[str] = ()
    """The globs of which `others` has every file."""
    permissions: dict[str, int] | None = None
    """Of the files that a `deny` protects, unless they are the usual ones. No commit says what they were."""
    fringe: list[FringeDifference] = field(default_factory=list)
    """What git shows of the files, since the state that this one was taken beside."""

    def links_above(self, path: str) -> list[str]:
        return [each for each in folders_above(path) if (found := self.files.get(each)) and found.mode == "link"]

    def is_reached(self, path: str, glob: str) -> bool:
        """Whether a glob that matches one of `others` also spells the folders and links that it lies behind."""
        return spells(glob, (*self.links_above(path), *filter(self.rules.passes_over_folder, folders_above(path))))


@dataclass(slots=True)
class Start:
    """A starting state, and what tells later that a file need not be read again."""

    snapshot: Snapshot
    rule_texts: dict[str, str]
    watermark: int
    """A file whose ctime is below this has not been written since."""
    folders: Collection[str]
    """A `folder_mark` of each. Moving a folder into another's place leaves the ctimes of its files as they were."""
    began: int | None
    uncommitted: Sequence[str] | None
    """The files that git neither ignored nor held. A job of format 1 does not say."""
    is_sparse: bool


@collector_paused()
def take_start(
    examiner: Examiner, avoided: Collection[str], own: Collection[str]
) -> tuple[Start, dict[str, FileRecord]]:
    """Also gives what the commits hold, so that only the difference need be stored. `own` files count anywhere."""
    root, began = examiner.root, time.time_ns()
    settings = repository_settings(root)
    texts = {EXCLUDE_FILE: outside_rules(root), IGNORES_CASE: case_rule(settings)}

    def rule_text(path: str) -> str | None:
        if path not in texts:
            texts[path] = ignore_file_in(root, path)
        return texts[path]

    with ThreadPoolExecutor(1) as meanwhile:
        repository = meanwhile.submit(read_repository, root)
        listing = Listing(root, IgnoreRules(rule_text), avoided)
    index, heads, committed = repository.result()
    for folder in listing.folders:
        if f"{folder}.gitignore" in listing.files:
            rule_text(f"{folder}.gitignore")
    listing.add(own)
    tracked = Tracked(listing, index)
    if tracked.heads != heads:
        committed = committed_files(root, tracked.heads)
    # These are kept also if git has them, as its objects may not outlast the job.
    needed = listing.named_by([*examiner.interests.evidence, *HOOK_SETTINGS])
    doubted = _converted(listing, tracked) | needed.keys()
    files, uncommitted = {}, []
    for path, status in listing.files.items():
        known, indexed = committed.get(path), tracked.ids.get(path)
        is_believed = path in tracked.believed and path not in doubted
        if known and is_believed and known.id == indexed and known.mode == mode_of(status):
            files[path] = known
        else:
            ignored = not indexed and listing.rules.ignores(path)
            files[path] = examiner.examine(path, status, ignored, path in listing.with_logs, known and known.id)
            if not (ignored or (known and indexed)):
                uncommitted.append(path)
    snapshot = Snapshot(listing.rules, files, commits=tracked.heads, listing=listing)
    add_others(snapshot, listing, examiner)
    snapshot.watched = examiner.interests.watched
    rule_texts = {path: text for path, text in texts.items() if text}
    folders = {folder_mark(*each) for each in listing.folders.items()}
    watermark, is_sparse = watermark_of(listing.files.values(), began), git.is_on(settings.get("sparsecheckout", ""))
    return Start(snapshot, rule_texts, watermark, folders, began, sorted(uncommitted), is_sparse), committed


def take_later(start: Start, examiner: Examiner, listing: Listing, indexes: Indexes) -> Snapshot:
    """Git has no say in which files differ, so nothing that was done to the repository can hide a change."""
    before = start.snapshot
    # An ignored file that git now holds is as much a part of the work as any other.
    were_ignored = {path for path, was in before.files.items() if was.ignored}
    entered = (indexes.paths & were_ignored) | set(filter(before.rules.ignores, indexes.paths - before.files.keys()))
    listing.add((before.files.keys() | entered) - listing.files.keys())
    if start.is_sparse and (new := listing.files.keys() - before.files.keys()):
        with suppress(git.GitError):  # A wider checkout shows files that were there all along.
            committed = committed_files(examiner.root, before.commits)
            before.files |= {path: committed[path] for path in new & committed.keys()}
    is_in_place = cache(lambda folder: folder_mark(folder, listing.folders.get(folder, 0)) in start.folders)

    def untouched(records: Mapping[str, FileRecord], path: str, status: os.stat_result) -> FileRecord | None:
        is_old = status.st_ctime_ns < start.watermark and is_in_place(path[: path.rfind("/") + 1])
        was = records.get(path) if is_old and path not in listing.with_logs and path not in listing.elsewhere else None
        return was if was and was.pages is None else None

    files = {}
    for path, status in listing.files.items():
        if path not in entered and (was := untouched(before.files, path, status)):
            files[path] = was
        else:
            was = before.files.get(path)
            ignored = path not in entered and (was.ignored if was else before.rules.ignores(path))
            in_git = was.id if was and not was.ignored else None
            files[path] = examiner.examine(path, status, ignored, path in listing.with_logs, in_git)
    snapshot = Snapshot(before.rules, files, commits=before.commits, listing=listing, fringe=indexes.losses)
    add_others(snapshot, listing, examiner, partial(untouched, before.others))
    snapshot.fringe += (FringeDifference(path, "create", "indexed") for path in entered & were_ignored & files.keys())
    if start.uncommitted is not None:
        held = (before.files.keys() & files.keys()) - were_ignored - {*start.uncommitted}
        snapshot.fringe += (FringeDifference(path, "delete", "unindexed") for path in indexes.lacking(held))
    return snapshot


def add_others(
    snapshot: Snapshot,
    listing: Listing,
    examiner: Examiner,
    known: Callable[[str, os.stat_result], FileRecord | None] = lambda path, status: None,
) -> None:
    """Adds what the contract names beyond `files`. `known` gives the record of a file that need not be read."""
    interests = examiner.interests
    left_out = filter(glob_matcher(*interests.globs), listing.files.keys() - snapshot.files.keys())
    statuses = {path: listing.files[path] for path in left_out} | examiner.unlisted(listing)
    snapshot.other_statuses = statuses
    for path, status in statuses.items():
        if path not in snapshot.files:
            found = known(path, status) or examiner.examine_in(listing, path, status, listing.rules.ignores(path))
            snapshot.others[path] = found
    statuses = listing.files | statuses if interests.protected else {}
    unusual = ((path, stat.S_IMODE(each.st_mode)) for path, each in statuses.items() if stat.S_ISREG(each.st_mode))
    is_protected = glob_matcher(*interests.protected)
    snapshot.permissions = {path: bits for path, bits in unusual if bits != USUAL_PERMISSIONS and is_protected(path)}


def folder_mark(folder: str, inode: int) -> str:
    return hashlib.blake2b(os.fsencode(f"{inode} {folder}"), digest_size=6).hexdigest()


def _converted(listing: Listing, tracked: Tracked) -> set[str]:
    """Files whose line ends or encoding git changes. Their blobs are not what lay on disk."""
    return {
        folder + path
        for folder in tracked.converting
        if folder in tracked.heads
        for path, size in git.blob_sizes(listing.root / folder, tracked.heads[folder]).items()
        if (status := listing.files.get(folder + path)) and status.st_size != size
    }


def watermark_of(statuses: Collection[os.stat_result], began: int) -> int:
    """Below the file system's present, also where its clock is coarse or lags behind this machine's."""
    newest = max((status.st_ctime_ns for status in statuses), default=0)
    is_coarse = newest % (_SECOND // 100) == 0
    return min(newest, began - (2 * _SECOND if is_coarse else CLOCK_TICK))


def repository_of(path: str, commits: Mapping[str, str], root: Path) -> Path | None:
    folder = max((folder for folder in commits if path.startswith(folder)), key=len, default=None)
    return None if folder is None else root / folder
