"""The folders of recorded runs: making, listing and removing them."""

import os
import shutil
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from contractlang.model.errors import ContractError
from contractlang.model.system.folders import cache_folder, state_folder
from contractlang.recording.store.jobs import (
    END_FILE,
    JOB_FILE,
    Job,
    current_jobs,
    is_recorded_run,
    read_job,
    read_stored,
)
from contractlang.recording.store.objects import OBJECTS_FOLDER

_ABANDONED_SECONDS = 24 * 3600


class StoredRun(NamedTuple):
    job: Job
    verdict: str | None
    """Of its latest check, if it had one."""
    is_current: bool


def runs_folder() -> Path:
    return Path(state_folder(), "runs")


def own_folders(run_folder: Path | None) -> set[str]:
    """Where contractlang writes. One of them may lie inside a workspace."""
    inner = [Path(state_folder(), name) for name in ("runs", "current", "workspaces", "keys")]
    others = [job.folder for job in current_jobs()]
    return {os.path.realpath(folder) for folder in (*inner, cache_folder(), *others, run_folder) if folder}


@contextmanager
def new_run_folder(name: str, started: datetime, out: Path | None) -> Iterator[Path]:
    """A folder that no other command has. If the block fails, what it wrote is removed."""
    fresh = runs_folder() / f"{started:%Y%m%d-%H%M%S}-{name[:60]}-{os.urandom(3).hex()}"
    folder = Path(os.path.realpath(out or fresh))
    was_there = folder.exists()
    taken = ContractError(f"{out}: is not an empty folder", help="give `--out` a new folder for each run")
    if was_there and (not folder.is_dir() or any(folder.iterdir())):
        raise taken
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    try:
        (folder / OBJECTS_FOLDER).mkdir()
    except FileExistsError:
        raise taken from None
    try:
        yield folder
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        if was_there:
            with suppress(OSError):
                folder.mkdir()
        raise


def stored_runs() -> tuple[list[StoredRun], list[ContractError]]:
    """The runs in the store and the current jobs elsewhere, newest first, and why any others cannot be read."""
    current = {job.folder for job in current_jobs()}
    runs, faults = [], []
    for folder in filter(is_recorded_run, {*_folders(), *current}):
        try:
            verdict = read_stored(folder / END_FILE).get("verdict") if (folder / END_FILE).exists() else None
            job = read_job(folder)
            runs.append(StoredRun(job, job.closing_verdict or verdict, folder in current))
        except ContractError as error:
            faults.append(error)
    return sorted(runs, key=lambda run: run.job.started, reverse=True), faults


def prune(runs: Sequence[StoredRun], keep: int, before: datetime) -> list[StoredRun]:
    """Removes those that are older than `before` and not among their contract's last `keep`, and gives them.

    A current job stays for as long as its workspace is there, and so does every folder from `--out`.
    """
    later: Counter[str] = Counter()
    removed = []
    for run in runs:
        job = run.job
        later[job.contract] += 1
        is_in_use = run.is_current and os.path.isdir(job.root)
        is_old = later[job.contract] > keep and datetime.fromisoformat(job.started) < before
        if is_old and not is_in_use and job.folder.parent == runs_folder().resolve():
            # From this step on the folder is no longer a run, so a kill leaves none that is half there.
            (job.folder / JOB_FILE).unlink(missing_ok=True)
            shutil.rmtree(job.folder, ignore_errors=True)
            removed.append(run)
    _remove_abandoned()
    return removed


def _remove_abandoned() -> None:
    """What killed commands left. A young folder may belong to a start that is under way."""
    for folder in _folders():
        with suppress(OSError):
            is_ours = (folder / OBJECTS_FOLDER).is_dir() and not (folder / JOB_FILE).exists()
            if is_ours and time.time() - folder.stat().st_mtime > _ABANDONED_SECONDS:
                shutil.rmtree(folder)


def _folders() -> list[Path]:
    return [folder for folder in runs_folder().resolve().glob("*") if not folder.is_symlink()]
