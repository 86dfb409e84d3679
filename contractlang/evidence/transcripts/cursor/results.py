"""What Cursor tells its hooks of results, and the last message in its log."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from contractlang.evidence.transcripts.builder import Builder
from contractlang.evidence.transcripts.decoding import blocks_of, object_in, text_of
from contractlang.model.events import Call
from contractlang.patterns.deferred import deferred

_BY_A_RULE = deferred(r"\b(?:hook|policy)\b", re.IGNORECASE)


def typed_part(prompt: str) -> str:
    return prompt


def add_hook_result(builder: Builder, call: Call, response: Any, payload: Mapping[str, Any]) -> None:
    error = text_of(payload.get("error_message"))
    if payload.get("failure_type") == "permission_denied":
        builder.deny(call, error, by="rule" if _BY_A_RULE.search(error) else "person")
    elif payload["hook_event_name"] == "postToolUseFailure":
        builder.answer(call, error, failed=True)
    elif call.kind == "shell" and (facts := object_in(response)) is not None:
        output, code = (text_of(facts.get(name)) for name in ("output", "stdout", "stderr")), facts.get("exitCode")
        builder.answer(call, "\n".join(filter(None, output)), exit=code if type(code) is int else None)
    else:
        # Another program's tool reports its failure inside a result.
        builder.answer(call, text_of(response), failed=None if call.kind in ("shell", "other") else False)


def last_message(records: Iterable[dict[str, Any]]) -> str:
    text = ""
    for record in records:
        if "role" in record:
            blocks = blocks_of(record["message"]["content"]) if record["role"] == "assistant" else []
            text = "\n".join(block["text"] for block in blocks if block.get("type") == "text")
    return text
