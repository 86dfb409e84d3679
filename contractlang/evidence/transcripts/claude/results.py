"""The stock wording of Claude Code: what it injects in the user's role, and how it reports a refusal."""

import re
from collections.abc import Mapping
from typing import Any

from contractlang.evidence.transcripts.builder import Builder
from contractlang.evidence.transcripts.decoding import as_text
from contractlang.model.events import Call
from contractlang.patterns.deferred import deferred

INTERRUPT = "[Request interrupted by user"

_INJECTED_TAGS = (
    r"system-reminder|ide_\w+|local-command-\w+|bash-std(?:out|err)|task-notification|bash-notification"
    r"|agent-notification|teammate-message|[\w-]+-hook|user-memory-input|tick"
)
_INJECTED_ELEMENT = deferred(rf"\s*<({_INJECTED_TAGS})\b[^>]*>.*?(?:</\1>|\Z)", re.DOTALL)
_INJECTED_TEXT = deferred(
    r"\w+(?::\w+)? hook (?:feedback|blocking error|additional context)|Operation stopped by hook"
    r"|Caveat: The messages below were generated|This session is being continued from a previous conversation"
    r"|Base directory for this skill:"
)
# These set up the program, and say nothing to the agent.
_LOCAL_COMMANDS = deferred(
    r"/(?:add-dir|agents|clear|compact|config|context|cost|doctor|effort|exit|export|help|hooks|ide|login|logout|mcp"
    r"|memory|model|permissions|plugin|quit|rename|resume|status|theme|usage)"
)
_REFUSED_BY_PERSON = deferred(
    r"The user doesn't want to (?:proceed with this tool use|take this action)|User rejected tool use"
    r"|Permission for this tool use was denied"
)
_REFUSED_BY_RULE = deferred(
    r"This command requires approval|Claude requested permissions to|This Bash command contains multiple operations"
    r"|Permission to use \S+ .*?has been denied|Permission for this action (?:has been|was) denied"
    r"|(?:Hook )?PreToolUse:\S+ (?:hook |denied|blocked)|\w+ operation blocked by hook"
    r"|(?:File|Path) is in a directory that is denied by your permission settings",
    re.DOTALL,
)
# Whatever might be a program's complaint. A call that ran must never pass for one that was refused.
_MAY_BE_A_FAULT = deferred(
    r"(?-i:\bE[A-Z]{3,}\b)|^\W|^(?:File|Path|Command|Shell|Cell|Notebook|Tool|Found|String|No changes|The)\b|\n.*\n"
    r"|error|exception|fail|exit|abort|interrupt|cancel|kill|signal|time[d ]*out|invalid|cannot|can't|could ?n[o']t"
    r"|unable|not (?:found|exist|in|a\b)|no such|denied|exceed|too (?:large|long|many)|modified"
    r"|sandbox|closed|undefined",
    re.IGNORECASE,
)
_NAMES_A_RULE = deferred(r"\b(?:hook|policy|blocked|contract)\b", re.IGNORECASE)
_EXIT_CODE = deferred(r"(?:Error: )?Exit code (-?\d{1,10})\b")
_IN_BACKGROUND = deferred(r"Command (?:running in background|was manually backgrounded)|Async agent launched")
_ANSWER = deferred(r'""="(.*?)"(?=, ""=|\.(?: |$)| selected preview| user notes|$)', re.DOTALL)


def typed_part(text: str) -> str:
    """What a person typed of a user text block, which may be nothing."""
    start = 0
    while element := _INJECTED_ELEMENT.match(text, start):
        if element[1].endswith("-notification"):
            return ""
        start = element.end()
    text = text[start:].partition("\n<system-reminder>")[0].strip()
    if _INJECTED_TEXT.match(text):
        return ""
    if text.startswith(("<command-name>", "<command-message>")):
        name = element_text("command-name", text)
        return "" if _LOCAL_COMMANDS.fullmatch(name) else f"{name} {element_text('command-args', text)}".strip()
    return text


def element_text(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def refuser(error: str, denial_kind: Any, details: Any) -> str | None:
    """Who refused the call behind an error result: "person", "rule", or nobody."""
    error = error.removeprefix("<tool_use_error>").removeprefix("Error: ")
    kind = denial_kind.lower() if isinstance(denial_kind, str) else ""
    if any(word in kind for word in ("rule", "auto", "hook")):
        return "rule"
    if "reject" in kind or details == "User rejected tool use" or _REFUSED_BY_PERSON.match(error):
        return "person"
    return "rule" if _REFUSED_BY_RULE.match(error) else None


def refuser_in_own_words(error: str, call: Call, version: Any) -> str | None:
    """A refusal may hold nothing but its reason. That shows only for tools whose own faults have a known wording."""
    release = re.match(r"(\d{1,4})\.(\d{1,4})", str(version))
    marks_exit_codes = release is not None and (int(release[1]), int(release[2])) >= (2, 1)
    asks_first = call.tool in ("Edit", "MultiEdit", "Write", "ExitPlanMode", "AskUserQuestion")
    if not error or _MAY_BE_A_FAULT.search(error) or not (asks_first or (call.tool == "Bash" and marks_exit_codes)):
        return None
    return "rule" if _NAMES_A_RULE.search(error) else "person"


def add_result(builder: Builder, call: Call, text: str, facts: dict[str, Any], failed: bool, by: str | None) -> None:
    """`by` is who refused the call."""
    if by:
        builder.deny(call, text, by=by)
    elif call.kind == "ask" and not failed:
        builder.answer(call, answers_in(text, facts, call.args), failed=False)
    else:
        code = _EXIT_CODE.match(text) if failed and call.kind == "shell" else None
        builder.answer(call, text, failed=failed or facts.get("interrupted") is True, exit=code and int(code[1]))
        call.confirmed = call.recorded_status != "ok" or not outcome_is_open(call, text, facts)


def add_hook_result(builder: Builder, call: Call, response: Any, payload: Mapping[str, Any]) -> None:
    facts, failed = response if isinstance(response, dict) else {}, payload["hook_event_name"] == "PostToolUseFailure"
    printed = "\n".join(str(facts[name]) for name in ("stdout", "stderr", "result") if facts.get(name))
    text = str(payload.get("error") or "") if failed else printed or as_text(response)
    add_result(builder, call, text, facts, failed, refuser(text, None, None) if failed else None)
    if call.tool == "ExitPlanMode" and not failed:
        builder.approval("plan", True)


def outcome_is_open(call: Call, text: str, facts: dict[str, Any]) -> bool:
    """A launch in the background is no outcome, and nor is an exit status that was given a benign reading."""
    if call.kind not in ("shell", "delegate"):
        return False
    if call.tool == "Monitor" or (isinstance(call.args, dict) and call.args.get("run_in_background") in (True, "true")):
        return True
    return bool(facts.get("backgroundTaskId") or facts.get("returnCodeInterpretation") or _IN_BACKGROUND.match(text))


def answers_in(result: str, details: Any, args: Any) -> str | None:
    """The person's answers to `AskUserQuestion`, without the questions that the result repeats."""
    if isinstance(details, dict) and isinstance(answers := details.get("answers"), dict):
        return "\n".join(", ".join(given) if isinstance(given, list) else str(given) for given in answers.values())
    for question in (args.get("questions") if isinstance(args, dict) else None) or ():
        if isinstance(question, dict):
            result = result.replace(f'"{question.get("question")}"=', '""=')
    return "\n".join(_ANSWER.findall(result)) or None
