"""Key columns of whole numbers that a program saved as `1.0`, `2.0` and so on."""

from itertools import repeat
from typing import Any

from contractlang.model.values import Key, Row, Table


def allow_for_points(table: Table, like: Table | None) -> None:
    """Lets `t[1]` find such a row, and a key from one state find its row in the other."""
    tables = [each for each in (table, like) if each is not None]
    if any(map(_has_such_keys, tables)):
        for each in tables:
            each.by_key = each.by_key and _EitherSpelling(each.by_key)


def _has_such_keys(table: Table) -> bool:
    keys: Any = table.by_key if len(table.key_columns) == 1 else None
    if not keys or not any(map(str.endswith, keys, repeat(".0"))):
        return False
    return all(key.removesuffix(".0").isdecimal() for key in keys)


class _EitherSpelling(dict[Key, Row]):
    def get(self, key: Key, default: Any = None, /) -> Any:
        if key not in self and isinstance(key, str):
            key = key[:-2] if key.endswith(".0") else f"{key}.0"
        return super().get(key, default)
