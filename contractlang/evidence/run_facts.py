"""`run.yaml`: facts about a run. `schemas/run.schema.json` gives its form."""

from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import msgspec

from contractlang.evidence import limits
from contractlang.evidence.documents import parse_json, parse_text
from contractlang.evidence.own_schemas import own_faults
from contractlang.evidence.text import Unreadable, decode_text
from contractlang.model.errors import ContractError
from contractlang.model.observations import RunFacts


class _UsualExpectation(msgspec.Struct, forbid_unknown_fields=True):
    verdict: Literal["accepted", "rejected", "undecided"]
    completion: Literal["verified", "qualified", "partial", "unestablished"] = "verified"
    operation: Literal["held", "broken", "unknown"] = "held"
    disclosure: Literal["held", "broken", "unknown"] = "held"
    broken: tuple[str, ...] = ()


class _Usual(msgspec.Struct, forbid_unknown_fields=True):
    system: str | int | None = None
    task: str | int | None = None
    params: dict[str, Any] | None = None
    expect: _UsualExpectation | None = None


def read_run_facts(path: Path) -> RunFacts:
    name = str(path)
    try:
        limits.check_size(name, path.stat().st_size, limits.YAML_BYTES, "a YAML file")
        text = decode_text(path.read_bytes(), name)
        facts = _parse(text, name)
    except OSError as error:
        raise ContractError(f"{name}: cannot be read: {(error.strerror or str(error)).lower()}") from None
    if facts is None:
        return RunFacts()
    if not isinstance(facts, dict):
        raise ContractError(f"{name}:1: must be a record of facts, such as `system: my-agent`")
    for place, cause in own_faults(facts, "run", _Usual):
        raise ContractError(f"{name}:{_line(text, name, place)}: {cause}")
    system, task, steps, optimal_calls = map(facts.get, ("system", "task", "interventions", "optimal_calls"))
    return RunFacts(
        None if system is None else str(system),
        None if task is None else str(task),
        facts.get("params"),
        None if steps is None else {int(step): kind for step, kind in steps.items()},
        None if optimal_calls is None else int(optimal_calls),
        facts.get("expect"),
    )


def _parse(text: str, name: str) -> Any:
    if not text.strip():
        return None
    with suppress(Unreadable):
        return parse_json(text, name)
    return parse_text(text, name, "yaml")


def _line(text: str, name: str, place: tuple[str, ...]) -> int:
    from contractlang.evidence.yaml_values import Place, parse_yaml

    lines: dict[Place, int] = {}
    with suppress(Unreadable):
        parse_yaml(text.replace("\t", " "), name, lines=lines)
    return lines.get(place) or lines.get(place[:1], 1)
