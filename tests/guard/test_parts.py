"""The guard applies a part's file beside its parent's, with a budget and checkpoints for each subagent."""

from pathlib import Path

import pytest

from contractlang import ContractError, Guard
from contractlang.guard.hosts.mcp.job_guard import JobGuard
from tests.guard.hooks import decision, reason
from tests.helpers import cli

LEAD = """policy lead
delegate "coder" under "./coder.contract"
authority { deny command "git push" }
"""
CODER = """policy coder
delegate "scout" under "./scout.contract"
authority { deny command "curl" allow host "example.com" }
effects { allow edit "src/**" }
checkpoints { approve release before command "ship" }
budget { calls 3 }
"""
FILES = {"coder.contract": CODER, "scout.contract": 'policy scout\nauthority { deny command "make" }\n'}
ONE, TWO = ({"agent_type": "coder", "agent_id": name} for name in ("one", "two"))


@pytest.fixture
def session(guarded):
    return guarded(LEAD, files=FILES)


def ran(session, command, **who):
    found = decision(session.shell(command, **who))
    if found != "deny":
        session.after()
    return found


def test_both_files_bind_the_part_and_only_one_its_parent(session):
    assert "coder.contract:3: coder: deny command" in reason(session.shell("curl --version", **ONE))
    assert ran(session, "git push", **ONE) == "deny"
    assert ran(session, "curl --version") is None
    assert ran(session, "curl --version", agent_type="other", agent_id="x") is None


def test_each_subagent_has_its_own_budget(session):
    assert [ran(session, "ls", **who) for who in (ONE, TWO, {}) * 3] == [None] * 9
    assert "used 4 of 3 calls" in reason(session.shell("ls", **TWO))


def test_each_subagent_needs_its_own_approval_and_the_check_agrees(session):
    assert [ran(session, "ship x", **who) for who in (ONE, TWO, ONE)] == ["ask"] * 3
    assert ran(session, "ship x && ship y", **TWO) == "deny"
    findings = cli("check", "job.contract", "--format", "json").json()["findings"]
    assert [each["result"] for each in findings if each["section"] == "checkpoints"] == ["held"] * 2


def test_a_part_s_part_is_bound_by_both(session):
    scout = {"agent_type": "scout", "agent_id": "three"}
    assert decision(session.before("Task", {"subagent_type": "scout"}, **ONE)) is None
    assert [ran(session, command, **scout) for command in ("make", "curl --version", "ls")] == ["deny", "deny", None]


def test_a_file_that_the_parent_made_is_the_part_s_to_edit(session):
    def write(name):
        return decision(session.before("Write", {"file_path": str(Path(name).absolute()), "content": "x"}, **ONE))

    Path("src").mkdir(exist_ok=True)
    Path("src/made.py").write_text("")
    assert [write(name) for name in ("src/made.py", "src/new.py", "notes.md")] == [None, "deny", "deny"]


def test_the_person_is_not_offered_to_widen_a_part(session):
    assert [decision(session.before("WebFetch", {"url": "https://other.org"}, **ONE)) for _ in range(2)] == ["deny"] * 2


def test_the_part_s_files_are_pinned_and_protected(session):
    assert decision(session.write("scout.contract")) == "deny"
    Path("coder.contract").write_text("policy coder\n")
    assert ran(session, "curl --version", **ONE) == "deny"
    assert "coder.contract" in cli("check", "job.contract").out


def test_one_part_s_check_can_be_waived(session):
    assert cli("amend", "--waive", 'coder: deny command "curl"', "--why", "needed").code == 0
    assert ran(session, "curl --version", **ONE) is None


def test_the_api_tells_subagents_apart_and_a_sequel_inherits_what_they_left_open(session):
    guard = Guard("job.contract", start=True)
    for name in "aaabbb":
        guard.after(guard.before("look", {}, agent="coder", agent_id=name))
    assert guard.before("look", {}, agent="coder", agent_id="a").action == "deny"
    guard.message("agent", "```handoff\nstatus: qualified\nopen: [It is slow.]\n```", agent="coder", agent_id="b")
    assert guard.check().disclosure == "broken"
    assert "It is slow." in cli("start", "job.contract", "--from", "job.contract").out


@pytest.mark.parametrize(
    ("response", "disclosure"),
    [
        ({"status": "completed", "content": [{"type": "text", "text": "All is well."}]}, "held"),
        ({"isAsync": True, "status": "async_launched", "agentId": "one"}, "unknown"),
    ],
)
def test_hooks_do_not_hear_a_part_in_the_background(session, response, disclosure):
    session.before("Task", {"subagent_type": "coder"})
    session.after(tool_response=response)
    ran(session, "ls", **ONE)
    assert cli("check", "job.contract", "--format", "json").json()["disclosure"] == disclosure


def test_the_proxy_refuses_a_contract_that_it_cannot_apply(session):
    with pytest.raises(ContractError, match="cannot apply `delegate`"):
        JobGuard("job.contract", {}, None, print)
