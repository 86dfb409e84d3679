"""Whether a command ran tests, and how they ended."""

import re
from typing import NamedTuple

from contractlang.model.values import Truth, Unknown
from contractlang.patterns.shell.arguments import Arguments
from contractlang.tools.catalogue import is_known_program
from contractlang.tools.commands import Command, script_text
from contractlang.tools.programs.kinds import TEST_TASK
from contractlang.tools.verification import rows
from contractlang.tools.verification.places import is_code, place_of
from contractlang.tools.verification.scopes import invocation_of
from contractlang.tools.verification.summaries import Told, may_hide_failure, says, summaries_in

_INTERRUPTED = (124, 130, 137, 143)
_TIME_LIMITS = ("timeout", "gtimeout")
_LONGEST_REFUSAL = 30
"""In a longer output, "not found" is more likely a test's own error."""
_SCRIPT = re.compile(r"\.(py|sh|rb|[cm]?[jt]s)$")


class Result(NamedTuple):
    ok: Truth
    language: str = ""
    was_built: bool = True
    """False if the tests did not even compile or import."""


def results_in(commands: list[Command], roles: list[str], text: str, written: dict[str, str]) -> dict[int, Result]:
    """By place, for the commands of one call. `text` is its plain output, and `written` has the run's own scripts."""
    named = [each for each, role in zip(commands, roles, strict=True) if role == "test"]
    runners = [each for each in named if not _is_ad_hoc(each, written)]
    hosts = [each for each, role in zip(commands, roles, strict=True) if role != "read" and _may_run_tests(each)]
    if not (named or hosts):
        return {}
    told = _summaries_of(named, hosts, text)
    if told:
        own_scripts = (written.get(script_run_by(each), "") for each in commands)
        typed = "\n".join([script_text(commands[0].call) or "", *own_scripts])
        is_replayed = any(map(_shows_a_summary, commands)) or (not named and _shows_other_texts(commands))
        told = [each for each in told if not (each.passed and (is_replayed or each.text in typed))]
    if not runners and told:
        runners = (named or hosts)[-1:]
    # With one summary for each, they come in order.
    is_in_order = len(told) == len(runners) and len({bool(each.row.only_for) for each in told}) == 1
    shares = [[each] for each in told] if is_in_order else [told] * len(runners)
    results = {
        runner.place: _result(runner, commands, text, share, is_alone=len(runners) == 1 or is_in_order)
        for runner, share in zip(runners, shares, strict=True)
    }
    return {place: result for place, result in results.items() if result is not None}


def _summaries_of(named: list[Command], hosts: list[Command], text: str) -> list[Told]:
    """A build tool ends any task with the same line, so only the last such lines can be those of the tests."""
    found, programs = summaries_in(text), {invocation_of(each).program for each in named}
    is_last = bool(named) and all(each.place <= named[-1].place for each in hosts)
    closing = [each for each in found if is_last and programs.intersection(each.row.only_for.split())]
    return sorted([each for each in found if not each.row.only_for] + closing[-len(named) :])


def _result(runner: Command, commands: list[Command], text: str, told: list[Told], is_alone: bool) -> Result | None:
    ok, given = status_of(runner, commands, text), invocation_of(runner)
    language = next((each.row.language for each in reversed(told) if each.row.language), "")
    lines = text.count("\n") + 1
    passes, failures = [each for each in told if each.passed], [each for each in told if not each.passed]
    counted = [each for each in told if not each.row.only_for]
    ran_none = not (counted or failures) and says(rows.NO_TESTS, text) and not says(rows.A_TASK_TESTED, text)
    if ok is True:
        # A task or a script may swallow its runner's status.
        if is_alone and failures and given.row.kind != "test":
            doubt = Unknown(f"step {runner.step} succeeded, though its output tells of tests that failed")
            return Result(doubt if (counted or told)[-1].passed else False, language)
        if not told and given.has("--if-present"):
            return Result(Unknown(f"the test task at step {runner.step} may not exist, and printed no summary"))
        return None if ran_none and is_alone else Result(True, language)
    if says(rows.NOT_BUILT, text) and not says(rows.A_TEST_FAILED, text):
        return Result(False if is_alone or ok is False else ok, language, was_built=False)
    if failures and (ok is False or is_alone or not passes):
        return Result(False, failures[-1].row.language or language)
    if not told and (ran_none or (lines < _LONGEST_REFUSAL and says(rows.NOT_STARTED, text))):
        return None
    if is_alone and says(rows.TASK_FAILED, text) and not passes:
        return Result(False)
    if runner.call.exit in _INTERRUPTED or says(rows.CUT_SHORT, text):
        return Result(Unknown(f"the tests at step {runner.step} were interrupted"))
    # A hook or a task such as `make ci` may fail for another reason than its tests.
    if (ok is False and runner.kind == "test") or failures or ran_none or not passes or says(rows.TASK_FAILED, text):
        return Result(ok, language)
    stages = stages_after(runner, commands)
    last = passes[-1]
    in_parts = last.row.in_parts or given.has("--workspaces") or any(each.program == "sort" for each in stages or ())
    has_time_limit = any(Arguments(each).program in _TIME_LIMITS for each in runner.parsed.context.wrappers)
    if has_time_limit and (in_parts or last.row.is_open_ended):
        return Result(ok, language)
    needs_start = in_parts or not says(last.row.heading, text)
    is_hidden = stages is None or any(may_hide_failure(each.parsed, last, lines, needs_start) for each in stages)
    return Result(ok if is_hidden else True, language)


