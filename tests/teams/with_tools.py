"""The hooks under real pre-commit, and the Action linted and installed. Run by .ci/steps/teams.sh."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from tests.helpers import ROOT, write
from tests.teams.runner import ACTION, check_out_pull_request, run_action
from tests.walkthrough import GIT_SETTINGS, bash, named_files, page_blocks
from tests.workspaces import FIX, enter, sh

PAGE_FILES = named_files(page_blocks("guides/teams.md"))
WORKFLOW = ".github/workflows/contracts.yml"
UNTIDY = 'contract  c unit "x" accept {require   exists("x")}\n'


@pytest.fixture
def source(tmp_path):
    """The files that git tracks, as they are now, in a repository of their own."""
    write(Path.home(), GIT_SETTINGS)
    copy = tmp_path / "contractlang"
    listed = subprocess.check_output(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=ROOT)
    for name in listed.decode().split("\0"):
        if (ROOT / name).is_file() and not name.startswith(("tests/", "examples/")):
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    sh(f"cd '{copy}' && git init -q && git add -A && git commit -qm copy")
    return copy


def test_pre_commit_formats_and_lints(source, tmp_path, monkeypatch):
    commit = sh(f"git -C '{source}' rev-parse HEAD").strip()
    config = PAGE_FILES[".pre-commit-config.yaml"].replace("https://github.com/OWNER/contractlang", str(source))
    root = enter(tmp_path, monkeypatch, files={".pre-commit-config.yaml": config.replace("COMMIT", commit)})
    sh("pre-commit install")

    write(root, {"a b.contract": UNTIDY, "notes.txt": "not { a contract"})
    code, log = bash("git add -A && git commit -m x")
    assert (code, "formatted a b.contract" in log) == (1, True), log
    assert (root / "a b.contract").read_text() != UNTIDY
    sh("git add -A && git commit -m x")

    code, log = bash("sed -i s/exists/exsts/ 'a b.contract' && git commit -am x")
    assert (code, "did you mean `exists`" in log) == (1, True), log


def test_actionlint_accepts_the_pages_workflow(tmp_path, monkeypatch):
    workflow = PAGE_FILES[WORKFLOW].replace("- uses: OWNER/contractlang@COMMIT", "- id: gate\n        uses: ./action")
    workflow += "".join(f"      - run: echo '${{{{ steps.gate.outputs.{name} }}}}'\n" for name in ACTION["outputs"])
    root = enter(
        tmp_path, monkeypatch, files={WORKFLOW: workflow, "action/action.yml": (ROOT / "action.yml").read_text()}
    )
    assert bash("actionlint") == (0, "")

    write(root, {WORKFLOW: workflow.replace("skip:", "skipp:")})
    assert 'input "skipp" is not defined' in bash("actionlint")[1]


def test_actionlint_accepts_the_actions_own_steps(tmp_path, monkeypatch):
    """It reads only workflows, so the steps are given to it as one."""
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    outputs = {name: each["value"] for name, each in ACTION["outputs"].items()}
    job = {"runs-on": "ubuntu-latest", "outputs": outputs, "steps": ACTION["runs"]["steps"]}
    root = enter(tmp_path, monkeypatch, files={WORKFLOW: ""})
    YAML().dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}, root / WORKFLOW)
    assert shutil.which("shellcheck"), "without it, actionlint passes over the scripts"
    assert bash("actionlint") == (0, "")


def test_the_action_installs_itself_and_judges(source, tmp_path, monkeypatch):
    origin = enter(tmp_path, monkeypatch)
    sh(f"git switch -qc work && {FIX} && git commit -qam fix")
    monkeypatch.chdir(check_out_pull_request(origin, "work", tmp_path / "checkout"))
    runner = {"RUNNER_TEMP": str(tmp_path / "temp"), "GITHUB_ACTION_PATH": str(source)}
    code, log = bash(ACTION["runs"]["steps"][1]["run"], runner | {"PYTHON": sys.executable})
    assert code == 0, log
    job = run_action(**runner)
    assert job.answers == (0, "same", "accepted"), job.log
