"""A started job and its folder. The guard reads this before every call, so it does without `pathlib`."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from typing import TYPE_CHECKING, Any, get_args

from contractlang.compiler.codec import load_program
from contractlang.model.amendments import amended
from contractlang.model.checks import STANDING_FILE, TASK_FILE, Amendment, AmendmentKind, Program
from contractlang.model.digests import short_digest
from contractlang.model.errors import ContractError, DamagedRecordError
from contractlang.model.observations import Inherited
from contractlang.model.system.atomic import write_atomically
from contractlang.model.system.folders import state_folder
from contractlang.model.system.times import datetime
from contractlang.model.tuples import NamedTuple

if TYPE_CHECKING:
    from pathlib import Path

_Place = str | os.PathLike[str]
RUN_FORMAT = 2
JOB_FILE = "job.json"
"""Written last, so a folder that has it is whole."""
CHECKS_FILE = "checks.json"
BRIEF_FILE = "brief.md"
AMENDMENT_FILES = "amendment-*.json"
END_FILE = "end.json"
ENDED_FILE = "ended.json"
_OPTIONAL: dict[str, Any] = {"sealed": None, "inherited": ()}
_STARTED_WITH = ("name", "digest", "contract", "root", "started", "commit", "params", "own_paths", "texts", *_OPTIONAL)


class Job(NamedTuple):
    """As it was started, with the contract that was pinned last."""

    location: str
    """Of its folder."""
    name: str
    digest: str
    contract: str
    """Its absolute path, on the machine where the job ran."""
    root: str
    started: str
    """ISO 8601, with a zone."""
    commit: str | None
    params: str
    """A JSON object, with its secrets masked. `given` reads it."""
    own_paths: list[str]
    texts: dict[str, str]
    """The contract first, and then the files that it uses. Any later release can compile these again."""
    sealed: str | None = None
    """The real parameters, if they hold a secret."""
    inherited: Inherited = ()
    """The open items of the runs that it follows, each with who left it open."""
    amendments: tuple[Amendment, ...] = ()
    ended: str | None = None
    """When `contract done` ended it, or the guard did because it was accepted."""
    closing_verdict: str | None = None
    """What `contract done` found. After `contract run`, the record keeps the verdict of the run."""

    @property
    def folder(self) -> "Path":
        from pathlib import Path

        return Path(self.location)

    @property
    def is_task(self) -> bool:
        return os.path.basename(next(iter(self.texts))) == TASK_FILE

    @property
    def is_standing(self) -> bool:
        return self.contract.endswith(STANDING_FILE)

    def given(self, masked: bool = False) -> dict[str, Any]:
        text = self.params
        if self.sealed and not masked:
            from contractlang.recording.store.parameters import unseal

            text = unseal(self.sealed) or text
        return dict(json.loads(text, parse_float=Decimal))

    def checks(self) -> Program | None:
        """The pinned checks as amended, unless another release compiled them. `pinned_program` always has them."""
        try:
            program = load_program(_read(os.path.join(self.location, CHECKS_FILE)).decode())
        except (OSError, ValueError):
            return None
        return amended(program, self.amendments) if program.digest == self.digest else None


def current_job(contract: _Place) -> Job | None:
    """The job that was last started for the contract at this path, whatever has become of the file since."""
    return _job_at(_pointer(contract))


def stamper(job: Job) -> Callable[[], object]:
    """Gives a value that changes when the job is amended, ended or replaced, far sooner than it could be read again."""
    pointer = _pointer(job.contract)

    def stamp() -> object:
        try:
            return _read(pointer), os.listdir(job.location)
        except OSError:
            return object()

    return stamp


def followed_job(root: str) -> Job | None:
    """The job that the person last started by hand in a workspace, unless another has replaced it."""
    try:
        contract, _, folder = os.fsdecode(_read(_workspace_pointer(root))).partition("\0")
    except OSError:
        return None
    job = current_job(contract)
    return job if job and job.location == folder else None


def follow(job: Job) -> None:
    """`jobs_in` reads every job on the machine, for which the guard has no time."""
    write_atomically(_workspace_pointer(job.root), os.fsencode(f"{job.contract}\0{job.location}"))


def current_jobs() -> list[Job]:
    from pathlib import Path

    jobs = []
    for pointer in Path(state_folder(), "current").glob("[!.]*"):
        try:
            jobs.append(_job_at(str(pointer)))
        except ContractError:
            continue
    return [job for job in jobs if job]


def jobs_in(root: _Place) -> list[Job]:
    """The latest job of each contract in a workspace, newest first."""
    return sorted((job for job in current_jobs() if job.root == str(root)), key=lambda job: job.started, reverse=True)


def is_recorded_run(folder: _Place) -> bool:
    return all(os.path.isfile(os.path.join(folder, name)) for name in (JOB_FILE, CHECKS_FILE))


def read_job(folder: _Place) -> Job:
    stored, names = _OPTIONAL | read_stored(os.path.join(folder, JOB_FILE)), os.listdir(folder)
    later = sorted(name for name in names if name.startswith(AMENDMENT_FILES.partition("*")[0]))
    amendments = tuple(_read_amendment(os.path.join(folder, name)) for name in later)
    ending = read_stored(os.path.join(folder, ENDED_FILE)) if ENDED_FILE in names else None
    ended, verdict = (None, None) if ending is None else (str(ending.get("ended")), ending.get("verdict"))
    try:
        for amendment in amendments:
            stored |= amendment.pinned or {}
        fields = {name: stored[name] for name in _STARTED_WITH}
        job = Job(os.fspath(folder), **fields, amendments=amendments, ended=ended, closing_verdict=verdict)
        texts = [job.name, job.digest, job.contract, job.root, job.started]
        texts += (*job.own_paths, *job.texts.values(), *(text for pair in dict(job.inherited).items() for text in pair))
        job.given()
        if job.texts and datetime.fromisoformat(job.started).tzinfo and all(isinstance(text, str) for text in texts):
            return job
    except (KeyError, TypeError, AttributeError, ValueError):
        pass
    raise damaged(os.path.join(folder, JOB_FILE))


def last_check(job: Job) -> tuple[str, str] | None:
    """Its time and verdict. The next check replaces a damaged record, so that counts as none."""
    with suppress(DamagedRecordError, KeyError, TypeError, ValueError):
        if os.path.exists(path := os.path.join(job.location, END_FILE)):
            end = read_stored(path)
            return datetime.fromisoformat(end["checked"]).isoformat(), end["verdict"]
    return None


def save_job(job: Job) -> None:
    """Makes the folder a recorded run, and the job its contract's current one."""
    write_stored(job.folder / JOB_FILE, {name: getattr(job, name) for name in _STARTED_WITH})
    write_atomically(_pointer(job.contract), os.fsencode(job.location))


