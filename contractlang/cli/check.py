"""`contract check`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from contractlang.cli.options import ContractFile, Labels, Output, SetParams, Skip, settings_from
from contractlang.cli.reporting import ReportFormat, ReportWriter, Verbose
from contractlang.model.errors import ContractError


def command(
    file: ContractFile,
    runs: Annotated[list[Path] | None, typer.Argument(metavar="[RUN]...", help="Run folders or transcripts.")] = None,
    transcript: Annotated[Path | None, typer.Option(metavar="FILE", help="The agent's log, in any format.")] = None,
    handoff: Annotated[Path | None, typer.Option(metavar="FILE", help="The agent's claim.")] = None,
    before: Annotated[Path | None, typer.Option(metavar="DIR", help="The workspace at the start.")] = None,
    after: Annotated[Path | None, typer.Option(metavar="DIR", help="The workspace at the end.")] = None,
    params: SetParams = None,
    labels: Labels = None,
    skip: Skip = None,
    execute: Annotated[bool, typer.Option("--execute", help="Run evidence commands, in a temporary copy.")] = False,
    format: ReportFormat = "text",
    output: Output = None,
    verbose: Verbose = False,
) -> None:
    """Judge runs against a contract.

    Exits with 0 if accepted, 1 if rejected, 3 if undecided, and 2 if nothing could be judged.
    """
    from contractlang.engine.checking import check_run
    from contractlang.engine.loading import load_checks
    from contractlang.engine.runs import Parts, open_runs
    from contractlang.recording.last_reports import save_last_report

    program, settings = load_checks(file), settings_from(params, labels, skip)
    parts = Parts(transcript, handoff, before, after)
    if not runs and parts == Parts():
        raise ContractError("there is no run to check", help="name a run folder or a transcript")
    if runs and len(runs) > 1 and (parts != Parts() or labels):
        raise ContractError("`--transcript`, `--handoff`, `--before`, `--after` and `--label` describe one run")
    writer = ReportWriter(format, output, verbose, several=len(runs or ()) > 1)
    for path in list[Path | None](runs or []) or [None]:
        try:
            with ExitStack() as cleanup:
                for run in open_runs(path, parts, execute, cleanup):
                    checked = check_run(program, run, settings)
                    writer.add(program, checked)
                    save_last_report(file, program, checked.report)
        except ContractError as error:
            writer.add_error(str(path), error)
    raise typer.Exit(writer.finish())
