"""The result of one rule, before it is tied to its line in the contract: a `Finding` from `result` to `cause`."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from contractlang.model.observations import Result, Witness
from contractlang.model.tuples import NamedTuple
from contractlang.model.values import Cause, Truth, Unknown
from contractlang.verdict.values.describing import counted, witness_of

if TYPE_CHECKING:
    from contractlang.model.report import Counts
else:
    Counts = tuple  # A quoted field of a NamedTuple starts Python's compiler, which costs the guard 2 ms.

MOST_WITNESSES = 50


class Outcome(NamedTuple):
    result: Result
    message: str
    counts: Counts | None = None
    witnesses: tuple[Witness, ...] = ()
    help: str | None = None
    cause: Cause | None = None


def result_of(truth: Truth) -> Result:
    return "held" if truth is True else "broken" if truth is False else "unknown"


def worst(results: Sequence[Result]) -> Result:
    return "broken" if "broken" in results else "unknown" if "unknown" in results else "held"


def unknown_outcome(unknown: Unknown, counts: Counts | None = None, doubts: Sequence[Witness] = ()) -> Outcome:
    need = unknown.need and f"this needs {unknown.need}"
    return Outcome("unknown", unknown.reason, counts, tuple(doubts), need, unknown.cause)


class Tally:
    """Counts what a rule judged, and keeps the first witnesses. A witness is only worded if it is kept."""

    def __init__(self, how_to_allow: str = "add") -> None:
        self._how_to_allow = how_to_allow
        self.held = self.broken = self.unknown = 0
        self.breaches: list[Witness] = []
        self.doubts: list[Witness] = []
        self.doubt: Unknown | None = None
        self.remedies: dict[str, list[Witness]] = {}
        """For a closed kind, the breaches under the `allow` line that would cover them."""
        self.outside: list[Any] = []
        """The deeds that fell outside a closed kind."""
        self._remedy_counts: dict[str, int] = {}

    def breach(self, witness: Callable[[], Witness], remedy: str | None = None) -> None:
        self.broken += 1
        if len(self.breaches) < MOST_WITNESSES:
            self.breaches.append(witness())
        if remedy is not None:
            self._remedy_counts[remedy] = self._remedy_counts.get(remedy, 0) + 1
            if len(self.remedies) < MOST_WITNESSES and len(group := self.remedies.setdefault(remedy, [])) < 5:
                group.append(witness())

    def undecided(self, item: Any, unknown: Unknown) -> None:
        """`item` is a call, a row or another value, or a witness that awaits its detail."""
        self.unknown += 1
        self.note_doubt(unknown)
        if len(self.doubts) < MOST_WITNESSES:
            named = item if isinstance(item, Witness) else witness_of(item, "")
            self.doubts.append(named._replace(detail=unknown.reason))

    def note_doubt(self, doubt: Unknown | None) -> None:
        """There may be more to judge than was seen."""
        if self.doubt is None:
            self.doubt = doubt

    @property
    def counts(self) -> Counts:
        from contractlang.model.report import Counts  # The guard makes no report, and is spared the import.

        return Counts(self.held, self.broken, self.unknown)

    def outcome(self, noun: str, fault: str) -> Outcome:
        """Worded as "2 of 9 calls {fault}"."""
        total = counted(sum(self.counts), noun)
        if self.broken:
            message = f"{self.broken:,} of {total} {fault}"
            return Outcome("broken", message, self.counts, self._grouped_breaches(), self._remedy_help())
        if self.doubt is not None:
            message = f"{self.unknown:,} of {total} could not be judged" if self.unknown else self.doubt.reason
            return unknown_outcome(self.doubt, self.counts, self.doubts)._replace(message=message)
        return Outcome("held", f"0 of {total} {fault}", self.counts)

    def _grouped_breaches(self) -> tuple[Witness, ...]:
        """Every group gets its first witness in before any gets its second."""
        if not self.remedies:
            return tuple(self.breaches)
        groups = list(self.remedies.values())
        ordered = [group[place] for place in range(5) for group in groups if place < len(group)]
        return tuple(dict.fromkeys([*ordered, *self.breaches]))[:MOST_WITNESSES]

    def _remedy_help(self) -> str | None:
        lines = [f"`{remedy}`" + f" ({count:,} times)" * (count > 1) for remedy, count in self._remedy_counts.items()]
        if not lines:
            return None
        return f"if this was meant, {self._how_to_allow} " + ", ".join(lines[:10]) + ", …" * (len(lines) > 10)
