"""Whether something changed code, where it does not name the files that it writes."""

import re

from contractlang.model.events import Call
from contractlang.model.values import Truth, Unknown
from contractlang.patterns.paths import workspace_path
from contractlang.patterns.shell.arguments import Arguments
from contractlang.tools.catalogue import words_of
from contractlang.tools.commands import Command
from contractlang.tools.programs.git import discarded
from contractlang.tools.verification import rows
from contractlang.tools.verification.places import is_code, is_in_workspace, place_of
from contractlang.tools.verification.summaries import says

_WRITES_A_FILE = re.compile(
    r"""(open\([^()]*, *|\.open\()(mode=)?['"][wa]|write_(text|bytes)|writeFile|(File|Bun)\.write|file_put_contents"""
)
_USES_TEMPORARY = re.compile(r"mkdtemp|TemporaryDirectory|tmpdir")
_FILE_NAME = re.compile(r"""['"]([\w~./@-]+\.[a-z]{1,5})['"]""")
_DIFFSTAT = re.compile(r"^(\S+) +\| +(?:\d+|Bin)", re.MULTILINE)
_WRITING = frozenset({"edit", "write", "replace", "insert", "create", "patch", "delete", "rename"})
_ADDS_DEPENDENCIES = ("npm", "pnpm", "yarn", "bun", "cargo", "uv", "poetry", "bundle", "go")
_ADDS_OR_REMOVES = ("add", "remove", "rm", "uninstall", "install", "i", "get")


def changes_code(command: Command, role: str, text: str) -> Truth:
    """`text` is the plain output of its call."""
    given = command.parsed.arguments
    if _is_one_of(rows.MAY_REWRITE, given):
        return Unknown(f"{command.where()} may have changed the dependencies", "a test run after it")
    if role == "fix" or (_is_one_of(rows.REWRITES, given) and command.ok is not False):
        return says(rows.SOMETHING_FIXED, text) or not says(rows.NOTHING_FIXED, text)
    if given.program == "git" and given.word(0) in ("pull", "merge", "rebase"):
        return _brings_code(text)
    if given.program in _ADDS_DEPENDENCIES and given.word(0) in _ADDS_OR_REMOVES:
        is_a_tool = given.has("-g", "--no-save") or (given.word(0) == "install" and given.program in ("go", "cargo"))
        return len(given.plain) > 1 and not is_a_tool and command.ok is not False
    if given.program == "git" and given.word(0) in ("checkout", "restore") and role == "write":
        return any(map(is_code, paths_restored(command) or ["."]))
    if given.program == "find" and role == "write":
        return may_find_code(given)
    return role == "write" and not given.row.writes and not command.changes and command.ok is not False


def may_find_code(find: Arguments) -> bool:
    names = [find.plain[at] for at, flag in find.following.items() if flag == "-name"]
    return find.has("-not") or "!" in find.plain or any(map(is_code, names or ["."]))


def _is_one_of(commands: tuple[str, ...], given: Arguments) -> bool:
    words = [given.program, *given.plain]
    asked = " ".join(words[1:] if given.row.kind == "interpreter" else words)
    is_idle = given.has("--check", "--dry-run", "--locked", "--help", "--version", "-diff", "-g")
    return not is_idle and any(f"{asked} ".startswith(f"{each} ") for each in commands)


def paths_restored(command: Command) -> list[str]:
    """By `git checkout` or `git restore`, also to settle a conflict."""
    given = command.parsed.arguments
    return given.plain[1:] if given.has("--ours", "--theirs") else list(filter(None, discarded(command.parsed)))


def script_changes_code(command: Command, code: str) -> Truth:
    """For a script in another language, which is not followed: it writes a file, and names one of code."""
    if not _WRITES_A_FILE.search(code) or _USES_TEMPORARY.search(code):
        return False
    for name in _FILE_NAME.findall(code):
        if (path := place_of(command, name)) and is_in_workspace(path, command.root) and is_code(path):
            return Unknown(f"the script at step {command.step} may have written {path}", "a test run after it")
    return False


def tool_changes_code(call: Call, root: str | None) -> Unknown | None:
    """For an unfamiliar tool: its name says that it writes, and an argument names a file of code."""
    if not isinstance(call.args, dict) or call.ok is False or not words_of(call.tool) & _WRITING:
        return None
    for name, value in call.args.items():
        is_a_file = isinstance(value, str) and words_of(name) & {"path", "file"}
        if is_a_file and is_in_workspace(path := workspace_path(value, root), root) and is_code(path):
            return Unknown(f"`{call.tool}` at step {call.step} may have written {path}", "a test run after it")
    return None


def _brings_code(text: str) -> bool:
    if not says(rows.SOMETHING_MERGED, text):
        return not says(rows.NOTHING_MERGED, text)
    files = _DIFFSTAT.findall(text)
    return not (files and says(rf"^{len(files)} files? changed", text)) or any(map(is_code, files))
