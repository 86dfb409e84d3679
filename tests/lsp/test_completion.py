import os
import sqlite3
from contextlib import closing

import pytest

from contractlang.lsp import vocabulary
from contractlang.lsp.completion import complete
from contractlang.lsp.hover import hover, signature
from contractlang.lsp.workspace import Workspace
from contractlang.model.checks import SECTIONS
from contractlang.model.events import INTERVENTION_KINDS, TOOL_KINDS
from contractlang.model.observations import COMPLETION_STATES
from contractlang.model.types import NAMED_TYPES
from contractlang.syntax import tree
from contractlang.syntax.grammar import spellings
from contractlang.syntax.scanner import scan
from tests.helpers import EXAMPLES, write
from tests.lsp.editing import opened

HEAD = """contract job
unit "Do it."
use "std/shell"
shape Finding { title: text  weight: "low" | "high" }
param ticket: text
let bad = [c for c in calls where not c.ok]
evidence {
  suite = tests from run "pytest"
  people = table from "people.csv" key id
  findings = data from "f.json" as [Finding]
}
"""


def labels(folder, text):
    return [found.label for found in complete(*opened(folder, text)).suggestions if found.detail != "recipe"]


@pytest.mark.parametrize(
    ("typed", "first", "absent"),
    [
        ("‸", ["accept"], ["evidence", "unit", "require"]),
        ("acc‸", ["accept"], ["and"]),
        ("accept {\n  ‸\n}", ["require", "prefer"], ["allow tool", "accept", "suite"]),
        ("accept {\n  req‸", ["require", "prefer"], ["suite"]),
        ("accept {\n  require suite.ok\n  ‸\n}", ["require", "prefer"], ["suite"]),
        ("accept {\n  require suite.ok ==== \n  ‸\n}", ["require", "prefer"], ["suite"]),
        ("accept { require suite.ok }\n‸", ["given"], ["accept", "require"]),
        ("budget { ‸ }", ["time", "cost", "tokens", "calls", "require"], []),
        ("authority {\n  allow ‸\n}", ["tool", "command", "host", "read"], ["change"]),
        ("authority {\n  allow tool read, ‸\n}", list(TOOL_KINDS), ["count"]),
        ("authority {\n  allow command ‸\n}", ["ticket"], ["count", "shell"]),
        ('authority { deny command "rm" where ‸ }', ["command", "call"], ["row"]),
        ('authority { deny command "rm" where command.‸ }', ["step", "place"], ["count"]),
        ("failure { handoff ‸ }", ["required"], ["require"]),
        ("failure { pass on ‸ }", list(COMPLETION_STATES), []),
        ("recovery { retry ‸ }", ["at most"], []),
        ("interventions { allow gate, ‸ }", list(INTERVENTION_KINDS), []),
        ("consequence ‸", ["low", "medium", "high"], ["accept"]),
        ('version "1.0.0"\nconsequence h‸', ["low"], []),
        ("let a = 1 + \nconsequence ‸", ["low"], []),
        ('version "1.0.0"\nuse "‸"', ["std/clean-work"], ["std/shell"]),
        ('version "1.0.0"\nuse "std/‸\naccept { require true }', ["std/clean-work"], []),
        ("let mine = 1 + ‸", ["ticket"], ["mine"]),
        ('accept { require exists("‸") }', ["job.contract", "people.csv"], []),
        ('effects { allow change "src/**", "‸" }', ["job.contract", "people.csv"], []),
        ("param limit: ‸", ["Finding", "text"], ["count"]),
        ("shape Note {\n  by: [‸", ["Finding", "Note", "text"], []),
        ('rubric r "x" {\n  ‸\n}', ["deduct"], []),
        ("accept { require suite.‸", ["ok", "passed", "failed", "skipped", "cases"], ["count"]),
        ('accept {\n  require "a": suite.‸\n  require "b": true\n}', ["ok"], []),
        ("accept { require old(suite).pa‸ssed > 1 }", ["ok"], []),
        ("accept { require every t in suite.cases: t.‸ }", ["id", "name", "status"], []),
        ("accept { require every t in suite.cases where (t.‸", ["id"], []),
        ("accept { require every t in suite.cases: some c in bad: ‸", ["c", "t", "ticket"], ["Finding"]),
        ("accept { require every t in ‸", ["ticket"], ["t"]),
        ("accept { require every t ‸", ["in"], []),
        ("accept { require every t in bad ‸", ["where", "if any"], []),
        ("accept { require (some t in bad: t.ok) and ‸", ["ticket"], ["t"]),
        ("let ids = [t.‸ for t in suite.cases]", ["id"], []),
        ("let ids = [‸ for t in suite.cases where", ["t"], []),
        ("let ids = count([l for c in changes for l in c.‸", ["path"], []),
        ("accept { require first(findings).‸ }", ["title", "weight"], []),
        ('accept { require first(findings).weight == "‸" }', ["low", "high"], []),
        ('accept { require no c in calls: c.status != "fa‸\n}', ["ok", "failed"], ["calls"]),
        ("accept { require no c in calls: c.status == ‸", ['"ok"', '"failed"'], []),
        ('accept { require handoff.status in ["verified", "‸"] }', ["verified", "qualified"], []),
        ("accept { require every p in people: p.‸ }", ["id", "first name", "plan"], []),
        ('accept { require people[1]["‸"] }', ["id", "first name", "plan"], []),
        ("accept { require every u in diff(people).updated: u.after.‸ }", ["id", "first name"], []),
        ("effects { allow update ‸ }", ["people"], ["suite"]),
        ("effects { allow update people(plan, ‸) }", ["id", '"first name"', "plan"], []),
        ("effects { allow remove people where row.‸ }", ["id"], []),
        ('let s = "😀"\r\naccept {\r\n  require suite.‸\r\n}\r\n', ["ok"], []),
        ('let s = """a\n} b {\n"""\naccept { require suite.‸', ["ok"], []),
    ],
)
def test_what_is_offered_first(tmp_path, typed, first, absent):
    write(tmp_path, {"people.csv": "id;first name;plan\n1;Ann;free\n", "job.contract": ""})
    found = labels(tmp_path, HEAD + typed)
    assert found[: len(first)] == first
    assert not set(absent) & set(found)


