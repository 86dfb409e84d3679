"""Quantifiers and comprehensions."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from contractlang.model.checks import TRUE, Node
from contractlang.model.values import PartialList, Truth, Unknown
from contractlang.verdict.expressions.closures import Closure, Env, Mode
from contractlang.verdict.expressions.narrowing import Choice, narrowing, requirements, sifting, source_of
from contractlang.verdict.expressions.nodes import free_variables
from contractlang.verdict.expressions.operators import Builder
from contractlang.verdict.values.conversions import to_list
from contractlang.verdict.values.logic import negate

if TYPE_CHECKING:
    from contractlang.verdict.expressions.evaluator import Evaluator

Items = list[Any] | Unknown


def nothing_matched(node: Node) -> Unknown:
    filtered = "" if node.args[1] == TRUE else f" where `{node.args[1].text}`"
    reason = f"nothing is in `{node.args[0].text}`{filtered}, so nothing was checked"
    return Unknown(reason, "an item to check; if there may be none, write `if any` before the colon")


def judged_items(
    evaluator: "Evaluator", node: Node, mode: Mode, choose: Choice | None = None
) -> Callable[[list[Any], Env], Iterator[tuple[Any, Truth, Truth]]]:
    """For each item that the filter does not rule out: the item, whether it counts, and what the body says of it."""
    variable = node.value[0]
    choose = choose or sifting(evaluator, variable, requirements(node.args[1], True), mode)
    counts = None if node.args[1] == TRUE else evaluator.condition(node.args[1], mode.within_a_loop())
    body = evaluator.condition(node.args[2], mode.within_a_loop())

    def judge(items: list[Any], env: Env) -> Iterator[tuple[Any, Truth, Truth]]:
        env = dict(env)
        for item in choose(items, env):
            env[variable] = item
            if (belongs := True if counts is None else counts(env)) is not False:
                yield item, belongs, body(env)
        if isinstance(items, PartialList):
            for item in items.maybe:
                env[variable] = item
                if counts is None or counts(env) is not False:
                    yield item, items.doubt, body(env)

    return judge


def _quantifier(evaluator: "Evaluator", node: Node, mode: Mode) -> Closure:
    variable, if_any = node.value
    sought = node.op != "every"
    needs_a_match = mode.needs_a_match and not sought and not if_any
    source = evaluator.closure(source_of(node), mode.within_a_loop())
    # An item that is no counter-example still shows that something matched.
    of_an_example = requirements(node.args[1], True) + ([] if needs_a_match else requirements(node.args[2], sought))
    judge = judged_items(evaluator, node, mode, narrowing(evaluator, node.args[0], variable, of_an_example, mode))

    def search(env: Env) -> Truth:
        """Whether there is an example, or for `every` a counter-example."""
        items = to_list(source(env))
        if isinstance(items, Unknown):
            return items
        found: Truth = False
        unmatched: Unknown | None = nothing_matched(node) if needs_a_match else None
        for _, belongs, truth in judge(items, env):
            if belongs is True:
                if truth is sought:
                    return True
                unmatched = None
            if found is False and truth is not (not sought):
                found = truth if belongs is True else belongs
        if found is False and isinstance(items, PartialList) and items.open_ended:
            return items.doubt
        return unmatched if found is False and unmatched is not None else found

    return search if node.op == "some" else lambda env: negate(search(env))


def _collect(evaluator: "Evaluator", node: Node, mode: Mode) -> Closure:
    mode = mode.within_a_loop()
    variables: list[str] = node.value
    item_of = evaluator.closure(node.args[0], mode)
    belongs = None if node.args[1] == TRUE else evaluator.condition(node.args[1], mode)
    sources = [evaluator.closure(source, mode) for source in node.args[2:]]
    choices, early, required = [], [], requirements(node.args[1], True)
    for place, (variable, source) in enumerate(zip(variables, node.args[2:], strict=True)):
        usable = [part for part in required if free_variables(part.condition).isdisjoint(variables[place + 1 :])]
        choices.append(narrowing(evaluator, source, variable, usable, mode))
        early.append([(evaluator.condition(part.condition, mode), part.truth) for part in usable])

    def collect(outer: Env) -> Items:
        env = dict(outer)
        gathered = _Gathered()

        def visit(items: Iterable[Any], depth: int, doubt: Unknown | None) -> None:
            variable, is_innermost = variables[depth], depth + 1 == len(variables)
            for item in items:
                env[variable] = item
                if not is_innermost:
                    inner = to_list(sources[depth + 1](env))
                    # An inner list's doubt does not matter for an item that the filter has ruled out already.
                    is_in_doubt = isinstance(inner, Unknown | PartialList)
                    if not (is_in_doubt and any(holds(env) is (not truth) for holds, truth in early[depth])):
                        enter(inner, depth + 1, doubt)
                elif (truth := True if belongs is None else belongs(env)) is False:
                    continue
                elif truth is True and doubt is None:
                    gathered.certain.append(item_of(env))
                else:
                    gathered.maybe.append(item_of(env))
                    gathered.note(truth if isinstance(truth, Unknown) else doubt)

        def enter(items: Items, depth: int, doubt: Unknown | None) -> None:
            if isinstance(items, Unknown):
                gathered.note(items, open_ended=True)
                return
            visit(choices[depth](items, env), depth, doubt)
            if isinstance(items, PartialList):
                visit(items.maybe, depth, items.doubt)
                if items.open_ended:
                    gathered.note(items.doubt, open_ended=True)

        if isinstance(outermost := to_list(sources[0](env)), Unknown):
            return outermost
        enter(outermost, 0, None)
        return gathered.result()

    return collect


class _Gathered:
    def __init__(self) -> None:
        self.certain: list[Any] = []
        self.maybe: list[Any] = []
        self._doubt: Unknown | None = None
        self._open_ended = False

    def note(self, doubt: Unknown | None, open_ended: bool = False) -> None:
        self._doubt = doubt if self._doubt is None else self._doubt
        self._open_ended |= open_ended

    def result(self) -> list[Any]:
        return (
            self.certain
            if self._doubt is None
            else PartialList(self.certain, self._doubt, self.maybe, self._open_ended)
        )


BUILDERS: dict[str, Builder] = {"every": _quantifier, "some": _quantifier, "no": _quantifier, "collect": _collect}
