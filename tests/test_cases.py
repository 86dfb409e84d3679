"""Black-box cases. To add one, add to a file in `cases/`.

A file lists groups. Each has a `contract` or the wish of a `recipe`, optional `files` beside it, and one of:

  runs      name -> `events`, `handoff`, `run`, `before`, `after` (laid over `before`), `args`, `expect`;
            with `live`, the files are changed in a job that was started
  commands  the result of `operation` -> shell lines that must give it
  lint      the `line` of an error, and what it `mentions`
"""

import json
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from contractlang.lsp.recipes import recipes
from tests.helpers import cli, shell, write

RECIPE_HEAD = 'contract job\nunit "Do it."\noutcome { require not exists("absent") }\n'
RECIPES = {recipe.wish: {"name": recipe.wish, "contract": RECIPE_HEAD + recipe.text} for recipe in recipes()}
GROUPS = [
    group | RECIPES[group["recipe"]] if "recipe" in group else group
    for path in sorted(Path(__file__).with_name("cases").glob("*.yaml"))
    for group in YAML(typ="safe").load(path)
]
WORST_FIRST = ["broken", "unknown", "held"]


def runs():
    for group in GROUPS:
        for name, run in group.get("runs", {}).items():
            yield pytest.param(group, group.get("shared", {}) | run, id=f"{group['name']}: {name}")
        for result, lines in group.get("commands", {}).items():
            for line in lines:
                run = {"events": [shell(line)], "expect": {"operation": result}}
                yield pytest.param(group, run, id=f"{group['name']}: {line}")


def lay_out(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    write(folder, {name: content for name, content in files.items() if isinstance(content, str | list)})
    for name, content in files.items():
        if isinstance(content, dict):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(folder / name)) as database:
                database.executescript(content["sql"] + content.get("then", ""))


def run_folder(folder, run):
    handoff = None if run.get("handoff") is None else json.dumps(run["handoff"])
    facts = json.dumps(run.get("run", {"system": "case"}))
    lay_out(folder, {"run.yaml": facts, "events.jsonl": run.get("events"), "handoff.yaml": handoff})
    if run.get("before") is not None:
        lay_out(folder / "before", run["before"])
        lay_out(folder / "after", run["before"] | run.get("after", {}))
    return folder


def do_job(run):
    write(".", run["before"])
    assert cli("start", "job.contract").code == 0
    write(".", run.get("after", {}))


def result_of(report, name):
    labelled = [each for each in report["findings"] if each["label"] == name]
    in_section = [each for each in report["findings"] if (each["section"], each["level"]) == (name, "require")]
    return min((each["result"] for each in labelled or in_section), key=WORST_FIRST.index, default=None)


@pytest.mark.parametrize(("group", "run"), list(runs()))
def test_run(group, run, tmp_path, monkeypatch):
    lay_out(tmp_path / "job", {"job.contract": group["contract"], **group.get("files", {})})
    monkeypatch.chdir(tmp_path / "job")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    if run.get("live"):
        do_job(run)
    folders = [] if run.get("live") else [run_folder(tmp_path / "run", run)]

    done = cli("check", "job.contract", *folders, "--format", "json", *run.get("args", []))

    expect = dict(run["expect"])
    mentions, hides = expect.pop("mentions", []), expect.pop("hides", [])
    seen, shown = {"exit": done.code}, done.err
    if expect.get("exit") != 2:
        assert done.code != 2, done.err
        report = done.json()
        assert done.code == {"accepted": 0, "rejected": 1, "undecided": 3}[report["verdict"]]
        seen |= report | {"results": {name: result_of(report, name) for name in expect.get("results", {})}}
        unmet = [[each["message"], each["witnesses"]] for each in report["findings"] if each["result"] != "held"]
        shown = json.dumps([unmet, report["warnings"]], ensure_ascii=False)
    assert "internal error" not in done.err
    assert {key: seen[key] for key in expect} == expect
    assert [text for text in mentions if text not in shown] == []
    assert [text for text in hides if text in done.out + done.err] == []


def test_each_recipe_has_a_passing_and_a_failing_run():
    groups = [group for group in GROUPS if "recipe" in group]
    verdicts = {group["recipe"]: {run["expect"]["verdict"] for run in group["runs"].values()} for group in groups}
    assert verdicts == {wish: {"accepted", "rejected"} for wish in RECIPES}


@pytest.mark.parametrize("group", [pytest.param(group, id=group["name"]) for group in GROUPS if "lint" in group])
def test_lint(group, tmp_path):
    lay_out(tmp_path, {"job.contract": group["contract"], **group.get("files", {})})
    done = cli("lint", tmp_path / "job.contract", "--format", "json")
    line = group["lint"].get("line")
    errors = [each for each in done.json() if each["severity"] == "error" and line in (None, each["line"])]
    assert done.code == 1
    assert errors
    assert [text for text in group["lint"].get("mentions", []) if text not in json.dumps(errors)] == []
