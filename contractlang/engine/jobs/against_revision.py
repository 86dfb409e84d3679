"""Judging the working tree against a revision, as for a pull request."""

import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from contractlang.engine.checks.checking import Checked, Settings, paths_in, workspace_root
from contractlang.engine.checks.last_values import save_last_check
from contractlang.engine.checks.opening import Parts
from contractlang.engine.contracts.loading import compile_file, load_checks
from contractlang.engine.contracts.needs import interests_of
from contractlang.engine.contracts.params import bind_params
from contractlang.engine.contracts.revisions import SourcesAtRevision
from contractlang.engine.jobs.agent_logs import named_record
from contractlang.engine.jobs.amending import waivers
from contractlang.engine.jobs.observing import Baseline, Sighting, observe_and_judge
from contractlang.evidence.transcripts import read_transcript
from contractlang.evidence.workspace.states import Difference
from contractlang.model.amendments import amended
from contractlang.model.errors import ContractError
from contractlang.model.observations import HANDOFF_FILES
from contractlang.model.records import GitState
from contractlang.recording.processes.state_folders import temporary_copy
from contractlang.recording.store.jobs import contract_place
from contractlang.recording.store.objects import Objects
from contractlang.recording.store.run_folders import own_folders
from contractlang.recording.workspace import git
from contractlang.recording.workspace.checkouts import check_out
from contractlang.recording.workspace.comparing import Comparison
from contractlang.recording.workspace.examining import Examiner
from contractlang.recording.workspace.own_writes import undo_own_writes, workspace_ledger
from contractlang.recording.workspace.revisions import index_fringe, merge_base, snapshot_at, working_tree
from contractlang.recording.workspace.snapshots import Snapshot
from contractlang.recording.workspace.tracked import hash_algorithm
from contractlang.recording.workspace.tracking import WriteTracker
from contractlang.recording.workspace.workspace_lock import turn_in


def check_base(
    contract: str,
    revision: str,
    settings: Settings,
    named: Parts,
    execute: bool,
    cleanup: ExitStack,
    waive: Sequence[str] = (),
    why: str = "",
) -> Checked:
    """The contract as it was at `revision` judges, and is `evaluator.program` of the result."""
    root = workspace_root(contract_place(contract))
    if git.repository_above(root) is None:
        raise ContractError(f"{contract}: is not in a git repository, which `--base` needs")
    cleanup.enter_context(turn_in(root))
    base = merge_base(root, revision)
    sources = SourcesAtRevision(root, revision)
    is_pinned = sources.content(contract) is not None
    program = compile_file(contract, sources) if is_pinned else load_checks(contract)
    program = amended(program, list(waivers(program, waive, why)))
    given = bind_params(program, {}, settings.params, contract).given
    transcript = read_transcript(named.transcript, outputs=program.needs.outputs) if named.transcript else None
    agent = named_record(named, transcript)
    objects = Objects(Path(cleanup.enter_context(tempfile.TemporaryDirectory())), hash_algorithm(root))
    before = snapshot_at(root, base, is_past=True)
    baseline = Baseline(
        f"the changes since {revision}",
        given,
        paths_in(root, program),
        GitState(None, base, False, []) if program.needs.git else None,
        copies={"before": temporary_copy(root, partial(check_out, before, root))},
        warnings=(f"{contract} is new since `{revision}`, so it is not pinned",) * (not is_pinned),
        is_pinned=is_pinned,
    )
    look = partial(_look, baseline, before, Examiner(root, objects, interests_of(program, given)), agent.files)
    _, checked = observe_and_judge(program, look, agent, settings, execute)
    save_last_check(contract, checked)
    return checked


def _look(baseline: Baseline, before: Snapshot, examiner: Examiner, inputs: Sequence[Path]) -> Sighting:
    after, tracked = working_tree(before, examiner, own_folders(None))
    after.fringe += index_fringe(before, after, tracked)
    tracker = WriteTracker(after, before, examiner, workspace_ledger(examiner.root))

    def was_staged(path: str) -> bool:
        """Whoever stages what a command wrote, or its deletion, makes it their own."""
        now = after.files.get(path)
        return tracked.ids.get(path) == (now and now.id) and (now is not None or path in before.files)

    undo_own_writes(after, workspace_ledger(examiner.root), was_staged)
    comparison, own = Comparison(before, after, examiner), baseline.own_paths
    differences = [each for each in comparison.differences(inputs) if each.path not in own or each.kind != "create"]
    differences += (Difference(name, "create") for name in HANDOFF_FILES if name in after.others)
    return Sighting(baseline, comparison, sorted(differences), tracker)
