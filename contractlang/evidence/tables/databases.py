"""Reading SQLite files without leaving a trace."""

import math
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

from contractlang.evidence import limits
from contractlang.evidence.tables.building import BATCH, Grid, locate_by_number, match_name
from contractlang.evidence.text import Source, Unreadable, excerpt, tidy
from contractlang.model.errors import ContractError
from contractlang.model.observations import Request

_READING_PRAGMAS = frozenset(
    ("data_version", "foreign_key_check", "foreign_key_list", "index_info", "index_list", "index_xinfo")
) | {"integrity_check", "quick_check", "table_info", "table_list", "table_xinfo"}
_STEPS_PER_LOOK = 100_000
_SHORT_BLOB = 32


@contextmanager
def query_grid(source: Source, request: Request, name: str) -> Iterator[Grid]:
    with database_uri(source, name) as uri, closing(connect(uri)) as connection:
        guard(connection)
        cursor = connection.execute(request.query or default_query(connection, request.name, name))
        if cursor.description is None:
            raise Unreadable("the query gives no rows; it must be a `select`", name)
        yield Grid([tidy(column[0]) for column in cursor.description], _batches(cursor, name), locate_by_number)


@contextmanager
def database_uri(source: Source, name: str) -> Iterator[str]:
    """Names the committed content, in a way that makes SQLite neither write nor lock.

    Even a reader makes files beside a database that has a log, so such a one is read from a copy.
    SQLite's errors inside the block become `Unreadable`.
    """
    try:
        logs = [] if isinstance(source, bytes) else _logs(source)
        if isinstance(source, Path) and not logs:
            yield _uri(source)
            return
        with tempfile.TemporaryDirectory(prefix="contractlang-") as folder:
            copy = Path(folder, "copy")
            if isinstance(source, bytes):
                copy.write_bytes(source)
            else:
                for suffix in ("", *logs):
                    shutil.copyfile(f"{source}{suffix}", f"{copy}{suffix}")
                with closing(sqlite3.connect(copy)) as connection:
                    connection.execute("pragma journal_mode = delete")
            yield _uri(copy)
    except (sqlite3.Error, UnicodeError) as error:
        raise _explain(error, name) from None


def _logs(database: Path) -> list[str]:
    paths = {suffix: Path(f"{database}{suffix}") for suffix in ("-wal", "-journal")}
    return [
        suffix for suffix, path in paths.items() if path.is_file() and not path.is_symlink() and path.stat().st_size
    ]


def _uri(path: Path) -> str:
    return f"{path.absolute().as_uri()}?mode=ro&immutable=1"


def _explain(error: Exception, name: str) -> Exception:
    code = getattr(error, "sqlite_errorcode", None)
    if code == sqlite3.SQLITE_INTERRUPT:
        return ContractError(
            f"{name}: the query passes the limit on its steps or time, and may never end",
            help="look for a recursion without an end, or a join without a condition",
        )
    if code == sqlite3.SQLITE_TOOBIG:
        return limits.exceeded(name, f"{limits.SQLITE_VALUE_BYTES // limits.MIB} MiB on one SQLite value")
    if code in (sqlite3.SQLITE_AUTH, sqlite3.SQLITE_READONLY):
        return Unreadable("a query may only read, and only from this database", name)
    return Unreadable(f"SQLite says: {' '.join(str(error).split())[:200]}", name)


def connect(uri: str) -> sqlite3.Connection:
    connection = sqlite3.connect(uri, uri=True, isolation_level=None)
    connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, limits.SQLITE_VALUE_BYTES)
    return connection


def guard(connection: sqlite3.Connection) -> None:
    """Makes the connection fit for a user's query."""
    [(size,)] = connection.execute("select page_count * page_size from pragma_page_count, pragma_page_size")
    looks = iter(range((limits.QUERY_STEPS + limits.QUERY_STEPS_PER_BYTE * size) // _STEPS_PER_LOOK))
    deadline = time.monotonic() + limits.QUERY_SECONDS
    connection.execute("pragma query_only = on")
    connection.set_authorizer(_authorize)
    connection.set_progress_handler(lambda: next(looks, None) is None or time.monotonic() > deadline, _STEPS_PER_LOOK)


def _authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
    # `query_only` stops writes. What is left is reaching other files, and turning it off.
    if action == sqlite3.SQLITE_PRAGMA:
        pragma = (first or "").lower()
        allowed = pragma in _READING_PRAGMAS or (second is None and pragma in ("user_version", "page_size"))
    else:
        allowed = action not in (sqlite3.SQLITE_ATTACH, sqlite3.SQLITE_DETACH)
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


def default_query(connection: sqlite3.Connection, table: str, name: str) -> str:
    """Without a query: the table or view with the evidence's name, else the only table."""
    listing = "select name, type from sqlite_master where type in ('table', 'view') and name not glob 'sqlite_*'"
    kinds = dict(connection.execute(listing))
    tables = [found for found, kind in kinds.items() if kind == "table"]
    chosen = match_name(table, kinds) or (tables[0] if len(tables) == 1 else None)
    if chosen is None:
        listed = ", ".join(map(excerpt, tables[:20]))
        advice = f"; add a `query` that chooses from {listed}" if tables else ", nor any other"
        raise Unreadable(f"there is no table `{table}`{advice}", name)
    return f"select * from {quote(chosen)}"


def quote(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


def _batches(cursor: sqlite3.Cursor, name: str) -> Iterator[list[tuple[Any, ...]]]:
    size = 0
    # Batches start small and grow, in case the rows are huge.
    count = 1
    while batch := cursor.fetchmany(count):
        columns: list[Any] = list(zip(*batch, strict=True))
        converted = False
        batch_size = 0
        for position, column in enumerate(columns):
            types = set(map(type, column))
            text = "".join(column if types == {str} else filter(_is_text, column)) if str in types else ""
            size += len(text)
            batch_size += len(text) + (
                sum(len(cell) for cell in column if type(cell) is bytes) if bytes in types else 0
            )
            if float in types or bytes in types or not text.isascii():
                values = {cell: _value(cell) for cell in set(column)}
                columns[position] = map(values.__getitem__, column)
                converted = True
        limits.check_size(name, size, limits.QUERY_RESULT_BYTES, "a query's result")
        count = min(count * 4, BATCH) if batch_size < 4 * limits.MIB else max(count // 2, 1)
        yield list(zip(*columns, strict=True)) if converted else batch


def _is_text(cell: Any) -> bool:
    return type(cell) is str


def _value(cell: Any) -> Any:
    if type(cell) is float:
        return Decimal(repr(cell)) if math.isfinite(cell) else repr(cell)
    if type(cell) is bytes:
        return blob_text(cell)
    return tidy(cell) if type(cell) is str else cell


def blob_text(blob: bytes) -> str:
    if len(blob) <= _SHORT_BLOB:
        return f"x'{blob.hex()}'"
    import hashlib

    return f"sha256:{hashlib.sha256(blob).hexdigest()}"
