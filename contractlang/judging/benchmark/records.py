"""The user's tables: queries, examples and ratings."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from contractlang.evidence.tables import read_table
from contractlang.model.errors import ContractError
from contractlang.model.observations import Request
from contractlang.model.values import Unknown, key_text


def read_records(path: Path, columns: Sequence[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's place for a message, and its cells as trimmed text under lower-case names."""
    table = read_table(path, Request(path.name, "table", str(path))).value
    if isinstance(table, Unknown):
        raise ContractError(table.reason)
    if not table:
        raise ContractError(f"{path}: has no rows")
    names = [name.strip().lower() for name in table.columns]
    for column in columns:
        if names.count(column) != 1:
            fault = "more than one" if column in names else "no"
            raise ContractError(f"{path}: has {fault} column `{column}`", help=f"it needs {', '.join(columns)}")
    for number, row in enumerate(table, 1):
        place, cells = f"{path}: row {number}", dict.fromkeys(columns, "")
        for name, cell in row.as_dict().items():
            if (column := name.strip().lower()) in columns and isinstance(cell, list | dict):
                raise ContractError(f"{place}: `{column}` holds a list or a record, not one value")
            cells[column] = "" if cell is None else key_text(cell).strip()
        yield place, cells
