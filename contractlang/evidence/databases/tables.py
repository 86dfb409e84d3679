"""A table that stays in its pages. A million rows as objects would take a gigabyte."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, chain, compress, count, islice, repeat, zip_longest
from operator import itemgetter, ne
from typing import Any

from contractlang.evidence.databases.cells import value_of, values_of
from contractlang.evidence.databases.snapshots import TableEntry
from contractlang.evidence.executions import Page
from contractlang.model.databases import DatabaseTable
from contractlang.model.unclear import KEEP_BYTES
from contractlang.model.values import Key, Row, Table, Unknown, key_text, row_class

_MOST_HELD_CELLS = 500_000
_BATCH = 5000
_INTEGER = re.compile("0|-?[1-9][0-9]{0,18}")
_UNREAD: Any = Unknown("a row of a database was not read")
"""Fills the list itself, so that code which goes round the methods below meets doubt, and never an empty table."""


class PagedTable(DatabaseTable):
    def __init__(self, name: str, entry: TableEntry, pages: Sequence[Page]) -> None:
        super().__init__(name, entry.columns, repeat(_UNREAD, entry.rows), entry.key)
        self.kinds = dict(zip(entry.columns, entry.kinds, strict=True))
        index = _CountingIndex if [self.kinds[column] for column in entry.key] == ["integer"] else _KeyIndex
        self.by_key = index(self) if entry.key else None  # type: ignore[assignment]
        self._pages = pages
        self._is_small = entry.rows * len(entry.columns) <= _MOST_HELD_CELLS

    def __iter__(self) -> Iterator[Row]:
        return iter(self._held) if self._is_small else self._rows()

    def __getitem__(self, place: Any) -> Any:
        if self._is_small:
            return self._held[place]
        places = range(len(self))[place]
        return self._row_at(places) if isinstance(places, int) else list(map(self._row_at, places))

    def __add__(self, other: Any) -> Any:
        return [*self, *other]

    def __radd__(self, other: Any) -> Any:
        return [*other, *self]

    def head(self, count: int) -> list[Row]:
        lines = islice(chain.from_iterable(self._lines(self.columns)), count)
        return list(self._table_of(list(lines), self.columns, self.key_columns))

    def cells(self, columns: Sequence[str]) -> Iterator[tuple[Any, ...]]:
        """These columns of each row."""
        return chain.from_iterable(self._decoded(lines, columns) for lines in self._lines(columns))

    def sifted(self, columns: Sequence[str], keeps: Callable[[Row], bool]) -> Iterator[Row]:
        if self._is_small or not set(columns) <= set(self.columns):
            yield from super().sifted(columns, keeps)
            return
        whole, part = row_class(self.name, self.columns, self.key_columns), row_class(self.name, tuple(columns), ())
        for lines in self._lines(self.columns):
            parts = self._projected(lines, columns)
            distinct = list(set(parts))
            passing = set(compress(distinct, map(keeps, map(part, self._decoded(distinct, columns)))))
            yield from map(whole, self._decoded(list(compress(lines, map(passing.__contains__, parts))), self.columns))

    def apart_from(self, other: DatabaseTable, shared_columns_only: bool) -> tuple[Table, Table]:
        assert isinstance(other, PagedTable)
        shared = [column for column in self.columns if column in other.columns]
        sides = [(table, shared if shared_columns_only else list(table.columns)) for table in (self, other)]
        lines = [table._lines(columns) for table, columns in sides]
        is_comparable = sides[0][1] == sides[1][1] and all(self.kinds[each] == other.kinds[each] for each in shared)
        rests = _unmatched(*lines) if is_comparable else [list(chain.from_iterable(each)) for each in lines]
        key = self.key_columns if set(self.key_columns) <= set(shared) else ()
        tables = [table._table_of(rest, columns, key) for (table, columns), rest in zip(sides, rests, strict=True)]
        if any(len(table.by_key or ()) < len(table) for table in tables):  # SQLite lets a key be null.
            tables[0].by_key = tables[1].by_key = None
        return tables[0], tables[1]

    @cached_property
    def _held(self) -> list[Row]:
        return list(self._rows())

    def _rows(self) -> Iterator[Row]:
        return map(row_class(self.name, self.columns, self.key_columns), self.cells(self.columns))

    def _contents(self) -> Iterator[bytes]:
        return (page.read(0, page.size) for page in self._pages)

    def _decoded(self, lines: list[bytes], columns: Sequence[str]) -> Iterable[Any]:
        if not columns or not lines:
            return repeat((), len(lines))
        cells, width = b"\t".join(lines).decode(errors=KEEP_BYTES).split("\t"), len(columns)
        return zip(*(values_of(cells[at::width], self.kinds[name]) for at, name in enumerate(columns)), strict=True)

    @cached_property
    def _line_starts(self) -> tuple[list[int], list["array[int]"]]:
        """The place of each page's first row, and where each row begins in its page."""
        starts = [array("I", accumulate(map(len, each.splitlines(True)), initial=0)) for each in self._contents()]
        return list(accumulate((len(each) - 1 for each in starts), initial=0)), starts

    def _row_at(self, place: int) -> Row:
        firsts, starts = self._line_starts
        page = bisect_right(firsts, place) - 1
        start, end = starts[page][place - firsts[page] : place - firsts[page] + 2]
        cells = self._pages[page].read(start, end - start - 1).decode(errors=KEEP_BYTES).split("\t")
        return row_class(self.name, self.columns, self.key_columns)(map(value_of, cells, self.kinds.values()))

    def _lines(self, columns: Sequence[str]) -> Iterator[list[bytes]]:
        """Page by page."""
        return (self._projected(content.split(b"\n")[:-1], columns) for content in self._contents())

    def _projected(self, lines: list[bytes], columns: Sequence[str]) -> list[bytes]:
        if tuple(columns) == self.columns:
            return lines
        if not (places := [self.columns.index(column) for column in columns]):
            return [b""] * len(lines)
        picked = map(itemgetter(*places), map(bytes.split, lines, repeat(b"\t"), repeat(max(places) + 1)))
        return list(picked if len(places) == 1 else map(b"\t".join, picked))

    def _table_of(self, lines: list[bytes], columns: Sequence[str], key: tuple[str, ...]) -> Table:
        batches = (lines[start : start + _BATCH] for start in range(0, len(lines), _BATCH))
        cells = chain.from_iterable(self._decoded(batch, columns) for batch in batches)
        table = Table(self.name, columns, map(row_class(self.name, tuple(columns), key), cells), key)
        if key:
            places = [columns.index(column) for column in key]
            table.by_key = dict(zip(_keys(([row[at] for at in places] for row in table), len(key)), table, strict=True))
        return table


