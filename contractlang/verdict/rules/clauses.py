"""`require` and `prefer`."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

from contractlang.model.checks import Node
from contractlang.model.observations import Change, Witness
from contractlang.model.values import PartialList, Truth, Unknown
from contractlang.verdict.expressions.closures import Mode
from contractlang.verdict.expressions.evaluator import Evaluator
from contractlang.verdict.expressions.explaining import Explainer, resolve
from contractlang.verdict.expressions.loops import judged_items, nothing_matched
from contractlang.verdict.expressions.narrowing import source_of
from contractlang.verdict.expressions.nodes import QUANTIFIERS
from contractlang.verdict.rules.outcomes import MOST_WITNESSES, Outcome, Tally, result_of, unknown_outcome
from contractlang.verdict.values.conversions import to_list
from contractlang.verdict.values.describing import name_of, witness_of


def check_clause(evaluator: Evaluator, node: Node, mode: Mode) -> Outcome:
    node, mode = resolve(evaluator, node, mode)
    if node.op in QUANTIFIERS:
        return _quantified(evaluator, node, mode)
    truth = evaluator.truth(node, mode)
    if truth is True:
        return Outcome("held", "holds")
    if node.op == "and":
        parts = (part for part in node.args if result_of(evaluator.truth(part, mode)) == result_of(truth))
        return check_clause(evaluator, next(parts), mode)
    if node.op == "implies" and evaluator.truth(node.args[0], mode) is True:
        return check_clause(evaluator, node.args[1], mode)
    if isinstance(truth, Unknown):
        return unknown_outcome(truth)
    explainer = Explainer(evaluator, {})
    witnesses = tuple(islice(explainer.witnesses(node, mode), MOST_WITNESSES))
    return Outcome("broken", explainer.reason(node, mode, False), witnesses=witnesses)


def items_that_hold(evaluator: Evaluator, node: Node, mode: Mode) -> Iterator[Any]:
    """The items for which a clause's `every` holds."""
    node, mode = resolve(evaluator, node, mode)
    if node.op == "and":
        for part in node.args:
            yield from ((id(part), name) for name in items_that_hold(evaluator, part, mode))
    elif node.op == "implies" and evaluator.truth(node.args[0], mode) is True:
        yield from items_that_hold(evaluator, node.args[1], mode)
    elif node.op == "every" and isinstance(items := evaluator.value(node.args[0], mode.within_a_loop()), list):
        judged = judged_items(evaluator, node, mode)(items, {})
        yield from (name_of(item) for item, belongs, truth in judged if belongs is True and truth is True)


def _quantified(evaluator: Evaluator, node: Node, mode: Mode) -> Outcome:
    items = to_list(evaluator.value(source_of(node), mode.within_a_loop()))
    if isinstance(items, Unknown):
        return unknown_outcome(items)
    tally = _tally(evaluator, node, mode, items)
    if isinstance(items, PartialList) and items.open_ended:
        tally.note_doubt(items.doubt)
    counts, total = tally.counts, sum(tally.counts)
    truth: Truth = tally.held > 0 if node.op == "some" else tally.broken == 0
    is_settled = truth if node.op == "some" else not truth
    if not is_settled and tally.doubt is not None:
        truth = tally.doubt
    elif node.op == "every" and not total and mode.needs_a_match and not node.value[1]:
        truth = nothing_matched(node)
    if node.op == "every":
        message = f"{counts.held:,} of {total:,} hold"
    else:
        message = f"{counts.held if node.op == 'some' else counts.broken:,} of {total:,} match"
        message += "" if truth is not False else ", and one must" if node.op == "some" else ", and none may"
    if isinstance(truth, Unknown):
        message = f"{message}, and {counts.unknown:,} could not be judged" if counts.unknown else truth.reason
        return unknown_outcome(truth, counts, tally.doubts)._replace(message=message)
    witnesses = () if truth else (*tally.breaches[: 5 if node.op == "some" else None], *tally.doubts)
    return Outcome(result_of(truth), message, counts, witnesses[:MOST_WITNESSES])


def _tally(evaluator: Evaluator, node: Node, mode: Mode, items: list[Any]) -> Tally:
    tally = Tally()
    good = node.op != "no"
    # An item that may not belong changes nothing if it is no counter-example, or for `some` no example.
    harmless = node.op == "every"
    doubtful_member: Unknown | None = None

    def witness(item: Any) -> Witness:
        explainer = Explainer(evaluator, {node.value[0]: item})
        found = witness_of(item, explainer.reason(node.args[2], mode.within_a_loop(), not good))
        if isinstance(item, Change) and isinstance(explainer.example, str):
            return found._replace(subject=found.subject._replace(line=item.line_number(explainer.example)))
        return found

    for item, belongs, truth in judged_items(evaluator, node, mode)(items, {}):
        if isinstance(belongs, Unknown):
            doubtful_member = belongs
            if truth is not harmless:
                tally.undecided(item, belongs)
        elif truth is good:
            tally.held += 1
        elif isinstance(truth, Unknown):
            tally.undecided(item, truth)
        else:
            tally.breach(partial(witness, item))
    if node.op == "every" and mode.needs_a_match and not node.value[1] and not tally.held:
        tally.note_doubt(doubtful_member)
    return tally
