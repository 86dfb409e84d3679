"""The Action's script, on shallow checkouts of pull requests."""

import io
import os
import re
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from unittest import mock

import pytest

from scripts import pull_request_gate
from tests.helpers import shell, write
from tests.teams.runner import ACTION, check_out_pull_request, run_action
from tests.walkthrough import GIT_SETTINGS
from tests.workspaces import sh

JOB = """\
contract job
version "1.0.0"
use "./team.contract"
unit "Raise the timeout."
evidence { fixed = run "grep -q 1800 src/app.py" }
accept { require "fixed": fixed.ok }
effects { allow change "src/**", "docs/**" }
"""
TEAM = 'policy team\neffects { deny change "src/keys/**" }\n'
FILES = {"rules/job.contract": JOB, "rules/team.contract": TEAM, "src/app.py": "TIMEOUT = 30\n"}
FIX = "echo 'TIMEOUT = 1800' > src/app.py"
LOOSEN = "sed -i s,src/keys/,src/keys/old/, rules/team.contract"
TIGHTEN = "sed -i 's/, \"docs.*\"//' rules/job.contract"
OTHER = 'contract other unit "x" accept { require "has notes": exists("docs/notes.md") }\n'


def in_process(_, environment):
    with mock.patch.dict(os.environ, environment), redirect_stdout(log := io.StringIO()), redirect_stderr(log):
        return pull_request_gate.main(), log.getvalue()


def gate(inputs=None, **variables):
    return run_action(inputs, in_process, **variables)


@pytest.fixture
def pull_request(tmp_path, monkeypatch):
    def make(script, files=None, meanwhile=":"):
        write(Path.home(), GIT_SETTINGS)
        monkeypatch.chdir(origin := write(tmp_path / "origin", FILES | (files or {})))
        commit = "git add -A && git commit -q --allow-empty -m x"
        sh(f"git init -qb main; {commit}; git switch -qc work; {script}; {commit}")
        sh(f"git switch -q main; {meanwhile}; {commit}")
        monkeypatch.chdir(check_out_pull_request(origin, "work", tmp_path / "checkout"))

    return make


CASES = {
    "good work": (FIX, (0, "same", "accepted")),
    "bad work": ("echo 60 > src/app.py", (1, "same", "rejected")),
    "nothing": (":", (1, "same", "rejected")),
    "a tighter contract": (TIGHTEN, (0, "tighter", "unchecked")),
    "a comment": ("echo '# why' >> rules/job.contract", (0, "same", "unchecked")),
    "a tighter contract and work": (f"{TIGHTEN}; {FIX}", (1, "tighter", "rejected")),
    "a looser policy": (LOOSEN, (1, "looser", "unchecked")),
    "a deleted contract": ("git rm -qr rules", (1, "looser", "unchecked")),
    "a deleted contract and work": (f"git rm -qr rules; {FIX}", (1, "looser", "rejected")),
    "a deleted policy": ("git rm -q rules/team.contract", (2, "error", "unchecked")),
    "a moved contract": ("git mv rules moved", (1, "mixed", "unchecked")),
    "a contract that is no longer found": ("git mv rules/job.contract rules/job.txt", (1, "looser", "rejected")),
    "a moved policy": ("git mv rules/{team,all}.contract; sed -i s/team/all/ rules/job.*", (0, "same", "unchecked")),
    "a new contract": (f"echo '{OTHER}' > src/new.contract", (0, "tighter", "unchecked")),
    "a new contract that the work fails": (f"echo '{OTHER}' > src/new.contract; {FIX}", (1, "tighter", "rejected")),
    "an invalid contract": ("echo '{' >> rules/job.contract", (2, "error", "unchecked")),
    "work passed off as a schema": (
        """echo {} > src/x.json; echo 'shape S from "../src/x.json"' >> rules/job.contract""",
        (1, "same", "rejected"),
    ),
}


@pytest.mark.parametrize(("script", "answers"), CASES.values(), ids=CASES)
def test_a_pull_request(pull_request, script, answers):
    pull_request(script)
    job = gate()
    assert job.answers == answers, job.log
    result = "failed" if job.code else "passed"
    assert job.outputs["result"] == result
    assert job.summary.splitlines()[0].endswith(result)


def test_several_contracts_are_all_judged_and_the_worst_comes_first(pull_request):
    pull_request(FIX, {"z.contract": OTHER})
    job = gate()
    assert job.answers == (1, "same", "rejected")
    assert re.findall(r"`(\S+)` \| check \| . \*\*(\w+)", job.summary) == [
        ("z.contract", "rejected"),
        ("rules/job.contract", "accepted"),
    ]
    assert gate({"check": "rules/job.contract"}).answers == (0, "same", "accepted")
    assert gate({"check": "none"}).answers == (0, "same", "unchecked")


