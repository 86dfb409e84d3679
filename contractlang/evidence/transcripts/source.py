"""A transcript's bytes as JSON records, whatever the compression, encoding and layout."""

import codecs
import io
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from contractlang.evidence.text import codec_of
from contractlang.evidence.transcripts import limits
from contractlang.evidence.transcripts.compression import MAGIC, unpacked
from contractlang.evidence.transcripts.decoding import PastLimitError, check_count, decode
from contractlang.evidence.transcripts.limits import check_size
from contractlang.model.errors import ContractError, UnrecognisedFormatError
from contractlang.patterns.deferred import deferred

CUT_SHORT = "its last line is cut short"
TORN = "one of its lines is cut short"
# An object that is no value of another: where a second writer began in the middle of a line, or at its end.
_RECORD_START = deferred(rb'(?<![:,\[])(?<![:,] )(?=\{"[\w$]+":)')
_CHUNK_BYTES = 128 * 1024


class Source:
    """JSON lines, or one JSON document. A document that is an array gives its items as the records."""

    def __init__(self, name: str, content: Path | bytes) -> None:
        self.name = name
        self.path = content if isinstance(content, Path) else None
        self.is_cut = self.is_torn = False
        self.is_strict = False
        """Whether a faulty line before the last is an error. Agents write their logs from several processes."""
        self._content = content
        self._place = 0
        """The last record given out: its byte offset among lines, or its index in a document."""
        self._compression = ""
        start = self.first_bytes(4)
        self._compression = next((name for magic, name in MAGIC.items() if start.startswith(magic)), "")
        start = self.first_bytes(4) if self._compression else start
        self.is_archive = start in (b"PK\x03\x04", b"PK\x05\x06")
        codec, mark = codec_of(start)
        self._start = len(mark) if codec == "utf-8" else 0
        if codec != "utf-8":
            self._content, self._compression = self.whole()[len(mark) :].decode(codec, "replace").encode(), ""

    @classmethod
    def at(cls, path: Path) -> "Source":
        """A file, a pipe, or standard input for `-`."""
        name = "standard input" if str(path) == "-" else str(path)
        with _reading(name):
            if str(path) == "-":
                data = sys.stdin.buffer.read(limits.PIPED_BYTES + 1)
            elif path.is_file():
                check_size(name, path.stat().st_size, limits.FILE_BYTES, "a file")
                return cls(name, path)
            elif path.is_dir():
                return cls(name, _event_files(path))
            else:
                with path.open("rb") as pipe:
                    data = pipe.read(limits.PIPED_BYTES + 1)
        check_size(name, len(data), limits.PIPED_BYTES, "piped input")
        return cls(name, data)

    def records(self) -> Iterator[Any]:
        if self.document is None:
            count = 0
            for offset, chunk in self.chunks():
                for record in self.records_in(offset, chunk):
                    count += 1
                    yield record
                limits.check_records(self.name, count)
        else:
            limits.check_records(self.name, len(self.document))
            for self._place, record in enumerate(self.document):  # noqa: B020
                yield record

    def objects(self) -> Iterator[dict[str, Any]]:
        for record in self.records():
            if not isinstance(record, dict):
                raise self.error("expected a JSON object")
            yield record

    def error(self, cause: str, help: str | None = None) -> ContractError:
        """An error at the record that was last given out."""
        if self.document is None:
            return ContractError(f"{self.name}:{self._line_at(self._place)}: {cause}", help=help)
        item = f" item {self._place + 1}:" if len(self.document) > 1 else ""
        return ContractError(f"{self.name}:{item} {cause}", help=help)

    @cached_property
    def document(self) -> list[Any] | None:
        """The records, if the file is one document rather than lines."""
        opening = next((chunk for _, chunk in self.chunks()), b"").lstrip()
        first, _, rest = opening.partition(b"\n")
        if not first.startswith((b"[", b"{")):
            return None
        if first.startswith(b"{") and (_is_object(first) or (first.startswith(b'{"type"') and not rest.strip())):
            return None
        try:
            value = decode(self.whole()[self._start :])
        except json.JSONDecodeError as error:
            if first.startswith(b"{") and (rest.startswith(b"{") or b'}{"' in first):
                return None
            raise ContractError(f"{self.name}:{error.lineno}: {_invalid(error)}") from None
        except PastLimitError as error:
            raise ContractError(f"{self.name}: {error}") from None
        return value if isinstance(value, list) else [value]

    def chunks(self) -> Iterator[tuple[int, bytes]]:
        """Runs of whole lines that are not all blank, each with its offset."""
        if self._compression and not self._size:
            return
        with self._open() as stream:
            offset = len(stream.read(self._start))
            while chunk := stream.read(_CHUNK_BYTES):
                rest = stream.readline(limits.LINE_BYTES + 1)
                if len(rest) > limits.LINE_BYTES:
                    line = self._line_at(offset + len(chunk))
                    check_size(f"{self.name}:{line}", len(rest), limits.LINE_BYTES, "a line")
                chunk += rest
                if len(rest) > limits.VALUES:
                    self._check_long_line(chunk, offset)
                if not chunk.isspace():
                    yield offset, chunk
                offset += len(chunk)

    def _check_long_line(self, chunk: bytes, offset: int) -> None:
        start = chunk.rfind(b"\n", 0, -1) + 1
        try:
            check_count(chunk[start:])
        except PastLimitError as error:
            raise ContractError(f"{self.name}:{self._line_at(offset + start)}: {error}") from None

    def records_in(self, offset: int, chunk: bytes) -> Iterator[Any]:
        for line in chunk.split(b"\n"):
            self._place, offset = offset, offset + len(line) + 1
            if not line or line.isspace():
                continue
            try:
                record = decode(line.removeprefix(codecs.BOM_UTF8))
            except PastLimitError as error:
                raise self.error(str(error)) from None
            except json.JSONDecodeError as error:
                # To find the end of compressed data takes a pass over it, so one torn line is enough.
                is_last = (self.is_strict or not self.is_torn) and self._ends_at(offset)
                is_no_log = self._place == self._start and (line[:1] != b"{" or (is_last and b"\r{" in line))
                if is_no_log or (self.is_strict and not is_last):
                    raise self.error(_invalid(error), "a transcript is JSON, or one JSON object a line") from None
                yield from self._salvaged(line, is_last)
            else:
                yield record

    def _salvaged(self, line: bytes, is_last: bool) -> Iterator[Any]:
        pieces = [line] if self.is_strict else [piece for piece in _RECORD_START.split(line) if piece.strip()]
        for place, piece in enumerate(pieces, 1):
            if _is_object(piece):
                yield decode(piece)
            elif is_last and place == len(pieces):
                self.is_cut = True
            else:
                self.is_torn = True

    def first_bytes(self, count: int) -> bytes:
        with self._open() as stream:
            return stream.read(count)

    def whole(self) -> bytes:
        with self._open() as stream:
            return read_whole(stream, self.name)

    def archive(self) -> Path | io.BytesIO:
        return io.BytesIO(self.whole()) if self._compression or not self.path else self.path

    @contextmanager
    def _open(self) -> Iterator[io.BufferedIOBase]:
        content = self._content
        with (
            _reading(self.name, self._compression),
            io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as stream,
        ):
            if self._compression:
                with unpacked(stream, self._compression) as inner:
                    yield inner
            else:
                yield stream

    @cached_property
    def _size(self) -> int:
        """Compressed data is measured before any of it is kept, so that too much of it costs no memory."""
        if self._compression:
            return self.measure()
        with self._open() as stream:
            return stream.seek(0, io.SEEK_END)

    def measure(self) -> int:
        """The number of bytes, by a pass that keeps none of them. Raises `ContractError` past a limit."""
        size = records = 0
        with self._open() as stream:
            while block := stream.read(limits.MIB):
                size, records = size + len(block), records + block.count(b"\n{")
                if self._compression:
                    check_size(self.name, size, limits.DECOMPRESSED_BYTES, "decompressed data")
                limits.check_records(self.name, records)
        return size

    def _ends_at(self, offset: int) -> bool:
        if self._size - offset >= limits.MIB:
            return False
        with self._open() as stream:
            stream.seek(offset)
            return not stream.read().strip()

    def _line_at(self, offset: int) -> int:
        """Lines are counted only for an error, which spares every good file a pass."""
        line = 1
        with self._open() as stream:
            while offset > 0 and (block := stream.read(min(offset, limits.MIB))):
                line, offset = line + block.count(b"\n"), offset - len(block)
        return line


