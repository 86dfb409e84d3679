"""The person's amendments to a job that is under way. Each keeps the starting state."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from contractlang.compiler.codec import dump_program
from contractlang.engine.checks.checking import paths_in
from contractlang.engine.contracts.briefing import brief_of
from contractlang.engine.contracts.loading import compile_file
from contractlang.engine.contracts.params import bind_params
from contractlang.engine.contracts.sources import FileSources
from contractlang.engine.jobs.observing import Sighting
from contractlang.engine.jobs.open_jobs import OpenJob
from contractlang.engine.jobs.tasks import with_contents
from contractlang.model.checks import TASK_FILE, AllowEffects, Amendment, Program
from contractlang.model.errors import ContractError
from contractlang.model.suggest import did_you_mean
from contractlang.model.system.atomic import write_atomically
from contractlang.recording.store.job_events import append_amendment
from contractlang.recording.store.jobs import BRIEF_FILE, CHECKS_FILE, Job, contract_place
from contractlang.recording.store.journals import JOURNAL_FILE, Journal
from contractlang.recording.workspace.others_work import mark_of
from contractlang.recording.workspace.workspace_lock import turn_in
from contractlang.verdict.findings import OWN_FILES
from contractlang.verdict.parts.shares import names_type
from contractlang.verdict.parts.subagents import type_in
from contractlang.verdict.rules.open_items import CARRIED_OVER


class Wishes(NamedTuple):
    """With none of the three, the edited contract is pinned."""

    why: str
    mine: Sequence[Path] = ()
    waive: Sequence[str] = ()
    allow: Sequence[str] = ()


def amend_job(stored: Job, wishes: Wishes) -> list[Amendment]:
    """Nothing is appended unless all can be."""
    if not (why := " ".join(wishes.why.split())):
        raise ContractError("`--why` is empty", help="every report of the job will give this reason")
    with turn_in(Path(stored.root)):
        job = OpenJob(stored)
        allowed = [with_contents(glob, job.root) for glob in wishes.allow]
        made = [*waivers(job.program, wishes.waive, why), *_widenings(job.program, allowed, why)]
        made += _marks(job, wishes.mine, why)
        edited = None if made else _edited_contract(job)
        made += [_pinning(job, edited, why)] if edited else []
        is_delegated = os.environ.get("CONTRACT_BRIEF") == str(stored.folder / BRIEF_FILE)
        for amendment in made:
            append_amendment(stored, amendment._replace(by_agent=is_delegated))
        if edited:
            write_atomically(stored.folder / CHECKS_FILE, dump_program(edited).encode())
            write_atomically(
                stored.folder / BRIEF_FILE, brief_of(edited, job.bound.given, job.stored.inherited).encode()
            )
            _move_guard_states(stored, job.program, edited)
    return made


def waivable(program: Program) -> list[str]:
    return list(dict.fromkeys([*(check.label for check in program.checks), OWN_FILES, CARRIED_OVER]))


def waivers(program: Program, labels: Iterable[str], why: str) -> Iterator[Amendment]:
    for label in dict.fromkeys(labels):
        if label not in (known := waivable(program)) and not _is_of_a_part(label, program):
            advice = "give the label as the report shows it; `--verbose` lists every check"
            raise ContractError(f"no check has the label `{label}`{did_you_mean(label, known)}", help=advice)
        yield Amendment("waive", label, why)


def _is_of_a_part(label: str, program: Program) -> bool:
    """It starts with a subagent's name, or with the glob itself where none is in sight."""
    return any(
        name == delegation.glob or names_type(delegation, type_in(name))
        for file in (program, *program.parts)
        for delegation in file.delegations
        for check in program.parts[delegation.part].checks
        if (name := label.removesuffix(f": {check.label}")) != label
    )


def _widenings(program: Program, globs: Sequence[str], why: str) -> list[Amendment]:
    if globs and not any(isinstance(check.rule, AllowEffects) for check in program.checks):
        raise ContractError("the job has no `allow` in `effects` to widen", help="only `--waive` sets a `deny` aside")
    return [Amendment("change", glob, why) for glob in dict.fromkeys(globs)]


def _marks(job: OpenJob, paths: Sequence[Path], why: str) -> Iterator[Amendment]:
    """A folder stands for the changes in it."""
    if not paths:
        return
    seen = job.look()
    for path in paths:
        place = Path(contract_place(path))
        if not (chosen := [each for each in _changed(seen) if (job.root / each).is_relative_to(place)]):
            raise ContractError(f"{path}: has not changed in this job", help="`contract status` lists the changes")
        yield Amendment("mine", place.relative_to(job.root).as_posix(), why, files=_as_they_are(seen, chosen))


def _changed(seen: Sighting) -> list[str]:
    differences = seen.differences or []
    paths = {each.path for each in differences} | {each.path for each in seen.comparison.fringe(differences)}
    return sorted(paths - {""})


def _as_they_are(seen: Sighting, paths: Collection[str]) -> dict[str, Any]:
    """Their contents are kept, since a later edit is compared with them."""
    comparison, after = seen.comparison, seen.comparison.after
    assert after is not None
    comparison.keep_changes(comparison.workspace([each for each in seen.differences or () if each.path in paths]))
    return {path: mark_of(after, path) for path in paths}


def _edited_contract(job: OpenJob) -> Program:
    """A task has no file, and only its policies can have been edited."""
    path, overlay = os.path.relpath(job.stored.contract), {}
    if job.program.is_task:
        path = os.path.join(os.path.dirname(path), TASK_FILE)
        overlay[path] = job.program.files[job.program.path]
    program = compile_file(path, FileSources(overlay))
    if program.digest == job.program.digest:
        advice = "edit it first, or give `--allow GLOB`, `--mine PATH` or `--waive LABEL`"
        raise ContractError("the contract is as it was pinned", help=advice)
    bind_params(program, {}, job.stored.given(), path)
    return program


def _pinning(job: OpenJob, edited: Program, why: str) -> Amendment:
    from contractlang.analysis.diff.programs import compare
    from contractlang.engine.checks.recorded import compile_pinned

    own, seen = paths_in(job.root, edited), job.look()
    texts = {edited.path: edited.files[edited.path]} | edited.files
    pinned = {"name": edited.name, "digest": edited.digest, "own_paths": own, "texts": texts}
    files = _as_they_are(seen, [path for path in _changed(seen) if path in (*own, *job.stored.own_paths)])
    return Amendment("contract", compare(compile_pinned(job.stored), edited).change, why, pinned=pinned, files=files)


def _move_guard_states(job: Job, old: Program, new: Program) -> None:
    """The guard knows a check by its place. One that is new starts afresh."""
    if not (job.folder / JOURNAL_FILE).exists():
        return
    with closing(Journal(job.folder)) as journal, journal.locked():
        states = {}
        for place, check in enumerate(old.checks):
            states[check.section, check.label] = dict(journal.state_of_check(place))
            journal.state_of_check(place).clear()
        for place, check in enumerate(new.checks):
            journal.state_of_check(place).update(states.get((check.section, check.label), {}))