def status_of(command: Command, commands: list[Command], text: str) -> Truth:
    """Its `ok`, or else what an `echo $?` right after it printed."""
    stages = [each for each in commands[command.place :] if each.parsed.context.fed_by is command.parsed]
    echo = next(iter(commands[command.place + len(stages) :]), None)
    if not isinstance(command.ok, Unknown) or echo is None or echo.program != "echo":
        return command.ok
    before, status, after = " ".join(word.strip('"') for word in echo.args).partition(
        "${PIPESTATUS[0]}" if stages else "$?"
    )
    script, last = script_text(command.call) or "", (stages or [command])[-1]
    follows = "||" not in script and re.search(rf"{re.escape(last.text)}\s*[;\n]\s*{re.escape(echo.text)}", script)
    printed = re.findall(rf"(?m)^{re.escape(before)}(\d+){re.escape(after)}$", text) if status and follows else []
    # After `a && b`, a failure may be either's.
    return printed == ["0"] or command.ok


def stages_after(runner: Command, commands: list[Command]) -> list[Command] | None:
    """The commands that its output went through, or `None` if it went to a file that the call does not show."""
    later = commands[runner.place :]
    stages = [each for each in later if each.parsed.context.fed_by is runner.parsed]
    if not (logs := set((stages[-1] if stages else runner).parsed.context.outputs) - {"/dev/null"}):
        return stages
    reader = next((each for each in later if each.kind == "read" and logs.intersection(each.args)), None)
    if reader is None:
        return None
    return [*stages, reader, *(each for each in later if each.parsed.context.fed_by is reader.parsed)]


def _shows_a_summary(command: Command) -> bool:
    """Whether it prints a pass of its own, or a log that no command of the call wrote."""
    if command.program in ("echo", "printf"):
        words = re.sub(r"%d|\$\{?\w+\}?", "1", " ".join(word.strip('"') for word in command.args if word[:1] != "-"))
        return any(each.passed for each in summaries_in(words.replace("\\n", "\n").replace("\\t", "\t")))
    logs = [
        word
        for word in command.args
        if word.endswith((".log", ".out", ".txt")) and command.kind == "read" and not is_code(word)
    ]
    script = script_text(command.call) or ""
    return any(not re.search(rf"(>|tee( -a)?) *['\"]?{re.escape(log)}", script) for log in logs)


def _shows_other_texts(commands: list[Command]) -> bool:
    """Such as a file that the call did not write, a commit's message or a log of CI."""
    written = [path for each in commands for path in each.writes]
    return any(
        (each.kind == "read" and each.program != "git" and any(path not in written for path in each.reads))
        or (each.matches("git log") is True and "--oneline" not in each.args)
        or any(each.matches(pattern) is True for pattern in rows.LOOKS_AT_CI)
        for each in commands
    )


def _may_run_tests(command: Command) -> bool:
    """A git hook, a task, a script or a container may, and only a runner's summary shows it."""
    if not command.parsed.needs_allow:
        return False
    given = command.parsed.arguments
    if given.program == "git":
        return given.word(0) in ("commit", "push")
    if given.program in ("docker", "docker-compose", "podman"):
        return "logs" not in given.plain
    is_inline = given.has(*given.row.inline.split()) or command.parsed.context.is_fed
    return (
        given.row.kind in ("scripts", "tasks", "interpreter") or not is_known_program(given.program)
    ) and not is_inline


def _is_ad_hoc(command: Command, written: dict[str, str]) -> bool:
    """A script that is not the project's test task."""
    script = script_run_by(command)
    name = script.rpartition("/")[2]
    is_runner = name in ("manage.py", "setup.py") or "test" in command.args[:1] or "--test" in command.args
    return script in written or bool(_SCRIPT.search(name) and not TEST_TASK.fullmatch(name) and not is_runner)


def script_run_by(command: Command) -> str:
    """The file that a command runs, from the workspace root, or else its program."""
    given = command.parsed.arguments
    is_interpreter = given.row.kind == "interpreter" or (given.program == "bun" and _SCRIPT.search(given.word(0)))
    word = given.word(0) if is_interpreter else given.words[0]
    return place_of(command, word) or word
