import pytest

from contractlang.model.errors import ContractError
from contractlang.model.values import Unknown

USER = {"role": "user", "content": [{"type": "text", "text": "Cancel it"}]}


def asks(*calls):
    requests = [{"id": key, "function": {"name": name, "arguments": args}} for key, name, args in calls]
    return {"role": "assistant", "content": None, "tool_calls": requests}


def result(key, content):
    return {"role": "tool", "tool_call_id": key, "content": content}


def test_a_reused_id_pairs_with_the_latest_unanswered_call(read):
    transcript = read([{"role": "system", "content": "x"}, USER, *[asks(("1", "f", "{}"))] * 2, result("1", "done")])
    message, first, second = transcript.events
    assert (message.text, first.status, second.status, second.output) == ("Cancel it", "unanswered", "ok", "done")
    assert transcript.records == {"calls", "messages"}


def test_success_is_doubted_for_shells_and_for_what_opens_like_an_error(read):
    outputs = {"bash": "fine", "f": "Error: no seat", "g": '{"error": null}', "h": "Booked, no error"}
    calls = read([asks(*[(name, name, "{}") for name in outputs]), *map(result, outputs, outputs.values())]).events
    assert [(call.confirmed, call.parallel) for call in calls] == [(False, True)] * 2 + [(True, True)] * 2


def test_broken_arguments_are_unknown(read):
    assert isinstance(read([asks(("1", "f", '{"a": '))]).events[0].args, Unknown)


def test_a_request_log_ends_with_its_response(read):
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "prompt_tokens_details": {"cached_tokens": 4}}
    response = {"choices": [{"message": asks(("1", "f", ""))}], "usage": usage}
    _, call, used = read({"messages": [USER], "response": response}).events
    assert (call.tool, call.args, used.tokens) == ("f", {}, 11)
    earlier = {"role": "assistant", "content": "Sure"}
    assert read({"traj": [earlier], "response": response}).events[-1].tool == "f"


def test_what_is_missing_is_a_gap(read):
    assert read([USER, result("9", "x")]).gaps == ("it has a result whose call is missing",)
    prose = [{"role": "assistant", "content": "```bash\nls\n```"}, {"role": "user", "content": "Observation: yes"}]
    transcript = read(prose)
    assert (len(transcript.events), transcript.gaps) == (1, ("its actions are written in prose",))


@pytest.mark.parametrize(
    "log",
    [
        [USER, {"role": "assistant", "tool_calls": [{"id": "1", "function": "f", "arguments": {}}]}],
        {"messages": [USER], "response": {"content": [{"type": "tool_use"}]}},
        {"sessionId": "s", "uuid": "u", "type": "user", "message": {"role": "user", "parts": []}},
        [{"traj": [USER]}, {"traj": [USER]}],
    ],
)
def test_other_formats_are_not_taken_for_chat(read, log):
    with pytest.raises(ContractError, match="not recognised"):
        read(log)
