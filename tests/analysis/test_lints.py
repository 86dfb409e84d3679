"""Warnings about what is legal, but hardly meant."""

import pytest

from contractlang.lsp.workspace import Edit, Workspace, apply_edits
from tests.helpers import cli, write


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def warnings(text):
    write(".", {"job.contract": f"policy p\n{text}\n"})
    return cli("lint", "job.contract", "--format", "json").json()


@pytest.mark.parametrize(
    ("condition", "advice"),
    [
        ('"noqa" in c.added', 'some line in c.added: "noqa" in line'),
        ('"noqa" not in c.new', 'no line in c.new: "noqa" in line'),
        ('some f in files("*"): "x" in f.lines', "some line in f.lines"),
        ("word in (c.added + c.removed)", "word in line"),
    ],
)
def test_a_text_is_looked_for_among_lines(condition, advice):
    [found] = warnings(f'let word = "noqa"\nconduct {{ require no c in changes: {condition} }}')
    assert (found["code"], advice in found["help"]) == ("whole-line", True)


@pytest.mark.parametrize("condition", ['"a" in c.path', '"" in c.added', "some l in c.removed: l in c.added"])
def test_other_uses_of_in_are_left_alone(condition):
    assert warnings(f"conduct {{ require no c in changes: {condition} }}") == []


@pytest.mark.parametrize(
    ("written", "mended"),
    [
        ('"noqa" in c.added', 'some line in c.added: "noqa" in line'),
        ('"noqa" not in c.new and c.ignored', '(no line in c.new: "noqa" in line) and c.ignored'),
        ('some line in c.new: "x" in c.added', 'some line in c.new: some line2 in c.added: "x" in line2'),
        ('c.path like ["a", "scr/scr/*.py"]', 'c.path like ["a", "src/scr/*.py"]'),
    ],
)
def test_a_warning_has_a_quick_fix(written, mended):
    rule = "policy p\nconduct {{ require no c in changes: {} }}\n"
    write(".", {"job.contract": rule.format(written), "src/": ""})
    [warning] = Workspace().module("job.contract").diagnostics
    text = apply_edits(rule.format(written), [Edit(warning.fix.span, warning.fix.replacement)])
    assert text == rule.format(mended)
    assert Workspace({"job.contract": text}).module("job.contract").diagnostics == []


def test_start_warns_beside_the_brief():
    cli("init", "--template", "research")
    started = cli("start", "job.contract")
    assert (started.code, "placeholder" in started.err, "placeholder" in started.out) == (0, True, False)


@pytest.mark.parametrize(
    ("rule", "meant"),
    [
        ('effects { deny change "test/**" }', ["tests/"]),
        ('effects { allow edit "./scr/*.py" }', ["src/"]),
        ('authority { deny read "Tests/" }', ["tests/"]),
        ('let old = "src/apl1/**" conduct { require not changed(old) and not exists(old) }', ["src/api1/"]),
        ('conduct { require no c in changes: c.path like "tets/**" }', ["tests/"]),
        ('effects { deny change "test/**", "tests/**" }', []),
        ('effects { allow change "src/**"  deny change "scr/keys/**" }', ["src/"]),
        ('effects { allow create "src/api2/**", "docs/**", "ui/**", "**/test/**", "/test/**", "test" }', []),
    ],
)
def test_a_glob_misses_a_folder_by_one_letter(rule, meant):
    write(".", {"tests/": "", "src/api1/": "", "ci/": ""})
    assert [found["message"].split("`")[3] for found in warnings(rule)] == meant
    assert [found.code for found in Workspace().module("job.contract").diagnostics] == ["near-folder"] * len(meant)
