"""The checker's rules over calls, resumed from the journal. To judge a call, its step is taken and taken back."""

from collections.abc import Iterator, Sequence

from contractlang.guard.context import Context, EvidenceSoFar
from contractlang.guard.objections import Objection
from contractlang.model import checks
from contractlang.model.checks import Check, Checkpoint, Limit
from contractlang.model.events import EVERYTHING, Approval, Call, Event, Transcript
from contractlang.model.observations import Witness
from contractlang.model.titles import title_of_check
from contractlang.verdict.expressions.evaluator import Evaluator
from contractlang.verdict.rules.call_rules import MONITORS
from contractlang.verdict.rules.checkpoints import consenting_replies
from contractlang.verdict.rules.limits import judge_amount
from contractlang.verdict.rules.outcomes import Tally
from contractlang.verdict.views.usage import Meter

_WITH_A_STATE = tuple(rule for rule, monitor in MONITORS.items() if monitor.keeps_state)
ONE_ACTION_EACH = "One approval covers one action, so make a call for each."
_SAY_IT_PLAINLY = "Write the call plainly, without computed words, so that it can be judged."


class Rules:
    """For one event: `coming` is the call that is about to be judged."""

    def __init__(self, context: Context, coming: Call | None = None) -> None:
        self._context = context
        self._meter = context.journal.meter
        transcript = _transcript(context, coming)
        self.evaluator = Evaluator(
            context.program, EvidenceSoFar(context, transcript), context.given, consents=consenting_replies
        )

    def step(self, event: Event) -> None:
        numbered, meter = self._measure(event)
        self._meter.update(steps=numbered.step, state=meter.state)
        list(self._tallies(numbered, _WITH_A_STATE))

    def objections(self, call: Call, after: Sequence[Event] = ()) -> list[Objection]:
        """To the call, were it to follow the events so far and then those of `after`, which only some rules heed."""
        with self._context.journal.supposing():
            for event in after:
                self.step(event)
            numbered, meter = self._measure(call)
            tallies = self._tallies(call if call.step else numbered, _WITH_A_STATE if after else tuple(MONITORS))
            found = [objection for check, tally in tallies if (objection := objection_of(check, tally, self.evaluator))]
            return found + list(over_budget(self.evaluator, meter))

    def may_hinge_on(self, call: Call, more_calls: int) -> bool:
        """Whether so many more calls before it could change what is said of this one."""
        with self._context.journal.supposing():
            tallies = self._tallies(call, (Checkpoint, checks.NeverRetry))
            if any(each.held or each.broken or each.unknown for _, each in tallies):
                return True
        meter = Meter(self._meter.get("state"))
        meter.calls += more_calls + 1
        return any(over_budget(self.evaluator, meter))

    def with_approvals(self, call: Call, objections: Sequence[Objection]) -> list[Objection]:
        """Adds a breach where an approval would not do, since the call acts twice on it."""
        names = dict.fromkeys(each.checkpoint for each in objections if each.checkpoint)
        left = self.objections(call, [Approval(0, name, True) for name in names]) if names else []
        return [
            *objections,
            *(each._replace(kind="breach", advice=ONE_ACTION_EACH) for each in left if each.checkpoint),
        ]

    def spend_approvals(self, names: Sequence[str]) -> None:
        """The language leaves an approval standing after a call that failed, whatever the next one's arguments."""
        for place, check in enumerate(self._context.program.checks):
            if isinstance(check.rule, Checkpoint) and check.rule.name in names and not check.rule.once:
                self._context.journal.state_of_check(place).update(granted=False, why="an approval covers one call")

    def _measure(self, event: Event) -> tuple[Event, Meter]:
        meter = Meter(self._meter.get("state"))
        meter.step(event := event.replaced(step=self._meter.get("steps", 0) + 1))
        return event, meter

    def _tallies(self, event: Event, kinds: tuple[type, ...]) -> Iterator[tuple[Check, Tally]]:
        for place, check in enumerate(self._context.program.checks):
            if isinstance(check.rule, kinds):
                monitor = MONITORS[type(check.rule)](evaluator := self.evaluator.under(check.tools), check.rule)
                stored = self._context.journal.state_of_check(place)
                if monitor.state and not stored:
                    stored.update(monitor.state)
                monitor.state = stored
                monitor.step(evaluator.run.as_declared(event) if type(event) is Call else event, tally := Tally())
                yield check, tally


def over_budget(evaluator: Evaluator, meter: Meter) -> Iterator[Objection]:
    for check in evaluator.program.checks:
        if not isinstance(check.rule, Limit) or (used := getattr(meter, check.rule.figure)) is None:
            continue
        outcome = judge_amount(evaluator, check.rule, used, None)
        if outcome.result == "broken":
            advice = "The budget is spent: put your handoff in your last message, in a block tagged `handoff`."
            witness = Witness("with this call", outcome.message)
            yield Objection("breach", check.path, check.line, f"budget {{ {check.label} }}", [witness], advice)


def _transcript(context: Context, coming: Call | None) -> Transcript:
    """Its events are read only for a contract that needs them, since that takes longer with each call."""
    if not context.program.needs.history:
        return Transcript([], root=context.root)
    from contractlang.engine.jobs.journal_merge import transcript_of

    # A reply that the guard has not heard is no consent, so the call is refused rather than in doubt.
    transcript = transcript_of(context.journal.entries(), context.root).replaced(records=EVERYTHING)
    if coming:
        coming.step = len(transcript.events) + 1
        transcript.events.append(coming)
    return transcript


def objection_of(check: Check, tally: Tally, evaluator: Evaluator) -> Objection | None:
    if not tally.broken and not tally.unknown:
        return None
    title, rule = title_of_check(check, evaluator.program), check.rule
    place = check.path, check.line, title, tally.breaches or tally.doubts
    plainly = _SAY_IT_PLAINLY
    if tally.doubt is not None and tally.doubt.cause == "unfamiliar":
        plainly = f"If the call does no such thing, tell the person that judging it needs {tally.doubt.need}."
    if isinstance(rule, Checkpoint) and rule.reply is None:
        advice = f"Say in your handoff that `{rule.name}` awaits the person's approval."
        return Objection("checkpoint", *place, advice if tally.broken else plainly, rule.name)
    if tally.broken and isinstance(rule, checks.AllowActions):
        from contractlang.guard.widening import for_deeds

        amendments = for_deeds(rule, tally.outside, evaluator.under(check.tools))
        return Objection("breach", *place, MONITORS[type(rule)].advice, amendments=amendments)
    if tally.broken:
        return Objection("breach", *place, MONITORS[type(rule)].advice)
    # Not every agent tells its hooks whether a call failed. Its log does, so the check can decide.
    return None if isinstance(rule, checks.RetryLimit) else Objection("doubt", *place, plainly)
