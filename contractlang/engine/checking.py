"""Judging one run."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from contractlang.engine.params import bind_params
from contractlang.engine.run_evidence import RunEvidence
from contractlang.engine.runs import Run
from contractlang.engine.sources import library_file
from contractlang.model.checks import SECTIONS, Program
from contractlang.model.errors import ContractError
from contractlang.model.events import INTERVENTION_KINDS
from contractlang.model.protocols import Judge
from contractlang.model.report import Report
from contractlang.model.suggest import did_you_mean
from contractlang.verdict.deciding import judge_run
from contractlang.verdict.evaluator import Evaluator


@dataclass(frozen=True, slots=True)
class Settings:
    params: Mapping[str, Any] = field(default_factory=dict)
    labels: Mapping[int, str] = field(default_factory=dict)
    """The kinds of interventions, by step."""
    skip: Collection[str] = ()
    judge: Judge | None = None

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
    """A report, and the evaluator behind it for output that shows more of the run."""

    report: Report
    evaluator: Evaluator


def check_run(program: Program, run: Run, settings: Settings) -> Checked:
    bound = bind_params(program, run.facts.params or {}, settings.params, run.name)
    if settings.labels:
        run = replace(
            run, facts=run.facts._replace(interventions={**(run.facts.interventions or {}), **settings.labels})
        )
    own = own_paths(program) if run.own_paths is None else run.own_paths
    evidence = RunEvidence(run, own, bound.variables, program.reads_outputs)
    evaluator = Evaluator(program, evidence, bound.given, settings.judge)
    try:
        report = judge_run(evaluator, run.name, settings.skip, run.pinned)
    except RecursionError:
        raise ContractError(f"{run.name}: the contract or the run's data is nested too deeply to judge") from None
    return Checked(replace(report, warnings=(*run.warnings, *bound.warnings, *report.warnings)), evaluator)


def workspace_root(contract: str) -> Path:
    """The git root above the contract, else the contract's folder."""
    folder = Path(os.path.abspath(contract)).parent
    return next((above for above in (folder, *folder.parents) if (above / ".git").exists()), folder)


def own_paths(program: Program) -> tuple[str, ...]:
    """A run folder's states may be of the whole workspace or of the contract's folder, so both spellings count."""
    roots = workspace_root(program.path), os.path.dirname(os.path.abspath(program.path))
    files = [path for path in program.files if not library_file(path)]
    return tuple(dict.fromkeys(Path(os.path.relpath(path, root)).as_posix() for path in files for root in roots))
