"""Comparing two compiled contracts."""

from collections.abc import Iterator
from typing import NamedTuple

from contractlang.analysis.diff import parameters
from contractlang.analysis.diff.completion import completion_gaps
from contractlang.analysis.diff.declarations import declaration_changes
from contractlang.analysis.diff.demands import Key, Version, gaps_in
from contractlang.analysis.diff.gaps import Gap
from contractlang.analysis.diff.items import describe, paired
from contractlang.analysis.diff.meanings import Meanings
from contractlang.analysis.diff.parts import PartChanges
from contractlang.analysis.diff.places import Places
from contractlang.analysis.diff.results import Change, Comparison, direction
from contractlang.analysis.diff.settings import export_changes, setting_changes, written_change
from contractlang.analysis.diff.wording import lone_change, paired_change
from contractlang.model.checks import SECTIONS, Program
from contractlang.syntax import tree


class _Unproved(NamedTuple):
    """What one version demands that the other was not shown to."""

    by_demand: dict[Key, list[Gap]]
    completion: list[Gap]


def compare(old: Program, new: Program) -> Comparison:
    own = _compare_files(old.without_parts(), new.without_parts())
    return own._replace(changes=(*own.changes, *PartChanges(old, new, _compare_files).between(old, new)))


def _compare_files(old: Program, new: Program) -> Comparison:
    found = _compare(old, new)
    return found._replace(changes=(*declaration_changes(old, new, found, _compare), *found.changes))


def _compare(old: Program, new: Program) -> Comparison:
    """As if `tools { }` were alike for all rules."""
    exported = parameters.exported(old, new)
    cases = [
        (Version(Meanings(old, case, exported)), Version(Meanings(new, case, exported)))
        for case in parameters.cases(old, new)
    ]
    lost, gained = _unproved([case[::-1] for case in cases]), _unproved(cases)
    if any(lost.by_demand.values()) and not cases[0][0].passes_unfinished_work:
        gained.by_demand.update({key: _without_remote(gaps) for key, gaps in gained.by_demand.items()})
    before, after = Places(old), Places(new)
    changes = [
        *setting_changes(old, new, before, after),
        *(export_changes(*cases[0], before, after) if old.is_policy and new.is_policy else ()),
        *_demand_changes(cases[0], (before, after), lost, gained),
    ]
    if lost.completion or gained.completion:
        reasons = [*(gap.lost for gap in lost.completion), *(gap.gained for gap in gained.completion)]
        word, message = direction(bool(lost.completion), bool(gained.completion)), "; ".join(dict.fromkeys(reasons))
        places = (each.of_entry(tree.PassOn) for each in (before, after))
        changes.append(written_change(word, "failure", "pass on", message, next(places), next(places), after))
    changes.sort(key=lambda each: (SECTIONS.index(each.section) if each.section else -1, each.place[:2]))
    return Comparison(new.name, tuple(changes), old.version, new.version)


def _unproved(cases: list[tuple[Version, Version]]) -> _Unproved:
    """Each case is a strong version and a weak one."""
    by_demand = {key: _first(gaps_in(strong, weak, key) for strong, weak in cases) for key in cases[0][1].demands}
    return _Unproved(by_demand, _first(completion_gaps(*case) for case in cases))


def _first(by_case: Iterator[list[Gap]]) -> list[Gap]:
    """One case with a gap settles it. A remote gap may be dropped, so a case with a real one comes first."""
    return max(by_case, key=lambda gaps: (bool(_without_remote(gaps)), bool(gaps)))


def _without_remote(gaps: list[Gap]) -> list[Gap]:
    return [gap for gap in gaps if not gap.is_remote]


def _demand_changes(
    versions: tuple[Version, Version], places: tuple[Places, Places], *unproved: _Unproved
) -> Iterator[Change]:
    old, new = (
        [describe(version, where, key, gaps) for key, gaps in found.by_demand.items()]
        for version, where, found in zip(versions, places, unproved, strict=True)
    )
    for before, after in paired(old, new):
        if before and after:
            change = paired_change(before, after, *versions)
        else:
            change = lone_change(next(filter(None, (before, after))), is_new=before is None)
        if change:
            yield change
