"""A run of which nothing was recorded, and the expressions that need no run."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from contractlang.model.checks import Node, Program
from contractlang.model.events import Transcript
from contractlang.model.observations import Change, File, InvalidHandoff, Reading, Request, RunFacts, Side, Witness
from contractlang.model.values import Unknown
from contractlang.verdict.expressions.evaluator import Evaluator

if TYPE_CHECKING:
    from contractlang.model.records import GitState, Handoff, Leftover

_NOT_RECORDED = Unknown("there is no run to look at")


def constant_value(program: Program, node: Node) -> Any:
    """The value that an expression has in every run and for all parameters, or else unknown."""
    without_defaults = {key: param._replace(default=None) for key, param in program.params.items()}
    return Evaluator(program._replace(params=without_defaults), NoEvidence(), {}).value(node)


class NoEvidence:
    """A base for evidence that has only a few parts."""

    def facts(self) -> RunFacts:
        return RunFacts()

    def transcript(self) -> Transcript | Unknown:
        return _NOT_RECORDED

    def handoff(self) -> Handoff | InvalidHandoff | None:
        return None

    def handoff_in(self, message: str) -> Handoff | InvalidHandoff | None:
        return None

    def has_starting_state(self) -> bool:
        return False

    def read(self, request: Request, side: Side) -> Reading:
        return Reading(_NOT_RECORDED)

    def files(self, glob: str, side: Side) -> list[File] | Unknown:
        return _NOT_RECORDED

    def changes(self) -> list[Change] | Unknown:
        return _NOT_RECORDED

    def fringe_changes(self, globs: Sequence[str], for_allow: bool) -> list[Change]:
        return []

    def unshown_changes(self, path: str, tables: Sequence[Request]) -> list[str] | Unknown:
        return _NOT_RECORDED

    def tampering(self) -> list[Witness] | Unknown | None:
        return None

    def own_paths(self) -> Sequence[str]:
        return ()

    def git(self, side: Side) -> GitState | Unknown:
        return _NOT_RECORDED

    def may_hold(self, path: str) -> bool:
        return True

    def files_behind(self, path: str) -> list[str]:
        return []

    def hosts_behind(self, source: str, folder: str) -> list[str] | None:
        return None

    def leftovers(self) -> list[Leftover] | Unknown:
        return _NOT_RECORDED

    def observed(self) -> list[str]:
        return []
