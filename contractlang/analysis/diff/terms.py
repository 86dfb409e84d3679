"""Expressions without their spelling. Equal terms are one object, so a `let` that is used often costs once."""

from collections.abc import Hashable, Iterable, Iterator
from datetime import datetime
from decimal import Decimal
from itertools import count
from typing import Any
from weakref import WeakValueDictionary

_CONSTANT_KINDS = {bool: "bool", int: "number", Decimal: "number", str: "text", datetime: "date", type(None): "null"}
_serials = count()


class Term:
    """Made by `term` alone, and compared by identity."""

    __slots__ = ("__weakref__", "args", "op", "serial", "value")

    def __init__(self, op: str, args: tuple["Term", ...], value: Any) -> None:
        self.op = op
        self.args = args
        self.value = value
        self.serial = next(_serials)

    @property
    def is_constant(self) -> bool:
        return self.op in _CONSTANT_KINDS.values()


_made: WeakValueDictionary[Hashable, Term] = WeakValueDictionary()


def term(op: str, *args: Term, value: Hashable = None) -> Term:
    return _made.setdefault((op, args, value), Term(op, args, value))


def constant(value: Any) -> Term | None:
    """The kind is part of the term, since Python takes `True` for 1."""
    kind = _CONSTANT_KINDS.get(type(value))
    return term(kind, value=value) if kind else None


def number(value: int | Decimal) -> Term:
    return term("number", value=value)


def as_set(terms: Iterable[Term]) -> list[Term]:
    """In one order and without repeats, for where neither matters."""
    return sorted(set(terms), key=lambda each: each.serial)


def items_of(value: Term) -> Iterator[Term]:
    """The items of a written list, or the value itself."""
    return iter(value.args if value.op == "list" else (value,))


TRUE = term("bool", value=True)
FALSE = term("bool", value=False)
INNERMOST_VARIABLE = term("var", value=0)
