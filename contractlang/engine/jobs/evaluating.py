"""Trying an expression, on a run or on the current job. No verdict is reached or recorded."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from contractlang.engine.checks.checking import Settings, workspace_root
from contractlang.engine.checks.judges import value_with_judges
from contractlang.engine.checks.opening import Parts, open_runs
from contractlang.engine.checks.runs import Run
from contractlang.engine.jobs.agent_logs import found_record
from contractlang.engine.jobs.choosing import open_job
from contractlang.engine.jobs.journal_merge import with_the_guards_record
from contractlang.engine.jobs.observing import LiveRun, observe
from contractlang.engine.jobs.open_jobs import OpenJob
from contractlang.model.checks import Node, Program
from contractlang.model.errors import ContractError
from contractlang.recording.workspace.workspace_lock import turn_in


def value_on(program: Program, node: Node, run: Run, settings: Settings) -> Any:
    """With the contract as it is now, whatever was pinned."""
    workspace = workspace_root(program.path) if isinstance(run, LiveRun) else None
    return value_with_judges(program, node, replace(run, pin=None), settings, workspace)


def only_run(path: Path | None, parts: Parts, execute: bool, cleanup: ExitStack) -> Run:
    runs = list(open_runs(path, parts, execute, cleanup))
    if len(runs) != 1:
        raise ContractError(f"{path}: holds {len(runs)} runs, and an expression has its value on one")
    return runs[0]


def current_run(program: Program, parts: Parts, execute: bool, cleanup: ExitStack, tell: Callable[[str], None]) -> Run:
    """Its commands can run until `cleanup` closes."""
    stored = open_job(program.path)
    cleanup.enter_context(turn_in(Path(stored.root)))
    job = OpenJob(stored)
    job.program = job.program._replace(needs=program.needs)
    agent = found_record(job, parts, tell)
    agent = agent._replace(transcript=with_the_guards_record(stored, job.program, agent.transcript))
    run = observe(job.look(agent.files), agent, execute)
    cleanup.enter_context(run.folders)
    return run
