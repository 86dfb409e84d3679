"""Bytes to text, however the file was saved."""

import codecs
import io
import re
import unicodedata
from collections.abc import Iterator
from typing import BinaryIO

from contractlang.evidence import limits

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROLS = re.compile("[\x00-\x06\x0e-\x19\x1c-\x1e]")
_SURROGATES = re.compile("[\ud800-\udfff]")


class Unreadable(Exception):  # noqa: N818
    """The file's content is at fault. The message gives the place, as far as it is known, and the cause."""

    def __init__(self, cause: str, name: str | None = None, line: int | None = None) -> None:
        self.cause = cause
        self.line = line
        place = name and (f"{name}:{line}" if line else name)
        super().__init__(f"{place}: {cause}" if place else cause)


def decode_text(data: bytes, name: str | None = None) -> str:
    """The text in composed form (NFC), with its lines ended by LF. `name` is for messages."""
    limits.check_size(name or "the text", len(data), limits.TEXT_BYTES, "a text")
    encoding = detect_encoding(io.BytesIO(data), name)
    try:
        text = data.decode(encoding)
        return unicodedata.normalize("NFC", text.replace("\r\n" if "\n" in text else "\r", "\n"))
    except MemoryError:
        raise limits.out_of_memory(name or "the text") from None


def tidy(text: str) -> str:
    """For text that did not pass through `decode_text`, such as the result of an escape."""
    return text if text.isascii() else unicodedata.normalize("NFC", _SURROGATES.sub("\ufffd", text))


def excerpt(text: str, length: int = 60) -> str:
    """Users' text in backticks, short enough for a one-line message."""
    shown = text if len(text) <= length else text[: length - 1] + "…"
    return "`" + "".join(c if c.isprintable() else repr(c)[1:-1] for c in shown) + "`"


def detect_encoding(stream: BinaryIO, name: str | None = None) -> str:
    """The codec that reads the whole stream as text."""
    head = stream.read(4096)
    encoding = _wide_encoding(head) or "utf-8-sig"
    if not _decodes(stream, encoding, name):
        if encoding != "utf-8-sig":
            raise Unreadable(f"is binary, or {encoding.upper()} text that is damaged or cut short", name)
        _refuse_damaged_utf8(stream, name)
        encoding = "cp1252"
        if not _decodes(stream, encoding, name):
            raise Unreadable("is binary, or text in an encoding other than UTF-8, UTF-16 and Windows-1252", name)
    sample = head.decode(encoding, "ignore")
    if len(_CONTROLS.findall(sample)) * 20 > len(sample):
        raise Unreadable("is binary, not text", name)
    return encoding


def _wide_encoding(head: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows by the zero half of its spaces, digits and line ends.
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) * 20 > len(head) and min(even, odd) * 5 < max(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _decodes(stream: BinaryIO, encoding: str, name: str | None) -> bool:
    try:
        if any("\0" in text for text in _decoded_blocks(stream, encoding)):
            raise Unreadable("is binary, not text", name)
    except UnicodeError:
        return False
    return True


def _refuse_damaged_utf8(stream: BinaryIO, name: str | None) -> None:
    """Mostly sound UTF-8 would turn to nonsense as Windows-1252."""
    sound = damaged = 0
    line = 1
    for text in _decoded_blocks(stream, "utf-8", "replace"):
        if "\0" in text:
            raise Unreadable("is binary, not text", name)
        if not damaged:
            line += text.partition("\ufffd")[0].count("\n")
        replaced = text.count("\ufffd")
        damaged += replaced
        sound += len(text) - len(text.encode("ascii", "ignore")) - replaced
    if sound >= damaged:
        raise Unreadable("mixes UTF-8 with bytes in another encoding", name, line)


def _decoded_blocks(stream: BinaryIO, encoding: str, errors: str = "strict") -> Iterator[str]:
    stream.seek(0)
    return codecs.iterdecode(iter(lambda: stream.read(limits.MIB), b""), encoding, errors)
