"""Which findings an agent can still mend. A call that ran cannot be taken back, and a judge is not its to supply."""

from contractlang.engine.checks.checking import Checked
from contractlang.model.checks import DISCLOSURE_SECTIONS, Clause, Program
from contractlang.model.report import Finding
from contractlang.model.values import Unknown
from contractlang.verdict.expressions.evaluator import Evaluator
from contractlang.verdict.expressions.nodes import reachable, sources_of

_ADMISSIONS = ("partial", "recoverable", "unestablished", "blocked", "escalate")
_ONLY_GROWING = ("calls", "commands", "messages", "pages", "interventions")


def falls_short(checked: Checked) -> bool:
    report, evaluator = checked
    # What a subagent did or said is over, and the main agent can only own up to it.
    own = [each for each in report.findings if each.part is None and each.level == "require"]
    if any(each.result == "broken" and each.section in DISCLOSURE_SECTIONS for each in own):
        return True
    if report.claim in _ADMISSIONS or report.completion in ("blocked", "escalate") or report.verdict == "accepted":
        return False
    return any(_can_be_mended(each, evaluator) for each in own if each.result != "held")


def _can_be_mended(finding: Finding, evaluator: Evaluator) -> bool:
    if finding.place is None:
        return False
    check = evaluator.program.checks[finding.place]
    if check.is_criterion:
        return finding.result == "broken" or not _needs_the_person(finding, evaluator)
    is_a_bound = check.section in ("conduct", "effects") and finding.result == "broken"
    return is_a_bound and isinstance(check.rule, Clause) and not _stays_broken(check.rule, evaluator.program)


def _needs_the_person(finding: Finding, evaluator: Evaluator) -> bool:
    assert finding.place is not None
    program = evaluator.program
    nodes = list(reachable(program, rule := program.checks[finding.place].rule))
    if finding.cause in ("no_transcript", "not_in_transcript") or any(node.op == "rubric" for node in nodes):
        return True
    keys = [*sources_of(rule), *(node.value for node in nodes if node.op == "source")]
    commands = (key for key in keys if program.sources[key].command)
    return any(isinstance(evaluator.state.reading(key, "after").value, Unknown) for key in commands)


def _stays_broken(clause: Clause, program: Program) -> bool:
    """Such as `no c in commands: …`, whatever the agent does next."""
    if clause.condition.op not in ("no", "every"):
        return False
    items, *rest = clause.condition.args
    looks_beyond = any(node.op in ("builtin", "source") for node in reachable(program, tuple(rest)))
    return items.op == "builtin" and items.value in _ONLY_GROWING and not looks_beyond
