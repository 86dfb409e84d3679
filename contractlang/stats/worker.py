"""The process that judges runs. It reads pickles on standard input: its job, and then one path at a time."""

import faulthandler
import os
import pickle
from contextlib import suppress
from typing import Any, NamedTuple

from contractlang.stats.samples import sample_path, unreadable

_MOST_IDLE_SECONDS = 600


class Order(NamedTuple):
    path: str
    time_limit: float | None
    failure: str | None = None
    """Set when judging the path has failed, and only its system and task are wanted."""


def serve() -> None:
    # Whatever reads or prints from here on, an evidence command included, must not touch the two pipes.
    orders, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "r+b") as nowhere, suppress(EOFError, BrokenPipeError, KeyboardInterrupt):
        os.dup2(nowhere.fileno(), 0)
        os.dup2(nowhere.fileno(), 1)

        def answer(value: Any) -> None:
            pickle.dump(value, answers)
            answers.flush()

        def end_after(seconds: float | None) -> None:
            """This watchdog needs neither the interpreter's lock nor a living parent."""
            faulthandler.cancel_dump_traceback_later()
            if seconds:
                faulthandler.dump_traceback_later(seconds, file=nowhere, exit=True)

        job = pickle.load(orders)
        answer([])
        while True:
            end_after(_MOST_IDLE_SECONDS)
            order: Order = pickle.load(orders)
            end_after(order.time_limit)
            answer([unreadable(order.path, order.failure)] if order.failure else sample_path(job, order.path))
