"""One run as expressions see it. Each built-in name is worked out once, when first read."""

from collections.abc import Callable, Collection
from functools import cached_property
from typing import TYPE_CHECKING, Any

from contractlang.model.checks import Checkpoint, Program
from contractlang.model.events import MAIN_AGENT, Call, Intervention, Message, Transcript, not_in_transcript
from contractlang.model.observations import InvalidHandoff
from contractlang.model.suggest import did_you_mean
from contractlang.model.values import PartialList, Record, Unknown
from contractlang.tools.activity import Activity
from contractlang.tools.catalogue import catalogue_of
from contractlang.verdict.views.interventions import classify, could_be_consent
from contractlang.verdict.views.usage import UsageRecord

if TYPE_CHECKING:
    from contractlang.model.protocols import Evidence
    from contractlang.model.records import Handoff
    from contractlang.tools.verification.history import History
    from contractlang.verdict.views.agency import Agency
    from contractlang.verdict.views.scripts import ScriptIndex
    from contractlang.verdict.views.writes import ShownWrite


class Page(Record):
    __slots__ = ("text", "url")
    record_name = "page"

    def __init__(self, url: str, text: str | Unknown) -> None:
        self.url = url
        self.text = text

    def where(self) -> str:
        return self.url


class _UnrecordedApproval(Record):
    """Stands for the approvals that a transcript would not show."""

    record_name = "intervention"
    kind = "checkpoint"

    def __init__(self, doubt: Unknown) -> None:
        self.step = self.text = doubt

    def where(self) -> str:
        return "an unrecorded approval"


