"""What came of running an evidence command."""

import re
from collections.abc import Callable, Sequence

from contractlang.model.tuples import NamedTuple
from contractlang.patterns.deferred import deferred

_ERROR = deferred(r"(\S+: )?(error|fatal)\b", re.IGNORECASE)


class Page(NamedTuple):
    """Some rows of a database's table, which is named by its place in the catalogue."""

    table: int
    size: int
    read: Callable[[int, int], bytes]
    """Takes where to start, and how many bytes."""
    columns: Sequence[str] = ()
    """For masking, so a page from the store has none."""


class Execution(NamedTuple):
    """What an evidence command left behind. For an outcome, `stdout` holds standard error too."""

    exit: int
    stdout: bytes
    stderr: bytes = b""
    reports: tuple[tuple[str, bytes], ...] = ()
    pages: tuple[Page, ...] = ()
    """A database's rows. `stdout` then holds its catalogue."""


def last_words(execution: Execution) -> str:
    """The last error that a command printed, else its last line with words, as the end of a message."""
    lines = (execution.stderr.strip() or execution.stdout.strip())[-2000:].decode(errors="replace").splitlines()
    lines = [*filter(_ERROR.match, lines)] or [line for line in lines if any(map(str.isalnum, line))]
    return f": {lines[-1].strip()[:200]}" if lines else ""
