"""What a script runs."""

from collections.abc import Iterable
from functools import lru_cache

from contractlang.model.tuples import NamedTuple
from contractlang.patterns.shell.arguments import Arguments
from contractlang.patterns.shell.launchers import spellings
from contractlang.patterns.shell.programs import family, family_of, names_of, row_of
from contractlang.patterns.shell.words import Computed, Known, Words, base_name, names, resolve_path

Status = tuple[bool | None, bool | None]
"""Whether something succeeded if the whole call did, and if the whole call failed."""
AS_THE_CALL: Status = (True, False)
UNKNOWN: Status = (None, None)

_SHELL_ONLY = names(
    ": [ [[ (( alias break builtin cd command continue declare dirs echo eval exec exit export false getopts hash "
    "jobs let local mapfile popd printf pushd pwd read readarray readonly return set shift shopt test time times "
    "trap true type typeset ulimit umask unalias unset wait deactivate"
)
_PER_ITEM = names("-n -L -I -i --max-args --max-lines --replace")


class SimpleCommand:
    """One program with its arguments."""

    __slots__ = (
        "context",
        "family",
        "folder",
        "in_loop",
        "innermost",
        "program",
        "spellings",
        "status",
        "text",
        "words",
    )

    def __init__(
        self, words: Words, text: str, status: Status, folder: str | None, context: "Context | None" = None
    ) -> None:
        self.words = words
        self.text = text
        self.status = status
        self.folder = folder
        self.context: Context = context or _NOTHING_AROUND
        self.in_loop = False
        """It stands for all the turns of a loop whose length is not known."""
        self.program: str | None
        """The base name, past wrappers: `None` if it is computed, and empty for a bare redirect."""
        self.family: str | None
        if words and type(words[0]) is str:
            self.program, self.family = names_of(words[0])
        else:
            self.program = base_name(words[0]) if words else ""
            self.family = self.program and family(self.program)
        self.spellings: tuple[Words, ...] = (words,)
        self.innermost = self.family or ""
        """The family of its last spelling, or empty."""
        if self.family and row_of(self.family).launches:
            self.spellings = spellings(words)
            self.innermost = family_of(self.spellings[-1])

    def __repr__(self) -> str:
        return f"SimpleCommand({self.words!r})"

    @property
    def args(self) -> Words:
        return tuple(str(word) for word in self.words[1:] if not (isinstance(word, Computed) and word.implicit))

    @property
    def arguments(self) -> Arguments:
        """Of its last spelling. They are shared, so leave them as they are."""
        return _arguments_of(self)

    @property
    def bare_family(self) -> str | None:
        """Its family, unless a wrapper or a launcher lets the patterns of other programs match it."""
        return self.family or None if len(self.spellings) == 1 and not self.context.wrappers else None

    @property
    def needs_allow(self) -> bool:
        if not self.words or self.context.is_function:
            return False
        if self.program in ("source", "."):
            script = self.words[1] if len(self.words) > 1 else ""
            path = script.suffix if isinstance(script, Computed) else script
            return path.split("/")[-2:] not in (["bin", "activate"], ["Scripts", "activate"])
        # `./test` is a program of the project's own.
        return self.words[0].removeprefix("/usr").removeprefix("/bin/") not in _SHELL_ONLY

    @property
    def may_repeat(self) -> bool:
        """Whether this one command may have run several times."""
        wrappers = map(Arguments, self.context.wrappers)
        return self.in_loop or any(
            each.program == "find" or (each.program == "xargs" and each.has(*_PER_ITEM)) for each in wrappers
        )

    def succeeded(self, call_ok: bool | None) -> bool | None:
        """What the status of the whole call implies for this command."""
        return None if call_ok is None else self.status[not call_ok]

    def paths(self, words: Iterable[str]) -> tuple[str | None, ...]:
        """The files that these words name, from where the script started. `None` is a computed one."""
        return tuple(dict.fromkeys(resolve_path(word, self.folder) for word in words if names_a_file(word)))


class Context(NamedTuple):
    """What stands around a command's words."""

    wrappers: tuple[Words, ...] = ()
    inputs: Words = ()
    outputs: Words = ()
    stdin: str | None = None
    """The text of a here-document or here-string."""
    is_function: bool = False
    fed_by: SimpleCommand | None = None
    """The command at the head of its pipeline."""
    is_fed: bool = False
    """Its standard input is a pipe, a file or a text."""
    fed: Known | None = None
    """What the stage before it in a pipeline prints."""


_NOTHING_AROUND = Context()


class Script(NamedTuple):
    commands: tuple[SimpleCommand, ...]
    """In execution order."""
    doubt: str | None = None
    """Why there may be commands that are not listed."""


# They are several times as large as their command, so a long run keeps only the latest.
@lru_cache(maxsize=1024)
def _arguments_of(command: SimpleCommand) -> Arguments:
    return Arguments(command.spellings[-1] or ("",))


def only(value: bool, status: Status) -> Status:
    """The part of a status that says `value`: a successful `a && b` tells of both, a failed one of neither."""
    return (value if status[0] is value else None, value if status[1] is value else None)


def names_a_file(word: str) -> bool:
    if isinstance(word, Computed):
        return not word.pipe
    return word not in ("", "-") and not word.startswith(("/dev/null", "/dev/std", "/dev/fd/", "/dev/tty", "/dev/zero"))
