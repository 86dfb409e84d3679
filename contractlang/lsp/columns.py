"""A table's column names from the start of its file. Nothing here runs a command, waits, or reads a large file."""

import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

from contractlang.analysis.constants import literal_texts
from contractlang.analysis.module import Module
from contractlang.engine.checks.checking import workspace_root
from contractlang.evidence.tables import read_table
from contractlang.evidence.tables.databases import connect, database_uri, default_query, guard
from contractlang.evidence.tables.delimited import read_delimited
from contractlang.evidence.tables.sources import detect_format
from contractlang.lsp.databases import Columns, recorded_tables, tables_in
from contractlang.lsp.workspace import Stamp, stamp
from contractlang.model.databases import name_among
from contractlang.model.errors import ContractError
from contractlang.model.evidence_kinds import EVIDENCE_KINDS
from contractlang.model.observations import Request
from contractlang.model.types import Type
from contractlang.model.values import Table
from contractlang.syntax import tree

_HEAD_BYTES = 128 * 1024
_MOST_COPIED_BYTES = 32 * 1024 * 1024
_QUERY_SECONDS = 0.2
_MOST_RUNS = 20


def columns_of_row(module: Module, row: Type) -> tuple[str, ...]:
    """For a database, its tables."""
    name, _, table = (row.table or "").partition(".")
    symbol = next((symbol for symbol in module.visible() if symbol.name == name), None)
    if symbol is None or not isinstance(symbol.declaration, tree.SourceDecl):
        return ()
    if not table and not row.is_database:
        return columns_of(symbol.module, symbol.declaration, module.file.path)
    tables = _tables_of(symbol.module, symbol.declaration, module.file.path)
    return tables.get(name_among(table, tables) or "", ()) if table else tuple(tables)


def _tables_of(module: Module, source: tree.SourceDecl, contract: str) -> Columns:
    if isinstance(source.origin, tree.Variable):
        return recorded_tables(contract, source.origin.name.text)
    paths = literal_texts(module, source.origin) if isinstance(source.origin, tree.Expr) else []
    try:
        path = _find(paths[0][0], contract) if len(paths) == 1 else None
        return _read_tables(path, (stamp(path), stamp(f"{path}-wal"))) if path else {}
    except (OSError, ValueError, RuntimeError, ContractError, sqlite3.Error):
        return {}


@lru_cache(maxsize=16)
def _read_tables(path: Path, _stamps: tuple[Stamp, Stamp]) -> Columns:
    with _opened(path) as connection:
        return tables_in(connection)


def columns_of(module: Module, source: tree.SourceDecl, contract: str) -> tuple[str, ...]:
    """Nothing for a table that comes from a command, from a computed path, or from a file that is not there."""
    paths = literal_texts(module, source.origin) if isinstance(source.origin, tree.Expr) else []
    if not EVIDENCE_KINDS[source.kind].has_rows or len(paths) != 1:
        return ()
    query = source.option("query")
    try:
        if (path := _find(paths[0][0], contract)) is None:
            return ()
        stamps = stamp(path), stamp(f"{path}-wal")
        return _read_columns(path, source.name.text, query.words[0].text if query else None, stamps)
    except (OSError, ValueError, RuntimeError):
        return ()


def _find(name: str, contract: str) -> Path | None:
    """In the workspace, or else in a run folder beside the contract, as for a table that the job is yet to make."""
    root = workspace_root(contract).resolve()
    states = islice(Path(contract).parent.glob("runs/*/after"), _MOST_RUNS)
    paths = ((folder / name).resolve() for folder in chain([root], states))
    return next((path for path in paths if path.is_relative_to(root) and path.is_file()), None)


@lru_cache(maxsize=64)
def _read_columns(path: Path, table: str, query: str | None, _stamps: tuple[Stamp, Stamp]) -> tuple[str, ...]:
    try:
        format = detect_format(path, path.name)
        if format == "sqlite":
            return _database_columns(path, table, query)
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES + 1)
        if len(head) > _HEAD_BYTES:
            if format != "csv" and path.suffix not in (".jsonl", ".ndjson"):
                return ()
            head = head[: head.rfind(b"\n") + 1]
            head += b"\0" * (b"\0" in head and len(head) % 2)  # The other half of a line end in UTF-16.
        request = Request(table, "table", path.name)
        if format == "csv":
            grid = read_delimited(head, request, path.name)
            return tuple(filter(None, (cell.strip() for cell in grid.header))) if grid else ()
        rows = read_table(head, request).value
        return rows.columns if isinstance(rows, Table) else ()
    except (ContractError, sqlite3.Error):
        return ()


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    stamps = (stamp(f"{path}{suffix}") for suffix in ("", "-wal", "-journal"))
    with ExitStack() as cleanup:
        # To see what is still in its log, a database is copied. A large one is read without its log instead.
        is_small = sum(found.size for found in stamps if found) <= _MOST_COPIED_BYTES
        uri = cleanup.enter_context(database_uri(path, path.name)) if is_small else f"{path.as_uri()}?immutable=1"
        yield cleanup.enter_context(closing(connect(uri if is_small else f"{uri}&mode=ro")))


def _database_columns(path: Path, table: str, query: str | None) -> tuple[str, ...]:
    with _opened(path) as connection:
        guard(connection)
        deadline = time.monotonic() + _QUERY_SECONDS
        connection.set_progress_handler(lambda: time.monotonic() > deadline, 100)
        select = re.sub(r"[\s;]+$", "", query or default_query(connection, table, path.name))
        # With a limit of 0, SQLite names the columns without working out any row.
        return tuple(column[0] for column in connection.execute(f"select * from ({select}\n) limit 0").description)