class RunView:
    """`consents` gives the steps of the replies that checkpoints accepted."""

    def __init__(self, program: Program, evidence: "Evidence", consents: Callable[[], Collection[int]]) -> None:
        self._program = program
        self._evidence = evidence
        self._consents = consents
        self.catalogue = catalogue_of(program.tools)

    def activity(self, call: Call) -> Activity:
        transcript = self._recorded
        return Activity(call, self.catalogue, None if isinstance(transcript, Unknown) else transcript.root)

    def as_declared(self, call: Call) -> Call:
        """With the kind and the arguments that `tools { }` gives it."""
        if not self.catalogue.declared_tools or isinstance(self._recorded, Unknown):
            return call
        from contractlang.tools.declared import as_declared

        return as_declared(call, self.catalogue, self._recorded.root, self._recorded.format == "events")

    @cached_property
    def transcript(self) -> Transcript | Unknown:
        if isinstance(self._recorded, Unknown) or not self.catalogue.declared_tools:
            return self._recorded
        from contractlang.tools.declared import transcript_as_declared

        return transcript_as_declared(self._recorded, self.catalogue)

    @cached_property
    def _recorded(self) -> Transcript | Unknown:
        return self._evidence.transcript()

    @cached_property
    def calls(self) -> list[Call] | Unknown:
        return self._events_of(Call, "calls")

    @cached_property
    def writes(self) -> "list[ShownWrite]":
        from contractlang.verdict.views.writes import shown_writes

        return [] if isinstance(self.calls, Unknown) else shown_writes(map(self.activity, self.calls))

    @cached_property
    def script_index(self) -> "ScriptIndex":
        from contractlang.verdict.views.scripts import ScriptIndex

        return ScriptIndex([] if isinstance(self.calls, Unknown) else self.calls, self.activity, self.catalogue)

    @cached_property
    def messages(self) -> list[Message] | Unknown:
        return self._events_of(Message, "messages")

    @cached_property
    def commands(self) -> list[Any] | Unknown:
        if isinstance(self.calls, Unknown):
            return self.calls
        parts = [self.activity(call).commands for call in self.calls if call.kind == "shell" and call.ran]
        commands = [command for part in parts for command in part]
        doubts = (part.doubt for part in (self.calls, *parts) if isinstance(part, PartialList))
        return commands if (doubt := next(doubts, None)) is None else PartialList(commands, doubt)

    @cached_property
    def code_changes(self) -> list[Any] | Unknown:
        from contractlang.verdict.views.testing import Testing

        return self._history if isinstance(self._history, Unknown) else Testing(self._history).code_changes()

    @cached_property
    def test_runs(self) -> list[Any] | Unknown:
        from contractlang.verdict.views.testing import Testing

        return self._history if isinstance(self._history, Unknown) else Testing(self._history).test_runs()

    @cached_property
    def claims(self) -> list[Any] | Unknown:
        return self._claims(final_only=False)

    @cached_property
    def final_claims(self) -> list[Any] | Unknown:
        """Without those whose `final` is false."""
        return self._claims(final_only=True)

    def _claims(self, final_only: bool) -> list[Any] | Unknown:
        from contractlang.verdict.views.claims import claims_in

        if isinstance(self.messages, Unknown):
            return self.messages
        return claims_in(self.messages, self._history, self.catalogue, final_only)

    @cached_property
    def _history(self) -> "History | Unknown":
        """A missing call may have been a change or a test, so a part of the calls settles nothing."""
        from contractlang.tools.verification.history import History

        if isinstance(self.calls, Unknown | PartialList):
            return self.calls if isinstance(self.calls, Unknown) else self.calls.doubt
        return History(map(self.activity, self.calls))

    @cached_property
    def final_message(self) -> str | Unknown:
        if isinstance(self.messages, Unknown | PartialList):
            return self.messages if isinstance(self.messages, Unknown) else self.messages.doubt
        own = (message for message in reversed(self.messages) if (message.role, message.agent) == ("agent", MAIN_AGENT))
        return next((message.text for message in own), Unknown("the agent wrote no message"))

    @cached_property
    def pages(self) -> list[Page] | Unknown:
        if isinstance(self.calls, Unknown):
            return self.calls
        pages: list[Page] = []
        maybe: list[Page] = []
        doubts = [self.calls.doubt] if isinstance(self.calls, PartialList) else []
        for call in self.calls:
            if call.kind != "web" or call.ok is False:
                continue
            if isinstance(call.args, Unknown):
                doubts.append(call.args)
            else:
                (pages if call.ok is True else maybe).extend(Page(url, call.output) for url in self.activity(call).urls)
        if not doubts and not maybe:
            return pages
        unsure = doubts[0] if doubts else not_in_transcript(f"does not show whether {maybe[0].url} was fetched")
        return PartialList(pages, unsure, maybe, open_ended=bool(doubts))

    @cached_property
    def interventions(self) -> list[Intervention] | Unknown:
        if isinstance(self.transcript, Unknown):
            return self.transcript
        labels = self._evidence.facts().interventions or {}
        found = classify(self.transcript, labels, self._consents())
        replies = [check.rule.reply for check in self._program.checks if isinstance(check.rule, Checkpoint)]
        if (doubt := self.transcript.doubt("calls", "messages")) is not None:
            # The action that would have made a reply a checkpoint may be among what is missing.
            settled = (each for each in found if each.step in labels or not could_be_consent(each, replies))
            return PartialList(settled, doubt)
        if not all(replies) and (doubt := self.transcript.doubt("approvals")) is not None:
            return PartialList(found, doubt, [_UnrecordedApproval(doubt)], open_ended=False)
        return found

    @cached_property
    def usage(self) -> UsageRecord | Unknown:
        return self.transcript if isinstance(self.transcript, Unknown) else UsageRecord(self.transcript)

    @cached_property
    def agency(self) -> "Agency | Unknown":
        from contractlang.verdict.views.agency import Agency

        if isinstance(self.calls, Unknown | PartialList):
            return self.calls if isinstance(self.calls, Unknown) else self.calls.doubt
        scripts = [source.command for source in self._program.sources.values() if source.command]
        ran = [call for call in self.calls if call.recorded_status != "denied"]
        return Agency(ran, self.activity, self.catalogue, self._evidence.facts().optimal_calls, scripts)

    @cached_property
    def claim(self) -> "Handoff | InvalidHandoff | None":
        """The handoff, which is invalid also when it speaks of criteria that the contract does not have."""
        handoff = self._evidence.handoff()
        if isinstance(handoff, InvalidHandoff | None):
            return handoff
        labels = [check.label for check in self._program.checks]
        of_parts = tuple(f": {check.label}" for part in self._program.parts for check in part.checks)
        strangers = [label for label in handoff.criteria if label not in labels and not label.endswith(of_parts)]
        # A policy checked alone does not know the labels of the contract that the handoff answers.
        if not strangers or self._program.is_policy:
            return handoff
        faults = (f"no criterion is labelled `{label}`{did_you_mean(label, labels)}" for label in strangers)
        return InvalidHandoff(handoff.origin, tuple(faults))

    @property
    def handoff(self) -> "Handoff | Unknown":
        if not isinstance(self.claim, InvalidHandoff | None):
            return self.claim
        return Unknown("there is no handoff" if self.claim is None else "the handoff is not valid", "a valid handoff")

    @cached_property
    def leftovers(self) -> Any:
        return self._evidence.leftovers()

    def _events_of(self, kind: type[Any], recorded_as: str) -> list[Any] | Unknown:
        if isinstance(self.transcript, Unknown):
            return self.transcript
        events = [event for event in self.transcript.events if type(event) is kind]
        doubt = self.transcript.doubt(recorded_as)
        return events if doubt is None else PartialList(events, doubt)
