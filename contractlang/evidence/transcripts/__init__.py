"""Agents' logs as events. The guard imports this package after every call, so readers load on demand."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from contractlang.evidence.transcripts.options import LoggedRun, Options
from contractlang.model.events import Transcript
from contractlang.model.system.times import datetime
from contractlang.tools.calls import make_call

if TYPE_CHECKING:
    from pathlib import Path

__all__ = ["LoggedRun", "event_lines", "make_call", "read_runs", "read_transcript", "transcript_from_text"]


def read_transcript(
    path: "Path",
    *,
    outputs: bool = True,
    root: str | None = None,
    since: datetime | None = None,
    sample: str | None = None,
) -> Transcript:
    """The transcript in a file of any supported format, or on standard input for `-`. Raises `ContractError`.

    Without `outputs`, only failed and `ask` calls keep theirs. `root` overrides the root that the log names,
    and `since` drops what happened before that instant. A log of many runs needs a `sample`.
    """
    from contractlang.evidence.transcripts.reading import read_source
    from contractlang.evidence.transcripts.source import Source

    return read_source(Source.at(path), Options(outputs, root, since, sample))


def read_runs(path: "Path", *, root: str | None = None, since: datetime | None = None) -> Iterator[LoggedRun]:
    """Each sample of an Inspect log, or the one run in any other file. Raises `ContractError` for a log of none."""
    from contractlang.evidence.transcripts.reading import runs_at

    return runs_at(path, Options(True, root, since))


def transcript_from_text(
    text: str, name: str, *, outputs: bool = True, root: str | None = None, since: datetime | None = None
) -> Transcript:
    """Like `read_transcript`, for captured output. Errors call it `name`."""
    from contractlang.evidence.transcripts.reading import read_source
    from contractlang.evidence.transcripts.source import Source

    return read_source(Source(name, text.encode(errors="replace")), Options(outputs, root, since))


def event_lines(transcript: Transcript) -> Iterator[str]:
    """Native JSON lines without line ends, header first, that read back as an equal transcript."""
    from contractlang.evidence.transcripts.writing import lines_of

    return lines_of(transcript)
