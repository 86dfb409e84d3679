"""`contract hook AGENT`: an event on standard input, an answer on standard output, and always exit code 0."""

import _signal as signal  # type: ignore[import-not-found]  # `signal` adds only enums, which are slow to make.
import atexit
import json
import os
import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

from contractlang.agents import GUARDED
from contractlang.agents.profile import Hooks, Profile, Reply
from contractlang.guard.hosts.payloads import parsed, sender_of, translate

CALL_SECONDS = 600
"""For a decision on a call. It is long because the first one may have to start the job."""


def run_as_program(agent: str, arguments: Sequence[str]) -> NoReturn:
    sys.stdout.write(answer(agent, arguments, sys.stdin.buffer.read(), is_timed=True))
    sys.stdout.flush()
    # The agent is waiting, so of a tidy exit only the removal of scratch folders is done.
    atexit._run_exitfuncs()
    os._exit(0)


def answer(agent: str, arguments: Sequence[str], message: bytes, is_timed: bool = False) -> str:
    """Never raises: agents take a crash for consent to a call."""
    host, text = GUARDED[agent], message.decode(errors="replace").removeprefix("\ufeff")
    payload: dict[str, Any] = {}
    try:
        payload = parsed(text)
        profile = sender_of(payload, host)
        translate(payload, profile.hooks)
        moment = profile.hooks.events.get(payload["hook_event_name"])
        if is_timed and moment == "before":
            signal.signal(signal.SIGALRM, _give_up)
            signal.alarm(CALL_SECONDS)
        from contractlang.guard.hosts.hook_events import respond

        reply = respond(profile, host, moment, arguments, payload) if moment else {}
    except Exception as error:
        if not payload and (named := re.search(r'"hook_event_name"\s*:\s*"(\w+)"', text)):
            payload = {"hook_event_name": named[1]}
        profile = sender_of(payload, host)
        reply = _failure(profile, payload, error)
    return _written(profile.hooks, reply, payload.get("hook_event_name", ""))


def _written(hooks: Hooks, reply: Reply, event: str) -> str:
    lines = []
    if "note" in hooks.replies and (note := reply.pop("systemMessage", None)):
        lines.append(hooks.reply("note", note))
    lines.append(reply or (hooks.replies.get("no_objection", {}) if hooks.events.get(event) == "before" else {}))
    return "".join(f"{json.dumps(line)}\n" for line in lines if line)


def _give_up(*_: object) -> NoReturn:
    raise TimeoutError(f"it did not decide within {CALL_SECONDS} seconds")


def _failure(profile: Profile, payload: Mapping[str, Any], error: Exception) -> Reply:
    from contractlang.guard.objections import cause_of, failure

    cause = cause_of(error)
    moment = profile.hooks.events.get(payload.get("hook_event_name", ""))
    note = {
        "systemMessage": f"contractlang: the guard failed{', so the job was not checked' * (moment == 'stop')}: {cause}"
    }
    # An event without a name may be a call.
    if moment != "before" and (payload or profile.hooks.refusal_holds_a_stop):
        return note
    if profile.hooks.asks_in(payload):
        return note | profile.hooks.reply("ask", f"The guard failed: {cause}", payload)
    return note | profile.hooks.reply("refuse", failure(error).reason, payload)