@pytest.mark.parametrize(
    "typed", ["# suite.‸", 'accept { require "a ‸ label": true }', "let ‸", "let x = 1‸", "let x = /a‸/"]
)
def test_nothing_is_offered_where_the_author_chooses(tmp_path, typed):
    assert labels(tmp_path, HEAD + typed) == []


@pytest.mark.parametrize("typed", ['evidence {\n  test‸ = run "pytest"\n}', "shape S {\n  f‸?: text\n}"])
def test_a_name_that_is_typed_over_gets_no_snippet(tmp_path, typed):
    assert labels(tmp_path, f"contract c\n{typed}") == []


def test_the_library_is_offered_among_the_items(tmp_path):
    found = labels(tmp_path, HEAD + "‸")
    assert 'use "std/no-stubs"' in found
    assert 'use "std/shell"' not in found


# A database's tables and columns are known only from a recorded start.
SELF_CONTAINED = [path for path in sorted(EXAMPLES.glob("*/*.contract")) if "database from" not in path.read_text()]


@pytest.mark.parametrize("path", SELF_CONTAINED, ids=lambda path: path.stem)
def test_each_word_of_an_example_is_offered_and_explained(path):
    text, workspace = path.read_text(encoding="utf-8"), Workspace()
    module, _ = opened(path.parent, text, workspace, path.name)
    naming = (tree.Header, tree.FieldDecl, tree.Approve)
    chosen = {node.name.span for node in tree.walk(module.document) if isinstance(node, naming)}
    chosen |= {symbol.span for symbol in module.bindings.values() if symbol.module is module}
    # Nothing says what fields a call's arguments have.
    members = (node for node in tree.walk(module.document) if isinstance(node, tree.Member))
    chosen |= {node.field.span for node in members if module.file.excerpt(node.owner.span).endswith(".args")}
    for word in (piece for piece in scan(text) if piece.kind == "word"):
        start, end = word.span
        assert hover(module, start) or word.span == module.document.header.name.span, text[:end]
        if word.span not in chosen:
            begun = opened(path.parent, f"{text[: start + 1]}‸{text[end:]}", workspace, path.name)
            assert word.text in [found.label.split()[0] for found in complete(*begun).suggestions], text[:end]


