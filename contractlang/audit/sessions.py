"""Judging the sessions at one path, and keeping the little that an audit shows of each."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from contractlang.audit.results import Deed, Finding, Rule, Session, Unreadable
from contractlang.engine.batches.work import OutOfTime, TimeLimit, cause_of, cause_to_show
from contractlang.engine.checks.checking import Settings, check_run
from contractlang.engine.checks.opening import Parts, open_runs
from contractlang.engine.checks.runs import Run
from contractlang.evidence.agent_logs import is_main_session, is_session_of
from contractlang.evidence.transcripts.options import seconds_at
from contractlang.model import report
from contractlang.model.checks import Program
from contractlang.model.events import Call, Event
from contractlang.model.observations import Witness
from contractlang.model.system.collector import collector_paused
from contractlang.model.values import Unknown
from contractlang.patterns.clipping import clip
from contractlang.patterns.secrets import mask_secrets
from contractlang.reports.findings import title_of
from contractlang.tools.activity import forget_scripts
from contractlang.tools.commands import script_text
from contractlang.verdict.parts.judging import under_its_type
from contractlang.verdict.problems import worst_first

EVER = datetime.fromtimestamp(0, UTC)
_MOST_DEEDS = 5
_ROOM = 300


class AuditRequest(NamedTuple):
    program: Program
    settings: Settings
    since: datetime = EVER
    are_found: bool = False
    """The paths are all that the agents logged, of subagents too."""
    workspace: Path | None = None
    """Only the sessions that worked there are wanted. Telling that takes a reading, so the workers do it."""

    def judge(self, path: str, time_limit: TimeLimit) -> list[Session | Unreadable]:
        results: list[Session | Unreadable] = []
        try:
            with ExitStack() as cleanup:
                with time_limit():
                    runs = list(open_runs(Path(path), Parts(), False, cleanup)) if self._wants(Path(path)) else []
                for run in runs:
                    results += self._judge_run(run, time_limit)
        except (Exception, OutOfTime) as error:
            results.append(self.give_up(path, cause_of(error)))
        return results

    def give_up(self, path: str, cause: str, may_read: bool = True) -> Unreadable:
        return Unreadable(mask_secrets(path), cause_to_show(path, cause))

    def _wants(self, log: Path) -> bool:
        if self.workspace:
            return is_session_of(log, self.workspace, self.since)
        return not self.are_found or is_main_session(log)

    def _judge_run(self, run: Run, time_limit: TimeLimit) -> Iterator[Session | Unreadable]:
        try:
            with time_limit(), collector_paused():
                session = _session(self.program, run, self.settings)
        except (Exception, OutOfTime) as error:
            yield self.give_up(run.name, cause_of(error))
            return
        finally:
            forget_scripts()
        if session.time is None or datetime.fromisoformat(session.time) >= self.since:
            yield session


def _session(program: Program, run: Run, settings: Settings) -> Session:
    judged, evaluator = check_run(program, run, replace(settings, faults_only=True))
    transcript = evaluator.evidence.transcript()
    events, root = ([], None) if isinstance(transcript, Unknown) else (transcript.events, transcript.root)
    seconds = next(filter(None, (seconds_at(event.time) for event in reversed(events))), None)
    findings = [_finding(under_its_type(each), evaluator.program, events) for each in worst_first(judged.findings)]
    return Session(
        judged.run,
        judged.verdict,
        root and mask_secrets(root),
        None if seconds is None else datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds"),
        tuple(sorted(findings, key=lambda each: (each.result != "broken", each.rule.level != "require"))),
    )


def _finding(finding: report.Finding, program: Program, events: list[Event]) -> Finding:
    rule = Rule(title_of(finding, program), finding.label, finding.level, finding.path, finding.line)
    is_broken, counts = finding.result == "broken", finding.counts
    # After the witnesses of its breaches, a broken check may have some of its doubts.
    count = len(finding.witnesses) if not counts else counts.broken if is_broken else counts.unknown
    deeds = tuple(_deed(each, events) for each in finding.witnesses[: min(count or _MOST_DEEDS, _MOST_DEEDS)])
    more = max(count - len(deeds), 0) if deeds else 0
    return Finding(rule, "broken" if is_broken else "unknown", clip(finding.message, _ROOM), deeds, more)


def _deed(witness: Witness, events: list[Event]) -> Deed:
    step, file, text = witness.subject.step, witness.subject.file, witness.subject.text
    call = events[step - 1] if step and step <= len(events) else None
    if not text and isinstance(call, Call):
        named = file or ", ".join(call.paths)
        text = (call.kind == "shell" and script_text(call)) or f"{call.tool} {named}".strip()
    return Deed(step, clip(text or witness.where, _ROOM), clip(witness.detail, _ROOM))
