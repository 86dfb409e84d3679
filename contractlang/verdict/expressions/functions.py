"""The built-in functions that need nothing but their arguments. No argument is unknown when one is called."""

import json
from collections.abc import Callable
from decimal import Decimal
from typing import Any, NoReturn

from contractlang.model.observations import split_lines
from contractlang.model.unclear import doubting_bytes, has_undecoded
from contractlang.model.values import PartialList, Table, Truth, Unknown
from contractlang.patterns.globs import glob_matcher
from contractlang.patterns.regexes import Regex, RegexError
from contractlang.patterns.secrets.tokens import tokens_in
from contractlang.tools.commands import Command
from contractlang.verdict.values.arithmetic import calculate
from contractlang.verdict.values.comparing import includes, order
from contractlang.verdict.values.conversions import (
    read_number,
    search,
    to_date,
    to_list,
    to_number,
    to_text,
    wrong_type,
)
from contractlang.verdict.values.describing import show
from contractlang.verdict.values.fields import fields_of
from contractlang.verdict.values.indexes import without_repeats
from contractlang.verdict.values.mentions import mentions


def texts_of(value: Any) -> tuple[str, ...] | Unknown:
    """One pattern or a list of them."""
    if isinstance(value, PartialList):
        return value.doubt
    texts = [to_text(item) for item in value] if isinstance(value, list) else [to_text(value)]
    unknown = next((text for text in texts if isinstance(text, Unknown)), None)
    return tuple(text for text in texts if isinstance(text, str)) if unknown is None else unknown


def like(value: Any, globs: Any) -> Truth:
    text, patterns = to_text(value), texts_of(globs)
    if isinstance(text, Unknown):
        return text
    return patterns if isinstance(patterns, Unknown) else glob_matcher(*patterns)(text)


def matches(value: Any, regex: Regex) -> Truth:
    return regex.search(value) if type(value) is str else search(value, regex.search)


def _on_text(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(value: Any, *rest: Any) -> Any:
        text = to_text(value)
        return text if isinstance(text, Unknown) else function(text, *rest)

    return call


def _on_whole_list(function: Callable[[list[Any]], Any]) -> Callable[[Any], Any]:
    def call(value: Any) -> Any:
        items = value.doubt if isinstance(value, PartialList) else to_list(value)
        return items if isinstance(items, Unknown) else function(items)

    return call


def _count(value: Any) -> int | Unknown:
    if isinstance(value, PartialList):
        return value.doubt
    return len(value) if isinstance(value, list | str | dict) else wrong_type(value, "a list")


def _sum(items: list[Any]) -> Any:
    total: Any = 0
    for item in items:
        total = calculate("+", total, to_number(item))
    return total


def _extreme(items: list[Any], sign: int) -> Any:
    if not items:
        return Unknown("an empty list has no least or greatest item")
    best = items[0]
    for item in items:
        if isinstance(side := order(item, best), Unknown):
            return side
        best = item if side * sign > 0 else best
    number = read_number(best)
    return best if number is None else number


def _first(value: Any) -> Any:
    if isinstance(value, PartialList) and (value.maybe or not value):
        return value.doubt
    items = to_list(value)
    return items if isinstance(items, Unknown) else items[0] if items else Unknown("an empty list has no first item")


def _unique(value: Any) -> Any:
    items = to_list(value)
    if isinstance(items, Unknown):
        return items
    distinct = list(without_repeats([item for item in items if not isinstance(item, Unknown)]))
    unknowns = [item for item in items if isinstance(item, Unknown)]
    if isinstance(items, PartialList):
        return PartialList(distinct, items.doubt, [*items.maybe, *unknowns], items.open_ended)
    return PartialList(distinct, unknowns[0], unknowns, open_ended=False) if unknowns else distinct


def _keys(value: Any) -> Any:
    if isinstance(value, Table):
        if value.by_key is None:
            return Unknown(f"the table `{value.name}` has no key", value.key_advice)
        keys = [key if isinstance(key, str) else list(key) for key in value.by_key]
        return doubting_bytes(keys) if has_undecoded(value.odd_keys) else keys
    fields = fields_of(value)
    return wrong_type(value, "a record or a table") if fields is None else doubting_bytes(list(fields))


def _json(text: str) -> Any:
    def refuse(constant: str) -> NoReturn:
        raise ValueError(constant)

    try:
        return json.loads(text, parse_float=Decimal, parse_constant=refuse)
    except (ValueError, ArithmeticError, RecursionError):
        return Unknown(f"{show(text, room=40)} is not JSON")


def replace(value: Any, regex: Regex, replacement: Any, with_groups: bool = False) -> str | Unknown:
    text, new = to_text(value), to_text(replacement)
    if isinstance(text, Unknown):
        return text
    try:
        return new if isinstance(new, Unknown) else regex.replace(text, new, with_groups)
    except RegexError as error:
        return Unknown(str(error))


def _mentions(value: Any, phrase: Any) -> Truth:
    words = to_text(phrase)
    return search(value, lambda text: words if isinstance(words, Unknown) else mentions(text, words))


def _runs(command: Any, pattern: Any) -> Truth:
    text = to_text(pattern)
    if not isinstance(command, Command):
        return wrong_type(command, "a command")
    return text if isinstance(text, Unknown) else command.matches(text)


def _excusing(suite: Any, excused: Any) -> Any:
    from contractlang.model.records import Suite

    ids = texts_of(excused)
    if not isinstance(suite, Suite):
        return wrong_type(suite, "a suite of tests")
    return ids if isinstance(ids, Unknown) else suite.excusing(frozenset(ids))


PURE_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "count": _count,
    "sum": _on_whole_list(_sum),
    "min": _on_whole_list(lambda items: _extreme(items, -1)),
    "max": _on_whole_list(lambda items: _extreme(items, 1)),
    "unique": _unique,
    "first": _first,
    "last": _on_whole_list(lambda items: items[-1] if items else Unknown("an empty list has no last item")),
    "keys": _keys,
    "lines": _on_text(split_lines),
    "lower": _on_text(str.lower),
    "trim": _on_text(str.strip),
    "number": to_number,
    "date": to_date,
    "json": _on_text(_json),
    "find": _on_text(lambda text, regex: regex.find_all(text)),
    "replace": replace,
    "holds_secret": _on_text(lambda text: any(tokens_in(text))),
    "mentions": _mentions,
    "includes": includes,
    "excusing": _excusing,
    "runs": _runs,
}
