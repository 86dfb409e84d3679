"""Cells to a `Table`: naming columns and indexing by key."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from itertools import islice, repeat
from operator import itemgetter
from types import MappingProxyType
from typing import Any

from contractlang.evidence import limits
from contractlang.evidence.tables.number_keys import allow_for_points
from contractlang.evidence.tables.sharing import Twins, can_share, interned, keys_of
from contractlang.evidence.tables.sources import Locate
from contractlang.evidence.text import DoubtError, Unreadable, excerpt
from contractlang.model.observations import Request, Witness
from contractlang.model.saved_tables import SheetTable
from contractlang.model.suggest import did_you_mean
from contractlang.model.tuples import NamedTuple
from contractlang.model.unclear import Unclear, Undecoded, has_undecoded
from contractlang.model.values import Key, Row, Table, key_text, row_class

BATCH = 2000
"""Rows are handled in batches, so that the loops run inside built-in functions and the cells stay in cache."""


class Grid(NamedTuple):
    """Rows of equal width, whose cells are text, numbers or null."""

    header: Sequence[str]
    batches: Iterable[Sequence[tuple[Any, ...]]]
    locate: Locate
    stored: Mapping[int, Mapping[int, Unclear]] = MappingProxyType({})
    """What the file stores behind some cells, by the positions of row and column."""
    title: Sequence[Sequence[str]] = ()
    """The rows above the header."""


class FaultyRowsError(Exception):
    def __init__(self, faults: Iterable[Witness]) -> None:
        self.faults = tuple(islice(faults, limits.FAULTS))
        super().__init__(self.faults)


def empty_table(request: Request, like: Table | None) -> Table:
    if like is None:
        return Table(request.name, request.key, (), request.key, {} if request.key else None)
    return Table(request.name, like.columns, (), like.key_columns, None if like.by_key is None else {})


def build_table(
    grid: Grid, request: Request, like: Table | None, name: str, kind: type[Table] = Table
) -> tuple[Table, Locate]:
    columns = written = _column_names(grid.header, like, name)
    batches = grid.batches
    if like is not None and columns != like.columns and set(columns) == set(like.columns):
        reorder = itemgetter(*map(columns.index, like.columns))
        batches = (list(map(reorder, batch)) for batch in batches)
        columns = like.columns
    key_columns = find_key_columns(request.key, columns, name)
    make_row = row_class(request.name, columns, key_columns)
    positions = [columns.index(column) for column in key_columns]
    pools: dict[int, dict[Any, Any]] = {place: {} for place in range(len(columns)) if [place] != positions}
    table = kind(request.name, columns, (), key_columns)
    twins = Twins(like, positions) if like and not grid.stored and can_share(like, make_row) else None
    for batch in batches:
        check_table_size(len(table) + len(batch), len(columns), name)
        table.extend(twins.share(batch, len(table)) if twins else map(make_row, interned(batch, pools)))
    for position, cells in grid.stored.items():
        table[position] = _with_stored(table[position], {written[place]: cell for place, cell in cells.items()})
    if key_columns:
        table.by_key = twins.index(table) if twins else dict(zip(keys_of(table, positions), table, strict=True))
    locate = grid.locate
    if kind is SheetTable:
        from contractlang.evidence.tables.totals import set_totals_apart

        table, locate = set_totals_apart(table, locate, name)
    check_keys(table, locate, name)
    if kind is SheetTable:
        allow_for_points(table, like)
    return table, locate


def _with_stored(row: Row, stored: dict[str, Unclear]) -> Row:
    cells = row.as_dict()
    # A formula without a saved result was read as its own text.
    unsaved = {column: cell for column, cell in stored.items() if cell.text and cell.text == cells[column]}
    for column in unsaved.keys() & set(row.key_columns):
        raise DoubtError(unsaved[column].as_doubt())
    shown = _with_attributes(type(row))((cells | unsaved).values())
    shown.stored = type(row)((cells | stored).values())
    return shown


@cache
def _with_attributes(plain: type[Row]) -> type[Row]:
    return type("Row", (plain,), {})


def row_key(row: Row) -> Key:
    parts = tuple(key_text(row[row.columns[column]]) for column in row.key_columns)
    return parts[0] if len(parts) == 1 else parts


def check_table_size(rows: int, columns: int, name: str) -> None:
    if rows > limits.TABLE_ROWS:
        raise limits.exceeded(name, f"{limits.TABLE_ROWS:,} rows in a table")
    if columns > limits.TABLE_COLUMNS:
        raise limits.exceeded(name, f"{limits.TABLE_COLUMNS:,} columns in a table")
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
            if not wanted.isascii():
                doubt_names(columns)
            listed = ", ".join(map(excerpt, islice(columns, 12)))
            advice = did_you_mean(wanted, columns) or f"; the columns are {listed}"
            raise Unreadable(f"there is no key column `{wanted}`{advice}", name)
        found.append(column)
    return tuple(found)


def doubt_names(names: Iterable[str]) -> None:
    """For where it would matter that a column's name does not decode."""
    for name in filter(has_undecoded, names):
        raise DoubtError(Undecoded(name).as_doubt())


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
    if exact - present and present - exact:
        doubt_names(sorted(exact ^ present))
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
