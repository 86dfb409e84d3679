"""Finds a program's row."""

from functools import cache, lru_cache

from contractlang.patterns.shell.program_rows import ROWS, Program
from contractlang.patterns.shell.words import Words, base_name

UNFAMILIAR = Program()
SAME_PROGRAM = {
    "egrep": "grep", "fgrep": "grep", "gawk": "awk", "mawk": "awk", "gsed": "sed", "py.test": "pytest",
    "gradlew": "gradle", "mvnw": "mvn", "gmake": "make", "ncat": "nc", "netcat": "nc", "nodejs": "node",
    "gtimeout": "timeout", "fdfind": "fd", "dotenv-cli": "dotenv",
}  # fmt: skip


def keys_of(row_name: str) -> list[str]:
    programs, _, subcommands = row_name.partition(":")
    return [f"{each} {word}" for each in programs.split() for word in subcommands.split()] or programs.split()


PROGRAMS = {key: row for name, row in ROWS.items() for key in keys_of(name)}
REACHING = frozenset(key.partition(" ")[0] for key, row in PROGRAMS.items() if row.reaches)


def family(program: str) -> str:
    """The name that the rows know a program by: `python3.12` is `python`, and `git.exe` is `git`."""
    if program[-4:].lower() in (".exe", ".cmd", ".bat"):
        program = program.rpartition("\\")[2][:-4].lower()
    if program.startswith(("python", "pip")) and (stem := program.rstrip("0123456789.")) in ("python", "pip"):
        return stem
    return SAME_PROGRAM.get(program, program)


def family_of(words: Words) -> str:
    return names_of(words[0])[1] if type(words[0]) is str else family(base_name(words[0]) or "")


@lru_cache(maxsize=512)
def names_of(word: str) -> tuple[str, str]:
    """The base name and the family. Only for a plain `str`, since two computed words that read alike may differ."""
    name = base_name(word) or ""
    return name, family(name)


@cache
def with_subcommands() -> frozenset[str]:
    return frozenset(key.partition(" ")[0] for key in PROGRAMS if " " in key)


def evident_row(program: str, words: Words) -> Program | None:
    """The row that `Arguments` would find, unless it takes reading the flags to tell which word is the subcommand."""
    if program not in with_subcommands() or len(words) == 1:
        return row_of(program)
    if type(word := words[1]) is not str or word.startswith(("-", "+")):
        return None
    return row_of(f"{program} {word}" if program == "git" or f"{program} {word}" in PROGRAMS else program)


@lru_cache(maxsize=512)
def row_of(scope: str) -> Program:
    """Of a family, or of one and its subcommand, whose row adds to the program's."""
    own, inner = PROGRAMS.get(scope.partition(" ")[0], UNFAMILIAR), PROGRAMS.get(scope, UNFAMILIAR)
    if " " not in scope:
        return own
    options = f"{'' if scope.startswith('git ') else own.options or ''} {inner.options or ''}"
    merged = Program._make(ours or theirs for ours, theirs in zip(inner, own, strict=True))
    return merged._replace(options=options, aliases=f"{own.aliases} {inner.aliases}")
