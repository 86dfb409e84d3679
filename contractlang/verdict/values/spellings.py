"""Texts that differ, yet may spell one date, number or truth."""

import re
import unicodedata
from collections.abc import Hashable
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import lru_cache

from contractlang.model.values import Unknown
from contractlang.patterns.deferred import deferred
from contractlang.verdict.values.conversions import TRUTH_WORDS, read_number
from contractlang.verdict.values.dates import possible_dates

_PADDED_NUMBER = deferred(r"[-+]?0[0-9]")
_FORMATTED_NUMBER = deferred(r"[$€£]? ?(-?[0-9][0-9.,' \u00a0\u202f]*?)\s?[$€£]?")
_GROUPED = deferred(r"-?[1-9][0-9]{0,2}(?: [0-9]{3})+")
_SERIAL_ZERO = datetime(1899, 12, 30, tzinfo=UTC)


def plain_number(text: str) -> int | Decimal | None:
    """A code such as `007` or `+4930` is no number here: it would not survive as one."""
    return None if _PADDED_NUMBER.match(text) or text.startswith("+") or text != text.strip() else read_number(text)


@lru_cache(maxsize=1 << 14)
def gist(text: str) -> Hashable:
    """What the spellings of one date or truth share; `None` for other texts. Day and month may be swapped in it."""
    if text in TRUTH_WORDS:
        return TRUTH_WORDS[text]
    dates = possible_dates(text)
    return (dates[0].year, frozenset((dates[0].day, dates[0].month)), dates[0].time()) if dates else None


def doubt_between(one: str, other: str) -> Unknown | None:
    """Why two different texts cannot be called unequal, if they spell one date or truth."""
    if one[4:5] == "-" == other[4:5] == one[7:8] == other[7:8] and one[:10] != other[:10]:
        return None
    if (shared := gist(other)) is None or gist(one) != shared:
        return None
    if isinstance(shared, bool):
        return Unknown(f"`{one}` and `{other}` are two spellings of one truth", "a comparison with `true` or `false`")
    # Texts in one spelling, such as `03/04/2026` and `04/03/2026`, are two dates whichever part comes first.
    if date_style(one) == date_style(other) and sorted(one) == sorted(other):
        return None
    if set(possible_dates(one)).isdisjoint(possible_dates(other)):
        return None
    return Unknown(f"`{one}` and `{other}` may be two spellings of one date", "a comparison of `date(…)`")


def date_style(text: str) -> str:
    return re.sub("[0-9]+", "0", re.sub("[A-Za-z]+", "a", text))


def may_be_formatted(text: str, plain: str) -> bool:
    """Whether a spreadsheet could show the number or date `plain` as `text`: `1,500`, `$5.00`, or `46085`."""
    if (number := plain_number(plain)) is not None:
        return plain_number(text) is None and number in _formatted_readings(text)
    if not (dates := possible_dates(plain)) or (days := plain_number(text)) is None or not 0 < days < 100_000:
        return False
    return any(abs(_SERIAL_ZERO + timedelta(float(days)) - date) < timedelta(seconds=1) for date in dates)


def _formatted_readings(text: str) -> list[int | Decimal | None]:
    if not (found := _FORMATTED_NUMBER.fullmatch(text)):
        return []
    readings = []
    for mark in ".,":
        whole, _, fraction = found[1].partition(mark)
        spaced = re.sub("[^-0-9]", " ", whole)
        if (spaced == whole.strip() and " " not in spaced) or _GROUPED.fullmatch(spaced):
            readings.append(plain_number(f"{spaced.replace(' ', '')}.{fraction}"))
    return readings


def slight_difference(old: str, new: str) -> str | None:
    """Names a difference that is easily overlooked, or that a program makes unasked."""
    if unicodedata.normalize("NFKC", old).split() == unicodedata.normalize("NFKC", new).split():
        return "only spaces or the form of characters differ"
    if (number := read_number(old)) is not None and number == read_number(new):
        return "leading zeros differ" if _PADDED_NUMBER.match(old) or _PADDED_NUMBER.match(new) else "the same number"
    return "another spelling" if doubt_between(old, new) is not None else None
