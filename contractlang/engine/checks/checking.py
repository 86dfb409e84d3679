"""Judging one run."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from contractlang.engine.checks.run_evidence import RunEvidence
from contractlang.engine.checks.runs import Pin, Run
from contractlang.engine.contracts.params import bind_params
from contractlang.engine.contracts.sources import library_file
from contractlang.evidence.prices import with_estimates
from contractlang.judging.settings import JudgeSettings
from contractlang.model.checks import SECTIONS, Limit, Program
from contractlang.model.errors import ContractError
from contractlang.model.events import INTERVENTION_KINDS, Transcript
from contractlang.model.observations import Request
from contractlang.model.protocols import Judge
from contractlang.model.report import Report
from contractlang.model.suggest import did_you_mean
from contractlang.model.tuples import NamedTuple
from contractlang.patterns.secrets import masked
from contractlang.patterns.secrets.known import learn_calls
from contractlang.recording.store.jobs import contract_place
from contractlang.recording.workspace.git import repository_above
from contractlang.tools.catalogue import catalogue_of
from contractlang.tools.declared import transcript_as_declared, wary_catalogue
from contractlang.verdict.deciding import judge_run
from contractlang.verdict.expressions.evaluator import Evaluator
from contractlang.verdict.rules.checkpoints import consenting_replies


@dataclass(frozen=True, slots=True)
class Settings:
    params: Mapping[str, Any] = field(default_factory=dict)
    labels: Mapping[int, str] = field(default_factory=dict)
    """The kinds of interventions, by step."""
    skip: Collection[str] = ()
    judges: JudgeSettings = field(default_factory=JudgeSettings)
    """Who may be asked. `check_with_judges` makes `judge` from it."""
    judge: Judge | None = None
    faults_only: bool = False
    """Spares a report the figures and the findings that held."""

    def __post_init__(self) -> None:
        for words, choices, what in (
            (self.skip, SECTIONS, "section"),
            (self.labels.values(), INTERVENTION_KINDS, "kind of intervention"),
        ):
            for word in words:
                if word not in choices:
                    advice = f"choose from {', '.join(choices)}"
                    raise ContractError(f"`{word}` is no {what}{did_you_mean(word, choices)}", help=advice)


class Checked(NamedTuple):
    """A masked report, and the evaluator behind it for output that shows more of the run."""

    report: Report
    evaluator: Evaluator


def check_run(program: Program, run: Run, settings: Settings) -> Checked:
    """A run that was recorded for this contract is judged by the text that was pinned: `evaluator.program`."""
    if run.pin and run.pin.is_of(program):
        program, run = _as_pinned(program, run, run.pin, settings)
    bound = bind_params(program, run.facts.params or {}, settings.params, run.name)
    if settings.labels:
        run = replace(
            run, facts=run.facts._replace(interventions={**(run.facts.interventions or {}), **settings.labels})
        )
    own = own_paths(program) if run.own_paths is None else run.own_paths
    if run.own_paths is None and program.hidden_folders:
        run = _with_hidden_folders_at(workspace_root(program.path), run)
    is_limited = any(isinstance(check.rule, Limit) and check.rule.figure == "cost" for check in program.all_checks)
    if (read := run.transcript) and (is_limited or "usage" in program.needs.builtins):
        # The prices take as long to load as most checks take in all.
        run = replace(run, transcript=lambda outputs: with_estimates(read(outputs)))
    if logged := run.transcript:
        run = replace(run, transcript=lambda outputs: _learned(logged(outputs), program))
    evidence = RunEvidence(run, own, bound.variables, program.needs.outputs, catalogue_of(program.tools))
    evaluator = Evaluator(program, evidence, bound.given, settings.judge, consenting_replies)
    try:
        settled = run.settled if run.pinned else ()
        report = judge_run(evaluator, run.name, settings.skip, run.pinned, settled, settings.faults_only)
        evidence.transcript()  # It tells of secrets to mask, also if no check has read it.
    except RecursionError:
        raise ContractError(f"{run.name}: the contract or the run's data is nested too deeply to judge") from None
    return Checked(masked(replace(report, warnings=(*run.warnings, *bound.warnings, *report.warnings))), evaluator)


def _with_hidden_folders_at(root: Path, run: Run) -> Run:
    """A run folder's states are no workspace, so the contract's own says where its hidden tests lie."""

    def placed(request: Request) -> Request:
        return request._replace(hidden=request.hidden and str(root / request.hidden))

    return replace(run, executor=lambda request, side, variables: run.executor(placed(request), side, variables))


def _as_pinned(program: Program, run: Run, pin: Pin, settings: Settings) -> tuple[Program, Run]:
    warnings = run.warnings
    if program.digest != pin.digest or pin.is_amended:
        pinned = pin.load()
        if not {*program.files.values()} <= {*pinned.files.values()}:
            warnings += (f"{program.path} has changed since this run, which is judged by the contract as it was then",)
        program = pinned._replace(needs=pinned.needs._replace(outputs=pinned.needs.outputs or program.needs.outputs))
    return program, replace(run, pinned=not settings.params, warnings=warnings)


def paths_in(root: Path, program: Program) -> tuple[str, ...]:
    """Where the contract's files lie in a live workspace: as they are named, and where links lead."""
    files = (path for path in program.files if not library_file(path))
    places = (Path(place) for path in files for place in (contract_place(path), os.path.realpath(path)))
    return tuple(dict.fromkeys(place.relative_to(root).as_posix() for place in places if place.is_relative_to(root)))


def workspace_root(contract: str) -> Path:
    """The git root above the contract, else the contract's folder."""
    folder = Path(os.path.abspath(contract)).parent
    return repository_above(folder) or folder


def own_paths(program: Program) -> tuple[str, ...]:
    """A run folder's states may be of the whole workspace or of the contract's folder, so both spellings count."""
    roots = workspace_root(program.path), os.path.dirname(os.path.abspath(program.path))
    files = [path for path in program.files if not library_file(path)]
    return tuple(dict.fromkeys(Path(os.path.relpath(path, root)).as_posix() for path in files for root in roots))


def _learned(transcript: Transcript, program: Program) -> Transcript:
    learn_calls(transcript_as_declared(transcript, wary_catalogue(program)))
    return transcript
