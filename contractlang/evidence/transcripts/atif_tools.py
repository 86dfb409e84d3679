"""The tools of the many coding agents that Harbor runs. ATIF keeps each agent's own names for them."""

import re
from typing import Any

from contractlang.evidence.transcripts.tools import kind_of

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_SHELL_WORDS = frozenset({"bash", "shell", "terminal", "command", "commands", "cmd", "exec"})
_SCRIPT_KEYS = ("command", "commands", "cmd", "CommandLine")
_PATH_KEYS = ("path", "file_path", "filePath", "TargetFile", "AbsolutePath")
_FILE_WORDS = {
    "edit": frozenset({"edit", "write", "replace", "delete", "create", "patch"}),
    "read": frozenset({"read", "view"}),
    "search": frozenset({"grep", "glob", "ls", "list"}),
}
_FILLER = frozenset({"tool", "call", "file", "files", "to", "str", "content", "multi", "dir"})


def portable(tool: Any, args: Any) -> tuple[Any, str | None]:
    """The arguments and kind of a tool that is not known by name, where its name and arguments agree on one."""
    if not isinstance(tool, str) or not isinstance(args, dict) or kind_of(tool, args) != "other":
        return args, None
    words = {word.lower() for word in _WORD.findall(tool)} - _FILLER
    if "mcp" in words:
        return args, None
    if words & _SHELL_WORDS and any(key in args for key in _SCRIPT_KEYS):
        return ({"command": args["CommandLine"]} | args if "CommandLine" in args else args), "shell"
    if path := next((args[key] for key in _PATH_KEYS if key in args), None):
        for kind, verbs in _FILE_WORDS.items():
            if words and words <= verbs:
                return {"path": path} | args, kind
    return args, "delegate" if "subagent_type" in args or "subagentType" in args else None
