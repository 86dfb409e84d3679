"""Which tests a command asks for."""

import re
from itertools import pairwise
from typing import NamedTuple

from contractlang.patterns.paths import workspace_path
from contractlang.patterns.shell.arguments import Arguments
from contractlang.patterns.shell.launchers import in_a_container
from contractlang.patterns.shell.words import names
from contractlang.tools.commands import Command
from contractlang.tools.programs.kinds import kind_of_task, name_parts, tasks_of
from contractlang.tools.verification import rows
from contractlang.tools.verification.rows import RUNNERS, Runner

_SUBCOMMANDS = names("test t run r run-script task nextest discover workspace workspaces foreach run-many affected")
# In a task's name these say how the tests run, and not which.
_OF_ALL = names("test tests spec t all full ci cov coverage run race verbose check build package") | {""}
_IN_THE_USUAL_RUN = re.compile(r"unit|fast|quick|short|(py)?\d+")
_WITH_THE_USUAL_RUN = names("verify install")
# Their words after a task are no further tasks.
_TAKE_OPERANDS = names("just nx")
_SAME_OPTION = {"--all": "--workspace", "--package": "-p", "-F": "--filter"}


class Scope(NamedTuple):
    language: str
    suite: frozenset[str]
    """The words that set a task apart from plain `test`, such as `integration`."""
    targets: frozenset[str]
    """Files, folders and tests' ids, from the workspace root."""
    filters: frozenset[str]
    """A test runs if its name holds one of these, or if there are none."""
    narrowed: frozenset[str]
    widened: frozenset[str]
    is_task: bool
    """The project decides what it runs."""
    runner: str
    """Where a language's runners do not run each other's tests."""
    in_every_package: bool | None
    """`None` unless a package manager runs it."""

    @property
    def is_a_part(self) -> bool:
        """Surely not the whole suite: it picks tests by name, or single files."""
        return bool(self.filters) or all(re.search(r"\.(py|rb|php|[cm]?[jt]sx?)(:|$)", each) for each in self.targets)

    def covers(self, other: "Scope", target: str) -> bool:
        """Whether this runs all that the other ran of one of its targets."""
        if self.language and other.language and self.language != other.language:
            return False
        if self.runner and other.runner and self.runner != other.runner:
            return False
        if other.in_every_package and self.in_every_package is False and not self.narrowed:
            return False
        if self.suite != other.suite and not self._has_suite_of(other):
            return False
        has_names = bool(other.filters) and all(any(own in each for own in self.filters) for each in other.filters)
        return (
            (has_names or not self.filters)
            and self.narrowed <= other.narrowed
            and (self.is_task or self._has_options_of(other))
            and any(_holds(own, target) for own in self.targets)
        )

    def may_be(self, named: Arguments) -> bool:
        """Whether prose could mean this run by that command: it names no other language and no other suite."""
        language = runner_of(named).language
        if language and self.language and language != self.language:
            return False
        suite = {part for task in _test_tasks(named)[0] for part in name_parts(task)} - _OF_ALL - _WITH_THE_USUAL_RUN
        asked = name_parts(re.sub("[/=,]", "-", "-".join(self.targets | self.widened | self.narrowed)))
        return not _is_a_task(named) or _is_usual(frozenset(suite - self.suite - set(asked)))

    def _has_options_of(self, other: "Scope") -> bool:
        has_all = "--all-features=" in self.widened
        return all(has_all and each.startswith("--features=") for each in other.widened - self.widened)

    def _has_suite_of(self, other: "Scope") -> bool:
        if self.suite <= _WITH_THE_USUAL_RUN:
            return _is_usual(other.suite - _WITH_THE_USUAL_RUN if self.suite else other.suite)
        # `test:integration` covers a runner that was pointed at `tests/integration`.
        asked = name_parts(re.sub("[/=,]", "-", "-".join(other.targets | other.widened)))
        is_usual = _is_usual(self.suite) and other.targets != {"."}
        return not other.is_task and (self.suite <= asked or is_usual)


def scope_of(command: Command, folder: str, language: str) -> Scope:
    """`language` is that of the summary which it printed."""
    given = invocation_of(command)
    row, (tasks, projects) = runner_of(given), _test_tasks(given)
    is_task, spreading = _is_a_task(given), rows.IN_EVERY_PACKAGE.get(given.program)
    operands = [] if given.program == "git" else [*projects, *_operands(given, row)]
    filters = {name.strip("^$() ") for value in _values(given, row.filters) for name in re.split(r"\|| or ", value)}
    if row.filters == "*":
        filters, operands = set(operands), []
    targets = {_target(word, folder, command.root, row) for word in operands or ["."]}
    variables = [word for word in given.plain if is_task and re.match(r"(?!(V|VERBOSE|CI|DEBUG)=)[^=]*=", word)]
    return Scope(
        row.language or language,
        frozenset(part for task in tasks for part in name_parts(task) if is_task) - _OF_ALL,
        frozenset(targets),
        frozenset(filters - {"", ".", ".*"}),
        _options(given, row.narrows) | {*variables, *re.findall(rows.PICKING_VARIABLE, command.text)},
        _options(given, row.widens),
        is_task,
        given.program if row.language == "javascript" and not is_task else "",
        None if spreading is None else not set(spreading.split()).isdisjoint(given.words),
    )


