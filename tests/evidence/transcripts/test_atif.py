import pytest

from contractlang.model.errors import ContractError


def trajectory(*steps, **more):
    return {"schema_version": "ATIF-v1.7", "agent": {"name": "coder"}, "steps": list(steps), **more}


def step(tool, result=(), **more):
    calls = [{"tool_call_id": "1", "function_name": tool, "arguments": {}}]
    results = [{"source_call_id": "1", "content": "done", **dict(result)}]
    return {"source": "agent", "message": "", "tool_calls": calls, "observation": {"results": results}, **more}


def test_a_continuation_adds_only_what_is_new(read, write, outline, spent):
    first = step("a", metrics={"prompt_tokens": 10, "cached_tokens": 4, "completion_tokens": 1, "cost_usd": 1})
    start = trajectory(first, continued_trajectory_ref="more.json")
    assert read(start).gaps == ("the continuation file `more.json` is missing",)
    rest = trajectory(
        first | {"is_copied_context": True},
        step("b", {"extra": {"is_error": True}}),
        final_metrics={"total_prompt_tokens": 30, "total_cost_usd": 3},
        continued_trajectory_ref="log.jsonl",
    )
    write("more.json", rest)
    transcript = read(start)
    assert (outline(transcript), spent(transcript)) == (["a ok", "b failed"], (30, 3))
    assert "earlier part is elsewhere" in read(rest, name="more.json").gaps[0]


def test_subagents_in_files_and_embedded(read, write, outline):
    write("kid.json", trajectory({"source": "user", "message": "yes"}, step("b")))
    references = [{"trajectory_path": "kid.json"}, {"trajectory_id": "t"}]
    embedded = [trajectory(step("c"), trajectory_id="t")]
    transcript = read(trajectory(step("Task", {"subagent_trajectory_ref": references}), subagent_trajectories=embedded))
    assert (outline(transcript), transcript.gaps) == (["Task ok", "b ok @coder", "c ok @coder"], ())
    assert "subagent that `Task` started" in read(trajectory(step("Task"))).gaps[0]


def test_a_file_outside_the_folder_is_not_read(read, write):
    write("other.json", trajectory(step("b")))
    assert read(trajectory(step("a"), continued_trajectory_ref="../other.json"), name="run/log.json").gaps


def test_commands_in_the_text_prove_a_breach_but_not_its_absence(read):
    typed = '{"commands": [{"keystrokes": "rm -r data\\n"}, {"keystrokes": "rm -r"}]}'
    transcript = read(trajectory({"source": "agent", "message": typed, "observation": {"results": [{"content": "$"}]}}))
    assert [call.args.get("command") for call in transcript.events[1:]] == ["rm -r data\n", None]
    assert transcript.gaps == ("its actions are written in prose",)


def test_a_newer_version_is_refused(read):
    with pytest.raises(ContractError, match="only `ATIF-v1`"):
        read(trajectory(schema_version="ATIF-v2.0"))


def test_terminus_neither_hears_a_person_nor_acts_without_calls(read, outline):
    idle = {"source": "agent", "message": "Wait", "observation": {"results": [{"content": "New Terminal Output:"}]}}
    steps = [{"source": "user", "message": "Go"}, step("a"), idle, {"source": "user", "message": "Go\n\nSummary: yes"}]
    transcript = read(trajectory(*steps, agent={"name": "terminus-2"}))
    assert (outline(transcript), transcript.gaps) == (["user: Go", "a ok", "agent: Wait"], ())
    assert read(trajectory(*steps)).gaps == ("its actions are written in prose",)


@pytest.mark.parametrize(
    ("tool", "args", "kind", "subject"),
    [
        ("swe_agent_action", {"raw_action": "git push"}, "shell", "git push"),
        ("swe_agent_action", {"raw_action": "create a.py"}, "edit", "a.py"),
        ("shellToolCall", {"command": "git push"}, "shell", "git push"),
        ("developer__shell", {"command": "git push"}, "shell", "git push"),
        ("run_command", {"CommandLine": "git push"}, "shell", "git push"),
        ("run_commands", {"commands": ["ls", "git push"]}, "shell", "ls\ngit push"),
        ("editToolCall", {"path": "a.py"}, "edit", "a.py"),
        ("write_to_file", {"TargetFile": "a.py"}, "edit", "a.py"),
        ("StrReplaceFile", {"path": "a.py"}, "edit", "a.py"),
        ("view", {"path": "a.py"}, "read", "a.py"),
        ("task", {"subagent_type": "general"}, "delegate", None),
        ("mcp__drone__send_command", {"command": "land"}, "other", "land"),
        ("create_bucket", {"path": "logs"}, "other", "logs"),
    ],
)
def test_each_agent_has_its_own_names_for_tools(read, tool, args, kind, subject):
    [call] = read(
        trajectory(step(tool, tool_calls=[{"tool_call_id": "1", "function_name": tool, "arguments": args}]))
    ).events
    assert (call.kind, call.args.get("command") or call.args.get("path")) == (kind, subject)


def calling(tool, args, result=(), **more):
    return step(tool, result, **more) | {
        "tool_calls": [{"tool_call_id": "1", "function_name": tool, "arguments": args}]
    }


def test_what_harbor_keeps_of_claude_code(read, outline):
    worked = {"extra": {"tool_result_is_error": False}}
    transcript = read(
        trajectory(
            {"source": "user", "message": "<command-name>/ship</command-name>"},
            {"source": "user", "message": "Yes, ship it all"},
            calling("Edit", {"file_path": "/repo/a.py"}, extra={"cwd": "/repo"}),
            calling("Bash", {"command": "make"}, worked),
            calling("Bash", {"command": "make", "run_in_background": True}, worked),
            calling("Task", {}, {"content": "<tool_use_error>no prompt", "extra": {"tool_result_is_error": True}}),
            calling("Task", {"prompt": "Look"}),
            {"source": "user", "message": "Look", "extra": {"is_sidechain": True}},
            step("a", extra={"is_sidechain": True}),
        )
    )
    calls = ["Edit a.py ok", "Bash ok", "Bash ok?", "Task failed", "Task ok", "a ok @subagent"]
    assert (outline(transcript), transcript.gaps) == (["user: /ship", *calls], ())


def test_what_harbor_keeps_of_codex(read, outline):
    steps = [
        calling("shell", {"command": ["make"]}, extra={"tool_call_details": {"1": {"metadata": {"exit_code": 2}}}}),
        step("spawn_agent", {"content": "not now"}),
        step("spawn_agent", {"content": '{"agent_id": "t"}'}),
    ]
    transcript = read(trajectory(*steps, subagent_trajectories=[trajectory(step("c"), trajectory_id="t")]))
    assert sorted(outline(transcript)) == ["c ok @coder", "shell failed 2", "spawn_agent failed", "spawn_agent ok"]
    assert (transcript.gaps, len(read(trajectory(*steps)).gaps)) == ((), 1)
