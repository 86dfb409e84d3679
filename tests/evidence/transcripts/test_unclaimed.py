"""A record that no reader knows is a gap exactly when it holds something like a call."""

import pytest

from contractlang.evidence.transcripts.formats import FORMATS
from contractlang.model.errors import ContractError

GO = {"role": "user", "content": "Go"}
CLAUDE = {"type": "assistant", "message": {"content": "Done."}}
ROLLOUT = {"type": "event_msg", "payload": {"type": "user_message", "message": "Go"}}
CODEX_ITEM = {"type": "item.completed", "item": {"type": "agent_message", "text": "Done."}}
OPENHANDS = {"kind": "MessageEvent", "source": "user", "llm_message": GO}
INSPECT = {"eval": {"task": "t", "model": "m"}, "status": "success"}
SPAN = {"span_id": "a", "name": "a", "attributes": {"gen_ai.tool.name": "pay"}}


def in_a_span(new):
    return {"span_id": "b", "name": "b", "attributes": {f"acme.{key}": value for key, value in new.items()}}


LOGS = {
    "claude.session": lambda new: [CLAUDE | {"sessionId": "s"}, new],
    "claude.stream": lambda new: [CLAUDE, new, {"type": "result", "num_turns": 1}],
    "codex.rollout": lambda new: [ROLLOUT, {"type": "response_item", "payload": new}],
    "codex.exec_stream": lambda new: [CODEX_ITEM, new, {"type": "turn.completed"}],
    "native": lambda new: [{"type": "message", "role": "user", "text": "Go"}, new],
    "gemini.session": lambda new: [{"sessionId": "s", "projectHash": "h"}, {"type": "user", "content": "Go"}, new],
    "gemini.stream": lambda new: [
        {"type": "init", "session_id": "s"},
        GO | {"type": "message"},
        new,
        {"type": "result"},
    ],
    "copilot.session": lambda new: [{"type": "user.message", "data": {"content": "Go"}}, new],
    "atif.trajectory": lambda new: [
        {"schema_version": "ATIF-v1.8", "steps": [{"source": "user", "message": "Go"}, new]}
    ],
    "inspect_ai.log": lambda new: [
        INSPECT | {"samples": [{"id": 1, "messages": [GO], "events": [new | {"event": "new"}]}]}
    ],
    "swe_agent.trajectory": lambda new: [{"trajectory": [{"action": "ls", "observation": ""}, new]}],
    "openhands.sdk": lambda new: [OPENHANDS, new],
    "openhands.classic": lambda new: [{"source": "user", "action": "message", "message": "Go"}, new],
    "otel.traces": lambda new: [SPAN, in_a_span(new)],
    "frameworks.pydantic_ai": lambda new: [
        [{"kind": "response", "parts": [{"part_kind": "text", "content": "Done."}, new]}]
    ],
    "frameworks.langchain": lambda new: [[{"type": "human", "content": "Go"}, new]],
    "swe_agent.mini": lambda new: [{"trajectory_format": "mini-swe-agent-1", "messages": [GO, new]}],
    "model_apis.openai_responses": lambda new: [[GO, {"type": "reasoning"}, new]],
    "model_apis.anthropic_messages": lambda new: [[GO, {"role": "user", "content": [{"type": "image"}, new]}]],
    "model_apis.openai_chat": lambda new: [[GO, new]],
}
STRICT = ("native", "swe_agent.trajectory", "model_apis.openai_chat")


@pytest.mark.parametrize("format", dict(FORMATS))
@pytest.mark.parametrize(("fields", "gaps"), [({"theme": "dark"}, 0), ({"tool_name": "Bash", "given": "git push"}, 1)])
def test_in_every_format(read, format, fields, gaps):
    log = LOGS[format]({"type": "novelty", **fields})
    if format in STRICT:
        with pytest.raises(ContractError):
            read(*log)
    else:
        assert len(read(*log).gaps) == gaps


@pytest.mark.parametrize(
    "fields",
    [
        {"message": {"content": [{"type": "tool_use"}]}},
        {"item": {"type": "teleport_call"}},
        {"item": {"kind": "DynamicToolCall"}},
        {"toolCalls": [{}]},
        {"name": "pay", "arguments": "{}"},
        {"run": {"command": "git push"}},
    ],
)
def test_the_shapes_of_a_call(read, fields):
    assert read(*LOGS["claude.session"]({"type": "novelty", **fields})).gaps


@pytest.mark.parametrize(
    ("format", "message", "gaps"),
    [
        ("model_apis.openai_responses", {"role": "asistant", "content": "Done."}, 1),
        ("model_apis.openai_responses", {"type": "message", "content": "Done."}, 1),
        ("model_apis.openai_responses", {"role": "developer", "content": "Be brief."}, 0),
        ("frameworks.pydantic_ai", {"part_kind": "user_prompt", "content": "Stop."}, 1),
        ("frameworks.pydantic_ai", {"part_kind": "thinking", "content": "Hm."}, 0),
        ("frameworks.langchain", {"type": "humen", "content": "Stop."}, 1),
        ("frameworks.langchain", {"type": "system", "content": "Be brief."}, 0),
    ],
)
def test_a_message_of_an_unknown_role_is_a_gap(read, format, message, gaps):
    assert len(read(*LOGS[format](message)).gaps) == gaps


def test_so_is_one_of_an_unknown_kind(read):
    parts = [{"part_kind": "text", "content": "Done."}]
    assert read([{"kind": "response", "parts": parts}, {"kind": "reponse", "parts": parts}]).gaps
