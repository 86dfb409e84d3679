"""What a compiled expression is at run time."""

from collections.abc import Callable
from typing import Any

from contractlang.model.observations import Side
from contractlang.model.tuples import NamedTuple

Env = dict[str, Any]
Closure = Callable[[Env], Any]


class Mode(NamedTuple):
    """Which state names mean, and whether an `every` over no items is unknown."""

    side: Side = "after"
    needs_a_match: bool = False

    def within_a_loop(self) -> "Mode":
        return Mode(self.side)

    def on_the_starting_state(self) -> "Mode":
        return Mode("before", self.needs_a_match)


AFTER = Mode()


def mode_of(section: str) -> Mode:
    return Mode("before") if section == "given" else Mode("after", section in ("outcome", "accept"))


def once(closure: Closure) -> Closure:
    kept: list[Any] = []

    def remembered(env: Env) -> Any:
        if not kept:
            kept.append(closure({}))
        return kept[0]

    return remembered
