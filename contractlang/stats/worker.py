"""The process that judges runs. It reads pickles on standard input: its job, and then one path at a time.

It is stopped by closing that pipe, which also happens when its parent is killed. It then ends the evidence command
that it was waiting for, and removes its temporary files.
"""

import _thread
import faulthandler
import os
import pickle
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import IO, Any, NamedTuple, NoReturn

from contractlang.stats.samples import OutOfTime, sample_path, unreadable

SECONDS_TO_UNWIND = 5
_MOST_IDLE_SECONDS = 600


class Order(NamedTuple):
    path: str
    time_limit: float | None
    """For each run at the path."""
    failure: str | None = None
    """Set when judging the path has failed, and only its system and task are wanted."""


def serve(scratch: str) -> NoReturn:
    # Whatever reads or prints from here on must touch neither the two pipes nor the command's progress bar.
    orders, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for standard in range(3):
        os.dup2(nowhere, standard)
    tempfile.tempdir = scratch
    try:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, _stop)
        inbox: SimpleQueue[Any] = SimpleQueue()
        threading.Thread(target=_listen, args=(orders, inbox), daemon=True).start()
        with suppress(Empty):
            _answer_orders(inbox, answers)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(0)


def _answer_orders(inbox: SimpleQueue[Any], answers: IO[bytes]) -> None:
    def answer(value: Any) -> None:
        pickle.dump(value, answers)
        answers.flush()

    job = inbox.get()
    answer([])
    while True:
        order: Order = inbox.get(timeout=_MOST_IDLE_SECONDS)
        if order.failure:
            with _time_limit(order.time_limit):
                answer([unreadable(order.path, order.failure)])
        else:
            answer(sample_path(job, order.path, partial(_time_limit, order.time_limit)))


def _listen(orders: IO[bytes], inbox: SimpleQueue[Any]) -> None:
    try:
        with suppress(EOFError):
            while True:
                inbox.put(pickle.load(orders))
    finally:
        if hasattr(signal, "pthread_kill"):  # Only a real signal ends a wait.
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
        else:
            _thread.interrupt_main()


def _stop(number: int, frame: object) -> NoReturn:
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, signal.SIG_IGN)
    sys.exit()


@contextmanager
def _time_limit(seconds: float | None) -> Iterator[None]:
    """The alarm lets a run clean up. The watchdog is for one that never comes back to the interpreter."""
    if not seconds:
        yield
        return
    faulthandler.dump_traceback_later(seconds + SECONDS_TO_UNWIND, exit=True)
    try:
        _set_alarm(seconds)
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()
        _set_alarm(0)


def _set_alarm(seconds: float) -> None:
    if hasattr(signal, "setitimer"):
        signal.signal(signal.SIGALRM, _time_is_up)
        signal.setitimer(signal.ITIMER_REAL, seconds)


def _time_is_up(number: int, frame: object) -> NoReturn:
    raise OutOfTime
