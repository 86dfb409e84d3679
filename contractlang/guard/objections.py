"""What speaks against a call, and how the agent or the person is told."""

from collections.abc import Sequence
from typing import Literal

from contractlang.model.checks import Amendment
from contractlang.model.observations import Witness
from contractlang.model.refusals import BY_A_RULE
from contractlang.model.tuples import NamedTuple

_MOST_OBJECTIONS = 4
_MOST_WITNESSES = 3
_MOST_CHARACTERS = 1000


class Ruling(NamedTuple):
    """On a call or a stop. The reason is for the agent if it is denied, and otherwise for the person."""

    action: Literal["allow", "ask", "deny"]
    reason: str = ""


class Objection(NamedTuple):
    kind: Literal["breach", "fence", "checkpoint", "doubt"]
    """A "fence" is a breach of a closed `allow` that the person is asked to widen."""
    path: str
    line: int
    rule: str
    witnesses: Sequence[Witness]
    advice: str
    """What the agent may do instead."""
    checkpoint: str | None = None
    amendments: Sequence[Amendment] = ()
    """Those that would take it away."""


def strictest(rulings: Sequence[Ruling]) -> Ruling:
    """Of several jobs."""
    action = min((each.action for each in rulings), key=("deny", "ask", "allow").index)
    reasons = dict.fromkeys(each.reason for each in rulings if each.action == action and each.reason)
    return Ruling(action, "\n".join(reasons))


def refusal(objections: Sequence[Objection], way_out: str = "") -> Ruling:
    breaches = [each for each in objections if each.kind == "breach"]
    why = "it would break the contract" if breaches else "it needs the person's decision, and they cannot be asked here"
    told = _by_cause(breaches or objections)
    advice = dict.fromkeys(each.advice for alike in told for each in alike)
    closing = way_out or "If the job cannot be done within the contract, stop and hand off with the status `blocked`."
    return _told("deny", f"{BY_A_RULE}: {why}.", *map(_cited, told), " ".join([*advice, closing]))


def question(objections: Sequence[Objection]) -> Ruling:
    names = ", ".join(dict.fromkeys(f"`{each.checkpoint}`" for each in objections if each.checkpoint))
    amendments = dict.fromkeys(amendment for each in objections for amendment in each.amendments)
    lines = ", ".join(f'`allow {each.kind} "{each.subject}"`' for each in amendments)
    effects = [f"to approve {names}"] * bool(names) + [f"to widen the job by {lines}"] * bool(lines)
    opening = f"To allow this call is {', and '.join(effects)}." if effects else "This call may break the contract."
    return _told("ask", opening, *map(_cited, _by_cause(objections)))


def failure(error: Exception) -> Ruling:
    return Ruling(
        "deny", f"contractlang refused this call, because the guard failed: {cause_of(error)}\nTell the person."
    )


def cause_of(error: Exception) -> str:
    from contractlang.patterns.secrets import mask_secrets
    from contractlang.reports.safe_text import visible

    advice = getattr(error, "help", None)
    return visible(mask_secrets(f"{str(error) or type(error).__name__}{f' ({advice})' if advice else ''}"))[:2000]


def _by_cause(objections: Sequence[Objection]) -> list[list[Objection]]:
    """One command that cannot be read is a doubt to every rule on commands."""
    groups: dict[object, list[Objection]] = {}
    for place, each in enumerate(objections):
        cause = tuple((seen.subject.step or seen.where, seen.detail) for seen in each.witnesses)
        groups.setdefault(cause or place, []).append(each)
    return list(groups.values())[:_MOST_OBJECTIONS]


def _cited(alike: Sequence[Objection]) -> str:
    from contractlang.patterns.secrets import mask_secrets

    first, others = alike[0], len(alike) - 1
    more = f" (and {others} more rule{'s' * (others > 1)})" * bool(others)
    details = (each.detail if each.subject.step else str(each) for each in first.witnesses)
    lines = [f"{first.path}:{first.line}: {first.rule}{more}", *list(details)[:_MOST_WITNESSES]]
    masked = (" ".join(mask_secrets(line).split()) for line in lines)
    return "\n  ".join(line[:_MOST_CHARACTERS] + "…" * (len(line) > _MOST_CHARACTERS) for line in masked)


def _told(action: Literal["ask", "deny"], *paragraphs: str) -> Ruling:
    from contractlang.reports.safe_text import visible

    return Ruling(action, visible("\n".join(paragraphs)))
