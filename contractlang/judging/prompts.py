"""What is sent to a model, and reading what comes back."""

import hashlib
import json
import re
from typing import Any, NamedTuple

from contractlang.evidence.text import tidy
from contractlang.model.values import Unknown

SOUND_ANSWER = "a sound answer: try again, or with another judge"
_FENCED = re.compile(r"```(?:json)?\s*(.*)```", re.DOTALL)


class Prompt(NamedTuple):
    instructions: str
    message: str
    schema: dict[str, Any] | None = None


def as_data(**parts: Any) -> str:
    """As JSON, a text cannot close its own quotes and go on as instructions."""
    return tidy(json.dumps({name: part for name, part in parts.items() if part is not None}, ensure_ascii=False))


def record_schema(**fields: Any) -> dict[str, Any]:
    """The strict form that both APIs ask for."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def digest_of(*parts: Any) -> str:
    return "sha256:" + hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def decode_reply(reply: str | Unknown) -> dict[str, Any] | Unknown:
    if isinstance(reply, Unknown):
        return reply
    fenced = _FENCED.fullmatch(reply.strip())
    try:
        value = _tidied(json.loads(fenced[1] if fenced else reply, object_pairs_hook=_without_repeats))
    except (ValueError, RecursionError):
        value = None
    return value if isinstance(value, dict) else Unknown("the judge's answer is not a valid JSON object", SOUND_ANSWER)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A second `deductions` would hide the first."""
    record = dict(pairs)
    if len(record) < len(pairs):
        raise ValueError("a key appears twice")
    return record


def _tidied(value: Any, depth: int = 4) -> Any:
    """JSON can spell half of a surrogate pair, which no file can hold. No answer is nested deeper than `depth`."""
    if isinstance(value, dict):
        return {tidy(key): _tidied(item, depth - 1) for key, item in value.items()} if depth else None
    if isinstance(value, list):
        return [_tidied(item, depth - 1) for item in value] if depth else None
    return tidy(value) if isinstance(value, str) else value
