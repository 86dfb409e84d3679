"""Which items an inner loop has to look at, so that two nested loops take about as long as one.

INVARIANT: an item that is left out is certain to fail a requirement, and the rest keep their order. So a loop gives the
same answer, and the same unknown, as if it had looked at every item.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from contractlang.model.checks import Node
from contractlang.model.databases import DatabaseTable
from contractlang.model.tuples import NamedTuple
from contractlang.verdict.expressions.closures import Env, Mode
from contractlang.verdict.expressions.nodes import MIRRORED, OPPOSITE, free_variables, reachable
from contractlang.verdict.values.indexes import Index
from contractlang.verdict.values.windows import Windows

if TYPE_CHECKING:
    from contractlang.verdict.expressions.evaluator import Evaluator

Choice = Callable[[list[Any], Env], Iterable[Any]]
"""From a loop's items and the outer variables, to the items that may matter."""
_FINAL_CLAIMS = Node("builtin", value="final_claims")


class Requirement(NamedTuple):
    condition: Node
    truth: bool


class _Tie(NamedTuple):
    """`key sign probe`, where the key reads only the loop's item, and the probe only outer variables."""

    key: Node
    sign: str
    probe: Node


def requirements(condition: Node, truth: bool) -> list[Requirement]:
    """All that must be so for a condition to have this truth."""
    if condition.op == "not":
        return requirements(condition.args[0], not truth)
    if condition.op in (("and",) if truth else ("or", "implies")):
        return [part for operand in _operands(condition, truth) for part in requirements(*operand)]
    return [Requirement(condition, truth)]


def source_of(quantifier: Node) -> Node:
    """What it goes through. Prose is slow to read, so a filter for final claims spares the other messages."""
    (source, wanted, _), variable = quantifier.args, quantifier.value[0]
    if (source.op, source.value) == ("builtin", "claims"):
        fields = (part for part, truth in requirements(wanted, True) if truth and part.op == "member")
        if any((each.args[0].op, each.args[0].value, each.value) == ("var", variable, "final") for each in fields):
            return _FINAL_CLAIMS
    return source


def sifting(evaluator: "Evaluator", variable: str, required: list[Requirement], mode: Mode) -> Choice:
    """A database's table is sifted by the few columns that a requirement reads, before whole rows are built."""
    read = ((part, _columns_read(evaluator, part.condition, variable)) for part in required)
    usable = [(part, columns) for part, columns in read if columns]
    columns = list(dict.fromkeys(column for _, columns in usable for column in columns))

    def choose(items: list[Any], env: Env) -> Iterable[Any]:
        if not usable or not isinstance(items, DatabaseTable):
            return items
        tests = [(evaluator.condition(part.condition, mode.within_a_loop()), not part.truth) for part, _ in usable]
        return items.sifted(columns, lambda row: all(holds({variable: row}) is not fails for holds, fails in tests))

    return choose


def _columns_read(evaluator: "Evaluator", condition: Node, variable: str) -> list[str]:
    """None if it also takes the row as a whole, reads another variable or asks a judge."""
    nodes = list(reachable(evaluator.program, condition)) if free_variables(condition) == {variable} else []
    columns = [node.value for node in nodes if node.op == "member" and node.args[0].op == "var"]
    is_plain = all(node.op != "rubric" and (node.op != "var" or node.value == variable) for node in nodes)
    return columns if is_plain and len(columns) == sum(node.op == "var" for node in nodes) else []


def narrowing(evaluator: "Evaluator", source: Node, variable: str, required: list[Requirement], mode: Mode) -> Choice:
    """It pays only where the same items are gone through again for other values of an outer variable."""
    if free_variables(source) or all(free_variables(part.condition) <= {variable} for part in required):
        return sifting(evaluator, variable, required, mode)
    # A judge costs money, and is not to be asked about an item that an earlier condition would have ruled out.
    free = [part for part in required if all(node.op != "rubric" for node in reachable(evaluator.program, part))]
    lookups: list[_Lookup] = []

    def choose(items: list[Any], env: Env) -> Iterable[Any]:
        if not lookups:
            lookups.append(_Lookup(evaluator, items, variable, free, mode.within_a_loop()))
        return lookups[0].candidates(env)

    return choose


class _Lookup:
    """The items that meet the requirements on an item alone, indexed for those that tie it to outer variables."""

    def __init__(
        self, evaluator: "Evaluator", items: list[Any], variable: str, required: list[Requirement], mode: Mode
    ) -> None:
        for condition, truth in required:
            if free_variables(condition) == {variable}:
                holds = evaluator.condition(condition, mode)
                items = [item for item in items if holds({variable: item}) is not (not truth)]

        def keys(tie: _Tie) -> list[Any]:
            key_of = evaluator.closure(tie.key, mode)
            return [key_of({variable: item}) for item in items]

        joins = filter(None, (_equalities(part, variable) for part in required))
        orders = (tie for part in required if (tie := _tie(part, variable)) and tie.sign not in ("==", "!="))
        self._items = items
        self._joins = [[(Index(keys(tie)), evaluator.closure(tie.probe, mode)) for tie in join] for join in joins]
        self._orders = [(Windows(keys(tie), tie.sign), evaluator.closure(tie.probe, mode)) for tie in orders]

    def candidates(self, env: Env) -> Iterable[Any]:
        """Lazily, since a search often ends at the first."""
        places: Sequence[int] = range(len(self._items))
        for join in self._joins:
            if len(places) <= 1:
                break
            found = [index.candidates(probe(env)) for index, probe in join]
            if sum(map(len, found)) < len(places):
                places = found[0] if len(found) == 1 else sorted(set().union(*found))
        start, stop = 0, len(places)
        for windows, probe in self._orders:
            window = windows.around(probe(env))
            start, stop = max(start, bisect_left(places, window.start)), min(stop, bisect_left(places, window.stop))
        return (self._items[places[at]] for at in range(start, stop))


def _operands(connective: Node, truth: bool) -> list[Requirement]:
    """`a implies b` is `not a or b`."""
    first, *others = connective.args
    return [Requirement(first, truth != (connective.op == "implies")), *(Requirement(each, truth) for each in others)]


def _equalities(requirement: Requirement, variable: str) -> list[_Tie]:
    """Equalities of which one must hold for the requirement to be met, if there are such."""
    if requirement.condition.op not in ("and", "or", "implies"):
        return [tie] if (tie := _tie(requirement, variable)) and tie.sign == "==" else []
    # What `requirements` leaves whole is met by any one of its operands.
    ways = (requirements(*operand) for operand in _operands(*requirement))
    by_way = [next(filter(None, (_equalities(part, variable) for part in way)), []) for way in ways]
    return [tie for ties in by_way for tie in ties] if all(by_way) else []


def _tie(requirement: Requirement, variable: str) -> _Tie | None:
    condition, truth = requirement
    if condition.op in OPPOSITE:
        (left, right), sign = condition.args, condition.op if truth else OPPOSITE[condition.op]
        for tie in (_Tie(left, sign, right), _Tie(right, MIRRORED[sign], left)):
            outer = free_variables(tie.probe)
            if free_variables(tie.key) == {variable} and outer and variable not in outer:
                return tie
    return None
