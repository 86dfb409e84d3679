"""What happened in a run, whatever format recorded it."""

import unicodedata
from collections.abc import Sequence
from enum import StrEnum
from typing import Any, Literal, Self, get_args

from contractlang.model.tool_rows import CallKind
from contractlang.model.values import OneOf, Record, Truth, Unknown

MAIN_AGENT = "main"
CallStatus = Literal["ok", "failed", "denied", "unanswered"]
TOOL_KINDS: tuple[CallKind, ...] = tuple(kind for kind in get_args(CallKind) if kind != "other")
CALL_STATUSES: tuple[CallStatus, ...] = get_args(CallStatus)
INTERVENTION_KINDS = ("checkpoint", "clarification", "gate", "escalation", "corrective", "takeover", "unclassified")
TOKEN_KINDS = ("input", "output", "cache_read", "cache_write", "cache_write_1h")
EVERYTHING = frozenset({"calls", "messages", "approvals"})


class Gap(StrEnum):
    """The kinds of gap that decisions hang on. Each equals the text that it is stored as, so none may be reworded."""

    NO_EVENTS = "it has no events"
    ONLY_RESULT = "it holds only the run's result, without the steps"


class _Fields:
    """Stands in for `dataclasses`, whose import would make the guard a fifth slower before every call."""

    __slots__: tuple[str, ...] = ()

    def fields(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__slots__}

    def replaced(self, **changes: Any) -> Self:
        return type(self)(**self.fields() | changes)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.fields()})"


class Call(_Fields, Record):
    __slots__ = (
        "agent",
        "agent_id",
        "args",
        "confirmed",
        "cwd",
        "denied_by",
        "exit",
        "kind",
        "output",
        "parallel",
        "paths",
        "recorded_status",
        "shown",
        "step",
        "time",
        "tool",
    )
    record_name = "call"

    def __init__(
        self,
        step: int,
        tool: str,
        kind: CallKind,
        args: dict[str, Any] | Unknown,
        recorded_status: CallStatus = "ok",
        output: str | Unknown = "",
        paths: list[str] | None = None,
        agent: str = MAIN_AGENT,
        time: str | None = None,
        exit: int | None = None,
        confirmed: bool = True,
        denied_by: str = "person",
        cwd: str | None = None,
        parallel: bool = False,
        agent_id: str | None = None,
        shown: Sequence[str] = (),
    ) -> None:
        self.step = step
        self.tool = tool
        self.kind = kind
        self.args = args
        """As the agent passed them, but a shell call's script is also under `command`, and a web call's under `url`."""
        self.recorded_status = recorded_status
        self.output = output
        self.shown = tuple(shown)
        """For a search, the names that the lines of its output begin with. They are kept where the output is not."""
        self.paths = [] if paths is None else paths
        """The files read or edited: from the workspace root when inside it, else absolute or starting `../`."""
        self.agent = agent
        self.agent_id = agent_id
        """Tells apart the subagents of one type."""
        self.time = time
        self.exit = exit
        self.confirmed = confirmed
        """False when the call was answered, but its format does not show whether it succeeded."""
        self.denied_by = denied_by
        """For a denied call: "person", or "rule" when a hook or a permission setting refused it."""
        self.cwd = cwd
        """Where a shell call ran, or a search that names no folder. Written like `paths`; `None` means the root."""
        self.parallel = parallel
        """Issued together with another call."""

    @property
    def ran(self) -> bool:
        return self.recorded_status != "denied"

    @property
    def status(self) -> str | Unknown:
        if self.recorded_status == "ok" and not self.confirmed:
            reason = f"the transcript does not show whether step {self.step} succeeded"
            return OneOf(("ok", "failed"), reason, "not_in_transcript")
        return self.recorded_status

    @property
    def ok(self) -> Truth:
        if self.recorded_status == "unanswered":
            return Unknown(f"the call at step {self.step} has no recorded result")
        status = self.status
        return status if isinstance(status, Unknown) else status == "ok"

    def where(self) -> str:
        agent = "" if self.agent == MAIN_AGENT else f" by {self.agent}"
        return f"step {self.step} {self.tool}{agent}"


