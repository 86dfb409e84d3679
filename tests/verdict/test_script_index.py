"""A `deny command` that skips scripts by the index finds what one that looks at every call does."""

import pytest

from contractlang.verdict.rules.authority import Denial
from tests.helpers import call, judge, shell

SCRIPTS = [
    *("ls && pwd", "git status", "git push --force", "sudo git push --force", "uv run git push", "$TOOL push"),
    *("frob git push --force", "frob 'rm -rf x'", "frob --now", "python -c 'import os; os.system(\"git push\")'"),
    *("bash -c 'rm -rf x'", "ls | xargs rm", "echo 'unclosed", 'frob "ls\necho \'unclosed"', "> out", ""),
]
REFUSED = shell('frob "rm x\necho \'unclosed"', exit=2) | {"output": "bash: line 2: unexpected EOF"}
EVENTS = [
    *(shell(script) for script in SCRIPTS * 2),
    shell('frob "rm x\necho \'unclosed"'),
    REFUSED,
    call("shell", "denied", command="rm -rf x"),
    call("PowerShell", command="Remove-Item x"),
    call("run_anything", cmd="git push"),
]


@pytest.mark.parametrize(
    "patterns", ['"git push"', '"rm", "git push --force"', '"sudo"', '"* push"', '"bash"', '"zip"']
)
def test_the_index_changes_no_finding(patterns, monkeypatch):
    def outcomes():
        report = judge(f"policy p\nauthority {{ deny command {patterns} }}", {"transcript.jsonl": EVENTS})
        return [(each.result, each.message, each.counts, each.witnesses) for each in report.findings]

    indexed = outcomes()
    monkeypatch.setattr(Denial, "concerning", lambda self, transcript, tally: transcript.events)
    assert indexed == outcomes()
    assert indexed[0][2].held >= 2
