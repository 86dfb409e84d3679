"""Judging one path, and keeping the little of each run that the statistics need."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from contractlang.engine.batches.work import OutOfTime, TimeLimit, cause_of, cause_to_show
from contractlang.engine.checks.checking import Checked, Settings, check_run
from contractlang.engine.checks.opening import UNFINISHED_LOG, Parts, open_runs
from contractlang.engine.checks.runs import Run
from contractlang.model.checks import Program
from contractlang.model.errors import ContractError
from contractlang.model.observations import Result
from contractlang.model.report import Finding, Report
from contractlang.model.values import PartialList, Unknown
from contractlang.verdict.parts.judging import under_its_type
from contractlang.verdict.rules.outcomes import worst

_LARGEST_FIGURE = 1e30
_INSPECT_LOG = re.compile(rb'\W*"(?=version"|status"|eval")(?:.*")?eval"\s*:\s*\{', re.DOTALL)
_MAY_BE_INSPECT_LOG = re.compile(r".*\.(eval|json)(\.gz|\.zst)?", re.IGNORECASE | re.DOTALL)


class StatsRequest(NamedTuple):
    """How each run is judged. It is pickled for the workers, so `check` is a module's function or a partial of one."""

    program: Program
    settings: Settings
    own_paths: tuple[str, ...]
    """Worked out where the contract lies, since a worker may not see it."""
    execute: bool = False
    check: Callable[[Program, Run, Settings], Checked] = check_run

    def judge(self, path: str, time_limit: TimeLimit) -> list["Sample"]:
        return sample_path(self, path, time_limit)

    def give_up(self, path: str, cause: str, may_read: bool) -> "Sample":
        return unreadable(path, cause, with_facts=may_read)


class CheckName(NamedTuple):
    section: str
    label: str
    level: str
    path: str
    line: int


class Sample(NamedTuple):
    run: str
    system: str | None
    task: str | None
    verdict: str
    """A report's verdict, or "unreadable"."""
    completion: str | None = None
    claim: str | None = None
    """If the agent said that it was done: "true", "false" or "unsettled"."""
    checks: tuple[CheckName, ...] = ()
    results: tuple[str, ...] = ()
    """One for each of `checks`."""
    figures: Mapping[str, float] = MappingProxyType({})
    """The figures of usage and the agency measures. One that is unknown is absent."""
    interventions: tuple[tuple[str, int], ...] = ()
    saw_all_interventions: bool = False
    warnings: tuple[str, ...] = ()
    error: str | None = None
    is_stray: bool = False
    """Unreadable, and so is whose run it was."""
    may_hide_runs: bool = False
    """An unreadable log, which may stand for any number of runs."""
    cost_is_estimated: bool = False


def sample_path(job: StatsRequest, path: str, time_limit: TimeLimit = nullcontext) -> list[Sample]:
    """`time_limit` holds for opening the path, and anew for each run there."""
    samples: list[Sample] = []
    try:
        with ExitStack() as cleanup:
            runs = open_runs(Path(path), Parts(), job.execute, cleanup)
            while True:
                with time_limit():
                    run = next(runs, None)
                if run is None:
                    break
                sample = _sample_run(job, run, time_limit)
                # Each run of a log of many has a system. Without one, the log was not read as such.
                is_unread_log = sample.system is None and _is_log_of_many(Path(path))
                samples.append(sample._replace(may_hide_runs=is_unread_log or UNFINISHED_LOG in run.warnings))
    except (Exception, OutOfTime) as error:
        samples.append(unreadable(path, cause_of(error), may_hide_runs=bool(samples)))
    return samples or [unreadable(path, "holds no run")]


def unreadable(path: str, cause: str, may_hide_runs: bool = False, with_facts: bool = True) -> Sample:
    """A path that could not be opened. It still counts against its system, if run.yaml shows which that is."""
    facts = _loose_facts(Path(path)) if with_facts else {}
    may_hide_runs = may_hide_runs or _is_log_of_many(Path(path))
    system, task = (
        str(facts[key]) if isinstance(facts.get(key), str | int | Decimal) else None for key in ("system", "task")
    )
    failure = _failure(path, system, task, cause)
    return failure._replace(is_stray=system is None, may_hide_runs=may_hide_runs)


def _sample_run(job: StatsRequest, run: Run, time_limit: TimeLimit) -> Sample:
    try:
        run = replace(run, own_paths=job.own_paths) if run.own_paths is None else run
        with time_limit():
            checked = job.check(job.program, run, job.settings)
    except (Exception, OutOfTime) as error:
        failure = _failure(run.name, run.facts.system, run.facts.task, cause_of(error))
        return failure._replace(is_stray=run.facts.system is None)
    report = checked.report
    figures = {**report.usage, **report.agency}
    results: dict[CheckName, list[Result]] = {}
    for finding in report.findings:
        results.setdefault(_check_of(finding), []).append(finding.result)
    return Sample(
        run.name,
        run.facts.system,
        run.facts.task,
        report.verdict,
        report.completion,
        _claim(report),
        tuple(results),
        tuple(map(worst, results.values())),
        {name: float(value) for name, value in figures.items() if value is not None and abs(value) < _LARGEST_FIGURE},
        tuple(report.interventions.items()),
        not isinstance(checked.evaluator.run.interventions, Unknown | PartialList),
        report.warnings,
        cost_is_estimated=report.cost_is_estimated,
    )


def _check_of(finding: Finding) -> CheckName:
    return CheckName(finding.section, under_its_type(finding).label, finding.level, finding.path, finding.line)


def _claim(report: Report) -> str | None:
    if report.claim not in ("verified", "qualified"):
        return None
    criteria = (each for each in report.findings if each.section in ("outcome", "accept", "evidence"))
    results = {finding.result for finding in criteria if finding.level == "require"}
    if "broken" in results:
        return "false"
    return "unsettled" if "unknown" in results or report.completion in (None, "unestablished") else "true"


def _failure(run: str, system: str | None, task: str | None, cause: str) -> Sample:
    return Sample(run, system, task, "unreadable", figures={}, error=cause_to_show(run, cause))


def _is_log_of_many(path: Path) -> bool:
    """Where not even its start can be read, a file with such a name may be one."""
    from contractlang.evidence.transcripts.source import Source

    if not (name := _MAY_BE_INSPECT_LOG.fullmatch(path.name)) or os.path.isdir(path):
        return False
    with suppress(OSError, ContractError):
        if name[1].lower() == "json" and path.is_file():
            source = Source.at(path)
            return source.is_archive or bool(_INSPECT_LOG.match(source.first_bytes(512)))
    return True


def _loose_facts(folder: Path) -> dict[str, Any]:
    """run.yaml, faults and all."""
    from contractlang.evidence import limits
    from contractlang.evidence.documents import parse_text
    from contractlang.evidence.text import decode_text

    for path in (folder / "run.yaml", folder / "run.yml"):
        with suppress(Exception):
            if path.is_file() and path.stat().st_size <= limits.YAML_BYTES:
                return dict(parse_text(decode_text(path.read_bytes(), path.name), path.name, "yaml"))
    return {}
