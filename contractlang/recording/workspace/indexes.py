"""What became of a job's repositories, and of the paths in their indexes."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from contractlang.evidence.workspace.fringe import FringeDifference
from contractlang.recording.workspace import git


class Indexes:
    """`commits` are those of the start, by the folder of each repository. `began` is in nanoseconds."""

    def __init__(self, root: Path, commits: Mapping[str, str], began: int | None) -> None:
        self.paths: set[str] = set()
        self.losses: list[FringeDifference] = []
        self._folders = {*commits}
        self._read: set[str] = set()
        for folder in sorted({*commits, *[""] * (root / ".git").exists()}):
            try:
                if folder in commits and _is_lost(root / folder, commits[folder], began):
                    self.losses.append(FringeDifference(f"{folder}.git", "delete", "repository"))
                else:
                    self.paths.update([folder + path for path in git.indexed_paths(root / folder)])
                    self._read.add(folder)
            except git.GitError:
                self.losses += [FringeDifference(f"{folder}.git", "delete", "unanswered")] * (folder in commits)

    def lacking(self, paths: set[str]) -> Iterator[str]:
        """Those of `paths` that are not in the index of their repository."""
        for path in paths - self.paths:
            above = (folder for folder in self._folders if path.startswith(folder))
            yield from [path] * (max(above, key=len, default=None) in self._read)


def _is_lost(folder: Path, commit: str, began: int | None) -> bool:
    """A commit may be rewritten and pruned. A repository that was made anew also has nothing left from before."""
    own = folder / ".git"
    if not own.exists():
        return True
    if began is None or not own.is_dir() or git.find_commit(folder, commit):
        return False
    return all(each.stat(follow_symlinks=False).st_ctime_ns >= began for each in list(os.scandir(own)))
