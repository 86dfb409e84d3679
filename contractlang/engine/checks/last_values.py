"""What a check leaves for the editor: its report, and a preview of each `let` and piece of evidence.

Nothing is executed, asked or judged for a preview.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NoReturn, cast

from contractlang.engine.checks.checking import Checked
from contractlang.model.checks import Node
from contractlang.model.errors import ContractError
from contractlang.model.events import Transcript
from contractlang.model.observations import Change, Reading, Request, RunFacts, Side
from contractlang.model.records import Suite
from contractlang.model.report import Preview
from contractlang.model.values import Unknown
from contractlang.recording.store.last_reports import save_last_report
from contractlang.reports.value_previews import preview
from contractlang.verdict.expressions.evaluator import Evaluator
from contractlang.verdict.rules.checkpoints import consenting_replies

_MOST_ITEMS = 500
_SIDES: tuple[Side, Side] = ("after", "before")


def save_last_check(contract: str, checked: Checked) -> None:
    save_last_report(contract, checked.evaluator.program, checked.report, _previews(checked.evaluator))


def _previews(evaluator: Evaluator) -> list[Preview]:
    program, found = evaluator.program, []
    names = [Node("source", value=key) for key in program.sources] + [Node("let", value=key) for key in program.lets]
    spare = Evaluator(program, cast(Any, _AtHand(evaluator)), evaluator.given, cast(Any, _Absent()), consenting_replies)
    # A policy's name can be pointed at only where the contract uses it.
    for node in (node for node in names if node.value.rpartition(":")[2] in program.files[program.path]):
        # No verdict may fail for a preview's sake.
        with suppress(_NotAtHandError, ContractError, OSError, RecursionError):
            values = _seen(evaluator, node)
            if not values and node.op == "let":
                values = {"after": spare.value(node)}
            found += [preview(value, program, node, side) for side, value in values.items()]
    return found


def _seen(evaluator: Evaluator, node: Node) -> dict[Side, Any]:
    key = node.value
    if node.op == "let":
        return {side: evaluator.lets[key, side] for side in _SIDES if (key, side) in evaluator.lets}
    readings = evaluator.state.readings
    return {side: readings[key, side].value for side in _SIDES if (key, side) in readings}


class _NotAtHandError(Exception):
    pass


class _Absent:
    def __getattr__(self, name: str) -> NoReturn:
        raise _NotAtHandError


class _AtHand(_Absent):
    """Evidence for a `let` that no clause asked for: only what the check has read anyway, if that is small."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator

    def facts(self) -> RunFacts:
        return self._evaluator.evidence.facts()

    def transcript(self) -> Transcript | Unknown:
        transcript = self._evaluator.evidence.transcript()
        _insist_on_little(() if isinstance(transcript, Unknown) else list(transcript.events[: _MOST_ITEMS + 1]))
        return transcript

    def changes(self) -> list[Change] | Unknown:
        _insist_on_little(changes := self._evaluator.evidence.changes())
        return changes

    def fringe_changes(self, globs: Sequence[str], for_allow: bool) -> list[Change]:
        if globs:
            raise _NotAtHandError  # It would search folders that the check has passed over.
        _insist_on_little(changes := self._evaluator.evidence.fringe_changes(globs, for_allow))
        return changes

    def read(self, request: Request, side: Side) -> Reading:
        state = self._evaluator.state
        key = next((key for key, at in state.readings if at == side and state.request(key, side) == request), None)
        if key is None:
            raise _NotAtHandError
        value = state.readings[key, side].value
        _insist_on_little(value.cases if isinstance(value, Suite) else value)
        # What the run did to a suite is found by running it again.
        return Reading(
            replace(value, changes=value.changes and cast(Any, _Absent())) if type(value) is Suite else value
        )


def _insist_on_little(value: Any) -> None:
    """A table counts by its rows, and a text by the hundred characters."""
    pending, size = [value], 0
    for each in pending:
        size += len(each) // 100 if isinstance(each, str) else len(each) if isinstance(each, list | dict) else 0
        if size > _MOST_ITEMS:
            raise _NotAtHandError
        pending += each.values() if isinstance(each, dict) else each if type(each) is list else ()
