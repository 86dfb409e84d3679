"""Any transcript as native events."""

from collections.abc import Iterator
from typing import Any

from contractlang.evidence.transcripts.decoding import encode
from contractlang.evidence.transcripts.native import FORMAT
from contractlang.model.events import MAIN_AGENT, Approval, Call, Event, Intervention, Message, Transcript
from contractlang.model.values import Unknown
from contractlang.tools.calls import make_call

# JSON allows these inside a string, but many programs would break the line at them.
_LINE_BREAKS = ("\u0085", "\u2028", "\u2029")


def lines_of(transcript: Transcript) -> Iterator[str]:
    yield _line(
        {
            "type": "run",
            "format": FORMAT if any(map(_needs_format_2, transcript.events)) else 1,
            "source": None if transcript.format == "events" else transcript.format,
            "root": transcript.root,
            "records": sorted(transcript.records),
            "complete": not transcript.gaps,
            "gaps": transcript.gaps or None,
        }
    )
    for event in transcript.events:
        yield event_line(event, transcript.root)


def _needs_format_2(event: Event) -> bool:
    """Other programs read these files, so one that format 1 can hold stays in it."""
    if isinstance(event, Call) and event.shown and isinstance(event.output, Unknown):
        return True
    return any(getattr(event, name, None) for name in ("agent_id", "counts", "partial"))


def event_line(event: Event, root: str | None) -> str:
    fields: dict[str, Any]
    if isinstance(event, Call):
        fields = _call_fields(event, root)
    elif isinstance(event, Message):
        fields = {"type": "message", "role": event.role, "text": event.text}
    elif isinstance(event, Approval):
        fields = {"type": "approval", "checkpoint": event.checkpoint, "granted": event.granted}
    elif isinstance(event, Intervention):
        fields = {"type": "intervention", "kind": event.kind, "text": event.text or None}
    else:
        fields = {"type": "usage", "tokens": event.tokens, "partial": event.partial or None}
        fields |= {"model": event.model, "counts": event.counts} if event.counts else {"cost": event.cost}
    agent = {"agent": None if event.agent == MAIN_AGENT else event.agent, "agent_id": getattr(event, "agent_id", None)}
    return _line(fields | agent | {"time": event.time})


def _call_fields(call: Call, root: str | None) -> dict[str, Any]:
    implied = make_call(call.step, call.tool, call.args, root=root, cwd=call.cwd, kind=call.kind)
    return {
        "type": "call",
        "tool": call.tool,
        "kind": call.kind,
        "args": call.args,
        "paths": call.paths if call.paths or implied.paths else None,
        "cwd": call.cwd or ("." if implied.cwd else None),
        "status": None if call.recorded_status == ("failed" if call.exit else "ok") else call.recorded_status,
        "exit": call.exit,
        "confirmed": None if call.confirmed else False,
        "denied_by": None if call.denied_by == "person" else call.denied_by,
        "parallel": call.parallel or None,
        "output": call.output,
        "shown": call.shown if call.shown and isinstance(call.output, Unknown) else None,
    }


def _line(fields: dict[str, Any]) -> str:
    known = {key: value for key, value in fields.items() if value is not None and not isinstance(value, Unknown)}
    line = encode(known).decode()
    for character in _LINE_BREAKS:
        line = line.replace(character, f"\\u{ord(character):04x}")
    return line
