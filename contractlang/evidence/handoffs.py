"""The agent's claim, from a file or from its last message. `schemas/handoff.schema.json` gives its form."""

import json
from collections.abc import Iterator
from typing import Any, Literal

import msgspec

from contractlang.evidence.documents import parse_json
from contractlang.evidence.own_schemas import own_faults, own_schema
from contractlang.evidence.text import Unreadable, decode_text
from contractlang.model.observations import COMPLETION_STATES, InvalidHandoff
from contractlang.model.records import Handoff
from contractlang.patterns.deferred import deferred

_MESSAGE = "the agent's last message"
_ITEM_WITH_HASH = deferred(r"""(?m)^( *- +)((?:[^\s"'#\[{][^#\n]* )?#\w.*)$(?!\n +[^\s-])""")
_FENCE = deferred(r"([ \t]*)(`{3,}|~{3,})([^`]*)")


class _Usual(msgspec.Struct, forbid_unknown_fields=True):
    status: Literal["verified", "qualified", "partial"]
    summary: str | None = None
    open: list[str] | None = None
    resolved: list[str] | None = None
    criteria: dict[str, Literal["held", "broken", "unknown"]] | None = None


def parse_handoff(data: bytes, origin: str) -> Handoff | InvalidHandoff:
    try:
        claim = _parse(decode_text(data, origin, errors="replace"), origin)
    except Unreadable as error:
        return InvalidHandoff(origin, (f"line {error.line}: {error.cause}" if error.line else error.cause,))
    if not isinstance(claim, dict):
        return InvalidHandoff(origin, ("it must be a record with a `status`, such as `status: verified`",))
    if faults := tuple(cause for _, cause in own_faults(claim, "handoff", _Usual)):
        return InvalidHandoff(origin, faults)
    return Handoff(
        origin,
        claim["status"],
        _text(claim.get("summary")) or "",
        _items(claim.get("open")),
        _text(claim.get("blocked_on")),
        claim.get("criteria") or {},
        _items(claim.get("resolved")),
    )


def handoff_in_message(text: str) -> Handoff | InvalidHandoff | None:
    """The claim in the last fenced block that is tagged `handoff`, or the whole message if it is one in JSON."""
    blocks = [(body, closed) for tags, body, closed in _fenced_blocks(text) if "handoff" in tags[:2]]
    if not blocks:
        return parse_handoff(text.encode(errors="replace"), _MESSAGE) if _is_structured_output(text) else None
    body, closed = blocks[-1]
    if not closed:
        # The message may have been cut off before its open items.
        return InvalidHandoff(_MESSAGE, ("the `handoff` block has no closing fence",))
    return parse_handoff(body.encode(errors="replace"), _MESSAGE)


def _is_structured_output(text: str) -> bool:
    """An answer of another shape may have a `status` too, so it must have one of ours, and no other field."""
    try:
        fields = parse_json(text, _MESSAGE) if text.lstrip().startswith("{") else {}
    except Unreadable:
        return False
    return fields.get("status") in COMPLETION_STATES and fields.keys() <= own_schema("handoff")["properties"].keys()


def _fenced_blocks(text: str) -> Iterator[tuple[list[str], str, bool]]:
    """Each block's tags and body, and whether it is closed. A fence inside another block is only quoted."""
    lines = iter(text.replace("\r\n", "\n").split("\n"))
    for line in lines:
        if not (opening := _FENCE.fullmatch(line)):
            continue
        indent, fence, info = opening.groups()
        body = []
        closed = False
        for inner in lines:
            if closed := inner.strip().startswith(fence) and not inner.strip().strip(fence[0]):
                break
            body.append(inner.removeprefix(indent))
        yield info.lower().split(), "\n".join(body), closed


def _parse(text: str, origin: str) -> Any:
    try:
        return parse_json(text, origin)
    except Unreadable:
        if origin.lower().endswith(".json"):
            raise
    from contractlang.evidence.yaml_values import parse_yaml

    # YAML would take the end of `- Fix issue #37` for a comment.
    text = _ITEM_WITH_HASH.sub(lambda item: item[1] + json.dumps(item[2].rstrip(), ensure_ascii=False), text)
    return parse_yaml(text, origin, as_written=True)


def _text(value: Any) -> str | None:
    return None if value is None else str(value)


def _items(items: list[Any] | None) -> list[str]:
    return [text for item in items or () if (text := _item_text(item)).strip()]


def _item_text(item: Any) -> str:
    """YAML takes `- Account 37: locked` for a record, but whoever wrote it meant a text."""
    if not isinstance(item, dict):
        return str(item)
    [(start, rest)] = item.items()
    return f"{start}:" if rest is None else f"{start}: {rest}"
