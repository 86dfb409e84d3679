"""A database at one moment: its tables and its schema."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any

from contractlang.model.suggest import did_you_mean
from contractlang.model.tuples import NamedTuple
from contractlang.model.values import Row, Table, Unknown


class SchemaObject(NamedTuple):
    """A table, column, index, constraint, trigger, view, function, grant or the like."""

    kind: str
    name: str
    owner: str
    """The table that it is part of, and else its own name."""
    definition: str


class DatabaseTable(Table):
    """Its rows may be too many to hold, so they are read when they are asked for."""

    key_advice = "a primary key in the database"

    def sifted(self, columns: Sequence[str], keeps: Callable[[Row], bool]) -> Iterator[Row]:
        """The rows that pass a test of these columns, which may be shown no others."""
        return filter(keeps, self)

    def apart_from(self, other: "DatabaseTable", shared_columns_only: bool) -> tuple[Table, Table]:
        """Both tables without the rows that are stored alike in the two."""
        raise NotImplementedError


class Database(dict[str, DatabaseTable | Unknown]):
    """The tables by name. One whose rows could not be read is unknown."""

    def __init__(
        self,
        name: str,
        tables: dict[str, Any],
        schema: Iterable[SchemaObject],
        path: str | None,
        marks: Iterable[str] = (),
    ) -> None:
        super().__init__(tables)
        self.name = name
        self.schema = tuple(schema)
        self.path = path
        """Its file, if that lies in the workspace."""
        self._marks = frozenset(marks)

    def is_other_than(self, other: "Database") -> bool:
        """One mark in common is enough: a database may be rebuilt at its address, or reached by another."""
        return bool(self._marks and other._marks) and self._marks.isdisjoint(other._marks)

    def lack_of(self, table: str) -> str:
        return f"`{self.name}` has no table `{table}`{did_you_mean(table, self)}"


def name_among(written: str, names: Collection[str]) -> str | None:
    """The name that a contract means. As in SQL, it may differ in case, and spell out the default schema."""
    spellings = (written, written.removeprefix("public."))
    if exact := next((each for each in spellings if each in names), None):
        return exact
    alike = [name for name in names if name.casefold() in map(str.casefold, spellings)]
    return alike[0] if len(alike) == 1 else None


def table_title(database: str, table: str | None) -> str:
    """As a contract writes it."""
    if table is None:
        return database
    if table.isascii() and table.isidentifier():
        return f"{database}.{table}"
    import json

    return f"{database}[{json.dumps(table, ensure_ascii=False)}]"
