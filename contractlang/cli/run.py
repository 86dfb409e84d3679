"""`contract run`."""

from pathlib import Path
from typing import Annotated

import typer

from contractlang.cli.check import write_live_report
from contractlang.cli.judge_options import with_judge_options
from contractlang.cli.options import Output, SetParams, Skip, settings_from
from contractlang.cli.output import spare_inputs
from contractlang.cli.reporting import ReportFormat, ReportWriter, Verbose
from contractlang.cli.start import (
    Done,
    Follows,
    NoExecute,
    Only,
    Out,
    TaskText,
    contract_to_start,
    need_program,
    printing_beside,
    show_start,
    tell,
)
from contractlang.judging.settings import JudgeSettings
from contractlang.model.errors import ContractError


@with_judge_options
def command(
    words: Annotated[
        list[str], typer.Argument(metavar="[FILE] -- COMMAND...", help="As for `start`, and then the agent's command.")
    ],
    task: TaskText = None,
    only: Only = None,
    done: Done = None,
    follows: Follows = None,
    attempts: Annotated[int, typer.Option(min=1, metavar="N", help="Run it up to N times, with the findings.")] = 1,
    rollback: Annotated[bool, typer.Option("--rollback", help="If rejected, run the declared rollback.")] = False,
    transcript: Annotated[Path | None, typer.Option(metavar="FILE", help="A log that the command writes.")] = None,
    params: SetParams = None,
    skip: Skip = None,
    out: Out = None,
    no_execute: NoExecute = False,
    format: ReportFormat = "text",
    output: Output = None,
    verbose: Verbose = False,
    *,
    judges: JudgeSettings,
) -> None:
    """Start a job, run an agent's command, and check the result.

    The command finds the path of the brief in $CONTRACT_BRIEF. Exit codes are those of `check`.
    """
    from contractlang.engine.contracts.sources import library_file
    from contractlang.engine.jobs.delegating import Agent, delegate
    from contractlang.engine.jobs.rollback import roll_back
    from contractlang.engine.jobs.sequels import open_items_of
    from contractlang.engine.jobs.starting import start_job

    has_file = task is None or words[0].endswith(".contract") or library_file(words[0]) is not None
    if not (agent := words[has_file:]):
        raise ContractError("the agent's command is missing", help="give it after `--`")
    program, file = contract_to_start(words[0] if has_file else None, task, only, done)
    settings = settings_from(params, skip=skip, judges=judges)
    need_program(agent[0])
    if rollback and program.rollback is None:
        raise ContractError(f"{file}: declares no rollback", help='add `recovery { rollback run "…" }`')
    if judges.endpoint.url and (program.rubrics or judges.label_messages):
        judges.endpoint.validate()
    spare_inputs(output, [file], transcript, out)
    if output and transcript and output.resolve() == transcript.resolve():
        raise ContractError(f"{output}: cannot hold both the transcript and the report")
    writer = ReportWriter(format, output, verbose)
    inherited = open_items_of(follows or (), tell)
    with printing_beside(file):
        started = start_job(program, settings.params, out, not no_execute, contract=file, inherited=inherited)
        show_start(started)
        if started.is_blocked:
            raise typer.Exit(1)
        # A report for a program to read must be alone on standard output.
        shown_on = 1 if format == "text" or output else 2
        checked = delegate(
            program, started, Agent(agent, shown_on, attempts, transcript), settings, not no_execute, tell
        )
        if rollback and checked.report.verdict == "rejected":
            checked = roll_back(started.job, checked)
        tell(f"recorded in {started.job.folder}")
        raise typer.Exit(write_live_report(file, checked, writer, output))
