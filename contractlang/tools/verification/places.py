"""Which places hold code."""

import re

from contractlang.patterns.paths import is_outside, possible_places, workspace_path
from contractlang.patterns.shell.arguments import Arguments
from contractlang.tools.commands import Command

_NO_CODE = re.compile(
    r"\.(md|mdx|markdown|rst|adoc|txt|png|jpe?g|gif|svg|webp|pdf|mp4)$"
    r"|\.(log|out|diff|patch|bak|backup|orig|rej|tmp|pyc|prof|tsbuildinfo)$"
    r"|(^|/)(LICEN[CS]E|NOTICE|AUTHORS|README|CHANGELOG|CHANGES|\.coverage|\.DS_Store|handoff\.(ya?ml|json))$"
)
_CODE_AFTER_ALL = re.compile(
    r"(requirements|constraints|CMakeLists).*\.txt$|(^|/)(testdata|fixtures|__snapshots__)/"
    r"|(^|/)(tests?|spec|golden|templates|resources)/.*\.txt$"
)
_GENERATED = re.compile(
    r"(^|/)(\.git|__pycache__|\.\w+_cache|\.cache|\.hypothesis|node_modules|\.?venv|\.[tn]ox|\.next|\.nuxt|\.turbo"
    r"|\.gradle|htmlcov|_build|[^/]+\.egg-info|\.nx|\.vite|\.svelte-kit|\.phpunit\.[\w.]*cache|test-results"
    r"|TestResults|playwright-report|coverage\.(xml|json|html)|junit\.xml|lcov\.info)(/|$)"
    r"|(^|(?<!src)/)(bin|obj)$"
    # Deeper in, these names may hold sources.
    r"|^(\.?tmp|build|dist|target|out|coverage)(/|$)|/(build|dist|target|coverage)$"
)
_MOVES = ("-C", "--directory", "--prefix", "--cwd", "--dir")
_WORKTREE = re.compile(r"^.*?worktrees?/[^/]+(?=/)")
_TEMPORARY = re.compile(r"(/private)?/(tmp|var/tmp|var/folders)(/|$)")


def is_in_workspace(path: str, root: str | None) -> bool:
    """Where the root is not known, most absolute paths may be."""
    return not is_outside(path) or (root is None and bool(possible_places(path)) and not _TEMPORARY.match(path))


def is_temporary(path: str) -> bool:
    return _TEMPORARY.match(path) is not None


class Checkouts:
    """The workspace, and the worktrees beside it in which the run changed a file."""

    def __init__(self) -> None:
        self._added: set[str] = set()
        self._used: set[str] = set()

    def add(self, words: list[str], command: Command) -> None:
        """From the operands of `git worktree add`, of which a folder outside the workspace can only be its path."""
        for path in filter(None, (place_of(command, word) for word in words)):
            self._added.add(path)

    def inside(self, path: str, root: str | None, is_written: bool = False) -> str | None:
        """The path from the top of the checkout that holds it, if one does."""
        if is_in_workspace(path, root):
            return path
        if is_written and not _TEMPORARY.match(path):
            self._used.update(_WORKTREE.findall(path), (top for top in self._added if path.startswith(f"{top}/")))
        return next((path[len(top) + 1 :] or "." for top in self._used if f"{path}/".startswith(f"{top}/")), None)


def is_code(path: str) -> bool:
    """Code or configuration, as opposed to prose, logs, caches and build output."""
    return not _GENERATED.search(path) and (not _NO_CODE.search(path) or bool(_CODE_AFTER_ALL.search(path)))


def folder_of(command: Command) -> str | None:
    """Where it does its work, written like a call's paths. `None` if that is computed."""
    layers = (*(Arguments(words or ("",)) for words in command.parsed.spellings[:-1]), command.parsed.arguments)
    moved = [folder for given in layers if given.row.options for folder in given.values(*_MOVES)]
    return place_of(command, moved[-1] if moved else ".")


def place_of(command: Command, word: str) -> str | None:
    path = next(iter(command.parsed.paths([word])), None)
    return path and workspace_path(str(path), command.root, command.call.cwd)
