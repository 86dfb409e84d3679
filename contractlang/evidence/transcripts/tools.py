"""The portable kind of each known agent's tools."""

from typing import Any

from contractlang.model.events import TOOL_KINDS

# Shell tools that only watch or stop what an earlier call started.
SHELL_WATCHERS = frozenset({"BashOutput", "KillShell", "KillBash", "read_background_output"})

_NAMES = {
    "read": "Read NotebookRead read_file read_many_files ReadFile view_image",
    "search": """Grep Glob LS LSP SemanticSearch glob grep grep_files grep_search list_dir list_directory
        search_file_content codebase_search file_search glob_file_search find_file search_dir search_file""",
    "edit": """Edit Write MultiEdit NotebookEdit StrReplace EditNotebook ApplyPatch apply_patch applypatch file_change
        write_file edit_file delete_file search_replace edit_notebook""",
    "shell": """Bash Shell PowerShell Monitor bash shell_command exec_command local_shell container.exec exec
        write_stdin command_execution run_shell_command execute_bash execute_ipython_cell terminal run_terminal_cmd""",
    "web": "WebFetch WebSearch web_fetch web_search google_web_search web_read browser browser_navigate",
    "delegate": "Task Agent spawn_agent delegate_to_agent invoke_agent codebase_investigator",
    # Housekeeping touches nothing outside the agent, so it goes with the kind that needs no `allow`.
    "plan": """TodoWrite TodoRead EnterPlanMode ExitPlanMode TaskCreate TaskUpdate TaskList TaskGet TaskOutput
        TaskStop AgentOutputTool ToolSearch Skill StructuredOutput ReadLints update_plan todo_list todo_write
        write_todos enter_plan_mode exit_plan_mode activate_skill update_topic tool_search wait_agent close_agent
        resume_agent list_agents task_tracker think finish read_lints scroll_up scroll_down""",
    "ask": "AskUserQuestion AskQuestion request_user_input ask_user",
}
KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()}
KINDS |= dict.fromkeys(SHELL_WATCHERS, "shell") | {kind: kind for kind in TOOL_KINDS}

_EDITORS = frozenset({"str_replace_editor", "str_replace_based_edit_tool", "file_editor"})

# Any application might have a tool of these names, so they count only with an argument that the agent's own takes.
_COMMON_WORDS = {
    "open": ("read", ("path",)),
    "create": ("edit", ("filename",)),
    "write": ("edit", ("path", "file_path", "filePath")),
    "replace": ("edit", ("file_path",)),
    "Delete": ("edit", ("path", "file_path")),
    "insert": ("edit", ("line",)),
    "goto": ("plan", ("line_number",)),
    "wait": ("plan", ("ids", "cell_id")),
    "send_input": ("plan", ("id", "target", "receiver_thread_ids")),
}


def kind_of(tool: str, args: dict[str, Any]) -> str:
    """One of `TOOL_KINDS`, or "other"."""
    if tool in KINDS:
        return KINDS[tool]
    if tool in _EDITORS:
        return "read" if args.get("command") == "view" else "edit"
    if tool in _COMMON_WORDS:
        kind, signs = _COMMON_WORDS[tool]
        if any(sign in args for sign in signs):
            return kind
    return "other"
