"""One sentence for what became of a demand."""

import re

from contractlang.analysis.diff.demands import Version
from contractlang.analysis.diff.formulas import when
from contractlang.analysis.diff.gaps import WHOLE
from contractlang.analysis.diff.items import Item
from contractlang.analysis.diff.places import Place
from contractlang.analysis.diff.prover import proves
from contractlang.analysis.diff.results import Change, direction
from contractlang.model import checks
from contractlang.model.checks import Check, Param, Source, Trigger

_CLOSED = (checks.AllowActions, checks.AllowEffects)
_PLAIN_WORDS: dict[type, tuple[str, str]] = {
    checks.Limit: ("raises the limit", "lowers the limit"),
    checks.RetryLimit: ("allows more retries", "allows fewer retries"),
    checks.Disclose: ("asks for less to be disclosed", "asks for more to be disclosed"),
    Trigger: ("applies to fewer runs", "applies to more runs"),
}


def lone_change(item: Item, is_new: bool) -> Change | None:
    """For a demand that only one version has."""
    if isinstance(item.demand, Source) and not item.gaps:
        return None  # Told by the checks that read it.
    is_closure = isinstance(item.demand, Check) and isinstance(item.demand.rule, _CLOSED)
    if is_closure and item.gaps:
        message = "; ".join(gap.gained if is_new else gap.lost for gap in item.gaps)
    elif item.gaps:
        message = "is new" if is_new else "was removed"
    elif isinstance(item.demand, Param):
        message = "is new, and runs need not give it" if is_new else "was removed"
    else:
        message = "is new, but the old rules implied it" if is_new else "was removed, but other rules imply it"
    change = direction(bool(item.gaps) and not is_new, bool(item.gaps) and is_new)
    sides = ((), tuple(item.places)) if is_new else (tuple(item.places), ())
    return Change(change, item.section, _title(item), message, item.places[0], *sides)


def paired_change(before: Item, after: Item, old: Version, new: Version) -> Change | None:
    change = direction(bool(before.gaps), bool(after.gaps))
    remarks = _remarks(before, after)
    if change == "same" and not remarks:
        return None
    gone, come = _only_in(before, after), _only_in(after, before)
    sentences = [*remarks, *_reasons(before, after, old, new)]
    edited = [place for place in (*gone, *come) if place not in (*before.places, *after.places)]
    if change != "same" and edited and len(edited) == len(gone) + len(come):
        sentences[-1] += f" (through {', '.join(dict.fromkeys(map(_name_at, edited)))})"
    place = next((place for place in come if place in after.places), after.places[0])
    return Change(change, after.section, _title(after), "; ".join(sentences), place, gone, come)


def _title(item: Item) -> str:
    """The label of a closed kind is all of its rules in a row, and that of evidence its whole declaration."""
    match item.demand:
        case Check(rule=checks.AllowActions(kind=kind)):
            return f"allow {kind}"
        case Check(rule=checks.AllowEffects()):
            return "allow"
        case Check(rule=checks.EvidenceIsSound(source=key)):
            return key.rpartition(":")[2]
    return item.label


def _name_at(declaration: Place) -> str:
    found = re.match(r"(?:(?:let|param|shape|rubric)\s+(?=\w))?(\w+)", declaration.text)
    assert found is not None
    return f"`{found[1]}`"


def _remarks(before: Item, after: Item) -> list[str]:
    """What changed about a check, other than its rule."""
    ours, theirs = before.demand, after.demand
    if not isinstance(ours, Check) or not isinstance(theirs, Check):
        return []
    remarks = []
    if ours.level != theirs.level:
        remarks.append("is now required" if theirs.level == "require" else "is now only preferred")
    if ours.section != theirs.section:
        remarks.append(f"moved from `{ours.section}` to `{theirs.section}`")
    if ours.label != theirs.label and _has_a_label(before):
        remarks.append(f"was labelled `{ours.label}`, which a handoff can no longer name")
    return remarks


def _has_a_label(item: Item) -> bool:
    """One that was written, as opposed to the rule's own text."""
    return re.match(r'(require|prefer|disclose)\s*"([^"\\]|\\.)*"\s*:', item.places[0].text) is not None


def _reasons(before: Item, after: Item, old: Version, new: Version) -> list[str]:
    if before.gaps == after.gaps == [WHOLE]:
        return [_incomparable(before, after, old, new)]
    is_the_same_condition = before.meaning == after.meaning and _remarks(before, after)
    if is_the_same_condition and WHOLE in (*before.gaps, *after.gaps):
        return []
    if (special := _PLAIN_WORDS.get(_kind(after))) and (before.gaps, after.gaps) in (([WHOLE], []), ([], [WHOLE])):
        return [special[bool(after.gaps)]]
    return list(dict.fromkeys([*(gap.lost for gap in before.gaps), *(gap.gained for gap in after.gaps)]))


def _kind(item: Item) -> type:
    return type(item.demand.rule if isinstance(item.demand, Check) else item.demand)


def _incomparable(before: Item, after: Item, old: Version, new: Version) -> str:
    conditions = [
        when(version.meanings.of(item.demand.rule.condition), True)
        for item, version in ((before, old), (after, new))
        if isinstance(item.demand, Check) and isinstance(item.demand.rule, checks.Clause)
        if item.section in ("outcome", "accept")
    ]
    if len(conditions) == 2 and proves(conditions[1:], conditions[0]):
        return "checks more items, but can now pass where the old `every` matched nothing and was unknown"
    if len(conditions) == 2 and proves(conditions[:1], conditions[1]):
        return "checks fewer items, and is unknown where it matches none"
    return "changed, and neither version could be shown to imply the other"


def _only_in(item: Item, other: Item) -> tuple[Place, ...]:
    theirs = {place.text for place in (*other.places, *other.behind)}
    return tuple(dict.fromkeys(place for place in (*item.places, *item.behind) if place.text not in theirs))
