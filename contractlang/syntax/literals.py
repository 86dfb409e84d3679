"""The values that literal tokens spell."""

import json
import unicodedata
from decimal import Decimal
from typing import Any

from contractlang.model.quantities import parse_duration
from contractlang.patterns.regexes import RegexError, compile_regex

CONSTANTS: dict[str, tuple[str, Any]] = {"true": ("bool", True), "false": ("bool", False), "null": ("null", None)}


class LiteralError(Exception):
    def __init__(self, code: str, message: str, help: str) -> None:
        self.code = code
        self.message = message
        self.help = help


def read_literal(terminal: str, text: str) -> tuple[str, Any]:
    """The kind of a literal's type, and its value."""
    match terminal:
        case "STRING":
            return "text", read_text(text)
        case "REGEX":
            return "regex", _read_regex(text)
        case "DURATION":
            return "duration", parse_duration(text)
        case "MONEY":
            return "money", read_number(text[1:])
        case "PERCENT":
            return "number", Decimal(text[:-1]).scaleb(-2)
    return "number", read_number(text)


def read_number(text: str) -> int | Decimal:
    number = Decimal(text.replace("_", ""))
    return number if "." in text or len(text) > 100 else int(number)


def read_text(text: str) -> str:
    if text.startswith('"""'):
        return unicodedata.normalize("NFC", text[3:-3].replace("\r\n", "\n"))
    try:
        value: str = json.loads(text, strict=False)
        value.encode()
    except json.JSONDecodeError as error:
        escape = text[text.rfind("\\", 0, error.pos + 1) :][:2]
        advice = 'write `\\\\` for a backslash, or use `"""raw text"""`'
        raise LiteralError("bad-text", f"`{escape}` is not an escape that text can hold", advice) from None
    except UnicodeEncodeError:
        raise LiteralError("bad-text", "this text holds half of a surrogate pair", "write both halves") from None
    return unicodedata.normalize("NFC", value)


def _read_regex(text: str) -> str:
    body, _, flags = text[1:].rpartition("/")
    pattern = unicodedata.normalize("NFC", f"(?{''.join(sorted(set(flags)))}){body}" if flags else body)
    try:
        compile_regex(pattern)
    except RegexError as error:
        advice = "regexes use RE2's syntax, which has no look-around and no back-references"
        raise LiteralError("bad-regex", f"this regex is not valid: {error}", advice) from None
    return pattern
