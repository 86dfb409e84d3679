"""The values of a contract's parameters for one run."""

import json
from collections.abc import Mapping
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any

from contractlang.evidence.text import Unreadable
from contractlang.model.checks import Param, Program
from contractlang.model.errors import ContractError
from contractlang.model.suggest import did_you_mean
from contractlang.model.tuples import NamedTuple
from contractlang.model.values import Unknown, key_text
from contractlang.patterns.deferred import deferred
from contractlang.verdict.expressions.no_evidence import constant_value
from contractlang.verdict.values.dates import date_text, parse_date

_NUMBER = deferred(r"(-?[0-9][0-9_]*(?:\.[0-9]+)?)(%?)")


class Written(str):
    """A value from the command line. The parameter's type says whether it is text or spells something else."""

    __slots__ = ()


class Bound(NamedTuple):
    given: dict[str, Any]
    variables: dict[str, str]
    """Every parameter, defaults included, as evidence commands get them."""
    warnings: tuple[str, ...] = ()


def bind_params(program: Program, recorded: Mapping[str, Any], overrides: Mapping[str, Any], run: str) -> Bound:
    """`recorded` comes from the run, which other contracts may also judge; `overrides` are meant for this one."""
    names = [param.name for param in program.params.values()]
    offered = {**recorded, **overrides}
    unset = [name for name in names if name not in offered]
    strangers = [name for name in offered if name not in names]
    for name in strangers:
        if name in overrides or (unset and not program.is_policy) or did_you_mean(name, unset):
            declared = f"it has {', '.join(f'`{known}`' for known in names)}" if names else "it has none"
            place = program.path if name in overrides else run
            raise ContractError(
                f"{place}: the contract has no parameter `{name}`{did_you_mean(name, names)}", help=declared
            )
    given: dict[str, Any] = {}
    variables: dict[str, str] = {}
    for param in program.params.values():
        if param.name in offered:
            value = given[param.name] = _checked(
                param, offered[param.name], program.path if param.name in overrides else run
            )
        elif param.default is not None:
            value = _plain(constant_value(program, param.default))
        else:
            advice = f"pass `--set {param.name}=…`, or put it under `params` in run.yaml"
            raise ContractError(f"{run}: the parameter `{param.name}` ({param.type}) has no value", help=advice)
        variables.setdefault(f"PARAM_{param.name.upper()}", _as_variable(value))
    return Bound(given, variables, tuple(f"the contract has no parameter `{name}`" for name in strangers))


def _checked(param: Param, offered: Any, place: str) -> Any:
    from contractlang.evidence.schema_faults import shape_faults

    value = _read(param, offered) if isinstance(offered, Written) else _plain(offered)
    if param.type == "date" and isinstance(value, str):
        if isinstance(instant := parse_date(value), Unknown):
            raise ContractError(f"{place}: the parameter `{param.name}` is not valid: {instant.reason}")
        value = date_text(instant)
    if faults := shape_faults(value, param.schema, param.name):
        where, detail, _ = faults[0]
        raise ContractError(
            f"{place}: the parameter `{where}` is not valid: {detail}", help=f"its type is `{param.type}`"
        )
    return value


def _read(param: Param, text: Written) -> Any:
    from contractlang.evidence.documents import parse_text

    schema = param.schema
    if schema.get("type") == "string" or "enum" in schema or param.type == "date":
        return str(text)
    if schema.get("type") in ("number", "integer") and (literal := _NUMBER.fullmatch(text)):
        number = Decimal(literal[1].replace("_", ""))
        return number.scaleb(-2) if literal[2] else number if "." in text else int(number)
    try:
        return parse_text(str(text), param.name, "yaml")
    except Unreadable:
        return str(text)


def _plain(value: Any) -> Any:
    """A Python value as a document would have held it."""
    if isinstance(value, dict):
        return {str(name): _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, date):
        return date_text(value) if isinstance(value, datetime) else value.isoformat()
    if isinstance(value, timedelta):
        value = value.total_seconds()
    return Decimal(repr(value)) if isinstance(value, float) else value


def _as_variable(value: Any) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=lambda number: json.loads(key_text(number)))
    return key_text(value)
