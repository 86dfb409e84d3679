"""Whether a command reads, writes, tests, checks or uses the network."""

import re
from functools import cache, lru_cache

from contractlang.patterns.deferred import deferred
from contractlang.patterns.shell import SimpleCommand
from contractlang.patterns.shell.arguments import Arguments
from contractlang.patterns.shell.launchers import CONTAINER_ENGINES, in_a_container
from contractlang.patterns.shell.programs import PROGRAMS, evident_row, family_of, row_of, with_subcommands
from contractlang.patterns.shell.words import Words, names
from contractlang.tools.catalogue import BUILT_IN, Catalogue
from contractlang.tools.programs.files import files_written

_FIX_FLAGS = names("--fix --write --apply --autocorrect --autocorrect-all --in-place")
_IDLE_FLAGS = names("--help --version --collect-only --co --no-run --listTests --list -list --fixtures --markers")
_NO_TEST_RUN = names("--dry-run --dry --show --showconfig --list-tests --list-sessions --setup-plan")
_ABOUT_TESTS = ("tox list ", "tox config ", "tox devenv ", "cargo nextest list ", "nx show ", "nx g ", "nx generate ")
_NOT_TESTS = names(
    "clean compile build lint type types typecheck typing mypy style format fmt docs flake8 ruff "
    "setup install deps prepare seed up down classes"
)
_NOT_TEST_ENVIRONMENTS = _NOT_TESTS | names("package release publish dev")
_WORDS_BEFORE_TASK = {"run": 1, "r": 1, "run-script": 1, "task": 1, "workspace": 2}
TEST_TASK = deferred(r"(run[_-]?)?((all|unit|integration|e2e)[_-]?)?tests?([_-]all)?(\.(py|sh|rb|ps1|[cm]?[jt]s))?")
"""The name of a script that runs a project's tests."""
_TEST_FILE = deferred(r"(test_.+|.+[_.]test)\.(py|sh|rb|[cm]?js)")
IDLE_STASHES = ("list", "show", "drop", "clear")
"""What `git stash` can be told without touching the working tree."""


def kind_of(command: SimpleCommand, catalogue: Catalogue = BUILT_IN) -> str:
    """To log a test's output is no write."""
    around, role = command.context, role_of(command, catalogue)
    kind = "write" if role in ("format", "fix") else role
    is_redirected = around.outputs and command.paths(around.outputs)
    if command.program != "tee" and (kind in ("test", "check") or not is_redirected):
        return kind
    logs = around.fed_by is not None and kind_of(around.fed_by, catalogue) in ("test", "check")
    if command.program == "tee" and (logs or not files_written(command, "")):
        return "other"
    return kind if logs else "write"


def verifies(command: SimpleCommand, catalogue: Catalogue) -> bool:
    """Whether its kind is test or check. Most programs never do either."""
    is_ordinary = command.family not in _verifiers() and len(command.spellings) == 1 and not catalogue.declared_commands
    if is_ordinary and (not command.words or _of_script(command.words[0]) == "other"):
        return False
    return kind_of(command, catalogue) in ("test", "check")


@cache
def _verifiers() -> frozenset[str]:
    """The known programs that may test or check."""
    others = ("", "read", "write", "network", "stash")
    keys = (key for key, row in PROGRAMS.items() if row.checks_with or row.kind not in others)
    return CONTAINER_ENGINES | {key.partition(" ")[0] for key in keys}


@lru_cache(maxsize=1024)
def role_of(command: SimpleCommand, catalogue: Catalogue) -> str:
    """The program's own kind, or "format" or "fix" for a write. The innermost spelling that says anything decides."""
    if not command.words and command.context.inputs:
        return "read"
    for words in reversed(command.spellings):
        if words and (kind := _kind(words)) != "other":
            return kind
    declared = catalogue.declaration_of_command(command)
    is_declared = declared and declared.kind != "wrapper" and _IDLE_FLAGS.isdisjoint(command.words)
    return declared.kind if declared and is_declared else "other"


def tasks_of(arguments: Arguments) -> list[str]:
    """The project's own tasks that a task runner is asked for."""
    match arguments.row.kind:
        case "scripts" if arguments.word(0) == "workspaces":
            return arguments.plain[-1:]
        case "scripts":
            return [arguments.word(_WORDS_BEFORE_TASK.get(arguments.word(0), 0))]
        case "tasks":
            words = [*arguments.plain, *arguments.values("--target", "--targets")]
            return [task for word in words if "=" not in word for task in word.split(",")]
        case "environments":
            return [name for value in arguments.values("-e") for name in value.split(",")]
    return []


def name_parts(task: str) -> set[str]:
    return set(re.split(r"[-_:.]", re.sub(r"(?<=[a-z])(?=[A-Z])", "-", task).lower()))


