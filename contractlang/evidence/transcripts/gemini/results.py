"""What Gemini CLI's tool results and prompts say, in its session files and in its stream."""

import re
from collections.abc import Mapping
from typing import Any

from contractlang.evidence.transcripts.builder import Builder
from contractlang.evidence.transcripts.decoding import object_in, text_of
from contractlang.model.events import Call
from contractlang.patterns.deferred import deferred

_REFUSED_BY_PERSON = deferred(r"\[Operation Cancelled\] Reason: User (?:denied execution|did not allow)|User denied")
_REFUSED_BY_RULE = deferred(r'Tool execution (?:for "[^"]*" )?(?:denied by policy|blocked|requires user conf)')
_NO_OUTCOME = ("Command moved to background", "Command is running in background")
_STOPPED = ("Command was automatically cancelled", "Command was cancelled", "Command rejected")
_TRAILER = deferred(r"(Exit Code|Signal|Background PIDs|Process Group PGID): (.*)")
_HOOK_CONTEXT = deferred(r"\A<hook_context>.*?</hook_context>\s*", re.DOTALL)


def without_hook_context(prompt: str) -> str:
    """When it runs headless, it puts what the start hooks said before the person's words."""
    return _HOOK_CONTEXT.sub("", prompt)


def typed_part(prompt: str) -> str:
    prompt = without_hook_context(prompt)
    return "" if prompt.startswith("System: ") else prompt


def add_hook_result(builder: Builder, call: Call, response: Any, payload: Mapping[str, Any]) -> None:
    facts = response if isinstance(response, dict) else {"llmContent": response}
    add_result(builder, call, "error" if facts.get("error") else "success", text_of(facts.get("llmContent")))


def add_result(builder: Builder, call: Call, status: Any, text: str | None, exit: Any = None) -> None:
    """A shell command that exits with an error still has the status `success`."""
    words = (text or "").removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    if status != "success" and _REFUSED_BY_PERSON.match(words):
        builder.deny(call, text, by="person")
    elif status != "success" and _REFUSED_BY_RULE.match(words):
        builder.deny(call, text, by="rule")
    elif status in ("error", "cancelled"):
        builder.answer(call, text, failed=True, exit=_exit_code(words) or None if call.kind == "shell" else None)
    elif status != "success":
        return
    elif call.kind == "shell":
        code = exit if type(exit) is int else _exit_code(words)
        builder.answer(call, text, failed=True if words.startswith(_STOPPED) else None, exit=code)
        if isinstance(call.args, dict) and call.args.get("is_background") and not code:
            call.exit, call.confirmed = None, False
    else:
        builder.answer(call, text, failed=call.kind == "ask" and object_in(words) is None)
    if call.tool == "exit_plan_mode" and words.startswith(("Plan approved", "Plan rejected")):
        builder.approval("plan", words.startswith("Plan approved"))


def _exit_code(text: str) -> int | None:
    """Only the closing lines count, which come after whatever the command printed."""
    if text.startswith(_NO_OUTCOME):
        return None
    facts: dict[str, str] = {}
    for line in reversed(text.rsplit("\n", 4)[1:]):
        if not (fact := _TRAILER.fullmatch(line)) or fact[1] in facts:
            break
        facts[fact[1]] = fact[2]
    if facts.get("Signal", "0") not in ("0", "(none)"):
        return None
    if "Exit Code" in facts:
        return int(facts["Exit Code"]) if re.fullmatch(r"-?\d{1,10}", facts["Exit Code"]) else None
    # Current versions leave out a code of 0. A hook may have added text after the closing lines.
    is_whole = "Process Group PGID" in facts or not re.search(r"^(?:Exit Code|Signal): ", text, re.MULTILINE)
    return 0 if text.startswith("Output: ") and is_whole else None
