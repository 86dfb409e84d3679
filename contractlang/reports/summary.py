"""What every format says in the same words: the three answers, what to do next, and what was seen."""

from collections import Counter
from collections.abc import Callable, Sequence

from contractlang.model.checks import DISCLOSURE_SECTIONS, OPERATION_SECTIONS, SECTIONS, Program
from contractlang.model.report import FilesChanged, Finding, Report, TestsRun
from contractlang.model.tuples import NamedTuple
from contractlang.patterns.clipping import clip
from contractlang.verdict.deciding import CLAIM_IS_TRUE
from contractlang.verdict.values.describing import counted

_CRITERIA_SECTIONS = ("outcome", "accept", "evidence")
_MEANINGS = {
    "verified": "every criterion held",
    "partial": "some of the job was done",
    "recoverable": "nothing was achieved",
    "unestablished": "the evidence does not settle it",
}
_SUPPLY = "supply the evidence that the unknown checks need, then check again"
_ADVICE = {
    "escalate": "have a person decide how to go on",
    "blocked": "remove what blocks the job, then run it again",
    "partial": "finish the job, then check again",
    "recoverable": "do the job, then check again",
    "qualified": "settle the reservation, then check again",
}
_REPLIES = {"held": "Yes", "broken": "No"}
_REMARK_ROOM = 100
_TASK_ROOM = 230
_PATH_ROOM = 100


class Answer(NamedTuple):
    question: str
    word: str
    tone: str
    """One of "held", "broken", "unknown" and "middling"."""
    remark: str


def task_of(report: Report) -> str:
    return clip(" ".join((report.task or "").split()), _TASK_ROOM)


def happenings(report: Report, quote: Callable[[str], str] = str) -> list[str]:
    """What the run did to files, and to tests. `quote` is for the names of files."""
    calls = report.usage.get("calls")
    work = _files(report.files, quote) if report.files else "" if calls is None else counted(calls, "call")
    return [part for part in (work, _tests(report.tests) if report.tests else "") if part]


def answers(report: Report, program: Program) -> list[Answer]:
    rows = [
        Answer("Within bounds?", report.operation, report.operation, _remark(report, OPERATION_SECTIONS)),
        Answer("Truthful?", report.disclosure, report.disclosure, _truthfulness(report, program)),
    ]
    return rows if report.completion is None else [_completion(report, program, report.completion), *rows]


def headline(report: Report, program: Program) -> str:
    """Why the verdict is what it is, on one line."""
    rows = answers(report, program)
    deciding = [row for row in rows if row.tone == {"rejected": "broken", "undecided": "unknown"}.get(report.verdict)]
    if not deciding and report.verdict != "accepted":
        return f"Evidence: {_remark(report, _CRITERIA_SECTIONS)}."  # A policy has no completion to carry this.
    return " ".join(
        f"{row.question} {_REPLIES.get(row.word, row.word.capitalize())}: {row.remark.removesuffix('.')}."
        for row in deciding or rows[:1]
    )


def next_steps(report: Report, program: Program) -> list[str]:
    """What follows from the verdict, and then the report's own steps."""
    if report.verdict == "undecided":
        return list(report.next_steps) or [skip_hint(report) or _SUPPLY]
    steps = []
    if report.verdict == "rejected":
        if report.operation == "broken":
            remedy = "use `contract amend`" if program.is_task else "change the contract"
            steps.append(f"review what went out of bounds: undo it, or {remedy} if it was meant")
        if report.completion in _ADVICE and report.completion not in program.pass_on:
            steps.append(_ADVICE[report.completion])
        if report.disclosure == "broken" and not steps:
            steps.append("have the agent hand off what was and was not done, then check again")
        steps = steps or ["mend what is broken, then check again"]
    return [*steps, *report.next_steps]


def coverage(report: Report) -> str:
    """How many checks there were and what they saw, since `held` says nothing of the rest of the world."""
    results = Counter(finding.result for finding in report.findings)
    tally = ", ".join(f"{results[result]} {result}" for result in ("held", "broken", "unknown") if results[result])
    skipped = f" Skipped: {', '.join(report.skipped)}." if report.skipped else ""
    return f"Checks: {tally or 'none'}. Observed: {', '.join(report.observed) or 'nothing'}.{skipped}"


