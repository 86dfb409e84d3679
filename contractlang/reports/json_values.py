"""An expression's value as JSON, with secrets masked."""

import json
from datetime import datetime
from decimal import Decimal
from typing import Any

import msgspec

from contractlang.model.checks import Node, Program
from contractlang.model.values import PartialList, Record, Unknown
from contractlang.reports.masked_values import (
    masked_as_lines,
    masked_reason,
    masked_setting,
    masked_text,
)
from contractlang.reports.safe_text import visible
from contractlang.verdict.expressions.provenance import Provenance, provenance_of
from contractlang.verdict.values.fields import fields_of

_MOST_NESTED_RECORDS = 2


def value_json(value: Any, program: Program, node: Node) -> str:
    plain = _plain(value, provenance_of(program, node), 0)
    text = msgspec.json.format(msgspec.json.Encoder(decimal_format="number").encode(plain)).decode()
    return "".join(each if visible(each) == each else json.dumps(each)[1:-1] for each in text) + "\n"


def _plain(value: Any, provenance: Provenance, depth: int) -> Any:
    if isinstance(value, Unknown):
        return {"unknown": masked_reason(value.reason, provenance)}
    if value is None or isinstance(value, int | Decimal | datetime):
        return value
    if isinstance(value, Record) and depth == _MOST_NESTED_RECORDS:
        return masked_text(value.where())
    if (fields := fields_of(value)) is not None:
        depth += isinstance(value, Record)
        fields = masked_setting(fields)
        return {masked_text(name): _plain(item, provenance.within(name), depth) for name, item in fields.items()}
    if isinstance(value, list | tuple):
        more = [value.doubt] if isinstance(value, PartialList) else []
        return [_plain(item, provenance, depth) for item in (*masked_as_lines(list(value)), *more)]
    return masked_text(str(getattr(value, "pattern", value)), provenance)
