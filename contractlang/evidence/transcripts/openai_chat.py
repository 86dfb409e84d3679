"""OpenAI chat messages: a bare list, a list under a key, or a logged request with its response."""

import re
from decimal import Decimal
from typing import Any

from contractlang.evidence.transcripts.builder import Builder
from contractlang.evidence.transcripts.decoding import count_in, text_of
from contractlang.evidence.transcripts.options import Options
from contractlang.evidence.transcripts.reading import not_recognised
from contractlang.evidence.transcripts.source import Source
from contractlang.model.events import Transcript

_ROLES = ("system", "developer", "user", "assistant", "tool", "function")
_PARTS = ("text", "image_url", "input_audio", "file", "refusal", "thinking", "redacted_thinking")
# Other formats keep their actions under these keys, where a chat reader would miss them.
_FOREIGN_KEYS = frozenset({"trajectory_format", "projectHash", "previous_response_id", "output", "trajectory"})
_FOREIGN_MESSAGE_KEYS = frozenset({"parts", "toolCalls", "action", "extra", "toolInvocations"})
_ACTION_IN_PROSE = re.compile(r"<function=|<tool_call>|<execute_\w+>|<invoke name=|^Action(?: Input)?:", re.MULTILINE)
_FENCED_COMMAND = re.compile(r"^```(?:bash|sh|shell)?\s*$", re.MULTILINE)
_OBSERVATION = re.compile(r"\W*(?:observation|execution result|exit ?code|output|tool_response)\b", re.IGNORECASE)


def read(source: Source, options: Options) -> Transcript:
    records = list(source.objects())
    log: dict[str, Any] = {}
    if not any("role" in record for record in records):
        if len(records) > 1:
            raise not_recognised(source, f"it holds {len(records)} conversations or requests, and a run is one")
        log = records[0]
        records = next((log[key] for key in ("messages", "traj", "input") if isinstance(log.get(key), list)), [])
    response = log["response"] if isinstance(log.get("response"), dict) else log
    messages = records + [choice["message"] for choice in (response.get("choices") or [])[:1]]
    if _FOREIGN_KEYS & (log.keys() | response.keys()) or "content" in response or not all(map(_is_chat, messages)):
        raise not_recognised(source)

    builder = Builder(options)
    has_calls = any(message.get("tool_calls") or message.get("function_call") for message in messages)
    last_reply = ""
    for number, message in enumerate(messages):
        role, text = message["role"], text_of(message.get("content"))
        if role == "assistant":
            builder.agent_says(last_reply := text)
            _add_calls(builder, message, number)
            if not has_calls and _ACTION_IN_PROSE.search(text):
                builder.gap("its actions are written in prose")
        elif role in ("tool", "function"):
            if call := builder.take(message.get("tool_call_id") or None):
                builder.answer(call, text, failed=True if message.get("status") == "error" else None)
        elif role == "user" and not has_calls and _answers_an_action(last_reply, text):
            builder.gap("its actions are written in prose")
        elif role == "user":
            builder.person_says(text)
    # A response counts only its own tokens, which are the run's only if it is the sole reply.
    if (usage := response.get("usage")) and sum(message["role"] == "assistant" for message in messages) == 1:
        cached = count_in(usage.get("prompt_tokens_details"), "cached_tokens")
        cost = log["cost"] if type(log.get("cost")) in (int, Decimal) and log["cost"] >= 0 else None
        builder.usage(max(0, count_in(usage, "prompt_tokens", "completion_tokens") - cached), cost)
    return builder.finish("openai-chat", {"calls", "messages"})


def _add_calls(builder: Builder, message: dict[str, Any], batch: int) -> None:
    for request in message.get("tool_calls") or ():
        if custom := request.get("custom"):
            name, args = custom.get("name"), {"input": custom.get("input")}
        else:
            function = request.get("function") or request
            name, args = function.get("name"), function.get("arguments", function.get("args"))
        builder.call(request.get("id") or None, name, args, batch=batch)
    if function := message.get("function_call"):
        builder.call(None, function.get("name"), function.get("arguments"))


def _answers_an_action(reply: str, text: str) -> bool:
    """Without tool calling, a harness runs what the reply holds and answers in the user's role."""
    return bool(_OBSERVATION.match(text) and (_ACTION_IN_PROSE.search(reply) or _FENCED_COMMAND.search(reply)))


def _is_chat(message: Any) -> bool:
    if not isinstance(message, dict) or message.get("role") not in _ROLES:
        return False
    if any(message.get(key) for key in _FOREIGN_MESSAGE_KEYS):
        return False
    if any(isinstance(request.get("function"), str) for request in message.get("tool_calls") or ()):
        return False
    content = message.get("content")
    if message["role"] in ("tool", "function"):
        return True
    if isinstance(content, list) and not all(isinstance(part, dict) and part.get("type") in _PARTS for part in content):
        return False
    text = text_of(content)
    return not text.startswith("<returncode>") and "```mswea_bash_command" not in text
