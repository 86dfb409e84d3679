"""A job with all that is stored of it, and its workspace as it is now."""

import hashlib
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from contractlang.engine.checks.recorded import pinned_program
from contractlang.engine.contracts.needs import interests_of
from contractlang.engine.contracts.params import bind_params
from contractlang.engine.jobs.observing import Baseline, Sighting
from contractlang.evidence.workspace.fringe import ANYTHING, FringeDifference
from contractlang.evidence.workspace.ignore_rules import IgnoreRules
from contractlang.evidence.workspace.states import Difference
from contractlang.model.errors import ContractError
from contractlang.model.system.collector import collector_paused
from contractlang.recording.store.end_records import EndRecord, last_end
from contractlang.recording.store.jobs import Job, read_job
from contractlang.recording.store.masked_objects import MaskedObjects
from contractlang.recording.store.run_folders import own_folders
from contractlang.recording.workspace import git
from contractlang.recording.workspace.comparing import Comparison
from contractlang.recording.workspace.examining import Examiner
from contractlang.recording.workspace.grounds import grounds_of
from contractlang.recording.workspace.indexes import Indexes
from contractlang.recording.workspace.last_looks import remember_mark, written_handoffs
from contractlang.recording.workspace.others_work import adopt_marks, adopt_pulls
from contractlang.recording.workspace.own_writes import LEDGER_FILE, undo_own_writes
from contractlang.recording.workspace.pulls import Pulled, pulled_since
from contractlang.recording.workspace.snapshots import take_later
from contractlang.recording.workspace.start_records import load_start, start_from
from contractlang.recording.workspace.tracking import WriteTracker
from contractlang.recording.workspace.walking import Listing
from contractlang.verdict.values.describing import counted


class OpenJob:
    """Each part is loaded once. Whoever is going to record a check opens the job during the workspace's turn."""

    def __init__(self, job: Job) -> None:
        self.stored = job = read_job(job.folder)  # It may have been amended since it was found.
        self.root = Path(job.root)
        self.program = pinned_program(job)
        self.bound = bind_params(self.program, job.given(), {}, job.contract)
        self.start = load_start(job.folder)

    @cached_property
    def end(self) -> EndRecord | None:
        return last_end(self.stored.folder)

    @collector_paused()
    def look(self, inputs: Sequence[Path] = (), keeps: bool = True) -> Sighting:
        """`inputs` were handed to the checker, and so are no work. Without `keeps`, files are only hashed."""
        job, record, given = self.stored, self.start, self.stored.given()
        with ThreadPoolExecutor(2) as meanwhile:
            stored_start = meanwhile.submit(start_from, record, self.root)
            indexes = meanwhile.submit(Indexes, self.root, record.commits, record.began)
            listing = Listing(self.root, IgnoreRules(record.rules.get), {*record.avoided, *own_folders(job.folder)})
        try:
            start = stored_start.result()
        except git.GitError as error:
            message = f"{job.root}: the job started from commit {job.commit}, which git can no longer read"
            raise ContractError(message, help=f"bring it back, as from a remote ({error})") from None
        objects = MaskedObjects(job.folder, record.algorithm, self.root, (*job.texts.values(), job.params))
        examiner = Examiner(self.root, objects, interests_of(self.program, given), keeps)
        after = take_later(start, examiner, listing, indexes.result())
        after.fringe += [FringeDifference("", ANYTHING, "late")] * record.is_late
        tracker = WriteTracker(after, start.snapshot, examiner, job.folder / LEDGER_FILE)
        undo_own_writes(after, job.folder / LEDGER_FILE)
        comparison = Comparison(start.snapshot, after, examiner)
        marked = adopt_marks(comparison, job.amendments)
        pulled = pulled_since(self.root, job.commit) if job.commit else Pulled()
        unmarked = (each for each in pulled.changes if each.path not in marked)
        adopted = adopt_pulls(comparison, unmarked, record.is_sparse)
        # A handoff that was written anew is this job's, even if an earlier job left one with the very same words.
        rewritten = written_handoffs(job).keys() & start.snapshot.files.keys()
        kinds = dict.fromkeys(rewritten, "edit") | dict(comparison.differences(inputs))
        lost = (f"{folder}.git" for folder in record.commits if not (self.root / folder / ".git").exists())
        warnings = (*record.warnings, *(f"the repository `{path}` is gone" for path in lost))
        if adopted:
            warnings += (f"what a pull brought from other people is not judged: {counted(len(adopted), 'file')}",)
        baseline = Baseline(
            job.root,
            given,
            tuple(job.own_paths),
            record.git,
            record.executions,
            warnings=warnings,
            pulled=pulled.commits,
            has_pulled=bool(adopted),
            folder=job.folder,
            hidden=record.hidden,
            inherited=job.inherited,
        )
        return Sighting(baseline, comparison, sorted(map(Difference._make, kinds.items())), tracker)

    def mark(self, last_acted: str | None = None) -> str:
        """Differs between two moments if the workspace, `HEAD` or the amendments do, but for our own writes.

        It is remembered for as long as the agent does nothing after `last_acted`.
        """
        began, seen = time.time_ns(), self.look(keeps=False)
        after = seen.comparison.after
        assert after is not None
        now = [(path, after.files.get(path)) for path, _ in seen.differences or ()] + sorted(after.others.items())
        facts = [(path, record and (record.pages or record.id, record.mode)) for path, record in now]
        fringe = seen.comparison.fringe(seen.differences or [])
        amended = [each.time for each in self.stored.amendments]
        mark = hashlib.sha256(ascii([*facts, (self.head() or "", None), *fringe, *amended]).encode()).hexdigest()
        if grounds := grounds_of(seen.comparison, self.stored.folder / LEDGER_FILE, began):
            remember_mark(self.stored, last_acted, mark, grounds)
        return mark

    def head(self) -> str | None:
        with suppress(git.GitError):
            return git.find_commit(self.root, "HEAD") if self.stored.commit else None
        return None
