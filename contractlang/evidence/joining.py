"""Several transcripts of one job as one."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from heapq import merge

from contractlang.evidence.transcripts.options import seconds_at
from contractlang.model.events import Call, Event, Message, Transcript, Usage

CLOCK = "clock"
"""The format of a transcript that holds nothing but the time that was measured."""


def side_by_side(sessions: Sequence[Transcript]) -> Transcript:
    """In order of time. A resumed session repeats the events of the one that it continues, and those count once."""
    earlier: list[Event] = []
    timelines = []
    for session in sessions:
        times = {event.time for event in session.events if event.time}
        seen = {_identity(event) for event in earlier if event.time in times}
        timelines.append([pair for pair in _timed(session.events) if not (seen and _identity(pair[1]) in seen)])
        earlier += session.events
    return _whole(sessions, (event for _, event in merge(*timelines, key=lambda pair: pair[0])))


def in_turn(attempts: Sequence[Transcript]) -> Transcript:
    """The prompt that opens a later attempt is the brief again, and not a person stepping in."""
    events = list(attempts[0].events)
    for attempt in attempts[1:]:
        opening = next((event for event in attempt.events if isinstance(event, Call | Message)), None)
        prompt = opening if isinstance(opening, Message) and opening.role == "user" else None
        events += (event for event in attempt.events if event is not prompt)
    return _whole(attempts, events)


def with_clock(transcript: Transcript | None, began: datetime, seconds: float) -> Transcript:
    """With the time that was measured in place of the transcript's own."""
    transcript = transcript or Transcript([], frozenset(), format=CLOCK)
    moments = began, began + timedelta(milliseconds=int(seconds * 1000) + 1)
    clock = [Usage(0, time=moment.isoformat(timespec="milliseconds")) for moment in moments]
    return _whole([transcript], [*(event.replaced(time=None) for event in transcript.events), *clock])


def numbered(events: Iterable[Event]) -> list[Event]:
    return [event.replaced(step=step) for step, event in enumerate(events, 1)]


def _whole(parts: Sequence[Transcript], events: Iterable[Event]) -> Transcript:
    return Transcript(
        numbered(events),
        frozenset.intersection(*(part.records for part in parts)),
        tuple(dict.fromkeys(gap for part in parts for gap in part.gaps)),
        next((part.root for part in parts if part.root), None),
        next((part.format for part in parts if part.format != CLOCK), CLOCK),
    )


def _timed(events: Sequence[Event]) -> Iterator[tuple[float, Event]]:
    """An event without a time goes with the one before it."""
    latest = float("-inf")
    for event in events:
        latest = max(latest, seconds_at(event.time) or latest)
        yield latest, event


def _identity(event: Event) -> object:
    if isinstance(event, Call):
        return event.time, event.tool, repr(event.args), event.recorded_status
    return repr(event.replaced(step=0))
