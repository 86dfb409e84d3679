"""Which rows and columns of a database's tables a query shows.

The query is never evaluated here. It is rewritten to give the identity of each row that it draws on, and SQLite
runs it. Whatever cannot be followed shows nothing, which can only make a change count as hidden.
"""

import sqlite3
from collections.abc import Collection, Iterator, Mapping
from itertools import count

from contractlang.evidence.tables.databases import quote
from contractlang.evidence.tables.sql_tokens import Token, join_text, split_at, tokenize
from contractlang.model.tuples import NamedTuple
from contractlang.patterns.deferred import deferred

_CLAUSES = frozenset(("where", "group", "having", "window", "order", "limit"))
_COMPOUNDS = frozenset(("union", "intersect", "except"))
_JOIN_WORDS = frozenset(
    ("on", "using", "natural", "left", "right", "full", "outer", "inner", "cross", "indexed", "not")
)
_VALUE_WORDS = frozenset(("isnull", "notnull", "not", "null"))
_AGGREGATE = deferred(r"(?i)\b(count|sum|total|avg|min|max|group_concat|string_agg|jsonb?_group_\w+)\s*\(")
_DEPTH = 12


class Layout(NamedTuple):
    """A stored table. Generated columns are left out, since they only follow the others."""

    name: str
    columns: tuple[str, ...]
    primary_key: tuple[str, ...]
    rowid: str | None
    """A name for the rowid that no column has taken, if there is a rowid."""

    def handle(self, alias: str) -> str:
        """An expression that tells the table's rows apart."""
        if self.rowid:
            return f"{alias}.{self.rowid}"
        return " || ',' || ".join(f"quote({alias}.{quote(column)})" for column in self.primary_key or self.columns)


class Origin(NamedTuple):
    """One use of a table in a query."""

    handle: str
    """The column of the rewritten query that identifies this table's row."""
    table: Layout


class Output(NamedTuple):
    """A column of the result that is a stored column, unchanged."""

    name: str
    origin: Origin
    column: str


class Lineage(NamedTuple):
    sql: str
    origins: list[Origin]
    outputs: list[Output]
    filters: bool
    """It may leave rows out."""
    collapses: bool
    """One row may stand in for another, as with `distinct`, `group by` and `limit`."""


def read_layouts(connection: sqlite3.Connection) -> dict[str, Layout]:
    """By lower-case name. A virtual table keeps its content in ordinary ones, so it is not among them."""
    layouts = {}
    listing = "select name from sqlite_master where type = 'table' and rootpage > 0 and name not glob 'sqlite_*'"
    for (name,) in connection.execute(listing).fetchall():
        info = connection.execute(f"pragma table_info({quote(name)})").fetchall()
        columns = tuple(column[1] for column in info)
        taken = {column.lower() for column in columns}
        rowid = next((word for word in ("rowid", "_rowid_", "oid") if word not in taken), None)
        try:
            connection.execute(f"select {rowid} from {quote(name)} limit 0")
        except sqlite3.OperationalError:
            rowid = None
        layouts[name.lower()] = Layout(name, columns, tuple(column[1] for column in info if column[5]), rowid)
    return layouts


def trace(query: str, connection: sqlite3.Connection, layouts: Mapping[str, Layout]) -> Lineage | None:
    views = {}
    for name, sql in connection.execute("select name, sql from sqlite_master where type = 'view'"):
        head, *body = split_at(tokenize(sql), {"as"}, limit=1)
        # A list of columns after the name would rename them.
        if body and not head[-1].is_group:
            views[name.lower()] = join_text(body[0])
    return _Tracer(layouts, views).select(query, {}, 0)


