"""What the repositories in a workspace hold, and for which files git's word may be taken."""

import os
import stat
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from contractlang.evidence.workspace.records import FileRecord
from contractlang.recording.workspace import git
from contractlang.recording.workspace.walking import Listing

_MODES: dict[str, Any] = {"100755": "executable", "120000": "link", git.SUBMODULE_MODE: "special"}
_WORD = 1 << 32


def committed_files(root: Path, commits: Mapping[str, str]) -> dict[str, FileRecord]:
    """`commits` are by the folder of their repository. A submodule that is not among them is a special file."""
    return {
        folder + path: FileRecord(id, _MODES.get(mode, "file"))
        for folder, commit in commits.items()
        for mode, id, path in git.tree_entries(root / folder, commit)
        if mode != git.SUBMODULE_MODE or f"{folder}{path}/" not in commits
    }


def read_repository(root: Path) -> tuple[git.Index | None, dict[str, str], dict[str, FileRecord]]:
    """The index, the commit and the committed files of the root's own repository."""
    if not (root / ".git").exists():
        return None, {}, {}
    heads = {"": head} if (head := git.find_commit(root, "HEAD")) else {}
    return git.read_index(root), heads, committed_files(root, heads)


class Tracked:
    """The indexes of the workspace's repositories, submodules among them, held against a listing.

    Git is not asked what changed: flags in the index and settings can make it say "nothing". An entry is believed
    only if it has the file's inode, size and ctime, and no filter program made it. `index` is the root's, if
    that has been read.
    """

    def __init__(self, listing: Listing, index: git.Index | None = None) -> None:
        self.heads: dict[str, str] = {}
        self.ids: dict[str, str] = {}
        """Of every file in an index."""
        self.as_git_saw: set[str] = set()
        self.submodules: dict[str, str] = {}
        self.filtered: set[str] = set()
        self.converting: list[str] = []
        """The repositories whose files may differ from their blobs, as with `autocrlf`."""
        for folder in listing.repositories:
            try:
                if not folder or folder[:-1] in self.submodules or not listing.rules.ignores(folder):
                    self._add(listing, folder, None if folder else index)
            except git.GitError:
                if not folder:
                    raise  # A stray `.git` further down only makes its folder a plain one.
        self.believed = self.as_git_saw - self.filtered

    def _add(self, listing: Listing, folder: str, index: git.Index | None) -> None:
        root = listing.root / folder
        if head := git.find_commit(root, "HEAD"):
            self.heads[folder] = head
        index = index or git.read_index(root)
        self.submodules |= {folder + entry[2]: entry[1] for entry in index.entries if entry[0] == git.SUBMODULE_MODE}
        for path in self.submodules:
            listing.add_repository(path)
        ids = {folder + entry[2]: entry[1] for entry in index.entries if entry[0] != git.SUBMODULE_MODE}
        self.ids |= ids
        listing.add(ids.keys() - listing.files.keys())
        self.as_git_saw.update(_as_git_saw_them(index, folder, listing.files))
        self.as_git_saw -= listing.with_logs
        if _may_convert(root, listing):
            self.converting.append(folder)
            self.filtered |= {folder + path for path in git.filtered_paths(root)}


def _as_git_saw_them(index: git.Index, folder: str, files: Mapping[str, os.stat_result]) -> Iterator[str]:
    for _, _, path, seconds, nanoseconds, inode, size in index.entries:
        status = files.get(folder + path)
        if (
            status is not None
            and status.st_ctime_ns == int(seconds) * 10**9 + int(nanoseconds) < index.written
            and status.st_ino % _WORD == int(inode)
            and status.st_size == int(size)
            and stat.S_ISREG(status.st_mode)
        ):
            yield folder + path


def _may_convert(root: Path, listing: Listing) -> bool:
    settings = git.settings_of(root)
    elsewhere = git.own_file(root, "info/attributes"), git.user_file(settings, "attributesfile", "attributes")
    return (
        git.is_on(settings.get("autocrlf", ""))
        or any(f"{folder}.gitattributes" in listing.files for folder in listing.folders)
        or any(map(os.path.exists, elsewhere))
    )


def hash_algorithm(root: Path) -> str:
    is_newer = (root / ".git").exists() and git.git_text(root, "rev-parse", "--show-object-format") == "sha256"
    return "sha256" if is_newer else "sha1"


def repository_settings(root: Path) -> dict[str, str]:
    return git.settings_of(root) if (root / ".git").exists() else {}


def case_rule(settings: Mapping[str, str]) -> str | None:
    """The text of `IGNORES_CASE`."""
    return "true" if git.is_on(settings.get("ignorecase", "")) else None


def outside_sparse_checkout(root: Path) -> set[str]:
    entries = os.fsdecode(git.git(root, "ls-files", "-z", "-t")).split("\0")
    return {entry[2:] for entry in entries if entry.startswith("S ")}


def outside_rules(root: Path, as_of: str | None = None) -> str | None:
    """The ignore rules that lie outside the working tree: the user's own, and then the repository's.

    Nothing records what they were at the commit `as_of`, so the repository's count only if they are older than it.
    """
    if not (root / ".git").exists():
        return None
    settings = git.settings_of(root, ["--global"] if as_of else [])
    files = [git.user_file(settings, "excludesfile", "ignore"), git.own_file(root, "info/exclude")]
    if as_of and files[1].exists() and files[1].stat().st_ctime >= git.commit_time(root, as_of):
        files.pop()
    readable = (root / file for file in files if os.path.isfile(root / file) and os.access(root / file, os.R_OK))
    return "\n".join(os.fsdecode(file.read_bytes()) for file in readable)
