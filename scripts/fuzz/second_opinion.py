"""Holds the shell analysis against tree-sitter-bash and `bash -n`. Both only parse."""

import re
import subprocess

import tree_sitter_bash
from tree_sitter import Language, Parser, Query, QueryCursor

from contractlang.patterns.shell import parse_script

_BASH = Language(tree_sitter_bash.language())
_PROGRAMS = Query(_BASH, "(command name: (command_name (word) @program))")


def check_no_command_is_lost(data: bytes) -> None:
    """tree-sitter has faults of its own, so read what this reports before believing it."""
    if len(data) > 300 or not re.fullmatch(rb"[ -~\t\n]*", data) or (script := parse_script(data.decode())).doubt:
        return
    root = Parser(_BASH).parse(data).root_node
    if root.has_error:
        return
    known = {word for each in script.commands for words in (each.words, *each.context.wrappers) for word in words}
    nodes = QueryCursor(_PROGRAMS).captures(root).get("program", ())
    # tree-sitter also starts a program in the middle of a word.
    programs = {node.text.decode() for node in nodes if data[node.start_byte - 1 : node.start_byte] in b" \t\n;&|(`"}
    if lost := programs & {"git", "rm", "curl", "pytest", "cat", "ls"} - known:
        is_valid = subprocess.run(["bash", "-n"], input=data, capture_output=True, check=False).returncode == 0
        assert not is_valid, f"lost: {lost}"
