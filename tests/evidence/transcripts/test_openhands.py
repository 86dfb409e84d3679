from contractlang.evidence.transcripts import read_transcript


def action(key, name, source="agent", **args):
    return {"id": key, "source": source, "action": name, "args": args}


def observation(cause, name, content="", **extras):
    return {"source": "agent", "cause": cause, "observation": name, "content": content, "extras": extras}


def test_classic_events(read, outline, spent):
    events = [
        *(action(0, "message", "user", content="Go"), action(1, "recall", "user"), observation(0, "null")),
        *(action(2, "run", command="make"), observation(2, "run", metadata={"exit_code": 2, "working_dir": "/w"})),
        *(action(3, "edit", path="/w/a.py"), observation(3, "edit", "ERROR:\nno match")),
        *(action(4, "run", command="serve"), observation(4, "run", metadata={"exit_code": -1})),
        *(action(5, "run", "user", command="ls"), observation(5, "run")),
        action(6, "message", "user", content="Please continue working on the task on whatever approach you think"),
        action(7, "levitate"),
    ]
    metrics = {"accumulated_cost": 2, "accumulated_token_usage": {"prompt_tokens": 9, "cache_read_tokens": 4}}
    transcript = read({"history": events, "metrics": metrics})
    expected = ["user: Go", "run failed 2", "edit a.py failed", "run ok?", "takeover: ls", "levitate unanswered"]
    assert (outline(transcript), spent(transcript)) == (expected, (5, 2))


def test_an_action_that_waits_for_the_person_counts_once(read, outline):
    asked = action(1, "run", command="rm a", confirmation_state="awaiting_confirmation")
    confirmed = action(2, "run", command="rm a", confirmation_state="confirmed")
    assert outline(read([asked, confirmed, observation(2, "run", exit_code=0)])) == ["run ok 0"]
    assert outline(read([asked, observation(None, "user_rejected")])) == ["run denied"]


def test_a_delegate_works_in_the_same_list(read, outline):
    events = [action(1, "delegate", agent="Browser"), action(2, "browse", url="https://a.example")]
    transcript = read([*events, observation(None, "delegate"), action(3, "finish")])
    assert outline(transcript) == ["delegate ok", "browse unanswered @Browser", "finish ok"]
    assert read(events[:1]).gaps


def event(kind, key, **more):
    return {"kind": kind, "source": "agent", "tool_name": "terminal", "tool_call_id": key, **more}


SDK = [
    {"kind": "MessageEvent", "source": "user", "llm_message": {"content": [{"type": "text", "text": "Go"}]}},
    *(event("ActionEvent", key, action={"command": "make"}) for key in "abc"),
    event("ObservationEvent", "a", observation={"is_error": False, "metadata": {"exit_code": 1}}),
    event("UserRejectObservation", "b", rejection_source="hook"),
    event("AgentErrorEvent", "c", error="no"),
]


def test_sdk_events_in_a_list_or_a_folder(read, write, outline, tmp_path):
    transcript = read(*SDK)
    assert outline(transcript) == ["user: Go", "terminal failed 1", "terminal denied", "terminal failed"]
    assert (transcript.events[2].denied_by, transcript.gaps) == ("rule", ())
    files = [write(f"talk/events/event-{number:05}-x.json", each) for number, each in enumerate(SDK)]
    assert outline(read_transcript(tmp_path / "talk")) == outline(transcript)
    assert read_transcript(files[1]).gaps == ("it is a single event of a conversation",)
    assert read(*SDK, event("ACPToolCallEvent", "d")).gaps == ("it has records of an unknown kind",)
