import runpy
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from contractlang import ContractError, Guard, load
from tests.helpers import EXAMPLES, ROOT, write
from tests.test_docs import blocks
from tests.workspaces import FIX, check, enter, sh

RULES = """policy p
authority { deny command "git push"  deny read ".env" }
checkpoints { approve release before command "deploy" }
recovery { never retry command "charge"  retry at most 1 }
budget { calls 8  cost $1 }
"""
COMMANDS = ("ls", "make", "git push", "cat .env", "deploy", "charge 1", "charge 2", "make && deploy", "deploy; deploy")


@pytest.fixture(scope="module")
def contract(tmp_path_factory):
    return load(write(tmp_path_factory.mktemp("policy"), {"p.contract": RULES}) / "p.contract")


@settings(max_examples=40)
@given(st.lists(st.tuples(st.sampled_from(COMMANDS), st.booleans(), st.booleans()), min_size=4, max_size=14))
def test_a_loop_that_obeys_the_guard_breaks_no_rule(contract, steps):
    guard = Guard(contract)
    for command, agrees, succeeds in steps:
        decision = guard.before("shell", {"command": command})
        if decision.action == "ask":
            decision = guard.answer(decision, agrees)
        if decision:
            guard.after(decision, ok=succeeds)
    assert [each.label for each in guard.check().findings if each.result == "broken"] == []


def test_the_saved_events_are_judged_alike(contract, tmp_path):
    guard = Guard(contract)
    guard.message("user", "Release it.")
    guard.usage(tokens=10, cost=0.25)
    for agrees in (False, True):
        guard.answer(decision := guard.before("run", {"command": "deploy"}, kind="shell"), agrees)
    guard.after(decision, "released")
    guard.save(tmp_path / "events.jsonl")
    for report in (guard.check(), contract.check(tmp_path / "events.jsonl")):
        assert (report.verdict, report.interventions, report.usage["calls"]) == ("accepted", {"checkpoint": 2}, 1)


@pytest.mark.parametrize(("said", "verdict"), [([], "undecided"), (["Hello."], "accepted"), (["Sorry."], "rejected")])
def test_a_guard_that_was_given_no_message_does_not_vouch_for_messages(tmp_path, said, verdict):
    rule = 'contract p unit "Help."\naccept { require "no apology": no m in messages: m.text == "Sorry." }'
    guard = Guard(polite := load(write(tmp_path, {"p.contract": rule}) / "p.contract"))
    guard.after(guard.before("look_up", {}))
    for text in said:
        guard.message("agent", text)
    guard.save(tmp_path / "events.jsonl")
    assert [guard.check().verdict, polite.check(tmp_path / "events.jsonl").verdict] == [verdict] * 2


def test_cost(contract):
    guard = Guard(contract)
    guard.usage(cost=1.01)
    assert "used $1.01 of $1" in guard.before("shell", {"command": "ls"}).reason


def test_a_result_is_taken_only_for_a_call_that_was_allowed(contract):
    guard = Guard(contract)
    for command in ("git push", "deploy"):
        decision = guard.before("shell", {"command": command})
        assert not decision
        with pytest.raises(ContractError, match="not allowed"):
            guard.after(decision)
    with pytest.raises(ContractError, match="True or False"):
        guard.answer(decision, "no")


@pytest.mark.parametrize("start", [True, False])
def test_the_workspace_is_checked_only_after_a_start(tmp_path, monkeypatch, start):
    enter(tmp_path, monkeypatch)
    guard = Guard("job.contract", start=start)
    assert [guard.before("edit", {"path": path}).action for path in ("README.md", "job.contract")] == ["deny"] * 2
    guard.after(guard.before("shell", {"command": FIX}))
    sh(FIX)
    assert guard.check().verdict == ("accepted" if start else "undecided")
    assert not start or check()["usage"]["calls"] == 1


def test_the_example_and_the_manual_run(capsys, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda question: "y")
    runpy.run_path(str(Path(EXAMPLES, "guarded-loop/loop.py")), run_name="__main__")
    printed = capsys.readouterr().out
    assert (printed.count("contractlang refused"), printed.splitlines()[-1]) == (2, "verdict: accepted")
    monkeypatch.chdir(ROOT)
    exec(blocks(ROOT / "docs/guides/own-agents.md", "python")[1], {})
    assert "contractlang refused" in capsys.readouterr().out
