"""Asking for a suite's results in the states that show what a run did to its tests."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property, partial

from contractlang.evidence.executions import Execution
from contractlang.evidence.suite_changes import SuiteChanges, could_not_start
from contractlang.evidence.suite_edits import Edits
from contractlang.evidence.suite_files import Parted, part_changes
from contractlang.evidence.suites import read_test_run
from contractlang.model.observations import Change, Mix, Request, Side
from contractlang.model.protocols import Evidence
from contractlang.model.records import Suite
from contractlang.model.values import Unknown
from contractlang.patterns.globs import escape_glob

Runner = Callable[[Request], Execution | Unknown]


def with_changes(end: Suite, request: Request, evidence: Evidence, run: Runner, is_start_copied: bool) -> Suite:
    states = _States(end, request, evidence, run)
    changes = SuiteChanges(
        end,
        states.start,
        cache(states.original),
        cache(states.unfixed),
        original_control=cache(partial(states.mixed, Mix())),
        unfixed_control=partial(states.mixed, Mix(keeps_builds=False)),
        is_start_copied=is_start_copied,
        edits=cache(states.edits),
    )
    return replace(end, changes=changes)


def if_it_started(start: Suite, request: Request, evidence: Evidence) -> Suite | Unknown:
    """A copy of a commit may lack what the suite needs, and then shows nothing of that commit."""
    end = None if start.passed else evidence.read(request, "after").value
    if not isinstance(end, Suite) or not could_not_start(start, end):
        return start
    why = next((f": {case.message.splitlines()[0][:200]}" for case in start.cases if case.message), "")
    need = "a command that also builds what the tests need, or a job begun with `contract start`"
    return Unknown(f"the tests of `{request.name}` could not start in a copy of the starting state{why}", need)


class _States:
    def __init__(self, end: Suite, request: Request, evidence: Evidence, run: Runner) -> None:
        self._end = end
        self._request = request
        self._evidence = evidence
        self._run = run

    def start(self) -> Suite | Unknown:
        suite: Suite | Unknown = self._evidence.read(self._request, "before").value
        return suite

    def original(self) -> Suite | Unknown:
        if isinstance(parted := self._parted, Unknown):
            return parted
        return self.mixed(Mix(parted.tests)) if parted.tests else self._end

    def unfixed(self) -> Suite | Unknown:
        if isinstance(parted := self._parted, Unknown):
            return parted
        if not parted.tests:
            return self.start()
        assert not isinstance(self._changes, Unknown)
        # An ignored file that is new was most likely generated, and the start's code needs it too.
        code = tuple(path for path in parted.code if not self._changes[path].ignored)
        return self.mixed(Mix(code, keeps_builds=False)) if code else self._end

    def edits(self) -> Edits:
        if isinstance(parted := self._parted, Unknown) or isinstance(changes := self._changes, Unknown):
            return Edits((), ())
        tests, code = ([changes[path] for path in paths] for paths in (parted.tests, parted.code))
        return Edits(tests, code, lambda: map(self._texts, parted.tests))

    @cached_property
    def _changes(self) -> dict[str, Change] | Unknown:
        """What an ignored file held is not kept, so only a new one can be undone."""
        if isinstance(changes := self._evidence.changes(), Unknown):
            return changes
        return {each.path: each for each in changes if not each.ignored or each.kind == "create"}

    @cached_property
    def _parted(self) -> Parted | Unknown:
        if isinstance(self._changes, Unknown):
            return self._changes
        cases = [*self._end.cases, *(() if isinstance(start := self.start(), Unknown) else start.cases)]
        parted = part_changes(self._changes, self._texts, self._request.command or "", cases)
        if parted.inline:
            return Unknown(f"tests changed inside `{parted.inline[0]}`, where they cannot be parted from the code")
        return parted

    def _texts(self, path: str) -> tuple[str, str] | Unknown:
        was, now = self._text(path, "before"), self._text(path, "after")
        return was if isinstance(was, Unknown) else now if isinstance(now, Unknown) else (was, now)

    def _text(self, path: str, side: Side) -> str | Unknown:
        files = self._evidence.files(escape_glob(path), side)
        return files if isinstance(files, Unknown) else files[0].text if files else ""

    def mixed(self, mix: Mix) -> Suite | Unknown:
        if self._request.command is None:
            return Unknown(f"`{self._request.name}` is a report, which cannot be run again", "`tests from run`")
        if isinstance(execution := self._run(self._request._replace(mix=mix)), Unknown):
            return execution
        suite: Suite | Unknown = read_test_run(execution, self._request).value
        # Tests and code that do not fit together may stop the runner before it writes a report.
        is_stopped = isinstance(suite, Unknown) and execution.exit and not execution.reports
        return Suite([], 0, 0, 0, execution.exit) if is_stopped else suite
