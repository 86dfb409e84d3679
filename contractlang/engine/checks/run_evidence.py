"""A run's parts behind the `Evidence` protocol. Each is read once, and only if a check asks."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial

from contractlang.engine.checks.runs import NO_TRANSCRIPT, Run
from contractlang.evidence.executions import Execution
from contractlang.evidence.handoffs import handoff_in_message, parse_handoff
from contractlang.evidence.joining import CLOCK
from contractlang.evidence.readings import read_execution, read_file
from contractlang.evidence.text import Unreadable
from contractlang.evidence.workspace.changes import changes_between, fringe_changes, unshown
from contractlang.evidence.workspace.contents import read_bytes, text_of
from contractlang.evidence.workspace.linked_paths import through_links
from contractlang.evidence.workspace.staleness import stale_by_transcript
from contractlang.evidence.workspace.states import Difference, NotRecordedError, State
from contractlang.evidence.workspace.tampering import tampering
from contractlang.model.databases import Database
from contractlang.model.events import MAIN_AGENT, Message, Transcript
from contractlang.model.observations import (
    HANDOFF_FILES,
    Change,
    File,
    InvalidHandoff,
    Mix,
    Reading,
    Request,
    RunFacts,
    Side,
    Witness,
)
from contractlang.model.records import GitState, Handoff, Leftover, Suite
from contractlang.model.values import Table, Unknown
from contractlang.tools.catalogue import BUILT_IN, Catalogue

_NO_STATE = {
    "before": Unknown("the starting state was not recorded", "a `before/` folder in the run, or `contract start`"),
    "after": Unknown("the final state was not recorded", "an `after/` folder in the run, or `--after`"),
}
_NO_GIT = Unknown(
    "the state of git was not recorded", "a run begun with `contract start` in a git repository", "no_repository"
)
_GIT_UNSEEN = Unknown("the state of git was not recorded", "a job started with this contract, and its repository")


class RunEvidence:
    def __init__(
        self,
        run: Run,
        own_paths: Sequence[str],
        variables: Mapping[str, str],
        with_outputs: bool,
        catalogue: Catalogue = BUILT_IN,
    ) -> None:
        self._catalogue = catalogue
        self._run = run
        self._own_paths = own_paths
        self._variables = variables
        self._with_outputs = with_outputs
        self._readings: dict[tuple[str, Side], Reading] = {}
        self._files: dict[tuple[str, Side], list[File]] = {}

    def facts(self) -> RunFacts:
        return self._run.facts

    def transcript(self) -> Transcript | Unknown:
        return self._transcript

    def handoff(self) -> Handoff | InvalidHandoff | None:
        return self._handoff

    def handoff_in(self, message: str) -> Handoff | InvalidHandoff | None:
        return handoff_in_message(message)

    def has_starting_state(self) -> bool:
        return self._run.workspace.state("before") is not None

    def read(self, request: Request, side: Side) -> Reading:
        key = repr(request)
        if (key, side) not in self._readings:
            other = self._readings.get((key, "after" if side == "before" else "before"))
            like = other.value if other and isinstance(other.value, Table) else None
            self._readings[key, side] = self._in_context(self._read(request, side, like), request, side)
        return self._readings[key, side]

    def files(self, glob: str, side: Side) -> list[File] | Unknown:
        state = self._run.workspace.state(side)
        if state is None:
            return _NO_STATE[side]
        if (glob, side) not in self._files:
            try:
                entries = [(path, state.entry(path)) for path in state.matching(glob)]
            except NotRecordedError as error:
                return Unknown(str(error), "a run recorded for this contract")
            self._files[glob, side] = [
                File(path, entry.size, partial(text_of, state, path), state.is_ignored(path))
                for path, entry in entries
                if entry
            ]
        return self._files[glob, side]

    def changes(self) -> list[Change] | Unknown:
        return self._changes

    def fringe_changes(self, globs: Sequence[str], for_allow: bool) -> list[Change]:
        if isinstance(self._compared, Unknown):
            return []
        fringe = self._run.workspace.fringe([glob.removeprefix("./") for glob in globs])
        return fringe_changes(*self._compared[:2], [each for each in fringe if each.meets_allow or not for_allow])

    def unshown_changes(self, path: str, tables: Sequence[Request]) -> list[str] | Unknown:
        return self._compared if isinstance(self._compared, Unknown) else unshown(*self._compared[:2], path, tables)

    def tampering(self) -> list[Witness] | Unknown | None:
        return None if isinstance(self._compared, Unknown) else tampering(*self._compared, self._own_paths)

    def own_paths(self) -> Sequence[str]:
        return self._own_paths

    def git(self, side: Side) -> GitState | Unknown:
        return self._run.git.get(side, _GIT_UNSEEN if self._run.git or self._run.began_in_git else _NO_GIT)

    def may_hold(self, path: str) -> bool:
        return True

    def files_behind(self, path: str) -> list[str]:
        states = (self._run.workspace.state("before"), self._run.workspace.state("after"))
        return sorted({through_links(state, path) for state in states if state is not None} - {path})

    def hosts_behind(self, source: str, folder: str) -> list[str] | None:
        return self._run.lookups.hosts(source, folder)

    def leftovers(self) -> list[Leftover] | Unknown:
        return self._run.leftovers

    def observed(self) -> list[str]:
        has_events = not isinstance(self._transcript, Unknown) and self._transcript.format != CLOCK
        parts = {"transcript": has_events, "handoff": self._handoff is not None}
        return self._run.workspace.observed() + [name for name, is_there in parts.items() if is_there]

    @cached_property
    def _transcript(self) -> Transcript | Unknown:
        return self._run.transcript(self._with_outputs) if self._run.transcript else NO_TRANSCRIPT

    @cached_property
    def _compared(self) -> tuple[State, State, list[Difference]] | Unknown:
        workspace = self._run.workspace
        before, after, differences = workspace.state("before"), workspace.state("after"), workspace.differences()
        if before is None or after is None or differences is None:
            return _NO_STATE["before" if before is None else "after"]
        return before, after, differences

    @cached_property
    def _changes(self) -> list[Change] | Unknown:
        return self._compared if isinstance(self._compared, Unknown) else changes_between(*self._compared)

    def _was_written(self, path: str) -> bool:
        """Without a starting state, a file that is there may be the run's."""
        return isinstance(self._compared, Unknown) or any(path == changed for changed, _ in self._compared[2])

    @cached_property
    def _handoff(self) -> Handoff | InvalidHandoff | None:
        if self._run.handoff:
            return parse_handoff(*self._run.handoff())
        return find_handoff(self._transcript, MAIN_AGENT, self._run.workspace.state("after"), self._was_written)

    def _in_context(self, reading: Reading, request: Request, side: Side) -> Reading:
        """A suite's results are read beside those of its other states, and a database beside its start."""
        if side == "after" and request.is_live and isinstance(now := reading.value, Database):
            was = self.read(request, "before").value
            if isinstance(was, Database) and now.is_other_than(was):
                cause = f"`${request.variable}` names another database than it did at the start"
                return Reading(Unknown(cause, "the address that `contract start` was given"))
        if not isinstance(suite := reading.value, Suite):
            return reading
        from contractlang.engine.checks.suite_states import if_it_started, with_changes

        is_copied = (self._run.is_start_copied or self._run.has_pulled) and request.command is not None
        if side == "before":
            return Reading(if_it_started(suite, request, self)) if is_copied else reading
        execute = self._run.executor
        return Reading(with_changes(suite, request, self, lambda mix: execute(mix, side, self._variables), is_copied))

    def _execute(self, request: Request, side: Side) -> Execution | Unknown:
        if side == "before" and request.kind == "tests" and self._run.has_pulled:
            if isinstance(changes := self._changes, Unknown):
                return changes
            undone = Mix(tuple(each.path for each in changes if not each.ignored), keeps_builds=False)
            request, side = request._replace(mix=undone), "after"
        return self._run.executor(request, side, self._variables)

    def _read(self, request: Request, side: Side, like: Table | None) -> Reading:
        if side == "after" and request.name in self._run.values:
            return Reading(self._run.values[request.name])
        if request.is_live:
            execution = self._execute(request, side)
            return Reading(execution) if isinstance(execution, Unknown) else read_execution(execution, request, like)
        state = self._run.workspace.state(side)
        if state is None:
            return Reading(_NO_STATE[side])
        assert request.path is not None
        files = self.files(request.path, side)
        if isinstance(files, Unknown):
            return Reading(files)
        if request.kind == "tests":
            return self._read_reports(state, request.path, [file.path for file in files], side)
        if request.traits.has_rows and side == "before" and not files and _is_absent(state, request.path):
            from contractlang.evidence.tables import empty_table

            is_whole = request.traits.has_tables
            return Reading(Database(request.name, {}, (), request.path) if is_whole else empty_table(request, like))
        return read_file(state, request, like)

    def _read_reports(self, state: State, glob: str, paths: list[str], side: Side) -> Reading:
        from contractlang.evidence.suites import read_reports

        need = "a report from a test run after the last change, or `tests from run`"
        if not paths:
            return Reading(Unknown(f"there is no test report at `{glob}`" + " at the start" * (side == "before"), need))
        if side == "after" and (why := self._staleness(paths)):
            return Reading(Unknown(f"the test report is stale: {why}", need))
        return read_reports(state, paths)

    def _staleness(self, reports: list[str]) -> str | None:
        for path in reports:
            if self._is_as_at_the_start(path):
                return f"`{path}` has not changed since the start"
            if self._run.workspace.is_outdated(path):
                return f"`{path}` is older than a changed file"
        transcript = self._transcript
        return None if isinstance(transcript, Unknown) else stale_by_transcript(transcript, reports, self._catalogue)

    def _is_as_at_the_start(self, path: str) -> bool:
        """Compares content, since a report often lies in a build folder that is not searched for changes."""
        if isinstance(self._compared, Unknown):
            return False
        before, after, _ = self._compared
        try:
            if before.entry(path) is None:
                return False
        except NotRecordedError:
            return False  # No commit holds an ignored report, so only its age can tell.
        try:
            return read_bytes(before, path) == read_bytes(after, path)
        except (Unreadable, NotRecordedError):
            return not self._was_written(path)


def find_handoff(
    transcript: Transcript | Unknown, agent: str, after: State | None, was_written: Callable[[str], bool]
) -> Handoff | InvalidHandoff | None:
    """In a file that the run wrote, or else in the agent's last message."""
    for name in HANDOFF_FILES:
        if after and was_written(name) and after.entry(name):
            try:
                return parse_handoff(read_bytes(after, name), name)
            except (Unreadable, NotRecordedError) as error:
                return InvalidHandoff(name, (str(error),))
    events = () if isinstance(transcript, Unknown) else reversed(transcript.events)
    own = (each for each in events if isinstance(each, Message) and (each.role, each.agent) == ("agent", agent))
    return next((handoff_in_message(message.text) for message in own), None)


def _is_absent(state: State, path: str) -> bool:
    try:
        return state.entry(path) is None
    except NotRecordedError:
        return False
