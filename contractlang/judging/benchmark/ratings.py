"""Tables of `item,rater,score`."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from contractlang.evidence.text import excerpt
from contractlang.judging.benchmark.records import read_records
from contractlang.model.errors import ContractError

COLUMNS = ("item", "rater", "score")
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null")
_LARGEST_SCORE = 1e100


class Rating(NamedTuple):
    item: str
    rater: str
    score: float | str | None


def read_ratings(paths: Sequence[Path], level: str) -> list[Rating]:
    """Missing ratings are left out."""
    found: dict[tuple[str, str], Rating] = {}
    for path in paths:
        for place, cells in read_records(path, COLUMNS):
            if cells["score"].lower() in _MISSING:
                continue
            if blank := next((column for column in ("item", "rater") if not cells[column]), None):
                raise ContractError(f"{place}: has no `{blank}`")
            rating = Rating(cells["item"], cells["rater"], _score(cells["score"], level, place))
            if found.setdefault((rating.item, rating.rater), rating) != rating:
                fault = f"{excerpt(rating.rater)} has already given {excerpt(rating.item)} another score"
                raise ContractError(f"{place}: {fault}", help="a rater's second pass needs a name of its own")
    return list(found.values())


def ratings_csv(ratings: Iterable[Rating]) -> str:
    text = io.StringIO()
    rows = ((_as_text(item), _as_text(rater), score) for item, rater, score in ratings)
    csv.writer(text, lineterminator="\n").writerows([COLUMNS, *rows])
    return text.getvalue()


def _score(cell: str, level: str, place: str) -> float | str:
    try:
        number = float(cell)
    except ValueError:
        number = math.nan
    if abs(number) < _LARGEST_SCORE:
        return number
    if level != "nominal":
        raise ContractError(f"{place}: the score {excerpt(cell)} is no number", help="categories are `--level nominal`")
    return cell


def _as_text(cell: str) -> str:
    """A spreadsheet would take it for a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
