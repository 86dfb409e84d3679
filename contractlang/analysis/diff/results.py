"""The answer of `contract diff`."""

from collections.abc import Iterable
from typing import NamedTuple

from contractlang.analysis.diff.places import Place


class Change(NamedTuple):
    """`old` and `new` hold what is written differently: the rule, and the declarations that it draws on."""

    change: str
    """"same", "tighter", "looser" or "mixed"."""
    section: str | None
    label: str
    message: str
    place: Place
    """In the new version, or in the old one for what is gone."""
    old: tuple[Place, ...] = ()
    new: tuple[Place, ...] = ()


class Comparison(NamedTuple):
    name: str
    changes: tuple[Change, ...]
    old_version: str | None = None
    new_version: str | None = None
    has_both_sides: bool = True
    """A contract that is new or deleted has no version to raise."""

    @property
    def change(self) -> str:
        return combined(each.change for each in self.changes)

    @property
    def bump(self) -> str:
        """What callers rely on is what `accepted` promises, so to loosen is to break."""
        if not self.changes or not self.has_both_sides:
            return "none"
        return {"same": "patch", "tighter": "minor"}.get(self.change, "major")

    @property
    def due_version(self) -> str | None:
        """The lowest version that says how much changed."""
        if self.old_version is None or not self.has_both_sides:
            return None
        major, minor, patch = _numbers(self.old_version)
        raised = {"major": (major + 1, 0, 0), "minor": (major, minor + 1, 0), "patch": (major, minor, patch + 1)}
        return ".".join(map(str, raised[self.bump])) if self.bump in raised else self.old_version

    @property
    def version_is_enough(self) -> bool:
        if self.due_version is None:
            return True
        return self.new_version is not None and _numbers(self.new_version) >= _numbers(self.due_version)


def direction(is_lost: bool, is_gained: bool) -> str:
    return ("mixed" if is_gained else "looser") if is_lost else "tighter" if is_gained else "same"


def combined(changes: Iterable[str]) -> str:
    seen = set(changes)
    return direction(bool(seen & {"looser", "mixed"}), bool(seen & {"tighter", "mixed"}))


def _numbers(version: str) -> tuple[int, ...]:
    """Without what follows a `-` or a `+`."""
    return tuple(map(int, version.replace("+", "-").partition("-")[0].split(".")))
