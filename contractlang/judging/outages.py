"""Giving up on a server that serves nobody."""

import time

from contractlang.model.values import Unknown

MOST_OUTAGES_IN_A_ROW = 8
_PAUSE_SECONDS = 60


class Outage(Unknown):
    """The server is out of reach or serves nobody, so the next request will likely fail too."""

    __slots__ = ()


class Outages:
    """Those of one server, in a row. The count outlasts a run, or each run of a batch would wait for its own."""

    def __init__(self) -> None:
        self._count = 0
        self._last: Outage | None = None
        self._pause_end = 0.0

    def note(self, reply: str | Unknown) -> None:
        if isinstance(reply, Outage):
            self._count, self._last, self._pause_end = self._count + 1, reply, time.monotonic() + _PAUSE_SECONDS
        else:
            self._count = 0

    def reason_to_pause(self) -> Outage | None:
        is_down = self._count >= MOST_OUTAGES_IN_A_ROW and time.monotonic() < self._pause_end
        return self._last if is_down else None
