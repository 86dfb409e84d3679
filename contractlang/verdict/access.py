"""Fields of records, rows of tables, and items of lists."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from contractlang.model.builtins import RECORDS
from contractlang.model.suggest import did_you_mean
from contractlang.model.values import Key, PartialList, Record, Row, Table, Unknown, key_text
from contractlang.verdict.conversions import read_number, to_text, wrong_type
from contractlang.verdict.describing import name_of, show


class Arguments(dict[str, Any]):
    """A recorded call's arguments. One that was not passed is `null`, not unknown."""

    __slots__ = ()


class Absent(Unknown):
    """A field or row that is known not to be there, which is what `has` asks."""

    __slots__ = ()


@lru_cache(maxsize=4096)
def field_reader(name: str) -> Callable[[Any], Any]:
    records_with_it = frozenset(record for record, declared in RECORDS.items() if name in declared.fields)

    def read(owner: Any) -> Any:
        if isinstance(owner, Row):
            place = owner.columns.get(name)
            if place is None:
                place = loose_column(type(owner), name)
            return _no_field(owner, name, tuple(owner.columns)) if place is None else owner[place]
        if isinstance(owner, Record):
            if owner.record_name not in records_with_it:
                return _no_field(owner, name, tuple(RECORDS[owner.record_name].fields))
            value = getattr(owner, name)
            return Arguments(value) if type(value) is dict and name == "args" else value
        if isinstance(owner, dict):
            if name in owner or type(owner) is Arguments:
                return owner.get(name)
            return _no_field(owner, name, tuple(owner))
        return Absent(f"null has no field `{name}`") if owner is None else wrong_type(owner, f"a record with `{name}`")

    return read


@lru_cache(maxsize=4096)
def loose_column(kind: type[Row], name: str) -> int | None:
    """A spreadsheet may pad a header or change its case."""
    places = [place for column, place in kind.columns.items() if same_column(column, name)]
    return places[0] if len(places) == 1 else None


def same_column(one: str, other: str) -> bool:
    return one.strip().casefold() == other.strip().casefold()


def fields_of(value: Any) -> dict[str, Any] | None:
    if isinstance(value, dict):
        return value
    if isinstance(value, Row):
        return value.as_dict()
    if isinstance(value, Record):
        return {name: getattr(value, name) for name in RECORDS[value.record_name].fields}
    return None


def look_up(owner: Any, key: Any) -> Any:
    if isinstance(owner, Table):
        return _row(owner, key)
    if isinstance(owner, Unknown) or isinstance(key, Unknown):
        return _first_unknown((owner, key))
    if isinstance(owner, list):
        return _item(owner, key)
    name = to_text(key)
    return name if isinstance(name, Unknown) else field_reader(name)(owner)


def _row(table: Table, key: Any) -> Any:
    if table.by_key is None:
        return Unknown(f"the table `{table.name}` has no key", "a `key` on its line in `evidence`")
    wanted: Key = key
    if type(key) is not str or len(table.key_columns) > 1:
        parts = key if isinstance(key, list) else [key]
        if (unknown := _first_unknown(parts)) is not None:
            return unknown
        if len(parts) != max(len(table.key_columns), 1):
            return Unknown(f"{show(key)} does not fit the key of `{table.name}`: {', '.join(table.key_columns)}")
        wanted = key_text(parts[0]) if len(parts) == 1 else tuple(map(key_text, parts))
    row = table.by_key.get(wanted)
    return Absent(f"`{table.name}` has no row with the key {show(key)}") if row is None else row


def _item(items: list[Any], key: Any) -> Any:
    place = read_number(key)
    if place is None or place != int(place):
        return wrong_type(key, "a place in a list")
    if isinstance(items, PartialList) and (items.maybe or not 0 <= place < len(items)):
        return items.doubt
    return items[int(place)] if -len(items) <= place < len(items) else Absent(f"the list has no item {place}")


def _first_unknown(values: Iterable[Any]) -> Unknown | None:
    return next((value for value in values if isinstance(value, Unknown)), None)


def _no_field(owner: Any, name: str, names: tuple[str, ...]) -> Absent:
    subject = (
        f"`{owner.table}`" if isinstance(owner, Row) else "the record" if isinstance(owner, dict) else name_of(owner)
    )
    return Absent(f"{subject} has no field `{name}`{_suggestion(name, names)}")


@lru_cache(maxsize=4096)
def _suggestion(name: str, names: tuple[str, ...]) -> str:
    return did_you_mean(name, names)
