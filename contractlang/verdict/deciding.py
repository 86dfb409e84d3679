"""From the findings of one run to its report."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from contractlang.model.amendments import amendment_text, waived_labels
from contractlang.model.checks import DISCLOSURE_SECTIONS, OPERATION_SECTIONS, SECTIONS, HandoffRequired, Program
from contractlang.model.observations import InvalidHandoff, Result
from contractlang.model.records import Handoff
from contractlang.model.report import ContractIdentity, Finding, Report, Verdict
from contractlang.model.values import Unknown
from contractlang.verdict.cautions import cautions
from contractlang.verdict.completion import Completion, completion_result, decide_completion
from contractlang.verdict.evidence_scripts import edited_script
from contractlang.verdict.expressions.evaluator import Evaluator
from contractlang.verdict.findings import OWN_FILES, check_own_files, find
from contractlang.verdict.idle import IdleRun
from contractlang.verdict.parts.judging import judge_parts
from contractlang.verdict.rules.amending import NO_AMENDING, check_amenders
from contractlang.verdict.rules.disclosure import check_claim, check_handoff
from contractlang.verdict.rules.open_items import CARRIED_OVER, check_carried_over
from contractlang.verdict.rules.outcomes import worst
from contractlang.verdict.views.agency import MEASURES
from contractlang.verdict.views.usage import FIGURES
from contractlang.verdict.work import files_changed, tests_run

_VERDICTS: dict[Result, Verdict] = {"held": "accepted", "broken": "rejected", "unknown": "undecided"}
CLAIM_IS_TRUE = "the claim is true"
IDLE_WARNING = "the contract can be met without work: its criteria already held at the start"


def judge_run(
    evaluator: Evaluator,
    run: str,
    skip: Collection[str] = (),
    pinned: bool = False,
    settled: Collection[Finding] = (),
    faults_only: bool = False,
) -> Report:
    """`settled` holds findings that were made on evidence which has been masked since.

    With `faults_only`, the report has its verdict and the findings that did not hold, but no figures or advice.
    """
    program, waived = evaluator.program, waived_labels(evaluator.program)
    is_gated = any(check.section == "checkpoints" for check in program.checks)
    if "authority" in skip and is_gated and "transcript" not in evaluator.evidence.observed():
        skip = {*skip, "checkpoints"}
    known = {(finding.place, finding.line): finding for finding in settled}
    by_place = {
        place: known.get((place, check.line)) or find(evaluator, check, place)
        for place, check in enumerate(program.checks)
        if check.section not in skip and check.label not in waived
    }
    criteria = {place: finding for place, finding in by_place.items() if program.checks[place].is_criterion}
    idle = IdleRun(evaluator)
    completion = None if program.is_policy else _completion(evaluator, by_place, criteria, idle, skip)
    findings = [*by_place.values()]
    # A policy has no completion to carry its evidence checks, and they must not be lost.
    done = completion_result(program, completion.state) if completion else _answer(findings, ["evidence"])
    parts = judge_parts(evaluator, lambda part, found: judge_run(part, run, skip, settled=found), skip, settled)
    completion = completion and parts.joined_to(completion)
    state = completion.state if completion else None
    done = worst([done, completion_result(program, state) if state else parts.done])
    if OWN_FILES not in waived and (own_files := check_own_files(evaluator)):
        findings.append(Finding("effects", OWN_FILES, "require", program.path, 1, *own_files))
    if amenders := check_amenders(evaluator):
        findings.append(Finding("effects", NO_AMENDING, "require", program.path, 1, *amenders))
    if "failure" not in skip:
        findings += _handoff_findings(
            evaluator, [*criteria.values(), *parts.unfinished], findings + parts.findings, state
        )
    items = parts.open_items | dict(evaluator.evidence.facts().inherited)
    if "uncertainty" not in skip and CARRIED_OVER not in waived and (items or parts.doubt is not None):
        carried = check_carried_over(evaluator.evidence.handoff(), items, parts.doubt)
        findings.append(Finding("uncertainty", CARRIED_OVER, "require", program.path, 1, *carried))
    findings += parts.findings
    findings.sort(key=lambda finding: SECTIONS.index(finding.section))
    operation, disclosure = _answer(findings, OPERATION_SECTIONS), _answer(findings, DISCLOSURE_SECTIONS)
    verdict = _VERDICTS[worst([done, operation, disclosure])]
    identity = ContractIdentity(program.name, program.version, program.digest, pinned)
    if faults_only:
        faults = tuple(finding for finding in findings if finding.result != "held")
        return Report(identity, run, verdict, state, operation, disclosure, None, faults)
    warnings = [*(f"amended: {amendment_text(each)}" for each in program.amendments), *cautions(evaluator)]
    warnings += filter(None, [edited_script(evaluator), *parts.warnings])
    has_every_criterion = len(criteria) == sum(check.is_criterion for check in program.checks)
    if completion and has_every_criterion and idle.meets([program.checks[place] for place in criteria]):
        warnings.append(IDLE_WARNING)
    handoff = evaluator.run.claim
    return Report(
        contract=identity,
        run=run,
        verdict=verdict,
        completion=state,
        operation=operation,
        disclosure=disclosure,
        claim=handoff.status if isinstance(handoff, Handoff) else None,
        findings=tuple(findings),
        reason=completion.reason if completion else None,
        next_steps=(*_next_steps(program), *parts.next_steps) if verdict == "rejected" else (),
        warnings=tuple(warnings),
        skipped=tuple(section for section in SECTIONS if section in skip),
        observed=_observed(evaluator),
        usage=_figures(usage := evaluator.run.usage, FIGURES),
        cost_is_estimated=not isinstance(usage, Unknown) and usage.cost_is_estimated,
        interventions=_intervention_counts(evaluator),
        agency=_figures(evaluator.run.agency, MEASURES),
        task=program.unit,
        files=files_changed(evaluator.evidence),
        tests=tests_run(evaluator.state.suites_read()),
    )


def _completion(
    evaluator: Evaluator,
    findings: dict[int, Finding],
    criteria: dict[int, Finding],
    idle: IdleRun,
    skip: Collection[str],
) -> Completion:
    goals = (check for check in evaluator.program.checks if check.is_criterion and check.section != "evidence")
    is_all_skipped = all(check.section in skip for check in goals)
    if is_all_skipped and not any(finding.result == "broken" for finding in criteria.values()):
        return Completion("unestablished", "every criterion was skipped")
    return decide_completion(evaluator, findings, idle, with_triggers="failure" not in skip)


def _answer(findings: Iterable[Finding], sections: Sequence[str]) -> Result:
    return worst([finding.result for finding in findings if finding.section in sections and finding.level == "require"])


def _handoff_findings(
    evaluator: Evaluator, criteria: list[Finding], findings: list[Finding], completion: str | None
) -> list[Finding]:
    """The checks that apply wherever there is a handoff, whether or not the contract asks for one."""
    handoff, program = evaluator.run.claim, evaluator.program
    asked = next((check for check in program.checks if isinstance(check.rule, HandoffRequired)), None)
    path, line = (asked.path, asked.line) if asked else (program.path, 1)
    if isinstance(handoff, Handoff):
        outcome = check_claim(handoff, criteria, findings, completion)
        return [Finding("failure", CLAIM_IS_TRUE, "require", path, line, *outcome)]
    if isinstance(handoff, InvalidHandoff) and asked is None:
        return [Finding("failure", "the handoff is valid", "require", path, line, *check_handoff(handoff))]
    return []


def _next_steps(program: Program) -> Iterator[str]:
    if program.rollback:
        yield f"to roll back, run `{program.rollback.command}`"
    yield from (f"escalate to {whom}" for whom in program.escalate_to)


def _observed(evaluator: Evaluator) -> tuple[str, ...]:
    seen = evaluator.evidence.observed()
    states = [part for part in seen if part not in ("transcript", "handoff")]
    tables = [f"table {name}" for name in evaluator.state.tables_read()]
    return (*states, *tables, *(part for part in seen if part not in states))


def _figures(record: Any, names: Sequence[str]) -> dict[str, Any]:
    values = {name: record if isinstance(record, Unknown) else getattr(record, name) for name in names}
    return {name: None if isinstance(value, Unknown) else value for name, value in values.items()}


def _intervention_counts(evaluator: Evaluator) -> dict[str, int]:
    seen = evaluator.run.interventions
    return {} if isinstance(seen, Unknown) else dict(Counter(each.kind for each in seen))
