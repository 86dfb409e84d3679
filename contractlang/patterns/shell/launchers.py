"""Programs that run other programs."""

from itertools import dropwhile

from contractlang.patterns.shell.arguments import Arguments
from contractlang.patterns.shell.programs import PROGRAMS, family_of, row_of
from contractlang.patterns.shell.words import Computed, Words, after, known_start, names

STANDARD_INPUT = names("/dev/stdin /dev/fd/0 /proc/self/fd/0")
CONTAINER_ENGINES = names("docker docker-compose podman")
TAKE_A_SCRIPT = names("pnpm yarn bundle")
# Any other word after `pnpm` or `yarn` is a script of the project, or else a program that it installed.
_OWN_SUBCOMMANDS = names(
    "add audit bin cache config create dedupe deploy dlx env exec fetch help i import info init install licenses link "
    "list login logout ls outdated pack patch prune publish rebuild remove rm root run run-script set setup start "
    "store t test unlink up update upgrade version view why workspace workspaces"
)
_INSTALLED_TOOLS = names("playwright cypress concurrently turbo nx")


def runs_others(words: Words) -> bool:
    """Whether a command's words hold a command or a script, which only the walker can follow."""
    return bool(row_of(program := family_of(words)).runs) or program in ("eval", "find")


def spellings(words: Words) -> tuple[Words, ...]:
    """The command, then each command that its launchers start: `uv run python -m pytest` has three."""
    found = [words]
    while len(found) < 16 and (inner := launched(found[-1])):
        found.append(inner)
    return tuple(found)


def launched(words: Words) -> Words:
    program = family_of(words)
    if program == "python":
        return _module(words)
    row = row_of(program)
    for between in map(str.split, row.launches):
        arguments = Arguments(words, stop_after=len(between))
        if arguments.plain == between and not (row.runs == "shell" and arguments.has("-c", "-n", "-s")):
            rest = without_assignments(_past_own_operands(program, words, arguments.rest))
            if rest and program in TAKE_A_SCRIPT and " " in rest[0]:
                return ()
            if rest and type(rest[0]) is str and "@" in rest[0][1:]:
                return (rest[0].rpartition("@")[0], *rest[1:])
            return rest
    if program in ("pnpm", "yarn") and (rest := Arguments(words, stop_after=0).rest) and _is_a_program(rest):
        return rest
    if program == "uv" and (rest := Arguments(words, stop_after=0).rest)[:1] == ("pip",):
        return rest
    return ()


def _is_a_program(words: Words) -> bool:
    """A lone name that has no row is most likely a script."""
    row = row_of(words[0])
    is_a_tool = row.kind in ("test", "check") or row.launches or words[0] in _INSTALLED_TOOLS
    has_subcommand = words[0] not in PROGRAMS and type(words[0]) is str and known_start("".join(words[1:2])).isalpha()
    return words[0] not in _OWN_SUBCOMMANDS and bool(is_a_tool or has_subcommand)


def _past_own_operands(program: str, words: Words, rest: Words) -> Words:
    if program == "mise":  # Tools come first: `mise exec node@22 -- node`.
        return words[words.index("--") + 1 :] if "--" in words else ()
    if program == "dotenv" and rest[:1] == ("run",):
        return Arguments(rest, stop_after=0).rest
    return rest[row_of(program).operands :]


def in_a_container(words: Words) -> Words:
    """What `docker run`, `docker compose exec` and their like wait for. Its paths are not the workspace's."""
    if family_of(words) not in CONTAINER_ENGINES:
        return ()
    given = Arguments(words)
    verb = given.word(given.word(0) in ("compose", "container"))
    if verb not in ("run", "exec"):
        return ()
    own = Arguments(("docker", "run", *words[words.index(verb) + 1 :]), stop_after=2)
    return () if not own.rest or own.has("-d", "--detach", "--entrypoint") else spellings(own.rest)[-1]


def wrapped(words: Words) -> tuple[Arguments, Words]:
    """A wrapper's or supervisor's own arguments, and the command that it runs, if any."""
    own = Arguments(words, stop_after=row_of(family_of(words)).operands)
    if own.has(*own.row.idle_with.split()):
        return own, ()
    rest = own.rest[1:] if own.rest[:1] == ("-",) else own.rest
    if own.program == "env":
        # It takes any name for a variable, such as `discovery.type`.
        return own, tuple(dropwhile(lambda word: "=" in known_start(word), rest))
    return own, without_assignments(rest)


def behind_declared(words: Words, wrappers: tuple[Words, ...]) -> Words:
    """The command after a declared wrapper's own words, of which `*` is any one, and after its flags."""
    for own in wrappers:
        is_named = family_of(own) == family_of(words) and len(words) > len(own)
        if is_named and all(wanted in ("*", word) for wanted, word in zip(own[1:], words[1:], strict=False)):
            rest = words[len(own) :]
            inner = without_assignments(tuple(dropwhile(lambda word: known_start(word)[:1] == "-", rest)))
            # Its options are not known, so in `-p prod -- x` only the `--` shows that `prod` is a value.
            is_a_value = rest[0][:1] == "-" and "--" in inner and family_of(inner) not in PROGRAMS
            ends_later = is_a_value and "--" not in rest[: -len(inner)] and not inner[0].startswith("./")
            return without_assignments(inner[inner.index("--") + 1 :]) if ends_later else inner
    return ()


def without_assignments(words: Words) -> Words:
    for index, word in enumerate(words):
        name, equals, _ = known_start(word).partition("=")
        if not (equals and name.isidentifier()):
            return words[index:]
    return ()


def shell_input(words: Words) -> tuple[str, Words, list[str]]:
    """Where a shell takes its script from ("text", "file", "stdin" or "nowhere"), its operands and its options."""
    index = 1
    while index < len(words) and words[index].startswith(("-", "+")) and not isinstance(words[index], Computed):
        option = words[index]
        index += 1 + (option in ("--rcfile", "--init-file") if option[1:2] == "-" else option.lower().count("o"))
    options, operands = list(words[1:index]), words[index:]
    letters = "".join(option for option in options if option.startswith("-") and not option.startswith("--"))
    if "n" in letters or "--version" in options or "--help" in options:
        return "nowhere", operands, options
    if "c" in letters:
        return "text" if operands else "nowhere", operands, options
    return "stdin" if "s" in letters or not operands or operands[0] in STANDARD_INPUT else "file", operands, options


def _module(words: Words) -> Words:
    index = 1
    while index < len(words) and (start := known_start(words[index])).startswith("-") and start != "-":
        if start.startswith("-m") and words[index] != "-m":
            return (after(words[index], 2), *words[index + 1 :])
        if start[1] != "-" and start[1] not in "WX" and start[-1] in "mc":
            return words[index + 1 :] if start[-1] == "m" else ()
        index += 2 if start in ("-W", "-X") else 1
    return ()
