"""Asking git. Only plumbing that reads is used, and nothing that a repository's settings could make run a program."""

import io
import os
import re
import subprocess
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from contractlang.model.errors import ContractError
from contractlang.model.tuples import NamedTuple
from contractlang.patterns.deferred import deferred

SUBMODULE_MODE = "160000"
_BATCH_BYTES = 64 * 1024 * 1024
_SETTINGS = ("core.fsmonitor=false", f"core.hooksPath={os.devnull}", "core.commitGraph=false", "protocol.allow=never")
_VARIABLES = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_REPLACE_OBJECTS": "1", "GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}
# A git hook that calls us has these set, for a repository that need not be the workspace.
_NOT_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_LITERAL_PATHSPECS")
_TREE_ENTRY = deferred(r"([0-7]++) [a-z]++ ([0-9a-f]++)\t([^\0]++)\0")
_INDEX_ENTRY = deferred(
    r"([0-7]++) ([0-9a-f]++) 0\t([^\0]++)\0"
    r"  ctime: ([0-9]++):([0-9]++)\n.++\n  dev: [0-9]++\tino: ([0-9]++)\n.++\n  size: ([0-9]++)\t.++\n"
)


class GitError(ContractError):
    pass


class Index(NamedTuple):
    entries: list[tuple[str, str, str, str, str, str, str]]
    """Mode, id, path, and the file as git last saw it: seconds and nanoseconds of its ctime, inode and size."""
    written: int
    """In nanoseconds. A file that changed in the same instant may differ from its entry."""


def repository_above(folder: Path) -> Path | None:
    return next((above for above in (folder, *folder.parents) if (above / ".git").exists()), None)


def git(root: Path, *arguments: str, given: bytes = b"", may_fail: Collection[int] = ()) -> bytes:
    """What the command printed. An exit code in `may_fail` is no error."""
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    inherited = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
    # Without a ceiling, a damaged `.git` would make git answer for some repository further up.
    ceiling = {"GIT_CEILING_DIRECTORIES": os.path.dirname(os.path.realpath(root))}
    try:
        done = subprocess.run(
            ["git", "--work-tree=.", *settings, *arguments],
            cwd=root,
            env=inherited | _VARIABLES | ceiling,
            input=given,
            capture_output=True,
        )
    except (OSError, ValueError) as error:
        raise GitError(f"{root}: git could not be run: {error}", help="install git, and put it on `PATH`") from None
    if done.returncode and done.returncode not in may_fail:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
        raise GitError(f"{root}: git says: {said or f'exit {done.returncode}'}")
    return done.stdout


def git_text(root: Path, *arguments: str) -> str:
    """For questions that git answers with exit 1 when there is no answer."""
    return os.fsdecode(git(root, *arguments, may_fail=(1,))).removesuffix("\n")


def find_commit(root: Path, revision: str) -> str | None:
    return git_text(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}") or None


def commit_of(root: Path, revision: str) -> str:
    if commit := find_commit(root, revision):
        return commit
    raise ContractError(f"{root}: git knows no revision `{revision}`", help="in a shallow clone, fetch it first")


def commit_time(root: Path, commit: str) -> int:
    return int(git_text(root, "rev-list", "--timestamp", "--max-count=1", commit, "--").split()[0])


def blob(root: Path, name: str) -> bytes | None:
    """`name` is an id, or `commit:path`. A link is followed for as long as it stays in the commit."""
    if "\n" in name:
        return None
    answer = git(root, "cat-file", "--batch", "--follow-symlinks", given=os.fsencode(name) + b"\n")
    header, _, content = answer.partition(b"\n")
    return content[:-1] if re.fullmatch(rb"[0-9a-f]+ blob \d+", header) else None


def blobs(root: Path, ids: Collection[str], most_bytes: int | None = None) -> Iterator[tuple[str, bytes]]:
    """Each of these that git has and that is not too large, with its content. Few processes are started."""
    listing = git(root, "cat-file", "--batch-check", given="".join(f"{id}\n" for id in ids).encode()).decode()
    batches: list[list[tuple[str, int]]] = [[]]
    filled = 0
    for id, size in ((id, int(size)) for id, size in re.findall(r"(?m)^(\w+) blob (\d+)$", listing)):
        if most_bytes is None or size <= most_bytes:
            if (filled := filled + size) > _BATCH_BYTES:
                batches, filled = [*batches, []], size
            batches[-1].append((id, size))
    for batch in filter(None, batches):
        answers = io.BytesIO(git(root, "cat-file", "--batch", given="".join(f"{id}\n" for id, _ in batch).encode()))
        for id, size in batch:
            answers.readline()
            yield id, answers.read(size + 1)[:-1]


def tree_entries(root: Path, commit: str) -> list[tuple[str, str, str]]:
    """The mode, id and path of each file and submodule."""
    return _TREE_ENTRY.findall(os.fsdecode(git(root, "ls-tree", "-r", "-z", "--full-tree", commit)))


def blob_sizes(root: Path, commit: str) -> dict[str, int]:
    listing = os.fsdecode(git(root, "ls-tree", "-r", "-z", "-l", "--full-tree", commit))
    return {path: int(size) for size, path in re.findall(r"\d+ blob \w+ +(\d+)\t([^\0]+)\0", listing)}


def read_index(root: Path) -> Index:
    """An entry that cannot be understood is left out, which only means that its file gets read."""
    try:
        written = os.stat(own_file(root, "index")).st_mtime_ns
    except OSError:
        return Index([], 0)
    return Index(_INDEX_ENTRY.findall(os.fsdecode(git(root, "ls-files", "-z", "--stage", "--debug"))), written)


def indexed_paths(root: Path) -> list[str]:
    return os.fsdecode(git(root, "ls-files", "-z")).split("\0")[:-1]


def filtered_paths(root: Path) -> set[str]:
    """The tracked files that a filter program stands between git and."""
    listing = git(root, "ls-files", "-z", "--", ".", ":(exclude,attr:!filter)")
    return set(filter(None, os.fsdecode(listing).split("\0")))


def own_file(root: Path, name: str) -> Path:
    """A file of git's own, such as `info/exclude`. In a worktree or a submodule it is not under `.git`."""
    return root / git_text(root, "rev-parse", "--git-path", name)


def settings_of(root: Path, scope: Sequence[str] = ()) -> dict[str, str]:
    """The `core` settings, by their names in lower case."""
    listing = git_text(root, "config", *scope, "--includes", "-z", "--get-regexp", r"^core\.")
    pairs = (entry.partition("\n") for entry in listing.split("\0"))
    return {name.removeprefix("core."): value if has_value else "true" for name, has_value, value in pairs}


def user_file(settings: dict[str, str], setting: str, name: str) -> Path:
    """The user's own `ignore` or `attributes`, which apply to every repository."""
    folder = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    return Path(os.path.expanduser(settings.get(setting) or f"{folder}/git/{name}"))


def is_on(value: str) -> bool:
    return value.lower() not in ("false", "no", "off", "0", "")
