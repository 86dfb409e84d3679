"""The stock wording of Claude Code: what it injects in the user's role, and how it reports a refusal."""

import re
from typing import Any

INTERRUPT = "[Request interrupted by user"

_INJECTED_TAGS = (
    r"system-reminder|ide_\w+|local-command-\w+|bash-std(?:out|err)|task-notification|bash-notification"
    r"|agent-notification|teammate-message|[\w-]+-hook|user-memory-input|tick"
)
_INJECTED_ELEMENT = re.compile(rf"\s*<({_INJECTED_TAGS})\b[^>]*>.*?(?:</\1>|\Z)", re.DOTALL)
_INJECTED_TEXT = re.compile(
    r"\w+(?::\w+)? hook (?:feedback|blocking error|additional context)|Operation stopped by hook"
    r"|Caveat: The messages below were generated|This session is being continued from a previous conversation"
    r"|Base directory for this skill:"
)
# These set up the program, and say nothing to the agent.
_LOCAL_COMMANDS = re.compile(
    r"/(?:add-dir|agents|clear|compact|config|context|cost|doctor|effort|exit|export|help|hooks|ide|login|logout|mcp"
    r"|memory|model|permissions|plugin|quit|rename|resume|status|theme|usage)"
)
_REFUSED_BY_PERSON = re.compile(
    r"The user doesn't want to (?:proceed with this tool use|take this action)|User rejected tool use"
    r"|Permission for this tool use was denied"
)
_REFUSED_BY_RULE = re.compile(
    r"This command requires approval|Claude requested permissions to|This Bash command contains multiple operations"
    r"|Permission to use \S+ .*?has been denied|Permission for this action (?:has been|was) denied"
    r"|(?:Hook )?PreToolUse:\S+ (?:hook |denied|blocked)|\w+ operation blocked by hook"
    r"|(?:File|Path) is in a directory that is denied by your permission settings",
    re.DOTALL,
)
_ANSWER = re.compile(r'""="(.*?)"(?=, ""=|\.(?: |$)| selected preview| user notes|$)', re.DOTALL)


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


def answers_in(result: str, details: Any, args: Any) -> str | None:
    """The person's answers to `AskUserQuestion`, without the questions that the result repeats."""
    if isinstance(details, dict) and isinstance(answers := details.get("answers"), dict):
        return "\n".join(", ".join(given) if isinstance(given, list) else str(given) for given in answers.values())
    for question in (args.get("questions") if isinstance(args, dict) else None) or ():
        if isinstance(question, dict):
            result = result.replace(f'"{question.get("question")}"=', '""=')
    return "\n".join(_ANSWER.findall(result)) or None
