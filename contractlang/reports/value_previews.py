"""The start of a value, in a few short lines with secrets masked. The work is the same however large the value is."""

from functools import cached_property
from itertools import islice
from typing import Any

from contractlang.model.builtins import RECORDS
from contractlang.model.checks import Node, Program
from contractlang.model.databases import Database
from contractlang.model.observations import Side
from contractlang.model.records import Suite
from contractlang.model.report import Preview
from contractlang.model.unclear import Unclear, with_escapes
from contractlang.model.values import PartialList, Record, Row, Table, Unknown
from contractlang.patterns.clipping import clip
from contractlang.patterns.secrets import MASK
from contractlang.reports.masked_values import (
    masked_as_lines,
    masked_reason,
    masked_setting,
    masked_text,
)
from contractlang.verdict.expressions.provenance import Provenance, provenance_of
from contractlang.verdict.values.describing import counted, show

# What an editor's hover shows without wrapping or scrolling.
_LINES = 5
_WIDTH = 80
_CELL_WIDTH = 26
_LEAST_ROOM = 12


def preview(value: Any, program: Program, node: Node, side: Side) -> Preview:
    """`node` names a `let` or a piece of evidence."""
    unit = program.lets[node.value].unit if node.op == "let" else None
    provenance = provenance_of(program, node)
    lines = [] if _is_unknown(value) else _lines(value, provenance, unit)
    shown = Preview(node.value, side, _size(value), lines)
    doubt = value.doubt if isinstance(value, PartialList) else value
    if not isinstance(doubt, Unknown):
        return shown
    reason = masked_reason(doubt.reason, provenance)
    return shown._replace(doubt=clip(reason, 4 * _WIDTH), need=doubt.need and clip(doubt.need, 4 * _WIDTH))


def _is_unknown(value: Any) -> bool:
    return isinstance(value, Unknown) and not isinstance(value, Unclear)


def _size(value: Any) -> str | None:
    if isinstance(value, list):
        is_rows = isinstance(value, Table) or (bool(value) and isinstance(value[0], Row))
        return "at least " * isinstance(value, PartialList) + counted(len(value), "row" if is_rows else "item")
    if isinstance(value, str) and (len(value) > _WIDTH or "\n" in value.rstrip("\n")):
        return counted(len(value), "character")
    return counted(len(value), "table") if isinstance(value, Database) else None


def _lines(value: Any, provenance: Provenance, unit: str | None) -> list[str]:
    if isinstance(value, str) and "\n" in value.rstrip("\n") and not provenance.is_secret(value[: 10 * _WIDTH]):
        lines = with_escapes(clip(value, 20 * _WIDTH)).splitlines()
        return [clip(line, _WIDTH) for line in lines[:_LINES]] + ["…"] * (len(lines) > _LINES)
    if not (entries := _entries(value)):
        return [_line(value, provenance, _WIDTH) if unit is None else show(value, unit)]
    most = _LINES + 3 * isinstance(value, Suite)  # Its counts leave room for a few failures.
    rows = [item for name, item in entries[:most] if name is None and isinstance(item, Row)]
    if len(rows) == len(entries[:most]) and len(set(map(type, rows))) == 1:
        lines = _grid(rows, provenance)
    else:
        lines = [_entry(name, item, provenance, _WIDTH) for name, item in entries[:most]]
    return lines + ["…"] * (len(entries) > most)


def _grid(rows: list[Row], provenance: Provenance) -> list[str]:
    """A header and the rows, in as many columns as fit."""
    lines = [""] * (len(rows) + 1)
    records = [masked_setting(row.as_dict()) for row in rows]
    for name in rows[0].columns:
        cells = [_label(name), *(_line(record[name], provenance.within(name), _CELL_WIDTH) for record in records)]
        width = max(map(len, cells))
        if lines[0] and len(lines[0]) + width > _WIDTH:
            return [f"{line}…" for line in lines]
        lines = [line + cell.ljust(width + 2) for line, cell in zip(lines, cells, strict=True)]
    return [line.rstrip() for line in lines]


def _label(name: str) -> str:
    return with_escapes(clip(name, _WIDTH // 2))


def _entries(value: Any, most: int = _LINES + 1) -> list[tuple[str | None, Any]] | None:
    """The first items or fields. `None` for a value that has no parts."""
    if isinstance(value, list):
        items = value.head(most) if isinstance(value, Table) else value[:most]
        texts = [
            clip(item, 10 * _WIDTH) if isinstance(item, str) and len(item) > 10 * _WIDTH else item for item in items
        ]
        return [(None, item) for item in masked_as_lines(texts)]
    if isinstance(value, Suite):
        failures = list(islice((case for case in value.cases if case.status == "failed"), most))
        counts = [(name, getattr(value, name)) for name in ("ok", "passed", "failed", "skipped")]
        return [*counts, *((None, case) for case in failures)]
    if isinstance(value, Record):
        names = (name for name in RECORDS[value.record_name].fields if _is_at_hand(value, name))
        # A command works out even its words on demand, so without its heading nothing would say which it is.
        heading = [(None, value)] if value.record_name == "command" else []
        return [*heading, *((name, getattr(value, name)) for name in names)]
    fields = value.as_dict() if isinstance(value, Row) else value
    return list(islice(masked_setting(fields).items(), most)) if isinstance(fields, dict) else None


def _is_at_hand(record: Record, field: str) -> bool:
    """A field that is worked out on demand may read a file or run a command."""
    return field == "ok" or not isinstance(getattr(type(record), field, None), property | cached_property)


def _entry(name: str | None, item: Any, provenance: Provenance, room: int) -> str:
    if name is None:
        return _line(item, provenance, room)
    label = _label(name)
    return f"{label}: {_line(item, provenance.within(name), max(room - len(label) - 2, _LEAST_ROOM))}"


def _line(value: Any, provenance: Provenance, room: int) -> str:
    if isinstance(value, str | Unclear):
        text = str(value)[: 10 * _WIDTH]
        return MASK if provenance.is_secret(text) else show(masked_text(text), room=room)
    if isinstance(value, Table):
        return counted(len(value), "row")
    if isinstance(value, Record):
        return _record(value, room)
    if (entries := _entries(value, room // 3 + 1)) is None:
        return MASK if provenance.is_from_credentials and not isinstance(value, bool | Unknown) else show(value)
    parts: list[str] = []
    for name, item in entries:
        if room <= _LEAST_ROOM:
            parts.append("…")
            break
        parts.append(_entry(name, item, provenance, room - 2))
        room -= len(parts[-1]) + 2
    if isinstance(value, PartialList) and parts[-1:] != ["…"]:
        parts.append("…")
    return ("[{}]" if isinstance(value, list) else "{{{}}}").format(", ".join(parts))


def _record(record: Record, room: int) -> str:
    """As a witness names it, with the word that says most about it."""
    field = {"case": "status", "change": "kind"}.get(record.record_name)
    return clip(record.where(), room) + (f" ({getattr(record, field)})" if field else "")
