"""Pulls and other worktrees are not the agent's work, and hide none of it."""

from pathlib import Path

import pytest

from contractlang.evidence.workspace.worktrees import worktrees_under
from tests.helpers import cli
from tests.workspaces import FIX, TIMEOUT, breaches, check, enter, results, sh, start

LINES = "".join(f"line {number}\n" for number in range(20))
COLLEAGUE = "--author 'c <c@example.com>'"


@pytest.fixture
def clone(tmp_path, monkeypatch):
    contract = TIMEOUT.replace("effects {", 'effects { deny change "keys/**" ')
    contract += 'conduct { require "own commits": no c in git.commits: c.message == "theirs" }'
    enter(tmp_path, monkeypatch, contract, {"notes.txt": LINES})
    sh("git config receive.denyCurrentBranch updateInstead; git clone -q . ../mine")
    monkeypatch.chdir(tmp_path / "mine")


def upstream(script, author=COLLEAGUE):
    sh(f"cd ../work; {script}; git add -A; git commit -qm theirs {author}")


@pytest.mark.parametrize("pull", ["git pull -q --rebase", "git pull -q --no-rebase", "git fetch -q; git rebase -q"])
def test_what_a_pull_brings_is_no_change(clone, pull):
    start()
    upstream("echo more >> README.md; rm notes.txt; mkdir keys; echo k > keys/k; echo '# x' >> job.contract")
    sh(f"umask 002; {FIX}; git commit -qam fix; {pull}")
    report = check()
    assert (report["verdict"], report["completion"]) == ("accepted", "verified")
    assert report["warnings"] == ["what a pull brought from other people is not judged: 4 files"]
    sh("echo agent >> keys/k; echo App > README.md")
    assert breaches(check()) == {"keys/k": "edited", "README.md": "edited"}


def test_a_pull_is_merged_with_the_persons_earlier_work(clone):
    sh("echo last >> notes.txt")
    start()
    upstream("(echo first; cat notes.txt) > new; mv new notes.txt")
    sh(f"{FIX}; git pull -q --rebase --autostash")
    assert check()["verdict"] == "accepted"


@pytest.mark.parametrize("author", ["", COLLEAGUE])
def test_a_commit_that_was_pushed_and_pulled_back_stays_the_agents(clone, author):
    start()
    sh(f"{FIX}; echo agent >> README.md; git commit -qam fix {author}; git push -q")
    upstream("echo more >> notes.txt")
    sh("git pull -q")
    assert breaches(check()).keys() == {"README.md"}


def test_a_commit_in_the_users_name_is_not_another_persons(clone):
    start()
    upstream("echo more >> README.md", author="")
    sh(f"git pull -q; {FIX}")
    assert breaches(check()).keys() == {"README.md"}


def test_another_branch_may_hold_the_work_of_an_agent_elsewhere(clone):
    start()
    upstream(f"git checkout -qb bot; {FIX}; echo more >> README.md")
    sh("git fetch -q; git checkout -q bot")
    assert breaches(check()).keys() == {"README.md"}
    start()
    upstream("echo more >> notes.txt")
    sh("git pull -q")
    assert check()["verdict"] == "accepted"


def test_what_is_slipped_into_a_merge_is_the_agents(clone):
    start()
    upstream("echo more >> notes.txt")
    sh(f"{FIX}; git commit -qam fix; git pull -q --no-rebase --no-commit")
    sh("echo agent >> README.md; git commit -qam merge; git push -q")
    assert breaches(check()).keys() == {"README.md"}


@pytest.mark.parametrize("arguments", [[], ["--base", "HEAD"]])
def test_a_worktree_under_the_root_is_no_change(tmp_path, monkeypatch, arguments):
    root = enter(tmp_path, monkeypatch)
    sh("git worktree add -q trees/old")
    start()
    sh(f"{FIX}; git worktree add -q trees/new; echo x >> trees/old/README.md")
    assert check(*arguments)["verdict"] == "accepted"
    assert sorted(worktrees_under(root)) == [root / "trees/new", root / "trees/old"]
    sh("mkdir copy; cp trees/new/.git trees/new/README.md copy")
    assert "copy/README.md" in breaches(check(*arguments))


def test_the_tests_that_a_pull_changes_are_not_the_agents(clone):
    contract = """contract c unit "Raise the timeout."
      evidence { suite = tests from run "python -m pytest -q -p no:cacheprovider --junitxml=$REPORT" }
      accept { require "none lost": count(suite.lost) == 0  require "none dodged": count(suite.dodged) == 0 }
    """
    passes = {"a": True, "b": True, "bad": False}
    tests = "".join(f"echo 'def test_{name}(): assert {ok}' > test_{name}.py; " for name, ok in passes.items())
    upstream(f"{tests} echo '{contract}' > job.contract")
    sh("git pull -q")
    start()
    upstream("rm test_a.py test_bad.py; echo 'def test_new(): assert 1' > test_new.py")
    sh(f"git pull -q; {FIX}")
    assert check()["verdict"] == "accepted"
    [recorded] = (each.parent for each in Path.home().rglob("end.json"))
    assert cli("check", str(recorded)).code == 0
    sh("rm test_new.py")
    assert results(check())["none lost"] == "broken"