class _KeyIndex(Mapping[Key, Row]):
    """Built at the first look-up, from the key's columns alone."""

    def __init__(self, table: PagedTable) -> None:
        self._table = table
        self._kinds = [table.kinds[column] for column in table.key_columns]

    @cached_property
    def _places(self) -> dict[Key, int]:
        return dict(zip(_keys(self._table.cells(self._table.key_columns), len(self._kinds)), count(), strict=False))

    def __getitem__(self, key: Key) -> Row:
        parts = (key,) if isinstance(key, str) else key
        if key not in self._places and len(parts) == len(self._kinds):  # An instant has many spellings.
            cells = (value_of(*each) if each[1] == "instant" else each[0] for each in zip(parts, self._kinds))  # noqa: B905
            [key] = _keys([list(cells)], len(parts))
        row: Row = self._table[self._places[key]]
        return row

    def __iter__(self) -> Iterator[Key]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


class _CountingIndex(Mapping[Key, Row]):
    """Rows are stored in the order of their key, so one of integers needs a tenth of a dictionary's memory."""

    def __init__(self, table: PagedTable) -> None:
        self._table = table

    @cached_property
    def _numbers(self) -> "array[int]":
        return array("q", map(itemgetter(0), self._table.cells(self._table.key_columns)))

    def __getitem__(self, key: Key) -> Row:
        number = int(key) if isinstance(key, str) and _INTEGER.fullmatch(key) else None
        if number is None or number not in self._numbers[(place := bisect_left(self._numbers, number)) : place + 1]:
            raise KeyError(key)
        row: Row = self._table[place]
        return row

    def __iter__(self) -> Iterator[Key]:
        return map(str, self._numbers)

    def __len__(self) -> int:
        return len(self._table)


def _keys(cells: Iterable[Sequence[Any]], width: int) -> Iterator[Key]:
    return map(key_text, map(itemgetter(0), cells)) if width == 1 else (tuple(map(key_text, each)) for each in cells)


def _unmatched(olds: Iterable[list[bytes]], news: Iterable[list[bytes]]) -> list[list[bytes]]:
    """The lines that each side has beyond the other. Both come in one order, so few wait for their match."""
    spare: tuple[Counter[bytes], Counter[bytes]] = Counter(), Counter()
    for old, new in zip_longest(olds, news, fillvalue=list[bytes]()):
        if len(old) == len(new):  # Unless rows came or went, most lines stand where they stood.
            differs = list(map(ne, old, new))
            old, new = list(compress(old, differs)), list(compress(new, differs))
        for own, other, lines in ((spare[0], spare[1], old), (spare[1], spare[0], new)):
            for line in lines:
                if (waiting := other.get(line)) is None:
                    own[line] = own.get(line, 0) + 1
                elif waiting == 1:
                    other.pop(line)
                else:
                    other[line] = waiting - 1
    return [list(side.elements()) for side in spare]
