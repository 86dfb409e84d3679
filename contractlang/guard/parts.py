"""A subagent's call against the files that `delegate` puts it under.

Its budget and checkpoints are worked out from the record, as the check will do it, so no state is stored for it.
"""

import os
from collections.abc import Collection, Iterator

from contractlang.engine.jobs.journal_merge import transcript_of
from contractlang.guard.boundaries import objections_to_writes
from contractlang.guard.context import Context, EvidenceSoFar
from contractlang.guard.objections import Objection
from contractlang.guard.rules import ONE_ACTION_EACH, objection_of, over_budget
from contractlang.model.amendments import waived_labels
from contractlang.model.checks import CallRule, Check, Checkpoint
from contractlang.model.events import EVERYTHING, Approval, Call, Transcript
from contractlang.verdict.expressions.evaluator import Evaluator
from contractlang.verdict.parts.scenes import scene, scene_of_checkpoint
from contractlang.verdict.parts.shares import Share, shares_of
from contractlang.verdict.parts.subagents import Roster
from contractlang.verdict.rules.call_rules import MONITORS
from contractlang.verdict.rules.checkpoints import consenting_replies
from contractlang.verdict.rules.outcomes import Tally
from contractlang.verdict.views.usage import Meter


def objections_of_parts(call: Call, context: Context, number: int, asks_each_time: bool) -> Iterator[Objection]:
    """`number` is that of the call's own entry, if it has one."""
    entries = [entry for entry in context.journal.entries() if entry.number != number]
    whole = transcript_of(entries, context.root).replaced(records=EVERYTHING)
    whole.events.append(call := call.replaced(step=len(whole.events) + 1))
    declared = _evaluator(context, whole).run.transcript
    assert isinstance(declared, Transcript)
    for share in shares_of(context.program, Roster(declared.events)):
        if call.step not in share.steps and call.step not in share.possible_steps:
            continue
        for found in _Part(context, whole, share, asks_each_time).objections(call):
            # An amendment widens only the job's own rules.
            kind = found.kind if share.is_sure or found.checkpoint else "doubt"
            yield found._replace(kind=kind, rule=f"{share.subagent.name}: {found.rule}", amendments=())


class _PartContext(Context):
    """To a part, a file that another agent made was there before it."""

    made: Collection[str] = ()

    def was_there(self, path: str) -> bool:
        return super().was_there(path) or (path not in self.made and os.path.lexists(os.path.join(self.root, path)))


class _Part:
    def __init__(self, context: Context, whole: Transcript, share: Share, asks_each_time: bool) -> None:
        program, waived = context.program.parts[share.part], waived_labels(context.program)
        checks = tuple(each for each in program.checks if not share.subagent.is_excused_from(each.label, waived))
        self._context = _PartContext(*context._replace(program=program._replace(checks=checks)))
        self._whole, self._asks_each_time = whole, asks_each_time
        # Whoever made the coming call, these rules bind it.
        self._share = share._replace(steps=share.steps | {len(whole.events)}, possible_steps=frozenset())
        self._scene = self._so_far(scene(whole, self._share))
        self._evaluator = _evaluator(self._context, self._scene)

    def objections(self, call: Call) -> Iterator[Objection]:
        for check in self._context.program.checks:
            if isinstance(check.rule, Checkpoint):
                yield from self._at_checkpoint(check, check.rule)
            elif isinstance(check.rule, CallRule):
                yield from self._to_the_last_call(check, self._evaluator)
        meter = Meter()
        for event in self._scene.events:
            meter.step(event)
        yield from over_budget(self._evaluator, meter)
        if any(check.section == "effects" for check in self._context.program.checks):
            self._context.made = {write.path for write in self._evaluator.run.writes if write.call.step != call.step}
            yield from objections_to_writes(call, self._context, self._evaluator, with_own_files=False)

    def _at_checkpoint(self, check: Check, rule: Checkpoint) -> Iterator[Objection]:
        reader = _evaluator(self._context, self._whole).under(check.tools)
        *before, call = scene_of_checkpoint(self._whole, self._share, rule, reader).events
        if self._asks_each_time and not rule.once:
            before = [event for event in before if not (isinstance(event, Approval) and event.granted)]
        for approval in ([], [Approval(0, rule.name, True)]):
            seen = self._scene.replaced(events=[*before, *approval, call])
            found = list(self._to_the_last_call(check, _evaluator(self._context, seen)))
            yield from (each._replace(kind="breach", advice=ONE_ACTION_EACH) if approval else each for each in found)
            if not any(each.checkpoint for each in found):
                return

    def _to_the_last_call(self, check: Check, evaluator: Evaluator) -> Iterator[Objection]:
        reader = evaluator.under(check.tools)
        monitor, seen = MONITORS[type(check.rule)](reader, check.rule), reader.run.transcript
        assert isinstance(seen, Transcript)
        for event in seen.events[:-1] if monitor.keeps_state else ():
            monitor.step(event, Tally())
        monitor.step(seen.events[-1], tally := Tally())
        if found := objection_of(check, tally, evaluator):
            yield found

    def _so_far(self, seen: Transcript) -> Transcript:
        """A subagent that was put to work again has a result from before, which is no last word yet."""
        return seen.replaced(events=[event for event in seen.events if event.step <= len(self._whole.events)])


def _evaluator(context: Context, transcript: Transcript) -> Evaluator:
    return Evaluator(context.program, EvidenceSoFar(context, transcript), context.given, consents=consenting_replies)
