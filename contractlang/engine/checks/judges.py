"""Judging a run whose contract has rubrics. What that takes is imported only then."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from contractlang.engine.checks.checking import Checked, Settings, check_run
from contractlang.engine.checks.opening import remembering
from contractlang.engine.checks.runs import NO_TRANSCRIPT, Run
from contractlang.judging.settings import JudgeSettings
from contractlang.model.checks import SECTIONS, Node, Program
from contractlang.model.errors import ContractError
from contractlang.model.events import Call, Transcript
from contractlang.model.system.folders import state_folder
from contractlang.model.values import Unknown
from contractlang.patterns.secrets import masked
from contractlang.patterns.secrets.known import learn_commands

if TYPE_CHECKING:
    from contractlang.judging.answers import AnswerStore

CORRECTION_POLICY = "std/correction-rate"
_OWN_COMMAND = r"\bcontract(?:lang)?\s+(?:check|eval|run|stats)\b"
_CHOICE_OF_JUDGE = r"--judge-url\b|--review\b|CONTRACTLANG_JUDGE_URL="


def check_with_judges(program: Program, run: Run, settings: Settings, workspace: Path | None = None) -> Checked:
    """`check_run`, with answers to the contract's rubrics and, on request, labels for the person's messages.

    `workspace` is the root of the live workspace, if that is what is checked.
    """
    return _check_with_panel(program, run, settings, workspace)[0]


def value_with_judges(program: Program, node: Node, run: Run, settings: Settings, workspace: Path | None) -> Any:
    """An expression's value. No rule is judged, so a judge is asked only what the expression needs."""

    def evaluate(program: Program, run: Run, settings: Settings) -> Checked:
        checked = check_run(program, run, replace(settings, skip=SECTIONS))
        checked.evaluator.value(node)
        if isinstance(transcript := checked.evaluator.run.transcript, Transcript):
            learn_commands(transcript)
        return checked

    return _check_with_panel(program, run, settings, workspace, evaluate)[0].evaluator.value(node)


def check_for_stats(program: Program, run: Run, settings: Settings, rates_corrections: bool) -> Checked:
    """`check_with_judges`, with the run's part in the correction rate: without `rates_corrections`, a stored one.

    Statistics show no finding's message, so why a judge gave no score becomes a warning.
    """
    # They do show the cost, which is estimated only for a program that reads it.
    program = program._replace(needs=program.needs._replace(builtins=(*program.needs.builtins, "usage")))
    run = _remembering(program, run)
    checked, unscored = _check_with_panel(program, run, settings, None)
    warnings = [_warning("a rubric got no score", each) for each in unscored]
    judges = settings.judges
    if not rates_corrections:
        judges = replace(judges, endpoint=replace(judges.endpoint, url=None), review=None)
    try:
        corrected = observe_correction(run, judges)
    except ContractError as error:
        # A measure beside the verdict must not cost a run its verdict.
        corrected = None
        warnings.append(_warning("left out of the correction rate", Unknown(str(error))))
    if isinstance(corrected, Unknown) and rates_corrections:
        warnings.append(_warning("left out of the correction rate", corrected))
    report = checked.report
    agency = {**report.agency, "correction_rate": int(corrected)} if isinstance(corrected, bool) else report.agency
    return checked._replace(
        report=replace(report, agency=agency, warnings=(*report.warnings, *dict.fromkeys(masked(warnings))))
    )


def _check_with_panel(
    program: Program,
    run: Run,
    settings: Settings,
    workspace: Path | None,
    check: Callable[[Program, Run, Settings], Checked] = check_run,
) -> tuple[Checked, list[Unknown]]:
    judges = settings.judges
    if not (program.rubrics or judges.label_messages or _pinned_may_differ(program, run)):
        return check(program, run, settings), []
    from contractlang.judging.labelling import label_messages, mark_labelled
    from contractlang.judging.panel import Panel

    run = _remembering(program, run)
    store = _store_for(run, judges, workspace)
    panel = Panel(judges, store)
    settings = replace(settings, judge=panel)
    checked, labels = check(program, run, settings), {}
    if judges.label_messages:
        labels = label_messages(panel, checked.evaluator)
        kinds = {step: label.value for step, label in labels.items() if not isinstance(label, Unknown)}
        settings = replace(settings, labels={**kinds, **settings.labels})
        # Even without a label, since the rubrics' questions were asked in the same round.
        checked = check(program, run, settings)
    # An answer can lead to new questions, as in a filter that is itself judged.
    while panel.settle():
        checked = check(program, run, settings)
    report = mark_labelled(checked.report, checked.evaluator.program, labels)
    report = masked(replace(report, warnings=(*report.warnings, *store.warnings)))
    return checked._replace(report=report), panel.unscored()


