from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from contractlang.stats.samples import CheckName, Sample
from contractlang.stats.summing import summarise
from contractlang.stats.wording import percent, span

PROGRAM = SimpleNamespace(name="job", version=None, digest="sha256:0")
VERDICTS = {"a": "accepted", "r": "rejected", "u": "undecided", "x": "unreadable"}


def runs(outcomes, system="agent", task="t", **fields):
    return [Sample(f"run{n}", system, task, VERDICTS[outcome], **fields) for n, outcome in enumerate(outcomes)]


def only_system(samples, min_rate=None):
    [system] = summarise(PROGRAM, samples, min_rate).systems
    return system


@given(st.text("arux", min_size=1, max_size=12), st.sampled_from("ux"))
def test_a_run_that_was_not_judged_counts_like_a_rejected_one(outcomes, extra):
    before, after, rejected = (only_system(runs(outcomes + more), 0.3) for more in ("", extra, "r"))
    assert (after.rate, after.interval, after.pass_k) == (rejected.rate, rejected.interval, rejected.pass_k)
    assert after.gate.lower_bound <= before.gate.lower_bound
    assert after.runs == after.accepted + after.rejected + after.undecided + after.unreadable


@pytest.mark.parametrize(
    ("outcomes", "result", "more", "more_at_this_rate"),
    [("a" * 73, "met", 0, 0), ("a" * 72, "unsettled", 1, 1), ("a" * 72 + "u", "unsettled", 37, 66)],
)
def test_the_gate_is_on_the_lower_bound(outcomes, result, more, more_at_this_rate):
    gate = only_system(runs(outcomes), 0.95).gate
    assert (gate.result, gate.more_runs, gate.more_runs_at_this_rate) == (result, more, more_at_this_rate)


def test_every_system_must_meet_the_gate():
    stats = summarise(PROGRAM, runs("a" * 30, "good") + runs("rrrrra", "poor"), 0.8)
    assert [system.gate.result for system in stats.systems] == ["met", "missed"]
    assert not stats.passes_gate


def test_an_unreadable_run_of_no_known_system_counts_against_all():
    stray = runs("x", None, None, is_stray=True)
    assert only_system(runs("aaa") + stray).rate == 0.75
    two = runs("a" * 73, "one") + runs("a" * 200, "two")
    assert summarise(PROGRAM, two, 0.95).passes_gate
    stats = summarise(PROGRAM, two + stray, 0.95)
    assert [system.gate and system.gate.result for system in stats.systems] == ["unsettled", "met", None]
    assert "a rate may be too high" in stats.warnings[0]
    assert not summarise(PROGRAM, stray, 0.5).passes_gate


def test_an_unreadable_log_of_many_runs_shuts_the_gate():
    assert only_system(runs("a" * 500) + runs("x", may_hide_runs=True), 0.5).gate.result == "unsettled"


def test_pass_k_ends_with_the_task_that_has_fewest_trials():
    stats = summarise(PROGRAM, runs("aaaa", task="10") + runs("ar", task="9"))
    assert stats.systems[0].pass_k == [0.75, 0.5]
    assert [(task.task, task.pass_k) for task in stats.systems[0].tasks] == [("9", [0.5, 0]), ("10", [1] * 4)]
    assert "task `9` has only 2 trials" in stats.warnings[0]


def test_an_unknown_cost_is_not_zero():
    known = runs("a", figures={"cost": 2.0}) + runs("r", figures={"cost": 4.0})
    assert only_system(known).usage["cost"].total == 6
    usage = only_system(known + runs("a")).usage
    assert (usage["cost"].known, usage["cost"].mean, usage["cost"].total) == (2, 3, None)
    assert (usage["time"].known, usage["time"].median) == (0, None)


def test_planned_help_is_told_from_rescue():
    def helped(*kinds, saw_all=True):
        return runs("a", interventions=tuple((kind, 1) for kind in kinds), saw_all_interventions=saw_all)

    samples = helped() + helped("checkpoint") + helped("gate", "takeover") + helped("checkpoint", "unclassified")
    help = only_system(samples + helped(saw_all=False) + helped("corrective", saw_all=False)).help
    assert (help.unaided, help.planned, help.rescued, help.unclassified, help.unknown) == (1, 1, 2, 1, 1)
    assert (help.accepted_after_rescue, help.interventions["checkpoint"]) == (2, 2)


def test_checks_are_ranked_by_how_often_they_fail():
    levels = {"fine": "require", "liked": "prefer", "rare": "require", "often": "require"}
    checks = tuple(CheckName("accept", label, level, "job.contract", 1) for label, level in levels.items())
    samples = runs("rrrr", checks=checks, results=("held", "broken", "unknown", "broken"))
    samples += [Sample("last", "agent", "t", "rejected", checks=checks, results=("held", "broken", "broken", "held"))]
    assert [(check.label, check.broken, check.examples) for check in only_system(samples).checks] == [
        ("often", 4, ["run0", "run1", "run2"]),
        ("rare", 1, ["last", "run0", "run1"]),
        ("liked", 5, ["run0", "run1", "run2"]),
        ("fine", 0, []),
    ]


def test_measures_are_means_over_the_runs_that_have_them():
    samples = runs("a", figures={"calls": 4, "parallel_rate": 0.5}) + runs("a", figures={"calls": 0}) + runs("x")
    agency = only_system(samples).agency
    assert (agency.parallel_rate, agency.parallel_runs, agency.milestones) == (0.5, 0.5, None)
    assert (agency.known["parallel_rate"], agency.known["parallel_runs"]) == (1, 2)


def test_the_collaboration_gain_compares_only_tasks_that_were_tried_both_ways():
    delegated, alone = {"subagents": 2, "time": 10}, {"subagents": 0, "time": 30}
    others = runs("rrrr", task="other", figures=delegated) + runs("r", task=None, figures=delegated)
    others += runs("a", task=None, figures=alone) + runs("u")
    assert only_system(others).agency.collaboration_gain.rate is None
    gain = only_system(runs("aa", figures=delegated) + runs("ar", figures=alone) + others).agency.collaboration_gain
    assert (gain.rate.difference, gain.rate.tasks, gain.rate.delegated, gain.rate.alone) == (0.5, 1, 2, 2)
    assert gain.rate.interval[0] < 0
    assert gain.time.difference == -20


def test_rounding_never_flatters():
    assert [percent(share) for share in (0, 0.0001, 0.42, 0.9999, 1)] == ["0%", "<0.1%", "42%", ">99.9%", "100%"]
    assert span((0.94999, 0.99901)) == "94.9% to 100%"


def test_an_unreadable_run_of_no_known_task_is_no_task_of_its_own():
    stray = runs("x", task=None)
    assert only_system(runs("aaa") + stray).pass_k == pytest.approx([0.75, 0.5, 0.25, 0])
    stats = summarise(PROGRAM, runs("aa", task="one") + runs("ar", task="two") + stray)
    assert (stats.systems[0].rate, stats.systems[0].pass_k) == (0.6, [0.75, 0.5])
    assert stats.warnings == ["pass^k of `agent` leaves out 1 unreadable run of no known task, so it may be too high"]
