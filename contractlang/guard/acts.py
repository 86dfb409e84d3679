"""Whether an agent has done more than look."""

from contractlang.guard.context import ONLY_LOOKING, Context
from contractlang.model.events import Call
from contractlang.model.system.times import datetime
from contractlang.tools.activity import Activity
from contractlang.tools.catalogue import catalogue_of


def has_acted(context: Context, since: str | None = None) -> bool:
    """This reads the whole record, so it is not for the path before a call."""
    last = context.journal.last_acted
    if last is None or not _is_later(last, since):
        return False
    events = (entry.event for entry in context.journal.entries())
    calls = [each for each in events if isinstance(each, Call) and each.ran and _is_later(each.time or last, since)]
    # With none, it was a call that began earlier and ended since.
    return not calls or not all(_only_looks(call, context) for call in calls)


def _is_later(time: str, since: str | None) -> bool:
    return since is None or datetime.fromisoformat(time) > datetime.fromisoformat(since)


def _only_looks(call: Call, context: Context) -> bool:
    if call.kind != "shell":
        return call.kind in ONLY_LOOKING
    activity = Activity(call, catalogue_of(context.program.tools), context.root)
    if type(commands := activity.commands) is not list or activity.writes:
        return False
    return all(each.parsed.program and (each.kind == "read" or not each.parsed.needs_allow) for each in commands)
