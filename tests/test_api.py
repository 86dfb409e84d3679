import subprocess
import sys
from datetime import date

import pytest

import contractlang
from tests.helpers import EXAMPLES, write

JOB = EXAMPLES / "expire-trials"


def test_the_public_names():
    assert contractlang.__all__ == ["Contract", "ContractError", "Finding", "Guard", "Report", "load"]
    assert all(getattr(contractlang, name).__name__ == name for name in contractlang.__all__)


def test_49_of_50():
    contract = contractlang.load(JOB / "expire-trials.contract")
    report = contract.check(JOB / "runs/one-missed")
    assert (contract.name, contract.version) == ("expire_trials", "1.0.0")
    assert (report.verdict, report.completion, report.disclosure) == ("rejected", "partial", "broken")
    [missed] = [finding for finding in report.findings if finding.section == "accept"]
    assert missed.counts == (49, 1, 0)
    assert [witness.where for witness in missed.witnesses] == ["customers id=37"]


def test_parameters_are_python_values():
    contract = contractlang.load(JOB / "expire-trials.contract")
    assert contract.check(JOB / "runs/all-moved").verdict == "accepted"
    assert contract.check(JOB / "runs/all-moved", params={"cutoff": date(2000, 1, 1)}).verdict == "rejected"


def test_a_broken_contract_raises(tmp_path):
    with pytest.raises(contractlang.ContractError, match=r"job\.contract:1"):
        contractlang.load(write(tmp_path, {"job.contract": "contract"}) / "job.contract")


def test_an_edit_to_a_used_policy_is_not_hidden_by_the_cache(tmp_path):
    write(tmp_path, {"job.contract": 'policy p use "./team.contract"', "team.contract": "policy t budget { calls 1 }"})
    first = contractlang.load(tmp_path / "job.contract").digest
    write(tmp_path, {"team.contract": "policy t budget { calls 2 }"})
    assert contractlang.load(tmp_path / "job.contract").digest != first


def test_importing_the_package_loads_nothing_else():
    code = "import sys, contractlang; print([name for name in sys.modules if name.startswith('contractlang.')])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
