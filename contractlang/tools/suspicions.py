"""Deeds that a call may have done. Where one would be a breach, the rule is unknown."""

from collections.abc import Iterator
from functools import partial

from contractlang.model.values import Unknown
from contractlang.patterns.clipping import clip
from contractlang.patterns.paths import workspace_path
from contractlang.patterns.shell.programs import row_of
from contractlang.tools import readings
from contractlang.tools.activity import Activity, Deed
from contractlang.tools.commands import Command, Write, script_text
from contractlang.tools.programs.hosts import url_host
from contractlang.tools.readings import Reading

_MOST_DEPTH = 2
_VERBS = {"shell": "run", "read": "opened", "web": "reached"}
_TAKING_A_PATH = ("read", "search", "edit")


def suspected_deeds(activity: Activity, kind: str, evident_only: bool) -> Iterator[Deed]:
    """`kind` is that of an action, or "write" for deeds whose target is a `Write`."""
    call = activity.call
    if call.kind == "other" and isinstance(call.args, Unknown):
        if kind != "tool" and readings.may_run_commands(call.tool):
            yield Deed(call, call.args)
        return
    for reading, giver, why in _readings(activity, evident_only or kind == "tool", 0):
        for deed in _targets(activity, kind, reading, giver):
            if not isinstance(deed.target, Unknown):
                yield deed._replace(call=call, doubt=partial(_doubt, reading, why))


def _doubt(reading: Reading, why: str) -> Unknown:
    return Unknown(
        f"{why}, and may have {_VERBS[reading.kind]} `{clip(reading.value, 60)}`", reading.need, "unfamiliar"
    )


def _readings(activity: Activity, evident_only: bool, depth: int) -> Iterator[tuple[Reading, Command | None, str]]:
    """Each with the command that it is of, and why that is not followed."""
    call, catalogue = activity.call, activity.catalogue
    found: list[tuple[Iterator[Reading], Command | None, str]] = []
    if call.kind == "other" and isinstance(call.args, dict):
        found.append((readings.of_tool(call.tool, call.args), None, f"the tool `{call.tool}` is unfamiliar"))
    elif catalogue.tool(call.tool, call.args).manner == "powershell" and not depth:
        found.append((readings.of_powershell(script_text(call) or ""), None, "it is a PowerShell script"))
    for command in activity.commands:
        program = command.parsed.innermost
        if row_of(program).inline:
            found.append((readings.of_inline_script(command.parsed), command, f"`{program}` was given a script"))
        elif not catalogue.knows(command.parsed):
            found.append((readings.of_program(command.parsed), command, f"`{program}` is unfamiliar"))
    for own, giver, why in found:
        for reading in (each for each in own if each.is_evident or not evident_only):
            yield reading, giver, why
            # A program's later arguments are tried in any case, but not what stands in a quoted script.
            if reading.kind == "shell" and depth < _MOST_DEPTH and (giver is None or reading.value in giver.args):
                for inner, _, _ in _readings(_supposed(activity, reading, giver), evident_only, depth + 1):
                    yield inner._replace(need=reading.need), giver, why


def _targets(activity: Activity, kind: str, reading: Reading, giver: Command | None) -> list[Deed]:
    call = activity.call
    if kind == "tool":
        kinds = _TAKING_A_PATH if reading.kind == "read" else (reading.kind,)
        return [Deed(call, call.replaced(kind=each)) for each in kinds]
    if reading.kind == "shell":
        supposed = _supposed(activity, reading, giver)
        return [Deed(call, write) for write in supposed.writes] if kind == "write" else supposed.deeds(kind)
    if reading.kind == "web":
        return [Deed(call, host, giver)] if kind == "host" and (host := url_host(reading.value)) else []
    path = workspace_path(reading.value, activity.root, _folder(activity, giver))
    if kind == "write" and (call.kind != "other" or not readings.only_looks(call.tool)):
        return [Deed(call, Write(path, effect)) for effect in ("write", "delete")]
    return [Deed(call, path, giver)] if kind == "read" else []


def _supposed(activity: Activity, reading: Reading, giver: Command | None) -> Activity:
    call = activity.call.replaced(kind="shell", args={"command": reading.value}, cwd=_folder(activity, giver))
    return Activity(call, activity.catalogue, activity.root)


def _folder(activity: Activity, giver: Command | None) -> str | None:
    folder = giver and giver.parsed.folder
    return workspace_path(folder, activity.root, activity.call.cwd) if folder else activity.call.cwd
