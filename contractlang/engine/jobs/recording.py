"""Making a job's folder a recorded run of its latest check, with every secret masked."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from itertools import product
from pathlib import Path

from contractlang.engine.checks.checking import Checked, Settings, check_run
from contractlang.engine.checks.last_values import save_last_check
from contractlang.engine.checks.recorded import open_recorded
from contractlang.engine.jobs.observing import LiveRun
from contractlang.engine.jobs.open_jobs import OpenJob
from contractlang.evidence.transcripts import event_lines
from contractlang.evidence.workspace.ignore_rules import IgnoreRules
from contractlang.model.checks import Program
from contractlang.model.events import Call, Transcript
from contractlang.model.observations import Side
from contractlang.model.report import Finding
from contractlang.model.values import Unknown
from contractlang.patterns.paths import is_outside
from contractlang.patterns.secrets import masked
from contractlang.recording.store.end_records import EndRecord, save_end
from contractlang.recording.store.masked_objects import MaskedObjects
from contractlang.recording.store.objects import ID
from contractlang.recording.store.plain_events import PlainEvents
from contractlang.tools.calls import UNKNOWN_ARGS, UNKNOWN_OUTPUT
from contractlang.tools.declared import redacted, wary_catalogue
from contractlang.tools.outputs import is_refusal

_SIDES: tuple[Side, Side] = ("before", "after")


def record(job: OpenJob, run: LiveRun, checked: Checked, labels: Mapping[int, str]) -> Checked:
    """Makes the job's folder a recorded run of this check, and the report its contract's last."""
    agent, comparison = run.agent, run.seen.comparison
    objects, folder = comparison.examiner.objects, job.stored.folder
    assert isinstance(objects, MaskedObjects)
    mask = objects.stand_ins.text
    end = EndRecord(datetime.now(UTC).isoformat(timespec="milliseconds"), checked.report.verdict, run.workspace.record)
    end.executions, end.git, end.leftovers = run.executor.stored, masked(dict(run.git), mask), agent.leftovers
    end.labels, end.warnings, end.is_final = list(labels.items()), masked(list(run.warnings)), agent.is_final
    end.hosts, end.has_pulled = run.lookups.found, run.has_pulled
    save_last_check(job.stored.contract, checked)
    try:
        if agent.is_final or not (job.end and job.end.is_final):
            _look_at_the_rest(checked)
            comparison.keep_changes(run.workspace)
            if agent.transcript:
                plain = PlainEvents(folder, objects.stand_ins)
                events = _events_to_keep(agent.transcript, job.program, comparison.before.rules, plain)
                end.events = objects.add_masked(events)
                plain.save()
            end.handoff = (objects.add(agent.handoff[0]), agent.handoff[1]) if agent.handoff else None
            earlier = job.end.own_ids() if job.end else set()
            save_end(folder, end)
            if objects.has_masked and (settled := _lost_to_masking(job, checked)):
                save_end(folder, replace(end, settled=settled))
            objects.drop(earlier - _named_in(folder))
    except OSError as error:
        warning = f"this check was not recorded: {(error.strerror or str(error)).lower()}"
        return checked._replace(report=replace(checked.report, warnings=(*checked.report.warnings, warning)))
    return checked


def _lost_to_masking(job: OpenJob, checked: Checked) -> list[Finding]:
    """The findings that hang on what a secret spells. A judge's answers are kept anyway, and were given masked."""
    again = check_run(job.program, open_recorded(job.stored.folder), Settings(skip=checked.report.skipped))
    results = {(finding.place, finding.part): finding.result for finding in again.report.findings}
    placed = (each for each in checked.report.findings if each.place is not None and not each.judged_by)
    return [finding for finding in placed if results.get((finding.place, finding.part)) != finding.result]


def _named_in(folder: Path) -> set[str]:
    """Every id in any record of the job."""
    return {id for record in folder.glob("*.json") for id in re.findall(ID, record.read_text("latin-1"))}


def _look_at_the_rest(checked: Checked) -> None:
    """Puts in the record the files that skipped sections would read."""
    evaluator = checked.evaluator
    evaluator.evidence.changes()
    for key, side in product(evaluator.program.sources, _SIDES):
        request = evaluator.state.request(key, side)
        if not isinstance(request, Unknown) and request.path:
            evaluator.evidence.files(request.path, side)


def _events_to_keep(transcript: Transcript, program: Program, rules: IgnoreRules, plain: PlainEvents) -> bytes:
    """Without what calls showed and what they wrote into ignored files, unless the contract looks at it."""

    def is_secret(call: Call) -> bool:
        paths = call.paths if call.kind == "edit" else ()
        return any(not is_outside(path) and rules.ignores(path) for path in paths)

    def kept(call: Call) -> Call:
        # Readers keep the output of a call that failed, and `cat .env missing` fails.
        output = call.output if program.reads_output_of(call.kind) or is_refusal(call.output) else UNKNOWN_OUTPUT
        args = call.args if program.needs.arguments or not is_secret(call) else UNKNOWN_ARGS
        return plain.masked(call.replaced(args=args, output=output))

    catalogue = wary_catalogue(program)
    events = [
        redacted(each, catalogue, transcript.root, kept) if isinstance(each, Call) else plain.masked(each)
        for each in transcript.events
    ]
    return "".join(f"{line}\n" for line in event_lines(transcript.replaced(events=events))).encode()
