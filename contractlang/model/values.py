"""The values that expressions work on.

Besides the classes here, a value is `None`, `bool`, `str`, `int`, `Decimal`, an aware `datetime`, a `list`,
or a `dict` with text keys. There are no floats. Money and durations (in seconds) are numbers.
"""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cache, cached_property
from typing import Any, ClassVar, Literal, NoReturn

Cause = Literal["no_transcript", "not_in_transcript", "ambiguous", "unfamiliar", "no_repository"]
"""Why something is unknown, where a decision hangs on it. No decision may read an unknown's wording."""


class Unknown:
    """A value that the evidence does not give: why not, and what would give it."""

    __slots__ = ("cause", "need", "reason")

    def __init__(self, reason: str, need: str | None = None, cause: Cause | None = None) -> None:
        self.reason = reason
        self.need = need
        self.cause = cause

    def __bool__(self) -> NoReturn:
        # Either answer would let an unknown slip through an `if` as a decision.
        raise TypeError(f"an unknown is neither true nor false: {self.reason}")

    def __repr__(self) -> str:
        return f"Unknown({self.reason!r})"


class OneOf(Unknown):
    """An unknown text with few possibilities, so it is known to differ from every other."""

    __slots__ = ("options",)

    def __init__(self, options: Iterable[str], reason: str, cause: Cause | None = None) -> None:
        super().__init__(reason, cause=cause)
        self.options = frozenset(options)


Truth = bool | Unknown


class PartialList(list[Any]):
    """The certain items of a list that may hold more: any of `maybe` and, if `open_ended`, anything at all."""

    __slots__ = ("doubt", "maybe", "open_ended")

    def __init__(self, items: Iterable[Any], doubt: Unknown, maybe: Sequence[Any] = (), open_ended: bool = True):
        super().__init__(items)
        self.doubt = doubt
        self.maybe = maybe
        self.open_ended = open_ended


class Record:
    """A built-in record. Its attributes are the fields that `builtins` declares under `record_name`."""

    __slots__ = ()
    record_name: ClassVar[str]

    def where(self) -> str:
        """How a witness names this record."""
        return self.record_name

    def reason(self, field: str, truth: bool) -> str | None:
        """Why a field is true or false, where the record can say more than that it is."""
        return None


class Row(tuple[Any, ...]):
    """A table row. Its class holds what the rows of a table share, so a row costs no more than a tuple."""

    __slots__ = ()
    table: ClassVar[str]
    columns: ClassVar[dict[str, int]]
    key_columns: ClassVar[tuple[str, ...]]
    stored: "Row | None" = None
    """The row as diffs compare it, where its file holds more than clauses see: a formula, for one."""

    def as_dict(self) -> dict[str, Any]:
        return dict(zip(self.columns, self, strict=True))


@cache
def row_class(table: str, columns: tuple[str, ...], key_columns: tuple[str, ...]) -> type[Row]:
    """The class for rows with these columns. Rows of JSON or YAML may differ in class within one table."""
    positions = {name: position for position, name in enumerate(columns)}
    return type("Row", (Row,), {"__slots__": (), "table": table, "columns": positions, "key_columns": key_columns})


Key = str | tuple[str, ...]


class Table(list[Row]):
    """Rows in file order. `by_key` is `None` without a key; a key of several columns is a tuple of `key_text`."""

    key_advice = "a `key` on its line in `evidence`"

    def __init__(
        self,
        name: str,
        columns: Sequence[str],
        rows: Iterable[Row],
        key_columns: Sequence[str] = (),
        by_key: dict[Key, Row] | None = None,
    ) -> None:
        super().__init__(rows)
        self.name = name
        self.columns = tuple(columns)
        # Empty, while `by_key` is not, for a JSON object that is keyed by its own keys.
        self.key_columns = tuple(key_columns)
        self.by_key = by_key

    def head(self, count: int) -> list[Row]:
        return self[:count]

    @cached_property
    def odd_keys(self) -> str:
        """The characters beyond ASCII in its keys."""
        return "".join(sorted(each for each in set("".join(map("".join, self.by_key or ()))) if not each.isascii()))


def key_text(value: Any) -> str:
    """A cell as keys and diffs compare it: `7`, `7.0` and `"7"` are one, and `"007"` is another."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, Decimal):
        return number_text(value)
    return "null" if value is None else str(value)


def number_text(number: int | Decimal) -> str:
    """Plain digits with no needless zeros."""
    if isinstance(number, int) or not number.is_finite() or abs(number.adjusted()) > 100:
        return str(number)
    text = format(number, "f")
    return text.rstrip("0").rstrip(".") if "." in text else text
