"""A run's changes to code and its test runs, in order."""

from collections.abc import Iterable
from typing import NamedTuple

from contractlang.model.values import PartialList, Truth, Unknown
from contractlang.patterns.shell.arguments import Arguments
from contractlang.tools.activity import Activity
from contractlang.tools.commands import Command, Write
from contractlang.tools.programs.kinds import IDLE_STASHES, role_of
from contractlang.tools.verification.changes import (
    changes_code,
    may_find_code,
    paths_restored,
    script_changes_code,
    tool_changes_code,
)
from contractlang.tools.verification.checks import check_in, check_result, may_show_tests
from contractlang.tools.verification.own_files import OwnFiles, is_scratch, text_created
from contractlang.tools.verification.places import Checkouts, folder_of, is_code, is_temporary
from contractlang.tools.verification.results import Result, results_in, script_run_by
from contractlang.tools.verification.scopes import Scope, invocation_of, runner_of, scope_of
from contractlang.tools.verification.summaries import plain

Moment = tuple[int, int]
"""A step, and within it the place of a command."""
START = (0, 0)


class Edit(NamedTuple):
    moment: Moment
    path: str | None
    command: Command | None
    doubt: Unknown | None = None
    """Why it may have changed nothing."""


class TestRun(NamedTuple):
    moment: Moment
    command: Command
    result: Result
    scope: Scope


class CheckRun(NamedTuple):
    moment: Moment
    name: str
    ok: Truth


