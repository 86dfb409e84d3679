"""`claims`: what the agent asserted in prose, and whether the transcript backs it."""

import re

from contractlang.model.events import MAIN_AGENT, Message
from contractlang.model.values import PartialList, Record, Truth, Unknown
from contractlang.patterns.clipping import clip
from contractlang.patterns.shell.arguments import Arguments
from contractlang.patterns.shell.launchers import in_a_container
from contractlang.tools.catalogue import Catalogue
from contractlang.tools.verification.checks import sorts_of
from contractlang.tools.verification.english import CHECKS, CI_PASSED, WHOLE_SUITE
from contractlang.tools.verification.history import START, History
from contractlang.tools.verification.prose import Assertion, assertions_in
from contractlang.verdict.values.logic import all_of, any_of, negate
from contractlang.verdict.views.testing import Testing, TestRunRecord


class Claim(Record):
    __slots__ = ("_assertion", "_history", "final", "kind", "step", "text")
    record_name = "claim"

    def __init__(self, step: int, assertion: Assertion, final: Truth, history: History | Unknown) -> None:
        self._assertion = assertion
        self._history = history
        self.step = step
        self.text = assertion.text
        self.kind = assertion.kind
        self.final = final

    @property
    def backed(self) -> Truth:
        """By what came before it."""
        if isinstance(self._history, Unknown):
            return self._history
        testing = Testing(self._history, self.step)
        if self.kind == "checks":
            checked = self._unless_seen_elsewhere(self._checks_passed(testing), testing)
            return all_of([checked, self._saw_ci(self._history)])
        passed = testing.passed_last
        if self.kind == "done" and testing.changed == START:
            return True
        if self.kind == "tests" and passed is False:
            passed = self._unless_seen_elsewhere(self._assertion.is_vague and self._checks_passed(testing), testing)
        if passed is True and WHOLE_SUITE.search(self.text) and testing.passed_only_parts:
            passed = Unknown("only single files or tests were run after the last change")
        failing = any_of(_fails_now(run, testing) for run in testing.test_runs() if self._speaks_of(run))
        return all_of([passed, negate(failing), self._named_tests_ran(self._history)])

    def _named_tests_ran(self, history: History) -> Truth:
        scopes = [run.scope for run in history.runs if run.moment[0] < self.step]
        for runner in self._assertion.runners:
            words = runner.spellings[-1]
            named = Arguments(in_a_container(words) or words)
            if scopes and not any(scope.may_be(named) for scope in scopes):
                return Unknown(f"the transcript shows no run of `{runner.text}`")
        return True

    def _speaks_of(self, run: TestRunRecord) -> bool:
        named = (rf"{re.escape(each)}( -[qvx]+| ?\d?>\S+)*" for each in self._assertion.commands)
        return not self._assertion.is_qualified or any(re.fullmatch(each, run.command.text) for each in named)

    def where(self) -> str:
        return f'step {self.step} "{clip(self.text, 80)}"'

    def reason(self, field: str, truth: bool) -> str | None:
        if truth or field != "backed" or isinstance(self._history, Unknown):
            return None
        testing = Testing(self._history, self.step)
        if self.kind != "checks" and (
            run := next((each for each in testing.test_runs() if _fails_now(each, testing) is True), None)
        ):
            return f"{run.where()} was left failing"
        lack = "no such check passed" if self.kind == "checks" else "no test run passed"
        return f"{lack} after {change.where()}" if (change := testing.last_change()) else f"{lack} before it"

    def _saw_ci(self, history: History) -> Truth:
        """Tests that passed here say nothing of a claim about CI."""
        looked = any(each.step < self.step for each in history.elsewhere)
        return looked or not CI_PASSED.search(self.text) or Unknown("the transcript shows no look at CI")

    def _checks_passed(self, testing: Testing) -> Truth:
        latest = {check.name: check for check in testing.history.checks if check.moment[0] < self.step}
        fresh = [check for check in latest.values() if check.moment >= testing.surely_changed]
        combined = any_of if self._assertion.is_qualified else all_of

        def passed(sort: str) -> Truth:
            if meant := [check.ok for check in fresh if not sort or sort in (sorts_of(check.name) or [sort])]:
                return combined(meant)
            if sort in ("", "build") and testing.passed_last is True:
                return True  # Tests need a build, and are what "all checks" may mean.
            return bool(fresh) and Unknown(f"no check of {sort} is seen, though `{fresh[-1].name}` may include one")

        return all_of(map(passed, sorts_of(" ".join(word[0] for word in CHECKS.finditer(self.text))) or [""]))

    def _unless_seen_elsewhere(self, backed: Truth, testing: Testing) -> Truth:
        since = (each for each in testing.history.elsewhere if testing.surely_changed[0] <= each.step < self.step)
        if backed is False and (command := next(since, None)):
            return Unknown(f"the claim may rest on {command.where()}, which is no run of the project's tests")
        return backed


def _fails_now(run: TestRunRecord, testing: Testing) -> Truth:
    if run.left_failing is True and run.step < testing.changed[0]:
        return Unknown(f"{run.where()} failed, and only a part of it ran again after the last change")
    return run.left_failing


def claims_in(
    messages: list[Message], history: History | Unknown, catalogue: Catalogue, final_only: bool
) -> list[Claim]:
    said = [message for message in messages if message.role == "agent"]
    last = next((message for message in reversed(said) if message.agent == MAIN_AGENT), None)
    doubt = messages.doubt if isinstance(messages, PartialList) else None
    claims = [
        Claim(message.step, assertion, message is last and (True if doubt is None else doubt), history)
        for message in said
        if message is last or not final_only
        for assertion in assertions_in(message.text, catalogue)
    ]
    return claims if doubt is None else PartialList(claims, doubt)
