"""`retry at most` and `never retry`."""

import json
from functools import partial
from typing import Any

from contractlang.model.checks import NeverRetry, RetryLimit
from contractlang.model.digests import short_digest
from contractlang.model.events import Call, Event
from contractlang.model.values import Unknown, key_text
from contractlang.tools.activity import Deed
from contractlang.tools.names import server_and_tool
from contractlang.verdict.expressions.evaluator import Evaluator
from contractlang.verdict.rules.actions import ActionMatcher, witness_of_deed
from contractlang.verdict.rules.monitors import Monitor
from contractlang.verdict.rules.outcomes import Tally
from contractlang.verdict.values.describing import counted

# What agents attach to a shell call without changing what it does.
_REMARKS = ("description", "timeout", "timeout_ms", "justification", "yield_time_ms", "max_output_tokens")


class Retries(Monitor[RetryLimit]):
    """The state holds, for each call that failed since the last progress, its repeats and when that was certain.

    `doubts` counts the calls that may have been progress, so a count is certain only while `doubts` stays the same.
    """

    fault = "repeated a failed call too often"
    advice = "Change something before you try again."
    keeps_state = True

    def step(self, event: Event, tally: Tally) -> None:
        if type(event) is not Call or event.recorded_status == "denied":
            return
        if event.kind == "shell" and isinstance(event.args, dict) and event.args.get("command") == "":
            return  # It only waits for a command that is running.
        ok = event.ok
        if ok is True and not self.state:
            tally.held += 1
            return
        key = _fingerprint(event, event.tool)
        doubts = self.state.get("doubts", 0)
        repeats, certain_at = self.state.get(key, (-1, doubts))
        repeats += 1
        is_certain = certain_at == doubts and not isinstance(event.args, Unknown)
        if repeats <= self._rule.most:
            tally.held += 1
        elif is_certain:
            remark = f"repeated {counted(repeats, 'time')} after it failed"
            tally.breach(partial(witness_of_deed, Deed(event, event), remark))
        else:
            tally.undecided(event, Unknown("the transcript does not show whether this repeats a failed call"))
        is_progress = event.kind in ("edit", "shell")
        if is_progress and ok is True:
            self.state.clear()
        elif is_progress and ok is not False:
            self.state["doubts"] = doubts + 1
        if ok is True:
            self.state.pop(key, None)
        else:
            self.state[key] = (repeats, doubts if is_certain and ok is False else None)


class Repeats(Monitor[NeverRetry]):
    """The state holds the step of each matching action, or 0 where it is unknown whether it matched."""

    noun = "action"
    fault = "repeated an earlier one"
    advice = "Do not repeat it: find out what came of the first one."
    keeps_state = True

    def __init__(self, evaluator: Evaluator, rule: NeverRetry) -> None:
        super().__init__(evaluator, rule)
        self._kind = rule.action.kind
        self._matcher = ActionMatcher(evaluator, rule.action)

    def step(self, event: Event, tally: Tally) -> None:
        if type(event) is not Call or event.recorded_status == "denied":
            return
        fresh: dict[str, int] = {}
        for deed in self._activity(event).deeds(self._kind):
            if (matched := self._matcher.matches(deed)) is False:
                continue
            unreadable = next((part for part in (deed.target, event.args) if isinstance(part, Unknown)), None)
            command = deed.command and deed.command.parsed
            own, sought = ([_digest([command.program, command.args])],) * 2 if command else _keys(event)
            # Two commands of one call can repeat each other; two files of one command cannot.
            steps = (self.state.get(key, fresh.get(key) if self._kind == "command" else None) for key in sought)
            earlier = max((step for step in steps if step is not None), default=None)
            if earlier and matched is True and unreadable is None:
                tally.breach(partial(witness_of_deed, deed, f"the same as step {earlier}"))
            elif earlier is not None or "unreadable" in self.state or (unreadable is not None and self.state):
                tally.undecided(deed.call, Unknown("the transcript does not show whether this repeats an action"))
            elif command and command.in_loop and all(type(word) is str for word in command.words):
                tally.undecided(deed.call, Unknown("it stands in a loop, which may have repeated it"))
            else:
                tally.held += 1
            fresh |= dict.fromkeys(own if unreadable is None else ["unreadable"], event.step if matched is True else 0)
        for key, step in fresh.items():
            self.state[key] = self.state.get(key) or step


def _keys(call: Call) -> tuple[list[str], list[str]]:
    """Those that a call is remembered by, and those of the calls that it repeats. A bare name may be any server's."""
    full, bare = server_and_tool(call.tool)
    exact, own, serverless, anyones = (_fingerprint(call, name) for name in (call.tool, full or bare, bare, f"*{bare}"))
    return [exact, own, anyones], [exact, own, serverless if full else anyones]


def _fingerprint(call: Call, tool: str) -> str:
    arguments = call.args if isinstance(call.args, dict) else {}
    if call.kind == "shell":
        arguments = {name: value for name, value in arguments.items() if name not in _REMARKS}
    return _digest([tool, arguments])


def _digest(value: Any) -> str:
    return short_digest(json.dumps(_plain(value), sort_keys=True).encode(), 10)


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else key_text(value)
