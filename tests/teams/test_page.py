"""docs/guides/teams.md, from its first command to a gated pull request."""

import os
import re
import sys
from pathlib import Path

from ruamel.yaml import YAML

from tests.helpers import write
from tests.teams.runner import ACTION, GIT_SETTINGS, PAGE, ROOT, bash, check_out_pull_request, page_files, run_action


def follow(script, folder):
    """Only the last command may fail, and only as its comment says."""
    code, output = bash(f'trap \'pwd > "{folder}/cwd"; echo "$BASH_COMMAND" > "{folder}/last"\' EXIT\n{script}')
    last, _, expected = script.splitlines()[-1].partition("  # exit ")
    assert code == int(expected or 0), f"{script}\n{output}"
    assert not code or (folder / "last").read_text().strip() == last
    os.chdir((folder / "cwd").read_text().strip())
    return output


def test_the_page_leads_to_a_gated_pull_request(tmp_path, monkeypatch):
    write(Path.home(), GIT_SETTINGS)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    output = ""
    for language, text in PAGE:
        # pre-commit needs a package index, so with_tools.py runs it.
        if language == "sh" and not text.startswith("pre-commit"):
            output = follow(text, tmp_path)
        elif language == "text":
            assert re.search(".*".join(map(spaced_freely, text.split("…"))), output, re.DOTALL), output
        elif language == "yaml":
            write(Path.cwd(), {name: content for name, content in page_files().items() if content == text})

    shop = Path.cwd()
    workflow = YAML(typ="safe").load(shop / ".github/workflows/contracts.yml")
    inputs = workflow["jobs"]["contracts"]["steps"][-1]["with"]
    for branch, answers in {"fix-total": (0, "same", "accepted"), "ask-less": (1, "looser", "unchecked")}.items():
        monkeypatch.chdir(check_out_pull_request(shop, branch, tmp_path / branch))
        job = run_action(inputs)
        assert job.answers == answers, job.log


def spaced_freely(text):
    return r"\s+".join(map(re.escape, text.split()))


def test_the_page_names_every_input_output_and_hook():
    page = (ROOT / "docs/guides/teams.md").read_text()
    named = re.findall(r"`([\w-]+)`", " ".join(re.findall(r"^\| (`[^|]+)", page, re.MULTILINE)))
    assert sorted(named) == sorted([*ACTION["inputs"], *ACTION["outputs"]])
    hooks = YAML(typ="safe").load(ROOT / ".pre-commit-hooks.yaml")
    assert set(re.findall(r"- id: (\S+)", page)) == {hook["id"] for hook in hooks}
