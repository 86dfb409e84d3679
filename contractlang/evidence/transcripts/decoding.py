"""JSON to plain values and back, with exact decimals."""

import json
import re
from decimal import Decimal
from functools import cache
from typing import Any

from contractlang.evidence.transcripts import limits
from contractlang.model.system.times import UTC, datetime
from contractlang.patterns.deferred import deferred

# Every escape is matched, so that an escaped backslash before a `u` is left alone.
_ESCAPE = deferred(r"\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f]..)|.)", re.IGNORECASE)


TOO_DEEP = f"its values are nested deeper than the limit of {limits.NESTING} levels"


class PastLimitError(Exception):
    """Its text names the limit."""


class _Codec:
    """The hook after a call seldom needs it, and msgspec's import would add a third to its time."""

    def __init__(self) -> None:
        import msgspec

        self.decode = msgspec.json.Decoder(float_hook=Decimal).decode
        self.encode = msgspec.json.Encoder(decimal_format="number").encode
        self.encode_sorted = msgspec.json.Encoder(order="sorted").encode
        self.faults = msgspec.DecodeError, ValueError, ArithmeticError


_codec = cache(_Codec)


def encode(value: Any) -> bytes:
    return _codec().encode(value)


def fingerprint(value: Any) -> bytes:
    return _codec().encode_sorted(value)


def decode(data: bytes | str) -> Any:
    """Raises `json.JSONDecodeError` or `PastLimitError`."""
    if len(data) > limits.VALUES:
        check_count(data if isinstance(data, bytes) else data.encode(errors="replace"))
    try:
        try:
            return _codec().decode(data)
        except _codec().faults:
            return _decode_leniently(data)
    except RecursionError:
        raise PastLimitError(TOO_DEEP) from None


def _decode_leniently(data: bytes | str) -> Any:
    """Real logs hold `NaN`, stray bytes, and emoji cut in half where an output was shortened."""
    text = data if isinstance(data, str) else data.decode(errors="replace")
    text = _ESCAPE.sub(lambda escape: r"\ufffd" if escape[1] else escape[0], text)
    try:
        return json.loads(text, parse_float=Decimal, parse_constant=lambda _: None)
    except json.JSONDecodeError:
        raise
    except (ValueError, ArithmeticError):
        raise json.JSONDecodeError("a number is too large", text, 0) from None


def check_count(data: bytes) -> None:
    """Counts the values in JSON text by the punctuation outside its strings, without building them."""
    if _marks_in(data) <= limits.VALUES:
        return
    data = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    count = quotes = 0
    for start in range(0, len(data), limits.MIB):
        pieces = data[start : start + limits.MIB].split(b'"')
        count += _marks_in(b"".join(pieces[quotes % 2 :: 2]))
        quotes += len(pieces) - 1
        if count > limits.VALUES:
            raise PastLimitError(f"it has more values than the limit of {limits.VALUES:,} for one document or line")


def _marks_in(data: bytes) -> int:
    return data.count(b",") + data.count(b"[") + data.count(b"{")


def check_nesting(value: Any, room: int = limits.NESTING) -> None:
    if room == 0:
        raise PastLimitError(TOO_DEEP)
    for inner in value.values() if isinstance(value, dict) else value:
        if isinstance(inner, dict | list):
            check_nesting(inner, room - 1)


def object_in(value: Any) -> dict[str, Any] | None:
    """The object that a value is, or that it spells as JSON text."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        try:
            value = decode(value)
        except json.JSONDecodeError:
            return None
    return value if isinstance(value, dict) else None


def as_text(value: Any) -> str:
    try:
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    except TypeError:  # It holds a decimal.
        return encode(value).decode()


def text_of(content: Any) -> str:
    """The text of a content field, which may be null, text, a part or a list of parts. Other data stays JSON."""
    if content is None or isinstance(content, str):
        return content or ""
    parts = content if isinstance(content, list) else [content]
    if all(isinstance(part, dict) and _is_part(part) for part in parts):
        return "\n".join(text for part in parts if isinstance(text := part.get("text") or part.get("refusal"), str))
    return as_text(content)


def blocks_of(content: Any) -> list[dict[str, Any]]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def _is_part(part: dict[str, Any]) -> bool:
    kind = str(part.get("type")).lower()
    return kind.endswith(("text", "image", "image_url", "audio", "refusal", "thinking", "reasoning", "tool_reference"))


def count_in(counts: Any, *keys: str) -> int:
    """The sum of the whole numbers under these keys. Skipping an odd one could let a budget pass, so it raises."""
    total = 0
    for key in keys if counts else ():
        if count := counts.get(key):
            if type(count) not in (int, Decimal) or not 0 <= count < 10**18 or count % 1:
                raise ValueError(f"`{key}` is not a count")
            total += int(count)
    return total


def dollars(value: Any) -> int | Decimal | None:
    return value if type(value) in (int, Decimal) and 0 <= value < 10**18 else None


def time_at(seconds: Any) -> str | None:
    """Seconds since the epoch as an ISO 8601 time."""
    return datetime.fromtimestamp(float(seconds), UTC).isoformat() if type(seconds) in (int, Decimal) else None
