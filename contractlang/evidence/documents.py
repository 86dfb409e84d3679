"""JSON, JSON Lines, YAML and TOML as plain values."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from pathlib import PurePosixPath
from typing import Any

from contractlang.evidence import limits
from contractlang.evidence.text import Unreadable, excerpt, tidy
from contractlang.patterns.deferred import deferred

FORMATS = {
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".yaml": "yaml",
    ".yml": "yaml",
    ".toml": "toml",
}
_TOML_LINE = deferred(r"""^[ \t]*[\w."'-]+[ \t]*=""", re.MULTILINE)


def parse_named(text: str, name: str) -> Any:
    """The value in a file. Its format follows from the extension of `name`, else from the content."""
    with suppress(MemoryError):
        return parse_text(text, name, FORMATS.get(PurePosixPath(name).suffix.lower()))
    raise limits.out_of_memory(name)


def parse_text(text: str, name: str, format: str | None) -> Any:
    if format == "jsonl":
        return [value for _, value in json_lines(text, name)]
    if not text or text.isspace():
        raise Unreadable("is empty", name)
    if format == "json":
        return parse_json(text, name)
    if format == "toml":
        return _parse_toml(text, name)
    return _parse_yaml(text, name) if format == "yaml" else _parse_by_content(text, name)


def _parse_by_content(text: str, name: str) -> Any:
    try:
        return parse_json(text, name)
    except Unreadable as error:
        not_json = error
    if re.match(r'\s*(\{\s*"|\[\s*[{\["\d])', text):
        # YAML would take some broken JSON, with another meaning.
        try:
            return parse_text(text, name, "jsonl")
        except Unreadable:
            raise not_json from None
    if _TOML_LINE.search(text):
        try:
            return _parse_toml(text, name)
        except Unreadable:
            if isinstance(value := _parse_yaml(text, name), str):
                raise
            return value
    return _parse_yaml(text, name)


def parse_json(text: str, name: str, line: int | None = None) -> Any:
    """`line` is where the text stands, if it is one line of a file."""
    try:
        value = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise Unreadable(f"invalid JSON at column {error.colno}: {_cause(error)}", name, line or error.lineno) from None
    except _RepeatedKeyError as error:
        raise Unreadable(f"the key {excerpt(error.args[0])} appears twice in one object", name, line) from None
    except (ValueError, ArithmeticError):
        raise Unreadable("holds a number that is too long to read", name, line) from None
    except RecursionError:
        raise limits.too_deep(name) from None
    if text.count("[") + text.count("{") > limits.NESTING:
        _check_nesting(value, name)
    return _plain(value, name) if "\\u" in text else value


def _cause(error: json.JSONDecodeError) -> str:
    ahead = error.doc[error.pos : error.pos + 3]
    if ahead.startswith(("//", "/*", "#")):
        return "JSON has no comments"
    if ahead == "```":
        return "a Markdown fence does not belong in the file"
    if ahead[:1] in ("]", "}") and error.doc[: error.pos].rstrip().endswith(","):
        return "a comma follows the last item"
    return error.msg.lower().removesuffix(" at").removesuffix(" starting")


def json_lines(text: str, name: str) -> Iterator[tuple[int, Any]]:
    """Each value with its line."""
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            yield number, parse_json(line, name, number)


class _RepeatedKeyError(Exception):
    pass


def _record(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise _RepeatedKeyError(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return record


# `NaN` and `Infinity` stay text, so that they never pass as a number.
_DECODER = json.JSONDecoder(parse_float=Decimal, parse_constant=str, object_pairs_hook=_record)


def _parse_yaml(text: str, name: str) -> Any:
    from contractlang.evidence.yaml_values import parse_yaml

    return parse_yaml(text, name)


def _parse_toml(text: str, name: str) -> Any:
    import tomllib

    limits.check_size(name, len(text), limits.YAML_BYTES, "a TOML file")
    # The parser takes quadratic time and memory on a long dotted key.
    if re.search(rf"""(?m)^[ \t\[]*+(?:(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){{{limits.NESTING}}}""", text):
        raise limits.too_deep(name)
    try:
        value = tomllib.loads(text, parse_float=lambda number: number if number[-1] in "fn" else Decimal(number))
    except (ValueError, ArithmeticError) as error:
        cause = str(error)
        if text.lstrip().startswith("```"):
            cause = "a Markdown fence does not belong in the file"
        elif re.search("=\u00a0|\u00a0=", text):
            cause += "; a no-break space stands beside a `=`, where TOML needs an ordinary one"
        raise Unreadable(f"invalid TOML: {cause[:1].lower()}{cause[1:]}", name) from None
    except RecursionError:
        raise limits.too_deep(name) from None
    _check_nesting(value, name)
    return _plain(value, name)


def _check_nesting(value: Any, name: str) -> None:
    level = [value] if isinstance(value, list | dict) else []
    for _ in range(limits.NESTING):
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent)
            if type(child) is dict or type(child) is list
        ]
        if not level:
            return
    raise limits.too_deep(name)


def _plain(value: Any, name: str) -> Any:
    if isinstance(value, str):
        return tidy(value)
    if isinstance(value, list):
        return [_plain(item, name) for item in value]
    if isinstance(value, dict):
        record = {tidy(key): _plain(item, name) for key, item in value.items()}
        if len(record) < len(value):
            raise Unreadable("a key appears twice in one object, with its accents written in two ways", name)
        return record
    return value.isoformat() if hasattr(value, "isoformat") else value
