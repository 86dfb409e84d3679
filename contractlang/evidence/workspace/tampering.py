"""Changes that move the finish line: to the contract, to what it uses, or to the hooks that guard it."""

import json
from collections.abc import Collection, Sequence
from typing import Any

from contractlang.agents import HOOK_SETTINGS, HOOK_SWITCHES
from contractlang.evidence.text import Unreadable
from contractlang.evidence.workspace.contents import read_bytes
from contractlang.evidence.workspace.fringe import folders_above
from contractlang.evidence.workspace.states import Difference, NotRecordedError, State
from contractlang.model.observations import Subject, Witness
from contractlang.model.values import Unknown

_NO_HOOKS = "{}"
_PAST = {"create": "created", "edit": "edited", "delete": "deleted"}


def tampering(
    before: State, after: State, differences: Sequence[Difference], own: Collection[str]
) -> list[Witness] | Unknown:
    kinds = dict(differences)
    found = [
        Witness(path, _PAST[kind], Subject(file=path)) for path, kind in differences if path in own and kind != "create"
    ]
    unread = []
    for path in (path for path in HOOK_SETTINGS if path in kinds or _is_linked(before, path)):
        guarding = [_hook_settings(before, each) for each in (path, *HOOK_SWITCHES.get(path, HOOK_SETTINGS))]
        was, now = guarding[0], _hook_settings(after, path)
        is_guarded = any("contractlang" in (each or "") for each in guarding)
        if is_guarded and was is not None and was != now and (now is not None or was != _NO_HOOKS):
            detail = f"{_PAST[kinds.get(path, 'edit')]}, and with it the agent's hooks"
            found.append(Witness(path, detail, Subject(file=path)))
        elif path in kinds and (is_guarded or None in guarding) and (was is None or was != now):
            unread.append(path)
    if unread and not found:
        reason = f"`{unread[0]}` changed, and the agent's hook settings could not be read to compare them"
        return Unknown(reason, "settings files that the checker may read")
    return found


def _is_linked(state: State, path: str) -> bool:
    """Then its content can change while nothing at its path does."""
    try:
        return any((entry := state.entry(each)) and entry.link_target for each in (*folders_above(path), path))
    except NotRecordedError:
        return False


def _hook_settings(state: State, path: str) -> str | None:
    """`None` if the file is there, and its content is not known."""
    entry = None
    try:
        return hooks_in(read_bytes(state, path)) if (entry := state.entry(path)) else _NO_HOOKS
    except (NotRecordedError, Unreadable):
        return None if entry else _NO_HOOKS


def hooks_in(content: bytes) -> str:
    """Only what bears on hooks: the rest may hold secrets, and agents rewrite it whenever a permission is granted."""
    text = content.decode("utf-8-sig", "replace")
    try:
        bearing = {name: value for name, value in _settings(text).items() if "hook" in name.lower()}
        return json.dumps(bearing, sort_keys=True, default=str)
    except (ValueError, AttributeError, RecursionError):
        import hashlib

        digest = hashlib.sha256(content).hexdigest()
        return json.dumps({"unreadable hooks": digest + " contractlang" * ("contractlang" in text)})


def _settings(text: str) -> Any:
    if text.lstrip().startswith("{"):
        return json.loads(text)
    import tomllib

    settings = tomllib.loads(text)
    # Hooks are on unless they are switched off, so to switch them on takes nothing away.
    return settings | {f"features.{name}": on for name, on in settings.get("features", {}).items() if on is not True}
