"""What an unfamiliar tool or program may have done, going by what it was given."""

import json
import re
import shlex
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, takewhile
from typing import Any

from contractlang.model.tool_rows import Declaration
from contractlang.model.tuples import NamedTuple
from contractlang.patterns.shell import SimpleCommand
from contractlang.patterns.shell.words import names
from contractlang.tools.calls import is_argv
from contractlang.tools.catalogue import words_of

_URL = r"\b(?i:https?|ftps?|wss?|ssh|git|postgres(?:ql)?|mysql|redis|mongodb(?:\+srv)?)://[^\s<>\"'`)]+"
_RUNNING = names("run exec execute shell bash terminal command cmd keys tmux")
_EDITING = names("write edit create delete remove move save put append")
_LOOKING = names("read get list search view find stat")
# What the names of arguments say of their values.
_PROSE = names(
    "body text message msg title subject description summary content contents comment note notes reason thought prompt "
    "query question answer pattern explanation"
)
_SCRIPTS = names("command commands cmd script argv")
_PROGRAMS = ("command", "cmd", "program", "executable", "binary")
_CODE = names("code script source expression")
_PATHS = names("path paths file files filename filepath dir directory folder")
_ADDRESSES = names("url urls uri endpoint host hostname")
_MOST_STARTS = 40
_MOST_OWN_WORDS = 5
_PATH_LITERAL = r"""(?<=["'`<}])[\w./~@-]+(?=["'`])"""
_STARTS_A_PROGRAM = r"""\b(?:system|[Pp]open|run|call|check_\w+|(?:exec|spawn)\w*)\(\s*f?(\[[^\]]*|"[^"]*"|'[^']*')"""
_FETCHES = rf"""\b(?:urlopen|urlretrieve|request|get|post|put|fetch)\(\s*f?["'`]({_URL})"""
_CMDLETS = {"remove-item": "rm", "del": "rm", "stop-process": "kill", "-recurse": "-r", "-force": "-f"}


class Reading(NamedTuple):
    """A value, taken for a script, a path or an address."""

    kind: str
    """Of the tool that would take it: shell, read or web."""
    value: str
    need: str
    """What would settle it."""
    is_evident: bool = False
    """It is a URL, or its argument's name says what it is. Only such a value counts against a closed rule or a kind."""


def may_run_commands(tool: str) -> bool:
    return not _RUNNING.isdisjoint(words_of(tool))


def only_looks(tool: str) -> bool:
    return bool(words_of(tool) & _LOOKING) and not words_of(tool) & _EDITING


def of_tool(tool: str, args: dict[str, Any]) -> Iterator[Reading]:
    """Prose is passed over, or a message about a command would count as that command."""
    words = next(filter(is_argv, map(args.get, ("args", "arguments", "argv"))), None)
    for name in _PROGRAMS if words else ():
        if isinstance(program := args.get(name), str):
            args = {**args, name: f"{program} {shlex.join(words or ())}"}
    for argument, key, value in _texts(args):
        hints = words_of(key)
        if hints & _PROSE and not hints & (_SCRIPTS | _PATHS | _ADDRESSES) and not may_run_commands(tool):
            continue
        if hints & _CODE:
            yield from _of_code(value, f"`{Declaration('tool', tool, 'other')}` in `tools {{ }}`")
        for kind, text, is_evident in _looks(value.strip(), hints):
            own = "edit" if kind == "read" and words_of(tool) & _EDITING else kind
            line, harmless = Declaration("tool", tool, own, argument), Declaration("tool", tool, "other")
            yield Reading(kind, text, f"`{line}` in `tools {{ }}`, or `{harmless}`", is_evident)


