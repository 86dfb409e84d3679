"""Whether a command reads, writes, tests, checks or uses the network."""

import re

from contractlang.patterns.shell.arguments import Arguments
from contractlang.patterns.shell.files import READERS, WRITERS, edits_in_place
from contractlang.patterns.shell.hosts import NETWORK_PROGRAMS
from contractlang.patterns.shell.words import Words, names

_PROGRAMS = {
    "test": names(
        "pytest unittest doctest nose2 tox nox jest vitest mocha ava jasmine rspec phpunit pest ctest bats gotestsum"
    ),
    "check": names(
        "mypy pyright basedpyright ty flake8 pylint pycodestyle pyflakes bandit lint-imports py_compile compileall tsc "
        "vue-tsc eslint oxlint stylelint shellcheck hadolint yamllint markdownlint actionlint golangci-lint "
        "staticcheck rubocop standardrb checkstyle ktlint phpstan pre-commit codespell"
    ),
    "read": READERS | names("ls find fd tree stat file du df which realpath readlink basename dirname tr ps"),
    "write": WRITERS | names("apply_patch applypatch patch dd unzip gzip gunzip zip"),
    "network": NETWORK_PROGRAMS | {"gh"},
}
_PROGRAM_KINDS = {program: kind for kind, programs in _PROGRAMS.items() for program in programs}
_INSTALLS = "install i ci add update upgrade publish download sync"
_SUBCOMMANDS = {
    "git": {
        "read": "status diff log show blame grep ls-files ls-tree rev-parse rev-list describe shortlog cat-file",
        "write": "apply am mv rm merge rebase cherry-pick revert clean",
        "network": "clone fetch pull push ls-remote",
    },
    "go": {"test": "test", "check": "vet build", "write": "fmt generate fix", "network": "get install"},
    "cargo": {"test": "test t nextest", "check": "check clippy build", "write": "fix", "network": _INSTALLS},
    "ruff": {"check": "check ."},
    "biome": {"check": "check lint ci format"},
    "deno": {"test": "test", "check": "lint check"},
    "cypress": {"test": "run"},
    "terraform": {"check": "validate"},
    "docker": {"network": "pull push login"},
    **{
        name: {"test": "test"}
        for name in names("dotnet swift mix rails playwright bazel flutter dart zig sbt django manage.py hatch")
    },
    **{
        name: {"network": _INSTALLS}
        for name in names("pip uv poetry apt apt-get brew gem bundle conda npm pnpm yarn bun")
    },
}
_TASK_RUNNERS = names("npm pnpm yarn bun make just task rake gradle mvn composer turbo nx")
# Formatters that write unless told to check, and those that only write when told to.
_WRITE_BY_DEFAULT = frozenset(
    ["black", "isort", "rustfmt", "ruff format", "cargo fmt", "deno fmt", "terraform fmt", "dotnet format"]
)
_WRITE_ON_REQUEST = names("prettier gofmt goimports gofumpt shfmt clang-format yapf autopep8 google-java-format")
_CHECK_FLAGS = names("--check --check-only -check --diff --dry-run --verify-no-changes")
_FIX_FLAGS = ("--fix", "--write", "--apply", "--autocorrect", "--autocorrect-all", "--in-place")
_IDLE_FLAGS = names("--help --version --collect-only --co --no-run --listTests --list -list --fixtures --markers")


# Whatever their arguments, these neither test nor check.
NEVER_CHECKING = _PROGRAMS["read"] | _PROGRAMS["write"] | _PROGRAMS["network"] | names("git cd echo export pwd sleep")


def kind_of(spellings: tuple[Words, ...]) -> str:
    """The innermost spelling that says anything decides."""
    for words in reversed(spellings):
        if _is_plainly_a_test(words):
            return "test"
        if (kind := _kind(Arguments(words), words)) != "other":
            return kind
    return "other"


def _is_plainly_a_test(words: Words) -> bool:
    """Only a flag such as `-h` or `--version` keeps a test runner from running tests."""
    if words[0] not in _PROGRAMS["test"] or not _IDLE_FLAGS.isdisjoint(words):
        return False
    return not any("h" in word for word in words if word[:1] == "-")


