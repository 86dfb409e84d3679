"""A hook's event as what a session is told, and its ruling as the hook's reply."""

import os
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from decimal import Decimal
from types import ModuleType
from typing import Any

from contractlang.agents.profile import SENT_BACK, Profile, Reply
from contractlang.guard.context import Context, context_of
from contractlang.guard.hosts.installation import Installation, has_own_guard, locate, upwards
from contractlang.guard.hosts.job_choice import delegated_job, further_job, own_job
from contractlang.guard.objections import Ruling, strictest
from contractlang.guard.session import Session
from contractlang.model.digests import short_digest
from contractlang.model.errors import ContractError
from contractlang.model.events import MAIN_AGENT, Call, Message
from contractlang.recording.store.jobs import current_job
from contractlang.recording.store.journals import Journal, likeness
from contractlang.tools.calls import UNKNOWN_ARGS, make_call

_REPLIES = {"ask": "ask", "deny": "refuse"}
_SECONDS_FOR_A_START = 5


def respond(
    profile: Profile, host: Profile, moment: str, arguments: Sequence[str], payload: Mapping[str, Any]
) -> Reply:
    """`profile` is the agent at work, and `host` the one whose settings ran the hook."""
    cwd = os.path.realpath(named) if (named := _text(payload, "cwd")) else None
    if profile is not host and has_own_guard(profile, host, payload["hook_event_name"], cwd):
        return {}
    installation, session = locate(host, arguments, cwd), _text(payload, "session_id")
    is_subagent, reply = bool(payload.get("agent_id")), dict[str, Any]()
    is_fresh = moment == "start" and payload.get("source", "startup") in ("startup", "clear", "new") and not is_subagent
    if moment == "prompt" and profile.hooks.start_may_lag:
        _await_start(installation)
    with ExitStack() as stack:
        contexts, notes = _guarding(installation, session, moment, is_fresh, stack)
        if not contexts:
            return {}
        if moment in ("before", "after"):
            reply = (_before_call if moment == "before" else _after_call)(profile, contexts, payload, cwd)
        else:
            for context in contexts:
                _note_session(profile, context.journal, moment, session, payload)
        if moment == "start" or (moment == "prompt" and not is_subagent):
            is_again = moment == "start" and not (is_fresh and profile.hooks.start_may_lag)
            reply = _briefing(profile, contexts, session, is_again, payload)
        if moment == "prompt" and not is_subagent:
            for context in contexts:
                _on_prompt(profile, context, session, _text(payload, "prompt"))
        elif moment == "stop" and not is_subagent:
            reply = _on_stop(profile, contexts, session, installation.on_stop, payload)
    if notes:
        from contractlang.reports.safe_text import visible

        told = [visible(f"contractlang: {'; '.join(notes)}"), reply.get("systemMessage")]
        reply["systemMessage"] = "\n".join(filter(None, told))
    return reply


def _await_start(installation: Installation) -> None:
    """Only the start's hook knows that the session is new. A job that the prompt began would count as late."""
    deadline = time.monotonic() + _SECONDS_FOR_A_START
    while own_job(installation) is None and time.monotonic() < deadline:
        time.sleep(0.05)


def _guarding(
    installation: Installation, session: str, moment: str, is_fresh: bool, stack: ExitStack
) -> tuple[list[Context], list[str]]:
    """The guard's own job, then the person's if there is one on top of it; and notes for the person."""
    job, notes = own_job(installation), []
    if moment == "start" or (job is None and moment in ("prompt", "before")):
        from contractlang.guard.hosts.job_turnover import open_session

        job, note = open_session(installation, session, is_fresh)
        notes.append(note)
    if job is None:
        if moment == "stop" and not current_job(installation.contract):
            raise ContractError(f"{installation.policy or installation.contract}: no job has been started")
        return [], notes
    stack.callback((own := context_of(job)).journal.close)
    if (further := further_job(installation, own)) is None:
        return [own], notes
    stack.callback((theirs := context_of(further)).journal.close)
    if is_fresh and not delegated_job(further.contract):
        from contractlang.guard.hosts.job_turnover import end_if_accepted

        if end_if_accepted(theirs):
            return [own], [*notes, f"the job `{further.name}` was accepted, and has ended"]
    if moment == "start" or (moment == "prompt" and not theirs.journal.is_briefed.get(session)):
        notes.append(f"the job `{further.name}` is under way")
    return [own, theirs], notes


