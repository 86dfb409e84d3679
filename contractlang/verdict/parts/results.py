"""Some logs have a subagent's last message only as the result of the call that launched it."""

import json
from contextlib import suppress

from contractlang.model.events import Call, Message, Transcript
from contractlang.patterns.deferred import deferred
from contractlang.verdict.parts.subagents import Subagent

# These only say that the subagent has begun: Claude Code's in a log and in a hook, then Codex's.
_RECEIPT = deferred(r'Async agent launched|\{.{0,40}"status": ?"async_launched"|\{\s*"(?:agent_id|task_name)"')
_GEMINI_PREAMBLE = deferred(r"\ASubagent '.*' finished.*\n(?:Termination Reason: .*\n)?Result:\n")


def works_in_the_background(subagent: Subagent) -> bool:
    return subagent.launch is not None and bool(_RECEIPT.match(str(subagent.launch.output)))


def result_of(subagent: Subagent) -> str:
    """What it told its parent, or nothing if the launch does not hold that."""
    output = subagent.launch and subagent.launch.output
    return _unwrapped(output) if isinstance(output, str) and not works_in_the_background(subagent) else ""


def ends_with_a_message(subagent: Subagent, whole: Transcript) -> bool:
    own = (whole.events[step - 1] for step in sorted(subagent.steps, reverse=True))
    last = next((event for event in own if isinstance(event, Call | Message)), None)
    return isinstance(last, Message) and last.role == "agent"


def _unwrapped(output: str) -> str:
    """A result may be an object, with the subagent's words in blocks under `content`, or in one of its fields."""
    text = _GEMINI_PREAMBLE.sub("", output)
    with suppress(ValueError, RecursionError, LookupError, TypeError, AttributeError):
        fields = json.loads(text)
        if isinstance(fields.get("content"), list):
            return "\n".join(block["text"] for block in fields["content"] if block["type"] == "text")
        told = (each for name, each in fields.items() if name != "prompt" and isinstance(each, str))
        return next((each for each in told if "handoff\n" in each), text)
    return text
