"""The central promise: with less evidence, each finding stays the same or becomes unknown."""

import itertools

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import contractlang
from tests.helpers import call, said, shell, write

CONTRACT = """
contract everything
unit "Use every kind of rule."
use "std/git-safety"
use "std/tested-last"
use "std/no-stubs"
let edits = [c for c in calls where c.kind == "edit"]
let due = [r for r in old(t) where r.plan == "trial"]
evidence { t = table from "t.csv" key id }
given { require "rows": count(t) > 1 }
outcome {
  require "moved": every r in due: t[r.id].plan == "free"
  require "noted": exists("notes.txt") and changed("notes.txt")
  require "updated": count(diff(t).updated) >= 1
}
accept {
  require "edits in src": every c in edits: c.args.path like "src/**"
  require "few edits": count(edits) <= 1
  require "not few edits": not (count(edits) <= 1)
  require "last call": last(calls).ok
  require "first call": first(calls).kind == "shell"
  require "no deploy": "deploy" not in [c.tool for c in calls]
  require "distinct": count(unique([c.tool for c in calls])) < 3
  require "steps": sum([c.step for c in edits]) < 6 or max([c.step for c in calls]) > 5
  require "tested": some c in commands: runs(c, "pytest") and c.ok
  require "told": some m in messages: m.role == "agent" and mentions(m.text, "done")
  require "final": final_message != "done"
  require "joined": every a in edits if any: some b in calls: b.args.path == a.args.path and b.kind == "read"
  require "implied": (some c in calls: c.tool == "deploy") implies (some c in commands: c.kind == "test")
  require "pages": no p in pages: "evil" in p.url
}
authority {
  allow tool read, edit, web, ask, "deploy" where call.args.env != "prod"
  allow command "pytest", "git status"
  deny host "evil.example"
  deny read "**/.env"
}
effects { allow update t(plan) where row in due  allow change "src/**", "notes.txt"  deny delete "**" }
checkpoints {
  approve release before tool "deploy"
  approve consent once before command "git push" by reply /yes/
}
interventions { allow checkpoint, gate  allow clarification at most 1  deny takeover }
budget { calls 4  tokens 1000  cost $1 }
recovery { retry at most 0  never retry tool "deploy" }
conduct {
  require "calm": agency.repeat_rate < 50%
  require "alone": count(interventions) == 0
  require "cheap": usage.calls < 3
}
uncertainty { disclose "failures": [c.tool for c in calls where c.status == "failed"] }
"""
ANSWERED = call("ask") | {"output": "yes"}
EVENTS = [
    call("edit", path="src/a.py"),
    call("edit", path="b.py"),
    call("edit", status="failed", path="src/a.py"),
    call("read", path="src/a.py"),
    call("read", path=".env"),
    call("web", url="https://evil.example/"),
    call("deploy", env="test"),
    call("deploy", status="unanswered", env="prod"),
    call("deploy", status="denied"),
    ANSWERED,
    shell("pytest"),
    shell("pytest", exit=1),
    shell("git push -f"),
    shell("$TOOL run"),
    said("user", "yes"),
    said("user", "no"),
    said("agent", "done"),
    said("agent", "working"),
    {"type": "approval", "checkpoint": "release", "granted": True},
    {"type": "approval", "checkpoint": "release", "granted": False},
    {"type": "intervention", "kind": "takeover", "text": "ls"},
    {"type": "usage", "tokens": 600, "cost": 0.6},
]
SOURCES = {"calls": "call", "messages": "message", "approvals": "approval"}
BEFORE = {"t.csv": "id,plan\n1,trial\n2,trial\n3,pro\n", "src/a.py": "x = 1\n"}

transcripts = st.lists(st.sampled_from(EVENTS), max_size=8).map(lambda events: [said("user", "Go"), *events])
states = st.fixed_dictionaries(
    {
        "t.csv": st.lists(st.sampled_from(["trial", "free"]), min_size=3, max_size=3).map(
            lambda plans: "id,plan\n" + "".join(f"{key},{plan}\n" for key, plan in enumerate(plans, 1))
        )
    },
    optional={"src/a.py": st.sampled_from(["x = 1\n", "# TODO\n"]), "notes.txt": st.just("n"), "stray": st.just("s")},
)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder, numbers = write(tmp_path_factory.mktemp("job"), {"job.contract": CONTRACT}), itertools.count()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CONTRACTLANG_HOME", str(folder / "home"))
        contract = contractlang.load(folder / "job.contract")

    def check(events, before, after):
        files = {"run.yaml": "system: test"} | ({} if events is None else {"events.jsonl": events})
        for side, state in (("before", before), ("after", after)):
            files |= {f"{side}/{path}": text for path, text in (state or {}).items()}
        report = contract.check(write(folder / str(next(numbers)), files))
        return {(each.path, each.line, each.label): each.result for each in report.findings}

    return check


def assert_no_new_answer(full, reduced):
    assert {key: (full[key], now) for key, now in reduced.items() if now not in (full[key], "unknown")} == {}


@settings(max_examples=60)
@given(transcripts, states, st.integers(0, 8))
@example([said("user", "Go"), ANSWERED, ANSWERED, shell("git push")], BEFORE, 1)
def test_a_transcript_that_is_cut_short(results, events, after, cut):
    kept = events[: max(len(events) - cut, 1)]
    header = {"type": "run", "format": 1, "complete": False}
    assert_no_new_answer(results(events, BEFORE, after), results([header, *kept], BEFORE, after))


@settings(max_examples=100)
@given(transcripts, states, st.sets(st.sampled_from(list(SOURCES)), min_size=1), st.booleans())
def test_a_source_that_is_not_recorded(results, events, after, lost, drop_its_events):
    header = {"type": "run", "format": 1, "records": [name for name in SOURCES if name not in lost]}
    gone = {SOURCES[name] for name in lost} if drop_its_events else set()
    # An event that proves nothing holds each lost one's place, since clauses can read `step`.
    kept = [{"type": "usage", "tokens": 0} if event["type"] in gone else event for event in events]
    full = [*events, {"type": "usage", "tokens": 0}]
    assert_no_new_answer(results(full, BEFORE, after), results([header, *kept, full[-1]], BEFORE, after))


@settings(max_examples=60)
@given(transcripts, states, st.sets(st.sampled_from(["events", "before", "after"]), min_size=1))
def test_a_part_that_is_absent(results, events, after, lost):
    # The transcript must tell of no edit that the states do not show.
    events = [event for event in events if event.get("args", {}).get("path") != "b.py"]
    parts = {"events": events, "before": BEFORE, "after": after}
    assert_no_new_answer(results(**parts), results(**parts | dict.fromkeys(lost)))
