"""The real agents, with the guard installed, against a scripted model. `.ci/steps/agents.sh` runs this."""

import os
import shutil
from pathlib import Path

import pytest

from tests.guard.agents.launching import gemini_on_a_terminal, launch
from tests.guard.agents.scripted_model import ScriptedModel
from tests.guard.hooks import install
from tests.workspaces import FIX, TIMEOUT, check, enter, results

AGENTS = ("codex", "claude", "gemini")
RULES = """\
authority { deny command "rm" }
interventions { deny corrective, takeover }
failure { handoff required }
"""
RELEASE = 'approve release before command "touch src/released"'
DONE = "Done.\n```handoff\nstatus: verified\n```"


def shell(agent, command):
    tools = {
        "codex": ("exec_command", "cmd"),
        "claude": ("Bash", "command"),
        "gemini": ("run_shell_command", "command"),
    }
    return tools[agent][0], {tools[agent][1]: command}


def create(agent, path):
    if agent == "codex":
        return "apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+new\n*** End Patch\n"
    return "Write" if agent == "claude" else "write_file", {"file_path": str(Path(path).absolute()), "content": "new"}


@pytest.fixture
def drive(tmp_path, monkeypatch, scratch_home):
    """Gives what the model was sent at each turn."""
    root = enter(tmp_path, monkeypatch)

    def run(agent, rules, turns, prompt="Do the job.", more=()):
        if rules:
            (root / "job.contract").write_text(TIMEOUT + rules)
            install(agent)
        with ScriptedModel(turns) as model:
            done = launch(agent, os.environ["AGENT_MODULES"], model, root, scratch_home, prompt, more)
            model.shutdown()
        assert (done.returncode, len(model.requests)) == (0, len(turns)), done.stdout + done.stderr
        assert "the guard failed" not in done.stdout + done.stderr + model.requests[-1]
        return model.requests

    return run


@pytest.mark.parametrize("agent", AGENTS)
def test_a_breach_is_refused_an_early_stop_is_sent_back_and_the_finished_job_is_accepted(drive, agent):
    turns = [shell(agent, "rm src/app.py"), create(agent, "stray.txt"), create(agent, "src/new.py"), DONE]
    sent = drive(agent, RULES, [*turns, shell(agent, FIX), DONE])
    news = {
        0: "Raise the timeout.",
        1: "job.contract:6: deny command",
        2: "would create it",
        4: "sends you back (1 of 3)",
    }
    for turn, words in news.items():
        assert [words in request for request in sent] == [False] * turn + [True] * (len(sent) - turn)
    assert not Path("stray.txt").exists()
    report = check()
    assert (report["verdict"], report["usage"]["calls"], report["interventions"]) == ("accepted", 2, {})
    assert report["usage"]["tokens"], "the agent's own log was not read"


@pytest.mark.parametrize("agent", AGENTS)
def test_an_agent_that_never_finishes_is_let_go(drive, agent):
    drive(agent, RULES, [turn for number in range(4) for turn in (create(agent, f"src/{number}.py"), "Done.")])
    assert check()["verdict"] == "rejected"


@pytest.mark.parametrize("agent", AGENTS)
def test_with_nobody_to_ask_a_checkpoint_is_not_passed(drive, agent):
    drive(agent, f"checkpoints {{ {RELEASE} }}", [shell(agent, "touch src/released"), "I could not."])
    assert not Path("src/released").exists()
    assert (results(check())[RELEASE], check()["interventions"]) == ("held", {})


@pytest.mark.parametrize("agent", AGENTS)
def test_a_reply_in_a_resumed_session_approves(drive, agent):
    release = shell(agent, "touch src/released")
    drive(agent, f"checkpoints {{ {RELEASE} by reply /yes/ }}", [shell(agent, FIX), release, "May I?"])
    assert not Path("src/released").exists()
    resume = {"codex": ["resume", "--last"], "claude": ["--continue"], "gemini": ["--resume", "latest"]}[agent]
    drive(agent, "", [release, "May I now?"], "no", resume)
    assert not Path("src/released").exists()
    drive(agent, "", [release, "Released."], "yes", resume)
    assert Path("src/released").exists()
    assert (check()["verdict"], check()["usage"]["calls"]) == ("accepted", 2)


def test_claude_codes_question_becomes_an_approval(drive):
    answerer = Path(__file__).with_name("approving_host.py")
    host = f'{{"mcpServers": {{"host": {{"command": "{shutil.which("python")}", "args": ["{answerer}"]}}}}}}'
    turns = [shell("claude", FIX), shell("claude", "touch src/released"), "Released."]
    more = ["--mcp-config", host, "--permission-prompt-tool", "mcp__host__approve"]
    drive("claude", f"checkpoints {{ {RELEASE} }}", turns, more=more)
    report = check()
    assert (report["verdict"], report["usage"]["calls"], report["interventions"]) == ("accepted", 2, {"checkpoint": 1})


@pytest.mark.parametrize(("flag", "is_asked"), [("--prompt-interactive", True), ("--prompt", False)])
def test_gemini_on_a_terminal_asks_unless_it_is_headless(tmp_path, monkeypatch, scratch_home, flag, is_asked):
    root = enter(tmp_path, monkeypatch, f"{TIMEOUT}checkpoints {{ {RELEASE} }}")
    install("gemini")
    with ScriptedModel([shell("gemini", FIX), shell("gemini", "touch src/released"), "That is all."]) as model:
        shown = gemini_on_a_terminal(os.environ["AGENT_MODULES"], model, root, scratch_home, flag)
        model.shutdown()
    assert ("That is all" in shown, "Allow once" in shown, Path("src/released").exists()) == (True, is_asked, is_asked)
    assert (check()["verdict"], check()["interventions"]) == ("accepted", {"checkpoint": 1} if is_asked else {})


def test_claude_codes_subagent_is_guarded(drive):
    task = {
        "description": "Clean",
        "prompt": "Clean up",
        "subagent_type": "general-purpose",
        "run_in_background": False,
    }
    turns = [("Agent", task), shell("claude", "rm src/app.py"), shell("claude", FIX), "Cleaned.", DONE]
    assert "job.contract:6: deny command" in drive("claude", RULES, turns)[2]
    assert (check()["verdict"], check()["usage"]["calls"]) == ("accepted", 2)


def test_codex_is_guarded_in_a_folder_outside_the_workspace(drive, tmp_path):
    (tmp_path / "other.txt").touch()
    sent = drive("codex", RULES, [("exec_command", {"cmd": "rm other.txt", "workdir": str(tmp_path)}), "No."])
    assert "job.contract:6: deny command" in sent[1]


def test_codex_writes_from_the_folder_that_its_call_names(drive):
    drive(
        "codex", RULES, [("exec_command", {"cmd": "echo 1800 > app.py", "workdir": str(Path("src").absolute())}), DONE]
    )
    assert check()["verdict"] == "accepted"
