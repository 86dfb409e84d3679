"""Whether the strong version keeps a checkpoint, a `never retry` or a limit on interventions of the weak one."""

from collections.abc import Sequence

from contractlang.analysis.diff.gaps import WHOLE, Gap, less_caught
from contractlang.analysis.diff.meanings import Meanings
from contractlang.analysis.diff.scopes import Scope, action_scopes, catches_all_of, scopes_text
from contractlang.model.checks import Action, Checkpoint, InterventionLimit, NeverRetry

_FROM_REPLIES = {"checkpoint", "clarification", "unclassified"}


def checkpoint_gaps(strong: Meanings, weak: Meanings, rule: Checkpoint) -> list[Gap]:
    """An approval is used up by any action of its checkpoint, so one checkpoint must cover it all."""
    attempts = [_gate_gaps(strong, other, weak, rule) for other in strong.rules(Checkpoint) if other.name == rule.name]
    return min(attempts, key=len, default=[WHOLE])


def _gate_gaps(strong: Meanings, ours: Checkpoint, weak: Meanings, theirs: Checkpoint) -> list[Gap]:
    gaps = []
    if ours.reply != theirs.reply:
        gaps.append(Gap.either_way("changes what counts as an approval"))
    if ours.once and not theirs.once:
        gaps.append(Gap("lets one approval cover every later action", "asks for an approval before each action"))
    if missed := _missed(strong, ours.action, weak, theirs.action):
        gaps.append(less_caught("guards", scopes_text(missed)))
    elif ours.once and ours.reply and not gaps and strong.action(ours.action) is not weak.action(theirs.action):
        gaps.append(Gap.either_way("changes the first action, and so which reply counts"))
    return gaps


def never_retry_gaps(strong: Meanings, weak: Meanings, rule: NeverRetry) -> list[Gap]:
    attempts = [_missed(strong, other.action, weak, rule.action) for other in strong.rules(NeverRetry)]
    missed = min(attempts, key=len, default=action_scopes(weak, rule.action))
    return [less_caught("guards", scopes_text(missed))] if missed else []


def _missed(strong: Meanings, ours: Action, weak: Meanings, theirs: Action) -> list[Scope]:
    watched = action_scopes(strong, ours)
    return [scope for scope in action_scopes(weak, theirs) if not any(catches_all_of(each, scope) for each in watched)]


def intervention_gaps(strong: Meanings, weak: Meanings, rule: InterventionLimit) -> list[Gap]:
    limits, kinds = strong.rules(InterventionLimit), counted_kinds(rule)
    if not limits:
        return [WHOLE]
    forbidden = {kind for limit in limits if limit.most == 0 for kind in counted_kinds(limit)}
    if (most := _most(limits, kinds - forbidden)) is None or most > rule.most:
        # Where other kinds are named, a message that could be one of them goes without saying.
        named = ", ".join(f"`{kind}`" for kind in sorted(kinds - forbidden - {"unclassified"}) or ["unclassified"])
        return [Gap(f"allows more interventions: {named}", f"allows fewer interventions: {named}")]
    if strong.consents() is not weak.consents() and kinds & _FROM_REPLIES and not kinds >= _FROM_REPLIES:
        return [Gap.either_way("counts other replies, since a checkpoint with `by reply` changed")]
    return []


def counted_kinds(rule: InterventionLimit) -> frozenset[str]:
    """A message of no known kind keeps a limit from holding as any other does, unless chat is allowed."""
    return frozenset(rule.kinds).union(["unclassified"] if rule.kinds and not rule.chat_is_allowed else [])


def _most(limits: Sequence[InterventionLimit], kinds: frozenset[str]) -> int | None:
    """How many interventions of these kinds the limits let through together. `None`: there is no bound."""
    if not kinds:
        return 0
    kind = min(kinds)
    bounds = ((limit.most, _most(limits, kinds - counted_kinds(limit))) for limit in _on(limits, kind))
    return min((most + rest for most, rest in bounds if rest is not None), default=None)


def _on(limits: Sequence[InterventionLimit], kind: str) -> list[InterventionLimit]:
    return [limit for limit in dict.fromkeys(limits) if kind in counted_kinds(limit)]
