import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from contractlang.evidence.tables import read_table, unshown_changes
from contractlang.evidence.text import Unreadable
from contractlang.model.observations import Request

SHOP = """
create table orders({}, state, note, user){};
insert into orders values (1, 'open', 'a', 1), (2, 'open', 'b', 1), (3, 'closed', 'c', 2);
create table users(id integer primary key autoincrement, name collate nocase, secret);
insert into users values (1, 'Ada', 'x'), (2, 'Bo', 'y');
create view open_orders as select id, state from orders where state = 'open';
"""
LAYOUTS = [("id integer primary key", ""), ("id", ""), ("id primary key", " without rowid")]
ALL = "select * from orders"
OPEN = "select id, state from orders where state = 'open'"
JOIN = "select o.id, o.state, u.name as who from orders o left join users as u on u.id = o.user"
CLOSE = "update orders set state = 'closed' where id = 1"
REBUILD = """
create temp table copy as select * from orders; delete from orders;
insert into orders select * from copy order by id desc;
"""


def run(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("pragma synchronous = off;" + script)
    return path


def versions(folder, setup, change):
    before = run(folder / "before.db", setup)
    return before, run(shutil.copy(before, folder / "after.db"), change)


def request(query, key=("id",)):
    return Request("orders", "table", "shop.db", query=query, key=key)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("query", "change", "expected"),
    [
        (None, CLOSE, []),
        (ALL, "delete from orders; analyze; update sqlite_sequence set seq = 9; vacuum", []),
        (ALL, "delete from users where id = 2", ["table users: 1 row removed"]),
        (ALL, "update users set name = upper(name)", ["table users: 2 rows updated"]),
        (ALL, "alter table orders add paid", ["table orders: column paid added"]),
        (ALL, "create index i on orders(state); drop table users", ["table users: dropped", "index i: created"]),
        (ALL, "pragma user_version = 2", ["user_version: changed"]),
        (OPEN, CLOSE, []),
        (OPEN, f"{CLOSE}; {REBUILD}", []),
        (OPEN, "update orders set state = 'open'", []),
        (OPEN, "delete from orders where id = 1; insert into orders values (4, 'open', 'd', 1)", []),
        (OPEN, "update orders set state = 'x', note = '' where id = 1", ["table orders: column note changed in 1 row"]),
        (OPEN, "update orders set state = 'void' where id = 3", ["table orders: 1 row updated outside the query"]),
        (OPEN, "delete from orders", ["table orders: 1 row removed outside the query"]),
        (OPEN, "insert into orders values (4, 'void', 'd', 1)", ["table orders: 1 row inserted outside the query"]),
        ("select * from open_orders", CLOSE, []),
        ("select * from open_orders", "delete from orders", ["table orders: 1 row removed outside the query"]),
        (f"with due as ({OPEN}) select * from due order by 1; -- all", CLOSE, []),
        (f"select d.* from ({OPEN}) d", CLOSE, []),
        ('SELECT "ID", [state] status /* from users */ FROM main.Orders', CLOSE, []),
        ("select id, state from orders where user in (select id from users where name = 'Ada')", CLOSE, []),
        (JOIN, f"{CLOSE}; update users set name = 'Al' where id = 1", []),
        (JOIN, "update users set secret = '' where id = 1", ["table users: column secret changed in 1 row"]),
        (JOIN, "delete from users where id = 1", ["table users: 1 row removed outside the query"]),
        ("select id, length(state) as state from orders", CLOSE, ["table orders: column state changed in 1 row"]),
        ("select id, 'state' from orders", CLOSE, ["table orders: column state changed in 1 row"]),
        ("select id, state notnull from orders", CLOSE, ["table orders: column state changed in 1 row"]),
        ("select distinct state as id from orders", "delete from orders where id = 1", ["table orders: 1 row removed"]),
        (f"{ALL} union {ALL}", "delete from orders where id = 1", ["table orders: 1 row removed"]),
        (f"with orders as (select 1 as id) {ALL}", "delete from orders", ["table orders: 3 rows removed"]),
    ],
)
def test_sqlite(tmp_path, layout, query, change, expected):
    assert unshown_changes(*versions(tmp_path, SHOP.format(*layout), change), [request(query)]) == expected


