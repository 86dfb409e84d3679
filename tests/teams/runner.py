"""Running action.yml's steps as GitHub would."""

import re
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from ruamel.yaml import YAML

from tests.helpers import ROOT, write
from tests.walkthrough import bash

ACTION = YAML(typ="safe").load(ROOT / "action.yml")


class Job(NamedTuple):
    code: int
    log: str
    summary: str
    outputs: dict

    @property
    def answers(self):
        return self.code, self.outputs["change"], self.outputs["verdict"]


def run_action(inputs=None, execute=None, **variables):
    """Runs the last step in the current folder. `execute` takes that step, and gives its exit code and log."""
    defaults = {name: "" if "${{" in each["default"] else each["default"] for name, each in ACTION["inputs"].items()}
    assert (inputs or {}).keys() <= defaults.keys()
    values = {f"inputs.{name}": value for name, value in (defaults | (inputs or {})).items()}
    values["steps.python.outputs.python-path"] = sys.executable
    step = ACTION["runs"]["steps"][-1]
    with tempfile.TemporaryDirectory() as temp:
        files = {name: Path(temp, name) for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
        environment = {
            **{name: values[re.fullmatch(r"\${{ (\S+) }}", value)[1]] for name, value in step["env"].items()},
            **{name: str(path) for name, path in files.items()},
            "GITHUB_EVENT_NAME": "pull_request",
            "GITHUB_BASE_REF": "main",
            "GITHUB_ACTION_PATH": str(ROOT),
            "RUNNER_TEMP": temp,
            **variables,
        }
        code, log = (execute or in_a_shell)(step, environment)
        outputs, summary = (path.read_text() for path in files.values())
    return Job(code, log, summary, dict(line.split("=") for line in outputs.splitlines()))


def in_a_shell(step, environment):
    """Unless the install step has run, this interpreter stands in for what it makes."""
    python = Path(environment["RUNNER_TEMP"], "contractlang/bin/python")
    if not python.exists():
        write(python.parent, {"python": f'#!/bin/sh\nexec "{sys.executable}" "$@"\n'})
        python.chmod(0o755)
    return bash(step["run"], environment)


def check_out_pull_request(origin, branch, folder, depth=1):
    """As actions/checkout does: only the merge commit that the server made, with no branch."""
    code, log = bash(f"""
        git clone --quiet "{origin}" "{folder}.merge" && cd "{folder}.merge"
        git switch --quiet --detach origin/main && git merge --quiet --no-ff -m Merge "origin/{branch}"
        git push --quiet --force origin HEAD:refs/pull/1/merge
        git init --quiet "{folder}" && cd "{folder}" && git remote add origin "file://{origin}"
        git fetch --quiet --depth={depth} origin +refs/pull/1/merge:refs/remotes/pull/1/merge
        git switch --quiet --detach refs/remotes/pull/1/merge
    """)
    assert code == 0, log
    return folder
