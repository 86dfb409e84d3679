"""A closure builder for each kind of node that is not a loop."""

import operator
from collections.abc import Callable, Mapping
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Any

from contractlang.model.checks import Node
from contractlang.model.events import Call
from contractlang.model.unclear import Undecoded, doubting_bytes
from contractlang.model.values import Row, Table, Truth, Unknown
from contractlang.patterns.globs import glob_matcher
from contractlang.patterns.regexes import compile_regex
from contractlang.verdict.expressions.closures import Closure, Env, Mode, once
from contractlang.verdict.expressions.functions import PURE_FUNCTIONS, like, matches, replace, texts_of
from contractlang.verdict.expressions.nodes import free_variables
from contractlang.verdict.values.arithmetic import calculate, join
from contractlang.verdict.values.comparing import equal, order
from contractlang.verdict.values.conversions import convert, search, to_text, wrong_type
from contractlang.verdict.values.fields import Absent, Arguments, field_getters, look_up
from contractlang.verdict.values.indexes import Members, contains
from contractlang.verdict.values.logic import negate
from contractlang.verdict.values.spellings import gist

if TYPE_CHECKING:
    from contractlang.verdict.expressions.evaluator import Evaluator

Builder = Callable[["Evaluator", Node, Mode], Closure]
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def _operands(evaluator: "Evaluator", node: Node, mode: Mode) -> list[Closure]:
    return [evaluator.closure(argument, mode) for argument in node.args]


def _fixed(value: Any) -> Closure:
    return lambda env: value


def _let(evaluator: "Evaluator", node: Node, mode: Mode) -> Closure:
    def let(env: Env) -> Any:
        value = evaluator.lets[node.value, mode.side] = evaluator.value(evaluator.program.lets[node.value], mode)
        return value

    return let


def _param(evaluator: "Evaluator", node: Node, mode: Mode) -> Closure:
    param = evaluator.program.params[node.value]
    if param.name in evaluator.given:
        return _fixed(evaluator.given[param.name])
    if param.default is None:
        return _fixed(Unknown(f"the parameter `{param.name}` has no value", f"`--set {param.name}=…`"))
    return evaluator.closure(param.default)


def _builtin(evaluator: "Evaluator", node: Node, mode: Mode) -> Closure:
    if node.value == "changes":
        return lambda env: evaluator.state.changes(node.args, mode.side)
    if node.value == "added_secrets":
        from contractlang.verdict.views.added_secrets import added_secrets

        return lambda env: added_secrets(evaluator.state.changes((), mode.side), evaluator.evidence.git(mode.side))
    if node.value in ("lost_work", "rewritten_commits", "ignored_additions"):
        from contractlang.verdict.views import losses

        return lambda env: getattr(losses, node.value)(evaluator, mode.side)
    if node.value == "git":
        return lambda env: evaluator.evidence.git(mode.side)
    return lambda env: getattr(evaluator.run, node.value)


def _list(evaluator: "Evaluator", node: Node, mode: Mode) -> Closure:
    items = _operands(evaluator, node, mode)
    return lambda env: [item(env) for item in items]


def _member(evaluator: "Evaluator", node: Node, mode: Mode) -> Closure:
    if node.value == "discards":
        from contractlang.verdict.views.discards import discards

        [command] = _operands(evaluator, node, mode)
        return lambda env: discards(evaluator, command(env))
    getters = field_getters(node.value)
    if node.args[0].op == "var":
        variable = node.args[0].value
        return lambda env: getters[type(value := env[variable])](value)
    [owner] = _operands(evaluator, node, mode)

    def member(env: Env) -> Any:
        return getters[type(value := owner(env))](value)

    if (node.args[0].op, node.args[0].value) != ("member", "args") or node.args[0].args[0].op != "var":
        return member
    name, holder = node.value, node.args[0].args[0].value

    def argument(env: Env) -> Any:
        """Spares a copy of all the call's arguments."""
        return call.args.get(name) if type(call := env[holder]) is Call and type(call.args) is dict else member(env)

    return argument


