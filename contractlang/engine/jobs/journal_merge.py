"""Joining what the guard saw to the agent's own log. The log has every call, and only the guard has the approvals."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from contractlang.agents.profile import ASKS_YOU
from contractlang.evidence.joining import CLOCK, numbered, side_by_side
from contractlang.evidence.transcripts.options import seconds_at
from contractlang.model.checks import Program
from contractlang.model.events import EVERYTHING, MAIN_AGENT, Approval, Call, Event, Message, Transcript, Usage
from contractlang.patterns.secrets.tokens import STAND_IN_MARK
from contractlang.recording.store.jobs import Job
from contractlang.recording.store.journals import JOURNAL_FILE, Entry, Journal, likeness


def logs_named_to_the_guard(job: Job) -> list[Path]:
    """The agent may keep them where a later check would not search."""
    if not (job.folder / JOURNAL_FILE).exists():
        return []
    with closing(Journal(job.folder)) as journal:
        return journal.log_files()


def with_the_guards_record(job: Job, program: Program, logged: Transcript | None) -> Transcript | None:
    if not (job.folder / JOURNAL_FILE).exists():
        return logged
    with closing(Journal(job.folder)) as journal:
        entries, pairs = entries_beside(journal, logged) if logged else (journal.entries(), {})
        has_all_messages = journal.has_all_messages
    if not entries:
        return logged
    if logged and logged.format != CLOCK:
        return _joined(logged, entries, pairs)
    seen = transcript_of(entries, job.root)
    if not has_all_messages and (program.rubrics or "messages" in program.needs.builtins):
        seen.records -= {"messages"}  # Hooks are told only the last of an agent's messages in a turn.
    if logged:
        seen.events = numbered([*(event.replaced(time=None) for event in seen.events), *logged.events])
    return seen


def entries_beside(journal: Journal, logged: Transcript) -> tuple[list[Entry], dict[Call, Entry]]:
    """The entries, with the log's secrets back in those that the log does not stand for, and their pairs.

    To search a whole log is slow. A call that masking has parted from its entry is most likely to hold the secret.
    """
    pairs = pair_calls(entries := journal.entries(), logged)
    for events in ([each for each in logged.events if each not in pairs], logged.events):
        if not _lack_a_secret(entries, set(pairs.values())):
            break
        pairs = pair_calls(entries := journal.restored(entries, events), logged)
    return entries, pairs


def _lack_a_secret(entries: Sequence[Entry], paired: Collection[Entry]) -> bool:
    """While the log has every call, only the last message is taken from the guard."""
    rest = [each for each in entries if each not in paired]
    is_all_logged = paired and not any(isinstance(each.event, Call) for each in rest)
    return any(STAND_IN_MARK in repr(each.event) for each in (rest[-1:] if is_all_logged else rest))


def transcript_of(entries: Sequence[Entry], root: str) -> Transcript:
    """A host that was given no message, as a proxy never is, cannot tell that none was sent."""
    events = [event for entry in entries for event in _with_answers(entry, _as_it_ended(entry))]
    heard = {entry.session for entry in entries if isinstance(entry.event, Message)}
    has_messages = heard and all(entry.session in heard for entry in entries)
    return Transcript(numbered(events), EVERYTHING if has_messages else EVERYTHING - {"messages"}, root=root)


def pair_calls(entries: Sequence[Entry], logged: Transcript, by: Callable[[Call], str] = likeness) -> dict[Call, Entry]:
    """For each call of the log that the guard saw too, its entry."""
    groups: dict[str, tuple[list[Call], list[Call]]] = {}
    entry_of = {entry.event: entry for entry in entries}
    for side, events in enumerate((logged.events, entry_of)):
        for event in events:
            if isinstance(event, Call):
                groups.setdefault(by(event), ([], []))[side].append(event)
    pairs: dict[Call, Entry] = {}
    for theirs, ours in groups.values():
        if len(theirs) < len(ours):
            pairs |= {their: entry_of[our] for their, our in _nearest(theirs, ours)}
        else:
            pairs |= {their: entry_of[our] for our, their in _nearest(ours, theirs)}
    return pairs


def _nearest(few: Sequence[Call], many: Sequence[Call]) -> Iterator[tuple[Call, Call]]:
    """Pairs them in order. The times decide which of `many` are left over."""

    def distance(one: Call, other: Call) -> float:
        first, second = seconds_at(one.time), seconds_at(other.time)
        return 0 if first is None or second is None else abs(first - second)

    skipped = 0
    for place, call in enumerate(few):
        while skipped < len(many) - len(few):
            if distance(call, many[place + skipped + 1]) >= distance(call, many[place + skipped]):
                break
            skipped += 1
        yield call, many[place + skipped]


def _joined(logged: Transcript, entries: Sequence[Entry], pairs: dict[Call, Entry]) -> Transcript:
    events: list[Event] = []
    for event in logged.events:
        entry = pairs.get(event) if isinstance(event, Call) else None
        # The record of `contract run` has been joined before.
        is_joined = (
            entry and events and isinstance(events[-1], Approval) and events[-1].checkpoint in (entry.asked or ())
        )
        events += _with_answers(entry, event) if entry and not is_joined else [event]
    unseen = [event for event in logged.events if isinstance(event, Call) and event not in pairs]
    missing = transcript_of(_missing_from(logged.replaced(events=list(unseen)), entries, pairs), logged.root or "")
    joined = side_by_side([logged.replaced(events=events), missing.replaced(records=logged.records)])
    if last := _unlogged_last_message(joined, entries):
        joined.events.append(last.replaced(step=len(joined.events) + 1))
    if all(map(_may_pass_the_hooks, unseen)):
        joined.records |= {"approvals"}
    return joined


def _may_pass_the_hooks(call: Call) -> bool:
    """Housekeeping does, a search that the model's server runs, invalid arguments, and a look at a running command."""
    only_watches = call.kind == "shell" and isinstance(call.args, dict) and call.args.get("command") == ""
    return not call.ran or call.ok is False or call.kind in ("plan", "web") or only_watches


