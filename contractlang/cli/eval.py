"""`contract eval`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from contractlang.cli.check import AfterFolder, BeforeFolder, HandoffFile, TranscriptFile
from contractlang.cli.judge_options import with_judge_options
from contractlang.cli.options import Labels, SetParams, settings_from
from contractlang.cli.output import emit
from contractlang.cli.start import NoExecute, printing_beside, tell
from contractlang.judging.settings import JudgeSettings
from contractlang.model.errors import ContractError
from contractlang.model.values import PartialList, Unknown


@with_judge_options
def command(
    file: Annotated[str, typer.Argument(metavar="FILE", help="The contract whose names it may use.")],
    expression: Annotated[str, typer.Argument(metavar="EXPRESSION", help="As it would stand in a `let`.")],
    run: Annotated[Path | None, typer.Argument(metavar="[RUN]", help="A run folder or a transcript.")] = None,
    transcript: TranscriptFile = None,
    handoff: HandoffFile = None,
    before: BeforeFolder = None,
    after: AfterFolder = None,
    params: SetParams = None,
    labels: Labels = None,
    execute: Annotated[bool, typer.Option("--execute", help="Run a run folder's commands, in a copy.")] = False,
    no_execute: NoExecute = False,
    *,
    judges: JudgeSettings,
) -> None:
    """Print an expression's value as JSON, on a run or else the current job.

    Exits with 3, and says why, if the value is unknown or a list may hold more.
    """
    from contractlang.engine.checks.opening import Parts
    from contractlang.engine.contracts.expressions import compile_expression
    from contractlang.engine.jobs.choosing import chosen_job
    from contractlang.engine.jobs.evaluating import current_run, only_run, value_on
    from contractlang.patterns.secrets import mask_secrets
    from contractlang.reports.json_values import value_json
    from contractlang.reports.masked_values import masked_reason
    from contractlang.verdict.expressions.provenance import provenance_of

    if execute and no_execute:
        raise ContractError("`--execute` and `--no-execute` contradict each other")
    program, node = compile_expression(file, expression)
    parts = Parts(transcript, handoff, before, after)
    with ExitStack() as cleanup:
        if run is None and (parts == Parts() or chosen_job(file, (), parts)):
            cleanup.enter_context(printing_beside(file))
            opened = current_run(program, parts, not no_execute, cleanup, tell)
        else:
            opened = only_run(run, parts, execute, cleanup)
        value = value_on(program, node, opened, settings_from(params, labels, None, judges))
        if not isinstance(value, Unknown):
            emit(value_json(value, program, node))
        if isinstance(doubt := value.doubt if isinstance(value, PartialList) else value, Unknown):
            reason = masked_reason(doubt.reason, provenance_of(program, node))
            tell(mask_secrets(f"unknown: {reason}" + (f"\n  needs: {doubt.need}" if doubt.need else "")))
            raise typer.Exit(3)
