"""What the guard's decisions rest on: the contract, the workspace as it was, and the record so far."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from contractlang.model.checks import Program
from contractlang.model.events import Transcript
from contractlang.model.observations import Change, File, Reading, Request, Side
from contractlang.model.tuples import NamedTuple
from contractlang.model.values import Unknown
from contractlang.patterns.paths import workspace_path
from contractlang.recording.store.jobs import Job
from contractlang.recording.store.journals import Journal
from contractlang.verdict.expressions.no_evidence import NoEvidence

if TYPE_CHECKING:
    from contractlang.evidence.workspace.ignore_rules import IgnoreRules
    from contractlang.model.protocols import Evidence
    from contractlang.model.records import GitState

ONLY_LOOKING = ("read", "search", "plan", "ask")


class Context(NamedTuple):
    """Without a `job`, a file counts as having been there at the start if it was when a call first named it."""

    program: Program
    given: dict[str, Any]
    root: str
    own_paths: Sequence[str]
    journal: Journal
    job: Job | None = None

    def was_there(self, path: str) -> bool:
        files = self.journal.files_at_start
        if self.job is None and path not in files:
            files[path] = os.path.lexists(os.path.join(self.root, path))
        return bool(files.get(path))

    def ignore_rules(self) -> "IgnoreRules":
        from contractlang.evidence.workspace.ignore_rules import IgnoreRules, ignore_file_in

        if self.job is None:
            from pathlib import Path

            return IgnoreRules(lambda path: ignore_file_in(Path(self.root), path))
        return IgnoreRules(self.journal.ignore_files.get)


def context_of(job: Job) -> Context:
    program = job.checks()
    if program is None:
        from contractlang.engine.checks.recorded import pinned_program

        program = pinned_program(job)
    spared = [*job.texts.values(), job.params]
    if job.sealed:
        # A check may have no other transcript than the guard's, and must find there what a rule looks for.
        from contractlang.verdict.expressions.nodes import reachable

        read = {
            program.params[node.value].name for node in reachable(program, program.all_checks) if node.op == "param"
        }
        spared += (str(value) for name, value in job.given().items() if name in read)
    context = Context(program, job.given(), job.root, job.own_paths, Journal(job.location, spared), job)
    with context.journal.locked():
        if "mark" not in context.journal.marks:
            _prepare(job, context)
    return context


def _prepare(job: Job, context: Context) -> None:
    """Works out once whatever takes the engine."""
    from contractlang.engine.jobs.open_jobs import OpenJob

    journal, opened = context.journal, OpenJob(job)
    seen = opened.look(keeps=False)
    journal.files_at_start.update(dict.fromkeys(seen.comparison.before.files, True))
    journal.ignore_files.update(opened.start.rules)
    journal.marks["mark"] = None if seen.differences else opened.mark()
    journal.drops_edits = not context.program.needs.arguments


class EvidenceSoFar(NoEvidence):
    """The run as if it ended now, for a `where` that looks beyond the call. No command is run for it."""

    def __init__(self, context: Context, transcript: Transcript) -> None:
        self._context = context
        self._transcript = transcript

    def transcript(self) -> Transcript:
        return self._transcript

    def read(self, request: Request, side: Side) -> Reading:
        return self._workspace.read(request, side)

    def files(self, glob: str, side: Side) -> list[File] | Unknown:
        return self._workspace.files(glob, side)

    def changes(self) -> list[Change] | Unknown:
        return self._workspace.changes()

    def fringe_changes(self, globs: Sequence[str], for_allow: bool) -> list[Change]:
        return self._workspace.fringe_changes(globs, for_allow)

    def git(self, side: Side) -> "GitState | Unknown":
        return self._workspace.git(side)

    def may_hold(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self._context.root, path))

    def files_behind(self, path: str) -> list[str]:
        root = os.path.realpath(self._context.root)
        found = workspace_path(os.path.realpath(os.path.join(root, path)), root)
        return [found] * (found != path)

    def hosts_behind(self, source: str, folder: str) -> list[str] | None:
        from pathlib import Path

        from contractlang.recording.workspace.registries import HostLookups

        return HostLookups(Path(self._context.root)).hosts(source, folder)

    @cached_property
    def _workspace(self) -> "Evidence":
        from pathlib import Path

        from contractlang.engine.checks.run_evidence import RunEvidence
        from contractlang.engine.checks.runs import Run
        from contractlang.engine.jobs.observing import observe
        from contractlang.engine.jobs.open_jobs import OpenJob
        from contractlang.evidence.workspace.folders import FolderPair

        if job := self._context.job:
            run: Run = observe(OpenJob(job).look(keeps=False), execute=False)
        else:
            run = Run(self._context.root, workspace=FolderPair(None, Path(self._context.root)))
        return RunEvidence(run, self._context.own_paths, {}, False)
