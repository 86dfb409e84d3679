"""What every reader shares: steps, pairing results with calls, subagents' places, usage and gaps."""

from collections.abc import Container, Hashable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import TYPE_CHECKING, Any, TypeVar

from contractlang.evidence.transcripts import limits
from contractlang.evidence.transcripts.decoding import PastLimitError, check_nesting, object_in, text_of
from contractlang.evidence.transcripts.options import Options, seconds_at
from contractlang.evidence.transcripts.signs import holds_a_call, reports_a_failure
from contractlang.evidence.transcripts.tokens import fresh_tokens
from contractlang.model.events import MAIN_AGENT, Approval, Call, Event, Intervention, Message, Transcript, Usage
from contractlang.model.tool_rows import CallKind
from contractlang.tools.calls import UNKNOWN_ARGS, UNKNOWN_OUTPUT, composed, make_call, place_under
from contractlang.tools.outputs import names_shown

if TYPE_CHECKING:
    from contractlang.evidence.transcripts.source import Source

UNKNOWN_RECORDS = "it has records of an unknown kind"

_E = TypeVar("_E", bound=Event)
_MOST_IN_A_BATCH = 256


class Builder:
    """A reader sets the time (`at`), `agent`, `agent_id` and `cwd` as it goes, and each event takes them from here."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.root = options.root
        self.agent = MAIN_AGENT
        self.agent_id: str | None = None
        self.cwd: str | None = None
        self.worktree: str | None = None
        """A checkout that the agent moved into, whose files stand for the workspace's."""
        self.time: str | None = None
        # An event sorts by its thread's clock, then by its position under the call that launched its thread.
        self._places: dict[Event, tuple[float, tuple[int, ...]]] = {}
        self._clock = float("-inf")
        self._launch: tuple[int, ...] = ()
        self._count = self._depth = 0
        self._waiting: dict[Hashable, list[Call]] = {}
        self._batches: dict[Hashable, Call] = {}
        self._totals: dict[Hashable, tuple[int, int | Decimal]] = {}
        self._gaps: list[str] = []
        self._just_refused = False

    def at(self, time: Any) -> None:
        seconds = seconds_at(time)
        self.time = None if seconds is None else time
        self._clock = self._clock if seconds is None else max(self._clock, seconds)

    def in_folder(self, cwd: Any) -> None:
        """The first folder that a log names is its workspace root, also for the calls before."""
        if isinstance(cwd, str) and cwd:
            if not self.root:
                self.root = cwd
                place_under(cwd, self._places)
            self.cwd = cwd

    @contextmanager
    def subagent(
        self, agent: str, agent_id: Any, launch: Call | None, source: "Source | None" = None
    ) -> Iterator[None]:
        """For a subagent that is logged apart. Its events go where their times put them, but after `launch`."""
        if self._depth >= limits.SUBAGENT_DEPTH:
            raise PastLimitError(f"its subagents are nested deeper than the limit of {limits.SUBAGENT_DEPTH} levels")
        outer = self.agent, self.agent_id, self.cwd, self.time, self._clock, self._launch, self._depth
        self.agent, self._depth = "subagent" if agent == MAIN_AGENT else agent, self._depth + 1
        self.agent_id = str(agent_id or f"{agent}-{self._count}")
        self._clock, self._launch = self._places[launch] if launch else (float("-inf"), ())
        yield
        if source and source.path and (source.is_cut or source.is_torn):
            self.gap(f"{'a' if source.is_torn else 'the last'} line of `{source.path.name}` is cut short")
        self.agent, self.agent_id, self.cwd, self.time, self._clock, self._launch, self._depth = outer

    def person_says(self, text: str) -> Message | None:
        """Only for what a real person wrote. What a subagent is told comes from another agent, and is left out."""
        return self._message("user", text) if self.agent == MAIN_AGENT else None

    def agent_says(self, text: str) -> Message | None:
        return self._message("agent", text) if text.strip() else None

    def call(
        self, key: Hashable, tool: Any, args: Any, *, batch: Hashable = None, kind: CallKind | None = None
    ) -> Call:
        """A requested call, unanswered so far. `args` is an object or its JSON text; one `batch` ran in parallel."""
        if not isinstance(tool, str) or not tool:
            self.gap("one of its calls names no tool")
            tool = "unknown"
        known = {} if args == "" else object_in(args)
        check_nesting(known or {})
        call = make_call(0, tool, UNKNOWN_ARGS if known is None else known, self.worktree or self.root, self.cwd, kind)
        if self.worktree and self.root:
            place_under(self.root, [call])
        call.recorded_status = "unanswered"
        self._waiting.setdefault(key, []).append(call)
        if batch is not None and (first := self._batches.setdefault(batch, call)) is not call:
            first.parallel = call.parallel = True
        self._just_refused = False
        return self._add(call)

    def revise(self, call: Call, args: dict[str, Any], kind: CallKind | None = None) -> None:
        """The arguments that a call really ran with, where they are not those of its request."""
        check_nesting(args)
        actual = make_call(0, call.tool, args, root=self.root, cwd=self.cwd, kind=kind)
        call.kind, call.args, call.paths, call.cwd = actual.kind, actual.args, actual.paths, actual.cwd

    def take(self, key: Hashable) -> Call | None:
        """The call that a result belongs to. Ids get reused, so it is the latest unanswered one."""
        waiting = self._waiting.get(key)
        if not waiting:
            if waiting is None:
                self.gap("it has a result whose call is missing")
            return None
        # Calls that were issued together under one id are answered in order.
        first = len(waiting) - 1
        while (
            first > max(0, len(waiting) - _MOST_IN_A_BATCH) and waiting[first].parallel and waiting[first - 1].parallel
        ):
            first -= 1
        return waiting.pop(first)

    def answer(self, call: Call, output: str | None, *, failed: bool | None = None, exit: int | None = None) -> None:
        """`failed` is the format's error flag, or `None` where it has none. An `output` of `None` is unknown."""
        output = None if output is None else text_of(output)
        if failed is None and exit is not None:
            failed = exit != 0
        call.exit, call.shown = exit, names_shown(call, output)
        call.recorded_status = "failed" if failed else "ok"
        call.confirmed = failed is not None or not (call.kind == "shell" or reports_a_failure(output or "", call.kind))
        if call.kind == "ask" and output is not None:
            call.output = "" if failed else _reply_in(output)
        else:
            # A subagent's result may hold its handoff.
            is_kept = output is not None and (self.options.outputs or failed or call.kind == "delegate")
            call.output = composed(output) if is_kept else UNKNOWN_OUTPUT

    def deny(self, call: Call, output: str | None, *, by: str) -> None:
        self.answer(call, output, failed=True)
        call.recorded_status, call.denied_by = "denied", by
        self._just_refused = self._just_refused or by == "person"

    def approval(self, checkpoint: str, granted: bool) -> None:
        self._add(Approval(0, checkpoint, granted))

    def interrupt(self) -> None:
        """One that comes with a refusal is part of it, and a subagent's is an echo of the main agent's."""
        if self.agent == MAIN_AGENT and not self._just_refused:
            self._add(Intervention(0, "corrective"))
            self._just_refused = True

    def takeover(self, command: str) -> None:
        self._add(Intervention(0, "takeover", text_of(command)))

    def usage(self, tokens: int | None, cost: int | Decimal | None = None) -> Usage:
        return self._add(Usage(0, tokens, cost))

    def spend(self, counts: dict[str, int], model: Any, cost: Any = None, usage: Usage | None = None) -> Usage:
        """One request's tokens, by which its cost can be estimated. With `usage`, they correct an earlier count."""
        usage = usage or self.usage(None)
        usage.tokens, usage.cost = fresh_tokens(counts), cost
        if cost is None:
            usage.counts = {kind: count for kind, count in counts.items() if count} or None
            usage.model = model if usage.counts and model and isinstance(model, str) else None
        return usage

    def unknown_usage(self) -> None:
        """Something spent an amount that is not told, so the rest must not pass for the total."""
        self.usage(None).partial = True

    def running_total(self, key: Hashable, tokens: int | None, cost: int | Decimal | None = None) -> None:
        """Adds the growth since the last total of this `key`. A total that fell has started again from zero."""
        old_tokens, old_cost = self._totals.get(key, (0, 0))
        if (tokens is not None and tokens < old_tokens) or (cost is not None and cost < old_cost):
            old_tokens, old_cost = 0, 0
        new = (old_tokens if tokens is None else tokens, old_cost if cost is None else cost)
        if (tokens is not None or cost is not None) and new != self._totals.get(key):
            self.usage(None if tokens is None else tokens - old_tokens, None if cost is None else cost - old_cost)
        self._totals[key] = new

    def gap(self, reason: str, *, about: Event | None = None) -> None:
        if reason not in self._gaps and not self.options.is_too_early(about.time if about else self.time):
            self._gaps.append(reason)

    def unclaimed(self, record: Any) -> None:
        """For a record, or a part of one, that the reader does not know. Vendors add harmless ones often."""
        if holds_a_call(record):
            self.gap(UNKNOWN_RECORDS)

    def unclaimed_message(self, record: dict[str, Any], is_harmless: bool = False) -> None:
        """For one among messages. Unless its role `is_harmless`, its words may be the person's or the agent's."""
        if not is_harmless and isinstance(record.get("content") or record.get("parts"), str | list):
            self.gap(UNKNOWN_RECORDS)
        else:
            self.unclaimed(record)

    def note_unlogged_subagents(self, logged: Container[Call] = ()) -> None:
        for event in self._places:
            if isinstance(event, Call) and event.kind == "delegate" and event.ran and event not in logged:
                self.gap(f"the calls of the subagent that `{event.tool}` started are missing", about=event)

    def drop(self, event: Event | None) -> None:
        if event is not None:
            self._places.pop(event, None)

    def finish(self, format: str, records: set[str], *, may_lack_prompt: bool = False) -> Transcript:
        """With `may_lack_prompt`, an empty message stands in for the prompt if a later one would be taken for it."""
        events = sorted(self._places, key=self._places.__getitem__)
        if may_lack_prompt:
            turns = [event for event in events if isinstance(event, Call | Message)]
            by_person = [isinstance(event, Message) and event.role == "user" for event in turns]
            if any(by_person) and not by_person[0]:
                events.insert(0, Message(0, "user", ""))
        return Transcript(self.options.kept(events), frozenset(records), tuple(self._gaps), self.root, format)

    def _message(self, role: str, text: str) -> Message:
        self._just_refused = False
        return self._add(Message(0, role, text_of(text)))

    def _add(self, event: _E) -> _E:
        event.agent, event.time = self.agent, self.time
        if isinstance(event, Call | Message | Usage | Approval) and self.agent != MAIN_AGENT:
            event.agent_id = str(self.agent_id) if self.agent_id else None
        self._count += 1
        self._places[event] = (self._clock, (*self._launch, self._count))
        return event


def _reply_in(output: str) -> str:
    """The person's words alone: a structured answer also repeats the questions, as its keys."""
    structured = object_in(output)
    return "\n".join(_texts_in(structured["answers"])) if structured and "answers" in structured else output


def _texts_in(value: Any) -> list[str]:
    if isinstance(value, dict):
        value = [inner for key, inner in value.items() if key != "question"]
    if isinstance(value, list):
        return [text for inner in value for text in _texts_in(inner)]
    return [value] if isinstance(value, str) else []
