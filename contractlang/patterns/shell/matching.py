"""Command patterns, such as "git push --force"."""

from collections.abc import Iterable
from functools import lru_cache

from contractlang.patterns.shell.arguments import Arguments
from contractlang.patterns.shell.command import SimpleCommand
from contractlang.patterns.shell.launchers import launched, without_assignments, wrapped
from contractlang.patterns.shell.programs import family, family_of, row_of
from contractlang.patterns.shell.words import Computed, Words, base_name, names

_WITH_SUBCOMMANDS = names(
    "git gh npm pnpm yarn bun pip uv poetry conda cargo go docker docker-compose podman kubectl helm terraform aws "
    "gcloud az make just apt apt-get brew systemctl dotnet mvn gradle bundle gem rake ruff sudo python node"
)
_GROUPS = names("run compose pr issue repo release pip tool")


class CommandPattern:
    __slots__ = ("_family", "_form", "_simple", "_via")

    def __init__(self, words: Words) -> None:
        self._via: list[str] = []
        """The wrappers and launchers that the pattern names before its program."""
        while inner := _inner(words):
            self._via.append(family_of(words))
            words = inner
        self._form = _Form(words)
        self._family = self._form.arguments.program
        self._simple = not self._via and "*" not in self._family

    @property
    def only_family(self) -> str | None:
        """The one program that it can match in a command without wrappers or launchers, if there is just one."""
        return self._family if self._simple else None

    def matches(self, command: SimpleCommand) -> bool | None:
        """Whether the command, or a wrapper around it, is what the pattern names. `None`: a computed word decides."""
        if self._simple and len(command.spellings) == 1 and not command.context.wrappers:
            if command.family == self._family:
                return self._form.matches(command.words, command)
            return None if command.family is None else False
        # `sudo` is a command of its own, so one use of it must not match twice.
        wrappers = [words for words in command.context.wrappers if not _supervises(family_of(words))]
        wrappers = [words for words in wrappers if words != ("find",)] if not self._via else wrappers
        return self._matches(command, wrappers, first=0)

    def permits(self, command: SimpleCommand) -> bool | None:
        """As `matches`, for an `allow`: allowing `xargs` or `bash` does not allow whatever they run."""
        if not command.context.wrappers:
            return self.matches(command)
        return self._matches(command, list(command.context.wrappers), first=len(command.context.wrappers))

    def covers(self, other: "CommandPattern") -> bool:
        """Whether this pattern provably matches every command that the other matches."""
        if self._via != other._via and (self._via or any(map(_supervises, other._via))):
            return False
        return self._form.covers(other._form)

    def _matches(self, command: SimpleCommand, wrappers: list[Words], first: int) -> bool | None:
        if not command.words:
            return False
        layers = [*wrappers, *command.spellings]
        if command.family in self._via and _supervises(command.family):
            while len(layers) < 32 and (inner := _inner(layers[-1])):
                layers.append(inner)
        families = [family_of(words) for words in layers]
        return _any(
            self._form.matches_program(layers[index])
            for index in range(first, len(layers))
            if all(name in families[:index] for name in self._via) or not families[index]
        )


@lru_cache(maxsize=1024)
def command_pattern(text: str) -> CommandPattern:
    """Raises `ValueError` with the reason if the text is not one command."""
    words = text.split()
    if any(mark in text for mark in "|&;<>()`\n'\"\\"):
        words = _split(text)
    if not (command := without_assignments(tuple(words))) or not command[0]:
        raise ValueError("a command pattern must name a program")
    return CommandPattern(command)


def suggest_pattern(command: SimpleCommand) -> str:
    """The pattern that an `allow` would need for this command and its like."""
    if not command.program:
        return command.words[0] if command.words else ""
    words = next(words for words in reversed(command.spellings) if base_name(words[0]))
    arguments = Arguments(words)
    chosen = [base_name(words[0]) or ""]
    if arguments.program in _WITH_SUBCOMMANDS:
        for word in arguments.plain[: 2 if arguments.word(0) in _GROUPS else 1]:
            if type(word) is not str or word.startswith("-") or not all(c.isalnum() or c in "-_:./" for c in word):
                break
            chosen.append(word)
    return " ".join(chosen)


