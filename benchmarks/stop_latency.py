"""A stop that checks the job, late in a long session against early in it.

Usage: python benchmarks/stop_latency.py FOLDER. Exits with 1 if the ratio is past its bound.

FOLDER holds 23 MB or more of Claude Code's real logs, such as ~/.claude/projects. They are joined into one session of a
scratch workspace, so that no script repeats as it would in copies of one log. None of their commands is run.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from statistics import median

from guard_latency import hook, workspace
from measuring import Cost, measure

MOST_GROWTH, PAIRS = 2, 5
SIZES = (2_300_000, 23_000_000)
JOB = """\
contract latency
use "std/recommended"
unit "Fix the timeout."
accept { require changed("src/app.py") }
"""
# The guard has seen the session's calls too, and a check joins its record to the log.
SEEN_BY_THE_GUARD = """\
import os, sys
from pathlib import Path
from contractlang.evidence.transcripts import read_transcript
from contractlang.guard.context import context_of
from contractlang.guard.session import Session
from contractlang.model.events import Call
from contractlang.recording.store.jobs import current_job
session = Session(context_of(current_job("job.contract")))
calls = [each for each in read_transcript(Path(sys.argv[1]), root=os.getcwd()).events if isinstance(each, Call)]
for call in calls:
    session.after(call, "")
print(len(calls))
"""


class Session:
    def __init__(self, root: Path, folder: Path, size: int) -> None:
        self.root, self.log = workspace(root, JOB), root.with_suffix(".jsonl")
        with self.log.open("w", encoding="utf-8") as file:
            for line in _lines(folder, root):
                if file.tell() >= size:
                    break
                file.write(line)
            else:
                sys.exit(f"{folder} holds less than {size / 1e6:g} MB of Claude Code's logs")
        self.calls = int(subprocess.check_output([sys.executable, "-c", SEEN_BY_THE_GUARD, self.log], cwd=root))

    def stop_after_a_call(self) -> Cost:
        self.calls += 1
        file, text, id = self.root / "src/app.py", f"TIMEOUT = {self.calls}\n", f"added-{self.calls}"
        args = {"file_path": str(file), "content": text}
        call = {"tool_name": "Write", "tool_input": args, "tool_use_id": id}
        self._hook("PreToolUse", **call)
        file.write_text(text)
        self._hook("PostToolUse", **call)
        self._log("assistant", {"type": "tool_use", "id": id, "name": "Write", "input": args})
        self._log("user", {"type": "tool_result", "tool_use_id": id, "content": "Written."})
        cost = self._hook("Stop", last_assistant_message="The timeout is longer now.")
        assert re.search("accepted|rejected|undecided|sends you back", cost.output), cost.output
        return cost

    def _hook(self, event: str, **fields: object) -> Cost:
        return measure(hook(self.root, event, transcript_path=str(self.log), **fields), self.root.parent)

    def _log(self, role: str, block: dict[str, object]) -> None:
        record = {"type": role, "timestamp": _now(), "message": {"role": role, "content": [block]}}
        with self.log.open("a") as file:
            print(json.dumps(record), file=file)


def _lines(folder: Path, root: Path) -> Iterator[str]:
    """As if they were written in the workspace just now."""
    for log in sorted(log for log in folder.rglob("*.jsonl") if not log.name.startswith("agent-")):
        text = log.read_text(encoding="utf-8", errors="replace")
        if '"parentUuid"' in text and (cwd := re.search(r'"cwd": ?"(/[^"]+)"', text)):
            for line in filter(None, text.replace(cwd[1], str(root)).split("\n")):
                yield re.sub(r'"timestamp": ?"[^"]+"', f'"timestamp":"{_now()}"', line) + "\n"


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def main(folder: Path) -> bool:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        # A check searches the home folder for more logs.
        os.environ.update(CONTRACTLANG_HOME=str(scratch / "home"), HOME=name, CLAUDE_PROJECT_DIR="")
        sessions = [Session(scratch / f"session-{size}", folder, size) for size in SIZES]
        _, *pairs = ([each.stop_after_a_call() for each in sessions] for _ in range(PAIRS + 1))
    for size, session, costs in zip(SIZES, sessions, zip(*pairs, strict=True), strict=True):
        seconds, mebibytes, _ = sorted(costs)[PAIRS // 2]
        print(f"{size / 1e6:4g} MB, {session.calls:5,} calls: {seconds:.2f} s, {mebibytes:.0f} MiB")
    growth = median(late.seconds / early.seconds for early, late in pairs)
    print(f"ten times the log: {growth:.1f} times the CPU (at most {MOST_GROWTH})")
    return growth <= MOST_GROWTH


if __name__ == "__main__":
    sys.exit(not main(Path(sys.argv[1])))
