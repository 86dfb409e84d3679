"""What a caller may ask of any reader."""

from collections.abc import Callable
from typing import Any

from contractlang.model.events import Event, Transcript
from contractlang.model.system.times import UTC, datetime
from contractlang.model.tuples import NamedTuple


class LoggedRun(NamedTuple):
    """One of the runs in a file. Only a log of many runs names their `task` and `system`."""

    name: str
    task: str | None
    system: str | None
    transcript: Callable[[bool], Transcript]
    """Reads it, with or without the outputs of calls. Raises `ContractError`."""
    log_is_unfinished: bool = False
    """Other runs may be missing from the file."""


class Options(NamedTuple):
    outputs: bool = True
    root: str | None = None
    since: datetime | None = None
    sample: str | None = None

    def is_too_early(self, time: str | None) -> bool:
        if self.since is None or (moment := seconds_at(time)) is None:
            return False
        return moment < _seconds(self.since)

    def kept(self, events: list[Event]) -> list[Event]:
        """The events from `since` on, numbered from 1. One without a time goes with the one before it."""
        if self.since is not None:
            recent = []
            time = next((event.time for event in events if event.time), None)
            for event in events:
                time = event.time or time
                if not self.is_too_early(time):
                    recent.append(event)
            events = recent
        for step, event in enumerate(events, 1):
            event.step = step
        return events


def seconds_at(time: Any) -> float | None:
    """An ISO 8601 time as seconds since the epoch, or `None` for anything else."""
    try:
        return _seconds(datetime.fromisoformat(time))
    except (TypeError, ValueError):
        return None


def _seconds(moment: datetime) -> float:
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
