"""Which types each operator takes and gives."""

from contractlang.analysis.constants import literal_texts
from contractlang.analysis.module import Module
from contractlang.analysis.teaching import mend_operation, synonym_of
from contractlang.model.builtins import CHANGE, TEXTS
from contractlang.model.types import (
    ANY,
    BOOL,
    DATE,
    DURATION,
    ERROR,
    NUMBER,
    QUANTITY_KINDS,
    REGEX,
    TEXT,
    Type,
    comparable,
    fits,
    list_of,
)
from contractlang.model.values import Unknown
from contractlang.syntax import tree
from contractlang.verdict.values.dates import parse_date

_ORDERED_KINDS = (*QUANTITY_KINDS, "date", "text", "any", "error")
_DATE_ARITHMETIC = {
    ("date", "+", "duration"): DATE,
    ("duration", "+", "date"): DATE,
    ("date", "-", "duration"): DATE,
    ("date", "-", "date"): DURATION,
    ("date", "+", "any"): DATE,
    ("date", "-", "any"): ANY,
    ("any", "-", "date"): DURATION,
    ("any", "+", "duration"): ANY,
    ("any", "-", "duration"): ANY,
}
_ADVICE = {
    frozenset({"text", "number"}): "`number(…)` reads a text as a number",
    frozenset({"money", "number"}): "money is written `$5`",
    frozenset({"duration", "number"}): "a duration has a unit, as in `30s` or `5m`",
    frozenset({"text", "regex"}): "`matches` takes a regex, `like` a glob, and `in` finds a substring",
}


def binary_type(module: Module, expr: tree.Binary, left: Type, right: Type) -> Type:
    operator = expr.operator
    if operator in ("+", "-", "*", "/"):
        result = ERROR if "error" in (left.kind, right.kind) else _arithmetic(operator, left, right)
    else:
        result = BOOL if _relates(expr, left, right) else None
    if result is None:
        message = f"`{operator}` does not work between `{left}` and `{right}`"
        if not mend_operation(module, expr):
            advice = advice_between(TEXT, REGEX) if operator == "matches" else advice_between(left, right)
            module.error("type-mismatch", expr.span, message, advice)
        return ERROR
    if result is BOOL and operator not in ("matches", "like") and (operator != "in" or right.is_list):
        check_literals(module, expr.left, right)
        check_literals(module, expr.right, left)
    return result


def advice_between(one: Type, other: Type) -> str | None:
    if advice := _ADVICE.get(frozenset({one.kind, other.kind})):
        return advice
    if one.kind == "text" and other.item_type is CHANGE:
        return 'for a file, write `changed("…")`; for a line, `some c in changes: some l in c.added: "…" in l`'
    if fields := one.item_type.fields or other.item_type.fields or one.fields or other.fields:
        return "name a field: " + ", ".join(f"`.{name}`" for name in fields)
    return "go through the list with `every x in …: …`, `some` or `no`" if one.is_list != other.is_list else None


def check_literals(module: Module, expr: tree.Expr, beside: Type) -> None:
    """A written text that is compared with a status, a kind or a date must be one."""
    beside = beside.item_type if beside.is_list else beside
    if not beside.options and beside.kind != "date":
        return
    for text, literal in literal_texts(module, expr):
        span = (literal or expr).span
        if beside.options and text not in beside.options:
            if not (literal and synonym_of(module, span, text, beside.options)):
                message = f"`{text}` is not one of the possible values"
                module.unknown("unknown-value", span, text, message, beside.options)
        elif beside.kind == "date" and isinstance(instant := parse_date(text), Unknown):
            module.error("bad-date", span, instant.reason, 'write it as "2026-12-01" or "2026-12-01T09:30:00Z"')


def _relates(expr: tree.Binary, left: Type, right: Type) -> bool:
    match expr.operator:
        case "matches":
            return fits(left, TEXT) and fits(right, REGEX) and right.kind != "any"
        case "like":
            return fits(left, TEXT) and (fits(right, TEXT) or fits(right, TEXTS))
        case "in" if right.is_list:
            return comparable(left, right.item_type)
        case "in":
            return right.is_dynamic or (right.kind == "text" and fits(left, TEXT))
    # Zero needs no unit.
    if {left.kind, right.kind} <= set(QUANTITY_KINDS) and any(map(_is_zero, (expr.left, expr.right))):
        return True
    is_ordered = left.kind in _ORDERED_KINDS and right.kind in _ORDERED_KINDS
    return comparable(left, right) and (is_ordered or expr.operator in ("==", "!="))


def _is_zero(expr: tree.Expr) -> bool:
    return isinstance(expr, tree.Literal) and expr.kind == "number" and expr.value == 0


def _arithmetic(operator: str, left: Type, right: Type) -> Type | None:
    if found := _DATE_ARITHMETIC.get((left.kind, operator, right.kind)):
        return found
    if operator == "+" and (left.is_list or right.is_list):
        if not all(side.is_list or side.is_dynamic for side in (left, right)):
            return None
        same = left.item_type.kind == right.item_type.kind and fits(left.item_type, right.item_type)
        return list_of(left.item_type if same and left.item_type.options == right.item_type.options else ANY)
    if operator == "+" and "text" in (left.kind, right.kind):
        return TEXT if fits(left, TEXT) and fits(right, TEXT) else None
    return _quantity_arithmetic(operator, left, right)


def _quantity_arithmetic(operator: str, left: Type, right: Type) -> Type | None:
    if not {left.kind, right.kind} <= {*QUANTITY_KINDS, "any"}:
        return None
    if left.is_dynamic or right.is_dynamic:
        known = right if left.is_dynamic else left
        return known if operator in "+-" else ANY
    if operator in "+-":
        return left if left.kind == right.kind else None
    if right.kind == "number":
        return left
    if operator == "*":
        return right if left.kind == "number" else None
    return NUMBER if left.kind == right.kind else None
