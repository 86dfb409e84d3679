import json
from pathlib import Path

import pytest

from tests.helpers import cli, write

PROJECTS = {
    "pytest -q": {"pyproject.toml": "[tool.pytest.ini_options]"},
    "-m pytest": {"tests/test_a.py": ""},
    ".venv/bin/python -m pytest": {"conftest.py": "", ".venv/bin/python": ""},
    'jest"': {"package.json": json.dumps({"devDependencies": {"jest": "29"}})},
    "jest-junit": {"package.json": json.dumps({"devDependencies": {"jest": "29", "jest-junit": "16"}})},
    "vitest run": {"package.json": json.dumps({"scripts": {"test": "vitest --watch"}})},
    "go test": {"go.mod": ""},
    "cargo test": {"Cargo.toml": ""},
    "./run-tests": {},
}


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("command", PROJECTS)
def test_the_test_runner_is_detected(tmp_path, command):
    write(tmp_path, PROJECTS[command])
    assert cli("init").code == 0
    text = Path("job.contract").read_text()
    assert (command in text, "allow command" in text) == (True, False)
    assert cli("lint", "job.contract", "--format", "json").json() == []
    assert cli("fmt", "--check", "job.contract").code == 0


@pytest.mark.parametrize("template", ["data", "research"])
@pytest.mark.parametrize("name", ["2nd-try", "policy", "in", "jobs/\u4e00"])
def test_templates_lint_clean_under_any_name(template, name):
    assert cli("init", name, "--template", template).code == 0
    assert cli("lint", f"{name}.contract", "--format", "json").json() == []
    assert cli("fmt", "--check", f"{name}.contract").code == 0


def test_nothing_is_overwritten():
    Path("job.contract").write_text("mine")
    assert (cli("init").code, Path("job.contract").read_text()) == (2, "mine")


def test_the_data_template_judges_a_job(tmp_path):
    write(tmp_path, {"data/records.csv": "id,status\n1,expired\n2,open\n"})
    cli("init", "--template", "data")
    agent = "sed -i s/expired/closed/ data/records.csv; echo 'status: verified' > handoff.yaml"
    assert cli("run", "job.contract", "--", "sh", "-c", agent).code == 0


def test_a_brief_has_the_job_its_bounds_and_the_handoff():
    cli("init")
    brief = cli("brief", "job.contract").out
    for part in ("Say here", "the tests pass", "./run-tests", 'deny command "git push"', "std/git-safety", "status:"):
        assert part in brief
    assert len(brief) < 2000


def test_a_brief_shows_shapes_and_parameters_and_keeps_text_as_text(tmp_path):
    cli("init", "--template", "research")
    text = Path("job.contract").read_text().replace("Ask your question here.", "<script> ![x](y) \\u001b")
    write(tmp_path, {"job.contract": text + "param topic: text param depth: number = 2"})
    brief = cli("brief", "job.contract").out
    assert "\\<script> \\![x](y) \\x1b" in brief
    assert "`topic` is given with the job\n- `depth` is `2`" in brief
    assert 'confidence: "low" | "medium" | "high"}] 3..' in brief
    assert "`` a`b ``" in cli("brief", "job.contract", "--set", "topic=a`b").out
