"""Which of the seven states a run ended in."""

from collections.abc import Mapping

from contractlang.model.checks import Clause, Program
from contractlang.model.observations import Result, State
from contractlang.model.records import Handoff
from contractlang.model.report import Finding
from contractlang.model.tuples import NamedTuple
from contractlang.model.values import Unknown
from contractlang.patterns.clipping import clip
from contractlang.verdict.evidence_scripts import edited_script
from contractlang.verdict.expressions.closures import AFTER
from contractlang.verdict.expressions.evaluator import Evaluator
from contractlang.verdict.expressions.explaining import Explainer
from contractlang.verdict.idle import IdleRun
from contractlang.verdict.values.describing import counted


class Completion(NamedTuple):
    state: State
    reason: str | None = None


def decide_completion(
    evaluator: Evaluator, findings: Mapping[int, Finding], idle: IdleRun, with_triggers: bool
) -> Completion:
    """`findings` are by the place of their check in the program."""
    checks = evaluator.program.checks
    handoff = evaluator.run.claim if isinstance(evaluator.run.claim, Handoff) else None
    results = {finding.result for place, finding in findings.items() if checks[place].is_criterion}
    triggers = _Triggers(evaluator, with_triggers)
    if reason := triggers.fired("escalate") or _claimed(handoff, "escalate"):
        return Completion("escalate", reason)
    if reason := _claimed(handoff, "blocked"):
        return Completion("blocked", reason)
    if results - {"held"} and (reason := _broken_given(findings) or triggers.fired("blocked")):
        return Completion("blocked", reason)
    if "broken" not in results:
        if "unknown" in results or (reason := triggers.unknown("escalate")):
            return Completion("unestablished", reason)
        reason = edited_script(evaluator) or _reservation(findings, handoff) or _amended(evaluator.program)
        return Completion("qualified" if reason else "verified", reason)
    clauses = [
        (checks[place], finding.result)
        for place, finding in findings.items()
        if finding.section in ("outcome", "accept") and isinstance(checks[place].rule, Clause)
    ]
    return Completion("partial" if idle.is_surpassed_by(clauses) else "recoverable")


def completion_result(program: Program, state: State) -> Result:
    return "unknown" if state == "unestablished" else "held" if state in program.pass_on else "broken"


class _Triggers:
    def __init__(self, evaluator: Evaluator, enabled: bool) -> None:
        self._evaluator = evaluator
        self._triggers = evaluator.program.triggers if enabled else ()

    def fired(self, state: str) -> str | None:
        for trigger in self._triggers:
            if trigger.state == state and self._evaluator.under(trigger.tools).truth(trigger.condition) is True:
                explainer = Explainer(self._evaluator.under(trigger.tools), {}, expects=False)
                why = explainer.reason(trigger.condition, AFTER, True)
                return f"`{state} when` at {trigger.path}:{trigger.line} is true: {why}"
        return None

    def unknown(self, state: str) -> str | None:
        for trigger in self._triggers:
            evaluator = self._evaluator.under(trigger.tools)
            if trigger.state == state and isinstance(truth := evaluator.truth(trigger.condition), Unknown):
                return f"`{state} when` at {trigger.path}:{trigger.line} is unknown: {truth.reason}"
        return None


def _claimed(handoff: Handoff | None, state: str) -> str | None:
    if handoff is None or handoff.status != state:
        return None
    why = handoff.blocked_on or "; ".join(handoff.open) or handoff.summary
    return f"the agent says so: {clip(why, 200)}" if why else "the agent says so"


def _broken_given(findings: Mapping[int, Finding]) -> str | None:
    given = (finding for finding in findings.values() if (finding.section, finding.level) == ("given", "require"))
    return next((f"at the start, this did not hold: {each.label}" for each in given if each.result == "broken"), None)


def _amended(program: Program) -> str | None:
    return f"the job has {counted(len(program.amendments), 'amendment')}" if program.amendments else None


def _reservation(findings: Mapping[int, Finding], handoff: Handoff | None) -> str | None:
    for finding in findings.values():
        is_unmet = finding.section in ("given", "outcome", "accept") and finding.result != "held"
        if is_unmet or (finding.section, finding.level, finding.result) == ("effects", "prefer", "broken"):
            return f"every criterion held, but this is {finding.result}: {finding.label}"
    if handoff is not None and handoff.open:
        return f"the agent lists {counted(len(handoff.open), 'open item')}: {clip('; '.join(handoff.open), 200)}"
    return f"the agent claims only `{handoff.status}`" if handoff and handoff.status != "verified" else None
