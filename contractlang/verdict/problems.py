"""The unmet checks of a report, gathered by what caused them, so that each cause is told once."""

from collections.abc import Hashable, Iterable

from contractlang.model.observations import Witness
from contractlang.model.report import Finding
from contractlang.model.tuples import NamedTuple


class Problem(NamedTuple):
    """A finding that did not hold, with those that have the same cause."""

    finding: Finding
    likewise: list[Finding]

    @property
    def is_a_shared_doubt(self) -> bool:
        """It is then the doubt that is told, and none of the checks."""
        return self.finding.result == "unknown" and bool(self.likewise)

    @property
    def witnesses(self) -> list[Witness]:
        if not self.is_a_shared_doubt:
            return list(self.finding.witnesses)
        distinct: dict[Hashable, Witness] = {}
        for finding in (self.finding, *self.likewise):
            for witness in finding.witnesses:
                distinct.setdefault(_doubt(witness), witness)
        return list(distinct.values())


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    """The unmet ones: requirements before preferences, and broken before unknown."""
    unmet = (finding for finding in findings if finding.result != "held")
    return sorted(unmet, key=lambda each: (each.level != "require", each.result != "broken"))


def problems_among(findings: Iterable[Finding]) -> list[Problem]:
    unmet = worst_first(findings)
    # A clause over all commands has no witness, and gives the doubt about one of them as its message.
    witnessed = {each.detail: _doubt(each) for finding in unmet for each in finding.witnesses}
    found: list[Problem] = []
    by_cause: dict[Hashable, Problem] = {}
    for finding in unmet:
        causes = _causes(finding, witnessed)
        if problem := next((by_cause[cause] for cause in causes if cause in by_cause), None):
            problem.likewise.append(finding)
        else:
            found.append(problem := Problem(finding, []))
        for cause in causes:
            by_cause.setdefault(cause, problem)
    return found


def _causes(finding: Finding, witnessed: dict[str, Hashable]) -> list[Hashable]:
    if finding.result == "unknown":
        doubts = [*map(_doubt, finding.witnesses)] or [witnessed.get(finding.message, finding.message)]
        return [(finding.cause, finding.help, doubt) for doubt in doubts]
    if not finding.witnesses or finding.judged_by:
        return []
    # A command is its own explanation. Of a file, a row or a test, two checks may find different things.
    deeds = frozenset(each.subject if each.subject.text else each for each in finding.witnesses)
    return [(deeds, finding.help, finding.counts and finding.counts.broken)]


def _doubt(witness: Witness) -> Hashable:
    return witness.subject.step or witness.where, witness.detail
