"""Codex's stock wording. Its tool results have no error flag, and the shell tool's has changed several times."""

import re
from collections.abc import Mapping
from typing import Any

from contractlang.evidence.transcripts.builder import Builder
from contractlang.evidence.transcripts.decoding import as_text, object_in, text_of
from contractlang.model.events import Call
from contractlang.model.tuples import NamedTuple
from contractlang.patterns.deferred import deferred

INJECTED = deferred(
    r"\s*(?:<(?:environment_context|user_instructions|subagent_notification|turn_aborted|hook_prompt|skill|user_action"
    r"|user_shell_command|goal_context|codex_internal_context|recommended_plugins|INSTRUCTIONS)\b"
    r"|# AGENTS\.md instructions|Warning: apply_patch was requested)"
)
_HEADER = deferred(
    r"(?:(?:Chunk ID|Wall time|Exit code|Process|Original token count|Total output lines|Command)\b.*\n)+?Output:\n?"
)
_EXIT_CODE = deferred(r"^(?:Exit code:|Process exited with code) (-?\d{1,10})$", re.MULTILINE)
_RUNNING = deferred(r"^Process running with session ID (\w+)", re.MULTILINE)
_REFUSED_BY_PERSON = deferred(
    r"(?:exec command |patch )?rejected by user|user (?:rejected|cancelled) MCP tool call"
    r"|exec_command failed\b.*Rejected\(\W*rejected by user"
)
_REFUSED_BY_RULE = deferred(
    r"(?:patch|exec command) rejected:|approval policy is |(?:Command|Tool call) blocked by PreToolUse hook"
    r"|exec_command failed\b.*Rejected\("
)
_FAILED = deferred(
    r"apply_patch verification failed|failed (?:in sandbox|to parse function arguments)|execution error"
    r"|(?:exec_command|write_stdin) failed|unsupported call|Script failed|request_user_input (?:is unavailable|was can)"
)


class Result(NamedTuple):
    output: str
    exit: int | None = None
    failed: bool | None = None
    refuser: str | None = None
    running: str | None = None
    """The session id of a command that had not finished."""


def result_of(call: Call, output: Any) -> Result:
    """Only the envelope or the header is searched, so that a command cannot print a status of its own."""
    if isinstance(output, dict) and "content" in output:
        output = output["content"]
    text = text_of(output)
    if call.kind in ("shell", "edit"):
        envelope = object_in(text) or {}
        if isinstance(facts := envelope.get("metadata"), dict) and type(code := facts.get("exit_code")) is int:
            return Result(text_of(envelope.get("output")), code)
        if header := _HEADER.match(text):
            exited, running = _EXIT_CODE.search(header[0]), _RUNNING.search(header[0])
            return Result(text[header.end() :], exited and int(exited[1]), running=running and running[1])
        if exited := _EXIT_CODE.match(text):
            return Result(text[exited.end() + 1 :], int(exited[1]))
    if refuser := refuser_in(text):
        return Result(text, refuser=refuser)
    if call.tool == "spawn_agent":
        return Result(text, failed=object_in(text) is None)
    was_not_answered = call.tool == "request_user_input" and object_in(text) is None
    return Result(text, failed=True if was_not_answered or _FAILED.match(text) else None)


def refuser_in(text: str) -> str | None:
    return "person" if _REFUSED_BY_PERSON.match(text) else "rule" if _REFUSED_BY_RULE.match(text) else None


def add_hook_result(builder: Builder, call: Call, response: Any, payload: Mapping[str, Any]) -> None:
    # Of a command, a hook is told only what it printed.
    result = Result(as_text(response)) if call.kind == "shell" else result_of(call, response)
    builder.answer(call, result.output, failed=result.failed, exit=result.exit)


def typed_part(prompt: str) -> str:
    return "" if INJECTED.match(prompt) else prompt
