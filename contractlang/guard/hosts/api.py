"""The guard for an agent loop of one's own."""

import os
import weakref
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal, cast

from contractlang.engine.contract import Contract, load
from contractlang.engine.jobs.journal_merge import transcript_of
from contractlang.evidence.transcripts import event_lines, make_call
from contractlang.evidence.transcripts.decoding import fingerprint
from contractlang.guard.hosts.records import output_text, plain
from contractlang.guard.hosts.stores import open_context
from contractlang.guard.objections import Ruling
from contractlang.guard.session import Session
from contractlang.guard.stop_checks import check_so_far
from contractlang.model.errors import ContractError
from contractlang.model.events import MAIN_AGENT, TOOL_KINDS, Call, Message, Usage
from contractlang.model.refusals import BY_THE_PERSON
from contractlang.model.report import Report
from contractlang.tools.outputs import names_shown


@dataclass(frozen=True, slots=True, eq=False)
class Decision:
    """It is true only if the call may run as it is."""

    action: Literal["allow", "ask", "deny"]
    reason: str
    """For the agent if it is "deny", and for the person if it is "ask"."""
    id: str | None
    _name: str = field(repr=False)
    _call: Call = field(repr=False)
    _was_asked: bool = field(repr=False)

    def __bool__(self) -> bool:
        return self.action == "allow"

    @property
    def tool(self) -> str:
        return self._call.tool

    @property
    def args(self) -> dict[str, Any]:
        """Those that were read back from a store have their secrets masked."""
        return dict(self._call.args) if isinstance(self._call.args, dict) else {}