def _missing_from(unseen: Transcript, entries: Sequence[Entry], pairs: dict[Call, Entry]) -> list[Entry]:
    """A log can lag, and a session may have none. `unseen` holds the logged calls that no entry is like."""
    paired = set(pairs.values())
    rest = [entry for entry in entries if isinstance(entry.event, Call) and entry not in paired]
    with_a_log = {entry.session for entry in paired}
    # Another hook may have rewritten a call, which must not count twice for that.
    rewritten = pair_calls([each for each in rest if each.session in with_a_log], unseen, lambda call: call.kind)
    calls = set(rest) - set(rewritten.values())
    without_a_log = {entry.session for entry in rest} - with_a_log
    return [entry for entry in entries if entry in calls or entry.session in without_a_log]


def _unlogged_last_message(logged: Transcript, entries: Sequence[Entry]) -> Message | None:
    """It may hold the handoff, and at a stop the log may not have it yet."""
    last = entries[-1].event
    if not isinstance(last, Message) or last.role != "agent":
        return None
    turns = (each for each in reversed(logged.events) if isinstance(each, Call | Message) and each.agent == MAIN_AGENT)
    theirs = next(turns, None)
    is_there = (
        isinstance(theirs, Message) and theirs.role == "agent" and last.text.strip().endswith(theirs.text.strip())
    )
    has_gone_on = theirs and (seconds_at(theirs.time) or 0) > (seconds_at(last.time) or 0)
    return None if is_there or has_gone_on else last


def _as_it_ended(entry: Entry) -> Event:
    """No hook tells of a refusal, so a call that was asked about and never came back was refused."""
    event = entry.event
    if isinstance(event, Call) and entry.asked is not None and entry.granted is None and event.ran:
        return event.replaced(recorded_status="denied", denied_by="person")
    return event


def _with_answers(entry: Entry, event: Event) -> list[Event]:
    if entry.asked is None or not isinstance(event, Call):
        return [event]
    # With nobody there to ask, Claude Code logs the question itself as the person's refusal.
    if not event.ran and isinstance(event.output, str) and ASKS_YOU in event.output:
        return [event.replaced(denied_by="rule")]
    if not entry.granted and (event.ran or event.denied_by != "person"):
        return [event]
    answered = event.time and (entry.granted_at or event.time)
    # Time leaves out the wait from the event before an approval, so one marks when the question was put.
    asking = Usage(0, agent=event.agent, time=event.time, agent_id=event.agent_id)
    answers = (Approval(0, name, bool(entry.granted), event.agent, answered, event.agent_id) for name in entry.asked)
    return [*[asking] * bool(entry.asked and answered != event.time), *answers, event]
