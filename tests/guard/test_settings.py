import json
import os
from pathlib import Path

import pytest

from contractlang.agents import GUARDED
from tests.guard.hooks import install, installed_command
from tests.helpers import cli, write
from tests.workspaces import TIMEOUT, breaches, check, enter, start

THEIRS = {
    "model": "größer",
    "hooks": {"SessionStart": [{"matcher": "startup", "hooks": [{"type": "command", "command": "echo 'hi"}]}]},
}
CLAUDE = Path(".claude/settings.json")


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    return enter(tmp_path, monkeypatch)


@pytest.mark.parametrize("agent", GUARDED)
def test_installing_keeps_other_settings_and_can_be_repeated_and_undone(agent):
    theirs = THEIRS | GUARDED[agent].hooks.layout.preamble
    file = write(".", {GUARDED[agent].settings[0]: json.dumps(theirs, indent=4)}) / GUARDED[agent].settings[0]
    file.chmod(0o600)
    install(agent)
    once = file.read_text()
    assert "already" in install(agent).err
    assert (file.read_text(), file.stat().st_mode & 0o777) == (once, 0o600)
    assert once.startswith('{\n    "model": "größer"')
    assert set(json.loads(once)["hooks"]) == {*THEIRS["hooks"], *GUARDED[agent].hooks.events}
    assert cli("hook", "uninstall", agent).code == 0
    assert json.loads(file.read_text()) == theirs


def test_installing_again_replaces_the_guard(monkeypatch):
    install()
    write(".", {"jobs/my job.contract": TIMEOUT})
    assert cli("hook", "install", "claude", "jobs/my job.contract", "--on-stop", "never").code == 0
    assert len(json.loads(CLAUDE.read_text())["hooks"]["Stop"]) == 1
    assert installed_command("claude")[-4:] == ["--contract", "jobs/my job.contract", "--on-stop", "never"]
    monkeypatch.chdir("jobs")
    cli("hook", "uninstall", "claude")
    assert not os.path.exists("../.claude")
    assert "no guard here" in cli("hook", "uninstall", "claude").err


def test_gemini_counts_in_milliseconds():
    limits = []
    for agent in ("claude", "gemini"):
        install(agent)
        limits.append(json.loads(Path(GUARDED[agent].settings[0]).read_text())["hooks"]["SessionStart"][0]["hooks"][0])
    assert limits[1]["timeout"] == 1000 * limits[0]["timeout"] > 600_000


@pytest.mark.parametrize(
    "content", [b"{", b"// hi\n{}", b"[]", b'{"hooks": []}', b'{"hooks": {"Stop": {}}}', b'{"a": 1, "a": 2}', b"\xff"]
)
def test_settings_that_cannot_be_parsed_are_refused_and_left_alone(content):
    write(".", {CLAUDE.as_posix(): content})
    for arguments in (("install", "claude", "job.contract"), ("uninstall", "claude")):
        result = cli("hook", *arguments)
        assert (result.code, "settings.json" in result.err, CLAUDE.read_bytes()) == (2, True, content)


def test_a_link_to_the_settings_stays_a_link():
    write(".", {"shared.json": "{}", ".claude/": ""})
    CLAUDE.symlink_to("../shared.json")
    install()
    assert (CLAUDE.is_symlink(), "hooks" in Path("shared.json").read_text()) == (True, True)


@pytest.mark.parametrize("text", ["contract", TIMEOUT + "param ticket: text"])
def test_a_contract_that_could_not_start_is_not_installed(text):
    write(".", {"job.contract": text})
    assert (cli("hook", "install", "claude", "job.contract").code, CLAUDE.exists()) == (2, False)


def test_warnings():
    write(".", {"job.contract": TIMEOUT + 'checkpoints { approve release before command "deploy" }'})
    assert "warning:" not in install("claude").err
    start()
    told = install("codex").err
    assert all(words in told for words in ("`by reply`", "`/hooks`", "contract amend --mine .codex/hooks.json"))
    assert cli("amend", "--mine", ".codex/hooks.json", "--why", "another guard").code == 0
    assert breaches(check()) == {}


@pytest.mark.parametrize(
    ("agent", "file", "text"),
    [
        ("claude", ".claude/settings.local.json", '{"disableAllHooks": true}'),
        ("gemini", ".gemini/settings.json", '{"hooksConfig": {"enabled": false}}'),
    ],
)
def test_hooks_that_are_switched_off_are_told_of(agent, file, text):
    write(".", {file: text})
    assert f"{file}: hooks are switched off" in install(agent).err


def test_line_ends_are_kept():
    content = b'{\r\n  "model": "x"\r\n}\r\n'
    write(".", {CLAUDE.as_posix(): content})
    install()
    cli("hook", "uninstall", "claude")
    assert CLAUDE.read_bytes() == content


@pytest.mark.parametrize(
    ("setting", "is_refused"),
    [("password=Hunter22x", True), ("db=postgres://app:Hunter22x@db/shop", True), ("db=postgres://db/shop", False)],
)
def test_a_secret_is_not_written_into_settings(setting, is_refused):
    write(".", {"job.contract": TIMEOUT + 'param password: text = ""\nparam db: text = ""\n'})
    done = cli("hook", "install", "claude", "job.contract", "--set", setting)
    assert (done.code, CLAUDE.exists(), "Hunter22x" in done.err) == (2 * is_refused, not is_refused, False)
