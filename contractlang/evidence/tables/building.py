"""Cells to a `Table`: naming columns, sharing memory with the other state, and indexing by key."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import islice, repeat
from operator import itemgetter
from typing import Any, NamedTuple

from contractlang.evidence import limits
from contractlang.evidence.text import Unreadable, excerpt
from contractlang.model.observations import Request, Witness
from contractlang.model.suggest import did_you_mean
from contractlang.model.values import Key, Row, Table, key_text, row_class

BATCH = 2000
"""Rows are handled in batches, so that the loops run inside built-in functions and the cells stay in cache."""

_POOL_SIZE = 50_000

Locate = Callable[[Collection[int]], Mapping[int, str]]
"""Names the places of the rows at these positions, such as "line 7"."""


class Grid(NamedTuple):
    """Rows of equal width, whose cells are text, numbers or null."""

    header: Sequence[str]
    batches: Iterable[Sequence[tuple[Any, ...]]]
    locate: Locate


class FaultyRowsError(Exception):
    def __init__(self, faults: Iterable[Witness]) -> None:
        self.faults = tuple(islice(faults, limits.FAULTS))
        super().__init__(self.faults)


def empty_table(request: Request, like: Table | None) -> Table:
    if like is None:
        return Table(request.name, request.key, (), request.key, {} if request.key else None)
    return Table(request.name, like.columns, (), like.key_columns, None if like.by_key is None else {})


def build_table(grid: Grid, request: Request, like: Table | None, name: str) -> Table:
    columns = _column_names(grid.header, like, name)
    batches = grid.batches
    if like is not None and columns != like.columns and set(columns) == set(like.columns):
        reorder = itemgetter(*map(columns.index, like.columns))
        batches = (list(map(reorder, batch)) for batch in batches)
        columns = like.columns
    key_columns = find_key_columns(request.key, columns, name)
    make_row = row_class(request.name, columns, key_columns)
    if like is not None and not (like and type(like[0]) is make_row and like.columns == columns and _is_grid(like)):
        like = None
    table = Table(request.name, columns, (), key_columns, {} if key_columns else None)
    positions = [columns.index(column) for column in key_columns]
    pools: dict[int, dict[Any, Any]] = {place: {} for place in range(len(columns)) if [place] != positions}
    twins = _Twins(like, positions)
    for batch in batches:
        check_table_size(len(table) + len(batch), len(columns), name)
        if like is None:
            rows = list(map(make_row, _interned(batch, pools)))
            keys = _keys(rows, positions)
        else:
            rows, keys = twins.share(batch, len(table), lambda fresh: map(make_row, _interned(fresh, pools)))
        table.extend(rows)
        if table.by_key is not None:
            table.by_key.update(zip(keys, rows, strict=True))
    check_keys(table, grid.locate, name)
    return table


def _is_grid(table: Table) -> bool:
    """Rows of JSON can differ in class, and can hold `true`, which Python takes for 1."""
    return not isinstance(table, RecordTable)


class RecordTable(Table):
    """A table of JSON or YAML records."""

    __slots__ = ()


class _Twins:
    """Finds each row's equal in the same table from the other state."""

    def __init__(self, like: Table | None, key_positions: Sequence[int]) -> None:
        self._rows: list[Row] = like if like is not None else []
        self._positions = key_positions
        self._index: Mapping[Any, Row] | None = like.by_key if like is not None else None
        self._keys = list(self._index or ())

    def share(
        self, batch: Sequence[tuple[Any, ...]], start: int, make_rows: Callable[[list[Any]], Iterable[Row]]
    ) -> tuple[list[Row], list[Key]]:
        """The batch's rows and keys, made of the other state's objects wherever they are equal."""
        stop = start + len(batch)
        twins: list[Any] = self._rows[start:stop]
        if twins == batch:
            return twins, self._keys[start:stop]
        keys = _keys(batch, self._positions)
        in_step = bool(keys) and keys == self._keys[start:stop]
        if not in_step:
            if self._index is None:
                self._index = dict(zip(self._rows, self._rows, strict=True))
            twins = list(map(self._index.get, keys or batch))
        changed = [position for position, twin in enumerate(twins) if twin != batch[position]]
        for position, row in zip(changed, make_rows([batch[position] for position in changed]), strict=True):
            twins[position] = row
        return twins, self._keys[start:stop] if in_step else _keys(twins, self._positions)


