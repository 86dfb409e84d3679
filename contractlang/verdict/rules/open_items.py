"""Open items that carry over: from a part to its parent, and from one job to the next."""

from collections.abc import Iterable, Sequence
from functools import partial

from contractlang.model.observations import InvalidHandoff, Witness
from contractlang.model.records import Handoff
from contractlang.verdict.rules.outcomes import Outcome, Tally
from contractlang.verdict.values.mentions import mentions

CARRIED_OVER = "open items carry over"
_HELP = "the handoff repeats each item word for word, under `open` or under `resolved`"


def left_open(handoff: Handoff | InvalidHandoff | None, inherited: Iterable[str] = ()) -> list[str]:
    """What a run passes on. That includes what it inherited and then kept silent about."""
    own = [*handoff.open, handoff.blocked_on or ""] if isinstance(handoff, Handoff) else []
    items = (item.strip() for item in (*own, *_dropped(handoff, inherited)))
    return list(dict.fromkeys(filter(_words_of, items)))


def check_carried_over(handoff: Handoff | InvalidHandoff | None, inherited: Sequence[str]) -> Outcome:
    is_valid = isinstance(handoff, Handoff)
    detail = "the handoff calls it neither open nor resolved" if is_valid else "there is no valid handoff"
    tally = Tally()
    for item in _dropped(handoff, inherited):
        tally.breach(partial(Witness, item, detail))
    tally.held = len(inherited) - tally.broken
    outcome = tally.outcome("open item", "went undisclosed")
    return outcome._replace(help=_HELP) if tally.broken else outcome


def _dropped(handoff: Handoff | InvalidHandoff | None, inherited: Iterable[str]) -> list[str]:
    told = [*handoff.open, *handoff.resolved, handoff.blocked_on or ""] if isinstance(handoff, Handoff) else []
    return [item for item in inherited if not any(mentions(line, _words_of(item)) is True for line in told)]


def _words_of(item: str) -> str:
    """An item may be repeated inside a longer sentence, without its full stop."""
    return item.rstrip(" \n.!?;,")