def test_an_empty_file_gets_a_header_and_a_policy_no_outcome(tmp_path):
    assert labels(tmp_path, "con‸") == ["contract", "policy"]
    assert labels(tmp_path, "contract ‸") == []
    assert not {"unit", "outcome", "accept"} & set(labels(tmp_path, "policy p\n‸"))


def test_policies_that_are_not_yet_used(tmp_path):
    write(tmp_path, dict.fromkeys(["job.contract", "team.contract", "people.csv"], ""))
    found = set(labels(tmp_path, HEAD + 'use "‸'))
    assert {"std/git-safety", "./team.contract"} <= found
    assert not {"std/shell", "./job.contract", "./people.csv"} & found


def test_evidence_is_offered_by_kind_then_by_file(tmp_path):
    write(tmp_path, {"data/a.csv": "id,b\n", "rules/team.contract": "policy team", "node_modules/": ""})
    start = "contract c\nevidence {\n  "
    kinds = ["tests", "run", "table", "database", "data", "text"]
    assert labels(tmp_path, start + "‸\n}") == labels(tmp_path, start + "t = ‸\n}") == kinds
    assert labels(tmp_path, start + "t = table ‸\n}") == ["from"]
    assert labels(tmp_path, start + 't = table from "‸"\n}') == ["data/", "rules/"]
    assert labels(tmp_path, start + 't = table from "data/‸"\n}') == ["data/a.csv"]
    assert labels(tmp_path, start + 't = table from "data/a.csv" key ‸\n}') == ["id", "b"]
    assert "./rules/team.contract" in labels(tmp_path, 'contract c\nuse "./rules/‸"')


def columns(folder, source):
    return labels(folder, f"contract c\nevidence {{ t = table from {source} }}\nlet x = t[1].‸")


def test_columns_of_each_kind_of_file(tmp_path):
    rows = "".join(f"{number},ä\r\n" for number in range(50_000))
    files = {
        "big.csv": "\ufeffa,b\r\n" + rows,
        "wide.csv": f"a,b\r\n{rows}".encode("utf-16"),
        "j.json": '[{"a":1,"b":2}]',
    }
    write(tmp_path, files | {"big.jsonl": [{"a": 1, "b": 2}] * 20_000})
    for name in (*files, "big.jsonl"):
        assert columns(tmp_path, f'"{name}"') == ["a", "b"]
    write(tmp_path, {"big.csv": "c,d\n"})
    assert columns(tmp_path, '"big.csv"') == ["c", "d"]


