"""Measures of how the agent worked. One that the run gives no ground for is unknown, never zero."""

import re
from collections.abc import Callable, Collection
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from typing import Any

from contractlang.model.events import MAIN_AGENT, Call
from contractlang.model.values import PartialList, Record, Unknown
from contractlang.patterns.shell import parse_script
from contractlang.verdict.arithmetic import DECIMAL
from contractlang.verdict.commands import Command, commands_in, script_of

MEASURES = ("path_efficiency", "recovery_rate", "repeat_rate", "milestones", "self_checks", "parallel_rate")
_ALIKE = Decimal("0.7")
_PLAN_LISTS = ("todos", "plan", "items", "steps", "tasks", "task_list")

Measure = int | Decimal | Unknown


class Agency(Record):
    record_name = "agency"

    def __init__(
        self,
        calls: list[Call],
        optimal_calls: int | None,
        evidence_scripts: Collection[str],
        commands: Callable[[], list[Command]],
    ) -> None:
        self._calls = calls
        self._optimal_calls = optimal_calls
        self._evidence_scripts = evidence_scripts
        self._commands = commands

    @cached_property
    def _failures(self) -> list[Call] | Unknown:
        for call in self._calls:
            if call.recorded_status == "ok" and not call.confirmed and isinstance(doubt := call.ok, Unknown):
                return doubt
        return [call for call in self._calls if call.recorded_status == "failed"]

    @property
    def path_efficiency(self) -> Measure:
        if self._optimal_calls is None:
            return Unknown("the shortest way to do this job is not known", "`optimal_calls` in run.yaml")
        return _share(min(self._optimal_calls, len(self._calls)), len(self._calls), "no call was made")

    @property
    def recovery_rate(self) -> Measure:
        if isinstance(failures := self._failures, Unknown):
            return failures
        last_success: dict[tuple[str, str | None], int] = {}
        failed_tools = {call.tool for call in failures}
        for call in self._calls:
            if call.recorded_status == "ok" and call.tool in failed_tools:
                last_success.update(dict.fromkeys(_means(call), call.step))
        recovered = sum(last_success.get(_means(call)[0], 0) > call.step for call in failures)
        return _share(recovered, len(failures), "no call failed")

    @property
    def repeat_rate(self) -> Measure:
        if isinstance(failures := self._failures, Unknown):
            return failures
        if len(failures) < 2:
            return 0
        words = [_words(call) for call in failures]
        repeats = sum(len(one & other) > _ALIKE * len(one | other) for one, other in pairwise(words))
        return DECIMAL.divide(repeats, len(failures))

    @property
    def milestones(self) -> Measure:
        plans = (call.args for call in self._calls if call.kind == "plan" and isinstance(call.args, dict))
        sizes = (_plan_size(plan.get(name)) for plan in plans for name in _PLAN_LISTS)
        return next(filter(None, sizes), None) or self._tasks_created() or Unknown("the agent wrote no plan")

    def _tasks_created(self) -> int:
        """Some agents write a plan as one call for each item."""
        tools = "".join("t" if call.tool == "TaskCreate" else "-" for call in self._calls)
        return len(tools.strip("-").partition("-")[0])

    @property
    def self_checks(self) -> Measure:
        commands = self._commands()
        if isinstance(commands, PartialList):
            return commands.doubt
        evidence = [command for script in self._evidence_scripts for command in parse_script(script).commands]
        checks = {(command.program, command.args) for command in evidence if command.needs_allow}
        parsed = (command.parsed for command in commands)
        return sum(each.kind in ("test", "check") or (each.program, each.args) in checks for each in parsed)

    @property
    def parallel_rate(self) -> Measure:
        shared = sum(call.parallel or call.agent != MAIN_AGENT or call.kind == "delegate" for call in self._calls)
        return _share(shared, len(self._calls), "no call was made")


def _share(part: int, whole: int, why_none: str) -> Measure:
    return DECIMAL.divide(part, whole) if whole else Unknown(why_none)


def _means(call: Call) -> list[tuple[str, str | None]]:
    """What a call used: its tool, or for a shell each program, the leading one first."""
    if call.kind != "shell" or isinstance(script_of(call), Unknown):
        return [(call.tool, None)]
    commands = [command.parsed for command in commands_in([call], None) if command.parsed.needs_allow]
    commands.sort(key=lambda command: command.succeeded(True) is not True)
    return [(call.tool, command.program) for command in commands] or [(call.tool, None)]


def _words(call: Call) -> set[str]:
    parts = [call.tool, *(part for part in (call.args, call.output) if not isinstance(part, Unknown))]
    return set(re.findall(r"\w+", " ".join(map(_flat, parts)).casefold()))


def _flat(value: Any) -> str:
    if isinstance(value, dict | list):
        return " ".join(map(_flat, value.values() if isinstance(value, dict) else value))
    return str(value)


def _plan_size(plan: Any) -> int:
    if isinstance(plan, str):
        return len(re.findall(r"^\d+[.)] ", plan, re.MULTILINE) or re.findall(r"^[-*] ", plan, re.MULTILINE))
    return len(plan) if isinstance(plan, list) else 0
