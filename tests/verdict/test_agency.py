import pytest

from tests.helpers import call, judge, said, shell

CONTRACT = """contract job
unit "Do it."
evidence { smoke = run "./smoke.sh --out $OUT" }
accept { require agency.repeat_rate <= 0.5 }
"""


def measure(name, *events, facts=""):
    return judge(CONTRACT, {"events.jsonl": list(events), "run.yaml": facts}).to_dict()["agency"][name]


def failed(output, **args):
    return call("fetch", "failed", **args) | {"output": output}


@pytest.mark.parametrize(("facts", "expected"), [("optimal_calls: 1", 0.5), ("optimal_calls: 9", 1), ("", None)])
def test_path_efficiency_leaves_out_denied_calls(facts, expected):
    assert measure("path_efficiency", call("a"), call("b", "failed"), call("c", "denied"), facts=facts) == expected


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ([call("a")], None),
        ([call("a", "failed"), call("b", "failed"), call("a")], 0.5),
        ([call("a"), call("a", "failed")], 0),
        ([call("a", "failed"), call("a", "denied")], 0),
        ([call("a", "failed"), call("a", "unanswered")], None),
        ([shell("pytest", 1), shell("ls")], 0),
        ([shell("pytest", 1), shell("cd app && python -m pytest -q")], 1),
        ([shell("uv run pytest", 1), shell("uv run ruff check")], 0),
        ([shell("ls && make && echo done", 2), shell("ls")], 0),
        ([shell("ls && make && echo done", 2), shell("make")], 1),
        ([shell("cd nowhere", 1), shell("ls")], 0),
        ([shell("cd nowhere", 1), shell("cd src && ls")], 1),
        ([shell("pytest", 1), shell("pytest || true")], None),
        ([shell("pytest", 1), shell("pytest | tail"), shell("pytest")], 1),
    ],
)
def test_recovery_rate(events, expected):
    assert measure("recovery_rate", *events) == expected


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ([call("a")], 0),
        ([failed("timed out")], 0),
        ([failed("timed out", id=1), call("other"), failed("timed out", id=1)], 0.5),
        ([failed("timed out", id=1), failed("no such host", id=1)], 0),
        ([failed("a"), failed("b c d"), failed("a")], 0),
        ([failed("a b c d e f x"), failed("a b c d e f y z")], 0),  # Seven words of ten are not over 70%.
        ([failed("a b c d e f x"), failed("a b c d e f y")], 0.5),
    ],
)
def test_repeat_rate(events, expected):
    assert measure("repeat_rate", *events) == expected


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ([call("a")], None),
        ([call("TodoWrite", todos=[1, 2, 3]), call("TodoWrite", todos=[1])], 3),
        ([call("TodoRead"), call("update_plan", plan=[1, 2])], 2),
        ([call("ExitPlanMode", plan="# Plan\n1. Read\n- closely\n2. Fix")], 2),
        ([call("TaskCreate"), call("TaskCreate"), call("a"), call("TaskCreate"), call("plan", items=[1])], 2),
        ([call("plan", entries=["a", "b"]), call("plan", items=[1])], 2),
        ([call("plan", text="  1. Read\n     - closely\n  2. Fix")], 2),
        ([call("TodoWrite", todos='["a", "b"]'), call("TodoWrite", todos=[1])], 2),
        ([call("think", thought="1. Hm\n2. Ah") | {"kind": "plan"}], None),
        ([call("plan", "failed", items=[1]), call("plan", items=[1, 2])], 2),
        ([call("plan", items=[1]) | {"agent": "helper"}], None),
    ],
)
def test_milestones(events, expected):
    assert measure("milestones", *events) == expected


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ([shell("ls")], 0),
        ([shell("ruff check . && pytest", 1), shell("echo pytest")], 2),
        ([shell("./smoke.sh --out /tmp/x"), shell("./smoke.sh --help")], 1),
        ([call("shell", "denied", command="pytest")], 0),
        ([shell("$RUNNER tests")], None),
    ],
)
def test_self_checks(events, expected):
    assert measure("self_checks", *events) == expected


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ([said("agent", "Done.")], None),
        ([call("a"), call("delegate", "failed")], 0),
        ([call("a") | {"parallel": True}, call("b") | {"parallel": True}, call("c"), call("d")], 0.5),
        ([call("a"), call("delegate"), call("b") | {"agent": "helper"}, call("c")], 0.5),
    ],
)
def test_parallel_rate(events, expected):
    assert measure("parallel_rate", *events) == expected


@pytest.mark.parametrize("files", [{}, {"events.jsonl": [{"type": "run", "format": 1, "complete": False}, call("a")]}])
def test_without_a_whole_transcript_every_measure_is_unknown(files):
    report = judge(CONTRACT, {"run.yaml": "optimal_calls: 1", **files})
    assert set(report.agency.values()) == {None}
    assert report.verdict == "undecided"


def test_the_reports_repeat_rate_compares_outputs_that_no_clause_reads():
    outputs = ["cannot find the module named alpha", "timed out waiting for a database lock"]
    events = [shell("make", exit=1) | {"output": output} for output in outputs]
    assert judge("policy p budget { calls 9 }", {"events.jsonl": events}).agency["repeat_rate"] == 0
