"""A recorded run, opened to be judged again."""

from collections.abc import Mapping
from pathlib import Path

from contractlang.engine.checks.runs import NOT_WATCHED, Pin, Run
from contractlang.evidence.transcripts import read_transcript
from contractlang.evidence.workspace.records import RecordedWorkspace
from contractlang.model.amendments import amended
from contractlang.model.checks import Program
from contractlang.model.errors import ContractError
from contractlang.model.observations import Request, RunFacts, Side
from contractlang.model.values import Unknown
from contractlang.recording.store.end_records import load_end
from contractlang.recording.store.executions import Executions
from contractlang.recording.store.jobs import Job, read_job
from contractlang.recording.store.objects import Objects
from contractlang.recording.workspace.registries import HostLookups


def open_recorded(folder: Path) -> Run:
    job, end, objects = read_job(folder), load_end(folder), Objects(folder)
    if end is None:
        advice = "in its workspace, run `contract check` with no run named"
        raise ContractError(f"{folder}: the job was started, but has not been checked yet", help=advice)
    events, handoff = end.events, end.handoff
    return Run(
        str(folder),
        facts=RunFacts(params=job.given(masked=True), interventions=dict(end.labels) or None, inherited=job.inherited),
        transcript=(lambda outputs: read_transcript(objects.path_of(events), outputs=outputs)) if events else None,
        handoff=(lambda: (objects.path_of(handoff[0]).read_bytes(), handoff[1])) if handoff else None,
        leftovers=NOT_WATCHED if end.leftovers is None else end.leftovers,
        workspace=RecordedWorkspace(end.workspace, lambda id, _: objects.find_or_masked(id)),
        executor=Executions(end.executions, objects, _not_recorded),
        has_pulled=end.has_pulled,
        git=end.git,
        began_in_git=job.commit is not None,
        lookups=HostLookups(found=end.hosts),
        own_paths=tuple(job.own_paths),
        warnings=tuple(end.warnings),
        folder=folder,
        settled=end.settled,
        pin=Pin(job.name, job.digest, job.contract, lambda: pinned_program(job), bool(job.amendments)),
    )


def pinned_program(job: Job) -> Program:
    return job.checks() or amended(compile_pinned(job), job.amendments)


def compile_pinned(job: Job) -> Program:
    from contractlang.engine.contracts.loading import compile_file
    from contractlang.engine.contracts.sources import FileSources

    return compile_file(next(iter(job.texts)), FileSources(job.texts))


def _not_recorded(request: Request, side: Side, variables: Mapping[str, str]) -> Unknown:
    what = "snapshot" if request.variable else "result of the command"
    return Unknown(f"the run holds no {what} of `{request.name}`", "a run recorded for this contract")
