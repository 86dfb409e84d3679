"""The rows that differ between two states of a table."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import compress, islice
from operator import eq, is_not
from typing import Any

from contractlang.model.values import Record, Row, Table, key_text
from contractlang.verdict.describing import name_of

_ABSENT = object()


@dataclass(slots=True, eq=False)
class Update(Record):
    record_name = "update"

    before: Row
    after: Row
    columns: list[str] = field(init=False)

    def __post_init__(self) -> None:
        self.columns = _changed_columns(self.before, self.after)

    def where(self) -> str:
        return name_of(self.before)


@dataclass(slots=True, eq=False)
class Diff(Record):
    record_name = "diff"

    inserted: list[Row]
    removed: list[Row]
    updated: list[Update]


def diff_tables(before: Table, after: Table) -> Diff:
    if before.by_key is None or after.by_key is None:
        return Diff(_only_in(after, before), _only_in(before, after), [])
    diff = Diff([], [], [])
    olds, news = before.by_key.values(), after.by_key.values()
    # Unchanged rows are shared between the states. Where the keys also stand in one order, none is looked up.
    is_aligned = len(news) >= len(olds) and all(map(eq, before.by_key, after.by_key))
    partners = list(islice(news, len(olds))) if is_aligned else list(map(after.by_key.get, before.by_key))
    shared: dict[tuple[str, ...], list[str]] = {}
    for old, new in compress(zip(olds, partners, strict=True), map(is_not, olds, partners)):
        if new is None:
            diff.removed.append(old)
        elif columns := (update := Update(old, new)).columns:
            update.columns = shared.setdefault(tuple(columns), columns)
            diff.updated.append(update)
    if len(news) > len(olds) - len(diff.removed):
        diff.inserted = [row for key, row in after.by_key.items() if key not in before.by_key]
    return diff


def _changed_columns(before: Row, after: Row) -> list[str]:
    if type(before) is type(after):
        return [
            name
            for name, old, new in zip(before.columns, before, after, strict=True)
            if old is not new and (old != new if type(old) is type(new) is str else _cell(old) != _cell(new))
        ]
    was, now = before.as_dict(), after.as_dict()
    return [name for name in was | now if _cell(was.get(name, _ABSENT)) != _cell(now.get(name, _ABSENT))]


def _only_in(table: Table, other: Table) -> list[Row]:
    """Without a key, a changed row is one removed and one inserted."""
    spare = Counter(map(_cell, other))
    rows = []
    for row in table:
        spare[content := _cell(row)] -= 1
        if spare[content] < 0:
            rows.append(row)
    return rows


def _cell(value: Any) -> Hashable:
    if isinstance(value, Row | dict):
        fields = value.as_dict() if isinstance(value, Row) else value
        return frozenset((name, _cell(item)) for name, item in fields.items())
    if isinstance(value, list):
        return tuple(map(_cell, value))
    return value if value is None or value is _ABSENT else key_text(value)
