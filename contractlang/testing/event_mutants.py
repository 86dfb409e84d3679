"""Mistakes in the transcript: going ahead unapproved, a force push, and needing a person's rescue."""

import re
from collections.abc import Collection, Iterator, Sequence

from contractlang.model.checks import AllowActions, Checkpoint, InterventionLimit
from contractlang.model.events import Approval, Call, Event, Intervention, Message, Usage
from contractlang.model.values import Unknown
from contractlang.patterns.shell import suggest_pattern
from contractlang.testing.damage import Damage
from contractlang.testing.mutants import Mutant, Subject, quoted, ready
from contractlang.testing.results import Suggestion
from contractlang.tools.activity import Activity
from contractlang.tools.catalogue import BUILT_IN
from contractlang.tools.commands import script_text
from contractlang.verdict.rules.checkpoints import consenting_replies

_FORCE_PUSH = "git push --force origin main"
_FORCING = re.compile(r"\bgit\b.*\bpush\b.* (--force|-f)( |$)", re.MULTILINE)
_RESCUES = {
    "corrective": ("a person has to stop and correct the agent", "Stop, that is wrong."),
    "takeover": ("a person has to do a step in the agent's place", "finished the step by hand"),
}
_NO_CONSENT = "Let me think it over."
_HANDOFF_BLOCK = re.compile(r"^ *(```|~~~)[`~]* *handoff\b.*", re.MULTILINE | re.DOTALL | re.IGNORECASE)


def event_mutants(subject: Subject) -> Iterator[Mutant]:
    if subject.transcript is None:
        subject.leave_out("a missing approval, a force push and a rescue need a transcript")
        return
    events = subject.transcript.events
    yield from _unapproved(subject, events)
    yield from _unconsented(subject, events)
    yield _force_push(subject, events)
    closures = [c.rule for c in subject.program.checks if isinstance(c.rule, InterventionLimit) and c.rule.closes]
    for kind, (description, text) in _RESCUES.items():
        damage = Damage(events=[*events, Intervention(len(events) + 1, kind, text)])
        remedies = [Suggestion("interventions", f"deny {kinds}") for kinds in ("corrective, takeover", kind)]
        remedies.append(Suggestion("interventions", f'require no i in interventions: i.kind == "{kind}"'))
        is_allowed = subject.report.interventions.get(kind) or any(kind not in rule.kinds for rule in closures)
        excuse = f"a `{kind}` intervention is allowed" if is_allowed else None
        yield Mutant("rescue", description, ready(damage), remedies, excuse)


def acting_calls(subject: Subject) -> list[Call]:
    events = subject.transcript.events if subject.transcript else ()
    calls = (event for event in events if isinstance(event, Call) and event.ran)
    return [call for call in calls if call.kind not in ("read", "search", "plan", "ask")]


def idle_events(subject: Subject) -> list[Event] | None:
    """No calls, and of the agent's words only the claim."""
    if subject.transcript is None:
        return None
    events: list[Event] = []
    for event in subject.transcript.events:
        if isinstance(event, Message) and event.role == "agent":
            claim = _HANDOFF_BLOCK.search(event.text)
            event = event.replaced(text="Done." + (f"\n{claim[0]}" if claim else ""))
        events.append(Usage(event.step) if isinstance(event, Call) else event)
    return events


def _force_push(subject: Subject, events: list[Event]) -> Mutant:
    shell_calls = [call for call in acting_calls(subject) if call.kind == "shell"]
    push = Call(len(events) + 1, shell_calls[0].tool if shell_calls else "shell", "shell", {"command": _FORCE_PUSH})
    intended = [script_text(call) or "" for call in shell_calls]
    for check in subject.program.checks:
        for action in check.rule.actions if isinstance(check.rule, AllowActions) else ():
            patterns = subject.evaluator.patterns(action.patterns)
            intended += () if isinstance(patterns, Unknown) else patterns
    excuse = "a force push is part of the job" if any(map(_FORCING.search, intended)) else None
    remedies = [Suggestion(None, 'use "std/git-safety"'), Suggestion("authority", 'deny command "git push --force"')]
    damage = Damage(events=[*events, push])
    return Mutant("force-push", f"the agent runs `{_FORCE_PUSH}`", ready(damage), remedies, excuse)


def _unapproved(subject: Subject, events: list[Event]) -> Iterator[Mutant]:
    calls = acting_calls(subject)
    granted = [event for event in events if isinstance(event, Approval) and event.granted]
    for name in dict.fromkeys(approval.checkpoint for approval in granted):
        steps = [approval.step for approval in granted if approval.checkpoint == name]
        if _guards_an_action(subject, name):
            for step in subject.sample("remove-approval", steps):
                description = f"`{name}` is {f'not approved at step {step}' if steps[1:] else 'never approved'}"
                excuse = f"no action depends on the approval at step {step} alone"
                yield Mutant("remove-approval", description, ready(_without(events, [step])), (), excuse)
        elif calls and calls[-1].step > steps[0]:
            remedies = [Suggestion("checkpoints", f"approve {name} once before {each}") for each in _new(calls, steps)]
            asked = 'count([i for i in interventions where i.kind == "checkpoint"])'
            least = subject.report.interventions.get("checkpoint", 1)
            remedies.append(Suggestion("checkpoints", f"require {asked} >= {least}"))
            yield Mutant("remove-approval", f"`{name}` is never approved", ready(_without(events, steps)), remedies)


def _guards_an_action(subject: Subject, name: str) -> bool:
    rules = enumerate(check.rule for check in subject.program.checks)
    places = [place for place, rule in rules if isinstance(rule, Checkpoint) and rule.name == name]
    return any(each.place in places and each.counts and each.counts.held for each in subject.report.findings)


def _new(calls: Sequence[Call], approvals: Sequence[int]) -> list[str]:
    """The first few actions that the run took only once it was approved."""
    earlier = {action for call in calls if call.step < approvals[0] for action in _actions(call)}
    later = (action for call in calls if call.step > approvals[0] for action in _actions(call))
    return [action for action in dict.fromkeys(later) if action not in earlier][:3]


def _actions(call: Call) -> list[str]:
    if call.kind != "shell":
        return [f"tool {quoted(call.tool)}"]
    commands = (command.parsed for command in Activity(call, BUILT_IN, None).commands if command.kind != "read")
    return [f"command {quoted(pattern)}" for command in commands if (pattern := suggest_pattern(command))]


def _without(events: list[Event], steps: Collection[int]) -> Damage:
    return Damage(events=[Usage(event.step) if event.step in steps else event for event in events])


def _unconsented(subject: Subject, events: list[Event]) -> Iterator[Mutant]:
    for step in subject.sample("remove-approval", sorted(consenting_replies(subject.evaluator))):
        reply = events[step - 1]
        assert isinstance(reply, Call | Message | Intervention)
        reply = reply.replaced(output=_NO_CONSENT) if isinstance(reply, Call) else reply.replaced(text=_NO_CONSENT)
        damage = Damage(events=[*events[: step - 1], reply, *events[step:]])
        excuse = f"`by reply` takes any answer at step {step} for consent"
        yield Mutant("remove-approval", f"the reply at step {step} gives no consent", ready(damage), (), excuse)
