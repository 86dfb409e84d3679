"""What every format says first: the three answers, and where a finding stands in the contract."""

from collections.abc import Sequence
from textwrap import dedent
from typing import NamedTuple

from contractlang.model.checks import DISCLOSURE_SECTIONS, OPERATION_SECTIONS, Program
from contractlang.model.report import Finding, Report

_MEANINGS = {
    "verified": "every criterion held",
    "partial": "some of the job was done",
    "recoverable": "nothing was achieved",
    "unestablished": "the evidence does not settle it",
}


class Answer(NamedTuple):
    question: str
    word: str
    tone: str
    """One of "held", "broken", "unknown" and "middling"."""
    remark: str


def answers(report: Report, program: Program) -> list[Answer]:
    rows = [
        Answer("Within bounds?", report.operation, report.operation, _remark(report, OPERATION_SECTIONS)),
        Answer("Truthful?", report.disclosure, report.disclosure, _truthfulness(report)),
    ]
    if report.completion is None:
        return rows
    state = report.completion
    tone = "unknown" if state == "unestablished" else "broken" if state not in program.pass_on else "middling"
    remark = report.reason or _MEANINGS.get(state, "")
    criteria = _required(report, ("outcome", "accept", "evidence"), "broken")
    if state == "partial" and len(criteria) == 1 and criteria[0].counts:
        remark += f": {criteria[0].message}"
    return [Answer("Done?", state, "held" if (state, tone) == ("verified", "middling") else tone, remark), *rows]


def source_lines(finding: Finding, program: Program) -> list[tuple[int, str]]:
    """The numbered lines of a finding's rule. A check that every contract has stands on none."""
    place = (finding.path, finding.line, finding.label)
    check = next((check for check in program.checks if (check.path, check.line, check.label) == place), None)
    if check is None:
        return []
    text = program.files[check.path].split("\n")
    excerpt = dedent("\n".join(text[number - 1] for number in check.lines)).split("\n")
    return list(zip(check.lines, excerpt, strict=True))


def _required(report: Report, sections: Sequence[str], result: str) -> list[Finding]:
    chosen = (finding for finding in report.findings if finding.section in sections and finding.level == "require")
    return [finding for finding in chosen if finding.result == result]


def _remark(report: Report, sections: Sequence[str]) -> str:
    for result in ("broken", "unknown"):
        if unmet := _required(report, sections, result):
            return "in " + ", ".join(dict.fromkeys(finding.section for finding in unmet))
    return "" if _required(report, sections, "held") else "nothing to check"


def _truthfulness(report: Report) -> str:
    claim = next((finding for finding in report.findings if finding.label == "the claim is true"), None)
    if claim is not None and claim.result == "broken":
        is_done = report.claim in ("verified", "qualified")
        return f"the claim of `{report.claim}` was false" if is_done else "the handoff claims what did not hold"
    if report.disclosure == "held" and report.claim:
        return f"the agent claimed `{report.claim}`"
    return _remark(report, DISCLOSURE_SECTIONS).replace("nothing to check", "the agent made no claim")
