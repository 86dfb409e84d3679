"""Every place on the disk that a look at the workspace rests on."""

import os
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

from contractlang.evidence.workspace.changes import SIDE_FILES
from contractlang.evidence.workspace.fringe import spelled_names
from contractlang.evidence.workspace.states import is_literal
from contractlang.evidence.workspace.worktrees import git_folders
from contractlang.recording.workspace.comparing import Comparison
from contractlang.recording.workspace.last_looks import Statuses, statuses_at
from contractlang.recording.workspace.links import links_for
from contractlang.recording.workspace.snapshots import watermark_of
from contractlang.recording.workspace.walking import Listing

_NEVER_REWRITTEN = {"objects", "lfs"}


def grounds_of(comparison: Comparison, ledger: Path, began: int) -> dict[str, Statuses] | None:
    """`None` if a change might leave them as they are. `began` is when the look did, in nanoseconds."""
    after = comparison.after
    assert after is not None
    assert after.listing is not None
    listing, root = after.listing, str(after.listing.root)
    if _walks_behind_a_link(listing, comparison.examiner.interests.globs):
        return None
    if any(each.sign == "unanswered" for each in after.fringe):
        return None
    others = {str(listing.elsewhere.get(path, path)): status for path, status in after.other_statuses.items()}
    seen = listing.files | others
    grounds: dict[str, Statuses] = {path: (each,) for path, each in seen.items() if not stat.S_ISLNK(each.st_mode)}
    rest = [
        *seen.keys() - grounds.keys(),
        *listing.folders,
        *listing.asked_for,
        *(f"{path}-{suffix}" for path in (*listing.with_logs, *others) for suffix in SIDE_FILES),
        *(f"{folder}/.gitignore" for folder in listing.passed_over),
        *(f"{folder}/.git" for folder in listing.avoided),
        *(place for folder in {"", *after.commits} for place in _of_a_repository(listing.root / folder)),
        str(ledger),
    ]
    grounds |= {place: statuses_at(root, place) for place in rest if "\0" not in place and place not in grounds}
    # A place that changed within the last tick of its clock can change again unseen.
    statuses = [each for found in grounds.values() for each in found]
    return grounds if watermark_of(statuses, began) == max(each.st_ctime_ns for each in statuses) else None


def _walks_behind_a_link(listing: Listing, globs: Iterable[str]) -> bool:
    wild = [glob for glob in globs if not is_literal(glob)]
    names = {name for glob in wild for name in spelled_names(glob)}
    return any(link.rpartition("/")[2] in names for link in links_for(listing, wild))


def _of_a_repository(root: Path) -> Iterator[str]:
    yield str(root / ".git")
    for top in git_folders(root):
        for folder, _, files in os.walk(top):
            yield folder
            if _NEVER_REWRITTEN.isdisjoint(folder.removeprefix(str(top)).split("/")):
                yield from (f"{folder}/{name}" for name in files)
