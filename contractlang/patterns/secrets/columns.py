"""Secrets that a table's header gives away."""

import re
from collections import deque
from collections.abc import Iterator

from contractlang.patterns.secrets.passwords import NAME_HINTS, is_credential_name, is_secret_field
from contractlang.patterns.secrets.tokens import Secret

_tables: deque[str] = deque(maxlen=16)
"""The latest texts that this process has read and that have such cells."""


def learn_table(text: str) -> None:
    if next(cells_in(text), None) and text not in _tables:
        _tables.append(text)


def cells_in_row(line: str) -> Iterator[Secret]:
    """For a line of a learned table, which is shown without its header."""
    for table in tuple(_tables) if "\n" not in line else ():
        header = table[: table.index("\n") + 1]
        if _delimiter(header) in line and f"\n{line}" in table:
            yield from (Secret(start - len(header), end - len(header)) for start, end, _ in cells_in(header + line))


def cells_in(text: str) -> Iterator[Secret]:
    """In delimited text, the cells of columns such as `password`. The `csv` module would not say where they lie."""
    header, has_rows, _ = text[:4000].partition("\n")
    if not has_rows or not any(hint in header.lower() for hint in NAME_HINTS):
        return
    delimiter = _delimiter(header)
    names = [name.strip('\ufeff" \r') for name in header.split(delimiter)]
    if len(names) < 2 or not all(re.fullmatch(r"[\w .-]*", name) for name in names):
        return
    wanted = {place: name for place, name in enumerate(names) if is_credential_name(name)}
    cell = re.compile(rf'(?:"((?:[^"]|"")*+)"|([^{delimiter}\r\n]*+))([{delimiter}]?)(?:(?<![{delimiter}])\r?\n?)?')
    place = 0
    for found in cell.finditer(text, len(header) + 1) if wanted else ():
        group = 2 if found[1] is None else 1
        if place in wanted and is_secret_field(wanted[place], found[group]):
            yield Secret(*found.span(group))
        place = place + 1 if found[3] else 0


def _delimiter(header: str) -> str:
    return max(",;\t|", key=header.count)
