"""Reads test runners' summaries in a call's output."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from contractlang.patterns.regexes import RegexError, compile_regex
from contractlang.patterns.shell import SimpleCommand
from contractlang.tools.verification.rows import PREFIX, SUMMARIES, Summary

_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_PREFIX = re.compile(PREFIX)
_LONGEST_LINE = 400
_KEEP_THE_END = ("tee", "cat", "sort", "uniq", "tr", "less", "more")
_WORDINGS = [
    (row.passed if passed else row.failed, passed, row) for passed in (True, False) for row in SUMMARIES.values()
]
_BEFORE_A_SUMMARY = rf"\n(?={'|'.join(pattern for pattern, _, _ in _WORDINGS)})"


class Told(NamedTuple):
    """One runner's word on its tests."""

    position: int
    passed: bool
    text: str
    row: Summary


def plain(output: str) -> str:
    """The lines as the rows expect them. Long ones are cut, which keeps every search linear."""
    lines = (line[:_LONGEST_LINE].strip() for line in _COLOUR.sub("", output).splitlines())
    return "\n".join(line[prefix.end() :].lstrip() if (prefix := _PREFIX.match(line)) else line for line in lines)


def says(patterns: str | tuple[str, ...], text: str) -> bool:
    """Each is sought apart, since `re` skips ahead only to a pattern that starts with plain text."""
    lines = "\n" + text
    return any(search(lines) for search in _searches(patterns))


def summaries_in(text: str) -> list[Told]:
    """In order. A line that tells of passes and failures is a failure."""
    # Few lines are summaries, and one pass finds them.
    starts = [line.start() for line in _compiled(_BEFORE_A_SUMMARY).finditer("\n" + text)]
    found = {}
    for pattern, passed, row in _WORDINGS if starts else ():
        match_at, end = _compiled(pattern).match, 0
        for start in starts:
            if start >= end and (match := match_at(text, start)):
                found[start], end = Told(start, passed, match[0], row), match.end()
    return sorted(found.values())


def may_hide_failure(stage: SimpleCommand, told: Told, lines: int, in_parts: bool) -> bool:
    """Whether a filter could have shown this pass and dropped a failure, in an output of that many lines.

    With `in_parts`, the end of the output does not tell of an earlier failure.
    """
    given, alarm = stage.arguments, told.row.alarm
    if given.program in ("head", "tail"):
        limit = next(iter(re.findall(r"\d+", " ".join(stage.args))), "10")
        return bool(alarm if given.program == "head" else in_parts) and (lines >= int(limit[:9]) or given.has("-c"))
    if given.program not in ("grep", "rg"):
        return given.program not in _KEEP_THE_END
    if given.has("-o", "--only-matching", "-m", "-f"):
        return True
    patterns = given.values("-e") or given.plain[:1]
    is_extended = given.program == "rg" or stage.program == "egrep" or given.has("-E", "-P")
    pattern = "|".join(patterns if is_extended else map(_extended, patterns))
    try:
        regex = compile_regex("(?i)" * given.has("-i") + pattern)
    except RegexError:
        return True
    if given.has("-v", "--invert-match"):
        return all(map(regex.search, (alarm or "1 failed").splitlines()))
    return bool(alarm) and not any(map(regex.search, alarm.splitlines()))


def _extended(basic: str) -> str:
    """In grep's basic syntax these marks are special only with a backslash."""
    return re.sub(r"(\\?)([|(){}+?])", lambda mark: mark[2] if mark[1] else f"\\{mark[2]}", basic)


@lru_cache(maxsize=128)
def _searches(patterns: str | tuple[str, ...]) -> list[Callable[[str], object]]:
    apart = [patterns] if isinstance(patterns, str) else patterns
    return [re.compile(re.sub(r"^\^", "\n", each), re.MULTILINE).search for each in apart]


@lru_cache(maxsize=128)
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.MULTILINE)
