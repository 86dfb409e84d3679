"""The subagents of a run: their events, and who launched each."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from contractlang.model.events import MAIN_AGENT, Call, Event, Message, Usage, type_launched

UNNAMED = "subagent"
"""The type that readers give where a log tells none."""


class Subagent:
    def __init__(self, type: str, id: str | None) -> None:
        self.type, self.id, self.name = type, id, type
        self.steps: set[int] = set()
        self.possible_steps: set[int] = set()
        """Of events that may as well be those of another of its type."""
        self.launch: Call | None = None
        self.launchers: set[Subagent | None] = set()
        """One of these is its parent, with `None` for the main agent. It is empty where no launch is recorded."""

    def is_excused_from(self, label: str, waived: Collection[str]) -> bool:
        """A waiver under the bare type covers each of that type, so it does not lapse when a second one starts."""
        return f"{self.name}: {label}" in waived or f"{self.type}: {label}" in waived


class Roster:
    def __init__(self, events: Iterable[Event]) -> None:
        self._by_type: dict[str, dict[str | None, Subagent]] = defaultdict(dict)
        self._launches: list[tuple[Call, Subagent | None]] = []
        self._unclaimed: dict[Call, Subagent | None] = {}
        self._contenders: dict[Call, set[Subagent | None]] = {}
        self.subagents: list[Subagent] = []
        """In the order of their first events."""
        events = [event for event in events if event.agent != MAIN_AGENT or _launches(event)]
        for event in events:
            if (id := getattr(event, "agent_id", None)) and id not in self._by_type[event.agent]:
                self._by_type[event.agent][id] = Subagent(event.agent, id)
        for event in events:
            owner = None if event.agent == MAIN_AGENT else self._add(event)
            if isinstance(event, Call) and _launches(event):
                self._launches.append((event, owner))
                self._unclaimed[event] = owner
        for subagent in self.subagents:
            self._tell_apart(subagent)

    @property
    def unlogged(self) -> list[Call]:
        """The launches that no subagent's events follow. One that failed may never have begun."""
        return [call for call in self._unclaimed if call.recorded_status != "failed"]

    def _add(self, event: Event) -> Subagent | None:
        alike = self._by_type[event.agent]
        if not alike:
            alike[None] = Subagent(event.agent, None)
        owner = alike.get(getattr(event, "agent_id", None)) or (next(iter(alike.values())) if len(alike) == 1 else None)
        if owner is None:
            for subagent in alike.values() if _is_work(event) else ():
                subagent.possible_steps.add(event.step)
            return None
        if not owner.steps:
            self.subagents.append(owner)
            self._find_launch(owner)
        owner.steps.add(event.step)
        return owner

    def _find_launch(self, subagent: Subagent) -> None:
        """One call may launch many, as a workflow does, so a launch that is claimed can still be the one."""
        for launches in (self._unclaimed.items(), self._launches):
            fitting = {call: by for call, by in launches if type_launched(call.args) == subagent.type}
            fitting = fitting or {call: by for call, by in launches if type_launched(call.args) is None}
            if fitting:
                break
        if naming := {call: by for call, by in fitting.items() if _names(call, subagent)}:
            fitting = naming
        subagent.launchers = set(fitting.values())
        first = min(fitting, key=lambda call: call.recorded_status == "failed", default=None)
        if first is not None and first in self._unclaimed:
            subagent.launch = first
            del self._unclaimed[first]
            # Had it been another's launch, this one would be left for the next subagent.
            self._contenders.update({call: subagent.launchers for call in fitting if call is not first})
            subagent.launchers |= self._contenders.get(first, set())

    def _tell_apart(self, subagent: Subagent) -> None:
        alike = [each for each in self.subagents if each.type == subagent.type]
        if len(alike) > 1:
            subagent.name = f"{subagent.type} #{alike.index(subagent) + 1}"
        elif subagent.id is None and (
            more := [call for call in self.unlogged if type_launched(call.args) == subagent.type]
        ):
            # Several were launched, and their events bear no ids.
            subagent.steps, subagent.possible_steps = set(), subagent.steps
            subagent.launchers |= {self._unclaimed.pop(call) for call in more}


def type_in(name: str) -> str:
    """Of a subagent's name, which bears a number if there are several of its type."""
    type, _, number = name.rpartition(" #")
    return type if type and number.isdigit() else name


def _launches(event: Event) -> bool:
    if not isinstance(event, Call) or event.kind != "delegate":
        return False
    return event.ran and not (isinstance(event.args, dict) and event.args.get("resume"))


def _names(launch: Call, subagent: Subagent) -> bool:
    """A result often names the subagent. A short id could stand in it by chance."""
    return subagent.id is not None and len(subagent.id) > 5 and subagent.id in str(launch.output)


def _is_work(event: Event) -> bool:
    return isinstance(event, Call | Message) or (
        isinstance(event, Usage) and (event.tokens, event.cost) != (None, None)
    )
