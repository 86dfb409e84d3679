"""How two versions of a SQLite file differ, beyond what some queries show of them."""

import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path

from contractlang.evidence.tables.building import match_name
from contractlang.evidence.tables.databases import connect, database_uri, default_query, guard
from contractlang.evidence.tables.lineage import Layout, Lineage, Origin, read_layouts, trace
from contractlang.evidence.tables.row_changes import Visibility, Window, hidden_row_changes
from contractlang.evidence.tables.sql_tokens import canonical
from contractlang.evidence.text import Unreadable
from contractlang.model.observations import Request


def database_changes(before: Path | None, after: Path, requests: Sequence[Request], name: str) -> list[str]:
    with ExitStack() as stack:
        uris = [stack.enter_context(database_uri(source, name)) for source in (before or b"", after)]
        old, new = (_Version(stack.enter_context(closing(connect(uri)))) for uri in uris)
        # Users' queries run on the guarded connections above, and only our own on this one.
        both = stack.enter_context(closing(connect("file::memory:")))
        for schema, uri in zip(("old", "new"), uris, strict=True):
            both.execute(f"attach ? as {schema}", (uri,))
        windows: dict[str, list[Window]] = {}
        for request in requests:
            for table, window in _windows(request, old, new, name):
                windows.setdefault(table, []).append(window)
        changes = list(_schema_changes(old, new, windows))
        for table, layout in new.layouts.items():
            if table in old.layouts or table in windows:
                found = hidden_row_changes(both, old.layouts.get(table), layout, windows.get(table, []))
                changes.extend(f"table {layout.name}: {change}" for change in found)
        return changes


class _Version:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self.layouts = read_layouts(connection)
        listing = "select type, name, sql from sqlite_master where sql is not null and name not glob 'sqlite_*'"
        self.schema = {(kind, name): canonical(sql) for kind, name, sql in connection.execute(listing)}
        self.settings = {
            setting: connection.execute(f"pragma {setting}").fetchone()
            for setting in ("user_version", "application_id")
        }
        guard(connection)

    def lineage(self, request: Request, name: str) -> Lineage | None:
        """`None` also if the query does not work on this version."""
        try:
            lineage = trace(
                request.query or default_query(self.connection, request.name, name), self.connection, self.layouts
            )
            if lineage is not None:
                self.connection.execute(f"explain {lineage.sql}").close()
        except (Unreadable, sqlite3.OperationalError):
            return None
        return lineage

    def visibility(self, lineage: Lineage, origin: Origin) -> Visibility:
        if not lineage.filters:
            return None

        @cache
        def handles() -> set[object]:
            return {handle for (handle,) in self.connection.execute(f"select {origin.handle} from ({lineage.sql})")}

        return lambda handle: handle in handles()


def _windows(request: Request, old: _Version, new: _Version, name: str) -> Iterator[tuple[str, Window]]:
    lineage, earlier = new.lineage(request, name), old.lineage(request, name)
    if lineage is None:
        return
    by_name = {output.name: output for output in reversed(lineage.outputs)}
    key = [by_name.get(match_name(column, by_name) or "") for column in request.key]
    keyed_origins = [output.origin for output in key if output] or lineage.origins[:1]
    for origin in lineage.origins:
        table = origin.table
        shown = frozenset(output.column for output in lineage.outputs if output.origin == origin)
        if not shown or (lineage.collapses and not (table.primary_key and shown.issuperset(table.primary_key))):
            continue
        twins = [twin for twin in earlier.origins if twin.handle == origin.handle] if earlier else []
        if earlier and twins and twins[0].table.name == table.name:
            before = old.visibility(earlier, twins[0])
        elif table.name.lower() in old.layouts:
            continue
        else:
            before = None
        own_key = tuple(output.column for output in key if output and output.origin == origin)
        whole_key = own_key if len(own_key) == len(key) else ()
        yield (
            table.name.lower(),
            Window(shown, whole_key, origin in keyed_origins, before, new.visibility(lineage, origin)),
        )


def _schema_changes(old: _Version, new: _Version, shown_tables: Collection[str]) -> Iterator[str]:
    for entry in old.schema | new.schema:
        kind, name = entry
        if entry not in new.schema:
            yield f"{kind} {name}: dropped"
        elif entry not in old.schema:
            # Making the file is part of making the table that is read from it.
            if old.schema or kind != "table" or name.lower() not in shown_tables:
                yield f"{kind} {name}: created"
        elif old.schema[entry] != new.schema[entry]:
            layouts = [version.layouts.get(name.lower()) if kind == "table" else None for version in (old, new)]
            yield f"{kind} {name}: {_column_changes(*layouts) or 'definition changed'}"
    for setting, value in new.settings.items():
        if old.settings[setting] != value:
            yield f"{setting}: changed"


def _column_changes(old: Layout | None, new: Layout | None) -> str:
    if old is None or new is None:
        return ""
    added = [f"column {column} added" for column in new.columns if column not in old.columns]
    return ", ".join(added + [f"column {column} dropped" for column in old.columns if column not in new.columns])