class Message(_Fields, Record):
    """Text from an agent, or from a real person. Readers leave out what a harness injected."""

    __slots__ = ("agent", "agent_id", "role", "step", "text", "time")
    record_name = "message"

    def __init__(
        self,
        step: int,
        role: str,
        text: str,
        agent: str = MAIN_AGENT,
        time: str | None = None,
        agent_id: str | None = None,
    ) -> None:
        self.step = step
        self.role = role
        """Either "user" or "agent"."""
        self.text = unicodedata.normalize("NFC", text)
        self.agent, self.agent_id = agent, agent_id
        self.time = time

    def where(self) -> str:
        return f"step {self.step} {self.role} message"


class Approval(_Fields):
    """A person's decision at a checkpoint. An approved plan is the checkpoint "plan"."""

    __slots__ = ("agent", "agent_id", "checkpoint", "granted", "step", "time")

    def __init__(
        self,
        step: int,
        checkpoint: str,
        granted: bool,
        agent: str = MAIN_AGENT,
        time: str | None = None,
        agent_id: str | None = None,
    ) -> None:
        self.step = step
        self.checkpoint = checkpoint
        self.granted = granted
        self.agent, self.agent_id = agent, agent_id
        self.time = time


class Intervention(_Fields, Record):
    """A person stepping in. An interrupt is "corrective" with no text, and takes in the message after it."""

    __slots__ = ("agent", "kind", "step", "text", "time")
    record_name = "intervention"

    def __init__(self, step: int, kind: str, text: str = "", agent: str = MAIN_AGENT, time: str | None = None) -> None:
        self.step = step
        self.kind = kind
        self.text = text
        self.agent = agent
        self.time = time

    def where(self) -> str:
        return f"step {self.step} ({self.kind})"


class Usage(_Fields):
    """An amount to add to the run's total. Tokens leave out cache reads."""

    __slots__ = ("agent", "agent_id", "cost", "counts", "model", "partial", "step", "time", "tokens")

    def __init__(
        self,
        step: int,
        tokens: int | None = None,
        cost: Any = None,
        agent: str = MAIN_AGENT,
        time: str | None = None,
        agent_id: str | None = None,
        model: str | None = None,
        counts: dict[str, int] | None = None,
        partial: bool = False,
    ) -> None:
        self.step = step
        self.tokens = tokens
        self.cost = cost
        """Dollars, as `int` or `Decimal`. Beside `counts` it is an estimate."""
        self.agent, self.agent_id = agent, agent_id
        self.time = time
        self.model = model
        self.counts = counts
        """Where the source tells no cost: the tokens of one request, each under one of `TOKEN_KINDS`."""
        self.partial = partial
        """More was spent than the source tells."""


Event = Call | Message | Approval | Intervention | Usage


class Transcript(_Fields):
    """A run's events. INVARIANT: `events[i].step == i + 1`, except in what a part sees, which skips steps."""

    __slots__ = ("events", "format", "gaps", "records", "root")

    def __init__(
        self,
        events: list[Event],
        records: frozenset[str] = EVERYTHING,
        gaps: tuple[str, ...] = (),
        root: str | None = None,
        format: str = "events",
    ) -> None:
        self.events = events
        self.records = records
        """What the source records at all. Only there does an absent event prove that nothing happened."""
        self.gaps = gaps
        """Why it is incomplete, each a `Gap` or another phrase such as "its last line is cut short"."""
        self.root = root
        """The absolute path of the workspace on the agent's machine."""
        self.format = format

    def doubt(self, *needed: str) -> Unknown | None:
        """Why these kinds of event may be missing, if they may."""
        if self.gaps:
            return not_in_transcript(f"is incomplete: {self.gaps[0]}", "the whole transcript")
        for kind in needed:
            if kind not in self.records:
                lack = not_in_transcript(f"does not record {kind}", f"a transcript that records {kind}")
                return lack if self.records else Unknown(lack.reason, lack.need, "no_transcript")
        return None


def type_launched(args: Any) -> str | None:
    """The type of subagent that a call's arguments ask for."""
    named = (
        map(args.get, ("subagent_type", "subagentType", "agent_type", "agent_name")) if isinstance(args, dict) else ()
    )
    return next((type for type in named if type and isinstance(type, str)), None)


def not_in_transcript(lack: str, need: str | None = None) -> Unknown:
    return Unknown(f"the transcript {lack}", need, "not_in_transcript")
