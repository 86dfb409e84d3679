"""Bytes to text. Nothing is guessed: a byte-order mark decides, else the declared encoding, else UTF-8."""

import unicodedata
from pathlib import Path

import webencodings

from contractlang.evidence import limits
from contractlang.model.errors import ContractError
from contractlang.model.unclear import with_escapes
from contractlang.model.values import Unknown
from contractlang.patterns.deferred import deferred
from contractlang.patterns.secrets.columns import learn_table

Source = Path | bytes

_SURROGATES = deferred("[\ud800-\udfff]")


class Unreadable(ContractError):  # noqa: N818
    """The file's content is at fault. The message gives the place, as far as it is known, and the cause."""

    def __init__(self, cause: str, name: str | None = None, line: int | None = None) -> None:
        self.cause = cause
        self.line = line
        place = name and (f"{name}:{line}" if line else name)
        super().__init__(f"{place}: {cause}" if place else cause)


class DoubtError(Exception):
    """The file can be read in more than one way."""

    def __init__(self, doubt: Unknown) -> None:
        self.doubt = doubt


def read_whole(source: Source, name: str) -> bytes:
    if isinstance(source, bytes):
        return source
    limits.check_size(name, source.stat().st_size, limits.TEXT_BYTES, "a text")
    return source.read_bytes()


def decode_text(data: bytes, name: str | None = None, encoding: str | None = None, errors: str = "strict") -> str:
    """The text in composed form (NFC), with its lines ended by LF. `name` is for messages."""
    limits.check_size(name or "the text", len(data), limits.TEXT_BYTES, "a text")
    try:
        text = refuse_binary(webencodings.decode(data, encoding or "utf-8", errors)[0], name)
        learn_table(text := unicodedata.normalize("NFC", text.replace("\r\n" if "\n" in text else "\r", "\n")))
        return text
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Unreadable(f"is not valid {error.encoding.upper()}; save it as UTF-8", name, line) from None
    except MemoryError:
        raise limits.out_of_memory(name or "the text") from None


def encoding_named(label: str) -> str | None:
    """Its name in the WHATWG Encoding Standard, which also lists some encodings only to refuse them."""
    found = webencodings.lookup(label)
    return None if found is None or found.name in ("replacement", "x-user-defined") else found.name


def refuse_binary(text: str, name: str | None) -> str:
    if "\0" in text:
        raise Unreadable("is binary, since it holds a NUL; or it is UTF-32, or UTF-16 without a byte-order mark", name)
    return text


def codec_of(data: bytes, encoding: str | None = None) -> tuple[str, bytes]:
    """The codec that `decode_text` takes for data that starts so, and its byte-order mark, for streams and writers."""
    codec = webencodings.decode(data[:3], encoding or "utf-8")[1].codec_info.name
    mark = "\ufeff".encode(codec, "ignore")
    return codec, mark if data.startswith(mark) else b""


def tidy(text: str) -> str:
    """For text that did not pass through `decode_text`, such as the result of an escape."""
    return text if text.isascii() else unicodedata.normalize("NFC", _SURROGATES.sub("\ufffd", text))


def excerpt(text: str, length: int = 60) -> str:
    """Users' text in backticks, short enough for a one-line message."""
    text = with_escapes(text[: length + 1])
    shown = text if len(text) <= length else text[: length - 1] + "…"
    return "`" + "".join(c if c.isprintable() else repr(c)[1:-1] for c in shown) + "`"
