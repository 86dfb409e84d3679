"""docs/guides/teams.md, from its first command to a gated pull request."""

import re
from pathlib import Path

from ruamel.yaml import YAML

from tests.teams.runner import ACTION, ROOT, check_out_pull_request, run_action
from tests.walkthrough import follow, page_blocks


def test_the_page_leads_to_a_gated_pull_request(tmp_path, monkeypatch):
    make_project = page_blocks("getting-started.md")[0]
    follow([make_project, *page_blocks("guides/teams.md")], tmp_path, monkeypatch)

    shop = Path.cwd()
    workflow = YAML(typ="safe").load(shop / ".github/workflows/contracts.yml")
    inputs = workflow["jobs"]["contracts"]["steps"][-1]["with"]
    for branch, answers in {"fix-total": (0, "same", "accepted"), "ask-less": (1, "looser", "unchecked")}.items():
        monkeypatch.chdir(check_out_pull_request(shop, branch, tmp_path / branch))
        job = run_action(inputs)
        assert job.answers == answers, job.log


def test_the_page_names_every_input_output_and_hook():
    page = (ROOT / "docs/guides/teams.md").read_text()
    named = re.findall(r"`([\w-]+)`", " ".join(re.findall(r"^\| (`[^|]+)", page, re.MULTILINE)))
    assert sorted(named) == sorted([*ACTION["inputs"], *ACTION["outputs"]])
    hooks = YAML(typ="safe").load(ROOT / ".pre-commit-hooks.yaml")
    assert set(re.findall(r"- id: (\S+)", page)) == {hook["id"] for hook in hooks}
