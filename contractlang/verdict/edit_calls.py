"""Writes that only the transcript shows: those outside the workspace, and all when no states were recorded."""

import re
from collections.abc import Iterator

from contractlang.model.events import Call
from contractlang.model.values import Unknown
from contractlang.patterns.globs import escape_glob
from contractlang.patterns.paths import is_outside
from contractlang.verdict.evaluator import Evaluator

_TEMPORARY = r"(/private)?/(tmp|var/tmp|var/folders|dev)/|[a-z]:/(windows/temp|users/[^/]+/appdata/local/temp)/"
_AGENT_STATE = r"(~|/root|/(home|users)/[^/]+|[a-z]:/users/[^/]+)/\.(claude|codex|gemini|cursor|openhands)/"
# An agent that edits its own settings can switch its guard off.
_SETTINGS = ("/settings.json", "/settings.local.json", "/config.toml", "/hooks.json")


def is_scratch(path: str) -> bool:
    """Whether a path outside the workspace is in the system's temporary folder or the agent's own state folder."""
    if re.match(_AGENT_STATE, path, re.IGNORECASE):
        return not path.endswith(_SETTINGS)
    return re.match(_TEMPORARY, path, re.IGNORECASE) is not None


def is_agent_setting(path: str) -> bool:
    """Whether a path outside the workspace holds an agent's settings for all its projects."""
    return path.endswith(_SETTINGS) and re.match(_AGENT_STATE, path, re.IGNORECASE) is not None


def edits_outside(evaluator: Evaluator) -> Iterator[tuple[Call, str]]:
    """Each edit outside the workspace that may have succeeded: the call, and the path."""
    for call, path in _edits(evaluator):
        if is_outside(path) and not (_has_no_root(evaluator, path) and _ends_in_a_workspace_file(evaluator, path)):
            yield call, path


def edits_without_states(evaluator: Evaluator) -> Iterator[tuple[str, str]]:
    """Each successful edit whose place is certain."""
    for call, path in _edits(evaluator):
        if call.ok is True and not _has_no_root(evaluator, path):
            yield call.where(), path


def _edits(evaluator: Evaluator) -> Iterator[tuple[Call, str]]:
    calls = evaluator.run.calls
    for call in () if isinstance(calls, Unknown) else calls:
        if call.paths and call.kind in ("edit", "shell") and call.ok is not False:
            yield from ((call, path) for path in call.paths if not is_scratch(path))


def _has_no_root(evaluator: Evaluator, path: str) -> bool:
    """Without the workspace's own path, an absolute one may lie in it or not."""
    transcript = evaluator.run.transcript
    is_absolute = is_outside(path) and not path.startswith("..")
    return is_absolute and not isinstance(transcript, Unknown) and transcript.root is None


def _ends_in_a_workspace_file(evaluator: Evaluator, path: str) -> bool:
    names = path.split("/")
    for ending in (escape_glob("/".join(names[start:])) for start in range(1, len(names))):
        if evaluator.state.changed(ending, "after") is True:
            return True
    return False
