"""When the agent stops: whether a check is due. Often none is, and then the engine is not loaded."""

from typing import Any

from contractlang.guard.acts import has_acted
from contractlang.guard.context import Context
from contractlang.guard.objections import Ruling
from contractlang.model.evidence_kinds import EVIDENCE_KINDS
from contractlang.recording.store.jobs import Job, last_check
from contractlang.recording.workspace.last_looks import remembered_mark, written_handoffs
from contractlang.tools.catalogue import catalogue_of
from contractlang.tools.verification.prose import assertions_in

_OF_THE_STATE = {"mark", "checked after"}
"""The other marks are of handoffs."""


def judge_stop(context: Context, session: str, text: str, when: str, is_held: bool) -> Ruling:
    journal, job, program = context.journal, context.job, context.program
    marks = _marks(job, context, text, when) if job else {}
    changed = {name for name, mark in marks.items() if journal.marks.get(name) != mark}
    asserts = when == "change" and bool(assertions_in(text, catalogue_of(program.tools)))
    if job and not (changed or asserts or (when == "change" and _is_outdated(job, context, is_held))):
        note = f"nothing has changed, so the job is still {journal.standing}"
        return Ruling("allow", note if is_held and journal.standing else "")
    from contractlang.guard.questions import asks_the_person

    is_asking = not asserts and changed <= _OF_THE_STATE and asks_the_person(text)
    if is_asking and changed:
        return Ruling("allow", "" if program.is_policy else "the agent asks you something, so its work was not checked")
    from contractlang.guard.stop_checks import check_at_stop

    return check_at_stop(context, session, marks, is_asking)


def _is_outdated(job: Job, context: Context, is_held: bool) -> bool:
    """Without a change, an agent that was sent back may have run tests or taken back its words.

    And an accepted job ends only on a check that has seen all of it, such as a later push.
    """
    if (last := last_check(job)) is None:
        return False
    checked, verdict = last
    if is_held and "claims" in context.program.needs.builtins:
        return True
    matters = is_held or (verdict == "accepted" and not context.program.is_policy)
    return matters and has_acted(context, checked)


def _marks(job: Job, context: Context, text: str, when: str) -> dict[str, Any]:
    """A check is due when one of these is not as it was at the last."""
    marks: dict[str, Any] = written_handoffs(job)
    if "handoff" in text.lower() or text.lstrip().startswith("{"):  # As a tagged block, or as the whole message.
        from contractlang.evidence.handoffs import handoff_in_message

        if (claim := handoff_in_message(text)) is not None:
            marks["claim"] = repr(claim)
    if when == "change":
        last_acted = context.journal.last_acted
        marks["mark"] = remembered_mark(job, last_acted) or _mark_now(job, last_acted)
        if any(each.is_live and EVIDENCE_KINDS[each.kind].lives_elsewhere for each in context.program.sources.values()):
            marks["checked after"] = last_acted  # Its database is not in the workspace.
    return marks


def _mark_now(job: Job, last_acted: str | None) -> str:
    from contractlang.engine.jobs.open_jobs import OpenJob

    return OpenJob(job).mark(last_acted)
