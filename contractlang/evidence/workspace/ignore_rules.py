"""Which files git ignores, and which folders hold nobody's work."""

from collections.abc import Callable
from typing import Any

# Tools fill these whenever they run, and nobody keeps work in them.
CACHE_FOLDERS = frozenset(
    {".git", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".ipynb_checkpoints"}
)
DEPENDENCY_FOLDERS = frozenset({"node_modules", ".venv", ".tox", ".nox"})
# These names may also hold sources, so they are passed over only where git ignores them.
BUILD_FOLDERS = DEPENDENCY_FOLDERS | {
    *("venv", "target", "build", "dist", "vendor", "htmlcov", "coverage", "Pods", "bower_components", "obj"),
    *(".cache", ".gradle", ".next", ".nuxt", ".turbo", ".parcel-cache", ".svelte-kit", ".terraform", ".eggs"),
}
CACHE_FILES = frozenset({".DS_Store", ".coverage", ".eslintcache"})


class IgnoreRules:
    """`read` gives the text of an ignore file by its path from the root, or `None`."""

    def __init__(self, read: Callable[[str], str | None]) -> None:
        self._read = read
        self._specs: dict[str, Any] = {}
        self._folders: dict[str, bool] = {"": False}

    def ignores(self, path: str) -> bool:
        """A folder's path ends in `/`. Nothing within an ignored folder can be brought back."""
        parent = path.rstrip("/").rpartition("/")[0]
        parent += "/" * bool(parent)
        if parent not in self._folders:
            self._folders[parent] = self.ignores(parent)
        if self._folders[parent]:
            return True
        for end in range(len(parent), -1, -1):
            spec = self._spec(parent[:end]) if end == 0 or parent[end - 1] == "/" else None
            if spec is not None and (verdict := spec.check_file(path[end:]).include) is not None:
                return bool(verdict)
        return False

    def passes_over_folder(self, path: str) -> bool:
        name = path.rpartition("/")[2]
        if name in CACHE_FOLDERS or (name in DEPENDENCY_FOLDERS and self._spec("") is None):
            return True
        return (name in BUILD_FOLDERS or name.endswith((".egg-info", "_cache"))) and self.ignores(path + "/")

    def passes_over_file(self, path: str) -> bool:
        name = path.rpartition("/")[2]
        return name == ".git" or ((name in CACHE_FILES or name.endswith(".pyc")) and self.ignores(path))

    def _spec(self, folder: str) -> Any:
        if folder not in self._specs:
            names = [folder + ".gitignore"] if folder else [".git/info/exclude", ".gitignore"]
            lines = [line for name in names for line in (self._read(name) or "").splitlines()]
            self._specs[folder] = _compile(lines) if lines else None
        return self._specs[folder]


def _compile(lines: list[str]) -> Any:
    from pathspec import GitIgnoreSpec

    def is_valid(line: str) -> bool:
        try:
            GitIgnoreSpec.from_lines([line], backend="simple")
        except ValueError:
            return False
        return True

    return GitIgnoreSpec.from_lines(filter(is_valid, lines), backend="simple")
