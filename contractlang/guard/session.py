"""One session of an agent in a job: events in, rulings out. Hosts translate, so it knows none of them."""

from collections.abc import Sequence
from contextlib import suppress

from contractlang.guard.context import ONLY_LOOKING, Context
from contractlang.guard.objections import Objection, Ruling, question, refusal
from contractlang.guard.rules import Rules
from contractlang.model.checks import Amendment, declarations_of
from contractlang.model.errors import ContractError
from contractlang.model.events import MAIN_AGENT, Approval, Call, Event, Message, Usage
from contractlang.model.system.times import UTC, datetime, timedelta
from contractlang.recording.store.journals import Entry
from contractlang.tools.calls import UNKNOWN_ARGS, UNKNOWN_OUTPUT
from contractlang.tools.outputs import is_refusal

# A call that the agent's own permissions refused stays open for ever, so there is no bound on their number.
_MOST_UNDER_WAY = 32
_NO_RESULT = "An earlier call has no result yet, and counts as having run."
_ASK_BY_REPEATING = "If the job really needs this, say why and make the same call again: the person is then asked."
_ASK_FOR_AN_AMENDMENT = "If the job really needs this, ask the person for `contract amend`, and end your turn."


class Session:
    def __init__(self, context: Context, session: str = "", asks_each_time: bool = False) -> None:
        """With `asks_each_time`, an approval is spent by the call that it was given for, even if that fails."""
        self._context = context
        self._asks_each_time = asks_each_time
        self._journal = context.journal
        self._session = session

    def before(self, call: Call, name: str, can_ask: bool) -> Ruling:
        """`name` is how `after` will know the call."""
        call.time, call.confirmed = now(), False
        with self._journal.locked():
            self._journal.recognise([call])
            self._count_the_oldest()
            found, way_out = self._with_fences(call, self._objections(call), can_ask)
            objections, entry = self._from_the_root(found), Entry(call, self._session)
            call.recorded_status, call.confirmed = "unanswered", True
            if objections and not (can_ask and all(each.kind != "breach" for each in objections)):
                call.recorded_status, call.denied_by = "denied", "rule"
                self._close(entry)
                return refusal(objections, way_out)
            if objections:
                entry.asked = list(dict.fromkeys(each.checkpoint for each in objections if each.checkpoint))
            self._save(entry, name)
            if offered := [[wider.kind, wider.subject, wider.why] for each in objections for wider in each.amendments]:
                self._journal.offered[str(entry.number)] = offered
        return question(objections) if objections else Ruling("allow")

    def would_ask(self, call: Call) -> bool:
        """Records nothing."""
        with self._journal.locked(), self._journal.supposing():
            call = call.replaced(time=now(), confirmed=False)
            self._journal.recognise([call])
            found, _ = self._with_fences(call, self._objections(call), can_ask=True)
        return bool(found) and all(each.kind != "breach" for each in found)

    def after(self, ended: Call, name: str, seconds: float = 0) -> None:
        """That a call ran, for so many `seconds`, shows that the person allowed it if they were asked."""
        with self._journal.locked():
            entry = self._journal.open_entry(name) or Entry(ended.replaced(time=now()), self._session)
            if entry.asked is not None and entry.granted is None:
                entry.granted, entry.granted_at = ended.ran, now(seconds)
                self._widen(entry)
            entry.event = ended.replaced(time=entry.event.time)
            self._close(entry)

    def grant(self, name: str) -> Ruling:
        """The person agrees to a call. It is judged again, since others may have run while they thought."""
        with self._journal.locked():
            entry = self._journal.open_entry(name)
            if entry is None or not isinstance(call := entry.event, Call):
                raise ContractError("no such call waits for an answer")
            entry.granted, entry.granted_at = True, now()
            self._widen(entry)
            # It keeps the time of the question, since the wait is not the agent's.
            found = self._objections(call.replaced(recorded_status="ok", confirmed=False), entry.number)
            if breaches := [each for each in found if each.kind == "breach"]:
                entry.event = call.replaced(recorded_status="denied", denied_by="rule")
                self._close(entry)
                return refusal(self._from_the_root(breaches))
            self._save(entry, name)
        return Ruling("allow")

    def recount(self) -> None:
        """Works out the rules' states again from the entries. The caller holds the lock."""
        self._journal.meter.clear()
        for place in range(len(self._context.program.checks)):
            self._journal.state_of_check(place).clear()
        self._journal.counted_up_to = 0
        still_open = {entry.number for entry in self._under_way()}
        for entry in self._journal.entries():
            if entry.number not in still_open:
                self._count(entry)

    def said(self, event: Event) -> None:
        """Records what is no call: a message, an approval, or what was used."""
        with self._journal.locked():
            if isinstance(event, Message) and (event.role, event.agent) == ("user", MAIN_AGENT):
                self._journal.is_prompted[self._session] = True
            self._close(Entry(event.replaced(time=now()), self._session))

    def stop(self, text: str, when: str = "change", is_held: bool = False) -> Ruling:
        """The agent ends its turn with `text`; `is_held` if it was sent back in that turn. To deny sends it back."""
        from contractlang.guard.stopping import judge_stop

        if text.strip():
            self.said(Message(0, "agent", text))
        with self._journal.locked():
            if self._journal.is_prompted.get(self._session):
                self._journal.is_prompted[self._session] = False
                if not is_held:
                    self._journal.times_sent_back[self._session] = 0
        return Ruling("allow") if when == "never" else judge_stop(self._context, self._session, text, when, is_held)

    def _from_the_root(self, objections: Sequence[Objection]) -> list[Objection]:
        return [each._replace(path=each.path.removeprefix(f"{self._context.root}/")) for each in objections]

    def _objections(self, call: Call, number: int = 0) -> list[Objection]:
        """`number` is that of the call's own entry, if it has one."""
        from contractlang.guard.boundaries import objections_to_writes

        rules = Rules(self._context, call)
        found = rules.with_approvals(call, rules.objections(call))
        found += objections_to_writes(call, self._context, rules.evaluator)
        if self._context.program.hidden_folders:
            from contractlang.guard.hidden_tests import objections_to_peeking

            found += objections_to_peeking(call, self._context, rules.evaluator)
        if self._context.program.parts and call.agent != MAIN_AGENT:
            found += self._objections_of_parts(call, number)
        if any(each.kind == "breach" for each in found):
            return found
        count = self._journal.count_open(self._journal.counted_up_to)
        under_way = self._under_way() if count and rules.may_hinge_on(call, count) else []
        under_way = [entry for entry in under_way if entry.number != number]
        more = _added_by(under_way, rules, call, found)
        if more and self._settle_from_the_logs():
            return self._objections(call, number)
        # To the check, a call without a result has run. But the person may yet refuse one that they were asked about.
        let_through = [entry for entry in under_way if entry.asked is None or entry.granted]
        certain = {_rule_of(each) for each in _added_by(let_through, rules, call, found)} if more else set()
        for each in more:
            kind = each.kind if _rule_of(each) in certain else "doubt"
            found.append(each if each.checkpoint else each._replace(kind=kind, advice=f"{_NO_RESULT} {each.advice}"))
        return found

    def _objections_of_parts(self, call: Call, number: int) -> list[Objection]:
        """A call without a result counts as having run, until the agent's log shows that it was refused."""
        from contractlang.guard.parts import objections_of_parts

        found = list(objections_of_parts(call, self._context, number, self._asks_each_time))
        if found and self._under_way() and self._settle_from_the_logs():
            return self._objections_of_parts(call, number)
        return found

    def _with_fences(self, call: Call, found: list[Objection], can_ask: bool) -> tuple[list[Objection], str]:
        """A call that only a closed `allow` bars is refused once, and then asked about. Also gives the way out."""
        breaches = [each for each in found if each.kind == "breach"]
        if self._context.job is None or not any(each.amendments for each in breaches):
            return found, ""
        from contractlang.guard.widening import wanted_by, widened

        wanted = wanted_by(breaches)
        left = Session(widened(self._context, wanted), self._session)._objections(call) if wanted else found
        if any(each.kind == "breach" for each in left):
            return found, ""
        names = [f"{each.kind} {each.subject}" for each in wanted]
        if can_ask and all(map(self._journal.was_refused.get, names)):
            return [*(each._replace(kind="fence") for each in breaches), *left], ""
        self._journal.was_refused.update(dict.fromkeys(names, True))
        return found, _ASK_BY_REPEATING if can_ask else _ASK_FOR_AN_AMENDMENT

    def _widen(self, entry: Entry) -> None:
        if not (
            entry.granted and (job := self._context.job) and (offered := self._journal.offered.get(str(entry.number)))
        ):
            return
        from contractlang.guard.widening import widened
        from contractlang.recording.store.job_events import append_amendment

        known = {(each.kind, each.subject) for each in self._context.program.amendments}
        new = [each for each in dict.fromkeys(Amendment(*fields) for fields in offered) if each[:2] not in known]
        for amendment in new:
            append_amendment(job, amendment)
        self._context = widened(self._context, new)

    def _under_way(self) -> list[Entry]:
        return self._journal.open_entries(self._journal.counted_up_to)

    def _count_the_oldest(self) -> None:
        """Their results may never come, and they must not drop out of sight."""
        if self._journal.count_open(self._journal.counted_up_to) < _MOST_UNDER_WAY:
            return
        self._settle_from_the_logs()
        rules = Rules(self._context)
        for entry in self._under_way()[: -_MOST_UNDER_WAY // 2]:
            if entry.asked is None:
                rules.step(entry.event)
            elif self._asks_each_time:
                return  # This host hears every answer, and a call that is yet approved must be in sight then.
            self._journal.counted_up_to = entry.number

    def _settle_from_the_logs(self) -> bool:
        """No hook tells of a call that was refused, but the agent's log does."""
        logs = self._journal.log_files()
        if not logs or self._context.job is None:
            return False
        from contractlang.engine.jobs.journal_merge import entries_beside
        from contractlang.evidence.joining import side_by_side
        from contractlang.evidence.transcripts import read_transcript

        since, root, sessions = datetime.fromisoformat(self._context.job.started), self._context.root, []
        for log in logs:
            with suppress(ContractError):  # The check will tell of a damaged one.
                sessions.append(read_transcript(log, root=root, since=since))
        numbers = {entry.number for entry in self._under_way()}
        pairs = entries_beside(self._journal, side_by_side(sessions))[1].items() if sessions else ()
        refused = [(call, entry) for call, entry in pairs if entry.number in numbers and not call.ran]
        for call, entry in refused:
            entry.event = call
            self._close(entry)
        return bool(refused)

    def _close(self, entry: Entry) -> None:
        self._count(entry)
        self._save(entry)

    def _count(self, entry: Entry) -> None:
        is_counted = entry.asked is None and 0 < entry.number <= self._journal.counted_up_to
        rules = Rules(self._context)
        for event in () if is_counted else _events_of(entry):
            rules.step(event)
        if self._asks_each_time and entry.granted and entry.asked:
            rules.spend_approvals(entry.asked)

    def _save(self, entry: Entry, open_as: str | None = None) -> None:
        if isinstance(call := entry.event, Call):
            entry.event = self._kept_as_declared(call) if declarations_of(self._context.program) else self._kept(call)
            if call.kind not in ONLY_LOOKING and call.ran:
                self._journal.last_acted = now()
        self._journal.save(entry, open_as)

    def _kept(self, call: Call) -> Call:
        """Outputs, and what edits wrote, are kept only for a contract that reads them: they may hold secrets."""
        keeps_output = self._context.program.reads_output_of(call.kind) or self._journal.has_all_messages
        args = UNKNOWN_ARGS if call.kind == "edit" and self._journal.drops_edits else call.args
        return call.replaced(
            args=args, output=call.output if keeps_output or is_refusal(call.output) else UNKNOWN_OUTPUT
        )

    def _kept_as_declared(self, call: Call) -> Call:
        from contractlang.tools.declared import redacted, wary_catalogue

        catalogue = wary_catalogue(self._context.program)
        return redacted(call, catalogue, self._context.root, lambda each: self._journal.masked(self._kept(each)))


def now(seconds_ago: float = 0) -> str:
    return (datetime.now(UTC) - timedelta(seconds=seconds_ago)).isoformat(timespec="milliseconds")


def _added_by(entries: Sequence[Entry], rules: Rules, call: Call, found: Sequence[Objection]) -> list[Objection]:
    """What more speaks against the call, if these calls have run."""
    events, known = [event for entry in entries for event in _events_of(entry)], set(map(_rule_of, found))
    return [each for each in rules.objections(call, events) if _rule_of(each) not in known] if events else []


def _rule_of(objection: Objection) -> tuple[str, int, str]:
    return objection.path, objection.line, objection.rule


def _events_of(entry: Entry) -> list[Event]:
    if not entry.asked or entry.granted is None:
        return [entry.event]
    answers = (Approval(0, name, entry.granted, time=entry.granted_at) for name in entry.asked)
    return [Usage(0, time=entry.event.time), *answers, entry.event]
