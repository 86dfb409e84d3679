"""Items of OpenAI's Responses API."""

from typing import Any

from contractlang.evidence.transcripts import wording
from contractlang.evidence.transcripts.builder import Builder
from contractlang.evidence.transcripts.decoding import object_in, text_of
from contractlang.evidence.transcripts.formats import RESPONSES_CALLS
from contractlang.evidence.transcripts.model_apis.api_log import Dialogue, read_log
from contractlang.evidence.transcripts.options import Options
from contractlang.evidence.transcripts.source import Source
from contractlang.evidence.transcripts.tokens import counts_in
from contractlang.model.events import Call, Transcript

_ENVELOPE = ("type", "id", "call_id", "status", "result", "results", "outputs", "output")
_RUN_BY_THE_PROVIDER = ("web_search", "file_search", "code_interpreter", "image_generation", "mcp")


def read(source: Source, options: Options) -> Transcript:
    log = read_log(source)
    builder = log.builder(options)
    dialogue = Dialogue(builder, any(str(item.get("type")).endswith("_call") for item in log.messages))
    if any(part.get(key) for part in (log.request, log.response) for key in ("previous_response_id", "conversation")):
        builder.gap(wording.EARLIER_PART_MISSING)
    awaiting_approval: dict[Any, Call] = {}
    batch = 0
    for item in log.messages:
        kind = item.get("type") or "message"
        if kind == "message" and item.get("role") in ("user", "assistant") and not item.get("tool_calls"):
            batch += item["role"] == "user"
            (dialogue.user if item["role"] == "user" else dialogue.agent)(text_of(item.get("content")))
        elif kind == "mcp_approval_request":
            awaiting_approval[item.get("id")] = builder.call(None, *request_in(item))
        elif kind == "mcp_approval_response":
            if item.get("approve") is False and (call := awaiting_approval.pop(item.get("approval_request_id"), None)):
                builder.deny(call, item.get("reason"), by="person")
        elif kind in RESPONSES_CALLS:
            _add_call(builder, item, awaiting_approval.pop(item.get("approval_request_id") or "", None), batch)
        elif kind.endswith("_output"):
            batch += 1
            if call := builder.take(item.get("call_id") or item.get("id")):
                _add_result(builder, call, item)
        elif kind in ("item_reference", "compaction"):
            builder.gap(wording.EARLIER_PART_MISSING)
        else:
            builder.unclaimed_message(item, kind == "reasoning" or item.get("role") in ("system", "developer"))
    # A response counts only its own tokens, which are the run's only if the request holds no earlier reply.
    asked = log.messages[: len(log.messages) - len(log.response.get("output") or ())]
    if (usage := log.response.get("usage")) and all(item.get("role", "assistant") != "assistant" for item in asked):
        builder.spend(counts_in(usage), log.response.get("model") or log.request.get("model"), log.cost)
    builder.note_unlogged_subagents()
    return builder.finish("openai-responses", {"calls", "messages"})


def request_in(item: dict[str, Any]) -> tuple[Any, Any]:
    kind, name = item["type"], item.get("name")
    if kind.startswith("mcp_"):
        return f"mcp__{item.get('server_label')}__{name}", item.get("arguments")
    if kind == "function_call":
        return name, item.get("arguments")
    if kind == "custom_tool_call":
        return name, object_in(item.get("input")) or {"input": item.get("input")}
    args = item.get("action") or item.get("operation") or item.get("arguments")
    return kind.removesuffix("_call"), args or {key: value for key, value in item.items() if key not in _ENVELOPE}


def _add_call(builder: Builder, item: dict[str, Any], approved: Call | None, batch: int) -> None:
    is_answered = item["type"].removesuffix("_call") in _RUN_BY_THE_PROVIDER
    key = item.get("call_id") or item.get("id")
    call = approved or builder.call(key, *request_in(item), batch=None if is_answered else batch)
    if is_answered and item.get("status") in (None, "completed", "failed"):
        output = item.get("error") or item.get("output") or item.get("outputs") or item.get("results")
        failed = bool(item.get("error")) or item.get("status") == "failed"
        wording.add_result(builder, call, None if output is None else text_of(output), failed)


def _add_result(builder: Builder, call: Call, item: dict[str, Any]) -> None:
    output = item.get("output", item.get("tools"))
    if item["type"] == "shell_call_output" and isinstance(output, list) and output:
        codes = [(part.get("outcome") or {}).get("exit_code") for part in output]
        text = "".join((part.get("stdout") or "") + (part.get("stderr") or "") for part in output)
        code = next((code for code in codes if code != 0), 0)
        builder.answer(call, text, failed=code != 0, exit=code if type(code) is int else None)
    elif item["type"] == "apply_patch_call_output":
        builder.answer(call, text_of(output), failed=item.get("status") != "completed")
    else:
        wording.add_result(builder, call, text_of(output))
