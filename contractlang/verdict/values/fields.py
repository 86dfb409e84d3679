"""Fields of records, rows of tables, and items of lists."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from operator import attrgetter, itemgetter, methodcaller
from typing import Any

from contractlang.model.builtins import RECORDS
from contractlang.model.databases import Database, name_among
from contractlang.model.saved_tables import SheetTable
from contractlang.model.suggest import did_you_mean
from contractlang.model.unclear import Undecoded, has_undecoded
from contractlang.model.values import Key, PartialList, Record, Row, Table, Unknown, key_text
from contractlang.verdict.values.conversions import read_number, to_text, wrong_type
from contractlang.verdict.values.describing import name_of, show
from contractlang.verdict.values.spellings import doubt_between, gist

_SIZES = ("length", "size", "count", "len")


class Arguments(dict[str, Any]):
    """A recorded call's arguments. One that was not passed is `null`, not unknown."""

    __slots__ = ()


class Absent(Unknown):
    """A field or row that is known not to be there, which is what `has` asks."""

    __slots__ = ()


class FieldGetters(dict[type, Callable[[Any], Any]]):
    """How to read one field, by the type of its owner. That is worked out once a type, not once an item."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __missing__(self, kind: type) -> Callable[[Any], Any]:
        getter = self[kind] = self._getter(kind, self._name)
        return getter

    @staticmethod
    def _getter(kind: type, name: str) -> Callable[[Any], Any]:
        if issubclass(kind, Row):
            place = kind.columns[name] if name in kind.columns else loose_column(kind, name)
            return (lambda row: _no_field(row, name, tuple(row.columns))) if place is None else itemgetter(place)
        if issubclass(kind, Record):
            if name not in (fields := tuple(RECORDS[kind.record_name].fields)):
                return lambda record: _no_field(record, name, fields)
            return _arguments_of if name == "args" else attrgetter(name)
        if kind is Database:
            return lambda tables: tables[found] if (found := name_among(name, tables)) else Absent(tables.lack_of(name))
        if kind is Arguments:
            return methodcaller("get", name)
        if issubclass(kind, dict):
            return lambda record: record[name] if name in record else _no_field(record, name, tuple(record))
        if kind is type(None):
            return lambda nothing: Absent(f"null has no field `{name}`")
        if issubclass(kind, list | str) and name in _SIZES:
            return lambda value: Unknown(f"`x.{name}` is written `count(x)`: {show(value, room=40)} has no fields")
        if issubclass(kind, str) and name == "lines":
            return lambda value: Unknown(f"{show(value, room=40)} is no record; for its lines, write `trim(x).lines`")
        return lambda value: wrong_type(value, f"a record with `{name}`")


field_getters = lru_cache(maxsize=4096)(FieldGetters)


def read_field(owner: Any, name: str) -> Any:
    return field_getters(name)[type(owner)](owner)


def _arguments_of(record: Any) -> Any:
    return Arguments(record.args) if type(record.args) is dict else record.args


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
    return name if isinstance(name, Unknown) else read_field(owner, name)


def _row(table: Table, key: Any) -> Any:
    if table.by_key is None:
        return Unknown(f"the table `{table.name}` has no key", table.key_advice)
    wanted: Key = key
    if type(key) is int and len(table.key_columns) <= 1:
        wanted = str(key)
    elif type(key) is not str or len(table.key_columns) > 1:
        parts = key if isinstance(key, list) else [key]
        if (unknown := _first_unknown(part for part in parts if not isinstance(part, Undecoded))) is not None:
            return unknown
        if len(parts) != max(len(table.key_columns), 1):
            return Unknown(f"{show(key)} does not fit the key of `{table.name}`: {', '.join(table.key_columns)}")
        wanted = key_text(parts[0]) if len(parts) == 1 else tuple(map(key_text, parts))
    row = table.by_key.get(wanted)
    if row is not None:
        return row
    if isinstance(table, SheetTable) and isinstance(wanted, str) and (shared := gist(wanted)) is not None:
        if table.keys_by_gist is None:
            table.keys_by_gist = {gist(each): each for each in table.by_key if isinstance(each, str)}
        if (doubt := doubt_between(wanted, table.keys_by_gist.get(shared, ""))) is not None:
            return doubt
    if not (text := "".join(wanted)).isascii():
        # The same name may stand there in another encoding.
        for undecoded in filter(has_undecoded, (text, table.odd_keys)):
            return Undecoded(undecoded).as_doubt()
    return Absent(f"`{table.name}` has no row with the key {show(key)}")


def _item(items: list[Any], key: Any) -> Any:
    place = read_number(key)
    if place is None or place != int(place):
        return wrong_type(key, "a place in a list")
    if isinstance(items, PartialList) and (items.maybe or not 0 <= place < len(items)):
        return items.doubt
    return items[int(place)] if -len(items) <= place < len(items) else Absent(f"the list has no item {place}")


def _first_unknown(values: Iterable[Any]) -> Unknown | None:
    return next((value for value in values if isinstance(value, Unknown)), None)


def _no_field(owner: Any, name: str, names: tuple[str, ...]) -> Unknown:
    if not name.isascii() and has_undecoded(written := "".join(names)):
        return Undecoded(written).as_doubt()
    subject = (
        f"`{owner.table}`" if isinstance(owner, Row) else "the record" if isinstance(owner, dict) else name_of(owner)
    )
    return Absent(f"{subject} has no field `{name}`{_suggestion(name, names)}")


@lru_cache(maxsize=4096)
def _suggestion(name: str, names: tuple[str, ...]) -> str:
    return did_you_mean(name, names)
