"""What a job inherits from the runs that it follows."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path

from contractlang.engine.checks.opening import Parts, open_run
from contractlang.engine.checks.run_evidence import RunEvidence
from contractlang.engine.jobs.choosing import HOW_TO_START
from contractlang.model.errors import ContractError
from contractlang.model.observations import Inherited, InvalidHandoff
from contractlang.patterns.secrets import mask_secrets
from contractlang.recording.store.jobs import current_job
from contractlang.verdict.parts.handoffs import left_by_subagents
from contractlang.verdict.rules.open_items import OpenItems, left_open


def open_items_of(runs: Iterable[Path], tell: Callable[[str], None]) -> Inherited:
    items = (each for path in runs for each in _open_items(_run_at(path), tell).items())
    return [*{mask_secrets(item): mask_secrets(author) for item, author in items}.items()]


def _run_at(path: Path) -> Path:
    """A contract stands for its latest job."""
    if path.suffix != ".contract":
        return path
    if (job := current_job(path)) is None:
        raise ContractError(f"{path}: has had no job to follow", help=HOW_TO_START)
    return job.folder


def _open_items(path: Path, tell: Callable[[str], None]) -> OpenItems:
    with ExitStack() as cleanup:
        run = open_run(path, Parts(), False, cleanup)
        evidence = RunEvidence(run, (), {}, with_outputs=True)
        handoff, of_subagents = evidence.handoff(), left_by_subagents(evidence)
    if isinstance(handoff, InvalidHandoff):
        message = f"{path}: its open items cannot be read, since its handoff is not valid: {handoff.faults[0]}"
        raise ContractError(mask_secrets(message), help="mend the handoff, and check that run again")
    if handoff is None:
        tell(f"warning: {path} has no handoff, so it names no open items of its own")
    name = f"the run `{path}`"
    inherited = {item: f"{author} in {name}" for item, author in of_subagents.items()} | dict(run.facts.inherited)
    return left_open(handoff, name, inherited)
