import json
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from contractlang.lsp.hover import hover
from contractlang.recording.store.last_reports import last_report_path
from tests.helpers import cli, shell, write
from tests.lsp.editing import opened

CONTRACT = """contract job
use "./team.contract"
unit "Do it."
param api_token: text = "none"
let free = [u for u in users where u.plan == "free"]
let all_free = every u in users: u.plan == "free"
let spare = count(users) * 2
let limit = $5
let passwords = [u.password for u in users]
let key_lines = [line for f in files("key.txt") for line in f.lines]
let given_token = api_token
let cheats = suite.dodged
let sent = [c.path for c in changes]
evidence {
  users = table from "users.csv" key id
  notes = text from "notes.md"
  login = data from "credentials.json"
  db = database from "shop.db"
  suite = tests from run "echo ran >> $MARKS; cp report.xml $REPORT"
}
accept {
  require count(free) > count(old(free))
  require all_free
  require count(passwords) + count(key_lines) + count(given_token) + count(db.orders) > team_size
  require suite.ok
}
"""
PASSWORD, KEY_LINE, PLAIN = "x7Kq92mZp4Lw", "MIIEowIBAAKCAQEA7bq2Zk9x" * 3, "open sesame"
REPORT = (
    '<testsuite><testcase classname="a" name="b"/><testcase classname="a" name="c"><failure/></testcase></testsuite>'
)


def users(count, plan):
    return "id,plan,password\n" + "".join(f"{n},{plan},{PASSWORD}\n" for n in range(count))


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MARKS", str(tmp_path / "marks"))
    write(".", {"job.contract": CONTRACT, "team.contract": "policy team\nlet team_size = 3\n"})
    write("run", {"events.jsonl": [shell("ls")], "before/users.csv": users(20, "trial"), "before/report.xml": REPORT})
    key = "-----BEGIN RSA PRIVATE KEY-----\n" + f"{KEY_LINE}\n" * 20 + "-----END RSA PRIVATE KEY-----\n"
    after = {"users.csv": users(20, "free"), "notes.md": "![x](y)\n```\n\x1b[2J<b>\n", "key.txt": key}
    write("run/after", after | {"credentials.json": f'{{"phrase": "{PLAIN}"}}', "report.xml": REPORT})
    with closing(sqlite3.connect("run/after/shop.db")) as connection:
        connection.executescript("create table orders (id integer primary key); insert into orders values (7), (8)")
    return tmp_path


def check(*options):
    assert cli("check", "job.contract", "run", *options).code in (1, 3)


def shown(folder, place, text=CONTRACT):
    assert place.replace("‸", "") in text
    return hover(*opened(folder, text.replace(place.replace("‸", ""), place, 1))).markdown


def test_names_show_their_values_where_they_are_declared_and_used(project):
    assert "last check" not in shown(project, "let ‸free")
    check("--execute")
    expected = {
        "let ‸free": [
            '20 rows\n\n```text\nid   plan    password\n"0"  "free"  [secret]\n',
            "\n…\n```",
            "Last check: run",
        ],
        "count(‸free)": ["20 rows"],
        "old(‸free)": ["At the start", "0 items"],
        "‸users =": ["20 rows"],
        "require ‸all_free": ["\ntrue\n"],
        "let ‸spare": ["\n40\n"],
        "let ‸limit": ["\n$5"],
        "> ‸team_size": ["\n3\n"],
        "‸db =": ["1 table", "orders: 2 rows"],
        "‸suite.ok": ["ok: false\npassed: 1\nfailed: 1\nskipped: 0\ntest a::c (failed)"],
        "let ‸sent": ['"users.csv"'],
    }
    for place, parts in expected.items():
        assert [part for part in parts if part not in shown(project, place)] == [], shown(project, place)
        assert "edited" not in shown(project, place)


def test_an_unknown_says_why_and_what_it_needs(project):
    check()
    assert all(part in shown(project, "‸suite =") for part in ("unknown", "was not run", "`--execute`"))


