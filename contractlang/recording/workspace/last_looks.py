"""What a stop asks of the workspace before it loads the engine.

The mark of the last look is kept with the status of every place that it rests on. While those are as they were, a new
look would give the same mark. The file is a cache, and one that is lost or damaged only costs that look.
"""

import os
import stat
from collections.abc import Iterable, Mapping
from contextlib import suppress

from contractlang.model.digests import short_digest
from contractlang.model.observations import HANDOFF_FILES
from contractlang.model.system.atomic import write_atomically
from contractlang.model.system.times import datetime
from contractlang.recording.store.jobs import Job

LOOK_FILE = "last-look"
LOOK_FORMAT = 1
Statuses = tuple[os.stat_result, ...]
"""Of a place, and then of where it leads if it is a link. There are none if it is missing."""


def remembered_mark(job: Job, last_acted: str | None) -> str | None:
    with suppress(OSError, ValueError), open(os.path.join(job.location, LOOK_FILE), "rb") as file:
        if file.readline() == _occasion(job, last_acted):
            digest, mark, *places = os.fsdecode(file.read()).split("\0")
            if digest == _digest(mark, ((place, statuses_at(job.root, place)) for place in places)):
                return mark
    return None


def remember_mark(job: Job, last_acted: str | None, mark: str, places: Mapping[str, Statuses]) -> None:
    content = os.fsencode("\0".join([_digest(mark, places.items()), mark, *places]))
    with suppress(OSError):
        write_atomically(os.path.join(job.location, LOOK_FILE), _occasion(job, last_acted) + content, durable=False)


def statuses_at(root: str, place: str) -> Statuses:
    path, found = place if place.startswith("/") else f"{root}/{place}", Statuses()
    try:
        found = (os.lstat(path),)
        return (*found, os.stat(path)) if stat.S_ISLNK(found[0].st_mode) else found
    except OSError:
        return found


def written_handoffs(job: Job) -> dict[str, float]:
    """The handoff files that were written since the start, and when."""
    began = datetime.fromisoformat(job.started).timestamp() + 0.001
    written: dict[str, float] = {}
    for name in HANDOFF_FILES:
        with suppress(OSError):
            status = os.lstat(os.path.join(job.root, name))
            written |= {name: status.st_ctime} if min(status.st_mtime, status.st_ctime) > began else {}
    return written


def _occasion(job: Job, last_acted: str | None) -> bytes:
    """After a call that may have changed something, the places are not worth asking."""
    return f"{[LOOK_FORMAT, job.digest, last_acted, *(each.time for each in job.amendments)]!a}\n".encode()


def _digest(mark: str, places: Iterable[tuple[str, Statuses]]) -> str:
    """A program can set a file's mtime back, but not its ctime. A folder's changes with each name in it."""
    stamps = [mark]
    for place, statuses in places:
        stamps += place, *(f"{each.st_ino}:{each.st_size}:{each.st_mtime_ns}:{each.st_ctime_ns}" for each in statuses)
    return short_digest(os.fsencode("\0".join(stamps)), 16)
