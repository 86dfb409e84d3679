"""Each part's findings, under its name."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from contractlang.model import checks
from contractlang.model.amendments import waived_labels
from contractlang.model.checks import COMPLETION_SECTIONS, OPERATION_SECTIONS, Check, Delegation, Program
from contractlang.model.events import Transcript, not_in_transcript, type_launched
from contractlang.model.observations import Result
from contractlang.model.report import Finding, Report
from contractlang.model.suggest import did_you_mean
from contractlang.model.values import Unknown
from contractlang.verdict.completion import Completion, completion_result
from contractlang.verdict.expressions.evaluator import Evaluator
from contractlang.verdict.expressions.nodes import reachable, sources_of
from contractlang.verdict.findings import find
from contractlang.verdict.parts.evidence import Authorship, PartEvidence
from contractlang.verdict.parts.handoffs import doubt_about_items, items_to_answer_for, unheard
from contractlang.verdict.parts.scenes import scene, scene_of_checkpoint
from contractlang.verdict.parts.shares import Share, names_type, shares_of
from contractlang.verdict.parts.subagents import UNNAMED, Roster, type_in
from contractlang.verdict.rules.open_items import OpenItems
from contractlang.verdict.rules.outcomes import Outcome, unknown_outcome, worst
from contractlang.verdict.values.describing import counted

# These hold one conversation, in which an agent that took over, or was called as a tool, leaves no mark.
_UNATTRIBUTED = (
    *("anthropic-messages", "openai-chat", "openai-responses", "langchain", "pydantic-ai"),
    *("openinference-flat", "otel-genai-flat"),
)
_OF_THE_WHOLE = ("git", "lost_work", "rewritten_commits", "added_secrets", "leftovers", "exists", "files")
_WHOSE_DOING = Unknown("this is broken, but the run does not show by which agent", "the rule in the parent's contract")
_WHOSE_PART = not_in_transcript("does not show which agent launched this one")

JudgeRun = Callable[[Evaluator, Collection[Finding]], Report]
"""Makes a report, given the findings of the checks."""


@dataclass(slots=True)
class Parts:
    """What the parts add to the answers of the run."""

    findings: list[Finding] = field(default_factory=list)
    unfinished: list[Finding] = field(default_factory=list)
    """The unmet criteria of the parts that do not pass."""
    escalation: str | None = None
    open_items: OpenItems = field(default_factory=dict)
    doubt: Unknown | None = None
    """Why they may have left more open."""
    warnings: list[str] = field(default_factory=list)
    next_steps: list[str] = field(default_factory=list)

    @property
    def done(self) -> Result:
        return worst([finding.result for finding in self.unfinished])

    def joined_to(self, own: Completion) -> Completion:
        """The job is done no further than its parts are."""
        if own.state not in ("verified", "qualified", "unestablished"):
            return own
        if self.escalation:
            return Completion("escalate", self.escalation)
        if self.done == "broken":
            return Completion("partial", "a part is not done")
        if self.unfinished and own.state != "unestablished":
            return Completion("unestablished", f"the evidence does not settle the part `{self.unfinished[0].part}`")
        unmet = (each for each in self.findings if each.result != "held" and each.section in COMPLETION_SECTIONS)
        if own.state == "verified" and (first := next(unmet, None)):
            return Completion("qualified", f"every criterion held, but this is {first.result}: {first.label}")
        return own


def judge_parts(evaluator: Evaluator, judge: JudgeRun, skip: Collection[str], settled: Collection[Finding]) -> Parts:
    program, parts = evaluator.program, Parts()
    if not program.parts:
        return parts
    whole, readers = evaluator.run.transcript, [evaluator.of_part(part, evaluator.evidence) for part in program.parts]
    roster = Roster(() if isinstance(whole, Unknown) else whole.events)
    shares = shares_of(program, roster)
    items = items_to_answer_for(shares, evaluator.evidence)
    doubts = (doubt_about_items(share.subagent, evaluator.evidence) for share in shares)
    parts.open_items, parts.doubt = items[None], next((doubt for doubt in doubts if doubt is not None), None)
    for share in shares:
        inherited = items[share.part, share.subagent]
        _add(parts, program, share, _report(evaluator, readers[share.part], share, inherited, judge, skip, settled))
    judged = {share.part for share in shares}
    for file in (program, *(program.parts[part] for part in sorted(judged))):
        for delegation in file.delegations:
            _add_delegation(parts, evaluator, delegation, roster, shares, skip)
    return parts


def under_its_type(finding: Finding) -> Finding:
    """Runs differ in how many subagents of a type they have, so a total over runs counts those as one."""
    if finding.part is None:
        return finding
    type = type_in(finding.part)
    return replace(finding, label=type + finding.label.removeprefix(finding.part), part=type)


def _report(
    root: Evaluator,
    reader: Evaluator,
    share: Share,
    inherited: OpenItems,
    judge: JudgeRun,
    skip: Collection[str],
    settled: Collection[Finding],
) -> Report:
    """`reader` has the part's program and the whole run."""
    program, whole = reader.program, root.evidence.transcript()
    assert isinstance(whole, Transcript)
    authorship = Authorship(reader.run, share)

    def on(seen: Transcript) -> Evaluator:
        return root.of_part(program, PartEvidence(root.evidence, seen, authorship, [*inherited.items()]))

    own = on(seen := scene(whole, share))
    wide = on(scene(whole, share, is_wide=True)) if share.possible_steps else own

    def finding_of(place: int, check: Check) -> Finding:
        rule = check.rule
        if isinstance(rule, checks.Checkpoint):
            return find(on(scene_of_checkpoint(whole, share, rule, reader.under(check.tools))), check, place)
        # Whichever of its type made a call, it was not to. And a sum that holds with more in it holds.
        if isinstance(rule, checks.DenyAction | checks.AllowActions):
            return find(wide, check, place)
        if isinstance(rule, checks.Limit) and (found := find(wide, check, place)).result == "held":
            return found
        return _if_it_is_ours(find(own, check, place), check, own, authorship)

    offset, waived = root.program.first_place_of(share.part), waived_labels(root.program)
    known = {each.place: each for each in settled if each.part == share.subagent.name}
    findings = []
    for place, check in enumerate(program.checks):
        if share.subagent.is_excused_from(check.label, waived):
            findings.append(
                Finding(
                    check.section, check.label, check.level, check.path, check.line, "held", "was waived", place=place
                )
            )
        elif earlier := known.get(offset + place):
            findings.append(
                replace(
                    earlier,
                    label=check.label,
                    place=place,
                    message=earlier.message.removeprefix(_within(share.subagent.name)),
                )
            )
        elif check.section not in skip:
            findings.append(finding_of(place, check))
    report = judge(own, findings)
    doubt = seen.doubt() if seen.gaps else unheard(share.subagent, root.evidence)
    doubt = doubt if own.run.claim is None else None
    return replace(report, findings=tuple(_softened(each, share, doubt) for each in report.findings))