class _Form:
    """A program with plain words and flags."""

    __slots__ = ("arguments", "readings")

    def __init__(self, words: Words) -> None:
        self.arguments = arguments = Arguments(words)
        self.readings = [(arguments.plain, arguments.flags)]
        # In "deploy --env prod", `prod` may be a value, which the command can also spell `--env=prod`.
        if values := {at: flag for at, flag in arguments.following.items() if flag.startswith("--")}:
            plain = [word for at, word in enumerate(arguments.plain) if at not in values]
            if arguments.program != "git":
                self.readings.append((plain, arguments.flags | {f: [arguments.plain[at]] for at, f in values.items()}))

    def matches_program(self, words: Words) -> bool | None:
        name = base_name(words[0])
        if name is None:
            return None
        wanted = self.arguments.program
        return (_wildcard(wanted, name) or wanted == family(name)) and self.matches(words)

    def matches(self, words: Words, command: SimpleCommand | None = None) -> bool | None:
        """`command` is one whose last spelling they are."""
        plain, flags = self.readings[0]
        if not plain and not flags:
            return True
        # Most commands differ in their subcommand.
        if plain and len(words) > 1 and len(self.readings) == 1:
            first = words[1]
            if type(first) is str and first[:1] != "-" and not _match_word(plain[0], first):
                return False
        given = command.arguments if command else Arguments(words)
        if given.program == "git" and any(f"alias.{given.word(0)}=" in value for value in given.values("-c")):
            return None
        result: bool | None = False
        for plain, flags in self.readings:
            has_flags = _match_flags(flags, given)
            has_words = has_flags is not False and _match_plain(plain, given)
            if has_words and has_flags:
                return True
            if has_words is not False:
                result = None
        return result

    def covers(self, other: "_Form") -> bool:
        ours, theirs = self.arguments, other.arguments
        if (ours.program, self.readings) == (theirs.program, other.readings):
            return True
        return _wildcard(ours.program, theirs.program) and all(
            len(ours.plain) <= len(plain)
            and all(map(_wildcard, ours.plain, plain))
            and all(
                flag in flags and all(any(_wildcard(value, given) for given in flags[flag]) for value in values)
                for flag, values in ours.flags.items()
            )
            for plain, flags in other.readings
        )


def _match_plain(wanted: list[str], given: Arguments) -> bool | None:
    result = _match_words(wanted, given.plain)
    if result is False and given.following and row_of(given.program).options is None:
        # This program's options are not known, so a word after a flag may be that flag's value.
        certain = [word for at, word in enumerate(given.plain) if at not in given.following]
        if _match_words(wanted, certain) is not False:
            return None
    return result


def _match_words(wanted: list[str], words: list[str]) -> bool | None:
    result: bool | None = True
    for index, pattern in enumerate(wanted):
        if index == len(words):
            return False
        word = words[index]
        matched = _match_word(pattern, word)
        may_shift_the_rest = isinstance(word, Computed) and (word.splits or not word.operand)
        if may_shift_the_rest and matched is not False:
            return None
        if matched is False:
            return False
        result = result and matched
    return result


def _match_flags(wanted: dict[str, list[str]], given: Arguments) -> bool | None:
    result: bool | None = True
    for flag, patterns in wanted.items():
        spelt = [name for name in given.flags if _wildcard(flag, name)] if "*" in flag else [flag]
        found: bool | None = bool(spelt) if "*" in flag else flag in given.flags
        for pattern in patterns:
            values = given.values(*spelt) + [given.plain[at] for at, name in given.following.items() if name in spelt]
            if (matched := _any(_match_word(pattern, value) for value in values)) is not True:
                found = matched if found is not False else False
        if found is False and not given.open_flags:
            return False
        if not found:
            result = None
    return result


def _match_word(pattern: str, word: str) -> bool | None:
    if not isinstance(word, Computed):
        if "*" in pattern:
            return _wildcard(pattern, word) or _wildcard(pattern, _tidy(word))
        return pattern == word or (("/" in pattern or "/" in word) and _tidy(pattern) == _tidy(word))
    start, star, rest = pattern.partition("*")
    if star and not rest and word.prefix.startswith(start):
        return True
    return None if start.startswith(word.prefix) or (star and word.prefix.startswith(start)) else False


def _tidy(path: str) -> str:
    return path.removeprefix("./").rstrip("/") or path


def _wildcard(pattern: str, text: str) -> bool:
    """`*` is any text, slashes included."""
    if "*" not in pattern:
        return pattern == text
    first, *middle, last = pattern.split("*")
    at = len(first)
    for piece in middle:
        at = text.find(piece, at)
        if at < 0:
            return False
        at += len(piece)
    return text.startswith(first) and text.endswith(last) and at <= len(text) - len(last)


def _any(results: Iterable[bool | None]) -> bool | None:
    found = set(results)
    return True if True in found else None if None in found else False


def _supervises(program: str) -> bool:
    return row_of(program).runs == "supervisor"


def _inner(words: Words) -> Words:
    return wrapped(words)[1] if row_of(family_of(words)).runs in ("wrapper", "supervisor") else launched(words)


def _split(text: str) -> list[str]:
    import shlex

    bare = shlex.shlex(text.strip(), punctuation_chars="|&;<>()`\n")
    bare.whitespace, bare.commenters = " \t\r", ""
    try:
        words = shlex.split(text)
        operators = [token for token in bare if token[0] in bare.punctuation_chars]
    except ValueError:
        raise ValueError("a quote in the command pattern is not closed") from None
    if operators:
        shown = operators[0].replace("\n", "\\n")
        raise ValueError(f"a command pattern names one command, so it cannot hold `{shown}`")
    return words
