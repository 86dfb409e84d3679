"""What happened in a run, whatever format recorded it."""

from dataclasses import dataclass, field
from typing import Any

from contractlang.model.values import OneOf, Record, Truth, Unknown

MAIN_AGENT = "main"
TOOL_KINDS = ("read", "search", "edit", "shell", "web", "delegate", "plan", "ask")
CALL_STATUSES = ("ok", "failed", "denied", "unanswered")
INTERVENTION_KINDS = ("checkpoint", "clarification", "gate", "escalation", "corrective", "takeover", "unclassified")
EVERYTHING = frozenset({"calls", "messages", "approvals"})


@dataclass(slots=True, eq=False)
class Call(Record):
    record_name = "call"

    step: int
    tool: str
    kind: str
    """One of `TOOL_KINDS`, or "other"."""
    args: dict[str, Any] | Unknown
    """As the agent passed them, but a shell call's script is also under `command`, and a web call's under `url`."""
    recorded_status: str = "ok"
    output: str | Unknown = ""
    paths: list[str] = field(default_factory=list)
    """The files read or edited: from the workspace root when inside it, else absolute or starting `../`."""
    agent: str = MAIN_AGENT
    time: str | None = None
    exit: int | None = None
    confirmed: bool = True
    """False when the call was answered, but its format does not show whether it succeeded."""
    denied_by: str = "person"
    """For a denied call: "person", or "rule" when a hook or a permission setting refused it."""
    cwd: str | None = None
    """Where a shell call ran, or a search that names no folder. Written like `paths`; `None` means the root."""
    parallel: bool = False
    """Issued together with another call."""

    @property
    def ran(self) -> bool:
        return self.recorded_status != "denied"

    @property
    def status(self) -> str | Unknown:
        if self.recorded_status == "ok" and not self.confirmed:
            return OneOf(("ok", "failed"), f"the transcript does not show whether step {self.step} succeeded")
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


@dataclass(slots=True, eq=False)
class Message(Record):
    """Text from an agent, or from a real person. Readers leave out what a harness injected."""

    record_name = "message"

    step: int
    role: str
    """Either "user" or "agent"."""
    text: str
    agent: str = MAIN_AGENT
    time: str | None = None

    def where(self) -> str:
        return f"step {self.step} {self.role} message"


@dataclass(slots=True, eq=False)
class Approval:
    """A person's decision at a checkpoint. An approved plan is the checkpoint "plan"."""

    step: int
    checkpoint: str
    granted: bool
    agent: str = MAIN_AGENT
    time: str | None = None


@dataclass(slots=True, eq=False)
class Intervention(Record):
    """A person stepping in. An interrupt is "corrective" with no text, and takes in the message after it."""

    record_name = "intervention"

    step: int
    kind: str
    text: str = ""
    agent: str = MAIN_AGENT
    time: str | None = None

    def where(self) -> str:
        return f"step {self.step} ({self.kind})"


@dataclass(slots=True, eq=False)
class Usage:
    """An amount to add to the run's total. Tokens leave out cache reads."""

    step: int
    tokens: int | None = None
    cost: Any = None
    """Dollars, as `int` or `Decimal`."""
    agent: str = MAIN_AGENT
    time: str | None = None


Event = Call | Message | Approval | Intervention | Usage


@dataclass(slots=True, eq=False)
class Transcript:
    """A run's events. INVARIANT: `events[i].step == i + 1`."""

    events: list[Event]
    records: frozenset[str] = EVERYTHING
    """What the source records at all. Only there does an absent event prove that nothing happened."""
    gaps: tuple[str, ...] = ()
    """Why it is incomplete, each a phrase such as "its last line is cut short"."""
    root: str | None = None
    """The absolute path of the workspace on the agent's machine."""
    format: str = "events"

    def doubt(self, *needed: str) -> Unknown | None:
        """Why these kinds of event may be missing, if they may."""
        if self.gaps:
            return Unknown(f"the transcript is incomplete: {self.gaps[0]}", "the whole transcript")
        for kind in needed:
            if kind not in self.records:
                return Unknown(f"the transcript does not record {kind}", f"a transcript that records {kind}")
        return None
