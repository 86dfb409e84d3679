"""What the type checker cannot hold."""

from dataclasses import fields
from typing import get_args

from contractlang.model.checks import CallRule
from contractlang.model.report import Finding
from contractlang.verdict.rules.call_rules import MONITORS
from contractlang.verdict.rules.outcomes import Outcome


def test_every_rule_over_calls_has_a_monitor_with_advice():
    assert {rule for rule, monitor in MONITORS.items() if monitor.advice} == set(get_args(CallRule))


def test_an_outcome_is_the_middle_of_a_finding():
    assert tuple(field.name for field in fields(Finding))[5:-3] == Outcome._fields
