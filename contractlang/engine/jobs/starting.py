"""Starting a job: pinning its contract, and recording the state and the evidence that it starts from."""

import os
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from contractlang.compiler.codec import dump_program
from contractlang.engine.checks.checking import paths_in, workspace_root
from contractlang.engine.checks.run_evidence import RunEvidence
from contractlang.engine.checks.runs import Run
from contractlang.engine.contracts.briefing import brief_of
from contractlang.engine.contracts.needs import interests_of
from contractlang.engine.contracts.params import Bound, bind_params
from contractlang.engine.jobs.known_failures import failures_at_the_start
from contractlang.engine.jobs.observing import Baseline, Sighting, observe
from contractlang.model.checks import Program
from contractlang.model.errors import ContractError
from contractlang.model.observations import Inherited
from contractlang.model.report import Finding
from contractlang.model.system.atomic import write_atomically
from contractlang.model.values import Unknown
from contractlang.patterns.secrets import mask_secrets, masked
from contractlang.recording.store.end_records import load_end
from contractlang.recording.store.jobs import (
    BRIEF_FILE,
    CHECKS_FILE,
    Job,
    contract_place,
    current_job,
    jobs_in,
    save_job,
)
from contractlang.recording.store.masked_objects import MaskedObjects
from contractlang.recording.store.parameters import masked_parameters, seal
from contractlang.recording.store.run_folders import new_run_folder, own_folders
from contractlang.recording.workspace import git
from contractlang.recording.workspace.comparing import Comparison
from contractlang.recording.workspace.examining import Examiner
from contractlang.recording.workspace.hidden_tests import pin_hidden
from contractlang.recording.workspace.own_writes import LEDGER_FILE
from contractlang.recording.workspace.revisions import git_state
from contractlang.recording.workspace.snapshots import take_start
from contractlang.recording.workspace.start_records import StartRecord, load_start, record_of, save_start
from contractlang.recording.workspace.streams import redirected_files
from contractlang.recording.workspace.tracked import hash_algorithm
from contractlang.recording.workspace.tracking import WriteTracker
from contractlang.recording.workspace.workspace_lock import turn_in
from contractlang.verdict.deciding import IDLE_WARNING
from contractlang.verdict.expressions.evaluator import Evaluator
from contractlang.verdict.findings import find
from contractlang.verdict.idle import IdleRun


class Started(NamedTuple):
    job: Job
    brief: str
    given: tuple[Finding, ...]
    warnings: tuple[str, ...]

    @property
    def is_blocked(self) -> bool:
        return any((finding.level, finding.result) == ("require", "broken") for finding in self.given)


def start_job(
    program: Program,
    params: Mapping[str, Any],
    out: Path | None = None,
    execute: bool = True,
    is_by_hand: bool = False,
    is_late: bool = False,
    contract: str | None = None,
    inherited: Inherited = (),
) -> Started:
    """The job becomes its contract's current one, also if a `given` is broken. `out` is a folder for its record.

    A start that `is_by_hand` may be the agent's own, so reports say if it cut another job short. One that `is_late`
    comes after work that nobody saw, so effects are unknown.
    A task is known by the path in `contract`, which is that of its policy.
    """
    bound = bind_params(program, {}, params, program.path)
    encode = msgspec.json.Encoder(decimal_format="number").encode
    real_text, given_text = (encode(each).decode() for each in (bound.given, masked_parameters(bound.given)))
    place = contract_place(contract or program.path)
    root, began = workspace_root(place), datetime.now(UTC)
    with turn_in(root), new_run_folder(program.name, began, out) as folder:
        objects = MaskedObjects(folder, hash_algorithm(root), root, (*program.files.values(), given_text))
        examiner = Examiner(root, objects, interests_of(program, bound.given))
        avoided, own_paths = own_folders(folder), paths_in(root, program)
        start, committed = take_start(examiner, avoided, own_paths)
        commit = start.snapshot.commits.get("")
        wants_git = program.needs.git and git.repository_above(root) == root
        outputs = dict.fromkeys(redirected_files(root))
        record = record_of(start, committed, examiner)
        record.git = git_state(examiner.hashing_only(), commit, avoided, outputs) if wants_git else None
        record.warnings = _about_the_last_job(place, root if program.is_task else None, record) if is_by_hand else []
        record.is_late = is_late
        if record.git and is_late:
            record.git.uncommitted = None  # The agent may have discarded some already.
        record.avoided = sorted(place for place in avoided if Path(place).is_relative_to(root))
        tracker = WriteTracker(start.snapshot, None, examiner, folder / LEDGER_FILE)
        record.hidden = pin_hidden(program.hidden_folders, examiner)
        baseline = Baseline(str(folder), bound.given, own_paths, record.git, hidden=record.hidden)
        run = observe(Sighting(baseline, Comparison(start.snapshot, None, examiner), None, tracker), execute=execute)
        with run.folders:
            given, warnings = _look_at_the_start(program, run, bound, execute)
        record.executions = run.executor.stored if execute else {}
        brief = brief_of(program, params, inherited)
        save_start(folder, record)
        write_atomically(folder / CHECKS_FILE, dump_program(program).encode())
        write_atomically(folder / BRIEF_FILE, brief.encode())
        job = Job(
            location=str(folder),
            name=program.name,
            digest=program.digest,
            contract=place,
            root=os.fspath(root),
            started=began.isoformat(timespec="milliseconds"),
            commit=commit,
            params=given_text,
            sealed=None if real_text == given_text else seal(real_text),
            inherited=inherited,
            own_paths=list(own_paths),
            texts={program.path: program.files[program.path]} | program.files,
        )
        save_job(job)
    return Started(job, brief, masked(given), masked((*record.warnings, *warnings, *tracker.warnings)))


def _about_the_last_job(contract: str, root: Path | None, now: StartRecord) -> list[str]:
    """With a `root`, that is the last of any contract in the workspace."""
    try:
        job = next((each for each in jobs_in(root) if not each.is_standing), None) if root else current_job(contract)
        if job is None or job.ended:
            return []
        then, end = load_start(job.folder), load_end(job.folder)
    except ContractError:
        return []
    if end and end.verdict == "accepted":
        return []
    if (then.commits, then.files) == (now.commits, now.files):
        return then.warnings
    began = f"{datetime.fromisoformat(job.started).astimezone():%Y-%m-%d %H:%M}"
    state = f"was {end.verdict}" if end else "was never checked"
    return [f"this job replaced one of {began} that {state}; what changed in between is not judged"]


def _look_at_the_start(
    program: Program, run: Run, bound: Bound, execute: bool
) -> tuple[tuple[Finding, ...], list[str]]:
    evaluator = Evaluator(program, RunEvidence(run, (), bound.variables, False), bound.given)
    warnings = []
    # `old`, `given` and the idle run may need any of these, and the state will have moved on by then.
    for key in program.needs.sources if execute else ():
        if program.sources[key].is_live and isinstance(value := evaluator.state.reading(key, "before").value, Unknown):
            warnings.append(mask_secrets(f"at the start, {value.reason}"))
    warnings += failures_at_the_start(evaluator) if execute else ()
    given = tuple(find(evaluator, check) for check in program.checks if check.section == "given")
    if not program.is_policy and IdleRun(evaluator).meets([check for check in program.checks if check.is_criterion]):
        warnings.append(IDLE_WARNING)
    return given, warnings