def _kind(words: Words) -> str:
    if not _IDLE_FLAGS.isdisjoint(words):
        return "other"
    program = family_of(words)
    start = words[:2] if program in with_subcommands() else words[:1]
    if type(start[0]) is type(start[-1]) is str and (settled := _settled_kind(start)):
        return settled
    if program in CONTAINER_ENGINES and (inner := in_a_container(words)):
        return kind if (kind := _kind(inner)) in ("test", "check") else "other"
    return kind_by_arguments(Arguments(words))


@lru_cache(maxsize=512)
def _settled_kind(start: Words) -> str | None:
    """Of a program and its subcommand, if no later word can change it."""
    row = None if (program := family_of(start)) in CONTAINER_ENGINES else evident_row(program, start)
    if row is None or row.writes_with or row.idle_with or row.checks_with or row.formats:
        return None
    return kind if (kind := row.kind or _of_script(start[0])) in ("read", "write", "network", "other") else None


def kind_by_arguments(arguments: Arguments) -> str:
    row, words = arguments.row, arguments.words
    rewrite = "format" if row.formats else "fix"
    if row.writes_with and arguments.has(*row.writes_with.split()):
        return rewrite if row.kind == "check" else "write"
    if row.idle_with and arguments.has(*row.idle_with.split()):
        return "other"
    checks = row.checks_with and any(flag in words or arguments.has(flag) for flag in row.checks_with.split())
    kind = "check" if checks else _usual_kind(arguments)
    if kind == "test" and _runs_no_tests(arguments):
        return "other"
    if kind == "format" and "--check" in words:
        return "check"
    is_rewrite = not _FIX_FLAGS.isdisjoint(words) if kind == "check" else kind == "write" and row.formats
    return rewrite if is_rewrite else kind


def _runs_no_tests(arguments: Arguments) -> bool:
    asked = " ".join([arguments.program, *arguments.plain, ""])
    if not _NO_TEST_RUN.isdisjoint(arguments.flags) or asked.startswith(_ABOUT_TESTS):
        return True
    if arguments.program == "mvn":
        defined = [*arguments.values("-D"), *(flag.removeprefix("-D") for flag in arguments.flags)]
        return any(value.startswith(("skipTests", "maven.test.skip")) for value in defined)
    return "test" in arguments.values("-x") if arguments.program == "gradle" else arguments.has("-h")


def _usual_kind(arguments: Arguments) -> str:
    if arguments.row.kind in ("test", "check"):
        return arguments.row.kind
    program, first = arguments.program, arguments.word(0)
    match arguments.row.kind:
        case "interpreter":
            script = first.rpartition("/")[2]
            is_test = arguments.has("--test") or row_of(f"{script} {arguments.word(1)}").kind == "test"
            return "test" if is_test else _of_script(first)
        case "environments":
            chosen = [name for name in tasks_of(arguments) if not name_parts(name) & _NOT_TEST_ENVIRONMENTS]
            kinds = [kind_of_task(program, name) for name in chosen]
            return "test" if not tasks_of(arguments) or {"test", "other"} & set(kinds) else "check"
        case "scripts" | "tasks":
            kinds = [kind_of_task(program, task) for task in tasks_of(arguments)]
            # Tasks run in order, so `make fix test` ends with tested code.
            decisive = [kind for kind in kinds if kind in ("test", "fix")] or ["format"] * ("format" in kinds)
            return decisive[-1] if decisive else "check" if "check" in kinds else "other"
        case "pip":
            return row_of(f"pip {arguments.word(1)}").kind or "other"
        case "stash":
            return "other" if arguments.word(1) in IDLE_STASHES else "write"
        case "tar":
            return "read" if arguments.has("-t") or first.startswith("t") else "write"
        case "rsync":
            return "network" if any(":" in word for word in arguments.plain) else "write"
    return arguments.row.kind or _of_script(arguments.words[0])


@lru_cache(maxsize=512)
def _of_script(path: str) -> str:
    name = path.rpartition("/")[2]
    is_the_shells_own = path in ("test", "/bin/test", "/usr/bin/test")
    return "test" if (TEST_TASK.fullmatch(name) and not is_the_shells_own) or _TEST_FILE.fullmatch(name) else "other"


def kind_of_task(program: str, task: str) -> str:
    if re.search(r"\.(py|sh|[cm]?[jt]s)$", task):
        return _of_script(task)
    parts = name_parts(task)
    if parts & {"test", "tests", "spec", "e2e", "unittest", "pytest"} and not parts & _NOT_TESTS:
        return "test"
    if f"{program} {task}" in ("npm t", "mvn verify", "mvn package", "mvn install", "gradle check", "gradle build"):
        return "test"
    if parts & {"format", "fmt", "prettier", "spotless"} and not parts & {"check", "lint"}:
        return "format"
    if "fix" in parts:
        return "fix"
    return "check" if parts & {"lint", "check", "typecheck", "types", "tsc", "vet", "mypy", "clippy"} else "other"