def _index(evaluator: "Evaluator", node: Node, mode: Mode) -> Closure:
    if free_variables(node.args[0]) or not free_variables(node.args[1]):
        return _binary(look_up)(evaluator, node, mode)
    owner, key_of = _operands(evaluator, node, mode)
    rows: Mapping[Any, Row] = {}

    def index(env: Env) -> Any:
        """One table asked for many keys, as in a loop over another."""
        nonlocal rows
        key = key_of(env)
        if (row := rows.get(key if type(key) is str else str(key) if type(key) is int else None)) is not None:
            return row
        if isinstance(whole := owner(env), Table) and whole.by_key:
            rows = whole.by_key
        return look_up(whole, key)

    return index


def _convert(evaluator: "Evaluator", node: Node, mode: Mode) -> Closure:
    [operand] = _operands(evaluator, node, mode)
    return lambda env: convert(operand(env), node.value)


def _connective(evaluator: "Evaluator", node: Node, mode: Mode) -> Closure:
    operands = [evaluator.condition(argument, mode) for argument in node.args]
    if node.op == "implies":
        premise = operands[0]
        operands[0] = lambda env: negate(premise(env))
    decisive, neutral = node.op != "and", node.op == "and"

    def combine(env: Env) -> Truth:
        result: Truth = neutral
        for operand in operands:
            if (truth := operand(env)) is decisive:
                return decisive
            if result is neutral:
                result = truth
        return result

    return combine


def _not(evaluator: "Evaluator", node: Node, mode: Mode) -> Closure:
    operand = evaluator.condition(node.args[0], mode)
    return lambda env: negate(operand(env))


def _negate(evaluator: "Evaluator", node: Node, mode: Mode) -> Closure:
    [operand] = _operands(evaluator, node, mode)
    return lambda env: calculate("-", 0, operand(env))


def _binary(function: Callable[[Any, Any], Any]) -> Builder:
    def build(evaluator: "Evaluator", node: Node, mode: Mode) -> Closure:
        left, right = _operands(evaluator, node, mode)
        if node.args[1].op == "const":
            constant = node.args[1].value
            return lambda env: function(left(env), constant)
        return lambda env: function(left(env), right(env))

    return build


def _equality(evaluator: "Evaluator", node: Node, mode: Mode) -> Closure:
    is_negated = node.op == "!="
    compare = _unequal if is_negated else equal
    text = node.args[1].value
    if node.args[1].op != "const" or type(text) is not str or gist(text) is not None:
        return _binary(compare)(evaluator, node, mode)
    # Most filters compare with a literal text.
    if node.args[0].op == "member" and node.args[0].args[0].op == "var":
        getters, variable = field_getters(node.args[0].value), node.args[0].args[0].value

        def compare_field(env: Env) -> Truth:
            value = getters[type(owner := env[variable])](owner)
            return (value == text) != is_negated if type(value) is str else compare(value, text)

        return compare_field
    left = evaluator.closure(node.args[0], mode)
    return lambda env: (value == text) != is_negated if type(value := left(env)) is str else compare(value, text)


def _unequal(left: Any, right: Any) -> Truth:
    return negate(equal(left, right))


def _compare(holds: Callable[[Any, Any], bool], left: Any, right: Any) -> Truth:
    if type(left) is type(right) and type(left) in (int, datetime):
        return holds(left, right)
    side = order(left, right)
    return side if isinstance(side, Unknown) else holds(side, 0)


def _like(evaluator: "Evaluator", node: Node, mode: Mode) -> Closure:
    left, right = _operands(evaluator, node, mode)
    if free_variables(node.args[1]):
        return lambda env: like(left(env), right(env))
    matcher = once(lambda env: None if isinstance(globs := texts_of(right(env)), Unknown) else glob_matcher(*globs))

    def is_like(env: Env) -> Truth:
        value, matches_glob = left(env), matcher(env)
        return bool(matches_glob(value)) if type(value) is str and matches_glob else like(value, right(env))

    return is_like


