"""How each agent speaks to its hooks."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

Reply = dict[str, Any]
SENT_BACK = "contractlang sends you back"


class Protocol(NamedTuple):
    name: str
    title: str
    settings: str
    """The project's settings file."""
    events: Mapping[str, str]
    """The guard's own name for each event that it hooks."""
    ticks_a_second: int = 1
    """The unit of a hook's time limit."""
    project_variable: str | None = None

    def can_ask(self, payload: Mapping[str, Any], is_interactive: bool = False) -> bool:
        """An agent that goes on without the person's answer would turn the question into an approval.

        Codex always does, and Claude Code may in its other modes. Gemini CLI waits for ever when it runs headless.
        """
        if self.name == "gemini":
            # Its releases that set this variable all know `ask`. Some earlier ones run the call.
            return is_interactive and "GEMINI_PLANS_DIR" in os.environ and _has_a_terminal()
        mode = payload.get("permission_mode") or "default"
        return self.name == "claude" and mode in ("default", "acceptEdits", "plan")

    def brief(self, text: str) -> Reply:
        return {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": text}}

    def refuse(self, reason: str) -> Reply:
        return {"decision": "deny", "reason": reason} if self.name == "gemini" else _permission("deny", reason)

    def ask(self, tool: str, reason: str) -> Reply:
        if self.name == "gemini":
            return {"decision": "ask", "reason": reason, "systemMessage": f"contractlang: {reason}"}
        # If nobody is there, this text is all that the log holds. By its opening, readers know that the call never ran.
        return _permission("ask", f"Claude requested permissions to use {tool}, and contractlang asks you. {reason}")

    def send_back(self, reason: str) -> Reply:
        # Gemini CLI logs the text as a prompt. By its opening, readers know that no person wrote it.
        return {"decision": "block", "reason": "System: " * (self.name == "gemini") + reason}


def _has_a_terminal() -> bool:
    try:
        os.close(os.open(os.ctermid(), os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK))
    except OSError:
        return False
    return True


def _permission(decision: str, reason: str) -> Reply:
    fields = {"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason}
    return {"hookSpecificOutput": fields}


_SESSION = {"SessionStart": "start", "SessionEnd": "end"}
_CODEX = {**_SESSION, "UserPromptSubmit": "prompt", "PreToolUse": "before", "PostToolUse": "after", "Stop": "stop"}
_CLAUDE = {**_CODEX, "PostToolUseFailure": "after"}
_GEMINI = {**_SESSION, "BeforeAgent": "prompt", "BeforeTool": "before", "AfterTool": "after", "AfterAgent": "stop"}

PROTOCOLS = {
    "claude": Protocol("claude", "Claude Code", ".claude/settings.json", _CLAUDE, 1, "CLAUDE_PROJECT_DIR"),
    "codex": Protocol("codex", "Codex", ".codex/hooks.json", _CODEX),
    "gemini": Protocol("gemini", "Gemini CLI", ".gemini/settings.json", _GEMINI, 1000, "GEMINI_PROJECT_DIR"),
}
