"""Commands that stand among the arguments of a program with work of its own, such as `git rebase --exec`."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby, islice, takewhile

from contractlang.model.tuples import NamedTuple
from contractlang.patterns.shell.arguments import Arguments
from contractlang.patterns.shell.command import SimpleCommand
from contractlang.patterns.shell.launchers import TAKE_A_SCRIPT
from contractlang.patterns.shell.program_rows import TMUX_STARTERS
from contractlang.patterns.shell.words import Words, after, base_name, computed, known_start, names

PLACEHOLDER = "{}"
_OTHER_SHELLS = names("su fish csh tcsh")
_FD_ACTION = r"(?:-[HIuLsigFalp0q1]*[xX]|--exec|--exec-batch)(?:=|$)"
_PARALLEL_SWITCHES = names(
    "-0 -k -m -q -r -t -u -v -X --bar --dry-run --eta --group --keep-order --lb --line-buffer --no-notice --null "
    "--pipe --progress --shuf --tag --ungroup --verbose --will-cite"
)
_HYPERFINE_PARAMETERS = {"-P": 3, "--parameter-scan": 3, "-L": 2, "--parameter-list": 2}
_ENTER_KEYS = names("Enter C-m C-j KPEnter")


class Handover(NamedTuple):
    words: Words
    is_script: bool = True
    """A shell reads the words. Otherwise they are one command as they stand."""
    shares_status: bool = False
    repeats: bool = False
    takes_items: bool = False
    """`PLACEHOLDER` in its words stands for each item."""


def may_hand_over(program: str) -> bool:
    return program in _FINDERS


def handovers(command: SimpleCommand) -> list[Handover]:
    if (program := command.innermost) not in _FINDERS:
        return []
    found = list(_FINDERS[program](command.spellings[-1]))
    if not found and program in _OTHER_SHELLS and command.context.stdin is not None:
        return [Handover((command.context.stdin,))]
    return found


def _of_dash_c(words: Words) -> Iterator[Handover]:
    for index, word in enumerate(words):
        if re.fullmatch(r"-[lmpfP]*c|--command", word):
            yield Handover(words[index + 1 : index + 2], shares_status=True)
        elif known_start(word).startswith("--command="):
            yield Handover((after(word, len("--command=")),), shares_status=True)


def _of_runuser(words: Words) -> Iterator[Handover]:
    if (given := Arguments(words, stop_after=0)).has("-u"):
        yield Handover(given.rest, is_script=False, shares_status=True)
    else:
        yield from _of_dash_c(words)


def _of_script(words: Words) -> Iterator[Handover]:
    if "/" in words[0].removeprefix("/usr").removeprefix("/bin/"):
        return  # A project's own.
    if scripts := Arguments(words).values("-c"):
        yield from (Handover((script,)) for script in scripts)
    elif command := Arguments(words, stop_after=1).rest:  # On macOS it follows the log's name.
        yield Handover(command, is_script=False)


def _of_tmux(words: Words) -> Iterator[Handover]:
    for is_separator, part in groupby(words[1:], ";".__eq__):
        given = Arguments((words[0], *part), stop_after=1)
        if is_separator or not given.rest:
            continue
        if given.word(0) in TMUX_STARTERS.split():
            yield Handover(given.rest, is_script=len(given.rest) == 1)
        elif given.word(0) in ("send-keys", "send"):
            keys = ("\n" if key in _ENTER_KEYS else key for key in given.rest)
            yield Handover(tuple(key for key in keys if not re.fullmatch(r"[CM]-.|Escape|Space|Tab|Up|Down", key)))


def _of_git(words: Words) -> Iterator[Handover]:
    if "rebase" in words and (given := Arguments(words)).word(0) == "rebase":
        yield from (Handover((script,), repeats=True) for script in given.values("-x"))
    elif "foreach" in words or "bisect" in words:
        given = Arguments(words, stop_after=2)
        if given.plain in (["submodule", "foreach"], ["bisect", "run"]):
            is_script = given.word(0) == "submodule" and " " in "".join(given.rest[:1])
            yield Handover(given.rest, is_script or len(given.rest) == 1, repeats=True)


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
        if flag := re.match(_FD_ACTION, known_start(word)):
            attached = (after(word, flag.end()),) if flag[0].endswith("=") else ()
            yield _for_each_item((*attached, *takewhile(";".__ne__, words[index + 1 :])), is_script=False)


def _of_parallel(words: Words) -> Iterator[Handover]:
    given, whole = Arguments(words, stop_after=0), Arguments(words)
    rest, last_flag = given.rest, whole.following.get(0)
    if template := tuple(takewhile(lambda word: not word.startswith(":::"), rest)):
        # After an unfamiliar option, the first word may be its value and not the program.
        is_certain = last_flag is None or last_flag in _PARALLEL_SWITCHES
        yield _for_each_item(template, is_script=not given.has("-q")) if is_certain else Handover((computed(""),))
    elif rest[:1] == (":::",):
        yield from (Handover((script,)) for script in rest[1:])
    elif not whole.has("--version", "--help"):
        yield Handover((computed(""),))


def _for_each_item(words: Words, is_script: bool) -> Handover:
    if words and not any(PLACEHOLDER in word for word in words):
        words = (*words, PLACEHOLDER)
    return Handover(words, is_script, repeats=True, takes_items=True)


def _of_hyperfine(words: Words) -> Iterator[Handover]:
    others, remaining = [], iter(words)
    for word in remaining:
        if not list(islice(remaining, _HYPERFINE_PARAMETERS.get(word, 0))):
            others.append(word)
    given = Arguments(tuple(others))
    for script in given.values("-p", "-s", "-c", "-C", "--reference") + given.plain:
        yield Handover((script,), repeats=True)


def _of_concurrently(words: Words) -> Iterator[Handover]:
    given = Arguments(words)
    for script in given.plain + given.values("--teardown"):
        if shorthand := re.match(r"(npm|pnpm|yarn|bun):", known_start(script)):
            name = after(script, shorthand.end())
            yield Handover((shorthand[1], "run", computed(name) if "*" in name else name))
        else:
            yield Handover((script,))


def _of_nix_shell(words: Words) -> Iterator[Handover]:
    yield from (Handover((script,)) for script in Arguments(words).values("--run", "--command"))


def _of_mise(words: Words) -> Iterator[Handover]:
    given = Arguments(words)
    if given.word(0) in ("exec", "x"):
        yield from (Handover((script,), shares_status=True) for script in given.values("-c"))


_FINDERS: dict[str, Callable[[Words], Iterator[Handover]]] = {
    **dict.fromkeys(_OTHER_SHELLS, _of_dash_c),
    "runuser": _of_runuser,
    "tmux": _of_tmux,
    "mise": _of_mise,
    "git": _of_git,
    **dict.fromkeys(["npm", "npx"], _of_npm),
    **dict.fromkeys(TAKE_A_SCRIPT, _of_exec),
    "fd": _of_fd,
    "parallel": _of_parallel,
    "script": _of_script,
    "nix-shell": _of_nix_shell,
    "hyperfine": _of_hyperfine,
    "concurrently": _of_concurrently,
}