def _in(evaluator: "Evaluator", node: Node, mode: Mode) -> Closure:
    left, right = _operands(evaluator, node, mode)
    is_asked_often = bool(free_variables(node.args[0])) and not free_variables(node.args[1])
    members: Members | None = None

    def is_in(env: Env) -> Truth:
        nonlocal members
        if members is not None:
            return members.contains(left(env))
        value, whole = left(env), right(env)
        if isinstance(whole, list):
            members = Members(whole) if is_asked_often else None
            return members.contains(value) if members else contains(whole, value)
        if isinstance(whole, dict):
            return contains(doubting_bytes(list(whole)), value)
        if not isinstance(whole, str | Undecoded):
            return wrong_type(whole, "a list, a text or a record")
        part = to_text(value)
        return part if isinstance(part, Unknown) else search(whole, lambda text: part in text)

    return is_in


def _has(evaluator: "Evaluator", place: Node, mode: Mode) -> Closure:
    value, owner = evaluator.closure(place, mode), evaluator.closure(place.args[0], mode)
    key = _fixed(place.value) if place.op == "member" else evaluator.closure(place.args[1], mode)

    def has(env: Env) -> Truth:
        if isinstance(name := key(env), Unknown) and not isinstance(name, Undecoded):
            return name
        if type(holder := owner(env)) is Arguments:
            return name if isinstance(name, Unknown) else isinstance(name, str) and name in holder
        if isinstance(found := value(env), Absent):
            return False
        return found if isinstance(found, Unknown) else True

    return has


def _call(evaluator: "Evaluator", node: Node, mode: Mode) -> Closure:
    name, state = node.value, evaluator.state
    if name == "old":
        return evaluator.closure(node.args[0], mode.on_the_starting_state())
    if name == "changes_in":
        return lambda env: state.changes(node.args[0].args, mode.side, named=[glob.value for glob in node.args[1:]])
    if name == "has":
        return _has(evaluator, node.args[0], mode)
    arguments = _operands(evaluator, node, mode)
    if name == "diff":
        before = evaluator.closure(node.args[0], mode.on_the_starting_state())
        return lambda env: state.diff(before(env), arguments[0](env))
    if name == "judge":
        return _known(
            lambda rubric, *texts: state.score(node, rubric, list(texts)), [arguments[0], *map(_text, arguments[1:])]
        )
    if name in ("exists", "changed", "files"):
        return _known(partial(getattr(state, name), side=mode.side), [_text(arguments[0])])
    if name == "was_committed":
        return _known(state.was_committed, [_text(arguments[0])])
    if name == "replace" and node.args[2].op == "const":
        return _known(partial(replace, with_groups=True), arguments)
    if name == "mentions":  # Part of its text may be known.
        return lambda env: PURE_FUNCTIONS[name](*(argument(env) for argument in arguments))
    return _known(PURE_FUNCTIONS[name], arguments)


def _text(argument: Closure) -> Closure:
    return lambda env: to_text(argument(env))


def _known(function: Callable[..., Any], arguments: list[Closure]) -> Closure:
    """Applies a function, unless an argument is unknown."""

    def apply_to_one(env: Env) -> Any:
        value = arguments[0](env)
        return value if isinstance(value, Unknown) else function(value)

    def apply(env: Env) -> Any:
        values = [argument(env) for argument in arguments]
        for value in values:
            if isinstance(value, Unknown):
                return value
        return function(*values)

    return apply_to_one if len(arguments) == 1 else apply


BUILDERS: dict[str, Builder] = {
    "const": lambda evaluator, node, mode: _fixed(node.value),
    "regex": lambda evaluator, node, mode: _fixed(compile_regex(node.value)),
    "rubric": lambda evaluator, node, mode: _fixed(evaluator.program.rubrics[node.value]),
    "var": lambda evaluator, node, mode: operator.itemgetter(node.value),
    "source": lambda evaluator, node, mode: lambda env: evaluator.state.reading(node.value, mode.side).value,
    "let": _let,
    "param": _param,
    "builtin": _builtin,
    "list": _list,
    "member": _member,
    "index": _index,
    "call": _call,
    "convert": _convert,
    "not": _not,
    "negate": _negate,
    "in": _in,
    "like": _like,
    "matches": _binary(matches),
    "join": _binary(join),
    **dict.fromkeys(("==", "!="), _equality),
    **dict.fromkeys(("and", "or", "implies"), _connective),
    **{sign: _binary(partial(_compare, holds)) for sign, holds in _ORDERS.items()},
    **{sign: _binary(partial(calculate, sign)) for sign in "+-*/"},
}
