"""`sarif_conformance.py` holds the same output against the standard's schema."""

import pytest

from tests.helpers import cli, write
from tests.reports.sample_runs import CONTRACT, RUNS, check

pytestmark = pytest.mark.usefixtures("job")


def sarif(*arguments):
    [run] = check("sarif", *arguments).json()["runs"]
    return run


def levels(*arguments):
    return {result["ruleId"]: result["level"] for result in sarif(*arguments)["results"]}


def place(result):
    location = result["locations"][0]["physicalLocation"]
    return location["artifactLocation"]["uri"], location["region"]["startLine"]


def test_a_broken_check_is_an_error_at_its_line():
    result = sarif("one-missed")["results"][1]
    assert (result["ruleId"], result["level"]) == ("accept/every-trial-is-on-the-free-plan", "error")
    assert place(result) == ("job.contract", 13)
    assert "customers id=7" in result["message"]["text"]


def test_a_run_that_is_not_accepted_always_has_an_error():
    assert levels("blocked") == {"verdict/the-run-is-accepted": "error"}
    assert levels("unreadable") == {"verdict/the-run-can-be-read": "error"}
    undecided = levels("no-transcript")
    assert undecided.pop("verdict/the-run-is-accepted") == "error"
    assert set(undecided.values()) == {"warning"}


def test_an_accepted_run_has_at_most_notes():
    assert levels("done") == {}
    assert levels("qualified") == {"given/there-is-a-backup": "note", "accept/there-are-notes": "note"}


def test_a_finding_of_the_library_stands_at_its_use():
    [result] = [each for each in sarif("out-of-bounds")["results"] if each["ruleId"].startswith("authority/")]
    assert place(result) == ("job.contract", 3)


def test_several_runs_share_their_rules():
    run = sarif(*RUNS)
    ids = [rule["id"] for rule in run["tool"]["driver"]["rules"]]
    assert len(set(ids)) == len(ids)
    assert all(ids[result["ruleIndex"]] == result["ruleId"] for result in run["results"])
    assert {result["properties"]["run"] for result in run["results"]} == set(RUNS) - {"done"}
    assert run["invocations"][0]["executionSuccessful"] is False


def test_messages_hold_no_link_or_placeholder():
    text = sarif("awkward")["results"][0]["message"]["text"]
    assert "[link] (https" in text
    assert "{{0}}" in text


def test_a_path_becomes_a_uri(tmp_path, job_folder, monkeypatch):
    contract = write(tmp_path, {"my jobs/a#1.contract": CONTRACT}) / "my jobs/a#1.contract"

    def uri():
        out = cli("check", contract, job_folder / "blocked", "--format", "sarif").json()
        return place(out["runs"][0]["results"][0])[0]

    assert uri() == contract.as_uri()
    monkeypatch.chdir(tmp_path)
    assert uri() == "my%20jobs/a%231.contract"
