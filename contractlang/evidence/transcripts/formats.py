"""The registry of formats: how each is told by its content, and which module reads it."""

from collections.abc import Callable
from typing import Any

Object = dict[str, Any]


def _is_native(record: Object) -> bool:
    kind = record.get("type")
    if kind == "message":
        return "text" in record or ("role" in record and "content" not in record)
    return kind in ("run", "call", "approval", "intervention", "usage")


def _is_claude_turn(record: Object) -> bool:
    message = record.get("message")
    return record.get("type") in ("user", "assistant") and isinstance(message, dict) and "content" in message


def _is_claude_session(record: Object) -> bool:
    if record.get("type") == "file-history-snapshot" or "leafUuid" in record:
        return True
    return _is_claude_turn(record) and ("sessionId" in record or "parentUuid" in record)


def _is_claude_stream(record: Object) -> bool:
    if record.get("type") == "result":
        return "total_cost_usd" in record or "num_turns" in record
    return (record.get("type"), record.get("subtype")) == ("system", "init") or _is_claude_turn(record)


def _is_codex_rollout(record: Object) -> bool:
    if record.get("record_type") == "state":
        return True
    return record.get("type") in ("session_meta", "response_item", "event_msg") and "payload" in record


def _is_codex_exec(record: Object) -> bool:
    return record.get("type") in ("thread.started", "turn.started", "item.started", "item.completed")


def _is_gemini_session(record: Object) -> bool:
    return "sessionId" in record and "projectHash" in record


def _is_gemini_stream(record: Object) -> bool:
    kind = record.get("type")
    return (kind == "init" and "session_id" in record) or (kind == "tool_use" and "tool_id" in record)


def _is_chat(record: Object) -> bool:
    if "role" in record:
        return "content" in record or "tool_calls" in record
    return any(isinstance(record.get(key), list) for key in ("messages", "traj", "input", "choices"))


def _is_mistyped_native(record: Object) -> bool:
    """Nothing else fits, so the native reader gets to say what is wrong with it."""
    return "tool" in record or "checkpoint" in record or ("role" in record and "text" in record)


# The first line whose sign is on any of the opening records wins, since lower shapes occur inside upper ones.
# Each module has `read(source: Source, options: Options) -> Transcript`.
FORMATS: tuple[tuple[str, Callable[[Object], bool]], ...] = (
    ("claude_session", _is_claude_session),
    ("claude_stream", _is_claude_stream),
    ("codex_rollout", _is_codex_rollout),
    ("codex_exec", _is_codex_exec),
    ("native", _is_native),
    ("gemini_session", _is_gemini_session),
    ("gemini_stream", _is_gemini_stream),
    ("openai_chat", _is_chat),
    ("native", _is_mistyped_native),
)
