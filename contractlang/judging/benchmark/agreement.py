"""Krippendorff's alpha: one less the ratio of the disagreement within items to that which chance would give."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from statistics import quantiles
from typing import Any, NamedTuple

from contractlang.judging.benchmark.ratings import Rating
from contractlang.model.errors import ContractError

RESAMPLES = 1000

Unit = tuple[Any, ...]
"""The scores that one item got."""


class Agreement(NamedTuple):
    alpha: float
    interval: tuple[float, float] | None
    """The middle 95% of α over resampled items. One item gives none."""
    level: str
    items: int
    raters: int
    ratings: int
    unpaired: int
    """Items with a single rating, which say nothing of agreement."""


def measure_agreement(ratings: Iterable[Rating], level: str) -> Agreement:
    by_item: dict[str, list[Rating]] = {}
    for rating in ratings:
        by_item.setdefault(rating.item, []).append(rating)
    paired = [group for group in by_item.values() if len(group) > 1]
    if not paired:
        raise ContractError("no item has scores from two raters", help="raters must use the same names for items")
    # Sorted, so that the order of the rows does not move the interval.
    units = sorted((tuple(sorted((rating.score for rating in group), key=repr)) for group in paired), key=repr)
    whole = alpha(Counter(units), level)
    if whole is None:
        raise ContractError("α is undefined, because all scores are the same", help="rate items of differing quality")
    generator = random.Random(0)
    resampled = (alpha(Counter(generator.choices(units, k=len(units))), level) for _ in range(RESAMPLES))
    cuts = quantiles([each for each in resampled if each is not None], n=40, method="inclusive")
    raters = {rating.rater for group in paired for rating in group}
    interval = (cuts[0], cuts[-1]) if len(units) > 1 else None
    return Agreement(whole, interval, level, len(units), len(raters), sum(map(len, units)), len(by_item) - len(units))


def alpha(units: Mapping[Unit, int], level: str) -> float | None:
    """`units` counts the items by their scores. `None` if scores do not vary."""
    totals: Counter[Any] = Counter()
    for unit, times in units.items():
        for score in unit:
            totals[score] += times
    if len(totals) < 2:
        return None
    distances = _summed_distances(level, totals)
    within = sum(times * distances(Counter(unit)) / (len(unit) - 1) for unit, times in units.items())
    by_chance = distances(totals) / (totals.total() - 1)
    return 1 - within / by_chance if by_chance else None


def _summed_distances(level: str, totals: Counter[Any]) -> Callable[[Counter[Any]], float]:
    """The sum over all ordered pairs of some scores, in closed form."""
    if level == "nominal":
        return lambda scores: scores.total() ** 2 - sum(count**2 for count in scores.values())
    position, below = {}, 0
    for score, count in sorted(totals.items()):
        # The ordinal distance is the interval distance between mid-ranks.
        position[score] = below + count / 2 if level == "ordinal" else score
        below += count

    def squared_differences(scores: Counter[Any]) -> float:
        size = scores.total()
        mean = sum(position[score] * count for score, count in scores.items()) / size
        return float(2 * size * sum((position[score] - mean) ** 2 * count for score, count in scores.items()))

    return squared_differences
