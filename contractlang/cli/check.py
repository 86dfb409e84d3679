"""`contract check`."""

import json
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Literal

import typer

from contractlang.cli.options import ContractFile, Labels, Output, SetParams, Skip, settings_from
from contractlang.cli.output import emit, show_error
from contractlang.model.errors import ContractError

_WORST_FIRST = (2, 1, 3, 0)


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
    format: Annotated[Literal["text", "json"], typer.Option(help="The form of the report.")] = "text",
    output: Output = None,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Also list the checks that held.")] = False,
) -> None:
    """Judge runs against a contract.

    Exits with 0 if accepted, 1 if rejected, 3 if undecided, and 2 if nothing could be judged.
    """
    from contractlang.engine.checking import check_run
    from contractlang.engine.loading import load_checks
    from contractlang.engine.runs import Parts, open_run

    program, settings = load_checks(file), settings_from(params, labels, skip)
    parts = Parts(transcript, handoff, before, after)
    if not runs and parts == Parts():
        raise ContractError("there is no run to check", help="name a run folder or a transcript")
    if runs and len(runs) > 1 and (parts != Parts() or labels):
        raise ContractError("`--transcript`, `--handoff`, `--before`, `--after` and `--label` describe one run")
    codes, texts = [], []
    for path in list[Path | None](runs or []) or [None]:
        try:
            with ExitStack() as cleanup:
                report = check_run(program, open_run(path, parts, execute, cleanup), settings).report
        except ContractError as error:
            show_error(error)
            codes.append(2)
            continue
        codes.append(report.exit_code)
        if format == "json":
            texts.append(json.dumps(report.to_dict(), indent=None if runs and len(runs) > 1 else 2) + "\n")
        else:
            from contractlang.reports.page import Page
            from contractlang.reports.terminal import render_report

            page = Page() if output else Page.suiting(sys.stdout)
            texts.append("\n" * bool(texts) + render_report(report, program, page, verbose))
        if output is None:
            emit(texts[-1])
    if output and texts:
        emit("".join(texts), output)
    raise typer.Exit(min(codes, key=_WORST_FIRST.index))
