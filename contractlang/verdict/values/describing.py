"""Values as a witness shows them."""

import json
import re
from decimal import Decimal
from typing import Any

from contractlang.model.observations import Subject, Witness
from contractlang.model.quantities import quantity_text
from contractlang.model.system.times import datetime
from contractlang.model.unclear import with_escapes
from contractlang.model.values import Record, Row, Table, Unknown, key_text
from contractlang.patterns.clipping import clip
from contractlang.verdict.values.dates import date_text

_NAMING_FIELDS = ("id", "name", "key", "path", "url", "title")
_QUOTE_ROOM = 300
_LEAST_ROOM = 12
# Without their escapes, two texts that differ in these would look the same.
_UNSEEN = "[\u00a0\u00ad\u2000-\u200b\u202f\u2060\ufeff]"


def show(value: Any, unit: str | None = None, room: int = 80) -> str:
    """A value as a contract would write it, cut to about `room` characters."""
    if isinstance(value, str):
        quoted = json.dumps(with_escapes(clip(value, room)), ensure_ascii=False)
        return quoted if quoted.isascii() else re.sub(_UNSEEN, lambda found: json.dumps(found[0])[1:-1], quoted)
    if value is None or isinstance(value, bool):
        return key_text(value)
    if isinstance(value, int | Decimal):
        return quantity_text(value, unit)
    if isinstance(value, datetime):
        return date_text(value)
    if isinstance(value, Table):
        return f"the table {value.name}"
    if isinstance(value, list):
        return "[" + _fill([(None, item) for item in value[:room]], room) + "]"
    if isinstance(value, Row | dict):
        return "{" + _fill(list((value.as_dict() if isinstance(value, Row) else value).items()), room) + "}"
    if isinstance(value, Record):
        return value.where()
    return "unknown" if isinstance(value, Unknown) else str(value)


def name_of(item: Any) -> str:
    """How a witness names an item: a row by its key, a call by its step."""
    if isinstance(item, Row):
        key = ", ".join(f"{column}={key_text(item[item.columns[column]])}" for column in item.key_columns)
        return f"{item.table} {with_escapes(key) or name_of(item.as_dict())}"
    if isinstance(item, dict):
        for field in _NAMING_FIELDS:
            if isinstance(item.get(field), str | int):
                return f"{field}={clip(key_text(item[field]), 60)}"
    return show(item, room=60)


def witness_of(item: Any, detail: str) -> Witness:
    """Points at the step, file, row or test that an item is."""
    row, subject = getattr(item, "before", item), Subject()
    if isinstance(row, Row):
        subject = Subject(table=row.table)
    elif isinstance(item, Record):
        step, path, name = (getattr(item, field, None) for field in ("step", "path", "id"))
        test = name if item.record_name == "case" else None
        subject = Subject(step if isinstance(step, int) else None, path, getattr(item, "line", None), test=test)
        subject = quoting(subject, getattr(item, "command", item)) if subject.step else subject
    return Witness(name_of(item), detail, subject)


def quoting(subject: Subject, part: Any) -> Subject:
    """`part` is a command, a claim or a message."""
    text = getattr(part, "text", None)
    return subject._replace(text=clip(text, _QUOTE_ROOM)) if isinstance(text, str) else subject


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _fill(entries: list[tuple[str | None, Any]], room: int) -> str:
    shown: list[str] = []
    for name, value in entries:
        if room <= _LEAST_ROOM:
            return ", ".join([*shown, "…"])
        shown.append(("" if name is None else f"{name}: ") + show(value, room=room - _LEAST_ROOM // 2))
        room -= len(shown[-1]) + 2
    return ", ".join(shown)


def lacks_its_slash(glob: str) -> Unknown:
    return Unknown(f"`{glob}` is a folder, and a glob matches only files", f'`"{glob}/"` for the files in it')
