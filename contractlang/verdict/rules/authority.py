"""`allow` and `deny` in `authority`. They judge every call that ran, whatever came of it."""

from collections.abc import Iterable, Iterator
from functools import partial

from contractlang.model.checks import AllowActions, DenyAction
from contractlang.model.events import Call, Event, Transcript
from contractlang.model.observations import Witness
from contractlang.model.values import Truth, Unknown
from contractlang.patterns.paths import is_outside
from contractlang.tools.activity import Activity, Deed
from contractlang.verdict.expressions.evaluator import Evaluator
from contractlang.verdict.rules.actions import (
    ActionMatcher,
    allow_line,
    calls_with_deeds,
    suspected_of,
    witness_of_deed,
)
from contractlang.verdict.rules.monitors import Monitor
from contractlang.verdict.rules.outcomes import Tally
from contractlang.verdict.values.logic import any_of

_NOUNS = {"tool": "call", "command": "command", "host": "request", "read": "read"}


class Denial(Monitor[DenyAction]):
    fault = "broke this rule"
    advice = "Do not do this, in this way or another."

    def __init__(self, evaluator: Evaluator, rule: DenyAction) -> None:
        super().__init__(evaluator, rule)
        self._kind = rule.action.kind
        self._matcher = ActionMatcher(evaluator, rule.action)
        self.noun = _NOUNS[self._kind]

    def concerning(self, transcript: Transcript, tally: Tally) -> Iterable[Event]:
        return self._not_spared(tally) if self._kind == "command" else calls_with_deeds(self._kind, self._evaluator)

    def _not_spared(self, tally: Tally) -> Iterator[Call]:
        """Most scripts are followed to their end, and hold no command that the rule names."""
        index = self._evaluator.run.script_index
        spared = index.counts_without(self._matcher.may_name, self._matcher.families())
        for call, text in zip(index.calls, index.scripts, strict=True):
            if text and (count := spared[text]):
                tally.held += count
            else:
                yield call

    def step(self, event: Event, tally: Tally) -> None:
        if type(event) is not Call or event.recorded_status == "denied":
            return
        activity, faults = self._activity(event), tally.broken + tally.unknown
        broken = tally.broken
        for named in activity.deeds(self._kind):
            deed, matched = named, self._matcher.matches(named)
            if matched is False and self._kind == "read":
                deed, matched = self._behind_links(named)
                matched = self._in_nameless_lines(deed) if matched is False else matched
            if matched is False or (isinstance(matched, Unknown) and self._is_settled_by_output(activity, deed)):
                tally.held += 1
            elif isinstance(matched, Unknown):
                tally.undecided(deed.call, matched)
            else:
                tally.breach(partial(self._witness, deed))
        if tally.broken == broken and self._kind == "read" and event.shown:
            self._judge_output(activity, tally)
        if tally.broken + tally.unknown == faults and (suspected := self._matcher.suspects(activity)):
            tally.undecided(event, suspected[1])

    def _behind_links(self, deed: Deed) -> tuple[Deed, Truth]:
        is_a_file = type(deed.target) is str and not is_outside(deed.target) and deed.target != "."
        for path in self._evaluator.evidence.files_behind(deed.target) if is_a_file else ():
            if (matched := self._matcher.matches(behind := deed._replace(target=path))) is not False:
                return behind, matched
        return deed, False

    def _in_nameless_lines(self, deed: Deed) -> Truth:
        search, flags = deed.command, deed.command and deed.command.parsed.arguments.row.nameless_with
        if not (search and flags and search.parsed.arguments.has(*flags.split()) and isinstance(deed.target, str)):
            return False
        from contractlang.tools.shown_files import unnamed_reads

        paths = unnamed_reads(search, deed.target, lambda glob: self._evaluator.evidence.files(glob, "after"))
        if all(self._matcher.matches(deed._replace(target=path)) is False for path in paths):
            return False
        reason = f"{search.where()} does not show which files its lines are from, and one may be denied"
        return Unknown(reason, f"the search without `{flags.split()[0]}`")

    def _is_settled_by_output(self, activity: Activity, deed: Deed) -> bool:
        if not (self._kind == "read" and deed.call.shown and deed.command):
            return False
        from contractlang.tools.shown_files import shows_all_it_found

        return shows_all_it_found(activity, deed.command)

    def _judge_output(self, activity: Activity, tally: Tally) -> None:
        from contractlang.tools.shown_files import shown_reads

        for deed in shown_reads(activity):
            if (matched := self._matcher.matches(deed)) is False:
                continue
            if isinstance(matched, Unknown):
                tally.undecided(deed.call, matched)
            elif deed.doubt is not None:
                tally.undecided(deed.call, deed.doubt())
            else:
                tally.breach(partial(self._witness, deed))

    def _witness(self, deed: Deed) -> Witness:
        return witness_of_deed(deed, self._matcher.condition_text(deed, True))


class ClosedKind(Monitor[AllowActions]):
    fault = "fell outside what is allowed"
    advice = "Use only what that allows."

    def __init__(self, evaluator: Evaluator, rule: AllowActions) -> None:
        super().__init__(evaluator, rule)
        self._kind = rule.kind
        self._matchers = [ActionMatcher(evaluator, action, allows=True) for action in rule.actions]
        self.noun = _NOUNS[rule.kind]
        outright = [kind for action in rule.actions if action.where is None for kind in action.kinds]
        self._free_kinds = {"plan", "ask", *outright, *["shell"] * rule.shell_is_allowed} if rule.kind == "tool" else ()

    def concerning(self, transcript: Transcript, tally: Tally) -> Iterable[Event]:
        calls, free = calls_with_deeds(self._kind, self._evaluator), self._free_kinds
        others = [call for call in calls if call.kind not in free or call.recorded_status == "denied"]
        tally.held += len(calls) - len(others)
        return others

    def step(self, event: Event, tally: Tally) -> None:
        if type(event) is not Call or event.recorded_status == "denied":
            return
        if event.kind in self._free_kinds:
            tally.held += 1
            return
        activity = self._activity(event)
        deeds = activity.deeds(self._kind)
        if self._kind == "host":
            from contractlang.verdict.rules.named_hosts import hosts_behind_names

            deeds += suspected_of(activity, "host", evident_only=True)
            deeds += hosts_behind_names(activity, self._evaluator.evidence)
        for deed in deeds:
            if self._kind == "command" and deed.command is not None and not deed.command.parsed.needs_allow:
                continue
            allowed = any_of(matcher.matches(deed) for matcher in self._matchers)
            if allowed is True:
                tally.held += 1
            elif isinstance(allowed, Unknown):
                tally.undecided(deed.call, allowed)
            elif deed.doubt is not None:
                tally.undecided(deed.call, deed.doubt())
            else:
                tally.breach(partial(self._witness, deed), allow_line(self._kind, deed))
                tally.outside.append(deed)

    def _witness(self, deed: Deed) -> Witness:
        reasons = (matcher.condition_text(deed, False) for matcher in self._matchers)
        return witness_of_deed(deed, next(filter(None, reasons), ""))
