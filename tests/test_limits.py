"""The stated limits, through `contract check`."""

import json
import os
import sqlite3
import subprocess
import sys
import threading
import zipfile
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from contractlang.evidence import limits
from tests.helpers import cli, write

ALIASES = "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(50))
needs_a_cap = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on address space")


def job(folder, evidence, files, schema=None):
    """The arguments that check these files."""
    shape = "" if schema is None else 'shape S from "s.json"'
    contract = f'contract job unit "A job." {shape} evidence {{ x = {evidence} }} accept {{ require x == x }}'
    write(folder, {"job.contract": contract, "s.json": json.dumps(schema)})
    write(folder / "run/after", files)
    return "check", folder / "job.contract", folder / "run"


def capped(arguments):
    command = ["sh", "-c", 'ulimit -v 1048576 && exec "$@"', "sh", sys.executable, "-m", "contractlang", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("kind", "name", "content", "limit"),
    [
        ("data", "a.json", lambda: "[" * 101 + "]" * 101, "100 levels"),
        ("data", "a.json", lambda: "[" * 100_000, "100 levels"),
        ("data", "a.yaml", lambda: "[" * 101 + "]" * 101, "100 levels"),
        ("data", "a.toml", lambda: "a = " + "[" * 100_000, "100 levels"),
        ("data", "a.yaml", lambda: ALIASES, "YAML aliases"),
        ("tests", "a.xml", lambda: '<!DOCTYPE a [<!ENTITY e "x">]><testsuite>&e;</testsuite>', "XML entities"),
        ("tests", "a.xml", lambda: "<testsuite>" * 101, "100 levels"),
        ("table", "a.csv", lambda: "id\n" + "a" * 17 * limits.MIB, "16 MiB on a line"),
        ("table", "a.csv", lambda: "a," * 100_001, "100,000 columns"),
    ],
)
def test_a_limit_is_named(tmp_path, kind, name, content, limit):
    result = cli(*job(tmp_path, f'{kind} from "{name}"', {name: content()}))
    assert result.code == 2
    assert name in result.err
    assert limit in result.err


@pytest.mark.parametrize("name", ["a.json", "a.yaml"])
def test_nesting_at_the_limit_is_read(tmp_path, name):
    assert cli(*job(tmp_path, f'data from "{name}"', {name: "[" * 100 + "]" * 100})).code == 0


def test_a_report_has_a_limit_on_elements(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "XML_ELEMENTS", 3)
    for cases, code in ((2, 0), (3, 2)):
        report = "<testsuite>" + "<testcase/>" * cases + "</testsuite>"
        result = cli(*job(tmp_path, 'tests from "a.xml"', {"a.xml": report}))
        assert result.code == code
    assert "3 XML elements" in result.err


def test_a_workbook_is_measured_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", limits.MIB)
    arguments = job(tmp_path, 'table from "a.xlsx"', {"a.xlsx": ""})
    with zipfile.ZipFile(tmp_path / "run/after/a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", " " * 2 * limits.MIB)
    result = cli(*arguments)
    assert result.code == 2
    assert "1 MiB on the size of an unpacked workbook" in result.err


@needs_a_cap
@pytest.mark.parametrize(("kind", "name", "limit"), [("text", "a.txt", "128 MiB"), ("table", "a.csv", "1,024 MiB")])
def test_a_huge_file_is_refused_unread(tmp_path, kind, name, limit):
    arguments = job(tmp_path, f'{kind} from "{name}"', {name: "id\n" * 5000})
    os.truncate(tmp_path / "run/after" / name, 2048 * limits.MIB)
    result = capped(arguments)
    assert result.returncode == 2
    assert limit in result.stderr


@needs_a_cap
@pytest.mark.parametrize(("keyword", "detail"), [("allOf", "x.rows[0]"), ("anyOf", "too large")])
def test_millions_of_misfits_do_not_exhaust_memory(tmp_path, keyword, detail):
    schema = {"properties": {"rows": {keyword: [{"items": {"type": "string"}}]}}}
    result = capped(job(tmp_path, 'data from "a.json" as S', {"a.json": json.dumps({"rows": [1] * 3_000_000})}, schema))
    assert result.returncode == 1
    assert detail in result.stdout


def test_a_schemas_regex_cannot_run_for_ever(tmp_path):
    files = {"a.json": json.dumps("a" * 60 + "b")}
    assert cli(*job(tmp_path, 'data from "a.json" as S', files, {"pattern": "^(a+)+$"})).code == 1
    result = cli(*job(tmp_path, 'data from "a.json" as S', files, {"pattern": r"^(?=a)(a+)+\1$"}))
    assert result.code == 2
    assert "steps of backtracking" in result.err


def test_a_schema_fetches_nothing(tmp_path):
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/other.json"
        schemas = [{"$ref": url}, {"$schema": url}, {"$id": url, "$ref": "third.json"}]
        results = [cli(*job(tmp_path, 'data from "a.json" as S', {"a.json": "1"}, schema)) for schema in schemas]
        server.shutdown()
    assert requests == []
    assert all(result.code == 2 and "never fetched" in " ".join(result.err.split()) for result in results)


@pytest.mark.parametrize("query", ["delete from t returning *", "vacuum into '{}'", "attach '{}' as other"])
def test_a_query_writes_nothing(tmp_path, query):
    arguments = job(tmp_path, f'table from "a.db" query "{query.format(tmp_path / "other.db")}"', {"a.db": ""})
    with closing(sqlite3.connect(tmp_path / "run/after/a.db")) as database:
        database.executescript("create table t (id); insert into t values (1)")

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*.db*")}

    before = files()
    result = cli(*arguments)
    assert result.code == 1
    assert "may only read" in " ".join(result.out.split())
    assert files() == before


def test_a_glob_with_too_many_alternatives(tmp_path):
    contract = 'policy p conduct { require exists("' + "{a,b}" * 25 + '") }'
    done = cli("check", write(tmp_path, {"p.contract": contract, "run/after/x": "x"}) / "p.contract", tmp_path / "run")
    assert done.code == 2
    assert "4,096 alternatives" in done.err