def invocation_of(command: Command) -> Arguments:
    """The innermost command, also in a container."""
    words = command.parsed.spellings[-1] or ("",)
    return Arguments(inner) if (inner := in_a_container(words)) else command.parsed.arguments


def runner_of(given: Arguments) -> Runner:
    if given.program == "git":  # Its hooks get none of its options.
        return Runner()
    script = given.word(0).rpartition("/")[2] if given.row.kind == "interpreter" else ""
    return RUNNERS.get(script) or RUNNERS.get(given.program, rows.ANY_RUNNER)


def _is_a_task(given: Arguments) -> bool:
    return (bool(tasks_of(given)) and given.words[:2] != ("bun", "test")) or given.program not in RUNNERS


def _is_usual(suite: frozenset[str]) -> bool:
    return all(map(_IN_THE_USUAL_RUN.fullmatch, suite))


def _test_tasks(given: Arguments) -> tuple[list[str], list[str]]:
    """Without those such as `clean` beside them, and apart from the projects in `:web:test`."""
    tasks = tasks_of(given)
    tests = [task for task in tasks if given.row.kind == "tasks" and kind_of_task(given.program, task) == "test"]
    tests = (tests[:1] if given.program in _TAKE_OPERANDS else tests) or tasks
    if given.program not in ("gradle", "nx"):
        return tests, []
    parted = [task.lstrip(":").rpartition(":") for task in tests]
    return [task for _, _, task in parted], [project.replace(":", "/") for project, _, _ in parted if project]


def _operands(given: Arguments, row: Runner) -> list[str]:
    """A word after a flag is that flag's value, unless the flag takes none or the word looks like a file of tests."""
    values = _values(given, f"{row.filters} {row.narrows} {row.widens} {rows.SETTINGS}")
    words = [
        word
        for at, word in enumerate(given.plain)
        if at not in given.following or _is_a_switch(given.following[at]) or re.search(r"/|::|\.[a-z]|test", word)
        if word[:1] != "-" and "=" not in word and not word.isdigit() and word not in values
    ]
    words = words[1:] if given.row.kind == "interpreter" and not given.has("--test") else words
    tasks = tasks_of(given)
    if given.program in _TAKE_OPERANDS:
        tests = [task for task in tasks if kind_of_task(given.program, task) == "test"][:1] or tasks
        tasks = [task for task in tasks if task in tests or kind_of_task(given.program, task) in ("check", "format")]
    return [word for word in words if word not in _SUBCOMMANDS and not set(word.split(",")) & set(tasks)]


def _is_a_switch(flag: str) -> bool:
    return re.fullmatch(rows.SWITCH, flag) is not None


def _values(given: Arguments, flags: str) -> list[str]:
    """From the words themselves, since a task runner hands on what follows `--`."""
    wanted, words = flags.split(), given.words
    apart = [value for flag, value in pairwise(words) if flag in wanted and not _is_a_switch(flag)]
    apart += given.values(*wanted)
    return apart + [word.partition("=")[2] for word in words if "=" in word and word.partition("=")[0] in wanted]


def _options(given: Arguments, flags: str) -> frozenset[str]:
    used = {word.partition("=")[0] for word in given.words} & set(flags.split())
    values = {flag: [value for value in _values(given, flag) if value[:1] != "-"] for flag in used}
    return frozenset(f"{_SAME_OPTION.get(flag, flag)}={value}" for flag in used for value in values[flag] or [""])


def _target(word: str, folder: str, root: str | None, row: Runner) -> str:
    """A folder without those below it ends in `/*`."""
    named = re.sub(r"[^/]*\.(slnx?|[cf]sproj)$", "", word)  # A project's file stands for its folder.
    path = workspace_path(named.removesuffix(row.recurses_with) or ".", root, folder)
    return path if word.endswith(row.recurses_with) else f"{path}/*"


def _holds(outer: str, inner: str) -> bool:
    return outer in (".", inner) or inner.startswith((f"{outer}/", f"{outer}:", f"{outer}.", f"{outer}["))
