"""Where a program writes that does not list its files, as `tar -x` and `find -delete` do not."""

import posixpath
import re
from collections.abc import Callable
from itertools import takewhile

from contractlang.patterns.shell import ShellGlob, SimpleCommand
from contractlang.patterns.shell.arguments import Arguments
from contractlang.patterns.shell.programs import family_of
from contractlang.patterns.shell.words import Computed, Words, resolve_path
from contractlang.tools.programs.files import edits_in_place, tar_arguments

_Reached = list[tuple[str, str]]
_WRITING_SQL = r"(?im)(?:^|;)\s*(?:insert|update|delete|replace|create|alter|drop|\.import|\.restore)\s"


def places_reached(command: SimpleCommand) -> _Reached:
    """Each path or glob, from where the script started, with the effect on it. Computed ones are left out."""
    given = Arguments(_as_if_given_at_once(command))
    if not given.row.reaches or given.has(*given.row.idle_with.split()):
        return []
    folder = command.folder
    for moved in given.values(*given.row.moves_with.split()):
        folder = resolve_path(moved, folder)
    placed = ((resolve_path(word, folder), effect) for word, effect in _FINDERS[given.row.reaches](given))
    return [(path, effect) for path, effect in placed if path is not None]


def _as_if_given_at_once(command: SimpleCommand) -> Words:
    """`find … | xargs rm` is `find … -exec rm {} +`, and SQL on standard input is SQL among the arguments."""
    words, context = command.spellings[-1] or ("",), command.context
    if context.fed_by and context.fed_by.program == "find" and "xargs" in map(family_of, context.wrappers):
        search = (word for word in context.fed_by.words if word not in ("-print", "-print0"))
        return (*search, "-exec", *("{}" if isinstance(word, Computed) else word for word in words), "+")
    return (*words, context.stdin) if context.stdin and Arguments(words).row.reaches == "sql" else words


def _below(folder: str, end: str = "") -> str:
    return folder if isinstance(folder, Computed) else ShellGlob(posixpath.join(folder, "**", end).rstrip("/"))


def _of_stash(given: Arguments) -> _Reached:
    from contractlang.tools.programs.kinds import IDLE_STASHES

    return [] if given.word(1) in IDLE_STASHES else [(_below("."), "edit")]


def _of_find(given: Arguments) -> _Reached:
    from contractlang.patterns.shell.printing import FIND_RUNNERS, found_by

    words = given.words
    runs = [Arguments(words[at + 1 :]) for at, word in enumerate(words[:-1]) if word in FIND_RUNNERS]
    runs = [each for each in runs if any("{}" in word for word in each.words)]
    effects = ["delete"] * (given.has("-delete") or any(each.row.writes == "delete" for each in runs))
    effects += ["edit"] * any(map(edits_in_place, runs))
    operands = (word for word in words[1:] if word not in ("-H", "-L", "-P"))
    starts = list(takewhile(lambda word: word[:1] not in "-(!", operands)) or ["."]
    ends = found_by(tuple("-print" if word == "-delete" else word for word in words)).ends or ("",)
    return [(_below(start, end), effect) for effect in effects for start in starts for end in ends]


def _of_tar(given: Arguments) -> _Reached:
    given = tar_arguments(given)
    if given.has("-x") and not given.has("-O", "--to-stdout"):
        return [(_below(folder), "write") for folder in given.values("-C", "--directory") or ["."]]
    return [(word, "write") for word in given.values("-f") if given.has("-c", "-r", "-u") and word != "-"]


def _of_clone(given: Arguments) -> _Reached:
    if isinstance(source := given.word(1), Computed) and not given.word(2):
        return []
    folder = given.word(2) or source.rstrip("/").replace(":", "/").rpartition("/")[2].removesuffix(".git")
    return [(folder, "folder"), (_below(folder), "write")]


def _of_download(given: Arguments) -> _Reached:
    """The file is named after its address."""
    is_named = given.has("-O") if given.program == "curl" else not given.has("-O", "--spider")
    urls = (word for word in given.plain if is_named and not isinstance(word, Computed))
    return [(url.partition("?")[0].rpartition("/")[2] or "index.html", "write") for url in urls]


def _of_settings(given: Arguments) -> _Reached:
    is_set = len(given.plain) > 2 and given.word(1) != "get" and not any(flag[:5] == "--get" for flag in given.flags)
    files = ["~/.gitconfig"] * given.has("--global") + ["/etc/gitconfig"] * given.has("--system")
    return [(file, "edit") for file in files if is_set or given.has("--unset", "--unset-all")]


def _of_formatter(given: Arguments) -> _Reached:
    is_checking = given.row.kind == "check" and not given.has(*given.row.writes_with.split(), "--write")
    if is_checking or given.has(*given.row.checks_with.split()):
        return []
    files = (word for at, word in enumerate(given.plain) if given.following.get(at, "-w") in ("-w", "-i", "--write"))
    return [(word, "edit") for word in files]


def _of_sql(given: Arguments) -> _Reached:
    is_writing = any(re.search(_WRITING_SQL, word) for word in given.words[1:])
    return [(file, "edit") for file in given.plain[:1] if is_writing and file != ":memory:"]


_FINDERS: dict[str, Callable[[Arguments], _Reached]] = {
    "find": _of_find,
    "tar": _of_tar,
    "clone": _of_clone,
    "download": _of_download,
    "settings": _of_settings,
    "formatter": _of_formatter,
    "sql": _of_sql,
    "pull": lambda given: [(_below("."), "edit")],
    "stash": _of_stash,
    "folder": lambda given: [(_below("."), "write")],
    "work tree": lambda given: [(_below("."), "edit")] if not given.row.writes_with or _must_write(given) else [],
    "first": lambda given: [(word, "edit") for word in given.plain[:1]],
    "archive": lambda given: [(word, "write") for word in given.plain[:1]],
    "replaced": lambda given: [(word, "delete") for word in given.plain],
}


def _must_write(given: Arguments) -> bool:
    return given.row.kind == "write" or given.has(*given.row.writes_with.split())
