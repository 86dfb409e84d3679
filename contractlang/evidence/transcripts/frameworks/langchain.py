"""LangChain's messages, from `messages_to_dict`, `dumps` or `model_dump`: a list, or a state that holds one."""

from typing import Any

from contractlang.evidence.transcripts import wording
from contractlang.evidence.transcripts.builder import Builder
from contractlang.evidence.transcripts.decoding import count_in, text_of
from contractlang.evidence.transcripts.frameworks.shapes import langchain_fields
from contractlang.evidence.transcripts.model_apis.api_log import Dialogue
from contractlang.evidence.transcripts.options import Options
from contractlang.evidence.transcripts.source import Source, not_recognised
from contractlang.model.events import Transcript

_OUTPUT_TAKEN = "Returning structured response: "


def read(source: Source, options: Options) -> Transcript:
    records = list(source.objects())
    if len(records) > 1 and any("messages" in record for record in records):
        raise not_recognised(source, f"it holds {len(records)} conversations, and a run is one")
    messages = list(map(langchain_fields, records[0].get("messages", records)))
    builder = Builder(options)
    dialogue = Dialogue(builder, any(message.get("tool_calls") for message in messages))
    for number, message in enumerate(messages):
        kind, extra = message.get("type"), message.get("additional_kwargs") or {}
        if extra.get("lc_source") == "summarization":
            builder.gap(wording.EARLIER_PART_MISSING)
        elif kind == "human":
            dialogue.user(_text(message.get("content")))
        elif kind in ("ai", "AIMessageChunk"):
            dialogue.agent(_text(message.get("content")))
            _add_reply(builder, message, number)
        elif kind == "tool":
            _add_result(builder, message)
        else:
            builder.unclaimed_message(message, kind == "system")
    builder.note_unlogged_subagents()
    return builder.finish("langchain", {"calls", "messages"})


def _text(content: Any) -> str:
    blocks = content if isinstance(content, list) else [content]
    texts = (each.get("text") if isinstance(each, dict) and each.get("type") == "text" else each for each in blocks)
    return "\n".join(text for text in texts if isinstance(text, str))


def _add_reply(builder: Builder, message: dict[str, Any], batch: int) -> None:
    requests, invalid = message.get("tool_calls") or (), message.get("invalid_tool_calls") or ()
    for request in requests:
        builder.call(request.get("id"), request.get("name"), request.get("args"), batch=batch)
    for request in invalid:
        builder.deny(builder.call(request.get("id"), request.get("name"), request.get("args")), None, by="rule")
    # The content repeats those in the provider's own form, and is the only place for calls that the provider ran.
    known = [request.get("id") for request in (*requests, *invalid)]
    for block in message["content"] if isinstance(message.get("content"), list) else ():
        if isinstance(block, dict) and (block.get("call_id") or block.get("id")) not in known:
            builder.unclaimed(block)
    if not known:
        builder.unclaimed(message.get("additional_kwargs"))
    if usage := message.get("usage_metadata"):
        read, stored = (count_in(usage.get("input_token_details"), key) for key in ("cache_read", "cache_creation"))
        fresh, written = max(0, count_in(usage, "input_tokens") - read - stored), count_in(usage, "output_tokens")
        counts = {"input": fresh, "output": written, "cache_read": read, "cache_write": stored}
        builder.spend(counts, (message.get("response_metadata") or {}).get("model_name"))


def _add_result(builder: Builder, message: dict[str, Any]) -> None:
    call, text = builder.take(message.get("tool_call_id")), text_of(message.get("content"))
    if call is None or not call.ran:
        return
    if text.startswith(_OUTPUT_TAKEN) and call.kind == "other" and not wording.may_echo(call, text):
        wording.add_structured_output(builder, call)
    else:
        wording.add_result(builder, call, text, True if message.get("status") == "error" else None)
