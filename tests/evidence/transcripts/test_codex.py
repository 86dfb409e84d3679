import json
from datetime import UTC, datetime

import pytest

from contractlang.model.events import Call, Intervention
from contractlang.model.values import Unknown
from contractlang.verdict.views.usage import UsageRecord

START = [{"type": "thread.started", "thread_id": "t"}, {"type": "turn.started"}]
END = {"type": "turn.completed", "usage": {"input_tokens": 10, "cached_input_tokens": 4, "output_tokens": 1}}


def line(envelope, second=0, **payload):
    return {"timestamp": f"2026-03-01T10:00:{second:02}Z", "type": envelope, "payload": payload}


def meta(key="p", parent=None):
    source = {"subagent": {"thread_spawn": {"parent_thread_id": parent, "agent_role": "worker"}}} if parent else "cli"
    return line("session_meta", id=key, cwd="/app", source=source)


def event(kind, **payload):
    return line("event_msg", type=kind, **payload)


def said(role, text):
    return line("response_item", type="message", role=role, content=[{"type": "input_text", "text": text}])


def call(key, name="exec_command", second=0, **args):
    return line("response_item", second, type="function_call", call_id=key, name=name, arguments=json.dumps(args))


def output(key, text):
    return line("response_item", type="function_call_output", call_id=key, output=text)


def tokens(total, second=0):
    return event(
        "token_count", second=second, info={"total_token_usage": {"input_tokens": total + 5, "cached_input_tokens": 5}}
    )


def item(state, kind, key="item_0", **fields):
    return {"type": f"item.{state}", "item": {"id": key, "type": kind, **fields}}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"output": "x", "metadata": {"exit_code": 2}}', ("failed", True, 2)),
        ("Exit code: 0\nWall time: 1 seconds\nOutput:\nExit code: 1", ("ok", True, 0)),
        (
            "Chunk ID: 1\nProcess exited with code 1\nOutput:\nProcess exited with code 0\nOutput:\n",
            ("failed", True, 1),
        ),
        ("Process running with session ID 7\nOutput:\nProcess exited with code 0\n", ("ok", False, None)),
        ([{"type": "input_text", "text": "Script completed"}], ("ok", False, None)),
        ("exec command rejected by user", ("denied", True, None)),
        ("Exit code: 0\nOutput:\nexec command rejected by user", ("ok", True, 0)),
    ],
)
def test_shell_results(read, text, expected):
    (shell,) = read(meta(), call("a", cmd="make"), output("a", text)).events
    assert (shell.recorded_status, shell.confirmed, shell.exit) == expected


def test_a_long_command_ends_in_a_later_poll_or_event(read):
    running = [meta(), call("a", cmd="make"), output("a", "Process running with session ID 7\nOutput:\none ")]
    poll = [call("b", "write_stdin", session_id=7, chars=""), output("b", "Process exited with code 2\nOutput:\ntwo")]
    first = read(*running, *poll).events[0]
    assert (first.status, first.output) == ("failed", "one two")
    assert read(*running, event("exec_command_end", call_id="a", exit_code=0)).events[0].status == "ok"


def test_custom_tools(read):
    patch = line("response_item", type="custom_tool_call", call_id="a", name="apply_patch", input="*** Add File: a\n")
    script = line("response_item", type="custom_tool_call", call_id="b", name="exec", input="tools.x()")
    transcript = read(meta(), patch, output("a", "apply_patch verification failed: no"), script)
    edit, used = transcript.events
    assert (edit.paths, edit.status, used.tool) == (["a"], "failed", "x")
    assert "JavaScript" in transcript.gaps[0]


@pytest.mark.parametrize(
    "echo",
    [
        event("user_message", message="Go"),
        event("item_completed", item={"type": "UserMessage", "content": [{"type": "text", "text": "Go"}]}),
        event("something_new"),
    ],
)
def test_each_message_counts_once(read, echo):
    injected = [said("user", text) for text in ("<environment_context>", "# AGENTS.md instructions", "<hook_prompt>")]
    history = line("compacted", replacement_history=[said("user", "Go")["payload"]])
    reply = [event("agent_message", message="Done"), said("assistant", "Done")]
    events = read(meta(), said("developer", "x"), *injected, said("user", "Go"), echo, *reply, history).events
    assert [(message.role, message.text) for message in events] == [("user", "Go"), ("agent", "Done")]


def test_the_earliest_files_have_no_envelope(read):
    items = [said("user", "<environment_context><cwd>/app</cwd>"), call("a", "shell", command=["ls"])]
    transcript = read({"id": "p"}, {"record_type": "state"}, *(entry["payload"] for entry in items))
    assert (transcript.root, transcript.events[0].args["command"]) == ("/app", "ls")


def test_running_totals_are_cut_by_since(read):
    log = [meta(), event("token_count", info=None), tokens(10), tokens(10), tokens(25, second=9)]
    assert [usage.tokens for usage in read(*log).events] == [10, 15]
    assert [usage.tokens for usage in read(*log, since=datetime(2026, 3, 1, 10, 0, 5, tzinfo=UTC)).events] == [15]


