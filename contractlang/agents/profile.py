"""What a profile says of an agent."""

from collections.abc import Mapping
from typing import Any

from contractlang.model.tool_rows import CallKind, Tool
from contractlang.model.tuples import NamedTuple

Reply = dict[str, Any]
SENT_BACK = "contractlang sends you back"
ASKS_YOU = "contractlang asks you"


class Layout(NamedTuple):
    """How an agent's settings hold a hook."""

    is_grouped: bool = True
    """Whether an event lists groups, each with its own `hooks`."""
    preamble: Mapping[str, Any] = {}
    """What the file needs beside `hooks`."""
    time_limit: str = "timeout"
    ticks_a_second: int = 1
    extras: Mapping[str, Mapping[str, Any]] = {}
    """More fields for the hook of a moment. Only a call may fail closed: a stop would hold the agent for ever."""


class Hooks(NamedTuple):
    """How an agent speaks to its hooks."""

    events: Mapping[str, str]
    """The guard's own name for each event that it hooks."""
    replies: Mapping[str, Reply]
    """For `brief`, `refuse`, `ask` and `send_back`. Their texts have places for `{text}`, `{tool}` and `{event}`.

    Some need `no_objection`, as they take silence for a failure. A `note` for the person is a line of its own, in
    place of `systemMessage`, and is empty where nothing shows one.
    """
    layout: Layout = Layout()
    fields: Mapping[str, tuple[str | int, ...]] = {}
    """The way to a value of its input, for each of Claude Code's fields that it may leave out or empty."""
    logged_tools: Mapping[str, str] = {}
    """The log's name for a tool that hooks know by another. A key may add an argument that tells two apart."""
    interruptions: Mapping[str, tuple[str, ...]] = {}
    """The values of a field that show a stop not to be the agent's choice."""
    guest_of: Mapping[str, str] = {}
    """Each agent whose hooks it runs too, and a field by which its input differs from that agent's."""
    unanswered_events: tuple[str, ...] = ()
    """Those before a call whose result no hook is told. Nothing would show the person's answer to a question."""
    project_variable: str | None = None
    asks_in_modes: tuple[str, ...] = ()
    """The permission modes in which it waits for the person's answer. In others a question passes for an approval."""
    asks_at_a_terminal_with: str | None = None
    """It can ask in an interactive session that has this environment variable."""
    refusal_holds_a_stop: bool = False
    first_step: str | None = None
    """What the person must do before new hooks run."""
    start_may_lag: bool = False
    """The hooks of a session's start and of its first prompt run side by side."""

    def asks_in(self, payload: Mapping[str, Any]) -> bool:
        is_answered = payload.get("hook_event_name") not in self.unanswered_events
        return is_answered and (payload.get("permission_mode") or "default") in self.asks_in_modes

    def reply(self, kind: str, text: str, payload: Mapping[str, Any] = {}) -> Reply:
        tool, event = payload.get("tool_name", "a tool"), payload.get("hook_event_name") or "PreToolUse"

        def filled(shape: Reply) -> Reply:
            return {
                name: filled(part) if isinstance(part, dict) else part.format(text=text, tool=tool, event=event)
                for name, part in shape.items()
            }

        return filled(self.replies[kind])


class Profile(NamedTuple):
    name: str
    """Its readers are in the folder of this name in `evidence/transcripts`."""
    title: str
    home: str
    """Its own folder, in the person's home."""
    moved_home: str = ""
    """Where that folder is when the environment variable that opens this path is set."""
    logs: tuple[str, ...] = ()
    """Globs of its sessions' logs, in its own folder."""
    notes: tuple[str, ...] = ()
    """The folders in its own folder where it keeps plans and memories."""
    settings: tuple[str, ...] = ()
    """The project's files that may hold hooks. The guard is installed in the first."""
    hook_switch: str | None = None
    """A file of the project that can switch off the hooks of this agent alone."""
    saved_permissions: Mapping[str, tuple[str, str]] = {}
    """The section and the key under which it saves what the person permits, by the JSON file of the project."""
    hooks: Hooks = Hooks({}, {})
    tools: Mapping[str, Tool] = {}
    own_kinds: Mapping[str, CallKind] = {}
    """For its tools whose names may mean anything in another agent's log."""
