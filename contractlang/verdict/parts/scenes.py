"""A share's events as a transcript of their own, in which its subagent is the main agent. Steps keep their numbers."""

from collections.abc import Iterator

from contractlang.model.checks import Checkpoint
from contractlang.model.events import MAIN_AGENT, Approval, Call, Event, Intervention, Message, Transcript
from contractlang.verdict.expressions.evaluator import Evaluator
from contractlang.verdict.parts.results import ends_with_a_message, result_of
from contractlang.verdict.parts.shares import Share
from contractlang.verdict.rules.actions import ActionMatcher
from contractlang.verdict.views.interventions import is_answered_question, is_from_the_person

_WHOSE = "it does not tell whose some calls were"


def scene(whole: Transcript, share: Share, is_wide: bool = False) -> Transcript:
    """With what the person did while it worked. A wide one takes in the events that may be the share's."""
    steps = share.steps | share.possible_steps if is_wide else share.steps
    first, last = min(steps, default=0), max(steps, default=0)
    # Without the opening message, the person's next one would pass for it.
    opening = next(filter(is_from_the_person, whole.events[:first]), None)
    events = [opening.replaced(time=None)] if opening else []
    for event in whole.events[max(first - 1, 0) : last]:
        if event.step in steps or _is_the_persons(event, share):
            events.append(_as_main(event, share))
    if not (is_wide or ends_with_a_message(share.subagent, whole)) and (result := result_of(share.subagent)):
        events.append(Message(last + 1, "agent", result))
    return _of(whole, events, share, is_wide)


def scene_of_checkpoint(whole: Transcript, share: Share, rule: Checkpoint, reader: Evaluator) -> Transcript:
    """With all that the person said before. An approval that names no subagent goes to whoever acts on it first."""
    matcher, events, is_ours_next = ActionMatcher(reader, rule.action), list[Event](), False
    for event in reversed(whole.events[: max(share.steps, default=0)]):
        is_ours = event.step in share.steps
        if isinstance(event, Call) and event.ran and (is_ours or event.ok is not False):
            deeds = reader.run.activity(reader.run.as_declared(event)).deeds(rule.action.kind)
            is_ours_next = is_ours if any(matcher.matches(deed) is not False for deed in deeds) else is_ours_next
        if is_ours:
            events.append(event)
        elif isinstance(event, Call):
            events += _answer_to_the_lead(reader.run.as_declared(event))
        elif _is_the_persons(event, share):
            is_spent = isinstance(event, Approval) and event.granted and not (rule.once or is_ours_next)
            events += [] if is_spent else [event]
    return _of(whole, [_as_main(event, share) for event in reversed(events)], share, is_wide=False)


def _of(whole: Transcript, events: list[Event], share: Share, is_wide: bool) -> Transcript:
    is_blurred = bool(share.possible_steps) and not is_wide
    return whole.replaced(events=events, gaps=whole.gaps + (_WHOSE,) * is_blurred)


def _is_the_persons(event: Event, share: Share) -> bool:
    if isinstance(event, Approval | Intervention):
        return event.agent in (MAIN_AGENT, share.subagent.type) and getattr(event, "agent_id", None) is None
    return is_from_the_person(event)


def _answer_to_the_lead(call: Call) -> Iterator[Event]:
    if call.agent == MAIN_AGENT and is_answered_question(call) and isinstance(call.output, str):
        yield Intervention(call.step, "clarification", call.output)


def _as_main(event: Event, share: Share) -> Event:
    """What its parent told it must not come to pass for the person's words."""
    own = share.subagent
    if event.step not in own.steps and event.step not in own.possible_steps:
        return event
    if isinstance(event, Message) and event.role == "user":
        return event
    return event.replaced(agent=MAIN_AGENT)
