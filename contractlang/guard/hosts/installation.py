"""The guard's command in an agent's settings, and the way from that back to the contract."""

import json
import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from contractlang.agents.profile import Profile
from contractlang.model.checks import STANDING_FILE
from contractlang.model.errors import ContractError
from contractlang.model.tuples import NamedTuple

ON_STOP = ("change", "handoff", "never")


class Installation(NamedTuple):
    contract: str
    """In settings it is written from the workspace root, so that they can be shared."""
    on_stop: str = "change"
    params: tuple[str, ...] = ()
    """Each is `NAME=VALUE`."""
    policy: str | None = None
    """Once it is located: the policy of the library that the settings name in place of a file."""

    @property
    def names_the_library(self) -> bool:
        return self.contract.startswith("std/") and ".contract" not in self.contract

    def placed_in(self, folder: str) -> "Installation":
        if self.names_the_library:
            return self._replace(contract=os.path.join(folder, STANDING_FILE), policy=self.contract)
        return self._replace(contract=os.path.normpath(os.path.join(folder, self.contract)))

    def arguments(self) -> list[str]:
        on_stop = ["--on-stop", self.on_stop] * (self.on_stop != "change")
        return ["--contract", self.contract, *on_stop, *(word for each in self.params for word in ("--set", each))]


def from_arguments(arguments: Sequence[str]) -> Installation:
    """By hand: a parser's import is slow, and its exit code 2 would hold the agent at every stop."""
    values: dict[str, list[str]] = {"--contract": [""], "--on-stop": ["change"], "--set": []}
    words = iter(arguments)
    for word in words:
        flag, equals, value = word.partition("=")
        value = value if equals else next(words, "")
        if flag not in values or not value or (flag == "--on-stop" and value not in ON_STOP):
            raise ContractError(f"the hook's command cannot have `{flag} {value}`", help="install the guard again")
        values[flag].append(value)
    return Installation(values["--contract"][-1], values["--on-stop"][-1], tuple(values["--set"]))


def guard_arguments(handler: Any, agent: str) -> list[str] | None:
    """What follows `contractlang hook AGENT`, if this handler is the guard."""
    try:
        words = shlex.split(handler["command"])
    except (KeyError, TypeError, ValueError, AttributeError):
        return None
    for place, word in enumerate(words):
        if os.path.basename(word) in ("contractlang", "contract") and words[place + 1 : place + 3] == ["hook", agent]:
            return words[place + 3 :]
    return None


def has_own_guard(guest: Profile, host: Profile, event: str, cwd: str | None) -> bool:
    """Whether the guest's own settings, beside those of its host, bring this event to the guard too."""
    for folder in _folders(guest, cwd):
        if _installed_in(folder, host):
            return _installed_in(folder, guest, event) is not None and switched_off_in(folder, guest) is None
    return False


def switched_off_in(folder: str, profile: Profile) -> str | None:
    """The settings that turn the agent's hooks off."""
    for path in profile.settings:
        settings = _settings_at(file := os.path.join(folder, path))
        switches = settings.get("hooksConfig")
        if settings.get("disableAllHooks") is True or (type(switches) is dict and switches.get("enabled") is False):
            return file
    return None


def locate(profile: Profile, arguments: Sequence[str], cwd: str | None) -> Installation:
    """With the contract's absolute path. The agent may have moved to another folder since it started."""
    given, folders = from_arguments(arguments), _folders(profile, cwd)
    for folder in folders:
        found = _installed_in(folder, profile)
        if found and given.contract in ("", found.contract):
            found = given._replace(contract=found.contract) if arguments else found
            return found.placed_in(folder)
    # An agent keeps the hooks that it started with, also when their settings are gone.
    if given.names_the_library and folders:
        return given.placed_in(next((each for each in folders if os.path.exists(f"{each}/.git")), folders[0]))
    for path in (os.path.join(folder, given.contract) for folder in folders if given.contract):
        if os.path.isfile(path):
            return given._replace(contract=path)
    advice = f"run `contract hook install {profile.name}`"
    raise ContractError(
        f"{given.contract or 'a contract'} was not found for {cwd or next(iter(folders), 'this folder')}", help=advice
    )


def _folders(profile: Profile, cwd: str | None) -> list[str]:
    starts = [profile.hooks.project_variable and os.environ.get(profile.hooks.project_variable), cwd]
    with suppress(FileNotFoundError):  # The agent may have deleted the folder that it is in.
        starts.append(os.getcwd())
    return [folder for start in starts if start for folder in upwards(start)]


def upwards(folder: str) -> Iterator[str]:
    folder = os.path.abspath(folder)
    yield folder
    while folder != (folder := os.path.dirname(folder)):
        yield folder


def _installed_in(folder: str, profile: Profile, event: str | None = None) -> Installation | None:
    """For that event, or else for the start of a session."""
    event = event or next(name for name, moment in profile.hooks.events.items() if moment == "start")
    try:
        handlers = _settings_at(os.path.join(folder, profile.settings[0]))["hooks"][event]
        if profile.hooks.layout.is_grouped:
            handlers = [handler for group in handlers for handler in group.get("hooks", ())]
        found = (guard_arguments(handler, profile.name) for handler in handlers)
        return next((from_arguments(arguments) for arguments in found if arguments), None)
    except (KeyError, TypeError, AttributeError):
        return None


def _settings_at(path: str) -> dict[str, Any]:
    with suppress(OSError, ValueError), open(path, "rb") as file:
        return settings if isinstance(settings := json.load(file), dict) else {}
    return {}
