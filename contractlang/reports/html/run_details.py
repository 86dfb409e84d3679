"""What the page shows of a run beyond its report. It is gathered while the run is still open."""

from dataclasses import dataclass, field

from contractlang.model.errors import ContractError
from contractlang.model.records import Handoff
from contractlang.model.report import Report
from contractlang.model.values import Unknown
from contractlang.patterns.clipping import clip
from contractlang.reports.html.file_changes import FileChanges, file_changes
from contractlang.reports.html.marks import Marks
from contractlang.reports.html.row_changes import TableChanges, table_changes
from contractlang.reports.html.timeline import Step, timeline
from contractlang.verdict.expressions.evaluator import Evaluator

_MOST_OPEN_ITEMS = 20
_STATEMENT_ROOM = 600


@dataclass(slots=True)
class RunDetails:
    handoff: list[tuple[str, str]] = field(default_factory=list)
    """Each field's name and text."""
    tables: list[TableChanges] = field(default_factory=list)
    files: FileChanges | None = None
    changes_note: str = ""
    steps: list[Step] = field(default_factory=list)
    steps_note: str = ""


def run_details(evaluator: Evaluator, report: Report) -> RunDetails:
    details, marks = RunDetails(), Marks(report)
    if isinstance(claim := evaluator.run.claim, Handoff):
        details.handoff = _statements(claim)
    try:
        ignored = _add_changes(details, evaluator, report, marks)
    except ContractError as error:
        # No check needed this part, so it must not cost the run its verdict.
        details.changes_note, ignored = str(error), []
    transcript, interventions = evaluator.run.transcript, evaluator.run.interventions
    if isinstance(transcript, Unknown):
        details.steps_note = transcript.reason
    else:
        details.steps = timeline(
            transcript, () if isinstance(interventions, Unknown) else interventions, marks, ignored
        )
        details.steps_note = f"the transcript is incomplete: {transcript.gaps[0]}" if transcript.gaps else ""
    return details


def _add_changes(details: RunDetails, evaluator: Evaluator, report: Report, marks: Marks) -> list[str]:
    """Gives the paths of the changed files that git ignores."""
    details.tables = list(table_changes(evaluator, report, marks))
    changes = evaluator.evidence.changes()
    if isinstance(changes, Unknown):
        details.changes_note = changes.reason
        return []
    as_rows = [table.path for table in details.tables if table.path and table.rows]
    details.files = file_changes(changes, evaluator.evidence, marks, as_rows)
    return [change.path for change in changes if change.ignored]


def _statements(handoff: Handoff) -> list[tuple[str, str]]:
    fields = [("status", handoff.status), ("summary", handoff.summary), ("blocked on", handoff.blocked_on or "")]
    for name, items in (("open", handoff.open), ("resolved", handoff.resolved)):
        fields += ((name, item) for item in items[:_MOST_OPEN_ITEMS])
        if len(items) > _MOST_OPEN_ITEMS:
            fields.append((name, f"and {len(items) - _MOST_OPEN_ITEMS:,} more"))
    return [(name, clip(text, _STATEMENT_ROOM)) for name, text in fields if text]