def test_columns_of_a_database_come_without_running_its_query(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        database.executescript("pragma journal_mode = wal; create table t(id, plan); insert into t values (1, 2)")
        before = {path: path.read_bytes() for path in tmp_path.iterdir()}
        assert columns(tmp_path, '"shop.db"') == ["id", "plan"]
        assert columns(tmp_path, '"shop.db" query "select plan as p from t;"') == ["p"]
        endless = "with recursive n(i) as (select 1 union all select i + 1 from n) select max(i) as top from n"
        assert columns(tmp_path, f'"shop.db" query "{endless}"') == ["top"]
        assert columns(tmp_path, '"shop.db" query "delete from t"') == []
        assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_nothing_runs_and_nothing_waits(tmp_path):
    for name in ("pipe.csv", "pipe.contract", "pipe.json"):
        os.mkfifo(tmp_path / name)
    write(tmp_path, {"broken.db": "no database", "binary.csv": b"\0\1\2" * 99})
    for source in ('"pipe.csv"', '"broken.db"', '"binary.csv"', '"gone.csv"', f'run "touch {tmp_path}/ran"'):
        assert columns(tmp_path, source) == []
    module, _ = opened(tmp_path, 'policy p\nuse "./pipe.contract"\nshape S from "pipe.json"')
    assert ["not an ordinary file" in found.message for found in module.diagnostics] == [True, True]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("section", SECTIONS)
def test_each_snippet_is_valid_as_it_stands(tmp_path, section):
    rows = "" if section == "evidence" else 'evidence { rows = table from "r.csv" key id  db = database from "d.db" }'
    for form in vocabulary.rules_of(section).values():
        module, _ = opened(tmp_path, f"contract c\n{rows}\n{section} {{ {form.example} }}")
        assert [
            found.message for found in module.diagnostics if found.code not in ("missing-part", "unused-evidence")
        ] == []


def test_a_contract_can_be_made_of_snippets_alone(tmp_path):
    (tmp_path / "review.contract").write_text("policy review\n")
    items = [form.example for name, form in vocabulary.ITEMS.items() if name != "unit"]
    module, _ = opened(tmp_path, "\n".join([vocabulary.HEADERS["contract"].example, *items]))
    assert [found.code for found in module.diagnostics] == ["placeholder"]


def test_every_keyword_and_value_has_a_doc():
    rules = [label for block in (*SECTIONS, "rubric") for label in vocabulary.rules_of(block)]
    tables = (
        vocabulary.HEADERS,
        vocabulary.ITEMS,
        vocabulary.SECTION_DOCS,
        vocabulary.QUANTIFIERS,
        vocabulary.KEYWORDS,
    )
    described = {word for table in (*tables, rules) for phrase in table for word in phrase.split()}
    assert {word for word in spellings().values() if word.isalpha()} - described == set()
    assert tuple(vocabulary.TOOL_DOCS) == TOOL_KINDS
    assert tuple(vocabulary.INTERVENTION_DOCS) == INTERVENTION_KINDS
    assert tuple(vocabulary.STATE_DOCS) == COMPLETION_STATES
    assert list(vocabulary.TYPE_DOCS) == list(NAMED_TYPES)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("acc‸ept { require true }", "acceptance criteria"),
        ("accept { req‸uire true }", "must hold"),
        ("accept { require su‸ite.ok }", "suite: tests"),
        ("accept { require suite.o‸k }", "At least one test passed"),
        ("accept { require ev‸ery c in bad if any: c.ok }", "Holds if all items do"),
        ("accept { require every c in bad if a‸ny: c.ok }", "when there are no items"),
        ("accept { require every c in bad: ‸c.ok }", "c: call"),
        ("accept { require cou‸nt(calls) > 1 }", "count(items: any) -> number"),
        ("accept { require count(ca‸lls) > 1 }", "Each item has"),
        ("budget { ca‸lls 5 }", "The most tool calls"),
        ("failure { esc‸alate when true }", "A person must look"),
        ('recovery { escalate t‸o "x" }', "Whom a report names"),
        ("recovery { never re‸try tool web }", "twice with the same arguments"),
        ("recovery { never retry tool w‸eb }", "fetch or search"),
        ('authority { al‸low host "x" }', "Only these hosts"),
        ('authority { deny command "x" where comm‸and.ok }', "that the rule is judging"),
        ("authority { allow command read_only_‸commands }", "Commands that look and change nothing"),
        ("interventions { allow ga‸te }", "a person refused"),
        ("param p: dur‸ation", "A length of time"),
        ("consequence hi‸gh", "`recovery`"),
        ("conse‸quence high", "at stake"),
        ('use "std/no-‸stubs"', "stands in for work"),
        ("let co‸st = 5", "cost: number"),
        ("accept {\n  require suite.o‸k and\n}", "At least one test passed"),
        ("accept {\n  require every c in b‸ad:\n}", "Each item has"),
        ("accept {\n  require cou‸nt(\n}", "count(items: any) -> number"),
        ("let x = [t.sta‸tus for t in suite.cases where", '"skipped"'),
    ],
)
def test_hover(tmp_path, typed, expected):
    assert expected in hover(*opened(tmp_path, HEAD + typed)).markdown


@pytest.mark.parametrize(
    "typed", ['accept { require "re‸quire": true }', "accept {\n # req‸uire\n}", "let x = git.ke‸y"]
)
def test_no_hover_on_what_only_looks_like_a_keyword(tmp_path, typed):
    assert hover(*opened(tmp_path, HEAD + typed)) is None


@pytest.mark.parametrize(
    ("typed", "parameter"),
    [
        ("mentions(‸", "text: text"),
        ('mentions(lower("a,b"), [1, 2‸', "phrase: any"),
        ('replace(x, /a,b‸/, "")', "pattern: regex"),
        ('replace(x, /a,b/,\n "‸")', "with: text"),
        ("count(x)‸", None),
    ],
)
def test_signature(tmp_path, typed, parameter):
    found = signature(*opened(tmp_path, f"{HEAD}let x = {typed}"))
    assert (found and found.label[slice(*found.parameters[found.active])]) == parameter
