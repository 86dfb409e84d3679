"""Checking the job at a stop, and sending the agent back if the work or its claim falls short."""

import os
import shlex
from dataclasses import replace
from typing import Any

from contractlang.agents.profile import SENT_BACK
from contractlang.compiler.brief import write_findings
from contractlang.engine.checks.checking import Checked, Settings
from contractlang.engine.checks.judges import check_with_judges
from contractlang.engine.checks.opening import Parts
from contractlang.engine.checks.runs import Run
from contractlang.engine.jobs.journal_merge import transcript_of
from contractlang.engine.jobs.live import check_job
from contractlang.engine.jobs.observing import AgentRecord
from contractlang.guard.context import Context
from contractlang.guard.objections import Ruling
from contractlang.guard.shortfalls import falls_short
from contractlang.judging.settings import JudgeSettings
from contractlang.model.checks import OPERATION_SECTIONS, Program
from contractlang.model.report import Report
from contractlang.recording.store.jobs import Job
from contractlang.reports.safe_text import visible
from contractlang.reports.summary import headline

MOST_RETURNS = 3
_MOST_CHARACTERS = 9000


def check_at_stop(context: Context, session: str, marks: dict[str, Any], is_asking: bool) -> Ruling:
    """An agent that `is_asking` the person is not sent back."""
    journal, job, program = context.journal, context.job, context.program
    checked = _checked(context)
    report, earlier = checked.report, journal.standing
    standing = _standing(report, program)
    with journal.locked():
        returns = journal.times_sent_back.get(session, 0) + 1 if not is_asking and falls_short(checked) else 0
        # Counted before the agent is held, so that a record that cannot be written lets it go.
        if returns:
            journal.times_sent_back[session] = returns
        journal.marks.update(marks)
        journal.standing = standing
    if 0 < returns <= MOST_RETURNS:
        return Ruling("deny", _findings(report, program, returns))
    if program.is_standing and not returns and standing in (earlier, "accepted"):
        return Ruling("allow")  # It is on all day, so it tells only news.
    why = f" The agent was sent back {MOST_RETURNS} times, and is let go." * bool(returns)
    more = f" For the report, run `{_checking(job)}`." if job and report.verdict != "accepted" else ""
    return Ruling("allow", f"{'by the policies: ' * program.is_standing}{standing}{why}{visible(more)}")


def check_so_far(context: Context) -> Report:
    return _checked(context).report


def _checked(context: Context) -> Checked:
    """Agents' logs are searched only if one of them had a session in the job."""
    judges, journal = JudgeSettings.from_environment(), context.journal
    with journal.locked():
        entries, record = [] if context.job else journal.entries(), Parts() if journal.is_open else AgentRecord()
    if context.job:
        return check_job(context.job, Settings(judges=judges), record)
    transcript = transcript_of(entries, context.root)
    run = Run("the guarded run", transcript=lambda _: transcript, own_paths=tuple(context.own_paths))
    return check_with_judges(context.program, run, Settings(context.given, judges=judges))


def _standing(report: Report, program: Program) -> str:
    if not (program.is_standing and report.verdict == "accepted"):
        return visible(f"{report.verdict}. {headline(report, program)}")
    flagged = "; ".join(each.label for each in report.findings if each.result == "broken")
    return visible(f"accepted, but this did not hold: {flagged}.") if flagged else "accepted"


def _checking(job: Job) -> str:
    if job.is_standing:
        return f"contract check {shlex.quote(str(job.folder))}"
    return "contract check" if job.is_task else f"contract check {shlex.quote(os.path.relpath(job.contract, job.root))}"


def _findings(report: Report, program: Program, returns: int) -> str:
    # The agent can do nothing about a bound that the transcript leaves unknown.
    mendable = [each for each in report.findings if each.result == "broken" or each.section not in OPERATION_SECTIONS]
    title = f"{SENT_BACK} ({returns} of {MOST_RETURNS})"
    findings = visible(write_findings(replace(report, findings=tuple(mendable)), program, title))[:_MOST_CHARACTERS]
    return f"{findings}\nFinish the job. If you cannot, hand off truthfully as `partial`, `blocked` or `escalate`."
