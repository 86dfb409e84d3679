"""`contract events`."""

import sys
from pathlib import Path
from typing import Annotated

import typer


def command(
    transcript: Annotated[Path, typer.Argument(help="An agent's log in any format, or - for standard input.")],
    sample: Annotated[
        str | None, typer.Option(metavar="ID", help="The sample of an Inspect log: ID, or ID_epoch_N.")
    ] = None,
) -> None:
    """Print a transcript as native events, one JSON object a line."""
    from contractlang.evidence.transcripts import event_lines, read_transcript

    sys.stdout.writelines(f"{line}\n" for line in event_lines(read_transcript(transcript, sample=sample)))
