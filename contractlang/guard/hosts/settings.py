"""Putting the guard into an agent's project settings, and taking it out."""

import json
import os
import re
import shlex
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from contractlang.agents.profile import Profile
from contractlang.engine.checks.checking import workspace_root
from contractlang.guard.hosts.hook import CALL_SECONDS
from contractlang.guard.hosts.installation import Installation, guard_arguments
from contractlang.model.checks import STANDING_FILE, Program
from contractlang.model.errors import ContractError
from contractlang.model.system.atomic import write_atomically
from contractlang.patterns.secrets import mask_secrets
from contractlang.patterns.secrets.passwords import is_secret_field
from contractlang.recording.store.jobs import contract_place

_FOR_A_LATER_JOB = 3600
"""Seconds for the evidence of a job that the person starts on top of a policy."""
_FOR_A_SECRET = (
    "let the command that needs it read an environment variable, "
    "or give the parameter a default and pass the secret to `contract start --set`"
)


def install(profile: Profile, program: Program, wanted: Installation) -> tuple[Path, bool]:
    """Gives the settings file, and whether it changed. An agent has one guard, so an earlier one is replaced."""
    for name, _, value in (each.partition("=") for each in wanted.params):
        if is_secret_field(name, value) or mask_secrets(value) != value:
            raise ContractError(f"`{name}` holds a secret, and people commit {profile.settings[0]}", help=_FOR_A_SECRET)
    place = contract_place(STANDING_FILE if wanted.names_the_library else wanted.contract)
    root = workspace_root(place)
    if not wanted.names_the_library:
        wanted = wanted._replace(contract=Path(place).relative_to(root).as_posix())
    command = shlex.join([*_program(), "hook", profile.name, *wanted.arguments()])
    # The agent lets a call through when its hook times out, so the guard's own limit comes first.
    seconds = CALL_SECONDS + 30 + int(sum(source.timeout for source in program.sources.values() if source.is_live))
    seconds += _FOR_A_LATER_JOB * program.is_policy
    file = root / profile.settings[0]
    text, settings = _read(file, profile)
    layout = profile.hooks.layout
    settings |= {name: value for name, value in layout.preamble.items() if name not in settings}
    hooks = settings.setdefault("hooks", {})
    for event, moment in profile.hooks.events.items():
        limit = {} if moment == "end" else {layout.time_limit: seconds * layout.ticks_a_second}
        handler = {"type": "command", "command": command, **limit, **layout.extras.get(moment, {})}
        ours, groups = {"hooks": [handler]} if layout.is_grouped else handler, hooks.get(event, [])
        if ours not in groups or len(_without_the_guard(groups, profile.name)) != len(groups) - 1:
            hooks[event] = [*_without_the_guard(groups, profile.name), ours]
    return file, _write(file, text, settings)


def uninstall(profile: Profile, folder: Path) -> Path | None:
    """Gives the settings file that had the guard: the nearest at or above `folder`, within its repository."""
    for place in (folder, *folder.parents):
        file = place / profile.settings[0]
        text, settings = _read(file, profile)
        hooks = settings.get("hooks", {})
        for event in [event for event in profile.hooks.events if hooks.get(event)]:
            hooks[event] = _without_the_guard(hooks[event], profile.name)
            if not hooks[event]:
                del hooks[event]
        if text.strip() and settings != json.loads(text):
            if not hooks:
                del settings["hooks"]
            _write(file, text, {} if settings == profile.hooks.layout.preamble else settings)
            return file
        if (place / ".git").exists():
            break
    return None


def _program() -> list[str]:
    """A missing program lets every call through, and a virtual environment may not be active when the agent starts."""
    script, found = Path(sys.executable).with_name("contractlang"), shutil.which("contractlang")
    is_everywhere = found and not Path(found).parent.with_name("pyvenv.cfg").exists()
    if found and is_everywhere and os.path.realpath(found) == os.path.realpath(script):
        return ["contractlang"]
    return [str(script)] if script.is_file() else [sys.executable, "-P", "-m", "contractlang"]


def _without_the_guard(groups: list[Any], agent: str) -> list[Any]:
    kept = []
    for group in groups:
        handlers = group.get("hooks") if isinstance(group, dict) else None
        if not isinstance(handlers, list) or not handlers:
            kept += [group] * (guard_arguments(group, agent) is None)
        elif others := [handler for handler in handlers if guard_arguments(handler, agent) is None]:
            kept.append({**group, "hooks": others})
    return kept


def _read(file: Path, profile: Profile) -> tuple[str, dict[str, Any]]:
    advice = "nothing was changed; mend the file, which must be JSON without comments"
    try:
        text = file.read_text(encoding="utf-8-sig")
        settings = json.loads(text, object_pairs_hook=_unique) if text.strip() else {}
    except FileNotFoundError:
        return "", {}
    except json.JSONDecodeError as error:
        raise ContractError(f"{file}:{error.lineno}: is not valid JSON: {error.msg.lower()}", help=advice) from None
    except (ValueError, RecursionError) as error:
        raise ContractError(f"{file}: is not valid JSON: {error}", help=advice) from None
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not isinstance(hooks, dict) or any(type(hooks.get(event, [])) is not list for event in profile.hooks.events):
        raise ContractError(f"{file}: must be an object whose `hooks` has a list for each event", help=advice)
    return text, settings


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """To write the file again would lose one of the two."""
    seen: dict[str, Any] = {}
    for name, value in pairs:
        if name in seen:
            raise ValueError(f"it has `{name}` twice")
        seen[name] = value
    return seen


def _write(file: Path, text: str, settings: dict[str, Any]) -> bool:
    if text.strip() and json.loads(text) == settings:
        return False
    if not settings and not file.is_symlink():
        file.unlink()
        with suppress(OSError):
            file.parent.rmdir()
        return True
    indent = re.search(r"^[ \t]+", text, re.MULTILINE)
    written = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
    if text and b"\r\n" in file.read_bytes():
        written = written.replace("\n", "\r\n")
    target = Path(os.path.realpath(file))
    target.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(target, written.encode(errors="backslashreplace"))
    return True