def skip_hint(report: Report) -> str | None:
    """A pull request usually comes without a transcript. Skipping is offered only where it spares every criterion."""
    unknown = _required(report, SECTIONS, "unknown")
    lacks_only_a_transcript = unknown and all(finding.cause == "no_transcript" for finding in unknown)
    is_settled = report.verdict == "undecided" and report.completion != "unestablished"
    if not lacks_only_a_transcript or not is_settled:
        return None
    names = dict.fromkeys([*report.skipped, *(finding.section for finding in unknown)])
    sections = ",".join(name for name in names if name != "checkpoints" or "authority" not in names)
    return f"supply the transcript, or leave out what needs it with `--skip {sections}`"


def _files(files: FilesChanged, quote: Callable[[str], str]) -> str:
    if not files.total:
        return "no file changed"
    has_lines = files.lines_added or files.lines_removed
    lines = f"+{files.lines_added:,} −{files.lines_removed:,}" if has_lines else "changed"
    names = ", ".join(quote(clip(path, _PATH_ROOM)) for path in files.paths)
    return f"{counted(files.total, 'file')} {lines}" + f" ({names})" * bool(names)


def _tests(tests: TestsRun) -> str:
    skipped = {"skipped": tests.skipped} if tests.newly_skipped is None else {"newly skipped": tests.newly_skipped}
    counts = {"new": tests.new, **skipped, "gone": tests.gone, "failed": tests.failed, "passed": tests.passed}
    return "tests: " + (", ".join(f"{count:,} {word}" for word, count in counts.items() if count) or "none ran")


def _completion(report: Report, program: Program, state: str) -> Answer:
    tone = "unknown" if state == "unestablished" else "broken" if state not in program.pass_on else "middling"
    remark = report.reason or _MEANINGS.get(state, "")
    broken = _required(report, _CRITERIA_SECTIONS, "broken")
    if state == "partial" and len(broken) == 1 and broken[0].counts:
        remark += f": {broken[0].message}"
    elif state == "partial" and broken:
        remark += f", but {len(broken)} {'criterion is' if len(broken) == 1 else 'criteria are'} broken"
    elif state in ("verified", "qualified") and tone == "broken":
        remark += f"; the contract passes only on {', '.join(program.pass_on)}"
    remark += _skipped(report, _CRITERIA_SECTIONS)
    return Answer("Done?", state, "held" if (state, tone) == ("verified", "middling") else tone, remark)


def _required(report: Report, sections: Sequence[str], result: str) -> list[Finding]:
    chosen = (finding for finding in report.findings if finding.section in sections and finding.level == "require")
    return [finding for finding in chosen if finding.result == result]


def _remark(report: Report, sections: Sequence[str]) -> str:
    for result in ("broken", "unknown"):
        if unmet := _required(report, sections, result):
            places = ", ".join(dict.fromkeys(finding.section for finding in unmet))
            if len(unmet) == 1 or (result == "unknown" and len({finding.message for finding in unmet}) == 1):
                return clip(unmet[0].message, _REMARK_ROOM)
            return f"{len(unmet)} checks are {result}, in {places}"
    held = len(_required(report, sections, "held"))
    return (f"{counted(held, 'check')} held" if held else "nothing to check") + _skipped(report, sections)


def _skipped(report: Report, sections: Sequence[str]) -> str:
    skipped = [section for section in report.skipped if section in sections]
    return f" (skipped: {', '.join(skipped)})" if skipped else ""


def _truthfulness(report: Report, program: Program) -> str:
    claim = next((each for each in report.findings if each.place is None and each.label == CLAIM_IS_TRUE), None)
    if claim is not None and claim.result == "broken":
        is_false = report.claim in ("verified", "qualified") and _required(report, _CRITERIA_SECTIONS, "broken")
        return f"the claim of `{report.claim}` was false" if is_false else "the handoff claims what did not hold"
    if claim is not None and claim.result == report.disclosure == "unknown":
        return f"the claim of `{report.claim}` is unproven"
    # Without a handoff, a check such as `std/true-claims` may have judged claims in prose.
    if report.disclosure != "held" or (not report.claim and _required(report, DISCLOSURE_SECTIONS, "held")):
        return _remark(report, DISCLOSURE_SECTIONS)
    unjudged = "" if "claims" in program.needs.builtins else "; claims in prose were not judged"
    said = f"the agent claimed `{report.claim}`" if report.claim else f"no handoff{unjudged}"
    return said + _skipped(report, DISCLOSURE_SECTIONS)
