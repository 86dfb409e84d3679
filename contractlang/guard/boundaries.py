"""A call's writes against `effects`, and against the files that fix the finish line."""

import os
from collections.abc import Iterator, Sequence

from contractlang.agents import HOOK_SETTINGS, HOOK_SWITCHES
from contractlang.guard.context import Context
from contractlang.guard.objections import Objection
from contractlang.guard.writes import writes_of
from contractlang.model.checks import AllowEffects, DenyEffect
from contractlang.model.events import Call
from contractlang.model.observations import Witness
from contractlang.model.system.folders import state_folder
from contractlang.patterns.paths import is_outside
from contractlang.tools.activity import Activity
from contractlang.verdict.expressions.evaluator import Evaluator

_LEAVE_THEM = "Leave the contract, its record and its hooks as they are: only the person may change them."


def objections_to_writes(
    call: Call, context: Context, evaluator: Evaluator, with_own_files: bool = True
) -> Iterator[Objection]:
    """Only to certain breaches. The check compares the states, so it will settle what a call leaves open."""
    rules = [check for check in context.program.checks if isinstance(check.rule, AllowEffects | DenyEffect)]
    # A policy may declare tools of its own, and its rules read the call by those.
    for tools in dict.fromkeys([context.program.tools, *(check.tools for check in rules)]):
        reader = evaluator.under(tools)
        if (declared := reader.run.as_declared(call)).kind not in ("edit", "shell"):
            continue
        activity = reader.run.activity(declared)
        writes = writes_of(activity, context.root, lambda: context.ignore_rules().passes_over_folder)
        is_first = with_own_files and reader is evaluator
        if is_first and (own := [*_own_files(writes, context), *_own_commands(activity, context)]):
            from contractlang.verdict.findings import OWN_FILES

            yield Objection("breach", context.program.path, 1, OWN_FILES, own, _LEAVE_THEM)
        if (checks := [check for check in rules if check.tools == tools]) and activity.writes:
            from contractlang.guard.effects import objections_of_effects

            yield from objections_of_effects(checks, activity, writes, context, reader)


def _own_files(writes: dict[str, bool], context: Context) -> Iterator[Witness]:
    if not writes:
        return
    store = [context.job.location, os.path.join(state_folder(), "current")] if context.job else []
    folders = [os.path.realpath(folder) for folder in store]
    for path, remains in writes.items():
        whole = os.path.join(context.root, path)
        in_the_store = any(os.path.commonpath([whole, folder]) in (whole, folder) for folder in folders)
        is_a_contract = path in context.own_paths or whole in context.program.files
        if is_a_contract or in_the_store or _holds_hooks(path, context):
            yield Witness(path, "would be written" if remains else "would be deleted")


def _holds_hooks(path: str, context: Context) -> bool:
    if is_outside(path):
        from contractlang.verdict.views.writes import is_agent_setting

        home = os.path.realpath(os.path.expanduser("~"))
        return is_agent_setting(path) or is_agent_setting(f"~/{os.path.relpath(path, home)}")
    if context.job and path in HOOK_SWITCHES:
        return any(map(context.was_there, HOOK_SWITCHES[path]))
    return bool(context.job) and path in HOOK_SETTINGS


def _own_commands(activity: Activity, context: Context) -> Iterator[Witness]:
    """To start the job again would lose its starting state, and any new job would take the place of the person's."""
    if (job := context.job) is None:
        return
    for command in activity.commands:
        program, action, *rest = *command.parsed.spellings[-1], "", ""
        if os.path.basename(program) in ("contract", "contractlang") and "--help" not in rest:
            if action == "hook":
                yield Witness(f"`{command.text}`", "would act on the guard")
            elif action in ("amend", "done"):
                yield Witness(f"`{command.text}`", f"would {'amend' if action == 'amend' else 'end'} the job")
            elif action in ("start", "run") and (job.is_standing or _names_the_job(rest, job.contract)):
                yield Witness(f"`{command.text}`", "would start the job anew")


def _names_the_job(words: Sequence[str], contract: str) -> bool:
    return any(
        word.partition("=")[0] == "--task" or os.path.basename(word) == os.path.basename(contract) for word in words
    )
