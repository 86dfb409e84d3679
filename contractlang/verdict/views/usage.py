"""What a run used."""

from decimal import Decimal

from contractlang.model.events import MAIN_AGENT, Approval, Call, Event, Intervention, Transcript, Usage
from contractlang.model.values import Record, Unknown
from contractlang.verdict.values.arithmetic import DECIMAL, seconds_between
from contractlang.verdict.values.conversions import Number
from contractlang.verdict.values.dates import parse_date
from contractlang.verdict.views.interventions import is_answered_question, is_from_the_person, is_refused_by_the_person

FIGURES = ("calls", "tokens", "cost", "time", "subagents")


class Meter:
    """Running totals. `state` is plain JSON, so that the guard can resume it."""

    def __init__(self, state: dict[str, object] | None = None) -> None:
        self.calls = self.delegations = 0
        self.tokens: int | None = None
        self.cost: Number | None = None
        self.is_partial = self.is_estimate = False
        self.unpriced: str | None = None
        """A model whose tokens have no cost."""
        self.time: Number | None = None
        self.agents: list[str] = []
        self.agent_ids: list[str] = []
        self.latest_time: str | None = None
        self.follows_the_untimed = False
        self.awaits_a_person = False
        self.follows_a_call = False
        for name, value in (state or {}).items():
            setattr(self, name, Decimal(value) if name in ("cost", "time") and isinstance(value, str) else value)

    @property
    def state(self) -> dict[str, object]:
        return {name: str(value) if isinstance(value, Decimal) else value for name, value in vars(self).items()}

    @property
    def subagents(self) -> int:
        return max(self.delegations, len(self.agents), len(self.agent_ids))

    def step(self, event: Event) -> None:
        if type(event) is Call:
            if event.recorded_status != "denied":
                self.calls += 1
                self.delegations += event.kind == "delegate" and event.recorded_status != "failed"
        elif type(event) is Usage:
            if event.tokens is not None:
                self.tokens = (self.tokens or 0) + event.tokens
            if event.cost is not None:
                self.cost = DECIMAL.add(self.cost or 0, event.cost)
                self.is_estimate |= bool(event.counts)
            elif event.counts:
                self.unpriced = event.model or self.unpriced or ""
            self.is_partial |= event.partial
        if event.agent != MAIN_AGENT:
            self._note_subagent(event.agent, getattr(event, "agent_id", None))
        if event.time is not None:
            self._advance_clock(event, event.time)
        else:
            self.follows_the_untimed = True

    def _note_subagent(self, kind: str, identity: str | None) -> None:
        """Not every event of a subagent has its id, so types and ids are counted apart."""
        if kind not in self.agents:
            self.agents.append(kind)
        if identity and identity not in self.agent_ids:
            self.agent_ids.append(identity)

    def _advance_clock(self, event: Event, time: str) -> None:
        now = parse_date(time)
        if isinstance(now, Unknown):
            self.follows_the_untimed = True
            return
        before = parse_date(self.latest_time) if self.latest_time else None
        if before is not None and not isinstance(before, Unknown):
            gap = max(seconds_between(before, now), Decimal(0))
            # With untimed events between, some of the gap was work, so none of it is left out.
            was_waiting = not self.follows_the_untimed and (self.awaits_a_person or self._ends_a_wait(event))
            self.time = DECIMAL.add(self.time or 0, 0 if was_waiting else gap)
            time = time if gap else self.latest_time or time
        self.latest_time, self.follows_the_untimed = time, False
        if type(event) is not Usage:
            self.awaits_a_person = is_answered_question(event) or is_refused_by_the_person(event)
            self.follows_a_call = type(event) is Call
        elif self.time and before != now:
            self.awaits_a_person = False

    def _ends_a_wait(self, event: Event) -> bool:
        if isinstance(event, Intervention):
            return not (event.kind == "corrective" and self.follows_a_call)  # An interrupt ends work, not a wait.
        return isinstance(event, Approval) or is_from_the_person(event)


class UsageRecord(Record):
    """`usage`. From an incomplete transcript a figure is only a lower bound."""

    record_name = "usage"

    def __init__(self, transcript: Transcript) -> None:
        self._transcript = transcript
        self._meter = Meter()
        step = self._meter.step
        for event in transcript.events:
            step(event)
        self.cost_is_estimated = self._meter.is_estimate

    def __getattr__(self, figure: str) -> Number | Unknown:
        if figure not in FIGURES:
            raise AttributeError(figure)
        least, doubt = self.at_least(figure)
        return least if doubt is None else doubt

    def at_least(self, figure: str) -> tuple[Number, Unknown | None]:
        """The amount that was seen, and why there may have been more."""
        seen: Number | None = getattr(self._meter, figure)
        if figure == "cost" and (unpriced := self._meter.unpriced) is not None:
            reason = f"no price is known for `{unpriced}`" if unpriced else "the transcript does not record cost"
            return seen or 0, Unknown(reason, "a transcript that records cost, or a newer genai-prices package")
        if figure in ("tokens", "cost") and self._meter.is_partial:
            return seen or 0, Unknown("the transcript does not record all that was spent", "the whole transcript")
        if seen is None:
            events = "two events with a `time`" if figure == "time" else f"`usage` events with `{figure}`"
            return 0, Unknown(
                f"the transcript does not record {figure}", f"a transcript with {events}", "not_in_transcript"
            )
        return seen, self._transcript.doubt("calls") if figure in ("calls", "subagents") else self._transcript.doubt()
