"""What `contract compile` writes."""

from typing import Any

import msgspec

from contractlang.compiler.codec import dump_program
from contractlang.compiler.event_schema import events_schema
from contractlang.compiler.json_schema import DIALECT, Schema
from contractlang.evidence.own_schemas import own_schema
from contractlang.model.checks import Program
from contractlang.model.errors import ContractError
from contractlang.model.observations import COMPLETION_STATES

_ENCODER = msgspec.json.Encoder(decimal_format="number")


def compiled_files(program: Program) -> dict[str, str]:
    """The text of each file, by name."""
    schemas = {
        "handoff": _handoff_schema(program),
        "handoff-strict": _strict_handoff_schema(program),
        "events": events_schema(program, own_schema("events")),
        "params": _params_schema(program),
    }
    for name, schema in program.shapes.items():
        # Many file systems do not tell `Events` from `events`.
        if clash := next((taken for taken in schemas if taken.casefold() == name.casefold()), None):
            raise ContractError(
                f"{program.path}: the shape `{name}` would overwrite {clash}.schema.json", help="rename the shape"
            )
        schemas[name] = schema
    files = {
        f"{name}.schema.json": msgspec.json.format(_ENCODER.encode(each).decode()) for name, each in schemas.items()
    }
    return {name: text + "\n" for name, text in (files | {"checks.json": dump_program(program, indent=2)}).items()}


def refusal_of(schema: Schema) -> str | None:
    """Why jsonschema, which many who take our schemas use, would refuse one. `check` has a validator of its own."""
    from jsonschema.validators import validator_for

    plain = msgspec.json.decode(_ENCODER.encode(schema))
    dialect = validator_for(plain)
    error = next(dialect(dialect.META_SCHEMA).iter_errors(plain), None)
    return f"at `{'/'.join(map(str, error.path))}`, {error.message[:200]}" if error else None


def _handoff_schema(program: Program) -> Schema:
    schema = own_schema("handoff")
    schema.pop("$id", None)
    if not program.is_policy:
        labels = list(dict.fromkeys(check.label for check in program.checks))
        schema["properties"]["criteria"]["propertyNames"] = {"enum": labels}
    return schema | {"title": f"Handoff for {program.name}"}


def _strict_handoff_schema(program: Program) -> Schema:
    """A strict output format wants every field required, and knows no conditions and no free names."""
    texts: Schema = {
        "status": {"type": "string", "enum": list(COMPLETION_STATES)},
        "summary": {"type": "string"},
        "open": {"type": "array", "items": {"type": "string"}},
        "resolved": {"type": "array", "items": {"type": "string"}},
        "blocked_on": {"type": ["string", "null"]},
    }
    fields = own_schema("handoff")["properties"]
    return {
        "$schema": DIALECT,
        "title": f"Handoff for {program.name}",
        "type": "object",
        "properties": {name: {"description": fields[name]["description"], **each} for name, each in texts.items()},
        "required": list(texts),
        "additionalProperties": False,
    }


def _params_schema(program: Program) -> Schema:
    by_name: dict[str, list[Any]] = {}
    for place, param in enumerate(program.params.values()):
        # With an id of its own, a parameter's schema keeps the meaning of the references inside it.
        own = (
            {"$id": f"urn:contractlang:param:{place}", **param.schema}
            if "$defs" in param.schema
            else dict(param.schema)
        )
        del own["$schema"]
        by_name.setdefault(param.name, []).append(own)
    return {
        "$schema": DIALECT,
        "title": f"Parameters of {program.name}",
        "type": "object",
        "properties": {name: each[0] if len(each) == 1 else {"allOf": each} for name, each in by_name.items()},
        "required": list(dict.fromkeys(param.name for param in program.params.values() if param.default is None)),
        "additionalProperties": False,
    }
