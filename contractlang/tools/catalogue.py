"""What is known of tools and programs, and what an unfamiliar tool's name and arguments give away."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import Any

from contractlang.agents import PROFILES
from contractlang.model.events import TOOL_KINDS, Call
from contractlang.model.tool_rows import CallKind, Declaration, Tool, tool_rows
from contractlang.model.values import Unknown
from contractlang.patterns.shell import Script, SimpleCommand, command_pattern, parse_script
from contractlang.patterns.shell.programs import PROGRAMS, row_of, with_subcommands
from contractlang.tools.names import name_test

_EDITORS = "str_replace_editor str_replace_based_edit_tool file_editor text_editor text_editor_code_execution"
TOOLS: dict[str, Tool] = {
    **{kind: Tool(kind) for kind in TOOL_KINDS},
    **{name: row for profile in PROFILES for name, row in profile.tools.items()},
    **tool_rows("search", "find_file search_dir search_file"),
    **tool_rows("search", "grep", manner="reads"),
    **tool_rows("edit", "replace_string_in_file insert_edit_into_file"),
    **tool_rows("edit", _EDITORS, manner="views"),
    **tool_rows("shell", "bash execute_bash execute_ipython_cell terminal run_in_terminal"),
    **tool_rows("shell", "bash_command bash_session bash_code_execution code_execution code_interpreter"),
    **tool_rows("web", "web_read fetch_webpage browser browser_navigate browser_click browser_type browser_scroll"),
    **tool_rows("web", "browser_go_back browser_get_state browser_get_content web_browser_go web_browser_click"),
    **tool_rows("web", "web_browser_type web_browser_type_submit web_browser_scroll web_browser_back"),
    **tool_rows("web", "web_browser_forward web_browser_refresh"),
    # Housekeeping touches nothing outside the agent, so it goes with the kind that needs no `allow`.
    **tool_rows("plan", "task_tracker think finish scroll_up scroll_down"),
    **tool_rows("plan", "mark_task_complete tool_search_tool_regex tool_search_tool_bm25"),
    "open": Tool("read", only_with="path"),
    "create": Tool("edit", only_with="filename file_text"),
    "write": Tool("edit", only_with="path file_path filePath"),
    "create_file": Tool("edit", only_with="path filePath"),
    "insert": Tool("edit", only_with="line"),
    "goto": Tool("plan", only_with="line_number"),
}
_SETTLED = {name: row for name, row in TOOLS.items() if not row.only_with and row.manner != "views"}
"""The tools whose row no argument changes."""
OTHER = Tool("other")
_SHELL_WORDS = frozenset({"bash", "shell", "terminal", "command", "commands", "cmd", "exec"})
_FILE_WORDS: dict[CallKind, frozenset[str]] = {
    "edit": frozenset({"edit", "write", "replace", "delete", "create", "patch"}),
    "read": frozenset({"read", "view"}),
    "search": frozenset({"grep", "glob", "ls", "list"}),
}
_FILLER = frozenset({"tool", "call", "file", "files", "to", "str", "content", "multi", "dir"})
_SCRIPT_SIGNS = "command commands cmd CommandLine"
_PATH_SIGNS = "path file_path filePath TargetFile AbsolutePath"
_DELEGATE = Tool("delegate", only_with="subagent_type subagentType")
SIGNS = f"{_SCRIPT_SIGNS} {_PATH_SIGNS} {_DELEGATE.only_with}".split()
"""Without one of these arguments, no kind is guessed."""


class Catalogue:
    """It never changes, so what follows from it may be cached. Of declarations that match, the first counts."""

    def __init__(self, declarations: tuple[Declaration, ...] = ()) -> None:
        self.declared_tools = [(name_test([each.name]), each) for each in declarations if each.subject == "tool"]
        self.declared_commands = [each for each in declarations if each.subject == "command"]
        wrappers = (each for each in self.declared_commands if each.kind == "wrapper")
        self._wrappers = tuple(tuple(each.name.split()) for each in wrappers)

    def tool(self, name: str, args: dict[str, Any] | Unknown) -> Tool:
        if row := _SETTLED.get(name):
            return row
        given: Collection[str] = () if isinstance(args, Unknown) else args
        for row in _candidates(name):
            if not row.only_with or any(sign in given for sign in row.only_with.split()):
                if row.manner != "views":
                    return row
                return OTHER if isinstance(args, Unknown) else Tool("read") if args.get("command") == "view" else row
        return OTHER

    def script(self, text: str) -> Script:
        return parse_script(text, self._wrappers) if self._wrappers else parse_script(text)

    def declaration_of_tool(self, call: Call) -> Declaration | None:
        """It overrules a guess, but no kind that a row or the log gives."""
        if not self.declared_tools or is_known_tool(call.tool):
            return None
        row = self.tool(call.tool, call.args)
        if call.kind != "other" and (call.kind != row.kind or row is TOOLS.get(call.tool)):
            return None
        return next((each for is_named, each in self.declared_tools if is_named(call.tool)), None)

    def declaration_of_command(self, command: SimpleCommand) -> Declaration | None:
        for each in self.declared_commands:
            if command_pattern(each.name).permits(command):
                return each
        return None

    def knows(self, command: SimpleCommand) -> bool:
        """Whether its arguments are known to be no command, or are followed."""
        if is_known_program(command.innermost) or not command.innermost or not command.needs_allow:
            return True
        return self.declaration_of_command(command) is not None

    def follows(self, command: SimpleCommand) -> bool:
        """Whether it is known, and is given no script in another language."""
        return self.knows(command) and not row_of(command.innermost).inline


catalogue_of = lru_cache(maxsize=64)(Catalogue)
BUILT_IN = catalogue_of(())


def is_known_tool(name: str) -> bool:
    return name in TOOLS and not TOOLS[name].only_with


def is_known_program(program: str) -> bool:
    return program in PROGRAMS or program in with_subcommands()


@lru_cache(maxsize=1024)
def words_of(name: str) -> frozenset[str]:
    return frozenset(word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name))


@lru_cache(maxsize=1024)
def _candidates(name: str) -> tuple[Tool, ...]:
    """The rows that a tool may have. One that is guessed from the name holds only if an argument agrees."""
    known = (TOOLS[name],) if name in TOOLS else ()
    if is_known_tool(name):
        return known
    words = words_of(name) - _FILLER
    if "mcp" in words:
        return ()
    shell = [Tool("shell", only_with=_SCRIPT_SIGNS)] * bool(words & _SHELL_WORDS)
    manner = "deletes" if words == {"delete"} else "reads" if words == {"grep"} else ""
    files = (Tool(kind, _PATH_SIGNS, manner) for kind, verbs in _FILE_WORDS.items() if words and words <= verbs)
    return (*known, *shell, *files, _DELEGATE)
