"""What every adapter does between its framework and the guard."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from contractlang.guard.hosts.api import Decision, Guard
from contractlang.guard.hosts.records import output_text
from contractlang.model.events import MAIN_AGENT, Call

_RUNNING: ContextVar[tuple[Guard, Decision] | None] = ContextVar("running", default=None)


class Relay:
    def __init__(self, guard: Guard) -> None:
        self.guard = guard

    @property
    def _agent(self) -> tuple[str, str | None]:
        """An agent that runs inside a tool is a subagent. The tool gives its type, and the call its id."""
        if (running := _RUNNING.get()) is None or running[0] is not self.guard:
            return MAIN_AGENT, None
        return running[1].tool, running[1].id or running[1]._name

    def would_ask(self, tool: str, args: Any) -> bool:
        return self.guard._session.would_ask(self._call(tool, args))

    def decide(self, tool: str, args: Any, id: str | None, is_approved: bool = False, can_ask: bool = True) -> Decision:
        """`is_approved` if the framework has the person's yes to this call."""
        decision = self.guard._decide(self._call(tool, args), id, can_ask or is_approved)
        return self.answer(decision, True) if is_approved and decision.action == "ask" else decision

    def answer(self, decision: Decision, granted: bool) -> Decision:
        """The framework acts on it at once, so it is not kept for the call to come again."""
        answered = self.guard.answer(decision, granted)
        self.guard._release(answered)
        return answered

    @contextmanager
    def running(self, decision: Decision, *pauses: type[Exception]) -> Iterator[None]:
        """A call that raises has failed, unless it only `pauses`. A cancelled one may have run, and stays open."""
        token = _RUNNING.set((self.guard, decision))
        try:
            yield
        except pauses:
            self.guard._hold(decision)
            raise
        except Exception as error:
            self.guard.after(decision, f"{type(error).__name__}: {error}", ok=False)
            raise
        finally:
            _RUNNING.reset(token)

    def settle(self, results: Mapping[str | None, tuple[Any, bool]]) -> None:
        """By id, what the model is about to be told, and whether it is a success. No hook tells of a person's no."""
        with self.guard._journal.locked():
            answered = [(each, results[each.id]) for each in self.guard._held() if each.id in results]
        for decision, (output, ok) in answered:
            if decision:
                self.guard.after(decision, output, ok=ok)
            elif decision.action == "ask":
                self.answer(decision, False)

    def ran_elsewhere(self, tool: str, args: Any) -> None:
        """A call that the provider or a client runs cannot be refused, but the check must know of it."""
        self.guard._session.after(self._call(tool, args).replaced(recorded_status="unanswered"), "")

    def person_said(self, texts: Iterable[str]) -> None:
        """A subagent's prompt is a model's work, and must approve nothing."""
        for text in texts if self._agent[0] == MAIN_AGENT else ():
            self.guard.message("user", text)

    def agent_said(self, said: Any) -> None:
        """A subagent's words matter only where they may hold a part's handoff."""
        agent, agent_id = self._agent
        is_wanted = agent == MAIN_AGENT or self.guard._context.program.parts
        if is_wanted and said is not None and (text := output_text(said)).strip():
            self.guard.message("agent", text, agent=agent, agent_id=agent_id)

    def spent(self, given: int, cached: int, written: int) -> None:
        """A model that counts nothing leaves the total unknown."""
        if given or written:
            agent, agent_id = self._agent
            self.guard.usage(tokens=max(0, given - cached) + written, agent=agent, agent_id=agent_id)

    def _call(self, tool: str, args: Any) -> Call:
        return self.guard._call(tool, args, None, *self._agent)
