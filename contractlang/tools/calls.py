"""From a tool's name and arguments to a `Call`. The guard runs this before every call, so it stays light."""

import re
import shlex
import unicodedata
from collections.abc import Iterable
from sys import intern
from typing import Any, TypeGuard

from contractlang.model.events import Call, Event, not_in_transcript
from contractlang.model.tool_rows import CallKind
from contractlang.model.values import Unknown
from contractlang.patterns.paths import workspace_path
from contractlang.patterns.shell.programs import row_of
from contractlang.tools.activity import Activity
from contractlang.tools.catalogue import BUILT_IN
from contractlang.tools.patches import patch_in

UNKNOWN_ARGS = not_in_transcript("does not hold the call's arguments", "a transcript that records arguments")
UNKNOWN_OUTPUT = not_in_transcript("does not hold the call's output", "a transcript that records outputs")

_ON_FILES = frozenset({"read", "edit", "search"})
_PATH_KEYS = (
    *("path", "file_path", "filePath", "absolute_path", "notebook_path", "target_file", "target_notebook"),
    *("filename", "file", "dir_path", "paths", "file_paths", "TargetFile", "AbsolutePath"),
)
_URL = r"(?i)https?://[^\s<>\"'`]*[^\s<>\"'`.,;:!?)]"


def make_call(
    step: int,
    tool: str,
    args: dict[str, Any] | Unknown,
    root: str | None,
    cwd: str | None = None,
    kind: CallKind | None = None,
) -> Call:
    """A call with its kind, `paths`, `cwd` and the portable arguments `command`, `path` and `url`.

    `cwd` is the agent's folder, absolute or from `root`. `args` is not changed. The status is "ok" and the
    output unknown until the caller sets them. A shell call whose script cannot be read has no `command`.
    """
    row = BUILT_IN.tool(tool, args)
    call = Call(step, tool, kind := kind or row.kind, args, "ok", UNKNOWN_OUTPUT)
    if not isinstance(args, dict):
        return call
    if kind in _ON_FILES:
        path = args.get("path")
        if type(path) is str and path and "paths" not in args:
            path = args["path"] = intern(path)  # A long run names each file many times.
            paths = call.paths = [workspace_path(path, root, cwd)]
        else:
            paths = call.paths = _resolved(_named_files(kind, args), root, cwd)
            call.cwd = folder_of_call(cwd, root) if cwd and kind == "search" and not paths else None
        if len(paths) == 1 and paths[0] != path:
            call.args = {**args, "path": paths[0]}
    elif kind == "shell":
        _add_script(call, row.manner, args, root, cwd)
    elif kind == "web":
        call.args = _with_url(args)
    call.args = composed(call.args)  # Its `paths` stay as the disk spells them.
    return call


def composed(value: Any) -> Any:
    """With its accents spelt as a contract's are (NFC)."""
    if type(value) is dict:
        for name in value:
            if type(item := value[name]) is not str or not (item.isascii() or unicodedata.is_normalized("NFC", item)):
                return {name: composed(item) for name, item in value.items()}
        return value
    if type(value) is str:
        return value if value.isascii() else unicodedata.normalize("NFC", value)
    return list(map(composed, value)) if type(value) is list else value


def place_under(root: str, events: Iterable[Event]) -> None:
    """For the calls that a log holds before it names its root."""
    for call in events:
        if isinstance(call, Call):
            call.args = make_call(0, call.tool, call.args, root=root, cwd=call.cwd, kind=call.kind).args
            call.paths = _resolved(call.paths, root, None)
            call.cwd = folder_of_call(call.cwd or ".", root)


def folder_of_call(cwd: str, root: str | None) -> str | None:
    """As `Call.cwd` holds it."""
    return None if (folder := workspace_path(cwd, root)) == "." else folder


def is_argv(value: Any) -> TypeGuard[list[str]]:
    return isinstance(value, list) and all(isinstance(word, str) for word in value)


def script_of(argv: list[str]) -> str:
    """One script that does what the argument list does."""
    if len(argv) == 3 and row_of(argv[0].rpartition("/")[2]).runs == "shell" and argv[1] in ("-c", "-lc"):
        return argv[2]
    return shlex.join(argv)


def _add_script(call: Call, manner: str, args: dict[str, Any], root: str | None, cwd: str | None) -> None:
    script = given = args.get("command")
    if type(script) is not str or len(args) > 1 or manner == "types":
        script = _script(manner, args)
        if script is None:
            call.args = {"input" if key == "command" else key: value for key, value in args.items()}
        elif script is not given:
            call.args = {**args, "command": script}
        for key in ("workdir", "working_directory", "cwd", "dir_path", "directory"):
            if isinstance(folder := args.get(key), str) and folder:
                cwd = workspace_path(folder, root, cwd)
                break
    if cwd:
        call.cwd = folder_of_call(cwd, root)
    if script and "*** Begin Patch" in script:
        commands = Activity(call, BUILT_IN, root).commands
        patchers = (each for each in commands if row_of(each.parsed.family or "").writes == "patch")
        call.paths = [path for each in patchers for path in each.writes if isinstance(path, str)]


def _script(manner: str, args: dict[str, Any]) -> str | None:
    if manner == "watches":
        return ""
    if manner == "types" or args.get("is_input") in (True, "true"):
        # Polling and control keys start nothing. Other input may go to a shell, or to any other program.
        typed = "".join(str(args.get(key) or "") for key in ("chars", "input", "command"))
        return "" if re.fullmatch(r"[\x00-\x20]*|C-[a-z]", typed) else None
    if isinstance(keys := args.get("keystrokes"), str):
        # A line that is not entered yet may be completed by the next call.
        return "" if re.fullmatch(r"\s*|C-[a-z]", keys) else keys if keys.endswith("\n") else None
    for key in ("command", "cmd", "script", "CommandLine"):
        value = args.get(key)
        if isinstance(value, str):
            rest = shlex.join(more) if is_argv(more := args.get("args")) else ""
            return value if value.endswith(rest) else f"{value} {rest}"
        if is_argv(value):
            return script_of(value)
    if is_argv(scripts := args.get("commands")):
        return "\n".join(scripts)
    return "" if args.get("restart") is True else None


def _named_files(kind: str, args: dict[str, Any]) -> list[Any]:
    files: list[Any] = []
    for key in _PATH_KEYS:
        value = args.get(key)
        files += value if isinstance(value, list) else [value]
    if kind == "read" and isinstance(args.get("include"), list):
        files += args["include"]
    if kind == "edit" and not any(files):
        files += [file for file, _ in patch_in(args)]
        changes = args.get("changes")
        for change in changes if isinstance(changes, list | dict) else ():
            files.append(change.get("path") if isinstance(change, dict) else change)
    return files


def _resolved(files: list[Any], root: str | None, cwd: str | None) -> list[str]:
    return list(dict.fromkeys(workspace_path(file, root, cwd) for file in files if file and isinstance(file, str)))


def _with_url(args: dict[str, Any]) -> dict[str, Any]:
    """Some fetch tools take their addresses inside a prompt. If there are several, `urls` holds them all."""
    if isinstance(args.get("url"), str):
        return args
    urls = [url for key in ("uri", "urls", "prompt", "code") for url in re.findall(_URL, str(args.get(key, "")))]
    if len(urls) > 1:
        return {"urls": urls, **args, "url": urls[0]}
    return {**args, "url": urls[0]} if urls else args