def test_people(read):
    aborted = event("turn_aborted", reason="interrupted")
    transcript = read(
        *(meta(), call("a"), output("a", "patch rejected by user"), aborted),
        *(call("b", "request_user_input"), output("b", '{"answers": {"yes_or_no": {"answers": ["Later"]}}}'), aborted),
        said("user", "<user_shell_command>\n<command>\nmake\n</command>"),
    )
    assert transcript.events[1].output == "Later"
    stepped_in = [(event.kind, event.text) for event in transcript.events if isinstance(event, Intervention)]
    assert stepped_in == [("corrective", ""), ("takeover", "make")]


def test_child_threads(read, write):
    copied = [call("a", cmd="first"), output("a", ""), tokens(10)]
    failed = [call("f", "spawn_agent"), output("f", "Forked agents inherit their type")]
    spawn = [call("s", "spawn_agent", 1), output("s", '{"agent_id": "c"}')]
    parent = [meta(), *copied, *failed, *spawn, call("z", second=9, cmd="last")]
    assert read(*parent, name="2026/03/01/p.jsonl").gaps == ("the file of child thread `c` is missing",)

    own = [event("user_message", message="yes"), call("b", second=2, cmd="inner"), tokens(13, second=3)]
    write("2026/03/02/c.jsonl", meta("c", parent="p"), *copied, *own)
    transcript = read(*parent, name="2026/03/01/p.jsonl")
    found = [
        (event.agent, event.args.get("cmd", event.status) if isinstance(event, Call) else event.tokens)
        for event in transcript.events
    ]
    before = [("main", "first"), ("main", 10), ("main", "failed"), ("main", "ok")]
    assert (found, transcript.gaps) == ([*before, ("worker", "inner"), ("worker", 3), ("main", "last")], ())


def test_a_child_may_say_what_its_parent_or_another_child_says(read, write):
    plan, done = said("assistant", "A plan"), said("assistant", "Done")
    spawns = [each for key in "cde" for each in (call(key, "spawn_agent"), output(key, json.dumps({"agent_id": key})))]
    for key, own in {"c": [done], "d": [done], "e": [call("own"), plan]}.items():
        write(f"{key}.jsonl", meta(key, parent="p"), plan, *own)
    events = read(meta(), plan, *spawns, done, name="p.jsonl").events
    heard = [(event.agent_id, event.text) for event in events if not isinstance(event, Call)]
    assert heard == [(None, "A plan"), ("c", "Done"), ("d", "Done"), ("e", "A plan"), (None, "Done")]


def test_exec_keeps_the_last_state_of_each_item(read):
    transcript = read(
        *START,
        item("started", "command_execution", command="make", status="in_progress"),
        item("started", "web_search", "item_1", query=""),
        item("completed", "command_execution", command="make", exit_code=2, status="failed"),
        item("completed", "web_search", "item_1", query="why"),
        item("completed", "file_change", "item_2", changes=[{"path": "a", "kind": "add"}], status="completed"),
        item("completed", "command_execution", "item_3", command="rm a", status="declined"),
        item("completed", "error", "item_4", message="a warning"),
        END,
    )
    shell, search, edit, declined, usage = transcript.events
    assert (shell.exit, search.args["query"], edit.paths, declined.status) == (2, "why", ["a"], "denied")
    assert (usage.tokens, transcript.gaps, "messages" in transcript.records) == (7, (), True)


@pytest.mark.parametrize(
    ("command", "script"),
    [
        ("/bin/bash -lc 'a && b'", "a && b"),
        (r"""zsh -lc "echo 'a' \"\$b"'"' """.strip(), "echo 'a' \"$b\""),
        ("bash -lc 'a'; rm b", "bash -lc 'a'; rm b"),
    ],
)
def test_exec_unwraps_commands(read, command, script):
    assert read(*START, item("started", "command_execution", command=command)).events[0].args["command"] == script


def test_exec_ids_repeat_between_runs(read):
    run = [*START, item("completed", "agent_message", text="Done"), END]
    transcript = read(*run, *run)
    assert sum(getattr(event, "text", "") == "Done" for event in transcript.events) == 2
    assert "messages" not in transcript.records


def test_exec_gaps(read):
    assert "it ends before its turn does" in read(*START).gaps
    assert (
        "subagents"
        in read(*START, item("completed", "collab_tool_call", tool="spawn_agent", status="completed"), END).gaps[0]
    )
    failed = read(*START, {"type": "turn.failed", "error": {"message": "no model"}})
    assert (failed.gaps, failed.events[0].partial) == ((), True)


def test_a_failed_turn_leaves_the_tokens_unknown(read):
    counted = [*START, {"type": "turn.completed", "usage": {"input_tokens": 5}}]
    assert UsageRecord(read(*counted)).tokens == 5
    assert isinstance(UsageRecord(read(*counted, {"type": "turn.started"}, {"type": "turn.failed"})).tokens, Unknown)
