"""Every word of the language is offered, explained, coloured and formatted. The lists come from the grammar and the
tables, so a new keyword fails here until `samples/everything.contract` uses it and the editor knows it."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from lark import Token

from contractlang.engine.contracts.sources import FileSources
from contractlang.evidence.text import encoding_named
from contractlang.lsp import vocabulary
from contractlang.lsp.completion import complete
from contractlang.lsp.hover import hover
from contractlang.lsp.navigation import definition
from contractlang.lsp.outline import tokens
from contractlang.model import builtins
from contractlang.model.evidence_kinds import EVIDENCE_KINDS
from contractlang.syntax.formatter import format_text
from contractlang.syntax.grammar import lark_parser, spellings
from contractlang.syntax.scanner import scan
from tests.helpers import write
from tests.lsp.editing import opened

SAMPLE = (Path(__file__).parent / "samples/everything.contract").read_text(encoding="utf-8")
POLICY = "policy rules\n"
TREES = [lark_parser().parse(text, start="start") for text in (SAMPLE, POLICY)]
KEYWORDS = {terminal for terminal, word in spellings().items() if word.isalpha()}
TABLES = """
create table customers (id integer primary key, plan, trial_end);
create table orders (id integer primary key, total);
create table "order lines" (id integer primary key, price, details);
"""
HEAD = """contract job
evidence {
  db = database from "shop.db"
  people = table from "people.csv" key id
  suite = tests from "report.xml"
  lint = run "ruff"
}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("beside") / "work"
    write(folder, {"outside.json": '{"type": "object"}', "people.csv": "id,region,seen\n1,a,b\n", "../held-out/": ""})
    with closing(sqlite3.connect(folder / "shop.db")) as connection:
        connection.executescript(TABLES)
    return folder


def keywords_in(parsed):
    return list(parsed.scan_values(lambda value: isinstance(value, Token) and value.type in KEYWORDS))


def offered(folder, text):
    return {found.label: found for found in complete(*opened(folder, text)).suggestions}


def test_the_sample_uses_the_whole_grammar(folder):
    assert opened(folder, SAMPLE)[0].diagnostics == []
    assert KEYWORDS - {token.type for parsed in TREES for token in keywords_in(parsed)} == set()
    named = {rule.alias for rule in lark_parser().rules if rule.alias}
    assert named - {node.data for node in TREES[0].iter_subtrees()} == set()


def test_each_keyword_is_offered_explained_and_coloured_where_it_stands(folder):
    module, _ = opened(folder, SAMPLE)
    kinds = {token.span.start: token.kind for token in tokens(module)}
    for keyword in keywords_in(TREES[0]):
        start, place = keyword.start_pos, f"`{keyword}` on line {keyword.line}"
        assert hover(module, start), place
        assert kinds[start] == "keyword", place
        labels = offered(folder, f"{SAMPLE[: start + 1]}‸{SAMPLE[keyword.end_pos :]}")
        assert keyword in [label.split()[0] for label in labels], place


def test_each_other_word_is_explained_and_coloured(folder):
    module, _ = opened(folder, SAMPLE)
    coloured = {token.span for token in tokens(module)}
    words = [piece for piece in scan(SAMPLE) if piece.kind == "word" and piece.text != "everything"]
    assert [word.text for word in words if word.span not in coloured or not hover(module, word.span.start)] == []


def test_the_formatter_restores_the_samples_spacing(folder):
    loose = "  ".join(TREES[0].scan_values(lambda value: isinstance(value, Token)))
    assert format_text(opened(folder, loose)[0].file) == SAMPLE


@pytest.mark.parametrize("kind", EVIDENCE_KINDS)
def test_each_kind_of_evidence_is_offered_just_its_own_options(folder, kind):
    options = {option for traits in EVIDENCE_KINDS.values() for option in traits.options}
    entry = vocabulary.rules_of("evidence")[kind].example
    expected = {option for option in EVIDENCE_KINDS[kind].options if f" {option} " not in entry}
    assert options & offered(folder, f"contract job\nevidence {{\n  {entry} ‸\n}}").keys() == expected


def values_of_each_record():
    """An expression for each built-in record, found by following fields from the names."""
    pending = [(name, field.type) for name, field in builtins.NAMES.items()]
    pending += [("suite", builtins.TESTS), ("lint", builtins.RUN), ('files("*")', builtins.FUNCTIONS["files"].result)]
    pending += [("diff(people)", builtins.RECORDS["diff"])]
    found = {}
    for text, kind in pending:
        text, kind = (f"first({text})", kind.item_type) if kind.is_list else (text, kind)
        if kind.name in builtins.RECORDS and kind.name not in found:
            found[kind.name] = text
            pending += [(f"{text}.{name}", field.type) for name, field in kind.fields.items()]
    return found


@pytest.mark.parametrize("record", builtins.RECORDS)
def test_each_field_is_offered_and_explained(folder, record):
    start = f"{HEAD}let x = {values_of_each_record()[record]}."
    fields = builtins.RECORDS[record].fields
    assert list(offered(folder, f"{start}‸")) == list(fields)
    for name, field in fields.items():
        assert field.doc.split()[0] in hover(*opened(folder, f"{start}‸{name}")).markdown


def test_each_name_and_function_is_offered_explained_and_coloured(folder):
    found = offered(folder, f"{HEAD}let x = ‸")
    for name, builtin in (builtins.NAMES | builtins.FUNCTIONS).items():
        module, offset = opened(folder, f"{HEAD}let x = ‸{name}" + "(1)" * (name in builtins.FUNCTIONS))
        assert found[name].doc == builtin.doc
        assert builtin.doc in hover(module, offset).markdown
        assert [token.modifier for token in tokens(module) if token.span.start == offset] == ["defaultLibrary"]


def test_each_standard_policy_is_offered_and_explained(folder):
    found = offered(folder, 'contract job\nuse "‸"')
    for path in FileSources().library():
        assert found[path].doc
        assert found[path].doc in hover(*opened(folder, f'contract job\nuse "‸{path}"')).markdown


def test_a_delegates_file_is_offered_explained_and_opened(tmp_path):
    write(tmp_path, {"part.contract": 'contract part\nunit "Review it."\naccept { require count(calls) > 0 }\n'})
    assert next(iter(offered(tmp_path, 'policy job\ndelegate "a" under "‸"'))) == "./part.contract"
    place = opened(tmp_path, 'policy job\ndelegate "a" under "./‸part.contract"')
    assert "Review it." in hover(*place).markdown
    assert definition(*place).path == str(tmp_path / "part.contract")


@pytest.mark.parametrize(
    ("typed", "labels"),
    [
        ("effects { allow alter ‸ }", ["db"]),
        ("effects { allow update db.orders, ‸ }", ["db", "people"]),
        ("effects { allow update db.orders, db.customers where row.‸ }", ["id"]),
        ("effects { ignore people(‸) }", ["id", "region", "seen"]),
        ("effects { ignore db.orders(‸) }", ["id", "total"]),
        ('evidence { more = tests from run "pytest" hidden "‸" }', ["../held-out/", "../work/"]),
        ('evidence { more = text from "a" encoding "‸" }', list(filter(encoding_named, vocabulary.ENCODING_DOCS))),
    ],
)
def test_what_follows_a_keyword(folder, typed, labels):
    assert list(offered(folder, HEAD + typed)) == labels