def test_a_row_that_returns_under_another_primary_key(tmp_path):
    setup = "create table orders(n integer primary key, id, note); insert into orders values (1, 'a', 'x')"
    paths = versions(tmp_path, setup, "delete from orders; insert into orders values (2, 'a', 'x')")
    assert unshown_changes(*paths, [request("select id, note from orders")]) == [
        "table orders: column n changed in 1 row"
    ]


def test_two_queries_show_a_table_together(tmp_path):
    paths = versions(tmp_path, SHOP.format(*LAYOUTS[0]), f"{CLOSE}; update orders set note = ''")
    assert unshown_changes(*paths, [request(OPEN), request("select id, note from orders")]) == []


def test_without_requests_only_content_counts(tmp_path):
    assert unshown_changes(*versions(tmp_path, SHOP.format(*LAYOUTS[1]), REBUILD + "vacuum"), []) == []


def test_a_new_database(tmp_path):
    after = run(tmp_path / "shop.db", SHOP.format(*LAYOUTS[0]))
    assert unshown_changes(None, after, [request(OPEN)]) == [
        "table users: created",
        "view open_orders: created",
        "table orders: 1 row inserted outside the query",
    ]


def test_a_damaged_database(tmp_path):
    before, after = versions(tmp_path, SHOP.format(*LAYOUTS[0]), "")
    after.write_bytes(after.read_bytes()[:200])
    with pytest.raises(Unreadable, match="malformed"):
        unshown_changes(before, after, [request(ALL)])


ROWS = st.dictionaries(st.integers(1, 4), st.tuples(st.sampled_from(["open", "closed"]), st.sampled_from("ab")))


@given(
    ROWS,
    ROWS,
    st.sampled_from(LAYOUTS),
    st.sampled_from([ALL, OPEN, "select state from orders", "select state from orders limit 1", f"{ALL} limit 2"]),
    st.booleans(),
)
def test_no_change_is_both_unshown_and_unlisted(old, new, layout, query, keyed):
    asked = request(query, ("id",) if keyed and not query.startswith("select state") else ())
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, "before.db"), Path(folder, "after.db")]
        for path, rows in zip(paths, (old, new), strict=True):
            inserts = "".join(f"insert into orders values {(id, *row)};" for id, row in rows.items())
            run(path, "create table orders({}, state, note){};".format(*layout) + inserts)
        before, after = (sorted(read_table(path, asked).value) for path in paths)
        listed = unshown_changes(*paths, [asked])
    assert (before != after or listed != []) == (old != new)
    if query == OPEN and keyed and any(old[id][1] != new[id][1] for id in old.keys() & new.keys()):
        assert listed


def test_other_sheets(tmp_path):
    for name, state, rate in (("before", "open", 1), ("after", "closed", 2)):
        book = Workbook()
        book.create_sheet("Orders").append(["id", state])
        book.create_sheet("Rates").append([rate])
        book.create_sheet("Totals").append(["=COUNT(Orders!A:A)"])
        book.save(tmp_path / f"{name}.xlsx")
    changes = unshown_changes(tmp_path / "before.xlsx", tmp_path / "after.xlsx", [Request("orders", "table", "a.xlsx")])
    assert changes == ["sheet Rates: changed"]


@pytest.mark.parametrize(
    ("name", "before", "after", "expected"),
    [
        ("a.json", '{"x": {"id": 1}}', '{"y": {"id": 1}, "z": {"id": 2}}', ["entry x: renamed"]),
        ("a.csv", "id\n1\n", "id\n2\n", []),
        ("a.json", '{"orders": [], "open": true}', '{"orders": [{"id": 1}], "open": 1}', ["member open: changed"]),
    ],
)
def test_text_formats(tmp_path, name, before, after, expected):
    (tmp_path / "before").write_text(before)
    (tmp_path / "after").write_text(after)
    assert (
        unshown_changes(tmp_path / "before", tmp_path / "after", [Request("orders", "table", name, key=("id",))])
        == expected
    )
