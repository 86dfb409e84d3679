"""Durations and money, to and from their written forms."""

import re
from decimal import Decimal

from contractlang.model.values import number_text

_SECONDS_IN: dict[str, int | Decimal] = {"d": 86400, "h": 3600, "m": 60, "s": 1, "ms": Decimal("0.001")}
_DURATION_PART = r"([0-9][0-9_]*(?:\.[0-9]+)?)(ms|s|m|h|d)"


def parse_duration(text: str) -> Decimal | None:
    """The seconds in a text such as `1h30m`."""
    if not re.fullmatch(f"(?:{_DURATION_PART})+", text):
        return None
    parts = re.findall(_DURATION_PART, text)
    return sum((Decimal(amount.replace("_", "")) * _SECONDS_IN[unit] for amount, unit in parts), Decimal(0))


def quantity_text(amount: int | Decimal, unit: str | None) -> str:
    if unit == "money":
        return f"${amount:.2f}" if amount * 100 == int(amount * 100) else f"${number_text(amount)}"
    if unit == "duration":
        return _duration_text(amount)
    return number_text(amount)


def _duration_text(seconds: int | Decimal) -> str:
    if seconds < 0:
        return "-" + _duration_text(-seconds)
    parts = []
    for unit, size in (("d", 86400), ("h", 3600), ("m", 60)):
        if whole := int(seconds) // size:
            parts.append(f"{whole}{unit}")
            seconds -= whole * size
    if seconds or not parts:
        parts.append(f"{number_text(seconds)}s")
    return "".join(parts)
