"""What Copilot CLI's tool results and prompts say, to its hooks and in its log."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from contractlang.agents.profile import SENT_BACK
from contractlang.evidence.transcripts.builder import Builder
from contractlang.evidence.transcripts.decoding import text_of
from contractlang.model.events import Call
from contractlang.patterns.deferred import deferred

_ENDED = deferred(r"<(?:shellId: (?P<shell>\S+) completed|exited) with exit code (?P<code>-?\d{1,10})>")
_ANSWER = deferred(r"\AUser (?:selected|responded): ")


def typed_part(prompt: str) -> str:
    """What a hook says at a stop comes back as a prompt like any other."""
    return "" if SENT_BACK in prompt or prompt.lstrip().startswith("<system_notification>") else prompt


def add_hook_result(builder: Builder, call: Call, response: Any, payload: Mapping[str, Any]) -> None:
    if payload["hook_event_name"] == "PostToolUseFailure":
        builder.answer(call, text_of(payload.get("error")), failed=True)
    else:
        add_success(builder, call, text_of(response))


def add_success(builder: Builder, call: Call, text: str) -> None:
    """A command that exits with an error, or is still running, is a success of its tool."""
    if call.kind == "shell":
        ended = ending_of(text)
        builder.answer(call, text[: ended.start()] if ended else text, exit=int(ended["code"]) if ended else None)
    else:
        builder.answer(call, _ANSWER.sub("", text) if call.kind == "ask" else text, failed=False)


def ending_of(text: str) -> re.Match[str] | None:
    """Only the last line counts, which comes after whatever the command printed."""
    return _ENDED.fullmatch(text, text.rfind("\n") + 1)


def last_message(records: Iterable[dict[str, Any]]) -> str:
    text = ""
    for record in records:
        if record.get("type") in ("user.message", "assistant.message") and not record.get("agentId"):
            text = text_of(record["data"].get("content")) if record["type"] == "assistant.message" else ""
    return text
