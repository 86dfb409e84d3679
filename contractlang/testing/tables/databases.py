"""One changed row in a SQLite database."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing
from decimal import Decimal
from pathlib import Path
from typing import Any

from contractlang.evidence.tables.building import match_name
from contractlang.evidence.tables.databases import database_uri, quote
from contractlang.testing.tables.edits import RowEdit


def edited_databases(source: Path, start: Path | None, edit: RowEdit, name: str, target: Path) -> Iterator[None]:
    """Writes `target` once for each stored table that the row may come from, for the caller to read back."""
    with ExitStack() as stack:
        original = stack.enter_context(
            closing(sqlite3.connect(stack.enter_context(database_uri(source, name)), uri=True))
        )
        start_uri = stack.enter_context(database_uri(start, name)) if start and edit.restores else None
        for (table,) in original.execute("select name from sqlite_master where type = 'table'").fetchall():
            row = edit.old or edit.new
            assert row is not None
            columns = _columns(original, "main", table)
            if edit.old is not edit.new and not all(match_name(key, columns) for key in row.key_columns):
                continue
            target.unlink(missing_ok=True)
            with closing(sqlite3.connect(target.as_uri(), uri=True, isolation_level=None)) as copy:
                original.backup(copy)
                copy.execute("pragma journal_mode = delete")
                copy.execute("pragma synchronous = off")
                try:
                    _edit_without_triggers(copy, table, edit, start_uri)
                except sqlite3.Error:
                    continue  # Another table, or one of its constraints forbids the mistake.
            yield


def _edit_without_triggers(copy: sqlite3.Connection, table: str, edit: RowEdit, start_uri: str | None) -> None:
    """A trigger would make a second change, which might be the one that is caught."""
    triggers = copy.execute("select name, sql from sqlite_master where type = 'trigger'").fetchall()
    for trigger, _ in triggers:
        copy.execute(f"drop trigger {quote(trigger)}")
    if edit.old is not edit.new:
        _edit(copy, table, edit, start_uri)
    for _, definition in triggers:
        copy.execute(definition)


def _edit(copy: sqlite3.Connection, table: str, edit: RowEdit, start_uri: str | None) -> None:
    row, columns, stored = edit.old or edit.new, _columns(copy, "main", table), f"main.{quote(table)}"
    assert row is not None
    identity = _bound({name: row.as_dict()[name] for name in row.key_columns or row.columns}, columns)
    where, keys = " and ".join(f"{name} is ?" for name in identity) or "0", list(identity.values())
    cells, exists, removes = _bound(edit.cells(), columns), edit.old is not None, edit.new is None
    if not row.key_columns:
        where = f"rowid = (select rowid from {stored} where {where})"
    elif start_uri:
        # The row may only have moved in or out of the query, and may have columns that the query leaves out.
        copy.execute("attach ? as start", [start_uri])
        if names := [quote(name) for name in _columns(copy, "start", table) if name in columns]:
            was = copy.execute(f"select {', '.join(names)} from start.{quote(table)} where {where}", keys).fetchone()
            exists = copy.execute(f"select 1 from {stored} where {where}", keys).fetchone() is not None
            cells, removes = cells | dict(zip(names, was or (), strict=False)), was is None
    if removes:
        copy.execute(f"delete from {stored} where {where}", keys)
    elif exists:
        settings = ", ".join(f"{name} = ?" for name in cells)
        copy.execute(f"update {stored} set {settings} where {where}", [*cells.values(), *keys])
    else:
        marks = ", ".join("?" * len(cells))
        copy.execute(f"insert into {stored} ({', '.join(cells)}) values ({marks})", list(cells.values()))


def _columns(connection: sqlite3.Connection, schema: str, table: str) -> list[str]:
    try:
        return [name for (name,) in connection.execute("select name from pragma_table_info(?, ?)", [table, schema])]
    except sqlite3.OperationalError:  # A virtual table whose module is not loaded.
        return []


def _bound(cells: dict[str, Any], columns: list[str]) -> dict[str, Any]:
    """The cells that are stored in these columns, by quoted name."""
    named = ((match_name(column, columns), cell) for column, cell in cells.items())
    return {quote(name): float(cell) if isinstance(cell, Decimal) else cell for name, cell in named if name}
