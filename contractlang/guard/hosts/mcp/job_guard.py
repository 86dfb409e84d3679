"""The proxy's calls in the contract's current job, which the person may amend, end or replace at any time."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from contractlang.engine.contracts.loading import load_checks
from contractlang.guard.context import Context, context_of
from contractlang.guard.hosts.job_choice import delegated_job
from contractlang.guard.hosts.job_turnover import start_by_the_guard, turn_to_start
from contractlang.guard.objections import Ruling, cause_of, failure
from contractlang.guard.session import Session
from contractlang.model.checks import Program
from contractlang.model.errors import ContractError
from contractlang.model.events import Call, CallStatus
from contractlang.model.values import Unknown
from contractlang.recording.store.jobs import Job, contract_place, current_job, stamper
from contractlang.tools.calls import make_call

_NAMES_A_SERVER = re.compile(r'^[^#\n]*?"(mcp__[^"\n]*)"', re.MULTILINE)


class GuardedCall(NamedTuple):
    call: Call
    name: str
    folder: Path | None
    """That of the job that it is recorded in, if it is."""


class JobGuard:
    """Once it is made it never raises: a call that cannot be judged or recorded is refused.

    With a `server`, its tools are named as agents name them, `mcp__SERVER__TOOL`.
    """

    def __init__(
        self, contract: str, params: Mapping[str, Any], server: str | None, tell: Callable[[str], None]
    ) -> None:
        self._contract, self._params, self._tell = contract_place(contract), params, tell
        self._prefix = f"mcp__{server}__" if server else ""
        self._id = f"mcp {os.urandom(8).hex()}"
        self._open: dict[Path, tuple[Context, Session]] = {}
        self._stamp: object = None
        self._job = self._open_job()
        self._take_stamp = stamper(self._job)

    def before(self, tool: str, arguments: dict[str, Any], can_ask: bool) -> tuple[GuardedCall, Ruling]:
        # A server chooses its tools' names and annotations, so neither says what kind they are.
        call, name = make_call(0, self._prefix + tool, arguments, None, kind="other"), os.urandom(8).hex()
        try:
            folder = self._follow()
            context, session = self._open[folder]
            if blocked := context.journal.blocked_note:
                reason = f"contractlang refused this call. {blocked}\nOnce that is mended, they run `contract start`."
                return GuardedCall(call, name, None), Ruling("deny", reason)
            return GuardedCall(call, name, folder), session.before(call.replaced(), name, can_ask)
        except Exception as error:
            return GuardedCall(call, name, None), self._failure(error)

    def grant(self, guarded: GuardedCall) -> Ruling | None:
        """`None` if another job has begun since the question, which must judge the call for itself."""
        try:
            if (folder := self._follow()) == guarded.folder:
                return self._open[folder][1].grant(guarded.name)
            ruling = None
        except Exception as error:
            ruling = self._failure(error)
        self.withdraw(guarded, "rule")
        return ruling

    def withdraw(self, guarded: GuardedCall, by: Literal["person", "rule"]) -> None:
        self._record(guarded, guarded.call.replaced(recorded_status="denied", denied_by=by))

    def after(self, guarded: GuardedCall, status: CallStatus, output: str | Unknown) -> None:
        self._record(guarded, guarded.call.replaced(recorded_status=status, output=output))

    def close(self) -> None:
        for context, _ in self._open.values():
            context.journal.close()

    def _record(self, guarded: GuardedCall, ended: Call) -> None:
        assert guarded.folder
        try:
            self._open[guarded.folder][1].after(ended, guarded.name)
        except Exception as error:
            self._tell(f"how a call of `{ended.tool}` ended could not be recorded: {cause_of(error)}")

    def _failure(self, error: Exception) -> Ruling:
        self._tell(f"the guard failed: {cause_of(error)}")
        return failure(error)

    def _follow(self) -> Path:
        """The folder of the job as it stands now."""
        if (stamp := self._take_stamp()) != self._stamp:
            self._job = self._open_job()
            self._stamp, self._take_stamp = stamp, stamper(self._job)
        return self._job.folder

    def _open_job(self) -> Job:
        job = self._current() or self._start()
        earlier = self._open.get(job.folder)
        if earlier is None or earlier[0].job != job:
            self._need_no_server_name(job.texts)
            context = context_of(job)
            if context.program.parts:
                context.journal.close()
                raise _no_parts(context.program)
            self._open[job.folder] = context, Session(context, self._id, asks_each_time=True)
            if earlier:
                earlier[0].journal.close()
            else:
                self._tell(f"guarding the job `{job.name}`, recorded in {job.folder}")
            if any(context.journal.is_open.values()):
                self._tell("hooks guard this job too, so a call that both see counts twice; use only one of them")
        return job

    def _current(self) -> Job | None:
        job = delegated_job(self._contract) or current_job(self._contract)
        return None if job is None or job.ended else job

    def _start(self) -> Job:
        with turn_to_start(self._contract):
            if job := self._current():
                return job
            program = load_checks(self._contract)
            self._need_no_server_name(program.files)
            if program.parts:
                raise _no_parts(program)
            job, notes = start_by_the_guard(program, self._params)
        self._tell("; ".join([f"started `{job.name}`", *notes]))
        return job

    def _need_no_server_name(self, texts: Mapping[str, str]) -> None:
        """A rule about one server's tool would let every call of it through."""
        for path, text in texts.items() if not self._prefix else ():
            if named := _NAMES_A_SERVER.search(text):
                advice = "say what the client calls this server, with `--name SERVER`"
                raise ContractError(f"{path}: `{named[1]}` names a tool by its server", help=advice)


def _no_parts(program: Program) -> ContractError:
    first, advice = program.delegations[0], "guard this job with hooks, or give the subagent a proxy of its own"
    message = f"{first.path}:{first.line}: the proxy cannot apply `delegate`, since it is not told whose a call is"
    return ContractError(message, help=advice)
