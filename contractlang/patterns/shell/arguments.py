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
        scope, waiting, flags, plain = program, "", self.flags, self.plain
        has_toolchain = program == "cargo" and len(words) > 1 and known_start(words[1]).startswith("+")
        unread = iter(words[2:] if has_toolchain else words[1:])
        for word in unread:
            computed = word if type(word) is not str and isinstance(word, Computed) else None
            start = word if computed is None else known_start(word)
            if start and start[0] == "-" and word != "-" and "--" not in flags:
                spelt, name, value, takes_value = (_read_plain_flag if type(word) is str else _read_flag)(scope, word)
                for each in spelt:
                    if each not in flags:
                        flags[each] = []
                if computed is not None:
                    self.open_flags |= value is None or computed.splits
                elif takes_value and value is None and isinstance(value := next(unread, None), Computed):
                    self.open_flags |= value.splits and not value.operand
                if value is not None:
                    flags.setdefault(name, []).append(value)
                waiting = name if value is None and name != "--" else ""
                continue
            if len(plain) == stop_after:
                self.rest = (word, *unread)
                return
            if computed is not None and "--" not in flags:
                self.open_flags |= not computed.operand
            if waiting:
                self.following[len(plain)], waiting = waiting, ""
            if not plain and (program == "git" or f"{program} {word}" in PROGRAMS):
                self.row = row_of(scope := f"{program} {word}")
            plain.append(word)

    def has(self, *flags: str) -> bool:
        return not self.flags.keys().isdisjoint(flags)

    def values(self, *flags: str) -> list[str]:
        return [value for flag in flags for value in self.flags.get(flag, ())]

    def word(self, position: int) -> str:
        return self.plain[position] if position < len(self.plain) else ""


def _read_flag(scope: str, word: str) -> tuple[tuple[str, ...], str, str | None, bool]:
    """The flags that a word spells, the last one's name, its value within the word, and whether it takes a value."""
    takes_value, aliases = _options(scope)
    start, value, one_dash = known_start(word), None, row_of(scope).one_dash
    if start.startswith("--") or one_dash:
        name, equals, _ = start.partition("=")
        value = after(word, len(name) + 1) if equals else None
        if one_dash and len(name) > 2 and name[1] == "-":
            name = name[1:]
        name = aliases.get(name, name)
        return (name,), name, value, name in takes_value
    name, spelt = start, list[str]()
    for position in range(1, len(start)):
        name = "-" + start[position]
        name = aliases.get(name, name)
        spelt += _COMBINED.get((scope, name), (name,))
        if name in takes_value or start[position + 1 : position + 2] in ("=", ".", "/"):
            if position + 1 < len(start) or isinstance(word, Computed):
                value = after(word, position + 1 + start.startswith("=", position + 1))
            break
    return tuple(spelt), name, value, name in takes_value


# A run spells few flags, again and again. Two computed words that read alike may differ.
_read_plain_flag = lru_cache(maxsize=1024)(_read_flag)


@lru_cache(maxsize=512)
def _options(scope: str) -> tuple[frozenset[str], dict[str, str]]:
    groups = [group.split(",") for group in row_of(scope).aliases.split()]
    return names(row_of(scope).options or ""), {spelling: group[0] for group in groups for spelling in group}