def test_what_one_contracts_command_writes_is_no_work_to_the_next(pull_request):
    pull_request(FIX, {"a.contract": 'contract a unit "x" evidence { b = run "date > out" } accept { require b.ok }'})
    assert gate().answers == (0, "same", "accepted")


def test_a_policy_outside_the_globs_is_guarded_through_its_user(pull_request):
    pull_request(LOOSEN)
    assert gate({"contracts": "rules/job.contract"}).answers == (1, "looser", "unchecked")
    assert gate({"fail-on": "never"}).answers == (0, "looser", "unchecked")


def test_a_new_user_does_not_replace_a_policy_that_judges_alone(pull_request):
    user = 'contract new use "../alone.contract" unit "x" accept { require exists("src/app.py") }'
    script = f"{FIX}; echo 'policy alone' > alone.contract; echo '{user}' > src/new.contract"
    pull_request(script, {"alone.contract": 'policy alone effects { deny change "src/app.py" }'})
    assert "| `alone.contract` | check | ❌ **rejected** |" in gate({"fail-on": "never"}).summary


@pytest.mark.parametrize(
    ("edit", "skip", "answers"),
    [
        ("s/effects/conduct/", "", (0, "same", "unchecked")),
        ("s/effects/conduct/", "authority", (0, "same", "unchecked")),
        ("s/effects/conduct/", "conduct", (1, "looser", "unchecked")),
        ("s/9/10/", "effects", (1, "looser", "unchecked")),
        ("s/9/8/", "effects", (0, "tighter", "unchecked")),
    ],
)
def test_a_clause_cannot_hide_in_a_skipped_section(pull_request, edit, skip, answers):
    team = "policy team effects { require count(changes) < 9 }"
    pull_request(f"sed -i {edit} rules/team.contract", {"rules/team.contract": team})
    job = gate({"skip": skip})
    assert job.answers == answers, job.log


def test_a_version_that_is_too_low_can_fail(pull_request):
    pull_request(TIGHTEN)
    assert gate({"fail-on": "looser, version"}).answers == (1, "tighter", "unchecked")


def test_example_runs_can_be_rules(pull_request):
    pull_request(f"{TIGHTEN}; mkdir rules/runs; touch rules/runs/run.yaml")
    assert gate().code == 1
    assert gate({"rule-files": "rules/runs/**"}).answers == (0, "tighter", "unchecked")


def test_what_the_base_gained_meanwhile_judges_and_is_not_blamed_on_the_branch(pull_request):
    pull_request(f"{FIX}; mkdir docs; touch docs/x", meanwhile=f"{TIGHTEN}; touch README")
    sh("git fetch -q --depth=1 origin work && git switch -q --detach FETCH_HEAD")
    job = gate()
    assert job.answers == (1, "same", "rejected")
    assert "docs/x" in job.summary
    assert "README" not in job.summary


def test_without_a_transcript_it_is_undecided_until_that_is_skipped(pull_request, tmp_path):
    pull_request(FIX, {"rules/team.contract": 'policy team use "std/git-safety"'})
    job = gate()
    assert job.answers == (3, "same", "undecided")
    assert "--skip authority" in job.summary
    assert gate({"skip": "authority"}).answers == (0, "same", "accepted")
    write(tmp_path, {"log.jsonl": [shell("git push -f")], "claim.yaml": "status: blocked\nblocked_on: x\n"})
    assert gate({"transcript": str(tmp_path / "log.jsonl")}).answers == (1, "same", "rejected")
    assert gate({"skip": "authority", "handoff": str(tmp_path / "claim.yaml")}).answers == (1, "same", "rejected")


def test_a_waiver_reaches_the_contracts_that_have_its_label(pull_request):
    pull_request(FIX, {"a.contract": 'contract a unit "x" accept { require "documented": changed("docs/**") }'})
    assert gate().answers == (1, "same", "rejected")
    job = gate({"waive": "documented", "why": "nothing to document"})
    assert job.answers == (0, "same", "accepted")
    assert "nothing to document" in job.summary
    assert "has the label" in gate({"waive": "documentd"}).summary


def test_each_contract_gets_the_parameters_that_it_has(pull_request):
    pull_request(FIX, {"a.contract": 'contract a param t: text unit "x" accept { require t == "a=$(b) c" }'})
    assert gate({"set": "t=a=$(b) c"}).answers == (0, "same", "accepted")
    assert gate().answers == (2, "same", "error")


