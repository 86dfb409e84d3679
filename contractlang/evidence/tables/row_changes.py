"""The changes to one SQLite table that no query shows. SQLite finds the rows that differ."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

from contractlang.evidence.tables.databases import quote
from contractlang.evidence.tables.lineage import Layout
from contractlang.model.tuples import NamedTuple

Visibility = Callable[[object], bool] | None
"""Whether a query draws on the row with this handle. `None` if it draws on all."""


class Window(NamedTuple):
    """What one query shows of a table."""

    columns: frozenset[str]
    key: tuple[str, ...]
    gives_rows: bool
    """The result's rows come and go with this table's, unlike with a table that is only joined to it."""
    before: Visibility
    after: Visibility

    def sees_old(self, handle: object) -> bool:
        return self.before is None or self.before(handle)

    def sees_new(self, handle: object) -> bool:
        return self.after is None or self.after(handle)


class _Stored(NamedTuple):
    handle: object
    cells: tuple[Any, ...]


def hidden_row_changes(
    connection: sqlite3.Connection, old: Layout | None, new: Layout, windows: Sequence[Window]
) -> list[str]:
    """The connection has the two versions attached as `old` and `new`."""
    columns = [column for column in new.columns if old is None or column in old.columns]
    whole = (w for w in windows if w.gives_rows and w.before is w.after is None and w.columns.issuperset(columns))
    if not columns or any(whole):
        return []
    tally = _Tally(columns, windows)
    if old is None:
        for (handle,) in connection.execute(f"select {new.handle('b')} from new.{quote(new.name)} b"):
            tally.inserted(handle)
        return tally.phrases()
    primary_key = new.primary_key if old.primary_key == new.primary_key else ()
    comparison = _Comparison(connection, old, new, columns, primary_key, [c for w in windows for c in w.key])
    for old_handle, new_handle, changed in comparison.updated_in_place():
        tally.updated(old_handle, new_handle, changed)
    gone: list[_Stored] = []
    come: list[_Stored] = []
    for is_new, row in comparison.unmatched():
        if windows:
            (come if is_new else gone).append(row)
        else:
            (tally.inserted if is_new else tally.removed)(row.handle)
    tally.match_up(gone, come, primary_key)
    return tally.phrases()


class _Comparison:
    """Lines rows up by primary key, else by rowid. A rowid is only a shortcut: a rebuilt table has other ones."""

    def __init__(
        self,
        connection: sqlite3.Connection,
        old: Layout,
        new: Layout,
        columns: Sequence[str],
        primary_key: Sequence[str],
        keys: Sequence[str],
    ) -> None:
        self._connection = connection
        self._columns = columns
        self._old_table, self._new_table = f"old.{quote(old.name)} a", f"new.{quote(new.name)} b"
        self._old_handle, self._new_handle = old.handle("a"), new.handle("b")
        self._partner = f"b.{quote(primary_key[0])}" if primary_key else self._new_handle
        """Null only where the old row has no partner."""
        if primary_key:
            conditions = [f"a.{quote(column)} = b.{quote(column)}" for column in primary_key]
        else:
            conditions = [f"a.{old.rowid} = b.{new.rowid}" if old.rowid and new.rowid else "0"]
        identity = [column for column in keys if column in columns] or ([] if primary_key else columns)
        self._same_row = " and ".join([*conditions, _all_equal(identity)])
        self._all_matched = False

    def updated_in_place(self) -> Iterator[tuple[object, object, list[str]]]:
        if self._same_row.startswith("0"):
            return
        differences = ", ".join(f"not ({_all_equal([column])})" for column in self._columns)
        pairs = f"from {self._old_table} left join {self._new_table} on {self._same_row}"
        matched = True
        for old, new, *differs in self._connection.execute(
            f"select {self._old_handle}, iif({self._partner} is null, null, {self._new_handle}), {differences} {pairs}"
            f" where {self._partner} is null or not ({_all_equal(self._columns)})"
        ):
            if new is None:
                matched = False
            else:
                yield old, new, [column for column, flag in zip(self._columns, differs, strict=True) if flag]
        counts = f"select (select count(*) from {self._old_table}) = (select count(*) from {self._new_table})"
        self._all_matched = matched and self._connection.execute(counts).fetchone()[0]

    def unmatched(self) -> Iterator[tuple[bool, _Stored]]:
        """The other rows that only one version has, and whether that is the new one."""
        if self._all_matched:
            return
        cells = ", ".join(f"c{number}" for number in range(len(self._columns)))

        def side(sign: int, alias: str, handle: str, table: str, other: str) -> str:
            values = ", ".join(f"+{alias}.{quote(c)} collate binary as c{n}" for n, c in enumerate(self._columns))
            absent = f"not exists (select 1 from {other} where {self._same_row})"
            return f"select {sign} as sign, {handle} as handle, {values} from {table} where {absent}"

        old = side(-1, "a", self._old_handle, self._old_table, self._new_table)
        new = side(1, "b", self._new_handle, self._new_table, self._old_table)
        for surplus, old_handle, new_handle, *row in self._connection.execute(
            f"select sum(sign), max(iif(sign < 0, handle, null)), max(iif(sign > 0, handle, null)), {cells}"
            f" from ({old} union all {new}) group by {cells} having sum(sign) != 0"
        ):
            for _ in range(abs(surplus)):
                yield surplus > 0, _Stored(new_handle if surplus > 0 else old_handle, tuple(row))


def _all_equal(columns: Sequence[str]) -> str:
    """As one comparison of rows, since SQLite limits the depth of a chain of `and`."""
    if not columns:
        return "1"
    old = ", ".join(f"+a.{quote(column)} collate binary" for column in columns)
    return f"({old}) is ({', '.join(f'+b.{quote(column)}' for column in columns)})"


class _Tally:
    """Counts the changes that the windows do not show."""

    def __init__(self, columns: Sequence[str], windows: Sequence[Window]) -> None:
        self._columns = columns
        self._windows = windows
        self._rows: Counter[str] = Counter()
        self._cells: Counter[str] = Counter()
        self._untraceable: list[str] = []

    def removed(self, handle: object) -> bool:
        """Returns whether a window shows it."""
        shown = any(window.gives_rows and window.sees_old(handle) for window in self._windows)
        self._rows["removed"] += not shown
        return shown

    def inserted(self, handle: object) -> bool:
        shown = any(window.gives_rows and window.sees_new(handle) for window in self._windows)
        self._rows["inserted"] += not shown
        return shown

    def updated(self, old: object, new: object, changed: Collection[str]) -> None:
        seen = False
        for window in self._windows:
            if (any if window.gives_rows else all)((window.sees_old(old), window.sees_new(new))):
                seen = True
                changed = [column for column in changed if column not in window.columns]
        if not seen:
            self._rows["updated"] += bool(changed)
        elif changed:
            self._cells.update(changed)

    def match_up(self, gone: list[_Stored], come: list[_Stored], primary_key: Sequence[str]) -> None:
        """A row that went and one that came may be one row, whose hidden columns must not change unseen."""
        for window in self._windows:
            self._pair(gone, come, window.key or window.columns, window)
        keys = [primary_key] if primary_key else [window.key for window in self._windows if window.key]
        for key in keys:
            self._pair(gone, come, key)
        hidden = [column for column in self._columns if not any(column in w.columns for w in self._windows)]
        if hidden and not keys:
            self._pair(gone, come, hidden)
        shown_removals = sum(self.removed(row.handle) for row in gone)
        shown_inserts = sum(self.inserted(row.handle) for row in come)
        if shown_removals and shown_inserts and not keys:
            self._untraceable = hidden

    def _pair(
        self, gone: list[_Stored], come: list[_Stored], columns: Collection[str], within: Window | None = None
    ) -> None:
        """Takes the rows that agree in these columns out of both lists, as updates."""
        if not gone or not come:
            return
        positions = [position for position, column in enumerate(self._columns) if column in columns]

        def identity(row: _Stored) -> tuple[str, ...]:
            # As text, because that is how the tables' keys compare.
            return tuple(str(row.cells[position]).removesuffix(".0") for position in positions)

        waiting: dict[tuple[str, ...], list[_Stored]] = defaultdict(list)
        unpaired: list[_Stored] = []
        for row in come:
            (waiting[identity(row)] if within is None or within.sees_new(row.handle) else unpaired).append(row)
        remaining = []
        for row in gone:
            if (within is None or within.sees_old(row.handle)) and (partners := waiting.get(identity(row))):
                partner = partners.pop()
                cells = zip(self._columns, row.cells, partner.cells, strict=True)
                self.updated(row.handle, partner.handle, [column for column, was, now in cells if was != now])
            else:
                remaining.append(row)
        gone[:] = remaining
        come[:] = unpaired + [row for rows in waiting.values() for row in rows]

    def phrases(self) -> list[str]:
        outside = " outside the query" if self._windows else ""
        return [
            *(f"{_rows(count)} {change}{outside}" for change, count in sorted(self._rows.items()) if count),
            *(f"column {column} changed in {_rows(count)}" for column, count in self._cells.items()),
            *(f"column {column} may have changed in rows that have no key" for column in self._untraceable),
        ]


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"
