"""The whole hook process: before a call against a cold `opa eval` and late in a job, after a call, and at an idle stop.

Usage: python benchmarks/guard_latency.py [PATH_TO_OPA]. Exits with 1 if a ratio is past its bound.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from measuring import CONTRACT, Cost, compare, measure

MOST_OVER_OPA, MOST_GROWTH, MOST_OVER_BEFORE, PAIRS = 3, 1.2, 1, 21
JOB = """\
contract latency
use "std/git-safety"
use "std/secrets"
use "std/shell"
unit "Fix the timeout."
accept { require changed("src/app.py") }
authority {
  allow tool read, search, edit
  allow command read_only_commands, "pytest", "git push", "charge"
}
effects { allow edit "src/**"  allow create "tests/**"  deny delete "tests/**" }
checkpoints { approve release before command "git push" }
recovery { never retry command "charge"  retry at most 2 }
budget { calls 10_000  time 8h }
"""
POLICY = 'package guard\ndeny if contains(input.tool_input.command, "--force")\n'
CALLS = {
    "edit": {"tool_name": "Edit", "tool_input": {"file_path": "src/app.py", "old_string": "30", "new_string": "60"}},
    "shell": {"tool_name": "Bash", "tool_input": {"command": "pytest -q 2>&1 | tail -5 && git diff --stat"}},
}
RESULTS = {
    "edit": {"filePath": "src/app.py", "oldString": "30", "newString": "60", "originalFile": "TIMEOUT = 30\n"},
    "shell": {"stdout": "12 passed in 0.31s\n src/app.py | 2 +-\n", "stderr": "", "interrupted": False},
}
ANSWER = "The timeout is set in `src/app.py`. It is in seconds, and every request uses it."
# Each of these leaves something for both `never retry` and `retry at most` to remember.
EARLIER_CALLS = """\
import json, sys
from contractlang.guard.hosts.hook import answer
answer("claude", [], json.dumps({"hook_event_name": "SessionStart", "source": "startup"}).encode())
for number in range(int(sys.argv[1])):
    call = {"tool_name": "Bash", "tool_input": {"command": f"charge {number}"}, "error": "Exit code 1"}
    for event in ("PreToolUse", "PostToolUseFailure"):
        assert not answer("claude", [], json.dumps({"hook_event_name": event, **call}).encode())
"""


def main() -> None:
    opa = sys.argv[1] if len(sys.argv) > 1 else shutil.which("opa")
    if not opa:
        sys.exit("name the `opa` program; conda-forge has it")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        os.environ.update(CONTRACTLANG_HOME=str(scratch / "home"), HOME=folder, CLAUDE_PROJECT_DIR="")
        (scratch / "policy.rego").write_text(POLICY)
        early, late = (workspace(scratch / f"call-{count}", JOB, count - 1) for count in (5, 5000))
        is_within = True
        for name, call in CALLS.items():
            fifth, last = (hook(root, "PreToolUse", **call) for root in (early, late))
            query = [opa, "eval", "--stdin-input", "--data", scratch / "policy.rego", "data.guard.deny"]
            over, ours, theirs = _compare(fifth, _fed(query, _input(early, "PreToolUse")), scratch)
            growth, latest, _ = _compare(last, fifth, scratch)
            times = f"{ours.seconds * 1000:.0f} ms, opa {theirs.seconds * 1000:.0f} ms"
            print(f"{name:5}  {over:.2f} times opa ({times}); call 5,000 is {growth:.2f} times call 5")
            root = workspace(scratch / name, JOB, 4)
            before, after = (
                hook(root, "PreToolUse", **call),
                hook(root, "PostToolUse", **call, tool_response=RESULTS[name]),
            )
            afterwards, ended, _ = _compare(after, before, scratch)
            print(f"{name:5}  after the call: {afterwards:.2f} times before it")
            assert ours.output == latest.output == ended.output == "", (ours, latest, ended)
            is_within &= over <= MOST_OVER_OPA and growth <= MOST_GROWTH and afterwards <= MOST_OVER_BEFORE
        stop = hook(workspace(scratch / "idle", JOB, 4), "Stop", last_assistant_message=ANSWER)
        (scratch / "idle/src/app.py").write_text("TIMEOUT = 60\n")
        assert "accepted" in measure(stop, scratch).output
        idle, stopped, _ = _compare(stop, hook(scratch / "edit", "PreToolUse", **CALLS["edit"]), scratch)
        assert stopped.output == "", stopped.output
        print(f"stop   with no call since the last: {idle:.2f} times the hook before an edit")
    sys.exit(not is_within or idle > MOST_OVER_BEFORE)


def workspace(root: Path, contract: str, calls: int = 0) -> Path:
    """A repository in which a guarded session has begun, and has made so many calls."""
    (root / "src").mkdir(parents=True)
    (root / "src/app.py").write_text("TIMEOUT = 30\n")
    (root / "job.contract").write_text(contract)
    git = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
    for command in (
        [*git, "init"],
        [*CONTRACT, "hook", "install", "claude", "job.contract"],
        [*git, "add", "."],
        [*git, "commit", "--no-gpg-sign", "--message", "Begin"],
        [sys.executable, "-c", EARLIER_CALLS, str(calls)],
    ):
        subprocess.run(command, cwd=root, check=True, capture_output=True)
    return root


def hook(root: Path, event: str, **fields: object) -> list[object]:
    """The installed command, with this event for its input."""
    _input(root, event).write_text(json.dumps({"hook_event_name": event, "cwd": str(root), **fields}))
    [group] = json.loads((root / ".claude/settings.json").read_text())["hooks"][event]
    return _fed(shlex.split(group["hooks"][0]["command"]), _input(root, event))


def _input(root: Path, event: str) -> Path:
    return root.with_name(f"{root.name}-{event}.json")


def _compare(one: Sequence[object], other: Sequence[object], scratch: Path) -> tuple[float, Cost, Cost]:
    compare(one, other, scratch, 1)  # Writes the bytecode.
    return compare(one, other, scratch, PAIRS)


def _fed(command: Sequence[object], file: Path) -> list[object]:
    """Agents start hooks through a shell too."""
    return ["sh", "-c", 'exec "$@" < "$0"', file, *command]


if __name__ == "__main__":
    main()
