import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.helpers import EXAMPLES, cli

CONTRACTS = [path for path in sorted(EXAMPLES.glob("*/*.contract")) if (path.parent / "runs").is_dir()]
RECORDS = EXAMPLES / "expire-trials"


@pytest.fixture(autouse=True)
def tools_on_path(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")


@pytest.mark.parametrize("contract", CONTRACTS, ids=lambda path: path.parent.name)
def test_every_example_has_runs_that_pass_and_fail_as_expected(contract):
    result = cli("test", contract, "--format", "json")
    assert result.code == 0, result
    assert {run["verdict"] for run in result.json()["runs"]} == {"accepted", "rejected"}
    assert result.json()["without_expect"] == []


def test_the_readme_lists_every_run():
    rows = re.findall(r"^\| \[(.+?)\].*\| (.+) \|$", (EXAMPLES / "README.md").read_text(), re.MULTILINE)
    listed = {job: set(re.findall("`(.+?)`", runs)) for job, runs in rows}
    assert len(CONTRACTS) >= 5
    for contract in CONTRACTS:
        assert listed[contract.parent.name] == {run.name for run in (contract.parent / "runs").iterdir()}


def test_the_records_example_leaves_no_mutant_alive():
    result = cli("test", RECORDS / "expire-trials.contract", "--mutate", "--format", "json")
    mutants = result.json()["mutants"]
    assert (result.code, result.json()["sampled"], result.json()["left_out"]) == (0, [], [])
    assert all(mutant["caught"] is True for mutant in mutants)
    assert sum(mutant["kind"] == "undo-row" for mutant in mutants) == 50


def test_without_effects_the_bystanders_survive(tmp_path):
    text = (RECORDS / "expire-trials.contract").read_text()
    (tmp_path / "loose.contract").write_text(re.sub(r"effects \{.*?\}|consequence high", "", text, flags=re.DOTALL))
    result = cli("test", tmp_path / "loose.contract", RECORDS / "runs" / "all-moved", "--mutate", "--format", "json")
    survivors = [mutant for mutant in result.json()["mutants"] if not mutant["caught"]]
    assert result.code == 1
    assert {each["kind"] for each in survivors} == {"bystander-row", "bystander-column", "stray-file", "delete-file"}
    assert survivors[0]["suggestion"]["clause"] == "deny update customers where row not in expired"


def test_the_committed_records_are_what_their_script_builds(tmp_path):
    subprocess.run([sys.executable, shutil.copy(RECORDS / "build_runs.py", tmp_path)], check=True)
    assert contents(tmp_path / "runs") == contents(RECORDS / "runs")


def contents(folder):
    def read(path):
        if path.suffix != ".db":
            return path.read_text()
        with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as database:
            return list(database.iterdump())

    return {path.relative_to(folder): read(path) for path in folder.rglob("*") if path.is_file()}
