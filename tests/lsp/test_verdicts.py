import pytest

from contractlang.lsp.verdicts import marks
from contractlang.recording.store.last_reports import last_report_path
from contractlang.syntax.formatter import format_text
from tests.helpers import call, cli, shell, write
from tests.lsp.editing import opened

CONTRACT = """contract job
use "./team.contract"
unit "Do it."
let worked = [c for c in calls where c.kind != "plan"]
accept {
  require "all went well": every c in worked: c.ok
  require count(calls)>1  prefer git.dirty
}
authority {
  allow command "ls"
  allow command "cat"
  allow host "example.com"
}
interventions {
  allow gate
  allow clarification at most 1
}
budget { calls 2  tokens 5 }
"""
TEAM = 'policy team\nauthority { deny command "rm"  deny command "dd" }\n'
SHOWN = {
    "contract job": "✗ rejected (partial)",
    'use "./team.contract"': "✗ broken (1 of 2 rules held)",
    'require "all went well": every c in worked: c.ok': "✗ broken (2 of 3)",
    "require count(calls)>1": "✓ held",
    "prefer git.dirty": "? unknown",
    "calls 2": "✗ broken",
    "tokens 5": "? unknown",
}


@pytest.fixture
def checked(tmp_path, monkeypatch):
    events = [shell("ls"), shell("rm '![x](y)```'", exit=1), call("read", path="a")]
    write(tmp_path, {"job.contract": CONTRACT, "team.contract": TEAM, "run/events.jsonl": events})
    monkeypatch.chdir(tmp_path / "run")
    assert cli("check", "../job.contract", ".").code == 1
    return tmp_path


def shown(folder, text):
    module, _ = opened(folder, text)
    return {module.file.excerpt(mark.span): mark.label for mark in marks(module)}


def test_each_rule_shows_its_own_result(checked):
    found = shown(checked, CONTRACT)
    assert {rule: found.pop(rule) for rule in SHOWN} == SHOWN
    assert {rule: label.split()[1] for rule, label in found.items()} == {
        'allow command "ls"': "broken",
        'allow host "example.com"': "held",
        "allow gate": "held",
        "allow clarification at most 1": "held",
    }


def test_moving_formatting_and_comments_keep_the_results(checked):
    before = sorted(shown(checked, CONTRACT).values())
    moved = CONTRACT.replace("budget { calls 2  tokens 5 }", "").replace(
        "accept {", "budget { tokens 5 calls 2 } accept { #\n"
    )
    for text in (moved, moved.replace("\n", "\r\n"), format_text(opened(checked, moved)[0].file)):
        assert sorted(shown(checked, text).values()) == before


@pytest.mark.parametrize(
    ("old", "new", "stale"),
    [
        ("worked: c.ok", "worked: not c.ok", 'require "all went well"'),
        ('!= "plan"', '!= "shell"', 'require "all went well"'),
        ("let worked", "let calls = [1]\nlet worked", "require count"),
        ('"cat"', '"rm"', 'allow command "ls"'),
        ("allow host", 'allow command "rm"\n  allow host', 'allow command "ls"'),
        ("calls 2 ", "calls 20 ", "calls 2"),
        ("accept {", "conduct {", "require count"),
    ],
)
def test_an_edit_takes_the_result_from_the_rules_that_it_bears_on(checked, old, new, stale):
    found = shown(checked, CONTRACT.replace(old, new))
    assert not [rule for rule in found if rule.startswith(stale)]
    assert found["tokens 5"] == "? unknown"
    assert found["contract job"] == "edited since the last check"


def test_an_edited_policy_loses_its_result(checked):
    write(checked, {"team.contract": TEAM.replace('"rm"', '"mv"')})
    assert 'use "./team.contract"' not in shown(checked, CONTRACT)


def test_a_delegate_shows_the_results_of_its_own_subagents(tmp_path, monkeypatch):
    lines = ['use "./team.contract"', *(f'delegate "{type}" under "./part.contract"' for type in ("a*", "b", "c"))]
    text = "\n".join(["policy job", *lines, ""])
    part = 'policy part\ndelegate "inner" under "./team.contract"\nbudget { calls 2 }\n'
    events = [shell("ls") | {"agent": agent} for agent in ("author", "author", "author", "b")]
    write(tmp_path, {"job.contract": text, "team.contract": TEAM, "part.contract": part, "run/events.jsonl": events})
    monkeypatch.chdir(tmp_path)
    assert cli("check", "job.contract", "run").code == 1
    found = shown(tmp_path, text)
    assert [found[line].split(" (")[0] for line in lines] == ["✓ held", "✗ broken", "✓ held", "✓ held"]
    [header, *_] = marks(opened(tmp_path, text)[0])
    assert not [finding for finding in header.findings if finding.label.startswith("delegate")]
    write(tmp_path, {"part.contract": part.replace("2", "3")})
    assert shown(tmp_path, text) == {"policy job": "edited since the last check", lines[0]: "✓ held"}


def test_witnesses_stay_text(checked):
    [mark] = [mark for mark in marks(opened(checked, CONTRACT)[0]) if "rules held" in mark.label]
    assert "![x](y)" in mark.markdown().split("````")[1]


@pytest.mark.parametrize("stored", ["", "[]", '{"format": 1, "time": "", "files": {}, "contract": "x", "report": 1}'])
def test_a_damaged_report_shows_nothing(checked, stored):
    last_report_path(str(checked / "job.contract")).write_text(stored)
    assert shown(checked, CONTRACT) == {}
