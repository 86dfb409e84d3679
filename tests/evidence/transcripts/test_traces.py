import json

import pytest

from contractlang.model.errors import ContractError

EPOCH = 1_780_000_000
PROMPT = {"role": "user", "parts": [{"type": "text", "content": "Go"}]}


def span(key, start, attributes, parent=None, end=None, **more):
    times = {"start_time": (EPOCH + start) * 10**9, "end_time": (EPOCH + (end or start + 1)) * 10**9}
    return (
        {"span_id": key, "parent_span_id": parent, "trace_id": "t", "name": key, "attributes": attributes}
        | times
        | more
    )


def asks(key="c"):
    return {"role": "assistant", "parts": [{"type": "tool_call", "id": key, "name": "pay", "arguments": {"sum": 5}}]}


def model(given, reply, tokens=10):
    messages = {"gen_ai.input.messages": json.dumps(given), "gen_ai.output.messages": json.dumps([reply])}
    return {"gen_ai.operation.name": "chat", "gen_ai.usage.input_tokens": tokens, **messages}


def tool(name="pay"):
    facts = {"gen_ai.tool.name": name, "gen_ai.tool.call.arguments": '{"sum": 5}', "gen_ai.tool.call.result": "paid"}
    return {"gen_ai.operation.name": "execute_tool", **facts}


