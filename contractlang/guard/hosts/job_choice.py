"""Which jobs guard a session. This is asked before every call."""

import os

from contractlang.guard.context import Context
from contractlang.guard.hosts.installation import Installation
from contractlang.recording.store.jobs import (
    Job,
    contract_place,
    current_job,
    followed_job,
    is_recorded_run,
    read_job,
    standing_place,
)


def own_job(installation: Installation) -> Job | None:
    """That of the installed contract. Once it has ended, that of its policies, if the guard has begun it."""
    job = delegated_job(installation.contract) or current_job(installation.contract)
    if job is None or not job.ended:
        return job
    standing = current_job(standing_place(installation.contract))
    return standing if standing and standing.started >= job.ended else None


def further_job(installation: Installation, own: Context) -> Job | None:
    """A policy leaves room for the person's job. Where a file is installed, other files may be other agents' jobs."""
    if not own.program.is_policy:
        return None
    job = _job_of_the_run() or followed_job(own.root)
    if job is None or job.ended or job.root != own.root or (own.job and job.location == own.job.location):
        return None
    return job if installation.policy or job.is_task else None


def delegated_job(contract: str) -> Job | None:
    """Under `contract run`, every attempt belongs to the job that it started."""
    job = _job_of_the_run()
    return job if job and job.contract == contract_place(contract) else None


def _job_of_the_run() -> Job | None:
    folder = os.path.dirname(os.environ.get("CONTRACT_BRIEF", ""))
    return read_job(folder) if folder and is_recorded_run(folder) else None