def of_program(command: SimpleCommand) -> Iterator[Reading]:
    """Each argument as the start of a command, as a script, or as a URL."""
    words = command.spellings[-1]
    harmless = f'`command "{words[0]}" is other`'
    for start in islice((at for at, word in enumerate(words) if at and word[:1] != "-"), _MOST_STARTS):
        own = " ".join(takewhile(lambda word: word[:1] != "-", words[: min(start, _MOST_OWN_WORDS)]))
        need = f'`command "{own}" is wrapper` in `tools {{ }}`, or {harmless}'
        yield Reading("shell", words[start] if " " in words[start] else shlex.join(words[start:]), need)
    for value in (word.partition("=")[2] if word[:1] == "-" else word for word in words[1:]):
        if " " in value and value not in words:
            yield Reading("shell", value, f"{harmless} in `tools {{ }}`")
        elif re.match(_URL, value):
            need = f'`command "{words[0]}" is network` in `tools {{ }}`, or {harmless}'
            yield Reading("web", value, need, is_evident=True)


def of_inline_script(command: SimpleCommand) -> Iterator[Reading]:
    """The paths that stand literally in it, and what it plainly starts or fetches."""
    given = command.arguments
    if given.row.inline == "*":
        yield from of_powershell(" ".join(given.words[1:]))
        return
    from_input = [command.context.stdin or ""] * (given.word(0) in ("", "-"))
    code = "\n".join(given.values(*given.row.inline.split()) or from_input)
    yield from _of_code(code, "a plain command in its place")


def _of_code(code: str, need: str) -> Iterator[Reading]:
    for path in dict.fromkeys(re.findall(_PATH_LITERAL, code)):
        yield Reading("read", path, need)
    for started in re.findall(_STARTS_A_PROGRAM, code):
        yield Reading("shell", re.sub(r"[\[,]", " ", started) if started[0] == "[" else started[1:-1], need)
    for url in re.findall(_FETCHES, code):
        yield Reading("web", url, need, is_evident=True)


def of_powershell(script: str) -> Iterator[Reading]:
    """Its syntax is not followed, so any word may be a file that it reads or a host that it asks."""
    need = "a POSIX shell, since PowerShell is not followed"
    if encoded := re.search(r"(?i)(?<!\S)-e(?:c|nc\w*)? +([\w+/=]+)", script):
        with suppress(ValueError):
            script += "\n" + b64decode(encoded[1]).decode("utf-16-le")
    script = re.sub(r"(?i)^(?:[-/](?:ex\w+|ep|w\w*) \w+ |[-/]\w+ )+", "", script).replace("\\", "/")
    posix = re.sub(r"[\w-]+", lambda word: _CMDLETS.get(word[0].lower(), word[0]), script)
    yield Reading("shell", re.sub(r"(?<![&>])&(?![&>])|[{}()]", "\n", posix), need)
    for word in dict.fromkeys(re.findall(r"""[^\s"'(),;|={}]+""", script)):
        yield from (Reading(kind, text, need, is_evident) for kind, text, is_evident in _looks(word, frozenset()))


def _looks(value: str, hints: frozenset[str]) -> Iterator[tuple[str, str, bool]]:
    """Each kind that a value could be given to, the value for it, and whether that is evident."""
    is_one_word = len(value.split(maxsplit=1)) == 1
    if value.startswith("file://"):
        yield "read", value.removeprefix("file://"), True
    elif is_one_word and re.match(_URL, value):
        yield "web", value, True
    elif hints & _SCRIPTS:
        yield "shell", value, True
        yield from (("web", url, True) for url in re.findall(_URL, value))
    elif hints & _PATHS:
        yield "read", value, True
    elif not is_one_word:
        yield "shell", value, False
    elif "@" not in value and (hints & _ADDRESSES or "." in value or "/" in value):
        yield from (("read", value, False), ("web", value, False))


def _texts(args: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
    """Each text at any depth: the argument that it is in, its own key, and the text. A list may be one command."""
    pending = [(name, name, value) for name, value in reversed(args.items())]
    while pending:
        argument, key, value = pending.pop()
        if isinstance(value, str) and value.startswith(('{"', '["')):
            with suppress(ValueError, RecursionError):
                value = json.loads(value)
        if isinstance(value, str) and value:
            yield argument, key, value
        elif isinstance(value, dict):
            pending += [(argument, str(name), item) for name, item in value.items()]
        elif isinstance(value, list):
            pending += [(argument, key, item) for item in value]
            if is_argv(value) and len(value) > 1 and not words_of(key) & _PATHS:
                yield argument, key, shlex.join(value)
