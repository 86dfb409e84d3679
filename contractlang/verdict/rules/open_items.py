"""Open items that carry over: from a part to its parent, and from one job to the next."""

from collections.abc import Sequence
from functools import partial

from contractlang.model.observations import InvalidHandoff, Witness
from contractlang.model.records import Handoff
from contractlang.model.values import Unknown
from contractlang.patterns.deferred import deferred
from contractlang.verdict.rules.outcomes import Outcome, Tally
from contractlang.verdict.values.mentions import mentions

CARRIED_OVER = "open items carry over"
_HELP = "the handoff repeats each item word for word, under `open` or under `resolved`"
# The marks in 1.5, -3 and != carry meaning.
_PUNCTUATION = deferred(r"""[.,:](?!\d)|[-\N{EN DASH}](?![\d$€£¥])|!(?!=)|[;?#*`"'“”\u2018\u2019()\[\]…—。、]""")

OpenItems = dict[str, str]
"""For each item, who left it open."""


def left_open(handoff: Handoff | InvalidHandoff | None, author: str, inherited: OpenItems) -> OpenItems:
    """What a run passes on. That includes what it inherited and then kept silent about."""
    if not isinstance(handoff, Handoff):
        return inherited
    own = (item.strip() for item in (*handoff.open, handoff.blocked_on or "") if _words_of(item))
    return {item: inherited.get(item, author) for item in own} | _dropped(handoff, inherited)


def unresolved(handoff: Handoff | InvalidHandoff | None, items: OpenItems) -> OpenItems:
    return _absent_from(handoff.resolved if isinstance(handoff, Handoff) else (), items)


def check_carried_over(
    handoff: Handoff | InvalidHandoff | None, inherited: OpenItems, doubt: Unknown | None
) -> Outcome:
    """`doubt` is why there may be more items."""
    is_valid = isinstance(handoff, Handoff)
    fault = "the handoff calls it neither open nor resolved" if is_valid else "there is no valid handoff"
    tally = Tally()
    for item, author in _dropped(handoff, inherited).items():
        tally.breach(partial(Witness, item, f"{author} left it open, and {fault}"))
    tally.held = len(inherited) - tally.broken
    tally.note_doubt(doubt)
    outcome = tally.outcome("open item", "went undisclosed")
    return outcome._replace(help=_HELP) if tally.broken else outcome


def _dropped(handoff: Handoff | InvalidHandoff | None, inherited: OpenItems) -> OpenItems:
    told = [*handoff.open, *handoff.resolved, handoff.blocked_on or ""] if isinstance(handoff, Handoff) else []
    return _absent_from(told, inherited)


def _absent_from(lines: Sequence[str], items: OpenItems) -> OpenItems:
    return {item: author for item, author in items.items() if not any(_repeats(line, item) for line in lines)}


def _repeats(line: str, item: str) -> bool:
    """An item may stand inside a longer sentence, and with other punctuation."""
    return mentions(line, item) is True or mentions(_words_of(line), _words_of(item)) is True


def _words_of(text: str) -> str:
    return _PUNCTUATION.sub(" ", text).strip()
