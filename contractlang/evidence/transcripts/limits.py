"""How large a transcript may be. Each limit is far above real use, and passing one is an error that names it."""

from contractlang.model.errors import ContractError

MIB = 1024 * 1024

FILE_BYTES = 4096 * MIB
"""A file of JSON lines, which is streamed."""
DECOMPRESSED_BYTES = 1024 * MIB
LINE_BYTES = 64 * MIB
DOCUMENT_BYTES = 128 * MIB
"""What must be held whole: one JSON document, or UTF-16 text."""
PIPED_BYTES = 256 * MIB
NESTING = 100
"""Lists and objects inside one another in a call's arguments."""
SUBAGENT_DEPTH = 50
SPAN_DEPTH = 200
RECORDS = 2_000_000
"""Events, or the records of the log that they are read from."""
VALUES = 4_000_000
"""In one document or line. A value takes many times more room in memory than in the file."""


def check_size(place: str, size: int, limit: int, what: str) -> None:
    if size > limit:
        raise ContractError(f"{place}: larger than the limit of {limit // MIB} MiB for {what}")


def check_records(name: str, count: int) -> None:
    if count > RECORDS:
        raise ContractError(f"{name}: it has more records than the limit of {RECORDS:,}")
