"""The two states of the workspace as expressions see them: evidence, files, changes and diffs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from contractlang.model.checks import Node, Rubric, TableRef
from contractlang.model.databases import Database, DatabaseTable
from contractlang.model.observations import Change, File, Reading, Request, Side
from contractlang.model.protocols import Judge, Score
from contractlang.model.records import Suite
from contractlang.model.values import PartialList, Table, Truth, Unknown
from contractlang.patterns.globs import escape_glob, folder_meant, glob_matcher, has_wildcard
from contractlang.verdict.expressions.closures import Mode
from contractlang.verdict.values.conversions import to_text, wrong_type
from contractlang.verdict.values.describing import lacks_its_slash
from contractlang.verdict.values.fields import Absent
from contractlang.verdict.views.conversation import conversation
from contractlang.verdict.views.table_diffs import Diff, diff_tables

if TYPE_CHECKING:
    from contractlang.verdict.expressions.evaluator import Evaluator

NO_JUDGE = Unknown(
    "no judge is set up to score rubrics", "a model (`--judge-url` and `--judge-model`) or a person (`--review FILE`)"
)


class StateView:
    def __init__(self, evaluator: "Evaluator", judge: Judge | None) -> None:
        self._evaluator = evaluator
        self._evidence = evaluator.evidence
        self._judge = judge
        self.readings: dict[tuple[str, Side], Reading] = {}
        self._diffs: dict[tuple[int, int, bool], tuple[Diff, Table, Table]] = {}
        self.scores: dict[int, list[Score]] = {}
        """What the judge answered, by the id of the `judge(…)` that asked."""

    def request(self, key: str, side: Side = "after") -> Request | Unknown:
        source = self._evaluator.program.sources[key]
        path = None if source.path is None else to_text(self._evaluator.value(source.path, Mode(side)))
        if isinstance(path, Unknown):
            return path
        path = path and path.removeprefix("./")
        return Request(**source._asdict())._replace(path=path)

    def reading(self, key: str, side: Side) -> Reading:
        if (key, side) not in self.readings:
            request = self.request(key, side)
            self.readings[key, side] = (
                Reading(request) if isinstance(request, Unknown) else self._evidence.read(request, side)
            )
        return self.readings[key, side]

    def table(self, ref: TableRef, side: Side) -> Any:
        return self.reading(ref.source, side).value

    def suites_read(self) -> list[Suite]:
        """As they are at the end. One with hidden tests runs the others again, so it is left out."""
        sources = self._evaluator.program.sources
        ends = (each for (key, side), each in self.readings.items() if side == "after" and not sources[key].hidden)
        return [reading.value for reading in ends if isinstance(reading.value, Suite)]

    def tables_read(self) -> list[str]:
        values = (reading.value for reading in self.readings.values())
        return list(dict.fromkeys(value.name for value in values if isinstance(value, Table | Database)))

    def diff(self, before: Any, after: Any, shared_columns_only: bool = False) -> Diff | Unknown:
        if isinstance(before, Absent) and isinstance(after, DatabaseTable):
            before = Table(after.name, (), ())
        if isinstance(after, Absent) and isinstance(before, DatabaseTable):
            after = Table(before.name, (), ())
        for table in (after, before):
            if not isinstance(table, Table):
                return wrong_type(table, "a table")
        shared_columns_only &= before.columns != after.columns
        if (key := (id(before), id(after), shared_columns_only)) not in self._diffs:
            # Holding the tables keeps their ids from being used again.
            self._diffs[key] = diff_tables(before, after, shared_columns_only), before, after
        return self._diffs[key][0]

    def files(self, glob: str, side: Side) -> list[File] | Unknown:
        files = self._evidence.files(glob, side)
        if files == [] and glob and not has_wildcard(glob) and not glob.endswith("/"):
            within = self._evidence.files(f"{glob}/", side)
            return lacks_its_slash(glob) if isinstance(within, list) and within else files
        return files

    def exists(self, glob: str, side: Side) -> Truth:
        files = self.files(glob, side)
        return files if isinstance(files, Unknown) else any(file.size for file in files)

    def was_committed(self, path: str) -> Truth:
        git = self._evidence.git("before")
        if isinstance(git, Unknown) and self._is_written(path):
            reason = f"the run wrote {path} itself, and nothing shows whether it held other changes before"
            return Unknown(reason, "a job begun with `contract start`")
        if isinstance(git, Unknown) or git.uncommitted is None or path in git.uncommitted:
            return False
        files = self._evidence.files(escape_glob(path), "before")
        return not isinstance(files, Unknown) and [(file.path, file.ignored) for file in files] == [(path, False)]

    def _is_written(self, path: str) -> bool:
        run = self._evaluator.run
        calls = () if isinstance(run.calls, Unknown) else run.calls
        return any(write.path == path for call in calls if call.ran for write in run.activity(call).writes)

    def changed(self, glob: str, side: Side) -> Truth:
        changes = self.changes((), side, new_ignored_too=True, named=(glob,))
        if isinstance(changes, Unknown):
            return changes
        matches = glob_matcher(glob)
        if any(matches(change.path) for change in changes):
            return True
        if isinstance(changes, PartialList):
            doubts: list[Unknown] = [each.doubt for each in changes.maybe if matches(each.path)]
            if doubts or changes.open_ended:
                return doubts[0] if doubts else changes.doubt
        is_a_folder = not has_wildcard(glob) and any(folder_meant((glob,), change.path) for change in changes)
        return lacks_its_slash(glob) if is_a_folder else False

    def changes(
        self,
        ignore: tuple[Node, ...],
        side: Side = "after",
        new_ignored_too: bool = False,
        named: Sequence[str] = (),
        for_allow: bool = False,
    ) -> list[Change] | Unknown:
        """`named` are the globs of the rule that asks. A `PartialList` if some changes are uncertain."""
        changes, globs = self._evidence.changes() if side == "after" else [], self._evaluator.patterns(ignore)
        if isinstance(changes, Unknown):
            return changes
        if isinstance(globs, Unknown):
            return globs
        is_ignored = glob_matcher(*globs)

        def counted(found: Sequence[Change]) -> list[Change]:
            kept = (each for each in found if new_ignored_too or not (each.ignored and each.kind == "create"))
            return [each for each in kept if not is_ignored(each.path)] if globs else list(kept)

        fringe = self._evidence.fringe_changes(named, for_allow) if side == "after" else []
        certain = counted([*changes, *fringe])
        if isinstance(fringe, PartialList) and ((maybe := counted(fringe.maybe)) or fringe.open_ended):
            return PartialList(certain, fringe.doubt, maybe, fringe.open_ended)
        return certain

    def score(self, asker: Node, rubric: Rubric, texts: list[str]) -> Any:
        text = texts[0] if texts else conversation(self._evaluator.run.transcript)
        if isinstance(text, Unknown):
            return text
        if not text.strip():
            # With nothing to quote there could be no deduction, so an empty text would get full marks.
            return Unknown(f"the text for `{rubric.name}` is empty", "a text to judge")
        if self._judge is None:
            return NO_JUDGE
        score = self._judge.score(rubric, text, texts[1] if len(texts) > 1 else None)
        if isinstance(score, Unknown):
            return score
        self.scores.setdefault(id(asker), []).append(score)
        return score.value