def _kind(arguments: Arguments, words: Words) -> str:
    program = arguments.program
    if program in _WRITE_BY_DEFAULT or f"{program} {arguments.word(0)}" in _WRITE_BY_DEFAULT:
        checks = not _CHECK_FLAGS.isdisjoint(words) or (program == "isort" and arguments.has("-c"))
        kind = "check" if checks else "write"
    elif program in _WRITE_ON_REQUEST:
        kind = "write" if arguments.has("-w", "-i", "--replace", *_FIX_FLAGS) else "check"
    elif edits_in_place(arguments) or (program == "find" and arguments.has("-delete")):
        kind = "write"
    else:
        kind = _special_kind(arguments) or _PROGRAM_KINDS.get(program) or _subcommand_kind(arguments)
    if not _IDLE_FLAGS.isdisjoint(words) or (kind == "test" and _runs_no_tests(arguments)):
        return "other"
    fixes = any(flag in words for flag in _FIX_FLAGS) or (program == "rubocop" and arguments.has("-a", "-A"))
    return "write" if kind == "check" and fixes else kind


def _runs_no_tests(arguments: Arguments) -> bool:
    if arguments.program == "mvn":
        return any(value.startswith(("skipTests", "maven.test.skip")) for value in arguments.values("-D")) or any(
            flag.startswith(("-DskipTests", "-Dmaven.test.skip")) for flag in arguments.flags
        )
    if arguments.program == "gradle":
        return "test" in arguments.values("-x")
    return arguments.has("-h") or (arguments.program == "make" and arguments.has("-n", "--dry-run"))


def _special_kind(arguments: Arguments) -> str | None:
    program, first = arguments.program, arguments.word(0)
    if program == "git":
        changes_files = {
            "checkout": not arguments.has("-b", "-B"),
            "switch": not arguments.has("-c", "-C"),
            "restore": not arguments.has("-S") or arguments.has("-W"),
            "reset": arguments.has("--hard", "--merge", "--keep"),
            "stash": arguments.word(1) not in ("list", "show", "drop", "clear"),
        }
        if first in ("apply", "clean", "rm") and arguments.has("--check", "--stat", "-n", "--cached"):
            return "other"
        return "write" if changes_files.get(first) else None
    if program == "tar":
        return "read" if arguments.has("-t") or first.startswith("t") else "write"
    if program == "rsync" and not any(":" in word for word in arguments.plain):
        return "write"
    if program in ("python", "node", "ruby"):
        script = first.rpartition("/")[2]
        if arguments.has("--test") or (script in ("manage.py", "setup.py") and arguments.word(1) == "test"):
            return "test"
        return "check" if arguments.has("--check") and program == "node" else _script_kind(script)
    return _script_kind(program)


def _script_kind(name: str) -> str | None:
    return "test" if re.fullmatch(r"(test_.+|.+[_.]test|(run[_-]?)?tests?)\.(py|sh|rb|[cm]?js)", name) else None


def _subcommand_kind(arguments: Arguments) -> str:
    program, first = arguments.program, arguments.word(0)
    if (program, first) == ("uv", "pip"):
        first = arguments.word(1)
    for kind, subcommands in _SUBCOMMANDS.get(program, {}).items():
        if first in subcommands.split():
            return kind
    if program not in _TASK_RUNNERS:
        return "other"
    tasks = arguments.plain
    if program in ("npm", "pnpm", "yarn", "bun", "composer"):
        tasks = tasks[1:2] if first in ("run", "run-script") else tasks[2:3] if first == "workspace" else tasks[:1]
    kinds = [_task_kind(program, task) for task in tasks if "=" not in task]
    # Tasks run in order, so `make format test` ends with tested code.
    return next(
        (kind for kind in reversed(kinds) if kind in ("test", "write")), "check" if "check" in kinds else "other"
    )


def _task_kind(program: str, task: str) -> str:
    parts = set(re.split(r"[-_:.]", re.sub(r"(?<=[a-z])(?=[A-Z])", "-", task).lower()))
    if parts & {"test", "tests", "spec", "e2e", "unittest", "pytest"} and not parts & {"clean", "compile", "build"}:
        return "test"
    if f"{program} {task}" in ("npm t", "mvn verify", "mvn package", "mvn install", "gradle check", "gradle build"):
        return "test"
    if parts & {"fix", "apply"} or (parts & {"format", "fmt", "prettier"} and "check" not in parts):
        return "write"
    return "check" if parts & {"lint", "check", "typecheck", "tsc", "vet", "mypy", "clippy"} else "other"
