"""`contract check`."""

import gc
from contextlib import ExitStack
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from contractlang.cli.judge_options import with_judge_options
from contractlang.cli.options import JobFile, Labels, Output, SetParams, Skip, Waive, settings_from
from contractlang.cli.output import spare_inputs
from contractlang.cli.reporting import ReportFormat, ReportWriter, Verbose
from contractlang.cli.start import NoExecute, printing_beside, tell
from contractlang.judging.settings import JudgeSettings
from contractlang.model.checks import Program
from contractlang.model.errors import ContractError

if TYPE_CHECKING:
    from contractlang.engine.checks.checking import Checked, Settings
    from contractlang.engine.checks.opening import Parts
    from contractlang.engine.checks.runs import Run
    from contractlang.model.report import Finding

TranscriptFile = Annotated[Path | None, typer.Option(metavar="FILE", help="The agent's log, in any format.")]
HandoffFile = Annotated[Path | None, typer.Option(metavar="FILE", help="The agent's claim.")]
BeforeFolder = Annotated[Path | None, typer.Option(metavar="DIR", help="The workspace at the start.")]
AfterFolder = Annotated[Path | None, typer.Option(metavar="DIR", help="The workspace at the end.")]
_HOW_TO_AMEND = "if a change was meant, or is yours: `contract amend --allow GLOB` or `--mine PATH`, with `--why TEXT`"


@with_judge_options
def command(
    file: JobFile = None,
    runs: Annotated[list[Path] | None, typer.Argument(metavar="[RUN]...", help="Run folders or transcripts.")] = None,
    transcript: TranscriptFile = None,
    handoff: HandoffFile = None,
    before: BeforeFolder = None,
    after: AfterFolder = None,
    base: Annotated[str | None, typer.Option(metavar="REV", help="Judge the working tree against a revision.")] = None,
    waive: Waive = None,
    why: Annotated[str, typer.Option(metavar="TEXT", help="The reason for `--waive`.")] = "",
    params: SetParams = None,
    labels: Labels = None,
    skip: Skip = None,
    execute: Annotated[bool, typer.Option("--execute", help="Run a run folder's commands, in a copy.")] = False,
    no_execute: NoExecute = False,
    format: ReportFormat = "text",
    output: Output = None,
    verbose: Verbose = False,
    *,
    judges: JudgeSettings,
) -> None:
    """Judge runs against a contract. With none, judge the workspace against the last `start`.

    Exits with 0 if accepted, 1 if rejected, 3 if undecided, and 2 if nothing could be judged.
    """
    from contractlang.engine.checks.opening import Parts
    from contractlang.engine.contracts.loading import load_checks
    from contractlang.engine.jobs.choosing import chosen_job, latest_job, open_job
    from contractlang.recording.store.jobs import is_recorded_run

    settings, parts = settings_from(params, labels, skip, judges), Parts(transcript, handoff, before, after)
    if execute and no_execute:
        raise ContractError("`--execute` and `--no-execute` contradict each other")
    if file is None and (base is not None or before or after):
        raise ContractError("`--base`, `--before` and `--after` need a contract")
    if (waive or why) and base is None:
        raise ContractError("`--waive` and `--why` go with `--base`", help="in a job, use `contract amend --waive`")
    if names_a_run := file is not None and is_recorded_run(Path(file)):
        runs = [Path(str(file)), *(runs or ())]
    if base is not None and (runs or before or after):
        raise ContractError("`--base` judges the working tree, so it goes with no run, `--before` or `--after`")
    if runs and len(runs) > 1 and (parts != Parts() or labels):
        raise ContractError("`--transcript`, `--handoff`, `--before`, `--after` and `--label` describe one run")
    latest = None if file else latest_job(None)
    spare_inputs(output, [file] if file else [latest.contract] if latest else [], transcript, handoff, *runs or ())
    writer = ReportWriter(format, output, verbose, several=len(runs or ()) > 1)
    try:
        file = file or open_job(None).contract
        if base is not None:
            from contractlang.engine.jobs.against_revision import check_base

            with printing_beside(file), ExitStack() as cleanup:
                checked = check_base(file, base, settings, parts, not no_execute, cleanup, waive or (), why)
                raise typer.Exit(write_live_report(file, checked, writer, output))
        if job := chosen_job(file, runs or (), parts):
            from contractlang.engine.jobs.live import check_job

            with printing_beside(file):
                checked = check_job(job, settings, parts, not no_execute, tell)
                code = write_live_report(file, checked, writer, output)
                if format == "text" and any(_is_amendable(each) for each in checked.report.findings):
                    tell(_HOW_TO_AMEND)
                raise typer.Exit(code)
        program = _pinned_program(Path(file)) if names_a_run else load_checks(file)
    except ContractError as error:
        if output is None:
            raise
        # An earlier report, perhaps a green one, must not stay in its place.
        writer.add_error(file or ".", error)
    else:
        for path in list[Path | None](runs or []) or [None]:
            _check_path(program, path, parts, settings, execute, writer)
    raise typer.Exit(writer.finish())


def _pinned_program(folder: Path) -> Program:
    from contractlang.engine.checks.recorded import pinned_program
    from contractlang.recording.store.jobs import read_job

    return pinned_program(read_job(folder))


def _is_amendable(finding: "Finding") -> bool:
    return (finding.section, finding.result) == ("effects", "broken")


def _check_path(
    program: Program, path: Path | None, parts: "Parts", settings: "Settings", execute: bool, writer: ReportWriter
) -> None:
    from contractlang.engine.checks.opening import open_runs

    with ExitStack() as cleanup:
        try:
            found = list(open_runs(path, parts, execute, cleanup))
        except ContractError as error:
            writer.add_error(str(path or next(filter(None, astuple(parts)))), error)
            return
        writer.several |= len(found) > 1
        for run in found:
            _check_run(program, run, settings, writer)
            if writer.several:
                gc.collect(0)


def _check_run(program: Program, run: "Run", settings: "Settings", writer: ReportWriter) -> None:
    from contractlang.engine.checks.judges import check_with_judges
    from contractlang.engine.checks.last_values import save_last_check

    try:
        checked = check_with_judges(program, run, settings)
        writer.add(checked.evaluator.program, checked)
    except ContractError as error:
        writer.add_error(run.name, error)
    else:
        save_last_check(program.path, checked)


def write_live_report(file: str, checked: "Checked", writer: ReportWriter, output: Path | None) -> int:
    from contractlang.engine.checks.checking import workspace_root
    from contractlang.recording.store.jobs import contract_place
    from contractlang.recording.workspace.own_writes import writing

    with writing(workspace_root(contract_place(file)), output):
        writer.add(checked.evaluator.program, checked)
        return writer.finish()