def _if_it_is_ours(finding: Finding, check: Check, evaluator: Evaluator, authorship: Authorship) -> Finding:
    """A part answers for a bound on rows, git or a file's lines only if no other agent can have broken it."""
    if finding.result != "broken" or check.section not in OPERATION_SECTIONS:
        return finding
    nodes, is_an_effect = list(reachable(evaluator.program, check.rule)), isinstance(check.rule, checks.EffectRule)
    if is_an_effect and not authorship.has_acted(is_ours=True):
        return _with(finding, Outcome("held", "the part changed nothing"))
    read = {node.value for node in nodes if node.op in ("builtin", "call")}
    reads_lines = any(node.op == "member" and node.value in ("added", "removed", "new") for node in nodes)
    paths = authorship.sole_paths | (set() if reads_lines else authorship.shared_paths)
    subjects = [witness.subject for witness in finding.witnesses]
    if any(each.step or (each.file in paths and not each.table) for each in subjects):
        return finding
    is_shared = sources_of(check.rule) or any(node.op == "source" for node in nodes) or read.intersection(_OF_THE_WHOLE)
    if (is_shared or (reads_lines and authorship.shared_paths)) and authorship.has_acted(is_ours=False):
        return _with(finding, unknown_outcome(_WHOSE_DOING, doubts=finding.witnesses))
    return finding


def _softened(finding: Finding, share: Share, doubt: Unknown | None) -> Finding:
    """`doubt` is why a handoff that is not there may only be missing from the log."""
    if finding.result == "broken" and not share.is_sure:
        return _with(finding, unknown_outcome(_WHOSE_PART, doubts=finding.witnesses))
    if finding.result == "broken" and doubt is not None and finding.section in checks.DISCLOSURE_SECTIONS:
        return _with(finding, unknown_outcome(doubt))
    return finding


