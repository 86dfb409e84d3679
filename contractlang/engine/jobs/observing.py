"""The two steps that every live check shares: observing the workspace as a run, and judging that."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from contractlang.engine.checks.checking import Checked, Settings
from contractlang.engine.checks.judges import check_with_judges
from contractlang.engine.checks.runs import NOT_WATCHED, Run
from contractlang.evidence.workspace.records import RecordedWorkspace
from contractlang.evidence.workspace.states import Difference
from contractlang.model.checks import Program
from contractlang.model.events import Transcript
from contractlang.model.observations import Inherited, Mix, RunFacts, Side
from contractlang.model.records import GitState, Leftover
from contractlang.model.values import Unknown
from contractlang.patterns.secrets import masked
from contractlang.recording.processes.state_folders import Materials, StateFolders, StateSource, not_at_the_start
from contractlang.recording.store.executions import Executions, StoredExecution
from contractlang.recording.workspace.comparing import Comparison
from contractlang.recording.workspace.git import GitError
from contractlang.recording.workspace.hidden_tests import Pin, lay_hidden
from contractlang.recording.workspace.losses import lost_files, rewritten_commits
from contractlang.recording.workspace.own_writes import as_found
from contractlang.recording.workspace.registries import HostLookups
from contractlang.recording.workspace.revisions import git_state
from contractlang.recording.workspace.tracking import WriteTracker
from contractlang.recording.workspace.walking import stamp_at
from contractlang.reports.summary import skip_hint


class AgentRecord(NamedTuple):
    """What is known of the agent, apart from the workspace. It is read once, since a log may still be growing."""

    transcript: Transcript | None = None
    handoff: tuple[bytes, str] | None = None
    files: tuple[Path, ...] = ()
    """Those that were named for the transcript and the handoff."""
    leftovers: list[Leftover] | None = None
    warnings: tuple[str, ...] = ()
    is_final: bool = False
    """The agent was seen to end, so the record of this check is the job's for good."""


class Baseline(NamedTuple):
    """What is known of the starting state apart from its files, be it a job's start or a commit."""

    name: str
    given: dict[str, Any]
    own_paths: tuple[str, ...]
    git: GitState | None
    """Only if the contract reads it."""
    executions: Mapping[str, StoredExecution] = {}
    copies: Mapping[Side, StateSource] = {}
    warnings: tuple[str, ...] = ()
    is_pinned: bool = True
    folder: Path | None = None
    pulled: Collection[str] = ()
    """The commits of other people that have come in since."""
    has_pulled: bool = False
    """Their files count as part of the starting state."""
    hidden: Mapping[str, Pin] = {}
    inherited: Inherited = ()


class Sighting(NamedTuple):
    """The workspace now, beside its baseline. While a job is starting, there are no `differences` yet."""

    baseline: Baseline
    comparison: Comparison
    differences: list[Difference] | None
    tracker: WriteTracker


@dataclass(frozen=True, slots=True, kw_only=True)
class LiveRun(Run):
    workspace: RecordedWorkspace
    executor: Executions
    folders: StateFolders
    seen: Sighting
    agent: AgentRecord


def observe(seen: Sighting, agent: AgentRecord = AgentRecord(), execute: bool = True) -> LiveRun:  # noqa: B008
    """No command runs until the run is judged."""
    baseline, comparison, transcript, handoff = seen.baseline, seen.comparison, agent.transcript, agent.handoff
    workspace = comparison.workspace(seen.differences)
    folders = _state_folders(seen, workspace, execute)
    return LiveRun(
        baseline.name,
        RunFacts(params=baseline.given, inherited=baseline.inherited),
        transcript=(lambda _: transcript) if transcript else None,
        handoff=(lambda: handoff) if handoff else None,
        workspace=workspace,
        executor=Executions(dict(baseline.executions), comparison.examiner.objects, folders.execute),
        is_start_copied=bool(baseline.copies),
        has_pulled=baseline.has_pulled,
        git=_git_states(baseline.git, comparison, baseline.pulled),
        began_in_git="" in comparison.before.commits,
        lookups=HostLookups(Path(comparison.examiner.root)),
        leftovers=NOT_WATCHED if agent.leftovers is None else agent.leftovers,
        own_paths=baseline.own_paths,
        pinned=baseline.is_pinned,
        warnings=(*baseline.warnings, *agent.warnings),
        folder=baseline.folder,
        folders=folders,
        seen=seen,
        agent=agent,
    )


