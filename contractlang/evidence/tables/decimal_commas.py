"""Numbers such as `1.234,50`, as spreadsheets write them in files with semicolons."""

import re
from collections.abc import Callable, Iterable, Iterator

_Batch = list[tuple[str, ...]]

_GROUPED = r"[1-9][0-9]{0,2}(?:[. \u00a0\u202f][0-9]{3})+"
_WITH_COMMA = re.compile(rf"[-+]?(?:[0-9]+|{_GROUPED}),[0-9]+(?:[eE][-+]?[0-9]+)?")
_WHOLE = re.compile(rf"[-+]?{_GROUPED}")
_EITHER_WAY = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_WITH_POINT = re.compile(r"[-+]?[0-9][0-9,]*\.[0-9]+")
_LIST = re.compile(r"[0-9]+(?:,[0-9]+){2,}")
_TO_POINT = str.maketrans(",", ".", ". \u00a0\u202f")


def with_decimal_points(read: Callable[[], Iterable[_Batch]]) -> Iterator[_Batch]:
    """Reads twice: first to learn which columns hold such numbers, then to rewrite them."""
    commas: set[int] = set()
    points: set[int] = set()
    lists: set[int] = set()
    for batch in read():
        for position, column in enumerate(zip(*batch, strict=True)):
            cells = [cell for cell in set(column) if ("," in cell or "." in cell) and not _EITHER_WAY.fullmatch(cell)]
            for found, pattern in ((commas, _WITH_COMMA), (points, _WITH_POINT), (lists, _LIST)):
                if position not in found and any(map(pattern.fullmatch, cells)):
                    found.add(position)
    for batch in read():
        columns: list[Iterable[str]] = list(zip(*batch, strict=True))
        for position in commas - lists:
            rewritten = {cell: _rewrite(cell, mixed=position in points) for cell in set(columns[position])}
            columns[position] = map(rewritten.__getitem__, columns[position])
        yield list(zip(*columns, strict=True))


def _rewrite(cell: str, mixed: bool) -> str:
    """In a column that has both decimal marks, `1,500` could be either number, and stays as it is."""
    if mixed and _EITHER_WAY.fullmatch(cell):
        return cell
    return cell.translate(_TO_POINT) if _WITH_COMMA.fullmatch(cell) or _WHOLE.fullmatch(cell) else cell
