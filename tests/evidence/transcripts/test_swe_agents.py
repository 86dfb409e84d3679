"""SWE-agent and mini-swe-agent."""

import json

import pytest

STATE = {"open_file": "/repo/src/a.py", "working_dir": "/repo"}


def swe(*actions, state=STATE, observation=""):
    return {"trajectory": [{"action": action, "observation": observation, "state": state} for action in actions]}


@pytest.mark.parametrize("state", [STATE, json.dumps(STATE)])
def test_an_edit_acts_on_the_open_file(read, outline, state):
    actions = (
        "edit 1:2\nx = 'a; b\nend_of_edit",
        "str_replace_editor create /repo/b.py --file_text 'a;\nb'",
        "pytest",
        "submit",
    )
    transcript = read(swe(*actions, state=state))
    assert outline(transcript) == ["edit src/a.py ok", "str_replace_editor b.py ok", "bash ok?", "submit ok"]
    assert ([call.kind for call in transcript.events], transcript.gaps) == (["edit", "edit", "shell", "plan"], ())


@pytest.mark.parametrize(
    "action", ["open a.py && rm b", "submit\nrm b", 'open "$(rm b)"', "edit 1:1\nx\nend_of_edit\nrm b"]
)
def test_a_command_cannot_hide_behind_one_of_the_agents_own(read, action):
    assert read(swe(action)).events[0].args == {"command": action}


def test_edits_that_cannot_be_placed_are_gaps(read):
    assert read(swe("edit 1:1\nx\nend_of_edit", state={})).gaps == ("it does not tell which file an edit changed",)
    assert read(swe("cd src && create a.py")).gaps == ("it has an editor command that cannot be read",)


def test_history_alone_without_its_demonstration(read, outline, spent):
    history = [
        {"role": "assistant", "action": "rm demo", "is_demo": True},
        {"role": "user", "content": "Fix\n(Open file: /repo/a.py)\n(Current directory: /repo)\nbash-$"},
        {"role": "assistant", "action": "edit 'a' 'b'"},
        {"role": "user", "content": "Your proposed edit has introduced new syntax error(s)."},
    ]
    transcript = read({"history": history, "info": {"model_stats": {"tokens_sent": 7, "instance_cost": 2}}})
    assert (outline(transcript)[1:], spent(transcript)) == (["edit a.py failed"], (7, 2))


def says(content, **extra):
    return {"role": "assistant", "content": content, "extra": extra}


def hears(content, **extra):
    return {"role": "user", "content": content, "extra": extra}


def test_a_bare_list_is_not_a_chat(read, outline):
    block = "```bash\nmake\n```"
    messages = [
        *(hears("Fix"), says(block), hears("<returncode>2</returncode>")),
        *(says(f"{block}\n{block}"), hears("Please always provide EXACTLY ONE action")),
        *(
            says(block),
            hears("Command not executed. The user rejected your command"),
            hears("Interrupted by user: stop"),
        ),
    ]
    transcript = read(messages)
    acts = [line for line in outline(transcript) if not line.startswith("agent")]
    assert (acts, transcript.gaps) == (["user: Fix", "bash failed 2", "bash denied", "user: stop"], ())
    assert read([hears("Fix"), says("RUN make"), hears("<returncode>0</returncode>")]).gaps


def test_version_2(read, outline, spent):
    usage = {"usage": {"prompt_tokens": 4}}
    messages = [
        *(hears("Fix"), hears("User command", actions=[{"command": "ls"}]), hears("a", returncode=0)),
        says("", actions=[{"command": "a"}, {"command": "b"}], timestamp=1.5, response=usage),
        *(hears("", returncode=1), {"role": "exit", "extra": {"exit_status": "Submitted"}}),
    ]
    log = {"trajectory_format": "mini-swe-agent-1.1", "messages": messages}
    transcript = read(log | {"info": {"model_stats": {"instance_cost": 2, "api_calls": 1}}})
    assert outline(transcript) == ["user: Fix", "takeover: ls", "bash failed 1", "bash ok 0"]
    assert (spent(transcript), transcript.events[2].time) == ((4, 2), "1970-01-01T00:00:01.500000+00:00")
    assert spent(read(log | {"info": {"model_stats": {"api_calls": 2}}})) == (None, None)


def test_a_blocked_action_did_not_run(read, outline):
    blocked = {"action": "vim a.py", "observation": "", "state": {}, "execution_time": 0.0}
    ran = blocked | {"action": "true", "execution_time": 0.2}
    assert outline(read({"trajectory": [blocked, ran]})) == ["bash denied", "bash ok?"]
    assert outline(read({"trajectory": [blocked]})) == ["bash ok?"]


def test_a_person_steps_in_and_the_work_is_submitted(read, outline):
    submit = {"role": "assistant", "extra": {"actions": [{"command": "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"}]}}
    messages = [
        {"role": "user", "content": "Go"},
        {"role": "user", "content": "Switching modes", "extra": {"interrupt_type": "UserInterruption"}},
        submit,
        {"role": "exit", "content": "", "extra": {"exit_status": "Submitted"}},
    ]
    assert outline(read(messages)) == ["user: Go", "corrective:", "bash ok 0"]
