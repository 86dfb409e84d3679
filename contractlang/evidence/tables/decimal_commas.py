"""Numbers such as `1.234,50`, as spreadsheets write them in files with semicolons."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any

from contractlang.model.saved_tables import AmbiguousNumber

_Batch = list[tuple[Any, ...]]

_GROUPED = r"[1-9][0-9]{0,2}(?:[. \u00a0\u202f][0-9]{3})+"
_WITH_COMMA = re.compile(rf"[-+]?(?:[0-9]+|{_GROUPED}),[0-9]+(?:[eE][-+]?[0-9]+)?")
_WHOLE = re.compile(rf"[-+]?{_GROUPED}")
_EITHER_WAY = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_WITH_POINT = re.compile(r"[-+]?[0-9][0-9,]*\.[0-9]+")
_LIST = re.compile(r"[0-9]+(?:,[0-9]+){2,}")
_TO_POINT = str.maketrans(",", ".", ". \u00a0\u202f")


def may_have_decimal_commas(text: str) -> bool:
    return bool(re.search(r",(?<=[0-9],)[0-9]", text) or re.search(r"\.(?<=[0-9]\.)[0-9]{3}(?![0-9])", text))


def with_decimal_points(read: Callable[[], Iterable[_Batch]], keys: Collection[int]) -> Iterator[_Batch]:
    """Reads twice: first to learn which columns hold such numbers, then to rewrite them."""
    commas: set[int] = set()
    points: set[int] = set()
    lists: set[int] = set()
    unclear: set[int] = set()
    for batch in read():
        for position, column in enumerate(zip(*batch, strict=True)):
            marked = [cell for cell in set(column) if "," in cell or "." in cell]
            cells = [cell for cell in marked if not _EITHER_WAY.fullmatch(cell)]
            if len(cells) < len(marked):
                unclear.add(position)
            for found, pattern in ((commas, _WITH_COMMA), (points, _WITH_POINT), (lists, _LIST)):
                if position not in found and any(map(pattern.fullmatch, cells)):
                    found.add(position)
    # A column that does not show its decimal mark follows the others, if they agree. A key is a name, not an amount.
    unclear = unclear.difference(commas ^ points, lists, keys)
    commas -= lists
    if commas and not points:
        commas, unclear = commas | unclear, set()
    elif points and not commas:
        unclear = set()
    for batch in read():
        columns: list[Iterable[Any]] = list(zip(*batch, strict=True))
        for position in commas | unclear:
            is_clear = position not in unclear and position not in points
            rewritten = {cell: _rewrite(cell, position in commas, is_clear) for cell in set(columns[position])}
            if position in keys:
                rewritten = {cell: str(value) for cell, value in rewritten.items()}
            columns[position] = map(rewritten.__getitem__, columns[position])
        yield list(zip(*columns, strict=True))


def _rewrite(cell: str, has_commas: bool, is_clear: bool) -> str | AmbiguousNumber:
    """Where the decimal mark is not clear, `1,500` stays a text that is no number, and `1.500` is unknown."""
    if not is_clear and _EITHER_WAY.fullmatch(cell):
        return AmbiguousNumber(cell) if "." in cell else cell
    is_number = has_commas and (_WITH_COMMA.fullmatch(cell) or _WHOLE.fullmatch(cell))
    return cell.translate(_TO_POINT) if is_number else cell
