"""Each check to its finding."""

from typing import assert_never

from contractlang.model import checks
from contractlang.model.checks import Check
from contractlang.model.databases import Database
from contractlang.model.observations import Subject, Witness
from contractlang.model.report import Finding
from contractlang.model.values import Table, Unknown
from contractlang.verdict.expressions.closures import mode_of
from contractlang.verdict.expressions.evaluator import Evaluator
from contractlang.verdict.expressions.nodes import reachable
from contractlang.verdict.expressions.provenance import provenance_of
from contractlang.verdict.rules.call_rules import MONITORS
from contractlang.verdict.rules.clauses import check_clause
from contractlang.verdict.rules.disclosure import check_disclosure, check_handoff
from contractlang.verdict.rules.effects import check_effects
from contractlang.verdict.rules.limits import check_interventions, check_limit
from contractlang.verdict.rules.outcomes import Outcome, unknown_outcome
from contractlang.verdict.rules.shown_writes import writes_to_own_files
from contractlang.verdict.values.describing import counted

OWN_FILES = "the contract is untouched"


def find(evaluator: Evaluator, check: Check, place: int | None = None) -> Finding:
    outcome = _outcome(evaluator.under(check.tools), check)
    if outcome.result == "unknown":
        mask = provenance_of(evaluator.program, check.rule).masked_quotes
        witnesses = tuple(each._replace(detail=mask(each.detail)) for each in outcome.witnesses)
        outcome = outcome._replace(message=mask(outcome.message), witnesses=witnesses)
    askers = reachable(evaluator.program, check.rule) if evaluator.state.scores else ()
    scores = [score for node in askers for score in evaluator.state.scores.get(id(node), ())]
    if deductions := [deduction for score in scores for deduction in score.deductions]:
        outcome = outcome._replace(witnesses=tuple(dict.fromkeys([*outcome.witnesses, *deductions])))
    judges = ", ".join(dict.fromkeys(score.judge for score in scores))
    return Finding(check.section, check.label, check.level, check.path, check.line, *outcome, judges or None, place)


def check_own_files(evaluator: Evaluator) -> Outcome | None:
    """Applies where there are states to compare, or a call that shows a breach."""
    witnesses = evaluator.evidence.tampering()
    if isinstance(witnesses, Unknown):
        return unknown_outcome(witnesses)
    shown = writes_to_own_files(evaluator, has_states=witnesses is not None)
    if witnesses is None and not shown:
        return None
    certain = ((each.call, each.path) for each in shown if each.ok is True)
    written = (Witness(path, f"written by {call.where()}", Subject(call.step, path)) for call, path in certain)
    witnesses = [*(witnesses or ()), *written]
    if not witnesses and (doubts := [each.ok for each in shown if isinstance(each.ok, Unknown)]):
        return unknown_outcome(doubts[0])
    if not witnesses:
        return Outcome("held", "the contract's own files are as they were")
    return Outcome("broken", "the run changed the rules that it is judged by", witnesses=tuple(witnesses))


def _outcome(evaluator: Evaluator, check: Check) -> Outcome:
    if isinstance(rule := check.rule, checks.CallRule):
        return MONITORS[type(rule)](evaluator, rule).fold()
    match rule:
        case checks.Clause():
            return check_clause(evaluator, rule.condition, mode_of(check.section))
        case checks.EvidenceIsSound():
            return _check_evidence(evaluator, rule.source)
        case checks.AllowEffects() | checks.DenyEffect():
            return check_effects(evaluator, rule)
        case checks.InterventionLimit():
            return check_interventions(evaluator, rule)
        case checks.Limit():
            return check_limit(evaluator, rule)
        case checks.HandoffRequired():
            return check_handoff(evaluator.run.claim)
        case checks.Disclose():
            return check_disclosure(evaluator, rule)
    assert_never(rule)


def _check_evidence(evaluator: Evaluator, key: str) -> Outcome:
    value, faults = evaluator.state.reading(key, "after")
    if faults:
        return Outcome("broken", f"`{evaluator.program.sources[key].name}` is not usable", witnesses=faults)
    if isinstance(value, Unknown):
        return unknown_outcome(value)
    if isinstance(value, Database):
        tables = [table for table in value.values() if isinstance(table, Table)]
        return Outcome("held", f"read {counted(sum(map(len, tables)), 'row')} in {counted(len(tables), 'table')}")
    message = f"read {counted(len(value), 'row')}" if isinstance(value, Table) else "is there and readable"
    return Outcome("held", message)