def _interned(batch: Sequence[tuple[Any, ...]], pools: dict[int, dict[Any, Any]]) -> Iterable[tuple[Any, ...]]:
    """Equal cells of a column become one object, until the column proves too varied for that to pay."""
    if not batch:
        return ()
    columns: list[Iterable[Any]] = list(zip(*batch, strict=True))
    for position, pool in list(pools.items()):
        columns[position] = map(pool.setdefault, columns[position], columns[position])
        if len(pool) > _POOL_SIZE:
            del pools[position]
    return zip(*columns, strict=True)


def _keys(rows: Sequence[tuple[Any, ...]], positions: Sequence[int]) -> list[Key]:
    parts: list[list[Any]] = []
    for position in positions:
        cells = list(map(itemgetter(position), rows))
        parts.append(list(map(str if set(map(type, cells)) <= {str, int} else key_text, cells)))
    return parts[0] if len(parts) == 1 else list(zip(*parts, strict=True))


def row_key(row: Row) -> Key:
    parts = tuple(key_text(row[row.columns[column]]) for column in row.key_columns)
    return parts[0] if len(parts) == 1 else parts


def check_table_size(rows: int, columns: int, name: str) -> None:
    if rows > limits.TABLE_ROWS:
        raise limits.exceeded(name, f"{limits.TABLE_ROWS:,} rows in a table")
    if rows * columns > limits.TABLE_CELLS:
        raise limits.exceeded(name, f"{limits.TABLE_CELLS:,} cells in a table")


def fold(column: str) -> str:
    return column.strip().casefold()


def match_name(wanted: str, names: Collection[str]) -> str | None:
    """The name itself, else the only one that differs from it in case or padding alone."""
    if wanted in names:
        return wanted
    matches = [name for name in names if fold(name) == fold(wanted)]
    return matches[0] if len(matches) == 1 else None


def find_key_columns(key: Sequence[str], columns: Collection[str], name: str) -> tuple[str, ...]:
    found = []
    for wanted in key:
        if (column := match_name(wanted, columns)) is None:
            listed = ", ".join(map(excerpt, islice(columns, 12)))
            advice = did_you_mean(wanted, columns) or f"; the columns are {listed}"
            raise Unreadable(f"there is no key column `{wanted}`{advice}", name)
        found.append(column)
    return tuple(found)


def _column_names(header: Sequence[str], like: Table | None, name: str) -> tuple[str, ...]:
    columns = [cell.strip() or f"column {number}" for number, cell in enumerate(header, 1)]
    present: set[str] = set()
    for column in columns:
        if column in present:
            raise Unreadable(f"two columns are named {excerpt(column)}", name)
        present.add(column)
    spellings = (
        {match_name(known, present): known for known in like.columns if known not in present}
        if like is not None
        else {}
    )
    exact = set(like.columns) if like is not None else set()
    return tuple(column if column in exact else spellings.get(column, column) for column in columns)


def check_keys(table: Table, locate: Locate, name: str) -> None:
    """Every row needs a key of its own. One part of a key of several columns may be empty."""
    if table.by_key is None or not table.key_columns:
        return
    width = len(table.key_columns)
    suspects = ("", "null") if width == 1 else (tuple(repeat("", width)), tuple(repeat("null", width)))
    if len(table.by_key) == len(table) and not any(key in table.by_key for key in suspects):
        return
    empty: list[int] = []
    repeated: dict[Key, list[int]] = defaultdict(list)
    first: dict[Key, int] = {}
    for position, row in enumerate(table):
        if all(row[row.columns[column]] in ("", None) for column in table.key_columns):
            empty.append(position)
        elif first.setdefault(key := row_key(row), position) != position:
            repeated[key].append(position)
    del empty[limits.FAULTS :]
    groups = {key: [first[key], *later[:4]] for key, later in islice(repeated.items(), limits.FAULTS)}
    places = locate({*empty, *(position for group in groups.values() for position in group)})
    label = f"the key `{', '.join(table.key_columns)}`"
    faults = [Witness(f"{name}, {places[position]}", f"{label} is empty") for position in empty]
    for key, group in groups.items():
        value = excerpt(key if isinstance(key, str) else ", ".join(key))
        count = len(repeated[key]) + 1
        listed = ", ".join(places[position] for position in group) + ", …" * (count > len(group))
        faults.append(Witness(f"{name}, {places[group[1]]}", f"{label} is {value} in {count} rows: {listed}"))
    if faults:
        raise FaultyRowsError(faults)


def locate_by_number(positions: Collection[int]) -> dict[int, str]:
    return {position: f"row {position + 1}" for position in positions}
