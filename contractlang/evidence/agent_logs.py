"""Finding what Claude Code, Codex and Gemini CLI logged about a workspace since some moment."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from contractlang.evidence.transcripts.options import seconds_at

# Within a JSON string the quotes would be escaped, so neither of these matches a command's output.
_FOLDER = re.compile(rb'(?<!\\)"cwd":\s*("(?:[^"\\]|\\.)*")')
_TIME = re.compile(rb'(?<!\\)"timestamp":\s*"([^"]+)"')
_CODEX_CHILD = re.compile(rb'(?<!\\)"source":\s*\{\s*"subagent"')
_COARSEST_CLOCK_SECONDS = 2


def find_logs(root: Path, since: datetime) -> list[Path]:
    """Main sessions only, since their readers take in the subagents. Nothing older than `since` is opened."""
    claude = _home("CLAUDE_CONFIG_DIR", ".claude").glob("projects/*/*.jsonl")
    codex = (path for name in ("sessions", "archived_sessions") for path in _rollouts(name))
    sessions = [path for path in _recent([*claude, *codex], since) if not path.name.startswith("agent-")]
    return sorted([*(path for path in sessions if _worked_in(path, root, since)), *_gemini_logs(root, since)])


def _rollouts(folder: str) -> Iterator[Path]:
    return (_home("CODEX_HOME", ".codex") / folder).rglob("rollout-*.jsonl")


def _home(variable: str, name: str) -> Path:
    return Path(os.environ.get(variable) or os.path.expanduser(f"~/{name}"))


def _recent(paths: Iterable[Path], since: datetime) -> Iterator[Path]:
    for path in paths:
        with suppress(OSError):
            if path.is_file() and path.stat().st_mtime >= since.timestamp() - _COARSEST_CLOCK_SECONDS:
                yield path


def _worked_in(log: Path, root: Path, since: datetime) -> bool:
    """Goes by the records, as the name of Claude Code's project folder is the same for `a-b` and `a/b`."""
    folder, is_inside = b"", False
    with suppress(OSError), log.open("rb") as lines:
        for number, line in enumerate(lines):
            if number == 0 and _CODEX_CHILD.search(line):
                return False
            if (named := _FOLDER.search(line)) and named[1] != folder:
                folder, is_inside = named[1], _is_inside(_text_of(named[1]), root)
            times = (seconds_at(time.decode(errors="replace")) for time in _TIME.findall(line)) if is_inside else ()
            if any(time and time >= since.timestamp() for time in times):
                return True
    return False


def _gemini_logs(root: Path, since: datetime) -> Iterator[Path]:
    """Its sessions name no folder, but the hash of one. Newer versions also keep the path beside them."""
    home = Path(os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~"), ".gemini")
    own_hash = hashlib.sha256(os.fsencode(root)).hexdigest()
    for log in _recent(home.glob("tmp/*/chats/session-*.json*"), since):
        with suppress(OSError), log.open("rb") as file:
            opening, marker = file.read(4096), log.parent.parent / ".project_root"
            project = os.fsdecode(marker.read_bytes()).strip() if marker.is_file() else ""
            is_ours = log.parent.parent.name == own_hash or own_hash.encode() in opening or _is_inside(project, root)
            # A session that was resumed by a newer version is there in both forms.
            is_latest = log.suffix == ".jsonl" or (log.suffix == ".json" and not log.with_suffix(".jsonl").exists())
            if is_ours and is_latest and not re.search(rb'(?<!\\)"kind":\s*"subagent"', opening):
                yield log


def _text_of(quoted: bytes) -> str:
    try:
        return str(json.loads(quoted))
    except ValueError:
        return ""


def _is_inside(folder: str, root: Path) -> bool:
    return os.path.isabs(folder) and "\0" not in folder and Path(os.path.realpath(folder)).is_relative_to(root)
