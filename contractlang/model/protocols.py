"""What the pure layers ask of the world. `engine` supplies the answers."""

from collections.abc import Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Protocol

from contractlang.model.checks import Rubric
from contractlang.model.events import Transcript
from contractlang.model.observations import Change, File, InvalidHandoff, Reading, Request, RunFacts, Side, Witness
from contractlang.model.tuples import NamedTuple
from contractlang.model.values import Unknown

if TYPE_CHECKING:
    from contractlang.model.records import GitState, Handoff, Leftover


class Sources(Protocol):
    """Contracts, policies and schemas by path."""

    def read(self, path: str) -> str:
        """The file's text. Raises `ContractError`."""

    def library(self) -> Sequence[str]:
        """The paths of the standard library, such as `std/shell`."""


class Evidence(Protocol):
    """One run. Whatever it did not record is `Unknown`; input that cannot be read raises `ContractError`."""

    def facts(self) -> RunFacts: ...

    def transcript(self) -> Transcript | Unknown: ...

    def handoff(self) -> "Handoff | InvalidHandoff | None": ...

    def handoff_in(self, message: str) -> "Handoff | InvalidHandoff | None": ...

    def has_starting_state(self) -> bool: ...

    def read(self, request: Request, side: Side) -> Reading: ...

    def files(self, glob: str, side: Side) -> list[File] | Unknown: ...

    def changes(self) -> list[Change] | Unknown:
        """Every changed file that counts, new git-ignored ones included."""

    def fringe_changes(self, globs: Sequence[str], for_allow: bool) -> list[Change]:
        """What a rule with these globs sees beyond `changes`. A `PartialList` if some are uncertain."""

    def unshown_changes(self, path: str, tables: Sequence[Request]) -> list[str] | Unknown:
        """What changed in a file, other than what these tables read from it show. Each is a short phrase."""

    def tampering(self) -> list[Witness] | Unknown | None:
        """Changes to the contract's own files and hook settings; `None` without states to compare."""

    def own_paths(self) -> Sequence[str]:
        """Where the contract and the files that it uses lie in the workspace."""

    def git(self, side: Side) -> "GitState | Unknown": ...

    def may_hold(self, path: str) -> bool:
        """False if a quick look shows that the workspace has no such file or folder."""

    def files_behind(self, path: str) -> list[str]:
        """Where a path of the workspace leads in either state, if there is a link on its way."""

    def hosts_behind(self, source: str, folder: str) -> list[str] | None:
        """The hosts of a remote or a registry, by the settings of this folder of the workspace, if they tell."""

    def leftovers(self) -> "list[Leftover] | Unknown": ...

    def observed(self) -> list[str]:
        """What the run gives sight of, apart from tables: "workspace", "transcript" and so on."""


class Score(NamedTuple):
    """A judge's answer, from 0 to 1, with a witness for each deduction."""

    value: Decimal
    judge: str
    deductions: tuple[Witness, ...] = ()


class Judge(Protocol):
    def score(self, rubric: Rubric, text: str, background: str | None) -> Score | Unknown: ...
