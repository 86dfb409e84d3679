"""Starting a real agent with nothing but a scratch home folder, a made-up key and a scripted model."""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

_CODEX_CONFIG = """\
model = "gpt-5.5"
model_provider = "scripted"
[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
[projects."{root}"]
trust_level = "trusted"
"""
_GEMINI_SETTINGS = {"security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}}}


def launch(agent, modules, model, root, home, prompt, more=()):
    """`modules` is the `node_modules` folder that holds the agents."""
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "agents run only where there is nothing but loopback"
    command, variables = _LAUNCHERS[agent](Path(modules), model.url, root, home)
    folders = [Path(sys.executable).parent, Path(shutil.which("node")).parent, "/usr/bin", "/bin"]
    variables |= {"HOME": home, "PATH": os.pathsep.join(map(str, folders)), "CONTRACTLANG_HOME": home / "contractlang"}
    whole = ["env", "-i", *(f"{name}={value}" for name, value in variables.items()), *command, *more]
    whole += [prompt] if agent == "codex" else ["-p", prompt]
    return subprocess.run(whole, cwd=root, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60)


def _codex(modules, url, root, home):
    (home / ".codex").mkdir(exist_ok=True)
    (home / ".codex/config.toml").write_text(_CODEX_CONFIG.format(url=url, root=root))
    options = ["--sandbox", "danger-full-access", "--dangerously-bypass-hook-trust"]
    return [modules / ".bin/codex", "exec", *options], {"SCRIPTED_KEY": "made-up"}


def _claude(modules, url, root, home):
    program = next(modules.glob("@anthropic-ai/claude-code-*/claude"))
    variables = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "made-up"}
    variables["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
    return [program, "--allowedTools", "Bash,Write,Edit,Agent", "--permission-mode", "default"], variables


def _gemini(modules, url, root, home):
    (home / ".gemini").mkdir(exist_ok=True)
    (home / ".gemini/settings.json").write_text(
        json.dumps(_GEMINI_SETTINGS | {"privacy": {"usageStatisticsEnabled": False}})
    )
    variables = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "made-up"}
    return [modules / ".bin/gemini", "--model", "gemini-2.5-pro", "--yolo"], variables


_LAUNCHERS = {"claude": _claude, "codex": _codex, "gemini": _gemini}