def read_whole(stream: IO[bytes] | io.BufferedIOBase, name: str) -> bytes:
    data = io.BytesIO()
    while block := stream.read(limits.MIB):
        check_size(name, data.tell() + data.write(block), limits.DOCUMENT_BYTES, "a single document")
    return data.getvalue()


def _event_files(folder: Path) -> bytes:
    """The OpenHands SDK keeps each event of a conversation in a file of its own. Here they become one array."""
    files = [file for place in (folder, folder / "events") for file in place.glob("event-[0-9]*.json")]
    if not files:
        raise ContractError(f"{folder}: cannot read the transcript: is a directory")
    check_size(str(folder), sum(file.stat().st_size for file in files), limits.DOCUMENT_BYTES, "a single document")
    files.sort(key=lambda file: (len(file.name.split("-")[1]), file.name))
    return b"[" + b",\n".join(Source.at(file).whole().removeprefix(codecs.BOM_UTF8) for file in files) + b"]"


def first_object(path: Path) -> dict[str, Any]:
    """The first record of a file that may belong to another run, so that its faults are no error."""
    try:
        return next(Source.at(path).objects(), {}) if path.is_file() else {}
    except (ContractError, OSError):
        return {}


@contextmanager
def _reading(name: str, compression: str = "") -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError) as error:
        cause = getattr(error, "strerror", None) or f"damaged {compression} data ({error})"
        raise ContractError(f"{name}: cannot read the transcript: {cause.lower()}") from None


def _is_object(line: bytes) -> bool:
    try:
        return isinstance(decode(line), dict)
    except (json.JSONDecodeError, PastLimitError):
        return False


def _invalid(error: json.JSONDecodeError) -> str:
    return f"invalid JSON at column {error.colno}: {error.msg.lower().removesuffix(' at').removesuffix(' starting')}"


def not_recognised(source: Source, cause: str = "") -> ContractError:
    return UnrecognisedFormatError(
        f"{source.name}: the transcript's format is not recognised{cause and ': '}{cause}",
        help="docs/reference/transcripts.md lists the formats that are read, and shows how to write events of your own",
    )


def only_record(source: Source) -> dict[str, Any]:
    """For the formats in which a run is one object."""
    records = list(source.objects())
    if len(records) != 1:
        raise ContractError(f"{source.name}: it holds {len(records)} runs", help="give each run a file of its own")
    return records[0]
