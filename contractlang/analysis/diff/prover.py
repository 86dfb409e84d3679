"""Whether a formula follows from others. It gives up, with "no", where a proof would take long."""

from collections.abc import Iterable

from contractlang.analysis.diff.facts import follows, is_part_of
from contractlang.analysis.diff.formulas import ALWAYS, NEVER, all_of, any_of, parts_of
from contractlang.analysis.diff.terms import Term

_MOST_STEPS = 20_000


def proves(premises: Iterable[Term], goal: Term) -> bool:
    known = all_of(premises)
    return all(_Search().proves(known, part) for part in set(parts_of(goal)).difference(parts_of(known)))


class _Search:
    def __init__(self) -> None:
        self._steps = 0
        self._answers: dict[tuple[Term, Term], bool] = {}

    def proves(self, known: Term, goal: Term) -> bool:
        if known is NEVER or goal is ALWAYS or goal in parts_of(known):
            return True
        if (known, goal) not in self._answers:
            self._steps += len(known.args) + 1
            self._answers[known, goal] = self._steps < _MOST_STEPS and self._search(known, goal)
        return self._answers[known, goal]

    def _search(self, known: Term, goal: Term) -> bool:
        if goal.op == "all":
            return all(self.proves(known, part) for part in goal.args)
        if self._directly(known, goal):
            return True
        cases = [fact for fact in parts_of(known) if fact.op == "any"]
        if any(all(self.proves(case, goal) for case in fact.args) for fact in cases):
            return True
        # `a or (b and c)` may follow from `a or b` and `a or c`, and from neither alone.
        both = next((part for part in goal.args if part.op == "all"), None) if goal.op == "any" else None
        if both is None:
            return False
        rest = [part for part in goal.args if part is not both]
        return all(self.proves(known, any_of([*rest, part])) for part in both.args)

    def _directly(self, known: Term, goal: Term) -> bool:
        facts = parts_of(known)
        if goal.op == "any":
            return any(self.proves(known, part) for part in goal.args)
        if goal.op == "for all":
            of_each = _of_each(facts, goal.args[0])
            return bool(of_each) and self.proves(all_of(of_each), goal.args[1])
        if goal.op == "for one":
            examples = (fact for fact in facts if fact.op == "for one" and is_part_of(fact.args[0], goal.args[0]))
            return any(
                self.proves(all_of([example.args[1], *_of_each(facts, example.args[0])]), goal.args[1])
                for example in examples
            )
        return any(follows(goal, fact) for fact in facts)


def _of_each(facts: Iterable[Term], items: Term) -> list[Term]:
    return [fact.args[1] for fact in facts if fact.op == "for all" and is_part_of(items, fact.args[0])]
