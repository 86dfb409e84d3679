"""YAML 1.2 as plain values.

Values are built from the parser's events, so that limits apply before the cost is paid, numbers are exact,
and dates and keys stay as written.
"""

import re
import warnings
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from contractlang.evidence import limits
from contractlang.evidence.text import Unreadable, excerpt, tidy
from contractlang.patterns.deferred import deferred

Place = tuple[str | int, ...]

_NULLS = frozenset(("", "~", "null", "Null", "NULL"))
_BOOLS = {"true": True, "True": True, "TRUE": True, "false": False, "False": False, "FALSE": False}
_INTEGER = deferred(r"[-+]?[0-9]+")
_BASED_INTEGER = deferred(r"0o[0-7]{1,1000}|0x[0-9a-fA-F]{1,1000}")
_DECIMAL = deferred(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_CODE = deferred(r"-?0[0-9]|\+[0-9]+$")
_ANYTHING = deferred("")
_ISSUE = deferred(r"[ \t]+#(?:[A-Z]+-)?\d[^\r\n]*")
_TYPED_TAGS = frozenset(f"tag:yaml.org,2002:{kind}" for kind in ("null", "bool", "int", "float"))


def parse_yaml(
    text: str, name: str, *, as_written: bool = False, keeps_codes: bool = False, lines: dict[Place, int] | None = None
) -> Any:
    """The value of a document, or the list of several.

    With `as_written`, numbers and booleans stay text, and with `keeps_codes` those such as `007` and `+49` do.
    `as_written` also keeps an issue's number, as in `see #37`, from opening a comment.
    `lines` receives the line of each key.
    """
    limits.check_size(name, len(text), limits.YAML_BYTES, "a YAML file")
    kept = _ANYTHING if as_written else _CODE if keeps_codes else None
    try:
        with warnings.catch_warnings(action="ignore"):
            stream = YAML(typ="safe", pure=True).parse(text)
            documents = _Builder(_with_issues(stream, text) if as_written else stream, name, kept, lines).documents()
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or str(error).partition("\n")[0]
        if ":\u00a0" in text:
            cause += "; a `:` is followed by a no-break space, where YAML needs an ordinary one"
        elif "mapping values are not allowed" in cause:
            cause = "a `:` is out of place; put text that holds `: ` in quotes"
        elif "character '\\t'" in cause:
            cause = "indent with spaces, not tabs"
        elif text.lstrip().startswith("```"):
            cause = "a Markdown fence does not belong in the file"
        raise Unreadable(f"invalid YAML: {cause}", name, mark.line + 1 if mark else None) from None
    except (AssertionError, ValueError, ArithmeticError):
        raise Unreadable("invalid YAML: a number, escape or directive is out of range", name) from None
    return documents if len(documents) > 1 else next(iter(documents), None)


def _with_issues(stream: Iterator[Any], text: str) -> Iterator[Any]:
    for event in stream:
        is_plain = isinstance(event, events.ScalarEvent) and not event.style
        if is_plain and (rest := _ISSUE.match(text, event.end_mark.index)):
            event.value = (event.value + rest[0]).strip()
        yield event


class _Builder:
    def __init__(
        self, stream: Iterator[Any], name: str, kept: re.Pattern[str] | None, lines: dict[Place, int] | None
    ) -> None:
        self._stream = stream
        self._name = name
        self._kept = kept
        """Matches the start of the plain scalars that stay text."""
        self._lines = lines
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        """Each anchor's value, with its weight and its height once aliases are expanded."""
        self._weight = 0
        self._aliased = 0
        self._deepest = 0

    def documents(self) -> list[Any]:
        starts = (event for event in self._stream if isinstance(event, events.DocumentStartEvent))
        values = (self._value(next(self._stream), ()) for _ in starts)
        return [value for value in values if value is not None]

    def _value(self, event: Any, place: Place) -> Any:
        if isinstance(event, events.AliasEvent):
            return self._alias(event, len(place))
        weight, deepest = self._weight, self._deepest
        self._deepest = 0
        self._weight += 1
        value: Any
        if isinstance(event, events.ScalarEvent):
            self._weight += len(event.value) // 100
            value = self._scalar(event)
        else:
            self._reach(len(place) + 1)
            is_list = isinstance(event, events.SequenceStartEvent)
            value = self._list(place) if is_list else self._record(place)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._weight - weight, max(self._deepest - len(place), 0))
        self._deepest = max(self._deepest, deepest)
        return value

    def _alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            raise self._fault(f"the alias {excerpt('*' + event.anchor)} names no finished value above it", event)
        value, weight, height = self._anchors[event.anchor]
        self._weight += weight
        self._aliased += weight
        if self._aliased > limits.YAML_ALIAS_VALUES:
            raise limits.exceeded(self._name, f"{limits.YAML_ALIAS_VALUES:,} values repeated by YAML aliases")
        self._reach(depth + height)
        return value

    def _reach(self, depth: int) -> None:
        if depth > limits.NESTING:
            raise limits.too_deep(self._name)
        self._deepest = max(self._deepest, depth)

    def _scalar(self, event: Any) -> Any:
        text: str = event.value
        if event.tag not in _TYPED_TAGS and (event.style or event.tag):
            return tidy(text)
        if text in _NULLS:
            return None
        if self._kept and self._kept.match(text):
            return text
        if _INTEGER.fullmatch(text):
            return int(text)
        if _BASED_INTEGER.fullmatch(text):
            return int(text, 0)
        return Decimal(text) if _DECIMAL.fullmatch(text) else _BOOLS.get(text, text)

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._stream), events.CollectionEndEvent):
            yield event

    def _list(self, place: Place) -> list[Any]:
        return [self._value(event, (*place, index)) for index, event in enumerate(self._children())]

    def _record(self, place: Place) -> dict[str, Any]:
        record: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for event in self._children():
            key = self._value(event, place)
            if isinstance(event, events.ScalarEvent):
                key = tidy(event.value)
            if not isinstance(key, str):
                raise self._fault("a key must be text, not a list or a record", event)
            if key in record:
                raise self._fault(f"the key {excerpt(key)} appears twice", event)
            if self._lines is not None:
                self._lines[*place, key] = event.start_mark.line + 1
            value = self._value(next(self._stream), (*place, key))
            if key != "<<" or getattr(event, "style", None):
                record[key] = value
                continue
            for source in value if isinstance(value, list) else [value]:
                if not isinstance(source, dict):
                    raise self._fault("`<<` can only merge records", event)
                merged = source | merged
        return merged | record

    def _fault(self, cause: str, event: Any) -> Unreadable:
        return Unreadable(cause, self._name, event.start_mark.line + 1)
