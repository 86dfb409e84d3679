"""Reading a value as a number, a truth, a date or a text. What does not read so is unknown."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

from contractlang.model.quantities import parse_duration
from contractlang.model.system.times import datetime
from contractlang.model.unclear import Undecoded, has_undecoded
from contractlang.model.values import Truth, Unknown, number_text
from contractlang.patterns.deferred import deferred
from contractlang.verdict.values.dates import parse_date
from contractlang.verdict.values.describing import show

Number = int | Decimal

_NUMERIC = deferred(r"\s*[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,3})?\s*")
TRUTH_WORDS = {"true": True, "false": False, "True": True, "False": False, "TRUE": True, "FALSE": False}


def read_number(value: Any) -> Number | None:
    kind = type(value)
    if kind is str:
        if len(value) < 19 and value.isdecimal() and value.isascii():
            return int(value)
        return Decimal(value) if _NUMERIC.fullmatch(value) else None
    return value if kind is int or (kind is Decimal and value.is_finite()) else None


def wrong_type(value: Any, expected: str) -> Unknown:
    return value if isinstance(value, Unknown) else Unknown(f"{show(value, room=40)} is not {expected}")


def to_number(value: Any) -> Number | Unknown:
    number = read_number(value)
    return wrong_type(value, "a number") if number is None else number


def to_truth(value: Any) -> Truth:
    """CSV spells a truth as a word, PostgreSQL as a letter, and SQLite as 0 or 1."""
    if value is True or value is False:
        return value
    if type(value) is str and (value in TRUTH_WORDS or value in ("t", "f")):
        return value[0] in "tT"
    number = read_number(value)
    return number == 1 if number in (0, 1) else wrong_type(value, "true or false")


def to_date(value: Any) -> datetime | Unknown:
    if type(value) is str:
        return parse_date(value)
    return value if isinstance(value, datetime) else wrong_type(value, "a date")


def to_text(value: Any) -> str | Unknown:
    """A cell is text in CSV and may be a number in SQLite, and a check must not depend on which."""
    if isinstance(value, str):
        return value
    return number_text(value) if type(value) in (int, Decimal) else wrong_type(value, "a text")


def search(value: Any, is_found: Callable[[str], Truth]) -> Truth:
    """A search that succeeds without the lines that do not decode has succeeded."""
    if isinstance(value, Undecoded):
        decoded = "\n".join("" if has_undecoded(line) else line for line in value.text.split("\n"))
        return (is_found(value.text) is True and is_found(decoded) is True) or value
    text = to_text(value)
    return text if isinstance(text, Unknown) else is_found(text)


def to_list(value: Any) -> list[Any] | Unknown:
    return value if isinstance(value, list) else wrong_type(value, "a list")


def _to_duration(value: Any) -> Number | Unknown:
    seconds = parse_duration(value) if isinstance(value, str) else None
    return to_number(value) if seconds is None else seconds


def _to_money(value: Any) -> Number | Unknown:
    return to_number(value.removeprefix("$") if isinstance(value, str) else value)


_CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    "number": to_number,
    "bool": to_truth,
    "date": to_date,
    "duration": _to_duration,
    "money": _to_money,
}


def convert(value: Any, kind: str) -> Any:
    """Data of a declared type as that type. A `null` stays, and a list is converted item by item."""
    if type(value) is list:
        return [convert(item, kind) for item in value]
    return None if value is None else _CONVERSIONS[kind](value)
