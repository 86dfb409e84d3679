"""Whether one pattern matches all that another does. "No" may also mean that it could not be shown."""

import re
from functools import cache, lru_cache

from contractlang.patterns.globs import expand_braces, glob_matcher, has_wildcard
from contractlang.patterns.shell import command_pattern

_FOLDERS = "**/"
_PLAIN = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
_PIECE = r"(?s)(?<![^/])\*\*/|\*+|\[[!^]?\]?[^\]/]*\]|\\.|."


def pattern_covers(kind: str, outer: str, inner: str) -> bool:
    """`kind` is that of a rule: "command", "host" and "read" have ways of their own, and all others are globs."""
    if outer == inner:
        return True
    if kind == "command":
        return _command_covers(outer, inner)
    if kind == "host":
        return glob_covers(outer.lower(), inner.lower())
    if kind == "read" and inner == ".":
        return glob_covers(outer, "**")
    # A `read` pattern for all within a folder also names the folder.
    if kind == "read" and inner.endswith(("/", "/**")) and not outer.endswith(("/", "/**")):
        return _pieces(outer) == ["**"]
    return glob_covers(outer, inner)


def _command_covers(outer: str, inner: str) -> bool:
    # The word `./src/` also matches `src`, which neither `./*` nor `src/*` does.
    tidied = re.sub(r"(?<=[\s=\"'])\./(?=[^\s\"'])|(?<=[^\s=/\"'])/+(?=[\s\"']|$)", "", inner)
    try:
        wide = command_pattern(outer)
        return wide.covers(command_pattern(inner)) and ("*" not in outer or wide.covers(command_pattern(tidied)))
    except ValueError:
        return False


def ending_like(path: str, globs: tuple[str, ...]) -> tuple[str, ...]:
    """Leaves out the globs that can share no file with this wildcard: all of `*.{pem,key}`, for `src/*.go`."""
    return _with_end(_plain_end(path), globs)


@lru_cache(maxsize=1024)
def _with_end(end: str, globs: tuple[str, ...]) -> tuple[str, ...]:
    def may_fit(glob: str) -> bool:
        return any(end.endswith(own) or own.endswith(end) for own in _plain_ends(glob))

    return tuple(filter(may_fit, globs))


@lru_cache(maxsize=256)
def _plain_ends(glob: str) -> list[str]:
    return list(map(_plain_end, expand_braces(glob)))


def _plain_end(glob: str) -> str:
    return glob[len(glob.rstrip(_PLAIN)) :]


def glob_covers(outer: str, inner: str) -> bool:
    if not has_wildcard(inner) and not inner.endswith("/") and "\\" not in inner:
        return glob_matcher(outer)(inner.removeprefix("./"))
    return all(any(_covers(choice, each) for choice in _choices(outer)) for each in _choices(inner))


@lru_cache(maxsize=256)
def _choices(glob: str) -> list[list[str]]:
    return [_pieces(choice) for choice in expand_braces(glob)]


@lru_cache(maxsize=256)
def _pieces(glob: str) -> list[str]:
    glob = glob.removeprefix("./")
    pieces = re.findall(_PIECE, glob + "**" * glob.endswith("/"))
    # Any name in any folder is anything.
    while pieces[-2:] in ([_FOLDERS, "*"], [_FOLDERS, "**"]):
        pieces[-2:] = ["**"]
    return pieces


def _end_differently(one: list[str], other: list[str]) -> bool:
    """Settles most pairs, such as `*.go` and `*.pem`, without a search."""
    for ours, theirs in zip(reversed(one), reversed(other), strict=False):
        if len(ours + theirs) > 2 or ours in "*?" or theirs in "*?":
            return False
        if ours != theirs:
            return True
    return False


def _covers(outer: list[str], inner: list[str]) -> bool:
    if _end_differently(outer, inner):
        return False

    @cache
    def rest_is_covered(at: int, inner_at: int) -> bool:
        if at == len(outer):
            return inner_at == len(inner)
        piece, remaining = outer[at], inner[inner_at:]
        if piece == _FOLDERS:
            ends = [inner_at + place + 1 for place, each in enumerate(remaining) if each in ("/", _FOLDERS)]
            return any(rest_is_covered(at + 1, end) for end in [inner_at, *ends])
        if piece.startswith("*"):
            can_take = bool(remaining) and (piece != "*" or _stays_in_a_name(remaining[0]))
            return rest_is_covered(at + 1, inner_at) or (can_take and rest_is_covered(at, inner_at + 1))
        is_one_character = bool(remaining) and len(remaining[0]) == 1 and remaining[0] not in "*/"
        fits = remaining[:1] == [piece] or (piece == "?" and is_one_character)
        return fits and rest_is_covered(at + 1, inner_at + 1)

    return len(outer) + len(inner) < 300 and rest_is_covered(0, 0)


def _stays_in_a_name(piece: str) -> bool:
    # A range such as `[+-9]` takes in the slash.
    return "/" not in piece and "**" not in piece and not (piece[0] == "[" and glob_matcher(piece)("/"))


def shell_glob_may_match(shell_glob: str, glob: str, skips_dots: bool = True) -> bool:
    """Whether some path could match both. To a shell, a wildcard at the start of a name skips dot files."""
    mine = _pieces(shell_glob)
    return any(_overlap(mine, choice, skips_dots) for choice in _choices(glob))


def _overlap(shell: list[str], glob: list[str], skips_dots: bool) -> bool:
    if _end_differently(shell, glob):
        return False

    @cache
    def rest_overlaps(at: int, glob_at: int) -> bool:
        mine, theirs = "".join(shell[at : at + 1]), "".join(glob[glob_at : glob_at + 1])
        if not mine or not theirs:
            return all(piece.startswith("*") for piece in shell[at:] + glob[glob_at:])
        starts_name = at == 0 or shell[at - 1].endswith("/")
        if skips_dots and starts_name and theirs == "." and mine[0] in "*?[" and mine != _FOLDERS:
            return False
        if theirs == _FOLDERS:
            ends = [place + 1 for place in range(at, len(shell)) if shell[place].endswith("/")]
            return any(rest_overlaps(end, glob_at + 1) for end in [at, *ends])
        if theirs.startswith("*"):
            return rest_overlaps(at, glob_at + 1) or (_can_take(theirs, mine) and rest_overlaps(at + 1, glob_at))
        if mine.startswith("*"):
            return rest_overlaps(at + 1, glob_at) or (_can_take(mine, theirs) and rest_overlaps(at, glob_at + 1))
        is_wild = any(piece == "?" or len(piece) > 1 for piece in (mine, theirs))
        return (mine == theirs or is_wild) and rest_overlaps(at + 1, glob_at + 1)

    return len(shell) + len(glob) >= 300 or rest_overlaps(0, 0)


def _can_take(star: str, piece: str) -> bool:
    return star != "*" or piece != "/"
