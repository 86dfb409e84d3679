"""`contract start`."""

import shlex
import shutil
import sys
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from contractlang.cli.options import SetParams, settings_from
from contractlang.cli.output import emit
from contractlang.model.checks import Program
from contractlang.model.errors import ContractError

if TYPE_CHECKING:
    from contractlang.engine.jobs.starting import Started

Out = Annotated[Path | None, typer.Option("--out", metavar="DIR", help="Record the run there, not in the store.")]
NoExecute = Annotated[bool, typer.Option("--no-execute", help="Run no evidence command. Their results are unknown.")]
TaskText = Annotated[
    str | None,
    typer.Option("--task", metavar="TEXT", help="The job, in words. `-` reads standard input."),
]
Only = Annotated[list[str] | None, typer.Option("--only", metavar="GLOB", help="The files that the task may change.")]
Done = Annotated[
    list[str] | None, typer.Option("--done", metavar="COMMAND", help="What must succeed once the task is done.")
]
Follows = Annotated[
    list[Path] | None,
    typer.Option("--from", metavar="RUN", help="Inherit the open items of that run, or of that contract's last job."),
]


def command(
    file: Annotated[str | None, typer.Argument(metavar="[FILE]", help="A contract, or a policy for the task.")] = None,
    task: TaskText = None,
    only: Only = None,
    done: Done = None,
    follows: Follows = None,
    params: SetParams = None,
    out: Out = None,
    no_execute: NoExecute = False,
) -> None:
    """Pin the contract, record the starting state, and print the brief.

    A `--task` stands on top of the policy FILE, or else of the starter. Exits with 1 if a `given` is broken.
    """
    from contractlang.engine.jobs.sequels import open_items_of
    from contractlang.engine.jobs.starting import start_job
    from contractlang.recording.store.jobs import follow

    program, file = contract_to_start(file, task, only, done)
    given, inherited = settings_from(params).params, open_items_of(follows or (), tell)
    with printing_beside(file):
        started = start_job(program, given, out, not no_execute, is_by_hand=True, contract=file, inherited=inherited)
        follow(started.job)
        if not started.is_blocked:
            emit(started.brief)
        show_start(started)
        if started.is_blocked:
            raise typer.Exit(1)
        again = "contract check" if program.is_task else f"contract check {shlex.quote(file)}"
        tell(f"started; when the agent has finished, run `{again}`")


def contract_to_start(
    file: str | None, task: str | None, only: list[str] | None, done: list[str] | None
) -> tuple[Program, str]:
    """Also gives the path by which its job is known."""
    from contractlang.engine.contracts.warned import load_with_warnings
    from contractlang.patterns.secrets import mask_secrets

    if task is not None:
        from contractlang.engine.jobs.tasks import Task, task_contract
        from contractlang.evidence.text import decode_text

        text = decode_text(sys.stdin.buffer.read(), "standard input") if task == "-" else task
        return task_contract(Task(text, only or (), done or ()), file)
    if only or done:
        raise ContractError("`--only` and `--done` go with `--task`")
    if file is None:
        raise ContractError("no job is given", help="name a .contract file, or say what to do with `--task TEXT`")
    program, warnings = load_with_warnings(file)
    for found in warnings:
        tell(mask_secrets(f"warning: {found}" + (f"\n  help: {found.help}" if found.help else "")))
    return program, file


def need_program(name: str) -> None:
    if shutil.which(name) is None:
        advice = "for a line of shell, write `-- sh -c '…'`" if " " in name else "give its path, or put it on `PATH`"
        raise ContractError(f"`{name}` is no program that can be run", help=advice)


def printing_beside(file: str) -> AbstractContextManager[None]:
    """What the block prints into the workspace of this contract is not the agent's change."""
    from contractlang.engine.checks.checking import workspace_root
    from contractlang.recording.store.jobs import contract_place
    from contractlang.recording.workspace.own_writes import printing

    return printing(workspace_root(contract_place(file)))


def show_start(started: "Started") -> None:
    """On standard error, since standard output is the brief, and may be going straight to an agent."""
    for finding in started.given:
        if finding.result != "held":
            witnesses = "".join(f"\n    {witness}" for witness in finding.witnesses[:5])
            heading = finding.result + " preference" * (finding.level == "prefer")
            place = f"{finding.path}:{finding.line}"
            tell(f"{heading}: {finding.label}\n  --> {place}\n   = {finding.message}{witnesses}")
    for warning in started.warnings:
        tell(f"warning: {warning}")
    if started.is_blocked:
        tell("blocked: the workspace is not in the state that the job assumes")


def tell(note: str) -> None:
    from contractlang.reports.safe_text import visible

    sys.stderr.write(visible(note) + "\n")
    sys.stderr.flush()
