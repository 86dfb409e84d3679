"""Where a table comes from, and in which format."""

import codecs
import io
from collections.abc import Callable, Collection, Mapping
from pathlib import PurePosixPath
from typing import BinaryIO

from contractlang.evidence.documents import FORMATS
from contractlang.evidence.text import Source, Unreadable
from contractlang.model.observations import Request
from contractlang.patterns.deferred import deferred

Locate = Callable[[Collection[int]], Mapping[int, str]]
"""Names the places of the rows at these positions, such as "line 7"."""

_SQLITE_SUFFIXES = (".db", ".sqlite", ".sqlite3")
_JSON_START = deferred(r'\s*(\{\s*["}]|\[\s*[{\[\]])')
_YAML_START = deferred(r"\s*(#.*\s+)*+(---\s|- +[^\s,;]+:\s|-\s+\{)")


def source_name(request: Request) -> str:
    """What messages call the source."""
    return request.path or f"the output for `{request.name}`"


def open_source(source: Source) -> BinaryIO:
    return io.BytesIO(source) if isinstance(source, bytes) else source.open("rb")


def source_size(source: Source) -> int:
    return len(source) if isinstance(source, bytes) else source.stat().st_size


def detect_format(source: Source, name: str) -> str:
    """ "sqlite", "xlsx", "csv" or a format of `documents`; "json?" is JSON or JSON Lines."""
    with open_source(source) as stream:
        head = stream.read(4096)
    suffix = PurePosixPath(name).suffix.lower()
    if head.startswith(b"SQLite format 3\0") or (not head and suffix in _SQLITE_SUFFIXES):
        return "sqlite"
    if head.startswith(b"PK\x03\x04"):
        return "xlsx"
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        raise Unreadable("is an old or encrypted Excel workbook; save it as `.xlsx` or CSV", name)
    if suffix in (*_SQLITE_SUFFIXES, ".xlsx"):
        raise Unreadable(f"is not {'an Excel workbook' if suffix == '.xlsx' else 'a SQLite database'}", name)
    if suffix in (".csv", ".tsv"):
        return "csv"
    if suffix in FORMATS and suffix != ".json":
        return FORMATS[suffix]
    # Without its mark and zero bytes, the start of any supported encoding reads as ASCII.
    start = head.lstrip(codecs.BOM_UTF8 + codecs.BOM_UTF16_LE).replace(b"\0", b"").decode("latin-1")
    if suffix == ".json" or _JSON_START.match(start):
        return "json?"
    return "yaml" if _YAML_START.match(start) else "csv"
