"""What the person did: their replies, and each intervention's kind."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from contractlang.model.errors import ContractError
from contractlang.model.events import MAIN_AGENT, Approval, Call, Event, Intervention, Message, Transcript, Usage
from contractlang.patterns.regexes import compile_regex


def is_from_the_person(event: Event) -> bool:
    """To a subagent, the "user" is its parent."""
    return isinstance(event, Message) and event.role == "user" and event.agent == MAIN_AGENT


def is_answered_question(event: Event) -> bool:
    return isinstance(event, Call) and event.kind == "ask" and event.recorded_status == "ok"


def is_refused_by_the_person(event: Event) -> bool:
    return isinstance(event, Call) and event.recorded_status == "denied" and event.denied_by == "person"


def classify(transcript: Transcript, labels: Mapping[int, str], consents: Collection[int]) -> list[Intervention]:
    """`consents` are the steps of the replies that a `by reply` checkpoint accepted."""
    found = {each.step: each for each in _recognise(transcript.events, consents)}
    for step, kind in labels.items():
        if step not in found:
            event = next((each for each in transcript.events if each.step == step), None)
            if not isinstance(event, Message) or event.role != "user":
                advice = "`contract events` shows the steps, which count from 1 after the header"
                raise ContractError(f"step {step} is labelled `{kind}`, but no person acted at that step", help=advice)
            # The message after an interrupt is part of it, and takes the interrupt's place.
            if (interrupt := found.get(step - 1)) and interrupt.kind == "corrective" and interrupt.text == event.text:
                del found[step - 1]
            found[step] = Intervention(step, kind, event.text)
        found[step] = Intervention(step, kind, found[step].text)
    return sorted(found.values(), key=lambda each: each.step)


def could_be_consent(intervention: Intervention, replies: Iterable[str | None]) -> bool:
    """`replies` are the regexes of `by reply` checkpoints."""
    is_a_reply = intervention.kind in ("clarification", "unclassified")
    return is_a_reply and any(compile_regex(reply).search(intervention.text) for reply in replies if reply)


def _recognise(events: list[Event], consents: Collection[int]) -> Iterator[Intervention]:
    has_opened = False
    interrupt: Intervention | None = None
    previous: Event | None = None
    for place, event in enumerate(events):
        if type(event) is Usage:
            continue
        if type(event) is Message:
            if is_from_the_person(event):
                if interrupt is not None and previous is not None and previous.step == interrupt.step:
                    interrupt.text = event.text
                elif has_opened:
                    yield Intervention(
                        event.step, "checkpoint" if event.step in consents else "unclassified", event.text
                    )
                has_opened = True
        elif type(event) is Call:
            if event.kind == "ask" or event.recorded_status == "denied":
                yield from _from_call(event, events[max(place - 1, 0) : place + 2], consents)
        elif type(event) is Approval:
            decision = "approved" if event.granted else "refused"
            yield Intervention(event.step, "checkpoint", f"{decision} {event.checkpoint}")
        elif type(event) is Intervention:
            yield (copy := Intervention(event.step, event.kind, event.text))
            interrupt = copy if event.kind == "corrective" and not event.text else None
        previous = event


def _from_call(call: Call, neighbours: list[Event], consents: Collection[int]) -> Iterator[Intervention]:
    if is_answered_question(call):
        answer = call.output if isinstance(call.output, str) else ""
        yield Intervention(call.step, "checkpoint" if call.step in consents else "clarification", answer)
    # A refusal at a checkpoint is recorded twice: as that, and as the call that it stopped.
    elif is_refused_by_the_person(call) and all(each.granted for each in neighbours if isinstance(each, Approval)):
        yield Intervention(call.step, "gate", f"refused {call.tool}")
