"""Where a value does not fit a JSON Schema, in words for people."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NoReturn

from contractlang.evidence import limits
from contractlang.evidence.schema_cost import most_ways
from contractlang.evidence.text import excerpt
from contractlang.model.errors import ContractError
from contractlang.model.observations import Witness
from contractlang.model.suggest import did_you_mean
from contractlang.model.tuples import NamedTuple
from contractlang.model.values import key_text


class Misfit(NamedTuple):
    path: list[str | int]
    """The steps from the whole value to a part."""
    detail: str
    keys: Sequence[str] = ()
    """Those of the part's own keys that are at fault."""


_BATCH = 2000
_MOST_LISTED_ERRORS = 200_000
_MOST_ERRORS = 1_000_000
_FEW_WAYS = 8
_PLAIN_LIST_KEYWORDS = frozenset(
    (
        "$schema",
        "$defs",
        "$comment",
        "definitions",
        "title",
        "description",
        "type",
        "items",
        "minItems",
        "maxItems",
    )
)
_TYPES = {
    "string": "text",
    "number": "a number",
    "integer": "a whole number",
    "boolean": "true or false",
    "array": "a list",
    "object": "a record",
}
_FORMATS = {"uri": "a URL", "date": "a date", "date-time": "a date", "email": "an e-mail address"}
_BOUNDS = {
    "minimum": "at least {}",
    "maximum": "at most {}",
    "exclusiveMinimum": "more than {}",
    "exclusiveMaximum": "less than {}",
    "multipleOf": "a multiple of {}",
    "minLength": "a length of at least {}",
    "maxLength": "a length of at most {}",
    "minItems": "a length of at least {}",
    "maxItems": "a length of at most {}",
    "minProperties": "at least {} fields",
    "maxProperties": "at most {} fields",
}


def shape_faults(value: Any, schema: dict[str, Any], name: str) -> list[Witness]:
    return [Witness(name + path_text(misfit.path), misfit.detail) for misfit in misfits_of(value, schema, name)]


def misfits_of(value: Any, schema: dict[str, Any], name: str) -> Iterator[Misfit]:
    if isinstance(value, list):
        return islice(list_misfits(value, len(value), schema, name), limits.FAULTS)
    return islice(_misfits(_validator(schema, name), schema, value), limits.FAULTS)


def schema_fault(schema: Any) -> str | None:
    """Why a user's schema cannot be used, if it cannot."""
    if not isinstance(schema, dict | bool):
        return f"a JSON Schema is an object, not {_describe(schema)}"
    try:
        _compile(schema)
    except ValueError as error:
        return str(error)
    return None


def list_misfits(items: Iterable[Any], count: int, schema: dict[str, Any], name: str) -> Iterator[Misfit]:
    """Takes the items in batches where the schema allows, so a long list need never be whole in memory."""
    if not _is_plain_list(schema):
        yield from _misfits(_validator(schema, name), schema, list(items))
        return
    if count < schema.get("minItems", 0):
        yield Misfit([], f"expected a length of at least {schema['minItems']}, found {count}")
    if count > schema.get("maxItems", count):
        yield Misfit([], f"expected a length of at most {schema['maxItems']}, found {count}")
    validator = _validator({key: part for key, part in schema.items() if key not in ("minItems", "maxItems")}, name)
    remaining = iter(items)
    for start in range(0, count, _BATCH):
        for path, detail, keys in _misfits(validator, schema, list(islice(remaining, _BATCH))):
            yield Misfit([start + int(path[0]), *path[1:]] if path else [], detail, keys)


def path_text(path: Sequence[str | int]) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)


def _is_plain_list(schema: dict[str, Any]) -> bool:
    return (
        schema.keys() <= _PLAIN_LIST_KEYWORDS
        and schema.get("type") == "array"
        and isinstance(schema.get("items", {}), dict)
        # Where an item may be the whole list again, the bounds on length apply to it too.
        and "'#'" not in repr(schema)
    )


def _validator(schema: dict[str, Any], name: str) -> Any:
    try:
        return _compile(schema)
    except ValueError as error:
        raise ContractError(f"the shape of `{name}` cannot be used: {error}") from None


def _compile(schema: Any) -> Any:
    import jsonschema_rs

    refused: list[str] = []

    def refuse(uri: str) -> NoReturn:
        refused.append(uri)
        raise LookupError(uri)

    formats: dict[str, Callable[[str], bool]] = {"uri": _is_url, "date-time": _is_moment}
    try:
        return jsonschema_rs.validator_for(schema, validate_formats=True, formats=formats, retriever=refuse)
    except (ValueError, jsonschema_rs.ReferencingError) as error:
        if refused:
            target = excerpt(refused[0].removeprefix("json-schema:///"), 100)
            raise ValueError(
                f"it refers to {target}, and other files are never fetched; copy it into `$defs`"
            ) from None
        place = path_text(getattr(error, "instance_path", ())).lstrip(".")
        cause = str(error).partition("\n")[0][:200]
        raise ValueError(f"it is not a valid JSON Schema{place and f' at `{place}`'}: {cause}") from None