def _briefing(
    profile: Profile, contexts: Sequence[Context], session: str, is_again: bool, payload: Mapping[str, Any]
) -> Reply:
    """A job that begins in the middle of a session is told with the next prompt."""
    from contractlang.guard.hosts.briefs import briefs_of

    new = []
    for context in contexts:
        with context.journal.locked():
            if is_again or not context.journal.is_briefed.get(session):
                context.journal.is_briefed[session] = True
                new.append(context)
    return profile.hooks.reply("brief", briefs_of(new), payload) if new else {}


def _note_session(profile: Profile, journal: Journal, moment: str, session: str, payload: Mapping[str, Any]) -> None:
    with journal.locked():
        # Only a headless Gemini CLI puts the start's brief before its prompt, and it does so before any call.
        if moment in ("start", "end") or _text(payload, "prompt").startswith("<hook_context>"):
            journal.is_interactive[session] = moment == "start"
        if not payload.get("agent_id"):
            journal.is_open[session] = moment != "end"
            if profile.logs and (log := _text(payload, "transcript_path")):
                journal.logs[os.path.realpath(os.path.expanduser(log))] = True


def _on_prompt(profile: Profile, context: Context, session: str, prompt: str) -> None:
    """Notifications, what hooks say and what an agent scheduled reach it as prompts too."""
    is_nobodys = SENT_BACK in prompt or _digest(prompt) in context.journal.scheduled.get(session, ())
    typed = "" if is_nobodys else _reader(profile).typed_part(prompt)
    prompted = context.journal.is_prompted
    # Under `contract run`, the prompt that opens a later attempt is the brief again.
    if typed and prompted and session not in prompted and context.job and delegated_job(context.job.contract):
        prompted[session] = True
    elif typed:
        Session(context, session).said(Message(0, "user", typed))


def _on_stop(
    profile: Profile, contexts: Sequence[Context], session: str, when: str, payload: Mapping[str, Any]
) -> Reply:
    if any(payload.get(name) in values for name, values in profile.hooks.interruptions.items()):
        return {}
    text, is_held = _last_message(profile, payload), bool(payload.get("stop_hook_active"))
    if isinstance(whole := payload.get("prompt_response"), str):
        # Gemini CLI repeats what was said before it was sent back.
        said = contexts[0].journal.characters_said
        earlier, said[session] = said.get(session, 0) * is_held, len(whole)
        text = whole[earlier:].strip() if len(whole) > earlier else whole
    waits = any(task.get("type") == "subagent" for task in _records(payload, "background_tasks"))
    crons, rulings = _records(payload, "session_crons"), list[Ruling]()
    for context in reversed(contexts):
        context.journal.scheduled[session] = [_digest(_text(each, "prompt")) for each in crons]
        is_over = waits or any(each.action == "deny" for each in rulings)
        rulings.append(Session(context, session).stop(text, "never" if is_over else when, is_held))
    action, reason = strictest(rulings)
    if action == "deny":
        return profile.hooks.reply("send_back", reason)
    return {"systemMessage": f"contractlang: {reason}"} if reason else {}


def _last_message(profile: Profile, payload: Mapping[str, Any]) -> str:
    """The reader of an agent that does not tell it to its hooks finds it in the log."""
    text, log = _text(payload, "last_assistant_message"), _text(payload, "transcript_path")
    if not text and os.path.isfile(log) and (find := getattr(_reader(profile), "last_message", None)):
        from pathlib import Path

        from contractlang.evidence.transcripts.source import Source

        with suppress(ContractError, LookupError, TypeError, AttributeError):  # The work is still worth its check.
            text = find(Source.at(Path(log)).objects())
    return text


def _reader(profile: Profile) -> ModuleType:
    """It reads a hook's input as it would the agent's log."""
    __import__(name := f"contractlang.evidence.transcripts.{profile.name}.results")
    return sys.modules[name]