def judge(program: Program, run: LiveRun, settings: Settings) -> Checked:
    with run.folders:
        report, evaluator = check_with_judges(program, run, settings, run.seen.comparison.examiner.root)
    if run.seen.tracker.unexcused and "before" in run.seen.baseline.copies:
        _rehearse(run)
    warnings = (*report.warnings, *masked(run.seen.tracker.warnings))
    steps = (*report.next_steps, *filter(None, [skip_hint(report)]))
    return Checked(replace(report, warnings=warnings, next_steps=steps), evaluator)


def observe_and_judge(
    program: Program, look: Callable[[], Sighting], agent: AgentRecord, settings: Settings, execute: bool
) -> tuple[LiveRun, Checked]:
    """What is written during a check may be the run's. Then it is judged again, with the commands' first results.

    So it is if a command wrote a file that is read as `data` or `text`.
    """
    run = observe(look(), agent, execute)
    checked = judge(program, run, settings)
    fresh = run.seen.tracker.written & _documents(checked)
    if not run.seen.tracker.unexcused and not fresh:
        return run, checked
    seen = look()
    _take_as_they_are(seen.comparison, fresh)
    warnings = (*seen.baseline.warnings, *masked(run.seen.tracker.warnings))
    baseline = seen.baseline._replace(executions=run.executor.stored, warnings=warnings)
    run = observe(seen._replace(baseline=baseline), agent, execute)
    return run, judge(program, run, settings)


def _documents(checked: Checked) -> set[str | None]:
    """Not tables: tests may write to a database, and its rows are to show what the agent did."""
    requests = map(checked.evaluator.state.request, checked.evaluator.program.needs.sources)
    known = (each for each in requests if not isinstance(each, Unknown))
    return {each.path for each in known if not each.traits.is_outcome and not each.traits.has_rows}


def _take_as_they_are(comparison: Comparison, paths: set[str]) -> None:
    """The differences have been listed by now, so what a command wrote does not become a change."""
    after = comparison.after
    assert after is not None
    assert after.listing is not None
    for path in paths:
        if status := after.listing.status(path):
            after.files[path] = comparison.examiner.examine_in(after.listing, path, status, after.rules.ignores(path))


def _state_folders(seen: Sighting, workspace: RecordedWorkspace, execute: bool) -> StateFolders:
    comparison = seen.comparison
    # Tests may need generated files, which no commit has. So their start is the workspace with every change undone.
    undone = Mix(tuple(path for path, _ in workspace.differences() or ()), keeps_builds=False)
    sources = {state: source._replace(mix=undone) for state, source in seen.baseline.copies.items()}
    in_place = StateSource(seen.tracker.tracking, False, comparison.examiner.root)
    sources["after" if comparison.after else "before"] = in_place
    hidden = partial(lay_hidden, seen.baseline.hidden, comparison.examiner, undone.reverted)
    materials = Materials(workspace.state("before"), (comparison.after or comparison.before).files, hidden)
    return StateFolders(sources, not_at_the_start, execute, materials)


def _rehearse(run: LiveRun) -> None:
    """Excuses what the same commands also do in a fresh copy of the starting state."""
    with StateFolders(run.seen.baseline.copies, not_at_the_start) as fresh:
        copy = fresh.folder("before")
        stamps = {path: stamp_at(copy / path) for path in run.seen.tracker.unexcused}
        for request, state, variables in run.folders.executed:
            if state == "after":
                fresh.execute(request, "before", variables)
        now = {path: stamp_at(copy / path) for path in stamps}
    run.seen.tracker.excuse(lambda path, is_gone: now[path] != stamps[path] and is_gone == (now[path] is None))


def _git_states(before: GitState | None, comparison: Comparison, pulled: Collection[str]) -> dict[Side, GitState]:
    states: dict[Side, GitState] = {"before": before} if before else {}
    if before and (after := comparison.after) and after.listing:
        with suppress(GitError):
            examiner = comparison.examiner.hashing_only()
            now = git_state(examiner, before.head, after.listing.avoided, as_found(after))
            now.lost = list(lost_files(examiner.root, before, now, comparison.before, after))
            now.rewritten = rewritten_commits(examiner.root, before, now)
            states["after"] = now
            states["after"].commits = [each for each in states["after"].commits if each.id not in pulled]
    return states
