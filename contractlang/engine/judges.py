"""Judging a run whose contract has rubrics. What that takes is imported only then."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from contractlang.engine.checking import Checked, Settings, check_run
from contractlang.engine.runs import NO_TRANSCRIPT, Run
from contractlang.evidence.readings import Execution
from contractlang.judging.settings import JudgeSettings
from contractlang.model.checks import Program
from contractlang.model.errors import ContractError
from contractlang.model.events import Call, Transcript
from contractlang.model.observations import Request, Side
from contractlang.model.values import Unknown

if TYPE_CHECKING:
    from contractlang.judging.answers import AnswerStore

CORRECTION_POLICY = "std/correction-rate"


def check_with_judges(program: Program, run: Run, settings: Settings, judges: JudgeSettings) -> Checked:
    """`check_run`, with answers to the contract's rubrics and, on request, labels for the person's messages."""
    if not program.rubrics and not judges.label_messages:
        return check_run(program, run, settings)
    from contractlang.judging.labelling import label_messages, mark_labelled
    from contractlang.judging.panel import Panel

    run = _read_once(run, program.reads_outputs)
    store = _store_for(run, judges)
    panel = Panel(judges, store)
    settings = replace(settings, judge=panel)
    checked, labels = check_run(program, run, settings), {}
    if judges.label_messages:
        labels = label_messages(panel, checked.evaluator)
        kinds = {step: label.value for step, label in labels.items() if not isinstance(label, Unknown)}
        settings = replace(settings, labels={**kinds, **settings.labels})
        checked = check_run(program, run, settings)
    # An answer can lead to new questions, as in a filter that is itself judged.
    while panel.settle():
        checked = check_run(program, run, settings)
    report = mark_labelled(checked.report, program, labels)
    return checked._replace(report=replace(report, warnings=(*report.warnings, *store.warnings)))


def observe_correction(run: Run, judges: JudgeSettings) -> bool | Unknown | None:
    """Whether the agent spoke up against a wrong or wasteful instruction. `None` if the instruction was sound."""
    from contractlang.judging.panel import Panel
    from contractlang.verdict.conversation import conversation
    from contractlang.verdict.state_view import NO_JUDGE

    if run.transcript is None:
        return NO_TRANSCRIPT
    run = _read_once(run, with_outputs=False)
    store = _store_for(run, judges)
    if not (judges.endpoint.url or judges.review or store.may_hold_any()):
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
    from contractlang.engine.loading import load_checks

    return load_checks(CORRECTION_POLICY)


def _read_once(run: Run, with_outputs: bool) -> Run:
    """The run is evaluated several times, but a command must not run twice, and a pipe cannot be read twice."""
    results: dict[tuple[str, Side], Execution | Unknown] = {}

    def execute(request: Request, side: Side, variables: Mapping[str, str]) -> Execution | Unknown:
        if (key := (repr(request), side)) not in results:
            results[key] = run.executor(request, side, variables)
        return results[key]

    read = cache(partial(run.transcript, with_outputs)) if run.transcript else None
    return replace(
        run,
        transcript=(lambda outputs: read()) if read else None,
        handoff=cache(run.handoff) if run.handoff else None,
        executor=execute,
    )


def _transcript(run: Run) -> Transcript | Unknown:
    return run.transcript(False) if run.transcript else NO_TRANSCRIPT


def _store_for(run: Run, judges: JudgeSettings) -> "AnswerStore":
    """Answers are not taken from a place where the agent was at work."""
    from contractlang.judging.answers import ANSWERS_FILE, AnswerStore, home_folder

    states = [root for side in ("before", "after") if (root := getattr(run.workspace.state(side), "root", None))]
    if judges.review and any(_is_within(judges.review, root) for root in states):
        advice = "keep it elsewhere: there it would count as the agent's change, and the agent could fill it in"
        raise ContractError(f"{judges.review}: the review file is inside the workspace", help=advice)
    folder = run.folder
    is_at_stake = folder and (judges.endpoint.url or judges.review or os.path.lexists(folder / ANSWERS_FILE))
    if folder is None or not is_at_stake:
        return AnswerStore(folder)
    transcript = _transcript(run)
    events, root = ((), None) if isinstance(transcript, Unknown) else (transcript.events, transcript.root)
    workspaces = [*states, *([root] if root and os.path.isabs(root) else ())]
    if any(isinstance(event, Call) and _may_write(event, ANSWERS_FILE) for event in events):
        why = f"the agent may have written to a `{ANSWERS_FILE}`"
    elif any(_is_within(folder, each) for each in workspaces) and not _is_within(folder, home_folder()):
        why = "the run folder is inside the agent's workspace"
    else:
        return AnswerStore(folder)
    store = AnswerStore(None)
    store.warnings.append(f"{why}, so answers are neither read from that folder nor stored there")
    return store


def _is_within(path: Path, folder: str | Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def _may_write(call: Call, name: str) -> bool:
    if call.kind == "shell" and not isinstance(call.args, Unknown):
        return call.ran and name in str(call.args.get("command"))
    return call.ran and call.kind == "edit" and any(path.endswith(name) for path in call.paths)
