"""Pydantic AI's messages, as `all_messages_json` writes them."""

from typing import Any

from contractlang.evidence.transcripts import wording
from contractlang.evidence.transcripts.builder import Builder
from contractlang.evidence.transcripts.decoding import as_text
from contractlang.evidence.transcripts.options import Options
from contractlang.evidence.transcripts.source import Source
from contractlang.evidence.transcripts.tokens import counts_in
from contractlang.model.events import Call, Transcript
from contractlang.model.refusals import BY_A_RULE

_CALLS = ("tool-call", "builtin-tool-call")
_RESULTS = ("tool-return", "builtin-tool-return", "retry-prompt")
_UNSPOKEN = ("system-prompt", "instruction", "thinking")
_OUTPUT_TOOL = "final_result"
_OUTPUT_TAKEN = "Final result processed."


def read(source: Source, options: Options) -> Transcript:
    builder = Builder(options)
    for number, message in enumerate(source.objects()):
        if message.get("kind") not in ("request", "response"):
            builder.unclaimed_message(message)
            continue
        builder.at(message.get("timestamp"))
        # What a tool sends beside its result stands in the user's role. The person's next prompt begins a message.
        is_the_persons = True
        for part in message["parts"]:
            is_the_persons &= part.get("part_kind") not in _RESULTS
            builder.at(part.get("timestamp") or message.get("timestamp"))
            _add_part(builder, part, number, is_the_persons)
        if any((counts := counts_in(message.get("usage"))).values()):
            builder.spend(counts, message.get("model_name"))
    builder.note_unlogged_subagents()
    return builder.finish("pydantic-ai", {"calls", "messages"} if _knows_the_person(source) else {"calls"})


def _knows_the_person(source: Source) -> bool:
    kinds = ([part.get("part_kind") for part in message.get("parts") or ()] for message in source.objects())
    return not any("user-prompt" in each and any(kind in _RESULTS for kind in each) for each in kinds)


def _add_part(builder: Builder, part: dict[str, Any], batch: int, is_the_persons: bool) -> None:
    kind, content = part.get("part_kind"), part.get("content")
    if kind in _CALLS:
        builder.call(part.get("tool_call_id"), part.get("tool_name"), part.get("args") or {}, batch=batch)
    elif kind in _RESULTS:
        if part.get("tool_name") and (call := builder.take(part.get("tool_call_id"))):
            outcome = "retried" if kind == "retry-prompt" else part.get("outcome")
            _add_result(builder, call, as_text(content), outcome)
    elif kind == "text":
        builder.agent_says(content or "")
    elif kind == "user-prompt":
        pieces = content if isinstance(content, list) else [content]
        texts = (piece.get("content") if isinstance(piece, dict) else piece for piece in pieces)
        if is_the_persons:
            builder.person_says("\n".join(text for text in texts if isinstance(text, str)))
    elif kind == "speech":
        (builder.person_says if part.get("speaker") == "user" else builder.agent_says)(part.get("transcript") or "")
    elif kind == "compaction":
        builder.gap(wording.EARLIER_PART_MISSING)
    else:
        builder.unclaimed_message(part, kind in _UNSPOKEN)


def _add_result(builder: Builder, call: Call, text: str, outcome: Any) -> None:
    if call.tool.startswith(_OUTPUT_TOOL) and (text == _OUTPUT_TAKEN or outcome in ("retried", "skipped")):
        wording.add_structured_output(builder, call, is_taken=text == _OUTPUT_TAKEN)
    elif outcome in ("denied", "skipped"):
        builder.deny(call, text, by="rule" if outcome == "skipped" or text.startswith(BY_A_RULE) else "person")
    elif outcome != "interrupted":
        wording.add_result(builder, call, text, None if outcome in (None, "success") else True)
