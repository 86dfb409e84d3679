"""From a script's text to its commands, by a short way for everyday one-liners."""

import re
import unicodedata
from functools import lru_cache
from sys import intern

from contractlang.patterns.deferred import deferred
from contractlang.patterns.shell.command import AS_THE_CALL, UNKNOWN, Context, Script, SimpleCommand, only
from contractlang.patterns.shell.launchers import runs_others
from contractlang.patterns.shell.nested_commands import handovers, may_hand_over
from contractlang.patterns.shell.programs import names_of, row_of
from contractlang.patterns.shell.words import Words, names, resolve_path

# A command of plain words and simple quotes, where its errors go and the operator after it; or else the rest.
# `a-z` is found in a table, sooner than `\w` is.
_SEGMENT = deferred(
    r"""((?:[a-z\w ./:=,@%+~^-]++|'[^']*+'|"(?:[^"$`\\]++|\\[^"$`\\\n])*+")++)"""
    r"(?:(?<= 2)(>&1|>/dev/null) *+)?(&&|\|\||[;|]|\Z)|.+",
    re.DOTALL,
)
_NEED_THE_WALKER = names(
    "if then elif else fi while until for select case esac do done function coproc "
    "set exit return false trap source . pushd popd"
)


@lru_cache(maxsize=1 << 15)
def parse_script(text: str, wrappers: tuple[Words, ...] = ()) -> Script:
    """Never raises: what cannot be followed becomes the script's `doubt`. `wrappers` are those that were declared."""
    text = unicodedata.normalize("NFC", text)  # As a contract's patterns are.
    if not wrappers and (script := parse_plain(text)):
        return script
    from contractlang.patterns.shell.walker import walk_script

    return walk_script(text, wrappers)


def parse_plain(text: str) -> Script | None:
    """The script, if it has only plain words, simple quotes, `&& || ; |`, and `2>&1` or `2>/dev/null`."""
    segments = _SEGMENT.findall(text)
    commands: list[SimpleCommand] = []
    folder: str | None = ""
    before, head = ";", None
    for source, redirect, operator in segments:
        # A run repeats most of its words, and they are kept as long as it is.
        words = tuple(map(intern, _split_quoted(source) if "'" in source or '"' in source else source.split()))
        words = words[:-1] if redirect else words
        if not words or "=" in words[0]:
            return None
        command = SimpleCommand(words, source.strip() + redirect, AS_THE_CALL, folder)
        if _may_run_others(words[0]) and (
            command.program in _NEED_THE_WALKER or any(map(runs_others, command.spellings)) or handovers(command)
        ):
            return None
        if words[0] == "cd":
            if len(words) != 2 or words[1].startswith(("-", "+")) or "|" in before + operator:
                return None
            folder = resolve_path(words[1], folder)
        if before == "|":
            command.context = Context(fed_by=head, is_fed=True)
        else:
            head = command
        if redirect == ">/dev/null":
            command.context = command.context._replace(outputs=("/dev/null",))
        commands.append(command)
        before = operator
    if before:
        return None
    if len(commands) > 1:
        _set_statuses(commands, [operator for _, _, operator in segments])
    return Script(tuple(commands))


@lru_cache(maxsize=512)
def _may_run_others(word: str) -> bool:
    name, family = names_of(word)
    return name in _NEED_THE_WALKER or runs_others((word,)) or bool(row_of(family).launches) or may_hand_over(family)


def _split_quoted(source: str) -> list[str]:
    words = re.findall(r"""(?:[^ '"]+|'[^']*'|"[^"]*")+""", source)
    return [_unquoted(word) if "'" in word or '"' in word else word for word in words]


def _unquoted(word: str) -> str:
    return "".join(filter(None, re.split(r"""'([^']*)'|"([^"]*)\"""", word)))


def _set_statuses(commands: list[SimpleCommand], operators: list[str]) -> None:
    """Works back from the end, since each operator decides what the status says of both its sides."""
    status, last = AS_THE_CALL, commands[-1]
    for index in range(len(commands) - 2, -1, -1):
        operator = operators[index]
        if operator == "|":
            commands[index].status = UNKNOWN
            continue
        last.status = status = status if operator == ";" else only(operator == "&&", status)
        last, status = commands[index], UNKNOWN if operator == ";" else status
    last.status = status
