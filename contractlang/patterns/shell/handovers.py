"""Commands that stand among the arguments of a program with work of its own, such as `git rebase --exec`."""

import re
from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import NamedTuple

from contractlang.patterns.shell.arguments import Arguments
from contractlang.patterns.shell.command import SimpleCommand
from contractlang.patterns.shell.programs import family
from contractlang.patterns.shell.words import Words, after, base_name, computed, known_start, names

PLACEHOLDER = "{}"
_FD_ACTIONS = names("-x --exec -X --exec-batch")


class Handover(NamedTuple):
    words: Words
    is_script: bool = True
    """A shell reads the words. Otherwise they are one command as they stand."""
    shares_status: bool = False
    repeats: bool = False
    takes_items: bool = False
    """`PLACEHOLDER` in its words stands for each item."""


def handovers(command: SimpleCommand) -> list[Handover]:
    words = command.spellings[-1]
    program = command.family if words is command.words else family(base_name(words[0]) or "")
    return list(_FINDERS[program](words)) if program in _FINDERS else []


def _of_su(words: Words) -> Iterator[Handover]:
    for index, word in enumerate(words):
        if re.fullmatch(r"-[lmpfP]*c|--command", word):
            yield Handover(words[index + 1 : index + 2], shares_status=True)
        elif known_start(word).startswith("--command="):
            yield Handover((after(word, len("--command=")),), shares_status=True)


def _of_git(words: Words) -> Iterator[Handover]:
    if "rebase" in words and (given := Arguments(words)).word(0) == "rebase":
        yield from (Handover((script,), repeats=True) for script in given.values("-x"))
    elif "foreach" in words or "bisect" in words:
        given = Arguments(words, stop_after=2)
        if given.plain in (["submodule", "foreach"], ["bisect", "run"]):
            yield Handover(given.rest, is_script=given.word(0) == "submodule", repeats=True)


def _of_npm(words: Words) -> Iterator[Handover]:
    given = Arguments(words, stop_after=1 if base_name(words[0]) == "npm" else 0)
    if given.plain in ([], ["exec"], ["x"]):
        yield from (Handover((script,), shares_status=True) for script in given.values("-c"))


def _of_exec(words: Words) -> Iterator[Handover]:
    """A single command is the launcher's other spelling already."""
    given = Arguments(words, stop_after=1)
    if given.word(0) in ("exec", "dlx") and given.rest and " " in given.rest[0]:
        yield Handover(given.rest, shares_status=True)


def _of_fd(words: Words) -> Iterator[Handover]:
    for index, word in enumerate(words):
        if word in _FD_ACTIONS:
            yield _for_each_item(tuple(takewhile(";".__ne__, words[index + 1 :])), is_script=False)


def _of_parallel(words: Words) -> Iterator[Handover]:
    rest = Arguments(words, stop_after=0).rest
    if template := tuple(takewhile(lambda word: not word.startswith(":::"), rest)):
        yield _for_each_item(template, is_script=True)
    elif rest[:1] == (":::",):
        yield from (Handover((script,)) for script in rest[1:])
    elif not Arguments(words).has("--version", "--help"):
        yield Handover((computed(""),))


def _for_each_item(words: Words, is_script: bool) -> Handover:
    if words and not any(PLACEHOLDER in word for word in words):
        words = (*words, PLACEHOLDER)
    return Handover(words, is_script, repeats=True, takes_items=True)


def _in_options(*flags: str, and_operands: bool = False) -> Callable[[Words], Iterator[Handover]]:
    def find(words: Words) -> Iterator[Handover]:
        given = Arguments(words)
        for script in given.values(*flags) + (given.plain if and_operands else []):
            yield Handover((script,), repeats=given.program == "hyperfine")

    return find


_FINDERS: dict[str, Callable[[Words], Iterator[Handover]]] = {
    "su": _of_su,
    "git": _of_git,
    **dict.fromkeys(["npm", "npx"], _of_npm),
    **dict.fromkeys(["pnpm", "yarn", "bundle"], _of_exec),
    "fd": _of_fd,
    "parallel": _of_parallel,
    "script": _in_options("-c"),
    "nix-shell": _in_options("--run", "--command"),
    "hyperfine": _in_options("-p", "-s", "-c", and_operands=True),
    "concurrently": _in_options(and_operands=True),
}
