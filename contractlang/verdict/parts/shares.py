"""Which subagents each `delegate` judges, and on which events."""

from collections.abc import Iterator, Sequence
from functools import cache

from contractlang.model.checks import Delegation, Program
from contractlang.model.tuples import NamedTuple
from contractlang.patterns.globs import glob_matcher, name_glob
from contractlang.verdict.parts.subagents import Roster, Subagent

Above = tuple[int, Subagent] | None
"""A share by its part and its subagent, or `None` for the run itself."""


class Share(NamedTuple):
    """One subagent under one file."""

    part: int
    """The file's place in `Program.parts`."""
    subagent: Subagent
    steps: frozenset[int]
    """Its own, and those of its parts."""
    possible_steps: frozenset[int]
    """Those of which the log does not tell whether they belong here."""
    reports_to: tuple[Above, ...]
    """Those whose `delegate` put it here."""
    is_sure: bool
    """False where the log leaves open whether it was launched by the part that delegates to its type."""


def names_type(delegation: Delegation, type: str) -> bool:
    return glob_matcher(name_glob(delegation.glob))(type)


def shares_of(program: Program, roster: Roster) -> list[Share]:
    """A share comes before those of its parts."""
    shares: list[Share] = []
    families: dict[int, _Family] = {}
    for part in reversed(range(len(program.parts))):
        claims = {each: list(_claims_on(each, part, program, families)) for each in roster.subagents}
        family = families[part] = _Family(program, part, [each for each in roster.subagents if claims[each]])
        for head in family.heads:
            ties = {each: each is head or family.descends(each, head) for each in roster.subagents}
            steps = frozenset(step for each, tie in ties.items() if tie for step in each.steps)
            members = (each for each, tie in ties.items() if tie is not False)
            possible = frozenset(step for each in members for step in (*each.steps, *each.possible_steps)) - steps
            reports_to = tuple(above for above, _ in claims[head])
            shares.append(Share(part, head, steps, possible, reports_to, any(is_sure for _, is_sure in claims[head])))
    return shares


class _Family:
    """The subagents that one file judges, which are its `heads`, and those below them."""

    def __init__(self, program: Program, part: int, heads: Sequence[Subagent]) -> None:
        self.heads = heads
        files = (program, *program.parts)
        self.entrances = [each for file in files for each in file.delegations if each.part == part]
        self._below = list(program.parts[part].delegations)
        for delegation in self._below:
            self._below += [each for each in program.parts[delegation.part].delegations if each not in self._below]
        self.descends = cache(self._descends)

    def _descends(self, subagent: Subagent, head: Subagent) -> bool | None:
        """`None` if it may."""
        if not (origins := _origins(subagent, [head])):
            return self._descends_by_type(subagent, head)
        ties = {each is head or (each is not None and self._descends_by_type(each, head)) for each in origins}
        return ties.pop() if len(ties) == 1 else None

    def _descends_by_type(self, subagent: Subagent, head: Subagent) -> bool | None:
        if subagent.type == head.type or not any(names_type(each, subagent.type) for each in self._below):
            return False
        return True if sum(each.type != subagent.type for each in self.heads) == 1 else None

    def surely_holds(self, subagent: Subagent) -> bool:
        """Whether it is below one of the heads, whichever that is."""
        return None not in _origins(subagent, self.heads)


def _origins(subagent: Subagent, heads: Sequence[Subagent]) -> set[Subagent | None]:
    """Where its line of launchers may end: at a head, at the main agent, or at one whose launch is not recorded.

    Subagents of one type that bear no ids count as one, so the line may run in a circle.
    """
    origins, above = set[Subagent | None](), list(subagent.launchers)
    for each in above:
        if each is None or each in heads or not each.launchers:
            origins.add(each)
        else:
            above += each.launchers.difference(above)
    return origins


def _claims_on(
    subagent: Subagent, part: int, program: Program, families: dict[int, _Family]
) -> Iterator[tuple[Above, bool]]:
    """For each file that puts it under the part: whom it reports to, and whether that file surely has a say."""

    def delegates(file: Program) -> bool:
        return any(each.part == part and names_type(each, subagent.type) for each in file.delegations)

    if delegates(program):
        yield None, True
    for above, family in families.items():
        if not delegates(program.parts[above]):
            continue
        heads = [head for head in family.heads if family.descends(subagent, head) is not False]
        # With no launch on record, it may be the part of one that left no events.
        is_only_a_head = subagent in family.heads and all(names_type(each, subagent.type) for each in family.entrances)
        if heads or not (subagent.launchers or is_only_a_head):
            # Where its parent is not known, only the run can answer for what it left open.
            is_known = len(heads) == 1 and family.descends(subagent, heads[0])
            yield (above, heads[0]) if is_known else None, family.surely_holds(subagent)
