"""Globs for paths, tool names and hosts.

wcmatch would be the library for this, but the guard cannot afford its import, and globs may be computed during
a run. The tests hold this translation against it.
"""

import re
from collections.abc import Callable
from functools import lru_cache

from contractlang.model.errors import ContractError
from contractlang.patterns.deferred import deferred

_PIECE = deferred(r"\*+|\?|\[[!^]?\]?[^\]/]*\]|\\.|.", re.DOTALL)
# With more stars than this, a backtracking engine can take very long over a long name.
_MOST_STARS_FOR_BACKTRACKING = 4
_MOST_ALTERNATIVES = 4096


@lru_cache(maxsize=4096)
def glob_matcher(*globs: str) -> Callable[[str], bool]:
    """A test for whether any of the globs matches the whole of a text."""
    if not globs:
        return lambda text: False
    if all(glob.isascii() for glob in globs):
        return _matcher(globs)
    from unicodedata import normalize

    # An accent may be stored apart from its letter, as macOS does it, and is still the same name to a person.
    matches = _matcher(tuple(normalize("NFC", glob) for glob in globs))
    return lambda text: matches(normalize("NFC", text))


def _matcher(globs: tuple[str, ...]) -> Callable[[str], bool]:
    pattern = "(?s:" + "|".join(map(glob_to_regex, globs)) + ")"
    if any(glob.count("*") > _MOST_STARS_FOR_BACKTRACKING for glob in globs):
        from contractlang.patterns.regexes import compile_regex

        return compile_regex(rf"\A{pattern}\z").search
    fullmatch = re.compile(pattern).fullmatch
    return lambda text: fullmatch(text) is not None


def glob_to_regex(glob: str) -> str:
    """`**` crosses folders, `*` does not, both match dot files, `src/` is `src/**`, and `{a,b}` is either."""
    return "|".join(_translate(alternative) for alternative in expand_braces(glob))


def name_glob(glob: str) -> str:
    """A tool's name has no folders, so there a `*` crosses `/` too. Three stars are never read as a folder."""
    return re.sub(r"\\.|\[[^\]/]+\]|(\*+)", lambda found: "***" if found[1] == "*" else found[0], glob)


def has_wildcard(glob: str) -> bool:
    return any(character in glob for character in "*?[{")


def folder_meant(globs: tuple[str, ...], path: str) -> str | None:
    """A glob that is the plain name of a folder above the path: it lacks its `/`, and matches nothing in there."""
    for start, glob in _as_folders(globs):
        if path.startswith(start):
            return glob
    return None


@lru_cache(maxsize=4096)
def _as_folders(globs: tuple[str, ...]) -> list[tuple[str, str]]:
    return [(glob.removeprefix("./") + "/", glob) for glob in globs if not has_wildcard(glob)]


def escape_glob(text: str) -> str:
    return re.sub(r"([*?\[{\\])", r"\\\1", text)


def expand_braces(glob: str) -> list[str]:
    expanded, pending = [], [glob]
    while pending:
        text = pending.pop()
        if found := re.search(r"(?<!\\)\{([^{}]*,[^{}]*)\}", text):
            pending += [text[: found.start()] + choice + text[found.end() :] for choice in found[1].split(",")[::-1]]
        else:
            expanded.append(text)
        if len(expanded) + len(pending) > _MOST_ALTERNATIVES:
            raise ContractError(f"the glob `{glob[:60]}` passes the limit of {_MOST_ALTERNATIVES:,} alternatives")
    return expanded


def _translate(glob: str) -> str:
    glob = glob.removeprefix("./")
    if glob.endswith("/"):
        glob += "**"
    *folders, name = glob.split("/")
    parts = ["(?:.*/)?" if folder == "**" else _segment(folder) + "/" for folder in folders]
    return "".join(parts) + (".*" if name == "**" else _segment(name))


def _segment(segment: str) -> str:
    return "".join(map(_piece, _PIECE.findall(segment)))


def _piece(piece: str) -> str:
    if piece[0] == "*":
        return "[^/]*" if piece == "*" else ".*"
    if piece == "?":
        return "[^/]"
    if len(piece) > 2 and piece[0] == "[":
        return _character_class(piece)
    return _literal(piece[1] if len(piece) == 2 and piece[0] == "\\" else piece)


def _character_class(piece: str) -> str:
    negated = piece[1] in "!^"
    members = [
        f"{_literal(low)}-{_literal(high)}" if high else _literal(single)
        for low, high, single in re.findall(r"(.)-(.)|(.)", piece[1 + negated : -1], re.DOTALL)
        if low <= high
    ]
    # Route folders such as `[id]` are common, so the brackets also match themselves.
    if not members:
        return _literal(piece)
    return f"(?:[{'^/' if negated else ''}{''.join(members)}]|{_literal(piece)})"


def _literal(text: str) -> str:
    return re.sub(r"([\\^$.|?*+()\[\]{}&~-])", lambda found: f"\\x{ord(found[1]):02x}", text)
