"""`+ - * /`, in decimal."""

from collections.abc import Callable
from decimal import Context, Decimal
from typing import Any

from contractlang.model.system.times import datetime, timedelta
from contractlang.model.values import PartialList, Unknown
from contractlang.verdict.values.conversions import Number, read_number, to_date, to_number, to_text

# A context of our own, so that a host program's settings cannot change a verdict.
DECIMAL = Context(prec=60)
_OPERATIONS: dict[str, Callable[[Number, Number], Decimal]] = {
    "+": DECIMAL.add,
    "-": DECIMAL.subtract,
    "*": DECIMAL.multiply,
    "/": DECIMAL.divide,
}


def calculate(operator: str, left: Any, right: Any) -> Any:
    try:
        return _calculate(operator, left, right)
    except ArithmeticError:
        return Unknown("a division by zero" if operator == "/" and read_number(right) == 0 else "a result out of range")


def join(left: Any, right: Any) -> str | Unknown:
    head, tail = to_text(left), to_text(right)
    if isinstance(head, Unknown):
        return head
    return tail if isinstance(tail, Unknown) else head + tail


def seconds_between(start: datetime, end: datetime) -> Decimal:
    return DECIMAL.divide((end - start) // timedelta(microseconds=1), 1_000_000)


def _calculate(operator: str, left: Any, right: Any) -> Any:
    one, other = read_number(left), read_number(right)
    if one is not None and other is not None:
        if type(one) is int and type(other) is int and operator in "+-":
            return one + other if operator == "+" else one - other
        return _OPERATIONS[operator](one, other)
    for value in (left, right):
        if isinstance(value, Unknown):
            return value
    if operator == "+" and isinstance(left, list) and isinstance(right, list):
        return _concatenate(left, right)
    if operator == "+" and isinstance(left, str) and isinstance(right, str) and one is None and other is None:
        return left + right
    if operator in "+-" and (instant := _date_arithmetic(operator, left, right)) is not None:
        return instant
    return to_number(right if one is not None else left)


def _date_arithmetic(operator: str, left: Any, right: Any) -> Any:
    if operator == "+" and isinstance(right, datetime):
        left, right = right, left
    if not isinstance(left, datetime) and not isinstance(right, datetime):
        return None
    start = to_date(left)
    if isinstance(start, Unknown):
        return start
    if (seconds := read_number(right)) is not None:
        return start + timedelta(microseconds=int(seconds * 1_000_000)) * (1 if operator == "+" else -1)
    end = to_date(right) if operator == "-" else to_number(right)
    return seconds_between(end, start) if isinstance(end, datetime) else end


def _concatenate(left: list[Any], right: list[Any]) -> list[Any]:
    partial = [items for items in (left, right) if isinstance(items, PartialList)]
    if not partial:
        return [*left, *right]
    maybe = [item for items in partial for item in items.maybe]
    if isinstance(left, PartialList) and left.open_ended and right:
        maybe.append(left.doubt)  # Unseen items may stand before the right ones, so no place is certain.
    return PartialList([*left, *right], partial[0].doubt, maybe, any(items.open_ended for items in partial))