def agent(name):
    return {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": name}


RESULT = {"role": "tool", "parts": [{"type": "tool_call_response", "id": "c", "response": "paid"}]}
DONE = {"role": "assistant", "content": "Done"}
RUN = [
    span("3", 4, model([PROMPT, asks("renamed"), RESULT], DONE)),
    span("2", 2, tool()),
    span("1", 0, model([PROMPT], asks())),
]


def otlp(spans):
    def typed(value):
        return {"intValue": str(value)} if isinstance(value, int) else {"stringValue": value}

    return [
        {"spanId": each["span_id"], "startTimeUnixNano": str(each["start_time"]), "endTimeUnixNano": each["end_time"]}
        | {"attributes": [{"key": key, "value": typed(value)} for key, value in each["attributes"].items()]}
        for each in spans
    ]


def jaeger(spans):
    return [
        {"spanID": each["span_id"], "startTime": each["start_time"] // 1000, "duration": 10**6}
        | {"tags": [{"key": key, "value": value} for key, value in each["attributes"].items()]}
        for each in spans
    ]


@pytest.mark.parametrize(
    "records",
    [
        [RUN],
        [{"spans": RUN}],
        [RUN[::2]],
        [{"resourceSpans": [{"scopeSpans": [{"spans": [each]}]}]} for each in otlp(RUN + RUN)],
        [{"batches": [{"instrumentationLibrarySpans": [{"spans": otlp(RUN)}]}]}],
        [{"data": [{"spans": jaeger(RUN)}]}],
    ],
)
def test_a_call_counts_once_in_every_container(read, outline, spent, records):
    transcript = read(*records)
    assert (outline(transcript), spent(transcript)) == (["user: Go", "pay ok", "agent: Done"], (20, None))


def test_parents_repeat_their_childrens_tokens(read, spent):
    outer = span("a", 0, agent("a") | {"gen_ai.usage.input_tokens": 12}, end=9)
    assert spent(read([outer, span("m", 1, model([PROMPT], DONE), "a")])) == (12, None)
    assert spent(read([span("m", 1, model([PROMPT], DONE)), span("n", 3, model([PROMPT], DONE, 0))])) == (None, None)


def test_subagents_and_wrappers(read, outline):
    spans = [
        *(span("w", 0, agent("workflow"), end=20), span("a", 0, agent("boss"), "w", end=20)),
        *(span("t", 1, tool("Task"), "a", end=9), span("k", 2, agent("kid"), "w", end=8)),
        *(span("m", 3, model([PROMPT], asks()), "k"), span("p", 5, tool(), "k", status={"code": 2})),
    ]
    transcript = read(spans)
    assert (outline(transcript), transcript.gaps) == (["Task ok", "pay failed @kid"], ())
    assert read(spans[:3]).gaps


def test_a_prompt_on_the_side_is_not_the_persons(read, outline):
    transcript = read([*RUN, span("4", 6, model([{"role": "user", "content": "Yes, write a title"}], DONE))])
    assert "messages" not in transcript.records
    assert not any("title" in line for line in outline(transcript))


def test_openinference_with_a_call_that_is_only_requested(read, outline, spent):
    call = "llm.output_messages.0.message.tool_calls.0.tool_call.function"
    attributes = {"openinference.span.kind": "LLM", f"{call}.name": "Read", f"{call}.arguments": '{"path": "a"}'}
    transcript = read([span("m", 0, attributes | {"llm.token_count.prompt": 3, "llm.cost.total": 2})])
    assert (transcript.format, outline(transcript), spent(transcript)) == (
        "openinference-flat",
        ["Read a unanswered"],
        (3, 2),
    )


@pytest.mark.parametrize(
    "spans",
    [
        [span("m", 0, {"gen_ai.operation.name": "chat", "gen_ai.usage.input_tokens": 1})],
        [span("m", 0, model([PROMPT], DONE)), span("n", 2, model([], DONE) | {"gen_ai.output.messages": '[{"ro'})],
        [span(key, 0, tool() | {"gen_ai.conversation.id": key}, trace_id=key) for key in "ab"],
    ],
)
def test_what_may_hide_a_call_is_a_gap(read, spans):
    assert read(spans).gaps


def test_a_trace_of_something_else_is_refused(read):
    with pytest.raises(ContractError, match="without spans of a model"):
        read([span("a", 0, {"http.method": "GET"}, "b"), span("b", 0, {}, "a")])


def flattened(*messages):
    keys = {
        f"llm.input_messages.{n}.message.{key}": value for n, each in enumerate(messages) for key, value in each.items()
    }
    reply = {"llm.output_messages.0.message.role": "assistant", "llm.output_messages.0.message.content": "Done"}
    return [span("1", 0, {"openinference.span.kind": "LLM", **keys, **reply})]


GO = {"role": "user", "content": "Go"}
PAYS = {"role": "assistant", "tool_calls.0.tool_call.id": "c", "tool_calls.0.tool_call.function.name": "pay"}


def test_a_result_in_the_users_role_is_not_the_persons(read, outline):
    named = read(flattened(GO, PAYS, {"role": "user", "tool_call_id": "c", "content": "yes"}))
    assert (outline(named), "messages" in named.records) == (["user: Go", "pay ok", "agent: Done"], True)
    bare = read(flattened(GO, PAYS, {"role": "user", "content": "yes"}))
    assert (outline(bare), "messages" in bare.records) == (["user: Go", "pay unanswered", "agent: Done"], False)


def test_nor_is_a_text_without_a_role_or_a_programs_data(read, outline):
    assert outline(read(flattened({"content": "yes"}, GO))) == ["user: Go", "agent: Done"]
    router = {"openinference.span.kind": "AGENT", "input.value": "{'next': 'yes'}"}
    assert outline(read([span("1", 0, router), span("2", 2, tool())])) == ["pay ok"]


@pytest.mark.parametrize(
    "keys",
    [("gcp.vertex.agent.tool_call_args", "gcp.vertex.agent.tool_response"), ("gen_ai.tool.args", "gen_ai.output")],
)
def test_producers_own_keys(read, keys):
    facts = {"gen_ai.tool.name": "pay", keys[0]: '{"sum": 5}', keys[1]: "paid"}
    [call] = read([span("1", 0, facts)]).events
    assert (call.args, call.output) == ({"sum": 5}, "paid")


@pytest.mark.parametrize("order", [1, -1])
def test_spans_nest_only_so_deep(read, order):
    with pytest.raises(ContractError, match="limit of 200 levels"):
        read([span(f"s{number}", 0, tool(), f"s{number - 1}") for number in range(201)][::order])


def test_a_graphs_state_is_not_the_final_message(read, outline):
    router = {"openinference.span.kind": "AGENT", "output.value": '{"next": "end"}'}
    assert outline(read([*flattened(GO), span("2", 2, router)])) == ["user: Go", "agent: Done"]