def _before_call(profile: Profile, contexts: Sequence[Context], payload: Mapping[str, Any], cwd: str | None) -> Reply:
    session, call = _text(payload, "session_id"), _call(profile, payload, contexts[0].root, cwd)
    variable, name = profile.hooks.asks_at_a_terminal_with, _name_of(call, payload)
    is_attended = variable and variable in os.environ and contexts[0].journal.is_interactive.get(session)
    can_ask = profile.hooks.asks_in(payload) or bool(is_attended and _has_a_terminal())
    rulings: list[Ruling] = []
    for place, context in enumerate(contexts):
        rulings.append(Session(context, session).before(call.replaced(), name, can_ask))
        if rulings[-1].action == "deny":
            for earlier in contexts[:place]:
                Session(earlier, session).after(call.replaced(recorded_status="denied", denied_by="rule"), name)
            break
    action, reason = strictest(rulings)
    # To say `allow` would skip the agent's own permissions.
    return {} if action == "allow" else profile.hooks.reply(_REPLIES[action], reason, payload)


def _after_call(profile: Profile, contexts: Sequence[Context], payload: Mapping[str, Any], cwd: str | None) -> Reply:
    from contractlang.evidence.transcripts.builder import Builder
    from contractlang.evidence.transcripts.options import Options

    call, builder, took = _call(profile, payload, contexts[0].root, cwd), Builder(Options()), payload.get("duration_ms")
    name = _name_of(call, payload)
    _reader(profile).add_hook_result(builder, call, payload.get("tool_response"), payload)
    others = builder.finish(profile.name, set()).events  # Such as the approval of a plan.
    # Cursor also tells of the calls that the guard refused, which are on record already.
    for context in (each for each in contexts if call.ran or each.journal.open_entry(name)):
        guarded = Session(context, _text(payload, "session_id"))
        guarded.after(call, name, float(took) / 1000 if isinstance(took, int | Decimal) else 0)
        for event in others:
            guarded.said(event)
    return {}


def _name_of(call: Call, payload: Mapping[str, Any]) -> str:
    """Gemini CLI gives its calls no id."""
    return f"{_text(payload, 'session_id')} {_text(payload, 'tool_use_id') or likeness(call)}"


def _has_a_terminal() -> bool:
    try:
        os.close(os.open(os.ctermid(), os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK))
    except OSError:
        return False
    return True


def _call(profile: Profile, payload: Mapping[str, Any], root: str, cwd: str | None) -> Call:
    tool, args = _text(payload, "tool_name"), payload.get("tool_input")
    if not tool:
        raise ContractError("its input has no `tool_name`")
    if tool == "apply_patch" and isinstance(args, dict) and list(args) == ["command"]:
        args = {"input": args["command"]}  # As Codex's log has it.
    args, kind = args if isinstance(args, dict) else UNKNOWN_ARGS, profile.own_kinds.get(tool)
    call = make_call(0, tool, args, root, cwd, kind)
    if call.kind != "shell" and (linked := _root_by_a_link(call.paths, root)):
        call = make_call(0, tool, args, linked, kind=kind)
    if agent_id := payload.get("agent_id"):
        agent = _text(payload, "agent_type")
        call.agent, call.agent_id = "subagent" if agent in ("", MAIN_AGENT) else agent, str(agent_id)
    return call


def _root_by_a_link(paths: Sequence[str], root: str) -> str | None:
    """The workspace may have another name, as all of /tmp has on macOS."""
    folders = (folder for path in paths if os.path.isabs(path) for folder in upwards(path))
    return next((folder for folder in folders if os.path.realpath(folder) == root), None)


def _text(payload: Mapping[str, Any], name: str) -> str:
    value = payload.get(name)
    return value if isinstance(value, str) else ""


def _records(payload: Mapping[str, Any], name: str) -> list[dict[str, Any]]:
    value = payload.get(name)
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _digest(prompt: str) -> str:
    """Of its opening alone, since a long one may be listed cut short."""
    return short_digest(prompt.strip()[:200].encode(errors="replace"), 16)