def test_nothing_is_executed_for_a_value(project, monkeypatch):
    def runs_of(text):
        write(".", {"job.contract": text, "marks": ""})
        check("--execute")
        return (project / "marks").read_text()

    assert runs_of(CONTRACT.replace("suite.dodged", "1")) == runs_of(CONTRACT) != ""
    monkeypatch.delattr(subprocess, "Popen")
    assert "contract eval job.contract cheats" in shown(project, "let ‸cheats")


def test_a_let_that_no_clause_needs_is_left_alone_on_large_evidence(project):
    write("run/after", {"users.csv": users(2000, "free")})
    check()
    assert "No value was kept" in shown(project, "let ‸spare")
    assert "2,000 rows" in shown(project, "let ‸free")
    assert last_report_path("job.contract").stat().st_size < 20_000


def test_no_secret_is_shown_or_stored(project):
    check("--set", f"api_token=Zq{PASSWORD[::-1]}")
    for place in ("let ‸passwords", "let ‸key_lines", "let ‸given_token", "‸login ="):
        assert "[secret]" in shown(project, place)
    stored = last_report_path("job.contract").read_text()
    assert [secret for secret in (PASSWORD, PASSWORD[::-1], KEY_LINE[:24], PLAIN) if secret in stored] == []


@pytest.mark.parametrize(
    ("expression", "kept"),
    [
        ("users[first(users).password]", "`users` has no row"),
        ("date(first(users).password)", "is not a date"),
        ("settings", "DB_PASSWORD"),
        ("first(settings)", "DB_PASSWORD"),
        ("config", "DB_PASSWORD"),
        ("[c.args for c in commands]", "--password"),
        ("first(commands)", "login --password"),
    ],
)
def test_a_secret_is_known_by_what_stands_beside_it(project, expression, kept):
    evidence = 'evidence {\n  settings = table from "settings.csv"\n  config = data from "config.json"\n'
    text = CONTRACT.replace("evidence {\n", f"let shown = {expression}\n{evidence}")
    text = text.replace("require all_free", "require count(settings) > count(calls) or has(config.env)")
    config = {"passwords": [PASSWORD], "env": [{"name": "DB_PASSWORD", "value": PASSWORD}]}
    write("run/after", {"settings.csv": f"key,value\nDB_PASSWORD,{PASSWORD}\n", "config.json": json.dumps(config)})
    write(".", {"job.contract": text, "run/events.jsonl": [shell(f"login --password {PASSWORD}")]})
    check()
    assert kept in shown(project, "let ‸shown", text).replace("\\", "")
    assert PASSWORD not in last_report_path("job.contract").read_text()
    printed = cli("eval", "job.contract", "shown", "run")
    assert ("[secret]" in printed.out + printed.err, PASSWORD in printed.out + printed.err) == (True, False)


@pytest.mark.parametrize(
    "damage",
    [
        lambda stored: stored[: len(stored) // 2],
        lambda stored: stored.replace('"20 rows"', "20"),
        lambda stored: stored.replace('["40"]', '["41"]'),
        lambda stored: stored.replace('"format": 2', '"format": 3'),
        lambda _: "[" * 100_000,
        lambda _: (Path(__file__).parent / "samples/last-report-1.json").read_text(),
    ],
)
def test_a_damaged_or_older_file_shows_no_value_until_the_next_check(project, damage):
    check()
    stored = last_report_path("job.contract")
    stored.write_text(damage(stored.read_text()))
    assert "last check" not in shown(project, "let ‸spare")
    check()
    assert "\n40\n" in shown(project, "let ‸spare")


def test_a_value_stays_text(project):
    check()
    assert "````text\n![x](y)\n```\n\\x1b[2J<b>\n````" in shown(project, "‸notes =")


@pytest.mark.parametrize(
    ("old", "new", "note"),
    [
        ('"users.csv"', '"people.csv"', "Out of date"),
        ('where u.plan == "free"', "where true", "Out of date"),
        ("$5", "$6", "Other parts"),
        ("let free", "let added = 1 # …\n\nlet free", "Other parts"),
    ],
)
def test_an_edit_since_the_check_is_said(project, old, new, note):
    check()
    assert note in shown(project, "let ‸free", CONTRACT.replace(old, new))


def test_a_new_name_has_no_value(project):
    check()
    assert "new since the last check" in shown(project, "let ‸added", CONTRACT + "let added = 1\n")
