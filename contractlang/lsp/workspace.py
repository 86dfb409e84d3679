"""The files that an editor has open, over those on disk, and the analysis of each."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from contractlang.analysis.loader import analyse
from contractlang.analysis.module import Module
from contractlang.engine.contracts.near_folders import warn_of_near_folders
from contractlang.engine.contracts.saved_text import read_saved
from contractlang.engine.contracts.sources import NOT_SEARCHED, FileSources, library_file
from contractlang.model.diagnostics import SourceFile, Span
from contractlang.model.errors import ContractError
from contractlang.syntax.parser import Parsed
from contractlang.syntax.reparse import Reparser

_MOST_FOLDERS = 20_000


class _Status(NamedTuple):
    mtime: int
    ctime: int
    size: int
    inode: int


Stamp = _Status | None


class Edit(NamedTuple):
    span: Span
    text: str


def apply_edits(text: str, edits: Sequence[Edit]) -> str:
    for span, new in sorted(edits, key=lambda edit: edit.span)[::-1]:
        text = text[: span.start] + new + text[span.end :]
    return text


def identity(path: str) -> str:
    """One name for a file, whether it is reached as `std/…`, through a link or directly."""
    with suppress(ValueError):
        return os.path.normcase(os.path.realpath(library_file(path) or path))
    return path


def stamp(path: str | os.PathLike[str]) -> Stamp:
    """Changes when the file does, also if its mtime is set back."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return _Status(status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)


class Workspace:
    def __init__(self, unsaved: Mapping[str, str] | None = None) -> None:
        self.folders: list[str] = []
        self._open = {identity(path): text for path, text in (unsaved or {}).items()}
        self._analyses: dict[str, tuple[Module, dict[str, str | Stamp]]] = {}
        self._parsers: dict[str, Reparser] = {}

    def edit(self, path: str, text: str) -> None:
        self._open[identity(path)] = text

    def close(self, path: str) -> None:
        self._open.pop(identity(path), None)
        self._analyses.pop(path, None)
        self._parsers.pop(path, None)

    def with_texts(self, texts: Mapping[str, str]) -> "Workspace":
        """The workspace as it would be after an edit."""
        return Workspace({**self._open, **texts})

    def text(self, path: str) -> str:
        """What the editor shows, or would show. Raises `ContractError`."""
        text = self._open.get(identity(path))
        return _saved_text(library_file(path) or path, stamp(identity(path))) if text is None else text

    def state(self, path: str) -> str | Stamp:
        name = identity(path)
        return self._open[name] if name in self._open else stamp(name)

    def module(self, path: str) -> Module:
        """The same object until the file, or one that it reads, changes."""
        earlier, states = self._analyses.get(path, (None, {}))
        changed = [read for read, was in states.items() if self.state(read) != was]
        if earlier and not changed:
            return earlier
        sources, unchanged = _WatchedSources(self), []
        if earlier and changed == [path]:
            # An error in another file may come from this one, as a circle of `use` does.
            unchanged = [named for named in earlier.with_policies_and_parts()[1:] if not named.has_errors]
            sources.states.update(states)
        module = analyse(path, sources, self._parse, unchanged)
        warn_of_near_folders(module)
        self._analyses[path] = module, sources.states
        return module

    def users(self, path: str, also: Sequence[str] = ()) -> list[Module]:
        """The file itself, and each open or nearby file that uses it, however indirectly."""
        home = identity(path)
        outside = (each for each in also if not any(Path(each).is_relative_to(folder) for folder in self.folders))
        roots = [*self.folders, *map(os.path.dirname, outside)]
        paths = [*also, library_file(path) or path, *self._open, *_contracts_below(roots)]
        found = []
        for name, candidate in {identity(each): each for each in reversed(paths)}.items():
            with suppress(ContractError):
                if name == home or "use" in self.text(candidate):
                    module = self.module(candidate)
                    found += [module] * any(identity(used.file.path) == home for used in module.with_policies())
        return sorted(found, key=lambda module: module.file.path)

    def _parse(self, file: SourceFile) -> Parsed:
        return self._parsers.setdefault(file.path, Reparser()).parse(file)


class _WatchedSources(FileSources):
    """Notes the state of all that an analysis reads, also of what is not there."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.states: dict[str, str | Stamp] = {}

    def read(self, path: str) -> str:
        self.states[path] = self._workspace.state(path)
        text = self._workspace.text(path)
        # Some editors pass the byte-order mark on. A space in its place keeps every offset.
        return " " + text[1:] if text.startswith("\ufeff") else text


@lru_cache(maxsize=256)
def _saved_text(path: str, _state: Stamp) -> str:
    return read_saved(path).text


def _contracts_below(roots: Sequence[str]) -> Iterator[str]:
    for root in roots:
        for folder, folders, files in islice(os.walk(root), _MOST_FOLDERS):
            folders[:] = [name for name in folders if name not in NOT_SEARCHED]
            yield from (os.path.join(folder, name) for name in files if name.endswith(".contract"))
