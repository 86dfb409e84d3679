"""Which events of a job held no secret at its last check, so that the next searches only the others.

The file holds keyed hashes and nothing else. Each covers all that masking goes by, so one that is out of date, or
damaged, matches no event.
"""

from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import TypeVar

from contractlang.model.events import Call, Event
from contractlang.model.system.atomic import write_atomically
from contractlang.model.system.resources import code_stamp, resource_path
from contractlang.patterns.secrets.known import known_values
from contractlang.recording.store.stand_ins import StandIns

_E = TypeVar("_E", bound=Event)
PLAIN_FILE = "plain-events"
PLAIN_FORMAT = 1
_HEADER = f"format {PLAIN_FORMAT}\n".encode()
_MASKING_CODE = ("patterns", "recording/store")
"""An upgrade may know more kinds of secret."""


class PlainEvents:
    """No secret may be learnt while it is in use."""

    def __init__(self, folder: Path, stand_ins: StandIns) -> None:
        self._file, self._stand_ins = folder / PLAIN_FILE, stand_ins
        grounds = ascii([code_stamp(*map(resource_path, _MASKING_CODE)), stand_ins.spared, sorted(known_values())])
        self._keyed = blake2b(grounds.encode(), key=stand_ins.key[: blake2b.MAX_KEY_SIZE], digest_size=16)
        self._earlier: set[bytes] = set()
        self._now: list[bytes] = []
        with suppress(OSError), self._file.open("rb") as file:
            self._earlier = set(file.read().split()) if file.readline() == _HEADER else set()

    def masked(self, event: _E) -> _E:
        if not isinstance(event, Call) and not getattr(event, "text", None):
            return event
        hashed = self._keyed.copy()
        hashed.update(content := _content(event))
        if (digest := hashed.hexdigest().encode()) not in self._earlier:
            event = self._stand_ins.event(event)
            if _content(event) != content:
                return event
        self._now.append(digest)
        return event

    def save(self) -> None:
        write_atomically(self._file, _HEADER + b"\n".join(self._now), durable=False)


def _content(event: Event) -> bytes:
    """Its step changes when an earlier event comes in late."""
    return repr(event.fields() | {"step": 0}).encode()