def contract_place(contract: _Place) -> str:
    """The same for every spelling of the path, and still the same if the file is replaced by a link."""
    folder, name = os.path.split(os.path.abspath(contract))
    return os.path.join(os.path.realpath(folder), name)


def standing_place(contract: str) -> str:
    return f"{contract} {STANDING_FILE}"


def key_of(path: _Place) -> str:
    return short_digest(os.fsencode(path), 16)


def read_stored(path: _Place) -> dict[str, Any]:
    try:
        stored = json.loads(_read(path))
        format = stored["format"]
        is_newer = format > RUN_FORMAT
    except OSError as error:
        raise ContractError(f"{path}: cannot be read: {(error.strerror or '').lower()}") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise damaged(path) from None
    if is_newer:
        message = f"{path}: has format {format}, but this version of contractlang reads format {RUN_FORMAT}"
        raise ContractError(message, help="upgrade contractlang")
    return dict(stored)


def write_stored(path: _Place, fields: dict[str, Any]) -> None:
    write_atomically(path, json.dumps({"format": RUN_FORMAT, **fields}, separators=(",", ":")).encode() + b"\n")


def damaged(path: _Place) -> ContractError:
    return DamagedRecordError(f"{path}: is damaged, or is not part of a recorded run")


def _read_amendment(path: _Place) -> Amendment:
    amendment = Amendment._make(map(read_stored(path).get, Amendment._fields))
    has_texts = all(isinstance(text, str) for text in (amendment.subject, amendment.why, amendment.time))
    if not has_texts or amendment.kind not in get_args(AmendmentKind):
        raise damaged(path)
    return amendment


def _pointer(contract: _Place) -> str:
    return os.path.join(state_folder(), "current", key_of(contract_place(contract)))


def _workspace_pointer(root: str) -> str:
    return os.path.join(state_folder(), "current", f".{key_of(root)}.job")


def _job_at(pointer: str) -> Job | None:
    try:
        folder = os.fsdecode(_read(pointer))
    except OSError:
        return None
    job = read_job(folder) if is_recorded_run(folder) else None
    # A folder from `--out` may since have been emptied and given to another contract.
    return job if job and key_of(job.contract) == os.path.basename(pointer) else None


def _read(path: _Place) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.read()
