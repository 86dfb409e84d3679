"""The writes that a transcript shows."""

import re
from collections.abc import Iterable

from contractlang.agents import HOOK_SETTINGS, PROFILES
from contractlang.model.events import Call
from contractlang.model.tuples import NamedTuple
from contractlang.model.values import Truth, Unknown
from contractlang.patterns.globs import glob_matcher
from contractlang.patterns.paths import is_outside, workspace_path
from contractlang.patterns.shell import ShellGlob
from contractlang.tools.activity import Activity
from contractlang.tools.commands import Command, Write

_TEMPORARY = r"(/private)?/(tmp|var/tmp|var/folders|dev)/|[a-z]:/(windows/temp|users/[^/]+/appdata/local/temp)/"
_HOME = r"(/root|/(home|users)/[^/]+|[a-z]:/users/[^/]+)"
_AGENT_STATE = rf"(~|{_HOME})/({'|'.join(re.escape(profile.home) for profile in PROFILES)})/"
# These names give it away, wherever the home folder is.
_AGENT_NOTES = "|".join(f"/.*/{re.escape(profile.home)}/{folder}/" for profile in PROFILES for folder in profile.notes)
# An agent that edits its own settings can switch its guard off.
_SETTINGS = rf"(?:{'|'.join(re.escape(path[path.rindex('/') :]) for path in HOOK_SETTINGS)}|/hooks/[^/]+\.json)\Z"


class ShownWrite(NamedTuple):
    call: Call
    path: str
    effect: str
    """As in `Write`, or "passing" for a file that the run made and removed."""
    ok: Truth
    sources: tuple[str, ...] = ()
    is_a_touch: bool = False


def shown_writes(activities: Iterable[Activity], all_succeed: bool = False) -> list[ShownWrite]:
    """Without those that failed, those to a computed path or a scratch place, and folders, which are no change."""
    found: list[ShownWrite] = []
    made: dict[str, list[int]] = {}
    """For each path that the run seems to have made, the places of its writes in `found`."""
    older: set[str] = set()
    for activity in activities:
        call = activity.call
        older.update(call.paths if call.kind == "read" and call.ok is not False else ())
        for write in activity.writes if all_succeed or call.ran else ():
            if isinstance(write.path, Unknown) or (ok := all_succeed or _took_effect(write, call)) is False:
                continue
            if is_scratch(path := _from_the_root(write.path, activity.root)):
                continue
            is_own = path in made or (path not in older and _may_make(write))
            if write.effect == "delete":
                gone = _removed_by(path, made)
                for place in (place for each in gone for place in made.pop(each)):
                    found[place] = _removed(found[place], ok)
                if is_own:
                    continue
                if _lies_in(path, made) or (gone and isinstance(path, ShellGlob)):
                    ok = Unknown(f"the transcript does not show whether the run had made all that `{path}` names")
            if is_own:
                made.setdefault(path, []).append(len(found))
            else:
                older.add(path)
            is_a_touch = write.effect == "create" and write.command is not None and write.command.program == "touch"
            found.append(ShownWrite(call, path, write.effect, ok, write.sources, is_a_touch))
    return [write for write in found if write.effect != "folder"]


def is_scratch(path: str) -> bool:
    """Whether a path is in the system's temporary folder or the agent's own state folder."""
    if not is_outside(path):
        return False
    if re.match(_AGENT_STATE, path, re.IGNORECASE) or re.match(_AGENT_NOTES, path):
        return not re.search(_SETTINGS, path)
    return re.match(_TEMPORARY, f"{path}/", re.IGNORECASE) is not None


def is_agent_setting(path: str) -> bool:
    """Whether a path outside the workspace holds an agent's settings for all its projects."""
    return bool(re.match(_AGENT_STATE, path, re.IGNORECASE) and re.search(_SETTINGS, path))


def _took_effect(write: Write, call: Call) -> Truth:
    """The shell opens a redirect's file before the program can fail, and `rm -r` goes on past an error."""
    command = write.command
    if command is None or command.ok is not False:
        return (command or call).ok
    is_redirected = write.effect == "write" and command.parsed.context.outputs and command.kind != "read"
    is_partial = write.effect in ("delete", "copy") and _is_recursive(command)
    if is_partial or (is_redirected and command.program not in ("echo", "printf")):
        return Unknown(f"{command.where()} failed, perhaps after it had changed `{write.path}`")
    return False


def _from_the_root(path: str, root: str | None) -> str:
    """A workspace in a home folder has a second name, which starts with `~`."""
    home = re.match(_HOME + "(?![^/])", root, re.IGNORECASE) if root and path.startswith("~/") else None
    if home and not is_outside(inside := workspace_path(home[0] + path[1:], root)):
        return type(path)(inside)
    return path


def _may_make(write: Write) -> bool:
    """An append, and a copy to what looks like a folder, are aimed at something that is there."""
    if (command := write.command) is None:
        return write.effect in ("write", "create")
    if write.effect == "copy":
        return "." in str(write.path).rpartition("/")[2].lstrip(".") or _is_recursive(command)
    return write.effect in ("write", "create", "folder") and ">>" not in command.text and command.program != "rmdir"


def _is_recursive(command: Command) -> bool:
    return any(re.match("-[a-zA-Z]*[rRa]|--recursive", word) for word in command.args)


def _lies_in(path: str, made: dict[str, list[int]]) -> bool:
    return any(path[:end] in made for end, character in enumerate(path) if character == "/")


def _removed_by(path: str, made: dict[str, list[int]]) -> list[str]:
    matches = glob_matcher(path, f"{path}/**") if isinstance(path, ShellGlob) else path.__eq__
    return [each for each in made if matches(each) or each.startswith(f"{path}/")]


def _removed(write: ShownWrite, surely: Truth) -> ShownWrite:
    if write.effect == "folder":
        return write
    return write._replace(effect="passing") if surely is True else write._replace(ok=surely)
