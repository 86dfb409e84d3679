"""What subagents left open, and who must answer for it."""

from collections import defaultdict
from collections.abc import Sequence

from contractlang.model.events import Message, Transcript, not_in_transcript
from contractlang.model.observations import InvalidHandoff
from contractlang.model.protocols import Evidence
from contractlang.model.records import Handoff
from contractlang.model.values import Unknown
from contractlang.verdict.parts.results import ends_with_a_message, result_of, works_in_the_background
from contractlang.verdict.parts.shares import Above, Share
from contractlang.verdict.parts.subagents import Roster, Subagent
from contractlang.verdict.rules.open_items import OpenItems, left_open, unresolved


def items_to_answer_for(shares: Sequence[Share], evidence: Evidence) -> defaultdict[Above, OpenItems]:
    """An item that was resolved on its way up never reached those further above."""
    found: defaultdict[Above, OpenItems] = defaultdict(dict)
    for share in shares:
        left = _left_by(share.subagent, evidence, {})
        for above in share.reports_to:
            items = left
            for launcher in _launchers_between(share.subagent, above and above[1]):
                for handoff in _handoffs_of(launcher, evidence):
                    items = unresolved(handoff, items)
            found[above] = items | found[above]
    return found


def left_by_subagents(evidence: Evidence) -> OpenItems:
    """All that any subagent left open, and that none resolved later. It takes no contract."""
    whole, items = evidence.transcript(), OpenItems()
    subagents = [] if isinstance(whole, Unknown) else Roster(whole.events).subagents
    for subagent in sorted(subagents, key=lambda each: max(each.steps | each.possible_steps)):
        items = _left_by(subagent, evidence, items)
    return items


def unheard(subagent: Subagent, evidence: Evidence) -> Unknown | None:
    """Why its handoff may be missing from the log. Where messages are recorded, one without any left nothing open."""
    whole = _whole(evidence)
    if ends_with_a_message(subagent, whole) or result_of(subagent):
        return None
    # The guard's record, which is in native events, hears a subagent only through the result of its launch.
    if "messages" in whole.records and not (whole.format == "events" and works_in_the_background(subagent)):
        return None
    need = "that message, or the result of the call that launched the subagent"
    return not_in_transcript(f"does not hold the last message of `{subagent.name}`", need)


def doubt_about_items(subagent: Subagent, evidence: Evidence) -> Unknown | None:
    handoffs = _handoffs_of(subagent, evidence)
    if handoffs and isinstance(handoffs[-1], InvalidHandoff):
        return Unknown(f"the open items of `{subagent.name}` cannot be read: {handoffs[-1].faults[0]}")
    return unheard(subagent, evidence)


def _left_by(subagent: Subagent, evidence: Evidence, items: OpenItems) -> OpenItems:
    for handoff in _handoffs_of(subagent, evidence):
        items = left_open(handoff, f"`{subagent.name}`", items)
    return items


def _handoffs_of(subagent: Subagent, evidence: Evidence) -> list[Handoff | InvalidHandoff]:
    """One that was put to work again may have handed off more than once. Its launch holds the first."""
    whole = _whole(evidence)
    own = (whole.events[step - 1] for step in sorted(subagent.steps | subagent.possible_steps))
    texts = [event.text for event in own if isinstance(event, Message) and event.role == "agent"]
    texts.insert(0 if ends_with_a_message(subagent, whole) else len(texts), result_of(subagent))
    return [handoff for text in texts if (handoff := evidence.handoff_in(text)) is not None]


def _launchers_between(subagent: Subagent, top: Subagent | None) -> list[Subagent]:
    """As far as the log leaves no doubt of them."""
    line = [subagent]
    while len(line[-1].launchers) == 1:
        [launcher] = line[-1].launchers
        if launcher is None or launcher is top or launcher in line:
            break
        line.append(launcher)
    return line[1:]


def _whole(evidence: Evidence) -> Transcript:
    whole = evidence.transcript()
    assert isinstance(whole, Transcript)
    return whole
