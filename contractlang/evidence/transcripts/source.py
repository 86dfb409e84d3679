"""A transcript's bytes as JSON records, whatever the compression, encoding and layout."""

import codecs
import io
import json
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from contractlang.evidence.transcripts import limits
from contractlang.evidence.transcripts.decoding import TooDeepError, decode
from contractlang.model.errors import ContractError

CUT_SHORT = "its last line is cut short"
_CHUNK_BYTES = 128 * 1024


class Source:
    """JSON lines, or one JSON document. A document that is an array gives its items as the records."""

    def __init__(self, name: str, content: Path | bytes) -> None:
        self.name = name
        self.path = content if isinstance(content, Path) else None
        self.is_cut = False
        self._content = content
        self._place = 0
        """The last record given out: its byte offset among lines, or its index in a document."""
        self._is_gzip = False
        self._is_gzip = self.first_bytes(2) == b"\x1f\x8b"
        start = self.first_bytes(4)
        if encoding := _wide_encoding(start):
            self._content, self._is_gzip = self.whole().decode(encoding, errors="replace").encode(), False
        self._start = len(codecs.BOM_UTF8) if self.first_bytes(3) == codecs.BOM_UTF8 else 0

    @classmethod
    def at(cls, path: Path) -> "Source":
        """A file, a pipe, or standard input for `-`."""
        name = "standard input" if str(path) == "-" else str(path)
        with _reading(name):
            if str(path) == "-":
                data = sys.stdin.buffer.read(limits.PIPED_BYTES + 1)
            elif path.is_file():
                _check_size(name, path.stat().st_size, limits.FILE_BYTES, "a file")
                return cls(name, path)
            else:
                with path.open("rb") as pipe:
                    data = pipe.read(limits.PIPED_BYTES + 1)
        _check_size(name, len(data), limits.PIPED_BYTES, "piped input")
        return cls(name, data)

    def records(self) -> Iterator[Any]:
        if self.document is None:
            for offset, chunk in self.chunks():
                yield from self.records_in(offset, chunk)
        else:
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
            if first.startswith(b"{") and rest.startswith(b"{"):
                return None
            raise ContractError(f"{self.name}:{error.lineno}: {_invalid(error)}") from None
        except TooDeepError as error:
            raise ContractError(f"{self.name}: {error}") from None
        return value if isinstance(value, list) else [value]

    def chunks(self) -> Iterator[tuple[int, bytes]]:
        """Runs of whole lines that are not all blank, each with its offset."""
        with self._open() as stream:
            offset = len(stream.read(self._start))
            while chunk := stream.read(_CHUNK_BYTES):
                rest = stream.readline(limits.LINE_BYTES + 1)
                if len(rest) > limits.LINE_BYTES:
                    line = self._line_at(offset + len(chunk))
                    _check_size(f"{self.name}:{line}", len(rest), limits.LINE_BYTES, "a line")
                chunk += rest
                if self._is_gzip:
                    _check_size(self.name, offset + len(chunk), limits.DECOMPRESSED_BYTES, "decompressed data")
                if not chunk.isspace():
                    yield offset, chunk
                offset += len(chunk)

    def records_in(self, offset: int, chunk: bytes) -> Iterator[Any]:
        for line in chunk.split(b"\n"):
            self._place, offset = offset, offset + len(line) + 1
            if not line or line.isspace():
                continue
            try:
                record = decode(line.removeprefix(codecs.BOM_UTF8))
            except TooDeepError as error:
                raise self.error(str(error)) from None
            except json.JSONDecodeError as error:
                is_all_there_is = self._place == self._start and (line[:1] != b"{" or error.msg == "Extra data")
                if is_all_there_is or not self._ends_at(offset):
                    raise self.error(_invalid(error), "a transcript is JSON, or one JSON object a line") from None
                self.is_cut = True
            else:
                yield record

    def first_bytes(self, count: int) -> bytes:
        with self._open() as stream:
            return stream.read(count)

    def whole(self) -> bytes:
        with self._open() as stream:
            data = bytearray()
            while block := stream.read(limits.MIB):
                data += block
                _check_size(self.name, len(data), limits.DOCUMENT_BYTES, "a single document")
        return bytes(data)

    @contextmanager
    def _open(self) -> Iterator[io.BufferedIOBase]:
        content = self._content
        with _reading(self.name), io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as stream:
            if self._is_gzip:
                import gzip

                with gzip.GzipFile(fileobj=stream) as unpacked:
                    yield unpacked
            else:
                yield stream

    def _ends_at(self, offset: int) -> bool:
        with self._open() as stream:
            stream.seek(offset)
            rest = stream.read(limits.MIB)
        return len(rest) < limits.MIB and not rest.strip()

    def _line_at(self, offset: int) -> int:
        """Lines are counted only for an error, which spares every good file a pass."""
        line = 1
        with self._open() as stream:
            while offset > 0 and (block := stream.read(min(offset, limits.MIB))):
                line, offset = line + block.count(b"\n"), offset - len(block)
        return line


def first_object(path: Path) -> dict[str, Any]:
    """The first record of a file that may belong to another run, so that its faults are no error."""
    try:
        return next(Source.at(path).objects(), {}) if path.is_file() else {}
    except (ContractError, OSError):
        return {}


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or f"damaged gzip data ({error})"
        raise ContractError(f"{name}: cannot read the transcript: {cause.lower()}") from None


def _check_size(place: str, size: int, limit: int, what: str) -> None:
    if size > limit:
        raise ContractError(f"{place}: larger than the limit of {limit // limits.MIB} MiB for {what}")


def _wide_encoding(start: bytes) -> str | None:
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return {(False, True): "utf-16-le", (True, False): "utf-16-be"}.get((start[:1] == b"\0", start[1:2] == b"\0"))


def _is_object(line: bytes) -> bool:
    try:
        return isinstance(decode(line), dict)
    except (json.JSONDecodeError, TooDeepError):
        return False


def _invalid(error: json.JSONDecodeError) -> str:
    return f"invalid JSON at column {error.colno}: {error.msg.lower().removesuffix(' at').removesuffix(' starting')}"
