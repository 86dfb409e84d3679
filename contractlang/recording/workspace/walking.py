"""Listing a live workspace. No link is followed, and no file is opened but to tell whether it is a database."""

import os
import stat
import sys
import unicodedata
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from contractlang.evidence.databases.sqlite_copies import is_database_file
from contractlang.evidence.workspace.changes import SIDE_FILES
from contractlang.evidence.workspace.fringe import spelled_names
from contractlang.evidence.workspace.ignore_rules import IgnoreRules, is_ignored_environment
from contractlang.evidence.workspace.states import is_literal
from contractlang.evidence.workspace.worktrees import worktrees_under
from contractlang.model.errors import ContractError
from contractlang.patterns.globs import glob_matcher
from contractlang.patterns.tool_folders import CACHE_FILES

_LOG_ENDINGS = tuple(f"-{suffix}" for suffix in SIDE_FILES)
_UNUSUAL_ENDINGS = (".git", ".pyc", *CACHE_FILES, *_LOG_ENDINGS)


class Listing:
    """Without other worktrees and the absolute folders `avoided`. A folder that cannot be listed stands as a file."""

    def __init__(self, root: Path, rules: IgnoreRules, avoided: Collection[str] = ()) -> None:
        self.root = root
        self.rules = rules
        self.avoided = {*avoided, *map(str, worktrees_under(root))}
        self.files: dict[str, os.stat_result] = {}
        self.folders: dict[str, int] = {}
        """The inode of each, by its path with a closing `/`. The root's path is empty."""
        self.repositories: list[str] = []
        self.with_logs: set[str] = set()
        """The databases that have a `-wal`, `-shm` or `-journal`, which are not listed themselves."""
        self.elsewhere: dict[str, Path] = {}
        """Where the files lie that were found behind links."""
        self.passed_over: list[str] = []
        self.asked_for: set[str] = set()
        """The paths that were looked up one by one, whether or not they were there."""
        self._unusual: list[str] = []
        """What may be a link or a database's log. To note these on the way spares passes over all files."""
        self._real_folders: dict[str, bool] = {"": True}
        self._walk("", self.files, self.passed_over)
        self._fold_logs(self.files)

    @property
    def links(self) -> set[str]:
        return {path for path in self._unusual if path in self.files and stat.S_ISLNK(self.files[path].st_mode)}

    def add(self, paths: Iterable[str]) -> None:
        """For tracked files, which count also where the walk does not go."""
        for path in paths:
            if path.endswith(_LOG_ENDINGS) and path.rpartition("-")[0] in self.with_logs:
                continue
            if status := self.status(path):
                self.files[path] = status
                self._unusual.append(path)

    def add_repository(self, path: str) -> None:
        """For a submodule, which may lie where the walk does not go."""
        with suppress(OSError):
            is_there = self._is_real_folder(path) and os.path.lexists(self.root / path / ".git")
            if is_there and path + "/" not in self.repositories:
                self.repositories.append(path + "/")

    def status(self, path: str) -> os.stat_result | None:
        """Of a file anywhere in the workspace."""
        self.asked_for.add(path)
        with suppress(OSError, ValueError):
            if path in self.elsewhere:
                return os.lstat(self.elsewhere[path])
            if self._is_real_folder(path.rpartition("/")[0]):
                status = os.lstat(self.root / path)
                return None if stat.S_ISDIR(status.st_mode) else status
        return None

    def named_by(self, globs: Collection[str]) -> dict[str, os.stat_result]:
        return {path: self.files[path] for path in filter(glob_matcher(*globs), self.files)} | self.unlisted(globs)

    def unlisted(self, globs: Iterable[str]) -> dict[str, os.stat_result]:
        """The files that match in those folders that are passed over but that the glob spells out."""
        found: dict[str, os.stat_result] = {}
        for glob in globs:
            if is_literal(glob):
                found |= {glob: status} if glob not in self.files and (status := self.status(glob)) else {}
                continue
            names, pending, inside = spelled_names(glob), list(self.passed_over), dict[str, os.stat_result]()
            for folder in pending:
                if folder.rpartition("/")[2] in names:
                    self._walk(folder + "/", inside, pending)
            found |= {path: inside[path] for path in filter(glob_matcher(glob), inside.keys() - self.files.keys())}
        self.with_logs |= {path for path in found if self._has_logs(path)}
        return found

    def _walk(self, start: str, files: dict[str, os.stat_result], passed_over: list[str]) -> None:
        pending = [start]
        for folder in pending:
            try:
                # Asking by descriptor spares the system a walk down from the root for every file.
                handle = os.open(self.root / folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
                try:
                    self.folders[folder] = os.fstat(handle).st_ino
                    inner = self._list(handle, folder, files)
                finally:
                    os.close(handle)
            except OSError as error:
                if not folder:
                    raise ContractError(f"{self.root}: cannot be listed: {(error.strerror or '').lower()}") from None
                with suppress(OSError):
                    files[folder[:-1]] = os.lstat(self.root / folder)
                    self._unusual.append(folder[:-1])
                continue
            for path in inner:
                if self.rules.passes_over_folder(path) or is_ignored_environment(self.root, path):
                    passed_over.append(path)
                elif f"{self.root}/{path}" not in self.avoided:
                    pending.append(path + "/")

    def _list(self, handle: int, folder: str, files: dict[str, os.stat_result]) -> list[str]:
        inner = []
        for child in list(os.scandir(handle)):
            name = unicodedata.normalize("NFC", child.name) if sys.platform == "darwin" else child.name
            path = folder + name
            if name.endswith(_UNUSUAL_ENDINGS) or not child.is_file(follow_symlinks=False):
                if name == ".git" and files is self.files:
                    self.repositories.append(folder)
                if child.is_dir(follow_symlinks=False):
                    inner.append(path)
                    continue
                if self.rules.passes_over_file(path):
                    continue
                self._unusual.append(path)
            try:  # noqa: SIM105 (this runs for every file, and `suppress` is slow)
                files[path] = child.stat(follow_symlinks=False)
            except FileNotFoundError:
                pass
        return inner

    def _fold_logs(self, files: dict[str, os.stat_result]) -> None:
        for path in [path for path in self._unusual if path.endswith(_LOG_ENDINGS) and path in files]:
            database = path.rpartition("-")[0]
            if database in files and stat.S_ISREG(files[path].st_mode) and is_database_file(self.root / database):
                del files[path]
                self.with_logs.add(database)

    def _has_logs(self, path: str) -> bool:
        return any(os.path.lexists(f"{self.root / path}{ending}") for ending in _LOG_ENDINGS)

    def _is_real_folder(self, folder: str) -> bool:
        if folder not in self._real_folders:
            above, _, name = folder.rpartition("/")
            is_inside = name not in ("", "..") and self._is_real_folder(above)
            self._real_folders[folder] = is_inside and stat.S_ISDIR(os.lstat(self.root / folder).st_mode)
        return self._real_folders[folder]


def stamp_at(file: Path) -> str | None:
    return stamp(file.lstat()) if os.path.lexists(file) else None


def stamp(status: os.stat_result | None) -> str | None:
    """Differs after every write. A program can set a file's mtime back, but not its ctime."""
    return status and f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