class _Tracer:
    def __init__(self, layouts: Mapping[str, Layout], views: Mapping[str, str]) -> None:
        self._layouts = layouts
        self._views = views
        self._handles = (f"contractlang_row_{number}" for number in count())

    def select(self, sql: str, common: Mapping[str, str | None], depth: int) -> Lineage | None:
        """`common` holds the common table expressions in scope; `None` is one that cannot be followed."""
        tokens = split_at(tokenize(sql), {";"})[0]
        words = [token.word for token in tokens]
        if depth > _DEPTH or "select" not in words or "from" not in words or _COMPOUNDS & set(words):
            return None
        start = words.index("select") + 1
        common = {**common, **dict(_common_tables(tokens[: start - 1]))}
        distinct = words[start] == "distinct"
        start += words[start] in ("distinct", "all")
        middle = next((at for at, word in enumerate(words) if word == "from" and words[at - 1] != "distinct"), 0)
        end = next((at for at in range(middle, len(words)) if words[at] in _CLAUSES), len(words))
        items = split_at(tokens[start:middle], {","})

        sources: dict[str, Lineage] = {}
        handles, from_parts = [], []
        terms = split_at(tokens[middle + 1 : end], {",", "join"}, keep=True)
        for term in terms:
            text, alias, source = self._source(term, common, depth)
            from_parts.append(text)
            if source is not None:
                sources[alias.lower()] = source
                for origin in source.origins:
                    inner = f"{quote(alias)}.{origin.handle}" if source.sql else origin.table.handle(quote(alias))
                    handles.append(f", {inner} as {origin.handle}")
        clauses = set(words[end:])
        aggregates = any(_AGGREGATE.search(join_text([t for t in item if not t.is_subquery])) for item in items)
        collapses = distinct or aggregates or bool(clauses & {"group", "limit"})
        return Lineage(
            f"{join_text(tokens[:middle])} {''.join(handles)} from {' '.join(from_parts)} {join_text(tokens[end:])}",
            [origin for source in sources.values() for origin in source.origins],
            [output for item in items for output in _outputs(item, sources)],
            collapses or len(terms) > 1 or "where" in clauses or any(source.filters for source in sources.values()),
            collapses or any(source.collapses for source in sources.values()),
        )

    def _source(
        self, term: list[Token], common: Mapping[str, str | None], depth: int
    ) -> tuple[str, str, Lineage | None]:
        """One table of a `from` clause: its rewritten text, its alias, and what it draws on."""
        lead = term[:1] if term and term[0].word in (",", "join") else []
        rest = term[len(lead) :]
        qualified = [token.word for token in rest[:2]] == ["main", "."]
        if len(rest := rest[2 * qualified :]) == 0 or (len(rest) > 1 and (rest[1].is_group or rest[1].word == ".")):
            return join_text(term), "", None
        target, *rest = rest
        alias = target.name or next(self._handles)
        rest = rest[1:] if rest and rest[0].word == "as" else rest
        if rest and rest[0].name and rest[0].word not in _JOIN_WORDS:
            alias, rest = rest[0].name, rest[1:]
        name = target.name.lower()
        if target.is_group:
            definition: str | None = target.text[1:-1]
        elif name in common and not qualified:
            definition, common = common[name], {**common, name: None}
        elif table := self._layouts.get(name):
            origin = Origin(next(self._handles), table)
            outputs = [Output(column, origin, column) for column in table.columns]
            return join_text(term), alias, Lineage("", [origin], outputs, filters=False, collapses=False)
        else:
            definition = None if common else self._views.get(name)
        source = self.select(definition, common, depth + 1) if definition else None
        if source is None:
            return join_text(term), alias, None
        return f"{join_text(lead)} ({source.sql}) as {quote(alias)} {join_text(rest)}", alias, source


def _common_tables(tokens: list[Token]) -> Iterator[tuple[str, str | None]]:
    for part in split_at([token for token in tokens[1:] if token.word != "recursive"], {","}):
        if len(part) > 2:
            yield part[0].name.lower(), part[-1].text[1:-1] if part[1].word == "as" else None


def _outputs(item: list[Token], sources: Mapping[str, Lineage]) -> list[Output]:
    """Nothing for an expression: it may hide a change, as `lower(name)` does."""
    candidates: Collection[Lineage] = sources.values()
    if len(item) > 2 and item[1].word == ".":
        candidates = [source for alias, source in sources.items() if alias == item[0].name.lower()]
        item = item[2:]
    available = [output for source in candidates for output in source.outputs]
    if [token.word for token in item] == ["*"]:
        return available
    names = [token for token in item if token.word != "as"]
    if not 0 < len(names) <= 2 or not all(token.name and token.word not in _VALUE_WORDS for token in names):
        return []
    if names[0].text.startswith("'"):
        return []
    matches = [output for output in available if output.name.lower() == names[0].name.lower()]
    return [output._replace(name=names[-1].name) for output in matches[:1]]