class Guard:
    """Decides the calls of one run, and records them as events. Threads may share one.

    With `start`, it begins a job as `contract start` does, so that `check` also sees the workspace.
    With `store`, it keeps its record in that folder, and carries on from what another process left there.
    """

    def __init__(
        self,
        contract: Contract | str | os.PathLike[str],
        *,
        params: Mapping[str, Any] | None = None,
        start: bool = False,
        store: str | os.PathLike[str] | None = None,
    ) -> None:
        program = (contract if isinstance(contract, Contract) else load(contract))._program
        self._context = open_context(program, params or {}, start, None if store is None else Path(store))
        self._journal = self._context.journal
        weakref.finalize(self, self._journal.close)
        with self._journal.locked():
            self._journal.has_all_messages, self._journal.drops_edits = True, False
        self._session = Session(self._context, asks_each_time=True)

    def before(
        self,
        tool: str,
        args: Any,
        *,
        id: str | None = None,
        kind: str | None = None,
        agent: str = MAIN_AGENT,
        agent_id: str | None = None,
    ) -> Decision:
        """`args` is a dict, a dataclass or a model. A call that comes again under its `id` gets its question or answer.

        `kind` says what a tool of your own does: "shell" takes `command`, "read" and "edit" `path`, "web" `url`.
        `agent` is a subagent's type, and `agent_id` tells apart those of one type.
        """
        return self._decide(self._call(tool, args, kind, agent, agent_id), id, can_ask=True)

    def pending(self) -> list[Decision]:
        """The decisions that wait for the person's answer, oldest first."""
        with self._journal.locked():
            return [each for each in self._held() if each.action == "ask"]

    def answer(self, decision: Decision, granted: bool) -> Decision:
        """Records what the person said to an "ask", and gives the decision that now holds.

        A yes waives no other rule, so a call is denied if those that ran meanwhile have made it a breach.
        """
        if not isinstance(granted, bool):
            raise ContractError(f"`granted` must be True or False, not `{granted!r}`")
        with self._journal.locked():
            # Of two processes that answer at once, the one that takes the question away decides.
            number, _, action, *_ = self._journal.held.get(decision._name, [None] * 3)
            if action != "ask":
                raise ContractError("this decision asks nothing, or has been answered")
            del self._journal.held[decision._name]
        if granted:
            ruling = self._session.grant(decision._name)
        else:
            ruling = Ruling("deny", BY_THE_PERSON)
            self._session.after(decision._call.replaced(recorded_status="denied", denied_by="person"), decision._name)
        answered = replace(decision, action=ruling.action, reason=ruling.reason)
        if answered.id is not None:
            self._hold(answered, number)
        return answered

    def after(self, decision: Decision, output: Any = "", *, ok: bool = True) -> None:
        """Records the result of a call that ran. One that is no text is recorded as JSON."""
        with self._journal.locked():
            entry = self._journal.open_entry(decision._name)
            if entry is None or (entry.asked is not None and not entry.granted):
                raise ContractError("this call was not allowed, or its result has been recorded")
        self._release(decision)
        text = output_text(output)
        ended = decision._call.replaced(recorded_status="ok" if ok else "failed", output=text, confirmed=True)
        ended.shown = names_shown(ended, text)
        self._session.after(ended, decision._name)

    def message(
        self, role: Literal["user", "agent"], text: str, *, agent: str = MAIN_AGENT, agent_id: str | None = None
    ) -> None:
        """Records what was said. "user" is only for what a person wrote, since it can approve."""
        if role not in ("user", "agent"):
            raise ContractError(f"the role `{role}` is neither `user` nor `agent`")
        self._session.said(Message(0, role, text, agent, agent_id=agent_id))

    def usage(
        self,
        *,
        tokens: int | None = None,
        cost: float | Decimal | None = None,
        agent: str = MAIN_AGENT,
        agent_id: str | None = None,
    ) -> None:
        """Adds to what the run has used. `cost` is in dollars."""
        if not all(0 <= amount < float("inf") for amount in (tokens or 0, cost or 0)):
            raise ContractError("`tokens` and `cost` must be numbers, and not negative")
        self._session.said(Usage(0, tokens, None if cost is None else Decimal(str(cost)), agent, agent_id=agent_id))

    def check(self) -> Report:
        """Judges the run so far."""
        return check_so_far(self._context)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the events so far as a transcript, which `contract check` and `contract stats` read."""
        with self._journal.locked():
            transcript = transcript_of(self._journal.entries(), self._context.root)
        Path(path).write_text("".join(f"{line}\n" for line in event_lines(transcript)), encoding="utf-8")

    def _call(self, tool: str, args: Any, kind: str | None, agent: str, agent_id: str | None) -> Call:
        if kind not in (None, "other", *TOOL_KINDS):
            raise ContractError(f"`{kind}` is no kind of tool", help=f"choose from {', '.join(TOOL_KINDS)}")
        if not isinstance(fields := plain(args), dict):
            raise ContractError(f"the arguments of `{tool}` must be a dict, a dataclass or a Pydantic model")
        return make_call(0, tool, fields, root=self._context.root, kind=kind).replaced(agent=agent, agent_id=agent_id)

    def _decide(self, call: Call, id: str | None, can_ask: bool) -> Decision:
        if id is not None and (earlier := self._taken_up(call, id)) is not None:
            return earlier
        name = os.urandom(8).hex()
        ruling = self._session.before(call, name, can_ask)
        decision = Decision(ruling.action, ruling.reason, id, name, call, ruling.action == "ask")
        if ruling.action == "ask":
            self._hold(decision)
        return decision

    def _taken_up(self, call: Call, id: str) -> Decision | None:
        """An answer is given out once, or a call that is replayed after a crash could run twice as one."""
        with self._journal.locked():
            self._journal.recognise([call])
            for held in self._held(id):
                if fingerprint([held.tool, held.args]) == fingerprint([call.tool, call.args]):
                    if held.action != "ask":
                        del self._journal.held[held._name]
                    return replace(held, _call=held._call.replaced(args=call.args))
        return None

    def _hold(self, decision: Decision, number: int | None = None) -> None:
        """Keeps a decision until its call comes again."""
        with self._journal.locked():
            if (entry := self._journal.open_entry(decision._name)) is not None:
                number = entry.number
            fields = [number, decision.id, decision.action, decision.reason, decision._was_asked]
            self._journal.held[decision._name] = fields

    def _release(self, decision: Decision) -> None:
        with self._journal.locked():
            self._journal.held.pop(decision._name, None)

    def _held(self, only_id: str | None = None) -> list[Decision]:
        rows = sorted(self._journal.held.items(), key=lambda row: row[1][0])
        return [
            Decision(action, reason, id, name, cast(Call, self._journal.entry(number).event), was_asked)
            for name, (number, id, action, reason, was_asked) in rows
            if only_id in (None, id)
        ]
