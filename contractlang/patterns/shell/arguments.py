"""Sorts a command's arguments into plain words and flags."""

from functools import lru_cache

from contractlang.patterns.shell.programs import PROGRAMS, family_of, row_of
from contractlang.patterns.shell.words import Computed, Words, after, known_start, names

_COMBINED = {("git branch", "-D"): ("-d", "-f"), ("git branch", "-M"): ("-m", "-f")}


class Arguments:
    __slots__ = ("flags", "following", "open_flags", "plain", "program", "rest", "row", "words")

    def __init__(self, words: Words, stop_after: int = -1) -> None:
        """With `stop_after`, reading ends after that many plain words, and `rest` starts at the next one."""
        self.program = program = family_of(words)
        self.words = words
        self.plain: list[str] = []
        self.flags: dict[str, list[str]] = {}
        """The values of each flag, under its first spelling."""
        self.following: dict[int, str] = {}
        """For a plain word that directly follows a flag, by position, that flag: the word may be its value."""
        self.open_flags = False
        """A computed word may add flags."""
        self.rest: Words = ()
        self.row = row_of(program)
        """With what its subcommand adds."""
        scope, index, waiting = program, 1, ""
        while index < len(words):
            word = words[index]
            index += 1
            is_computed = type(word) is not str and isinstance(word, Computed)
            start = known_start(word) if is_computed else word
            if start[:1] == "-" and word != "-" and "--" not in self.flags:
                index, waiting = self._read_flag(scope, word, start, words, index)
                continue
            if program == "cargo" and index == 2 and start[:1] == "+":  # A toolchain.
                continue
            if len(self.plain) == stop_after:
                self.rest = words[index - 1 :]
                return
            if is_computed and "--" not in self.flags:
                self.open_flags |= isinstance(word, Computed) and not word.operand
            if waiting:
                self.following[len(self.plain)], waiting = waiting, ""
            if not self.plain and (program == "git" or f"{program} {word}" in PROGRAMS):
                self.row = row_of(scope := f"{program} {word}")
            self.plain.append(word)

    def has(self, *flags: str) -> bool:
        return not self.flags.keys().isdisjoint(flags)

    def values(self, *flags: str) -> list[str]:
        return [value for flag in flags for value in self.flags.get(flag, ())]

    def word(self, position: int) -> str:
        return self.plain[position] if position < len(self.plain) else ""

    def _read_flag(self, scope: str, word: str, start: str, words: Words, index: int) -> tuple[int, str]:
        """Returns the index of the next word, and the flag if it took no value."""
        takes_value, aliases = _options(scope)
        value = None
        if start.startswith("--") or self.row.one_dash:
            name, equals, _ = start.partition("=")
            value = after(word, len(name) + 1) if equals else None
            if self.row.one_dash and len(name) > 2 and name[1] == "-":
                name = name[1:]
            name = aliases.get(name, name)
            self.flags.setdefault(name, [])
        else:
            name = start
            for position in range(1, len(start)):
                name = "-" + start[position]
                name = aliases.get(name, name)
                for each in _COMBINED.get((scope, name), (name,)):
                    self.flags.setdefault(each, [])
                if name in takes_value or start[position + 1 : position + 2] in ("=", ".", "/"):
                    if position + 1 < len(start) or start is not word:
                        value = after(word, position + 1 + start.startswith("=", position + 1))
                    break
        if isinstance(word, Computed):
            self.open_flags |= value is None or word.splits
        elif value is None and name in takes_value and index < len(words):
            value = words[index]
            self.open_flags |= isinstance(value, Computed) and value.splits and not value.operand
            index += 1
        if value is None:
            return index, "" if name == "--" else name
        self.flags[name].append(value)
        return index, ""


@lru_cache(maxsize=512)
def _options(scope: str) -> tuple[frozenset[str], dict[str, str]]:
    groups = [group.split(",") for group in row_of(scope).aliases.split()]
    return names(row_of(scope).options or ""), {spelling: group[0] for group in groups for spelling in group}