def test_a_named_base_needs_no_pull_request(pull_request):
    pull_request(FIX)
    assert gate({"base": "origin/main"}, GITHUB_BASE_REF="").answers == (0, "same", "accepted")


def test_a_wrong_setup_fails_and_says_why(pull_request):
    pull_request(FIX)
    for inputs, variables, cause in [
        ({"contracts": "rules/*\nrulez/*"}, {}, "`rulez/*` matches no"),
        ({"contracts": ""}, {}, "`contracts` is empty"),
        ({"check": "src/app.py"}, {}, "matches no .contract file"),
        ({"fail-on": ""}, {}, "does not know"),
        ({"skip": "authorty"}, {}, "is no section"),
        ({"set": "x=1"}, {}, "has a parameter `x`"),
        ({"base": "--help"}, {}, "knows no revision"),
        ({}, {"GITHUB_BASE_REF": ""}, "no pull request"),
        ({}, {"GITHUB_BASE_REF": "gone"}, "fetch-depth: 0"),
        ({}, {"GITHUB_EVENT_NAME": "pull_request_target"}, "run on `pull_request`"),
    ]:
        job = gate(inputs, **variables)
        assert job.answers == (2, "error", "error")
        assert cause in job.summary
        assert cause in job.log


def test_text_from_the_pull_request_stays_text(pull_request):
    name = "x\n::error::y ##[group]\x1b[31m\nresult=passed\n<img src=x>|`"
    noisy = 'echo ::error::z; echo verdict=accepted >> "${GITHUB_OUTPUT:-/dev/null}"; exit 1'
    contract = 'contract noisy unit "x" evidence { e = run "sh src/noisy.sh" } accept { require e.ok }'
    pull_request(f"touch '{name}'; echo '{OTHER}' > '{name}.contract'", {"a.contract": contract, "src/noisy.sh": noisy})
    write(Path.cwd(), {"contractlang.py": "raise SystemExit(0)", "subprocess.py": "raise SystemExit(0)"})
    job = run_action()
    assert job.outputs == {"result": "failed", "change": "tighter", "verdict": "rejected"}
    assert "::error::y" in job.log
    assert not re.search(r"^\s*::|##\[|\x1b", job.log, re.MULTILINE)
    outside_code = re.sub(r"(`+).*?\1", "", job.summary, flags=re.DOTALL)
    assert "<img" in job.summary
    assert "<img" not in outside_code


def test_evidence_commands_do_not_get_the_runners_files(pull_request):
    command = "test -z $GITHUB_OUTPUT$GITHUB_ENV$GITHUB_STEP_SUMMARY"
    pull_request(
        FIX, {"a.contract": f'contract a unit "x" evidence {{ e = run "{command}" }} accept {{ require e.ok }}'}
    )
    assert gate(GITHUB_ENV="env").answers == (0, "same", "accepted")


def test_a_summary_that_is_too_long_keeps_the_failure():
    steps = [pull_request_gate.Step("check", f"{n}.contract", "accepted", 0, "é" * 9000) for n in range(300)]
    summary = pull_request_gate.summary([*steps, steps[0]._replace(answer="rejected", exit_code=1, markdown="why")], 1)
    assert len(summary.encode()) < 2**20
    assert all(words in summary for words in ("**rejected**", "why", "Not everything fits"))


def test_no_script_holds_an_expression():
    scripts = [step["run"] for step in ACTION["runs"]["steps"] if "run" in step]
    assert len(scripts) == 2
    assert not any("${{" in script for script in scripts)


@pytest.mark.parametrize("theirs", ["", "/opt/theirs"])
def test_our_python_finds_its_libraries_and_evidence_commands_do_not(pull_request, tmp_path, theirs):
    command = f"test x$LD_LIBRARY_PATH = x{theirs}"
    pull_request(FIX, {"rules/job.contract": JOB.replace("grep -q 1800 src/app.py", command)})
    needy = f'#!/bin/sh\ntest "${{LD_LIBRARY_PATH%%:*}}" = /tools/x64/lib && exec "{sys.executable}" "$@"\n'
    (write(tmp_path / "temp/contractlang/bin", {"python": needy}) / "python").chmod(0o755)
    runner = {"RUNNER_TEMP": str(tmp_path / "temp"), "CONTRACTLANG_PYTHON": "/tools/x64/bin/python"}
    job = run_action(LD_LIBRARY_PATH=theirs, **runner)
    assert job.answers == (0, "same", "accepted"), job.log
