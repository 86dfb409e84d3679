"""Measures of how the agent worked. One that the run gives no ground for is unknown, never zero."""

import json
import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from itertools import pairwise, takewhile
from textwrap import dedent
from typing import Any, cast

from contractlang.model.events import MAIN_AGENT, Call
from contractlang.model.values import PartialList, Record, Truth, Unknown
from contractlang.patterns.shell import SimpleCommand, parse_script
from contractlang.patterns.shell.words import Computed, base_name
from contractlang.tools.activity import Activity
from contractlang.tools.catalogue import BUILT_IN, TOOLS, Catalogue
from contractlang.tools.commands import Command, script_text
from contractlang.tools.programs.kinds import verifies
from contractlang.verdict.values.arithmetic import DECIMAL

MEASURES = ("path_efficiency", "recovery_rate", "repeat_rate", "milestones", "self_checks", "parallel_rate")
_ALIKE = Decimal("0.7")
_PLAN_LISTS = ("todos", "plan", "items", "steps", "tasks", "task_list", "milestones")
_ADDING = frozenset(name for name, row in TOOLS.items() if row.manner == "adds")
_NO_PLAN = Unknown("the agent wrote no plan")

Measure = int | Decimal | Unknown
_Means = tuple[str, str | None]
"""A tool, and for a shell the program."""


class Agency(Record):
    record_name = "agency"

    def __init__(
        self,
        calls: list[Call],
        activity: Callable[[Call], Activity],
        catalogue: Catalogue,
        optimal_calls: int | None,
        evidence_scripts: Collection[str],
    ) -> None:
        self._calls = calls
        self._activity = activity
        self._catalogue = catalogue
        self._optimal_calls = optimal_calls
        self._evidence_scripts = evidence_scripts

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
        last_success: dict[_Means, int] = {}
        last_doubt: dict[_Means, tuple[int, Unknown]] = {}
        for call in self._calls if failures else ():
            for means, ok in _attempts(self._activity(call)) if call.recorded_status != "failed" else ():
                if isinstance(ok, Unknown):
                    last_doubt[means] = call.step, ok
                elif ok:
                    last_success[means] = call.step
        recovered = 0
        for call in failures:
            means = _what_failed(self._activity(call))
            if last_success.get(means, 0) > call.step:
                recovered += 1
            elif means in last_doubt and last_doubt[means][0] > call.step:
                return last_doubt[means][1]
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
        if not [call for call in self._calls if call.kind == "plan" or call.tool in _ADDING]:
            return _NO_PLAN
        own = [call for call in self._calls if call.agent == MAIN_AGENT and call.recorded_status != "failed"]
        for place, call in enumerate(own):
            if _adds_an_item(call):
                return sum(1 for _ in takewhile(_adds_an_item, own[place:]))
            if call.kind == "plan" and isinstance(call.args, Unknown):
                return call.args
            if call.kind == "plan" and isinstance(call.args, dict):
                # Other tools of this kind, such as `think`, hold lists that are no plan.
                names = (*_PLAN_LISTS, *call.args) if call.tool == "plan" else _PLAN_LISTS
                sizes = (_plan_size(call.args.get(name)) for name in names)
                if size := next(filter(None, sizes), None):
                    return size
        return _NO_PLAN

    @property
    def self_checks(self) -> Measure:
        evidence = [command for script in self._evidence_scripts for command in parse_script(script).commands]
        checks = [command for command in evidence if command.needs_allow]
        count = 0
        by_script: dict[str | None, int] = {}
        for call in [call for call in self._calls if call.kind == "shell"]:
            if (found := by_script.get(text := script_text(call))) is None:
                if isinstance(counted := self._checks_in(call, text, checks), Unknown):
                    return counted
                found = by_script[text] = counted
            count += found
        return count

    def _checks_in(self, call: Call, text: str | None, evidence: list[SimpleCommand]) -> int | Unknown:
        script = None if text is None else self._catalogue.script(text)
        commands: Sequence[SimpleCommand]
        if script and script.doubt is None:
            commands = script.commands
        elif isinstance(ran := self._activity(call).commands, PartialList):
            return ran.doubt
        else:
            commands = [each.parsed for each in ran]
        count = 0
        for place, command in enumerate(commands):
            if evidence and any(_is_run_of(command, check) for check in evidence):
                count += 1
            elif command.program is None:
                return cast(Unknown, self._activity(call).commands[place].kind)
            else:
                count += verifies(command, self._catalogue)
        return count

    @property
    def parallel_rate(self) -> Measure:
        shared = [
            call
            for call in self._calls
            if call.parallel
            or call.agent != MAIN_AGENT
            or (call.kind == "delegate" and call.recorded_status != "failed")
        ]
        return _share(len(shared), len(self._calls), "no call was made")


def _adds_an_item(call: Call) -> bool:
    return call.tool in _ADDING and BUILT_IN.tool(call.tool, call.args).manner == "adds"


def _share(part: int, whole: int, why_none: str) -> Measure:
    return DECIMAL.divide(part, whole) if whole else Unknown(why_none)


def _attempts(activity: Activity) -> list[tuple[_Means, Truth]]:
    """What a call used, and whether that worked: `pytest | tail` does not show it for pytest."""
    call, commands = activity.call, activity.commands
    return [(_program(command), command.ok) for command in commands] or [((call.tool, None), call.ok)]


def _what_failed(activity: Activity) -> _Means:
    """Of `mkdir out && make && echo done`, the last real program that the status rests on: make."""
    if not (commands := activity.commands):
        return activity.call.tool, None
    return _program(max(commands, key=lambda it: (it.parsed.needs_allow, bool(it.parsed.succeeded(True)), it.place)))


def _program(command: Command) -> _Means:
    """Behind a launcher, what it starts: `uv run ruff` does not make up for `uv run pytest`."""
    words = command.parsed.spellings[-1]
    return "shell", (base_name(words[0]) if words else None) or command.text


def _is_run_of(command: SimpleCommand, check: SimpleCommand) -> bool:
    """A computed word of the evidence command, such as `$REPORT`, stands for any word."""
    ran, wanted = command.spellings[-1], check.spellings[-1]
    if len(ran) != len(wanted) or (base_name(ran[0]) or ran[0]) != (base_name(wanted[0]) or wanted[0]):
        return False
    return all(isinstance(want, Computed) or word == want for word, want in zip(ran[1:], wanted[1:], strict=True))


def _words(call: Call) -> set[str]:
    parts = [call.tool, *(part for part in (call.args, call.output) if not isinstance(part, Unknown))]
    return set(re.findall(r"\w+", " ".join(map(_flat, parts)).casefold()))


def _flat(value: Any) -> str:
    if isinstance(value, dict | list):
        return " ".join(map(_flat, value.values() if isinstance(value, dict) else value))
    return str(value)


def _plan_size(plan: Any) -> int:
    if isinstance(plan, str):
        with suppress(ValueError, RecursionError):  # Models often send a list as its JSON text.
            if isinstance(listed := json.loads(plan), list):
                return len(listed)
        plan = dedent(plan)
        return len(re.findall(r"^\d+[.)] ", plan, re.MULTILINE) or re.findall(r"^[-*] ", plan, re.MULTILINE))
    return len(plan) if isinstance(plan, list) else 0
