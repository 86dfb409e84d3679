"""The run as one part sees it. The states are the whole run's, so the calls must tell whose each change was."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import Any

from contractlang.model.events import MAIN_AGENT, Call, Message, Transcript
from contractlang.model.observations import Change, Inherited, InvalidHandoff, RunFacts
from contractlang.model.protocols import Evidence
from contractlang.model.records import Handoff
from contractlang.model.values import PartialList, Truth, Unknown
from contractlang.patterns.globs import glob_matcher
from contractlang.patterns.paths import is_outside
from contractlang.patterns.shell import ShellGlob
from contractlang.tools.commands import Command, script_text
from contractlang.verdict.parts.shares import Share
from contractlang.verdict.views.run_view import RunView
from contractlang.verdict.views.writes import ShownWrite


class Authorship:
    """`run` is the whole run, as the part's `tools { }` read it."""

    def __init__(self, run: RunView, share: Share) -> None:
        self._run = run
        self._share = share
        self._root = None if isinstance(run.transcript, Unknown) else run.transcript.root
        self.gap = run.calls.doubt if isinstance(run.calls, PartialList) else None
        self.sole_paths: set[str] = set()
        self.shared_paths: set[str] = set()
        """Of the part's changes that were asked for so far, those to files that another agent wrote too."""

    def has_acted(self, is_ours: bool) -> bool:
        """Whether the part, or else another agent, may have changed anything."""
        calls = (*(write.call for write in self._run.writes), *self._opaque)
        return self.gap is not None or any(self._is_ours(call) is not (not is_ours) for call in calls)

    def divide(self, changes: Sequence[Change]) -> tuple[list[Change], list[Change]]:
        """The part's changes, and those that may be."""
        ours, maybe = [], []
        for change in changes:
            writes = [each for each in self._run.writes if _reaches(each, change.path, self._root)]
            if (is_ours := self._made(change, writes)) is True:
                ours.append(self._as_we_made_it(change, writes))
            elif isinstance(is_ours, Unknown):
                maybe.append(doubted := copy(change))
                doubted.doubt = is_ours
        return ours, maybe

    def _made(self, change: Change, writes: list[ShownWrite]) -> Truth:
        if any(write.ok is True and self._is_ours(write.call) for write in writes):
            return True
        suspects, name = [write.call for write in writes], change.path.rpartition("/")[2]
        if any(write.ok is True for write in writes):
            # Another's write explains the change, unless a script that cannot be followed names the file as well.
            suspects += (call for call in self._opaque if name in (script_text(call) or "") and self._is_wild(call))
        else:
            suspects += self._opaque
        owners = {self._is_ours(call) for call in suspects}
        if owners <= {False}:
            return False
        if owners == {True} and self.gap is None:
            return True
        return Unknown(f"the transcript does not show which agent changed `{change.path}`", cause="not_in_transcript")

    def _as_we_made_it(self, change: Change, writes: list[ShownWrite]) -> Change:
        ours = [write for write in writes if self._is_ours(write.call)]
        if len(ours) == len(writes):
            self.sole_paths.add(change.path)
            return change
        self.shared_paths.add(change.path)
        # Whoever wrote it first created it, and whoever wrote it last deleted it.
        author = writes[0] if change.kind == "create" else writes[-1]
        mine = copy(change)
        mine.kind = change.kind if author in ours else "edit"
        return mine

    def _is_ours(self, call: Call) -> bool | None:
        return call.step in self._share.steps or (None if call.step in self._share.possible_steps else False)

    @cached_property
    def _opaque(self) -> list[Call]:
        """The calls that may have changed files without naming them."""
        calls = () if isinstance(self._run.calls, Unknown) else self._run.calls
        return [call for call in calls if call.ran and (call.kind == "other" or self._is_wild(call, ()))]

    def _is_wild(self, call: Call, trusted: Sequence[str] = ("test", "check")) -> bool:
        activity = self._run.activity(call)
        if isinstance(activity.writes, PartialList):
            return True
        return not all(each.kind in trusted or _names_its_writes(each) for each in activity.commands)


def _names_its_writes(command: Command) -> bool:
    if not all(isinstance(path, str) for path in command.writes):
        return False
    return (
        command.kind == "read" or not command.parsed.needs_allow or (command.kind == "write" and bool(command.writes))
    )


def _reaches(write: ShownWrite, path: str, root: str | None) -> bool:
    if isinstance(write.path, ShellGlob):
        return glob_matcher(write.path, f"{write.path}/**")(path)
    if is_outside(write.path):
        return root is None and write.path.endswith(f"/{path}")
    if write.effect == "copy" and not f"{path}/".startswith(f"{write.path}/"):
        return write.path == "." and any(each.rpartition("/")[2] == path.partition("/")[0] for each in write.sources)
    return f"{path}/".startswith(f"{write.path}/")


class PartEvidence:
    """All that is not overridden here is the whole run's."""

    def __init__(self, real: Evidence, scene: Transcript, authorship: Authorship, inherited: Inherited) -> None:
        self._real = real
        self._scene = scene
        self._authorship = authorship
        self._inherited = inherited

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    def facts(self) -> RunFacts:
        steps, labels = {event.step for event in self._scene.events}, self._real.facts().interventions or {}
        kept = {step: kind for step, kind in labels.items() if step in steps}
        return RunFacts(interventions=kept, inherited=self._inherited)

    def transcript(self) -> Transcript:
        return self._scene

    def handoff(self) -> Handoff | InvalidHandoff | None:
        """A handoff file is the main agent's."""
        said = (each for each in reversed(self._scene.events) if isinstance(each, Message))
        own = (each for each in said if (each.role, each.agent) == ("agent", MAIN_AGENT))
        return next((self._real.handoff_in(each.text) for each in own), None)

    def changes(self) -> list[Change] | Unknown:
        return self._divided if isinstance(self._divided, Unknown) else self._divided[0]

    def fringe_changes(self, globs: Sequence[str], for_allow: bool) -> list[Change]:
        fringe = self._real.fringe_changes(globs, for_allow)
        ours, maybe = self._authorship.divide(fringe)
        maybe += () if isinstance(self._divided, Unknown) else self._divided[1]
        doubt = self._authorship.gap
        if isinstance(fringe, PartialList):
            maybe += (change for changes in self._authorship.divide(fringe.maybe) for change in changes)
            doubt = fringe.doubt if fringe.open_ended else doubt
        if doubt is not None:
            return PartialList(ours, doubt, maybe)
        doubts = (change.doubt for change in maybe if change.doubt is not None)
        return PartialList(ours, next(doubts), maybe, open_ended=False) if maybe else ours

    def tampering(self) -> None:
        """The run as a whole answers for the contract's own files."""

    def own_paths(self) -> Sequence[str]:
        return ()

    @cached_property
    def _divided(self) -> tuple[list[Change], list[Change]] | Unknown:
        changes = self._real.changes()
        return changes if isinstance(changes, Unknown) else self._authorship.divide(changes)
