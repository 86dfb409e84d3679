"""The lines of a `.gitignore`, held against one path as git does it.

Libraries let a line that matches a folder also decide for all that lies in it, which is wrong after a `!`.
"""

import re
from collections.abc import Iterable

from contractlang.patterns.deferred import deferred

_TRAILING_SPACES = deferred(r"((?:\\.|[^\\])*?) *", re.DOTALL)
_PART = deferred(r"\\.|\*+|\[[!^]?+\]?+(?:\[:\w+:\]|\\.|[^]\\])*+\]|.", re.DOTALL)
_MEMBER = deferred(r"\[:(\w+):\]|(\\.|.)(?:-(\\.|.))?", re.DOTALL)
_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": r" \t",
    "cntrl": r"\0-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t\n\r",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}
_NOTHING = "(?!)"


class IgnoreFile:
    """`lines` are without comments."""

    def __init__(self, lines: Iterable[str], ignores_case: bool = False) -> None:
        # The last line that matches decides.
        latest_first = [_trimmed(line) for line in lines][::-1]
        self._verdicts = [not line.startswith("!") for line in latest_first]
        flags = re.DOTALL | re.ASCII | (re.IGNORECASE if ignores_case else re.NOFLAG)
        self._regex = re.compile("|".join(f"(?:{_regex(line)})()" for line in latest_first), flags)

    def ignores(self, path: str) -> bool | None:
        """`None` if no line names this very path. A folder's path ends in `/`."""
        found = self._regex.fullmatch(path)
        return self._verdicts[found.lastindex - 1] if found and found.lastindex else None


def _trimmed(line: str) -> str:
    found = _TRAILING_SPACES.fullmatch(line.removesuffix("\r"))
    return found[1] if found else ""


def _regex(line: str) -> str:
    pattern = line.removeprefix("!")
    ending = "/" if pattern.endswith("/") else "/?"
    pattern = pattern.removesuffix("/")
    names: list[list[str]] = [[]]
    for part in _PART.findall(pattern.removeprefix("/")):
        if part in ("/", "\\/"):
            names.append([])
        else:
            names[-1].append(part)
    if "/" not in pattern:
        return f"(?>(?:[^/]+/(?=.))*){_name(names[0])}{ending}"
    folders = "".join("(?:[^/]+/)*" if _is_any_depth(name) else _name(name) + "/" for name in names[:-1])
    return folders + (".*[^/]" if _is_any_depth(names[-1]) else _name(names[-1])) + ending


def _is_any_depth(name: list[str]) -> bool:
    return len(name) == 1 and name[0].startswith("**")


def _name(parts: list[str]) -> str:
    """Each stretch between two stars takes its first match for good, so that no pattern is slow."""
    stretches = [""]
    for part in parts:
        if part.startswith("*"):
            stretches.append("")
        else:
            stretches[-1] += _character(part)
    middle = "".join(f"(?>[^/]*?{stretch})" for stretch in stretches[1:-1])
    return f"(?=[^/]){stretches[0]}{middle}" + f"[^/]*{stretches[-1]}" * (len(stretches) > 1)


def _character(part: str) -> str:
    if part == "[":
        return _NOTHING
    if not part.startswith("["):
        return "[^/]" if part == "?" else re.escape(part[-1])
    is_negated = part[1] in "!^"
    members = ""
    for name, first, last in _MEMBER.findall(part[1 + is_negated : -1]):
        if name and name not in _CLASSES:
            return _NOTHING
        members += _CLASSES[name] if name else re.escape(first[-1])
        members += f"-{re.escape(last[-1])}" if last and first[-1] < last[-1] else ""
    return f"(?!/)[{'^' * is_negated}{members}]"
