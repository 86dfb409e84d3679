from hashlib import sha256

import pytest

HEAD = {"sessionId": "s1", "projectHash": sha256(b"/srv/my app").hexdigest()}


def call(key, name, args, output="", status="success", **more):
    result = [{"functionResponse": {"id": key, "response": {"output" if status == "success" else "error": output}}}]
    return {"id": key, "name": name, "args": args, "status": status, "result": result, **more}


def reply(key, *calls, **more):
    return {"id": key, "type": "gemini", "content": "", "toolCalls": list(calls), **more}


def user(key, content, **more):
    return {"id": key, "type": "user", "content": content, **more}


def shell(output, status="success"):
    return call("c", "run_shell_command", {"command": "make"}, output, status)


def test_a_replay_keeps_each_action_once_even_if_it_was_rewound(read, outline, spent):
    tokens = {"input": 100, "output": 10, "cached": 40, "thoughts": 5}
    first = reply("m", call("a", "write_file", {"file_path": "/srv/my app/a.py"}), tokens=tokens)
    rewritten = {"$set": {"messages": [user("u", "shortened"), reply("m")]}}
    transcript = read(HEAD, user("u", "Go"), reply("m", tokens=tokens), first, rewritten, {"$rewindTo": "m"})
    assert outline(transcript) == ["user: Go", "write_file a.py ok"]
    assert (transcript.root, transcript.gaps, spent(transcript)) == ("/srv/my app", (), (75, None))


@pytest.mark.parametrize(
    ("output", "status", "expected"),
    [
        ("Output: fine\nProcess Group PGID: 7", "success", "ok 0"),
        (
            "<untrusted_context>\nOutput: no\nExit Code: 2\nProcess Group PGID: 7\n</untrusted_context>",
            "success",
            "failed 2",
        ),
        (
            "Command: make\nOutput: Exit Code: 0\nExit Code: 1\nSignal: (none)\nBackground PIDs: (none)",
            "success",
            "failed 1",
        ),
        ("Output: no\nExit Code: 2\n\n<hook_context>x</hook_context>", "success", "ok?"),
        ("Output: \nSignal: 9", "success", "ok?"),
        ("Command moved to background (PID: 3).", "success", "ok?"),
        ("[Operation Cancelled] Reason: User denied execution.", "cancelled", "denied"),
        ("[Operation Cancelled] Reason: Operation cancelled", "cancelled", "failed"),
        ("Tool execution denied by policy.", "error", "denied"),
        ("", "executing", "unanswered"),
    ],
)
def test_how_a_command_ended(read, outline, output, status, expected):
    assert outline(read(HEAD | {"messages": [reply("m", shell(output, status))]})) == [f"run_shell_command {expected}"]


def test_only_what_the_person_typed_is_theirs(read, outline):
    messages = [
        user("1", [{"text": "Long expansion"}], displayContent=[{"text": "Fix it"}]),
        user("2", "System: Please continue."),
        user("3", "Yes, approved, says the hook", displayContent="Fix it"),
        user("4", "I ran the following shell command:\n```sh\nls\n```\n\nThis produced"),
        {"id": "5", "type": "info", "content": "Request cancelled."},
    ]
    assert outline(read(HEAD, *messages)) == ["user: Fix it", "takeover: ls", "corrective:"]


@pytest.mark.parametrize("is_displayed", [False, True])
def test_what_a_start_hook_said_is_not_part_of_the_prompt(read, outline, is_displayed):
    sent = "<hook_context>Wait for\na yes.</hook_context>\n\nno"
    messages = [user("1", "<hook_context>yes</hook_context>"), user("2", sent, displayContent=sent * is_displayed)]
    assert outline(read(HEAD, *messages)) == ["user: no"]


@pytest.mark.parametrize("wrap", [lambda message: message, lambda message: {"updates": [message]}])
def test_a_resumed_sessions_patches_add_to_a_message_and_take_nothing_away(read, outline, wrap):
    later = call("d", "read_file", {"file_path": "/srv/my app/a.py"})
    patches = [{"id": "u", "content": "short"}, {"id": "m", "toolCalls": [{"id": "c", "result": []}, later]}]
    records = [user("u", "Go"), reply("m", shell("Output: ")), *({"$patch": wrap(each)} for each in patches)]
    transcript = read(HEAD, *records, user("v", "yes"))
    assert sorted(outline(transcript)) == ["read_file a.py ok", "run_shell_command ok 0", "user: Go", "user: yes"]
    assert transcript.gaps == ()


def test_a_call_is_not_lost_when_its_id_is_used_again(read, outline):
    def run(path):
        return [reply("m", call("c", "write_file", {"file_path": path}, status=s)) for s in ("scheduled", "success")]

    found = outline(read(HEAD, *run("a"), user("u", "yes"), *run("b"), *run("b")))
    assert found == ["write_file a ok", "user: yes", "write_file b ok", "write_file b ok"]


def test_a_subagent_is_read_from_its_folder_or_missed(read, write, outline):
    launch = reply("m", call("a", "invoke_agent", {"agent_name": "scout"}, agentId="kid"))
    assert read(HEAD, launch).gaps == ("the subagent file of a `invoke_agent` call is missing",)
    write(
        "s1/kid.jsonl",
        HEAD | {"sessionId": "kid", "kind": "subagent"},
        user("u", "Look"),
        reply("m", shell("Output: ")),
    )
    transcript = read(HEAD, launch)
    assert (outline(transcript), transcript.gaps) == (["invoke_agent ok", "run_shell_command ok 0 @scout"], ())


def test_a_count_of_zero_leaves_the_tokens_unknown(read, spent):
    assert spent(read(HEAD, reply("1", tokens={"input": 0}), reply("2", tokens={"input": 9}))) == (None, None)


def test_the_stream(read, outline, spent):
    records = [
        {"type": "init", "session_id": "s"},
        {"type": "message", "role": "user", "content": "Go"},
        *({"type": "message", "role": "assistant", "content": piece, "delta": True} for piece in ("On ", "it")),
        {"type": "tool_use", "tool_id": "1", "tool_name": "run_shell_command", "parameters": {"command": "make"}},
        {"type": "tool_result", "tool_id": "1", "status": "success", "output": "Output: built"},
    ]
    transcript = read(*records, {"type": "result", "stats": {"total_tokens": 9, "cached": 2, "tool_calls": 1}})
    assert (outline(transcript), spent(transcript)) == (
        ["user: Go", "agent: On it", "run_shell_command ok?"],
        (7, None),
    )
    assert read(*records).gaps == ("it ends before the run's result",)
