"""Changes that move the finish line: to the contract, to what it uses, or to the hooks that guard it."""

import json
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from contractlang.evidence.text import Unreadable
from contractlang.evidence.workspace.contents import read_bytes
from contractlang.evidence.workspace.states import Difference, NotRecordedError, State
from contractlang.model.observations import Witness

HOOK_SETTINGS = (".claude/settings.json", ".claude/settings.local.json", ".codex/hooks.json", ".gemini/settings.json")
_PAST = {"create": "created", "edit": "edited", "delete": "deleted"}


def tampering(
    before: State, after: State, differences: Sequence[Difference], own: Collection[str]
) -> Iterator[Witness]:
    for path, kind in differences:
        if path in own and kind != "create":
            yield Witness(path, _PAST[kind])
        elif path in HOOK_SETTINGS:
            is_guarded = any("contractlang" in _hook_settings(before, each) for each in HOOK_SETTINGS)
            if is_guarded and _hook_settings(before, path) != _hook_settings(after, path):
                yield Witness(path, f"{_PAST[kind]}, and with it the agent's hooks")


def _hook_settings(state: State, path: str) -> str:
    """Only what bears on hooks, since agents rewrite the rest whenever the person grants a permission."""
    try:
        text = read_bytes(state, path).decode("utf-8-sig", "replace") if state.entry(path) else "{}"
        settings: Any = json.loads(text)
        return json.dumps({name: value for name, value in settings.items() if "hook" in name.lower()}, sort_keys=True)
    except NotRecordedError:
        return "{}"
    except Unreadable:
        return "unreadable"
    except (ValueError, AttributeError, RecursionError):
        return text
