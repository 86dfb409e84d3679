"""The folders and files that tools fill, known by their names."""

from contractlang.model.tuples import NamedTuple

# Tools fill these whenever they run, and nobody keeps work in them.
CACHE_FOLDERS = frozenset(
    {".git", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".ipynb_checkpoints"}
)
DEPENDENCY_FOLDERS = frozenset({"node_modules", ".venv", ".tox", ".nox"})
PLAIN_WORDS = ("target", "build", "dist", "vendor", "coverage", "obj")
_OTHER_DEPENDENCIES = ("vendor", "venv", "Pods", "bower_components", ".eggs")
# These names may also hold sources, so they are passed over only where git ignores them.
BUILD_FOLDERS = DEPENDENCY_FOLDERS | {
    *(*PLAIN_WORDS, *_OTHER_DEPENDENCIES, "htmlcov"),
    *(".cache", ".gradle", ".next", ".nuxt", ".turbo", ".parcel-cache", ".svelte-kit", ".terraform"),
}
CACHE_FILES = frozenset({".DS_Store", ".coverage", ".eslintcache"})


class ToolFolder(NamedTuple):
    name: str

    @property
    def holds_code(self) -> bool:
        """What is in it gets run, and no build makes it anew."""
        return self.name in (".git", *DEPENDENCY_FOLDERS, *_OTHER_DEPENDENCIES)

    @property
    def is_certain(self) -> bool:
        """Its name alone shows that it holds no sources."""
        return self.name in CACHE_FOLDERS or self.name in DEPENDENCY_FOLDERS


def tool_folder(path: str) -> ToolFolder | None:
    """The one that the path lies in, or else the one that it may be."""
    names = path.split("/")
    found = [ToolFolder(name) for name in names if name in CACHE_FOLDERS or is_named_like_a_build(name)]
    return max(found, key=lambda folder: (folder.holds_code, folder.is_certain), default=None)


def is_named_like_a_build(name: str) -> bool:
    return name in BUILD_FOLDERS or name.endswith((".egg-info", "_cache"))


def is_plain_word(name: str) -> bool:
    """People give these names to folders of their own too."""
    return name in PLAIN_WORDS or (name.endswith("_cache") and not name.startswith("."))


def is_cache_file(name: str) -> bool:
    return name in CACHE_FILES or name.endswith(".pyc")
