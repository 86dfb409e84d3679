"""`contract check`."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from contractlang.cli.options import ContractFile, Labels, Output, SetParams, Skip, settings_from
from contractlang.cli.reporting import ReportFormat, ReportWriter, Verbose
from contractlang.cli.start import NoExecute, tell
from contractlang.model.errors import ContractError

if TYPE_CHECKING:
    from contractlang.engine.checking import Checked, Settings
    from contractlang.engine.runs import Parts


def command(
    file: ContractFile,
    runs: Annotated[list[Path] | None, typer.Argument(metavar="[RUN]...", help="Run folders or transcripts.")] = None,
    transcript: Annotated[Path | None, typer.Option(metavar="FILE", help="The agent's log, in any format.")] = None,
    handoff: Annotated[Path | None, typer.Option(metavar="FILE", help="The agent's claim.")] = None,
    before: Annotated[Path | None, typer.Option(metavar="DIR", help="The workspace at the start.")] = None,
    after: Annotated[Path | None, typer.Option(metavar="DIR", help="The workspace at the end.")] = None,
    base: Annotated[str | None, typer.Option(metavar="REV", help="Judge the working tree against a revision.")] = None,
    params: SetParams = None,
    labels: Labels = None,
    skip: Skip = None,
    execute: Annotated[bool, typer.Option("--execute", help="Run a run folder's commands, in a copy.")] = False,
    no_execute: NoExecute = False,
    format: ReportFormat = "text",
    output: Output = None,
    verbose: Verbose = False,
) -> None:
    """Judge runs against a contract. With none, judge the workspace against the last `start`.

    Exits with 0 if accepted, 1 if rejected, 3 if undecided, and 2 if nothing could be judged.
    """
    from contractlang.engine.checking import check_run
    from contractlang.engine.loading import load_checks
    from contractlang.engine.runs import Parts, open_runs
    from contractlang.recording.jobs import current_job
    from contractlang.recording.last_reports import save_last_report

    settings, parts = settings_from(params, labels, skip), Parts(transcript, handoff, before, after)
    if execute and no_execute:
        raise ContractError("`--execute` and `--no-execute` contradict each other")
    if base is not None and (runs or before or after):
        raise ContractError("`--base` judges the working tree, so it goes with no run, `--before` or `--after`")
    if base is not None or (not (runs or before or after) and current_job(file)):
        writer = ReportWriter(format, output, verbose)
        with ExitStack() as cleanup:
            checked = _check_workspace(file, base, settings, parts, not no_execute, cleanup)
            raise typer.Exit(write_live_report(file, checked, writer, output))
    program = load_checks(file)
    if not runs and parts == Parts():
        advice = f"run `contract start {file}` before the job, or give `--base REV`, a run folder or a transcript"
        raise ContractError(f"{file}: no job has been started, and no run is named", help=advice)
    if runs and len(runs) > 1 and (parts != Parts() or labels):
        raise ContractError("`--transcript`, `--handoff`, `--before`, `--after` and `--label` describe one run")
    writer = ReportWriter(format, output, verbose, several=len(runs or ()) > 1)
    for path in list[Path | None](runs or []) or [None]:
        try:
            with ExitStack() as cleanup:
                for run in open_runs(path, parts, execute, cleanup):
                    checked = check_run(program, run, settings)
                    writer.add(checked.evaluator.program, checked)
                    save_last_report(file, checked.evaluator.program, checked.report)
        except ContractError as error:
            writer.add_error(str(path), error)
    raise typer.Exit(writer.finish())


def write_live_report(file: str, checked: "Checked", writer: ReportWriter, output: Path | None) -> int:
    from contractlang.engine.checking import workspace_root
    from contractlang.recording.jobs import contract_place
    from contractlang.recording.last_reports import save_last_report
    from contractlang.recording.own_writes import writing

    save_last_report(file, checked.evaluator.program, checked.report)
    with writing(workspace_root(contract_place(file)), output):
        writer.add(checked.evaluator.program, checked)
        return writer.finish()


def _check_workspace(
    file: str, base: str | None, settings: "Settings", parts: "Parts", execute: bool, cleanup: ExitStack
) -> "Checked":
    from contractlang.engine.accounts import account_of, named_account
    from contractlang.engine.live import check_job
    from contractlang.recording.jobs import current_job

    if base is not None:
        from contractlang.engine.base import check_base

        return check_base(file, base, settings, named_account(parts), execute, cleanup)
    job = current_job(file)
    assert job is not None
    account, logs = account_of(job, parts)
    for log in logs:
        tell(f"transcript: {log}")
    return check_job(job, settings, account, execute)
