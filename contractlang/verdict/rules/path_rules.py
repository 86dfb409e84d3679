"""Whether the globs of a rule name a path, a shell's wildcard or a search."""

import unicodedata
from functools import lru_cache
from itertools import takewhile

from contractlang.model.values import Truth, Unknown
from contractlang.patterns.containment import ending_like, glob_covers, shell_glob_may_match
from contractlang.patterns.globs import escape_glob, expand_braces, folder_meant, glob_matcher
from contractlang.patterns.paths import is_outside, possible_places
from contractlang.patterns.shell import ShellGlob
from contractlang.patterns.shell.words import ANY_FOLDER
from contractlang.tools.searches import FilteredSearch, Folders, PartlyKnown
from contractlang.verdict.values.describing import lacks_its_slash


def is_read_named(path: str | PartlyKnown, globs: tuple[str, ...], allows: bool, has_root: bool) -> Truth:
    if isinstance(path, PartlyKnown):
        return path if allows else _is_end_denied(path, globs)
    # A search's filters are no part of its text, so it cannot be a key.
    return (_is_named if isinstance(path, FilteredSearch) else _is_named_again)(path, globs, allows, has_root)


def _is_named(path: str, globs: tuple[str, ...], allows: bool, has_root: bool) -> Truth:
    if isinstance(path, Folders) and not allows:
        globs = tuple(glob for glob in globs if _may_end_in(ANY_FOLDER, glob))
    named = path_matches(path, globs, allows, or_folder=True)
    if named is not True and isinstance(path, FilteredSearch):
        named = _is_filter_named(path, globs, allows, otherwise=named)
    if named is False and not has_root:
        places = map(ShellGlob if isinstance(path, ShellGlob) else str, possible_places(path))
        aims = (
            [place for aim in path.aims for place in possible_places(aim)] if isinstance(path, FilteredSearch) else []
        )
        may_be_named = any(path_matches(place, globs, allows, or_folder=True) is not False for place in places)
        if may_be_named or any(_covers(globs, aim, allows) for aim in aims):
            need = "the workspace's path, as `root` in the transcript's header"
            return Unknown(f"the transcript does not show where `{path}` lies in the workspace", need)
    return named


_is_named_again = lru_cache(maxsize=1024, typed=True)(_is_named)


def path_matches(path: str, globs: tuple[str, ...], allows: bool, or_folder: bool = False) -> Truth:
    """Globs start at the workspace root, so only one that says so allows anything outside it."""
    if allows and is_outside(path):
        globs = tuple(filter(is_outside, globs))
    if isinstance(path, ShellGlob):
        globs = ending_like(path, globs)
        if any(glob_covers(glob, path) for glob in globs):
            return True
        could_match = allows or any(shell_glob_may_match(path, glob) for glob in globs)
        return Unknown(f"the shell expands `{path}` to files that are not recorded") if could_match else False
    path = unicodedata.normalize("NFC", path)  # As the globs are. macOS may spell a name either way.
    if or_folder and path == ".":  # The root is no dot file.
        return "." in globs or any(glob_covers(glob, "**") for glob in globs)
    if glob_matcher(*globs)(path):
        return True
    # To search the folder `src` is to read `src/**`.
    if or_folder and any(glob_covers(glob, f"{escape_glob(path)}/**") for glob in globs if glob.endswith(("/", "/**"))):
        return True
    folder = None if allows else folder_meant(globs, path)
    return lacks_its_slash(folder) if folder else False


@lru_cache(maxsize=1024)
def _covers(globs: tuple[str, ...], aim: str, allows: bool) -> bool:
    return path_matches(ShellGlob(aim), globs, allows) is True


def _spells(aim: str, globs: tuple[str, ...]) -> bool:
    """`.env*` is aimed at `.env`, but `*.json` is not at `credentials.json`, nor at every dot file."""
    folder, slash, name = aim.rpartition("/")
    named = tuple(glob for glob in globs if not glob.endswith("*"))
    return _covers(globs, aim, False) or (
        bool(name.strip("*")) and _covers(named, folder + slash + name.strip("*"), False)
    )


def _is_end_denied(path: PartlyKnown, globs: tuple[str, ...]) -> Truth:
    filters = [each for text in path.filters if not text.startswith("!") for each in expand_braces(text)]
    ends = [end for end in path.ends if end != ANY_FOLDER]
    if any(_covers(globs, f"**/{end}", False) for end in ends) or any(_spells(f"**/{each}", globs) for each in filters):
        return True
    aimed = [name.strip("*") or name for name in filters]
    return path if any(_may_any_end_in(end, globs) for end in (*path.ends, *aimed)) else False


@lru_cache(maxsize=1024, typed=True)
def _may_any_end_in(end: str, globs: tuple[str, ...]) -> bool:
    return any(_may_end_in(end, choice) for glob in globs for choice in expand_braces(glob))


def _may_end_in(end: str, glob: str) -> bool:
    """Compares names from the last, in any letter case, since `find -iname` and some file systems do."""
    if glob.endswith(("/", "**")) or end == ANY_FOLDER:
        return glob.endswith(("/", "**", "/*"))
    names = zip(reversed(end.lower().split("/")), reversed(glob.lower().removeprefix("./").split("/")), strict=False)
    compared = takewhile(lambda pair: "**" not in pair[0] and pair[1] != "**", names)
    return all(shell_glob_may_match(ours, theirs, isinstance(end, ShellGlob)) for ours, theirs in compared)


def _is_filter_named(search: FilteredSearch, globs: tuple[str, ...], allows: bool, otherwise: Truth) -> Truth:
    """An `allow` must cover all that the search is aimed at. For a `deny`, one aim is enough."""
    if not allows:
        return any(_spells(aim, globs) for aim in search.aims) or otherwise
    if not all(_covers(globs, aim, allows) for aim in search.aims):
        return otherwise
    return search.is_a_folder or Unknown(f"`{search}` may be a file, which a search reads whatever its filter")