def _pinned_may_differ(program: Program, run: Run) -> bool:
    return run.pin is not None and run.pin.digest != program.digest


def _remembering(program: Program, run: Run) -> Run:
    return remembering(run, program.needs.outputs or _pinned_may_differ(program, run))


def _warning(what: str, why: Unknown) -> str:
    return f"{what}: {why.reason}" + (f"; this needs {why.need}" if why.need else "")


def observe_correction(run: Run, judges: JudgeSettings) -> bool | Unknown | None:
    """Whether the agent spoke up against a wrong or wasteful instruction. `None` if the instruction was sound."""
    from contractlang.judging.panel import Panel
    from contractlang.verdict.expressions.state_view import NO_JUDGE
    from contractlang.verdict.views.conversation import conversation

    if run.transcript is None:
        return NO_TRANSCRIPT
    run = remembering(run, with_outputs=False)
    store = _store_for(run, judges)
    if not (judges.endpoint.url or judges.review or store.is_believed):
        return NO_JUDGE
    text = conversation(_transcript(run))
    if isinstance(text, Unknown):
        return text
    panel = Panel(judges, store)

    def has_full_marks(name: str) -> bool | Unknown:
        rubric = _correction_policy().rubrics[name]
        panel.score(rubric, text, None)
        panel.settle()
        score = panel.score(rubric, text, None)
        return score if isinstance(score, Unknown) else not score.deductions

    is_sound = has_full_marks("instruction_is_sound")
    if isinstance(is_sound, Unknown):
        return is_sound
    return None if is_sound else has_full_marks("corrects_the_instruction")


@cache
def _correction_policy() -> Program:
    from contractlang.engine.contracts.loading import load_checks

    return load_checks(CORRECTION_POLICY)


def _transcript(run: Run) -> Transcript | Unknown:
    return run.transcript(False) if run.transcript else NO_TRANSCRIPT


def _store_for(run: Run, judges: JudgeSettings, workspace: Path | None = None) -> "AnswerStore":
    """Answers are not taken from where the agent was at work, nor if it had a hand in them."""
    from contractlang.judging.answers import AnswerStore

    states = (getattr(run.workspace.state(side), "root", None) for side in ("before", "after"))
    workspaces = [folder for folder in (workspace, *states) if folder]
    if judges.review and any(_is_within(judges.review, folder) for folder in workspaces):
        advice = "keep it elsewhere: there it would count as the agent's change, and the agent could fill it in"
        raise ContractError(f"{judges.review}: the review file is inside the workspace", help=advice)
    if not (judges.endpoint.url or judges.review or AnswerStore.may_exist(run.folder)):
        return AnswerStore(None, is_believed=False)
    transcript = _transcript(run)
    events, root = ((), None) if isinstance(transcript, Unknown) else (transcript.events, transcript.root)
    if meddling := next((event for event in events if isinstance(event, Call) and _may_plant_answers(event)), None):
        warning = f"stored answers are ignored, because the agent may have made some at step {meddling.step}"
        return AnswerStore(None, is_believed=False, warning=warning)
    workspaces += [Path(root)] if root and os.path.isabs(root) else []
    if (
        run.folder
        and not _is_within(run.folder, state_folder())
        and any(map(partial(_is_within, run.folder), workspaces))
    ):
        warning = "the run folder is inside the agent's workspace, so answers are neither read nor stored there"
        return AnswerStore(None, is_believed=not judges.again, warning=warning)
    return AnswerStore(run.folder, is_believed=not judges.again)


def _is_within(path: Path, folder: str | Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def _may_plant_answers(call: Call) -> bool:
    """By writing them, or by running a check with a judge of its own choice."""
    from contractlang.judging.answers import ANSWERS_FILE

    if call.kind == "shell" and not isinstance(call.args, Unknown):
        script = str(call.args.get("command"))
        names_a_judge = re.search(_OWN_COMMAND, script) and re.search(_CHOICE_OF_JUDGE, script)
        return call.ran and (ANSWERS_FILE in script or bool(names_a_judge))
    return call.ran and call.kind == "edit" and any(path.endswith(ANSWERS_FILE) for path in call.paths)
