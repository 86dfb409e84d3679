"""A test report does not say what it tested, so one that cannot be of the final state is not believed."""

from collections.abc import Collection

from contractlang.model.events import Call, Transcript
from contractlang.model.observations import HANDOFF_FILES
from contractlang.patterns.paths import is_outside
from contractlang.tools.activity import Activity
from contractlang.tools.catalogue import Catalogue
from contractlang.tools.declared import transcript_as_declared

_TYPISTS = frozenset({"echo", "printf", "cat", "sed", "touch", "apply_patch", "applypatch"})


def stale_by_transcript(transcript: Transcript, reports: Collection[str], catalogue: Catalogue) -> str | None:
    """Why the transcript casts doubt on these report files, if it does."""
    events = transcript_as_declared(transcript, catalogue).events
    calls = [event for event in events if isinstance(event, Call) and event.ran]
    unchecked_edit: Call | None = None
    for call in calls:
        is_edit = call.kind == "edit" and call.ok is not False
        activity = Activity(call, catalogue, transcript.root)
        for path in _typed_files(activity) if is_edit or call.kind == "shell" else ():
            if any(path == report or (transcript.root is None and path.endswith(f"/{report}")) for report in reports):
                return f"the agent wrote it itself at step {call.step}"
        if call.kind == "shell":
            unchecked_edit = None
        elif is_edit and not (call.paths and all(_is_no_source(path, transcript.root) for path in call.paths)):
            unchecked_edit = call
    return None if unchecked_edit is None else f"step {unchecked_edit.step} edited a file after the last shell call"


def _is_no_source(path: str, root: str | None) -> bool:
    return path.rpartition("/")[2] in HANDOFF_FILES or (root is not None and is_outside(path))


def _typed_files(activity: Activity) -> list[str]:
    typed = (write.path for write in activity.writes if write.command is None or write.command.program in _TYPISTS)
    return [path for path in typed if isinstance(path, str)]
