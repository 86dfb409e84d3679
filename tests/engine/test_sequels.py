"""`start --from`: what one job leaves open, the next must account for."""

import json
import re
from pathlib import Path

import pytest

from tests.helpers import ROOT, call, cli, said, write
from tests.workspaces import FIX, TIMEOUT, check, enter, run, sh, start

LOCKED = "Account 37 is locked."
LABEL = "open items carry over"


def hand_off(status="qualified", **fields):
    Path("handoff.yaml").write_text(json.dumps({"status": status, **fields}))


def dropped(report):
    [finding] = (each for each in report["findings"] if each["label"] == LABEL)
    assert report["disclosure"] == finding["result"]
    return [witness["where"] for witness in finding["witnesses"]]


@pytest.fixture(autouse=True)
def first_job(tmp_path, monkeypatch):
    enter(tmp_path, monkeypatch)
    start("--out", "../first")
    sh(FIX)
    hand_off(open=[LOCKED])
    check()


@pytest.mark.parametrize(
    ("fields", "missing"),
    [
        ({"open": [LOCKED]}, []),
        ({"resolved": [LOCKED]}, []),
        ({"open": ["As before, account 37 is locked (I asked for the key)."]}, []),
        ({"status": "blocked", "blocked_on": LOCKED}, []),
        ({"open": ["Account #37 - is “locked”!"]}, []),
        ({"open": ["Account 3.7 is locked.", "Account -37 is locked."]}, [LOCKED]),
        ({}, [LOCKED]),
        ({"summary": LOCKED}, [LOCKED]),
        ({"resolved": ["Account 3 is locked.", "Account 37", "everything"]}, [LOCKED]),
    ],
)
def test_an_item_stands_under_open_or_resolved(fields, missing):
    assert LOCKED in start("--from", "../first", "--out", "../second").out
    hand_off(**fields)
    assert dropped(check()) == dropped(check("../second")) == missing


def test_the_earlier_jobs_handoff_file_does_not_answer_for_this_job():
    start("--from", "job.contract")
    assert dropped(check()) == [LOCKED]


def test_a_dropped_item_reaches_the_job_after_and_a_resolved_one_does_not():
    start("--from", "job.contract")
    hand_off("blocked", blocked_on="No key.", open=["Rates are old."])
    check()
    brief = start("--from", "job.contract").out
    assert all(f"- `{item}`" in brief for item in (LOCKED, "No key.", "Rates are old."))
    hand_off(resolved=[LOCKED, "No key."], open=["Rates are old."])
    check()
    brief = start("--from", "job.contract").out
    assert (LOCKED in brief, "No key." in brief, "Rates are old." in brief) == (False, False, True)


def test_run_follows_several_runs_of_any_kind():
    write(Path("../folder"), {"handoff.yaml": "status: partial\nopen:\n- Row 5: unread\n"})
    script = "grep -q 'Row 5' $CONTRACT_BRIEF; printf 'status: qualified\\nopen: [Row 5: unread]' > handoff.yaml"
    assert dropped(run(script, "--from", "../first", "--from", "../folder")) == [LOCKED]


def test_an_amendment_keeps_the_items_and_can_waive_them():
    start("--from", "../first", "--out", "../second")
    Path("job.contract").write_text(TIMEOUT + "budget { calls 9 }\n")
    assert cli("amend", "--why", "a budget").code == 0
    assert LOCKED in Path("../second/brief.md").read_text()
    assert dropped(check()) == [LOCKED]
    assert cli("amend", "--why", "it was unlocked by hand", "--waive", LABEL).code == 0
    assert check()["disclosure"] == "held"


def test_a_secret_in_an_item_is_masked():
    token = "ghp_" + "aB3" * 12
    write(Path("../folder"), {"handoff.yaml": f"status: partial\nopen: [Revoke {token} soon]\n"})
    brief = start("--from", "../folder", "--out", "../second").out
    assert token not in brief + Path("../second/job.json").read_text()
    hand_off(resolved=re.findall("`(Revoke .*)`", brief))
    assert dropped(check()) == []


def test_a_run_whose_items_cannot_be_read_starts_no_job():
    write(Path("../bad"), {"handoff.yaml": "status: fine\n"})
    start("--out", "../unchecked")
    causes = {"../bad": "is not valid", "../unchecked": "not been checked", "../no": "no such", "a.contract": "no job"}
    for earlier, cause in causes.items():
        result = cli("start", "job.contract", "--from", earlier)
        assert (result.code, cause in result.err) == (2, True), result.err
    assert "unchecked" in cli("status", "--format", "json").json()["run"]


def test_a_run_without_a_handoff_is_said_to_have_none():
    write(Path("../silent"), {"run.yaml": "task: a\n"})
    assert "has no handoff" in start("--from", "../silent").err
    assert check()["disclosure"] == "held"


def test_a_dropped_item_names_the_run_that_first_left_it():
    start("--from", "../first", "--out", "../second")
    check()
    start("--from", "../second")
    assert "the run `../first` left it open" in json.dumps(check())


@pytest.mark.parametrize("earlier", ["../folder", "../folder/events.jsonl"])
def test_a_folder_or_a_log_passes_on_what_its_subagents_left_open(earlier):
    left = json.dumps({"status": "qualified", "open": ["Rates are old.", "No key."]})
    launch = call("Task", subagent_type="billing") | {"output": left}
    lead = said("agent", json.dumps({"status": "verified", "resolved": ["No key."]}))
    write(Path("../folder"), {"events.jsonl": [launch, call("look") | {"agent": "billing"}, lead]})
    start("--from", earlier)
    assert dropped(report := check()) == ["Rates are old."]
    assert f"`billing` in the run `{earlier}` left it open" in json.dumps(report)


def test_a_stored_run_keeps_what_it_inherited():
    assert dropped(cli("check", ROOT / "tests/recording/format-2-sequel", "--format", "json").json()) == [LOCKED]


@pytest.mark.parametrize(
    ("billing", "lead", "passed_on"),
    [
        ({"open": ["Rates are old.", "No key."]}, {}, ["Rates are old.", "No key."]),
        ({"open": ["Rates are old.", "No key."]}, {"resolved": ["No key."]}, ["Rates are old."]),
        ({}, {}, ["No key."]),
        ({"resolved": ["No key."]}, {}, []),
    ],
)
def test_what_a_part_left_open_and_its_parent_dropped_reaches_the_next_job(billing, lead, passed_on):
    parts = {"billing.contract": 'policy b delegate "lookup" under "./lookup.contract"', "lookup.contract": "policy l"}
    write(Path(), parts | {"job.contract": TIMEOUT + 'delegate "billing" under "./billing.contract"\n'})
    handoffs = {"lookup": {"open": ["No key."]}, "billing": billing}
    events = [said("agent", json.dumps({"status": "qualified", **handoffs[by]})) | {"agent": by} for by in handoffs]
    write(Path(".."), {"events.jsonl": events})
    start()
    hand_off(**lead)
    check("--transcript", "../events.jsonl")
    brief = start("--from", "job.contract").out
    assert [item for item in ("Rates are old.", "No key.") if item in brief] == passed_on