def _is_url(text: str) -> bool:
    """As people write them: RFC 3986 would refuse the accent in `https://de.wikipedia.org/wiki/Köln`."""
    from urllib.parse import urlsplit

    try:
        parts = urlsplit(text)
    except ValueError:
        return False
    target = parts.hostname if parts.scheme in ("http", "https", "ftp") else parts.netloc or parts.path
    return bool(parts.scheme and target) and text.isprintable() and " " not in text


def _is_moment(text: str) -> bool:
    """ISO 8601 with a time. RFC 3339 would refuse what SQLite and spreadsheets write, for want of a zone."""
    from datetime import datetime

    try:
        datetime.fromisoformat(text.upper())
    except ValueError:
        return False
    return text[10:11] in ("T", "t", " ")


def _misfits(validator: Any, schema: dict[str, Any], value: Any) -> Iterator[Misfit]:
    if validator.is_valid(value):
        return
    # The validator gathers all errors before it gives one, and aborts the process if memory runs out.
    # Even its first error holds those of every choice in an `anyOf` or a `oneOf`.
    count, depth = _extent(value)
    ways = most_ways(schema, depth)
    if count * ways > _MOST_ERRORS and (ways > _FEW_WAYS or re.search("'(any|one)Of'", repr(schema))):
        yield Misfit([], "does not fit its type, and one of the two is too large to find out where")
        return
    for error in _first_error(validator, value) if count * ways > _MOST_LISTED_ERRORS else validator.iter_errors(value):
        path = list(error.instance_path)
        part = value
        for position, step in enumerate(path):
            # The validator gives a field named `7` as a number.
            path[position] = int(step) if isinstance(part, list) else str(step)
            part = part[path[position]] if isinstance(part, list) else part.get(path[position], error.instance)
        if error.kind.name == "propertyNames":
            error = error.kind.error
            yield Misfit(path, f"a key: {_detail(error, error.instance, schema)}", [error.instance])
        else:
            yield Misfit(path, _detail(error, part, schema), error.kind.as_dict().get("unexpected", ())[:1])


def _extent(value: Any) -> tuple[int, int]:
    """How many parts a value has, and how deep they nest."""
    count, depth, level = 1, 0, [value]
    while level := [part for whole in level for part in _parts(whole)]:
        count, depth = count + len(level), depth + 1
    return count, depth


def _parts(value: Any) -> Iterable[Any]:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()


def _first_error(validator: Any, value: Any) -> list[Any]:
    import jsonschema_rs

    try:
        validator.validate(value)
    except jsonschema_rs.ValidationError as error:
        return [error]
    return []


def _detail(error: Any, value: Any, schema: dict[str, Any]) -> str:
    keyword, facts = error.kind.name, error.kind.as_dict()
    if keyword == "required":
        suggestion = did_you_mean(facts["property"], value).replace("did you mean", "is it")
        return f"the field `{facts['property']}` is missing{suggestion}"
    if "unexpected" in facts and isinstance(value, dict):
        for step in error.schema_path[:-1]:
            schema = inner if isinstance(inner := schema.get(step), dict) else {}
        suggestion = did_you_mean(facts["unexpected"][0][:100], schema.get("properties", {}).keys() - value.keys())
        return "unexpected field " + ", ".join(map(excerpt, facts["unexpected"][:5])) + suggestion
    if keyword == "uniqueItems":
        return "holds the same item twice"
    if expected := _expected(error):
        counted = keyword.endswith(("Length", "Items", "Properties"))
        options = [option for option in facts.get("options", ()) if isinstance(option, str)]
        suggestion = did_you_mean(value[:100], options) if isinstance(value, str) and options else ""
        return f"expected {expected}, found {len(value) if counted else _describe(value)}{suggestion}"
    return f"{_describe(value)} does not meet the schema's `{keyword}`"


def _expected(error: Any) -> str | None:
    keyword, facts = error.kind.name, error.kind.as_dict()
    if keyword in _BOUNDS:
        return _BOUNDS[keyword].format(*facts.values())
    match keyword:
        case "type":
            return " or ".join(_TYPES.get(name, name) for name in sorted(facts["types"], key="null".__eq__))
        case "enum":
            options = facts["options"]
            return " or ".join(excerpt(key_text(option)) for option in options[:8]) + " or others" * (len(options) > 8)
        case "const":
            return _describe(facts["expected_value"])
        case "format":
            return _FORMATS.get(facts["format"], f"the format `{facts['format']}`")
        case "pattern" if "pattern" not in facts:
            raise ContractError(
                "a schema's `pattern` passes the limit of 1,000,000 steps of backtracking",
                help="write it without back-references and look-around",
            )
        case "pattern":
            return f"a match for {excerpt(facts['pattern'])}"
        case "anyOf":
            firsts = [branch[0] for branch in error.kind.context if branch]
            options = [_expected(first) if first.instance_path == error.instance_path else None for first in firsts]
            return " or ".join(dict.fromkeys(options)) if all(options) else None
    return None


def _describe(value: Any) -> str:
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "a record"
    if isinstance(value, str):
        return f"the text {excerpt(value)}" if value else "an empty text"
    return excerpt(key_text(value))
