"""Dates as people write them. One that could be read two ways is unknown."""

import re
from functools import lru_cache, partial

from contractlang.model.system.times import UTC, datetime
from contractlang.model.values import Unknown

_MONTHS = (
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
)
_CLOCK = (
    r"(?:(?:,? +|T| at )(?P<clock>\d\d?:\d\d(?::\d\d(?:\.\d+)?)?)"
    r" ?(?P<half>[ap]m)? ?(?P<zone>z|utc|gmt|[+-]\d\d:?\d\d)?)?"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?"
_SPELLINGS = (
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})",
    r"(?P<one>\d\d?)[-/](?P<other>\d\d?)[-/](?P<year>\d{4})",
    r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[- /]?(?P<month>[a-z]{3,})\.?,?[- /]?(?P<year>\d{4})",
    r"(?P<month>[a-z]{3,})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{4})",
)
_COULD_BE_A_DATE = r"\d(?:[-/.] ?\d\d?[-/.] ?\d|(?:st|nd|rd|th|\.)?(?:[- /][A-Za-z]{3}|,? \d{4}))"
_SHORT_YEAR = r"(\d\d?([-/])(?:\d\d?|[A-Za-z]{3})\2|\d\d\.\d\d\.)(\d\d)(?= |$)"
_EITHER_ORDER = r"(\d\d?)[-/](\d\d?)[-/](\d{4})"


@lru_cache(maxsize=1 << 14)
def parse_date(text: str) -> datetime | Unknown:
    """An instant, in UTC where the text names no zone."""
    try:
        instant = datetime.fromisoformat(text.strip())
    except ValueError:
        return _parse_other_spelling(text)
    return instant if instant.tzinfo else instant.replace(tzinfo=UTC)


@lru_cache(maxsize=1 << 14)
def possible_dates(text: str) -> tuple[datetime, ...]:
    """Each date that the text may be, the one with the day first ahead. A short year is read as spreadsheets do."""
    if len(text) >= 80 or text != text.strip() or not re.search(_COULD_BE_A_DATE, text):
        return ()
    if short := re.match(_SHORT_YEAR, text):
        text = f"{short[1]}{20 if int(short[3]) < 30 else 19}{text[short.start(3) :]}"
    spellings = [text]
    if re.match(_EITHER_ORDER, text):
        spellings = [re.sub(_EITHER_ORDER, order, text, count=1) for order in (r"\3-\2-\1", r"\3-\1-\2")]
    return tuple(dict.fromkeys(date for date in map(parse_date, spellings) if isinstance(date, datetime)))


def has_short_year(text: str) -> bool:
    return re.match(_SHORT_YEAR, text) is not None


def date_text(instant: datetime) -> str:
    return instant.isoformat().removesuffix("T00:00:00+00:00").replace("+00:00", "Z")


def _parse_other_spelling(text: str) -> datetime | Unknown:
    not_a_date = Unknown(f"`{text[:40]}` is not a date", "dates written as 2026-12-01")
    ambiguous = partial(Unknown, need=not_a_date.need, cause="ambiguous")
    matches = (re.fullmatch(_WEEKDAY + spelling + _CLOCK, text.strip(), re.IGNORECASE) for spelling in _SPELLINGS)
    found = next(filter(None, matches), None) if len(text) < 80 else None
    if found is None:
        if has_short_year(text):
            return ambiguous(f"`{text[:40]}` is an ambiguous date: its year has two digits")
        return not_a_date
    parts = found.groupdict()
    if "one" in parts:
        one, other = int(parts["one"]), int(parts["other"])
        if one != other and max(one, other) <= 12:
            return ambiguous(f"`{text}` is an ambiguous date: either the day or the month comes first")
        day, month = max(one, other), min(one, other)
    else:
        day, month = int(parts["day"]), _month(parts["month"])
    try:
        return _instant(f"{parts['year']}-{month:02}-{day:02}", parts["clock"], parts["half"], parts["zone"])
    except ValueError:
        return not_a_date


def _month(text: str) -> int:
    if text.isdigit():
        return int(text)
    return next((number for number, name in enumerate(_MONTHS, 1) if name.startswith(text.lower())), 0)


def _instant(day: str, clock: str | None, half: str | None, zone: str | None) -> datetime:
    written_hour, _, rest = (clock or "0:00").partition(":")
    hour = int(written_hour) % 12 + 12 * (half.lower() == "pm") if half else int(written_hour)
    return datetime.fromisoformat(f"{day}T{hour:02}:{rest}{zone if zone and zone[0] in '+-' else 'Z'}")