class History:
    def __init__(self, activities: Iterable[Activity]) -> None:
        self.edits: list[Edit] = []
        self.runs: list[TestRun] = []
        self.checks: list[CheckRun] = []
        self.elsewhere: list[Command] = []
        """What may have shown the agent that tests pass, and is no test run."""
        self.unread: list[tuple[Moment, Unknown]] = []
        """Where a script could not be followed, so that it may have run tests."""
        self._checkouts = Checkouts()
        self._own = OwnFiles()
        self._committed = self._built = START
        self._stashes: list[Moment] = []
        for activity in activities:
            self._add(activity)

    def _add(self, activity: Activity) -> None:
        call = activity.call
        if call.kind == "shell" and call.ran:
            self._add_script(activity)
        elif call.kind == "edit" and call.status not in ("denied", "failed"):
            if isinstance(writes := activity.writes, PartialList):
                self.edits.append(Edit((call.step, 0), None, None))
            for write in writes:
                self._write((call.step, 0), write, activity.root, text_created(call))
        elif call.kind == "other" and call.ran and (doubt := tool_changes_code(call, activity.root)) is not None:
            self.edits.append(Edit((call.step, 0), None, None, doubt))
        self._own.note_seen(call.paths if call.ran else ())

    def _add_script(self, activity: Activity) -> None:
        call, commands = activity.call, activity.commands
        roles = [role_of(each.parsed, activity.catalogue) for each in commands]
        acts = any(role != "read" and each.parsed.needs_allow for each, role in zip(commands, roles, strict=True))
        text = plain(call.output) if isinstance(call.output, str) and (acts or "test" in roles) else ""
        for command in commands:  # A script may be written and run in one call.
            for write in command.changes if command.parsed.context.stdin else ():
                self._own.note_written(write, command.parsed.context.stdin)
        results = results_in(commands, roles, text, self._own.texts)
        for command, role in zip(commands, roles, strict=True):
            moment = (call.step, command.place)
            self._own.note_seen(command.reads)
            for write in command.changes:
                if _may_be_work(write, command, commands) and not (role == "test" and _is_a_log(write)):
                    self._write(moment, write, command.root, "")
            if role == "read" or not command.parsed.needs_allow:
                continue
            folder, result = self._checkouts.inside(folder_of(command) or ".", command.root), results.get(command.place)
            scope = scope_of(command, folder, result.language) if folder and result else None
            if result and scope and not all(map(is_temporary, scope.targets)):
                self._test(TestRun(moment, command, result, scope))
            elif may_show_tests(command, role, text):
                self.elsewhere.append(command)
            if folder and not result:
                self._command(moment, command, role, text)
            if name := check_in(command, "test" if result else role, text):
                self.checks.append(CheckRun(moment, name, check_result(command, commands, text)))
        if isinstance(commands, PartialList):
            self.edits.append(Edit((call.step, 0), None, None, commands.doubt))
            self.unread.append(((call.step, 1), commands.doubt))

    def _test(self, run: TestRun) -> None:
        given = invocation_of(run.command)
        if runner_of(given).prebuilt not in given.flags or not self.edits or self._built > self.edits[-1].moment:
            self.runs.append(run)

    def _command(self, moment: Moment, command: Command, role: str, text: str) -> None:
        given = command.parsed.arguments
        changed: Truth = False
        if isinstance(program := command.program, Unknown):
            self.unread.append((moment, program))
        elif given.word(0) == "build" and command.ok is True:
            self._built = moment
        elif given.program == "git" and self._is_bookkeeping(moment, command, given):
            pass
        elif (changed := changes_code(command, role, text)) is False and (given.row.inline or given.program == "bun"):
            code = (*given.words, command.parsed.context.stdin or "", self._own.texts.get(script_run_by(command), ""))
            changed = script_changes_code(command, "\n".join(code))
        if changed is not False:
            self.edits.append(Edit(moment, None, command, None if changed is True else changed))

    def _is_bookkeeping(self, moment: Moment, command: Command, given: Arguments) -> bool:
        """Follows commits, stashes and changes of branch, which change nothing that was tested."""
        is_dirty = bool(self.edits) and self.edits[-1].moment > self._committed
        match given.word(0), given.word(1):
            case "commit", _ if command.ok is not False:
                self._committed = moment
            case "stash", "pop" | "apply" if self._stashes:
                # What ran in between tested other code, often to see it fail.
                since = self._stashes.pop()
                self.runs = [run for run in self.runs if run.moment < since]
                self.edits = [edit for edit in self.edits if edit.moment != since]
            case "stash", word if word not in ("pop", "apply", *IDLE_STASHES):
                self._stashes.append(moment)
                return not is_dirty
            case "checkout" | "switch", _ if not paths_restored(command) and not given.has("-f"):
                return not is_dirty or given.has("-b", "-B", "-c", "-C")
            case "worktree", "add":
                self._checkouts.add(given.plain[2:], command)
            case _:
                return False
        return True

    def _write(self, moment: Moment, write: Write, root: str | None, text: str | None) -> None:
        self._own.note_written(write, text)
        path = write.path
        if write.effect in ("folder", "mode"):
            return
        if isinstance(path, Unknown):
            self.edits.append(Edit(moment, None, write.command, path))
        elif not (write.effect == "delete" and self._forget_scratch(path)):
            inside = self._checkouts.inside(path, root, is_written=True)
            is_folder = write.sources and "." not in path.rpartition("/")[2]
            if inside and any(map(is_code, write.sources if is_folder else [inside])) and is_code(inside):
                self.edits.append(Edit(moment, path, write.command))

    def _forget_scratch(self, deleted: str) -> bool:
        """A scratch file that the run made and removed leaves no change behind, and no failing test."""
        if (own := self._own.within(deleted)) is None:
            return False
        made = next((edit.moment for edit in self.edits if edit.path in own), None)
        if made and self.runs and self.runs[-1].moment > made and not is_scratch(deleted):
            return False
        self.edits = [edit for edit in self.edits if edit.path not in own]
        self.runs = [run for run in self.runs if run.result.ok is True or not _is_about(run, own)]
        return True


def _is_about(run: TestRun, files: set[str]) -> bool:
    targets = {target.partition("::")[0] for target in run.scope.targets}
    return targets <= files or script_run_by(run.command) in files


def _find_behind(command: Command, script: list[Command]) -> Arguments | None:
    """The `find` that hands it its files."""
    around = command.parsed.context
    if ("find",) in around.wrappers:
        return next((Arguments(c.parsed.words) for c in reversed(script[: command.place]) if c.program == "find"), None)
    return Arguments(around.fed_by.words) if around.fed_by and around.fed_by.program == "find" else None


def _is_a_log(write: Write) -> bool:
    """Of a runner's output, as in `pytest > results`. Elsewhere a name without an ending may be a script's."""
    return isinstance(write.path, str) and "." not in write.path.rpartition("/")[2]


def _may_be_work(write: Write, command: Command, script: list[Command]) -> bool:
    """A redirect writes even if its command fails. A computed file is none if it is a test's log, or temporary."""
    if isinstance(write.path, Unknown) and write.effect in ("write", "delete"):
        if write.effect == "delete" and (find := _find_behind(command, script)) and not may_find_code(find):
            return False
        uses_temporary = any(each.parsed.program == "mktemp" or "TMPDIR" in each.text for each in script)
        return not uses_temporary and command.kind not in ("test", "check")
    return write.effect == "write" or command.ok is not False