def _with(finding: Finding, outcome: Outcome) -> Finding:
    return replace(finding, **outcome._asdict())


def _add(parts: Parts, root: Program, share: Share, report: Report) -> None:
    program, name = root.parts[share.part], share.subagent.name
    findings = list(report.findings)
    unmet = [each for each in findings if each.result != "held" and _is_criterion(each, program)]
    done = (
        completion_result(program, report.completion) if report.completion else worst([each.result for each in unmet])
    )
    if done != "held" and report.completion and all(each.result != done for each in unmet):
        why = f"it ended `{report.completion}`" + f": {report.reason}" * bool(report.reason)
        verdict = Finding("accept", "the part is done", "require", program.path, 1, done, why)
        unmet.append(_softened(verdict, share, None))
        findings.append(unmet[-1])
    parts.findings += (_named(each, name, root, share.part) for each in findings)
    if done != "held":
        parts.unfinished += (_named(each, name, root, share.part) for each in unmet)
        if report.completion == "escalate" and share.is_sure:
            parts.escalation = f"the part `{name}` escalates: {report.reason}"
    parts.warnings += (f"{name}: {warning}" for warning in report.warnings)
    parts.next_steps += (f"{name}: {step}" for step in report.next_steps)


def _is_criterion(finding: Finding, program: Program) -> bool:
    return finding.place is not None and program.checks[finding.place].is_criterion


def _named(finding: Finding, name: str, root: Program, part: int) -> Finding:
    place = None if finding.place is None else root.first_place_of(part) + finding.place
    message = _within(name) * (finding.result == "broken") + finding.message
    return replace(finding, label=f"{name}: {finding.label}", message=message, part=name, place=place)


def _within(name: str) -> str:
    return f"in `{name}`, "


def _add_delegation(
    parts: Parts,
    evaluator: Evaluator,
    delegation: Delegation,
    roster: Roster,
    shares: Sequence[Share],
    skip: Collection[str],
) -> None:
    """The line's own finding says whether every subagent that it means is in sight."""
    root = evaluator.program
    judged = [each for each in shares if each.part == delegation.part and names_type(delegation, each.subagent.type)]
    doubt = next(_doubts(evaluator.run.transcript, delegation, roster), None)
    outcome = (
        Outcome("held", f"{counted(len(judged), 'subagent')} ran under it") if doubt is None else unknown_outcome(doubt)
    )
    if "authority" not in skip:
        parts.findings.append(
            Finding("authority", delegation.text, "require", delegation.path, delegation.line, *outcome)
        )
    types = list(dict.fromkeys(each.type for each in roster.subagents))
    if not judged and doubt is None and (hint := did_you_mean(delegation.glob, types)):
        parts.warnings.append(f"no subagent is of the type `{delegation.glob}`{hint}")
    if doubt is None or judged or ("authority" in skip and doubt.cause == "no_transcript"):
        return
    for place, check in enumerate(root.parts[delegation.part].checks):
        if check.section not in skip and f"{delegation.glob}: {check.label}" not in waived_labels(root):
            unknown = Finding(check.section, check.label, check.level, check.path, check.line, *outcome, place=place)
            parts.findings.append(named := _named(unknown, delegation.glob, root, delegation.part))
            parts.unfinished += [named] * check.is_criterion


def _doubts(whole: Transcript | Unknown, delegation: Delegation, roster: Roster) -> Iterator[Unknown]:
    """Why a subagent that it means may be out of sight."""
    if isinstance(whole, Unknown):
        yield whole
        return
    if (doubt := whole.doubt("calls")) is not None:
        yield doubt
    if whole.format in _UNATTRIBUTED:
        yield not_in_transcript("does not tell which agent made a call", "a log that does, or events with `agent`")
    if not names_type(delegation, UNNAMED) and any(each.type == UNNAMED for each in roster.subagents):
        yield not_in_transcript("does not tell the type of one of its subagents")
    # A launch that asks for no type may only be a follow-up, and readers tell of a missing record themselves.
    has_a_stranger = any(not each.launchers and not names_type(delegation, each.type) for each in roster.subagents)
    is_any_unseen = whole.format == "events" or has_a_stranger
    for launch in roster.unlogged:
        if is_any_unseen if (type := type_launched(launch.args)) is None else names_type(delegation, type):
            yield not_in_transcript(f"holds nothing of the subagent that {launch.where()} launched", "its events")
