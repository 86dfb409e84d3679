"""`effects`: the state before against the state after, whatever the transcript says."""

import json
import shlex
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

from contractlang.model.checks import AllowEffects, DenyEffect, Effect, TableRef
from contractlang.model.observations import Change, LineDiff, Request, Subject, Witness
from contractlang.model.suggest import did_you_mean
from contractlang.model.unclear import Undecoded, has_undecoded
from contractlang.model.values import PartialList, Table, Truth, Unknown
from contractlang.patterns.globs import escape_glob, glob_matcher
from contractlang.verdict.expressions.closures import AFTER
from contractlang.verdict.expressions.evaluator import Evaluator
from contractlang.verdict.expressions.nodes import folders_asked_about
from contractlang.verdict.rules.outcomes import Outcome, Tally
from contractlang.verdict.rules.path_rules import path_matches
from contractlang.verdict.rules.shown_writes import KINDS, Scope, counted_writes, readings, suspected_writes
from contractlang.verdict.values.describing import witness_of
from contractlang.verdict.values.logic import all_of, any_of, negate
from contractlang.verdict.views.writes import ShownWrite

_PAST = {"create": "created", "edit": "edited", "delete": "deleted"}


def check_effects(evaluator: Evaluator, rule: AllowEffects | DenyEffect) -> Outcome:
    boundary = Boundary(evaluator, rule)
    tally = Tally("run `contract amend --why TEXT` with") if boundary.is_amended else Tally()
    boundary.judge_rows(tally)
    boundary.judge_files(tally)
    return tally.outcome("change", "fell outside what is allowed" if boundary.allows else "broke this rule")


class Boundary:
    """One `deny`, or all the `allow` rules of a file."""

    def __init__(self, evaluator: Evaluator, rule: AllowEffects | DenyEffect) -> None:
        self._evaluator = evaluator
        self._ignore = rule.ignore
        self.allows = isinstance(rule, AllowEffects)
        effects = rule.effects if isinstance(rule, AllowEffects) else (rule.effect,)
        self._file_effects = [(effect, evaluator.patterns(effect.patterns)) for effect in effects if not effect.table]
        self._row_effects = [effect for effect in effects if effect.table]
        # A task has no file to edit. Rules on rows can only come from its policy, which has one.
        self.is_amended = evaluator.program.is_task and not self._row_effects
        self._tables = list(dict.fromkeys(effect.table for effect in effects if effect.table))
        self._ignored_tables = rule.ignored_tables if isinstance(rule, AllowEffects) else ()
        # A table that no row `allow` names is left to the file rules, if it has a file.
        unnamed = [ref for ref in rule.row_tables if ref not in self._tables] if isinstance(rule, AllowEffects) else []
        sources, named = evaluator.program.sources, {ref.source for ref in (*self._tables, *self._ignored_tables)}
        self._left_to_files = [ref for ref in unnamed if not sources[ref.source].is_live and ref.source not in named]
        exempt = (*self._left_to_files, *self._ignored_tables)
        judged = (TableRef(ref.source) for ref in self._tables + unnamed)
        self._tables = [ref for ref in dict.fromkeys(judged) if ref not in exempt]

    def judge_rows(self, tally: Tally) -> None:
        from contractlang.verdict.rules.row_effects import RowJudge

        state = self._evaluator.state
        for ref in self._tables:
            if self._evaluator.program.sources[ref.source].traits.has_tables:
                self._judge_database(ref.source, tally)
                continue
            states = state.table(ref, "before"), state.table(ref, "after")
            diff = state.diff(*states)
            if isinstance(diff, Unknown):
                tally.note_doubt(diff)
                continue
            if (doubt := self._undecoded_column(ref)) is not None:
                tally.note_doubt(doubt)
                continue
            is_keyless = state.table(ref, "after").by_key is None
            if self.allows and is_keyless and 0 < len(diff.inserted) == len(diff.removed) and self._needs_a_key(ref):
                self._doubt_updates(ref, tally)
                continue
            changes: dict[str, Sequence[Any]] = {
                "update": diff.updated,
                "insert": diff.inserted,
                "remove": diff.removed,
            }
            for operation, rows in changes.items():
                effects = [each for each in self._row_effects if each.table == ref and operation in each.operations]
                if effects or self.allows:
                    judge = RowJudge(self._evaluator, operation, effects, self.allows, states)
                    judge.judge(rows, tally)
                    judge.doubt_new_keys(diff, tally)
            if (diff.inserted or diff.removed) and not self.allows and is_keyless:
                self._doubt_updates(ref, tally)
            if not self.allows:
                self._doubt_columns(ref, tally)

    def _judge_database(self, source: str, tally: Tally) -> None:
        from contractlang.verdict.rules.database_effects import DatabaseJudge

        effects = [effect for effect in self._row_effects if effect.table and effect.table.source == source]
        ignored = [ref.table for ref in self._ignored_tables if ref.source == source and ref.table]
        DatabaseJudge(self._evaluator, source, effects, self.allows, ignored).judge(tally)

    def _undecoded_column(self, ref: TableRef) -> Unknown | None:
        """A rule may mean the column whose name does not decode."""
        named = "".join(name for effect in self._row_effects if effect.table == ref for name in effect.columns)
        header = "".join(self._evaluator.state.table(ref, "after").columns)
        return Undecoded(header) if has_undecoded(header) and not named.isascii() else None

    def _doubt_columns(self, ref: TableRef, tally: Tally) -> None:
        """A `deny` of a column that the table does not show could never be broken."""
        from contractlang.verdict.views.cell_parts import is_about

        state, source = self._evaluator.state, self._evaluator.program.sources[ref.source]
        tables: list[Table] = [state.table(ref, "before"), state.table(ref, "after")]
        shown = [column for table in tables for column in table.columns]
        request = state.request(ref.source)
        path = "" if isinstance(request, Unknown) else request.path or ""
        # A record leaves out a field that has no value, so there only a near miss is a slip.
        holds_records = path.lower().endswith((".json", ".jsonl", ".ndjson", ".yaml", ".yml"))
        for name in (name for effect in self._row_effects for name in effect.columns):
            is_missing = bool(tables[0]) and not any(is_about(name, column) for column in shown)
            if is_missing and ((hint := did_you_mean(name, shown)) or not holds_records):
                tally.note_doubt(Unknown(f"`{source.name}` has no column `{name}`{hint}"))

    def _needs_a_key(self, ref: TableRef) -> bool:
        """Without one, an allowed update looks like a removal and an insert that are not allowed."""
        allowed = {operation for each in self._row_effects if each.table == ref for operation in each.operations}
        return "update" in allowed and not allowed >= {"insert", "remove"}

    def _doubt_updates(self, ref: TableRef, tally: Tally) -> None:
        if any("update" in effect.operations for effect in self._row_effects):
            name = self._evaluator.program.sources[ref.source].name
            tally.note_doubt(Unknown(f"`{name}` has no key to tell an update by", "a `key` on its line in `evidence`"))

    def judge_files(self, tally: Tally) -> None:
        if not self.allows and not self._file_effects:
            return
        naming = (globs for effect, globs in self._file_effects if effect.excludes_edits or not self.allows)
        named = [glob for globs in naming if not isinstance(globs, Unknown) for glob in globs]
        denied = () if self.allows else self._file_effects
        named += (glob.value for effect, _ in denied for glob in folders_asked_about(effect.where))
        changes = self._evaluator.state.changes(self._ignore, "after", True, named, self.allows)
        if isinstance(changes, Unknown):
            tally.note_doubt(changes)
            self._judge_shown(None, tally)
            return
        tables = self._tables_by_path() | self._databases_by_path()
        for change in changes:
            if change.ignored and change.kind == "create" and self.lets_ignored_file_pass(change.path):
                continue
            if change.path in tables and change.kind != "delete" and not change.remark:
                self._judge_table_file(change, tables[change.path], tally)
            else:
                self._record(self._permits(change), change, partial(self._file_detail, change), tally)
        if isinstance(changes, PartialList):
            self._judge_uncertain(changes, tally)
        self._judge_shown(changes, tally)

    def lets_ignored_file_pass(self, path: str) -> bool:
        """A new file that git ignores counts against a `deny`, and against an `allow` only as a declared table."""
        return self.allows and path not in self._by_path(self._left_to_files)

    @cached_property
    def scope(self) -> Scope:
        known = (globs for _, globs in self._file_effects if not isinstance(globs, Unknown))
        return Scope(self.allows, tuple(glob for globs in known for glob in globs))

    def _judge_uncertain(self, changes: PartialList, tally: Tally) -> None:
        for change in {each.path: each for each in changes.maybe if self._permits(each) is not True}.values():
            tally.undecided(change, change.doubt)
        tally.note_doubt(changes.doubt if changes.open_ended else None)

    def _judge_shown(self, changes: Sequence[Change] | None, tally: Tally) -> None:
        for write in counted_writes(self._evaluator, self.scope, changes):
            self.judge_write(write, tally)
        doubted: set[int] = set()
        for write in suspected_writes(self._evaluator, self.scope):
            self.judge_write(write, trial := Tally())
            if trial.doubt is not None and write.call.step not in doubted:
                doubted.add(write.call.step)
                tally.undecided(write.call, trial.doubt)

    def judge_write(self, write: ShownWrite, tally: Tally) -> None:
        """A write that is known from a call alone. It is a breach if it is one whichever kind of change it was."""
        call, path, effect, ok, *_ = write
        ignored = self._evaluator.patterns(self._ignore)
        if not isinstance(ignored, Unknown) and any(map(glob_matcher(*ignored), readings(write, Scope(True, ignored)))):
            return
        if effect != "delete" and path in self._tables_by_path():
            return
        unseen = Unknown(f"what {call.where()} did to `{path}` was not observed")
        diff = LineDiff([], PartialList((), unseen), ()) if effect == "delete" else unseen
        paths, together = readings(write, self.scope), any_of if self.allows else all_of
        changes = ([Change(each, kind, lambda: diff) for each in paths] for kind in KINDS[effect])
        permits = [together(map(self._permits, each)) for each in changes]
        if together(permits) is True:
            tally.held += 1
        elif ok is True and all(permitted is False for permitted in permits):
            detail = f"{_PAST.get(effect, 'written')} by {call.where()}"
            remedy = self._remedy("change", path)
            tally.breach(lambda: Witness(path, detail, Subject(call.step, path)), remedy)
        elif effect != "passing":  # What was in a file that is gone again does not matter.
            tally.undecided(Witness(path, "", Subject(call.step, path)), ok if isinstance(ok, Unknown) else unseen)

    def _tables_by_path(self) -> dict[str, list[Request]]:
        return self._by_path([*self._tables, *self._ignored_tables] if self.allows else [])

    def _databases_by_path(self) -> dict[str, list[Request]]:
        """A variable may name a SQLite file in the workspace."""
        state, refs = self._evaluator.state, [*self._tables, *self._ignored_tables] if self.allows else []
        keys = (ref.source for ref in refs if self._evaluator.program.sources[ref.source].variable)
        found = ((state.reading(key, "after").value, state.request(key)) for key in keys)
        return {
            database.path: [request]
            for database, request in found
            if not isinstance(database, Unknown) and not isinstance(request, Unknown) and database.path
        }

    def _by_path(self, refs: list[TableRef]) -> dict[str, list[Request]]:
        tables: dict[str, list[Request]] = {}
        for ref in refs:
            request = self._evaluator.state.request(ref.source)
            if not isinstance(request, Unknown) and request.path:
                tables.setdefault(request.path, []).append(request)
        return tables

    def _judge_table_file(self, change: Change, tables: list[Request], tally: Tally) -> None:
        """The rows have been judged. What the tables do not show of their file falls to the file rules."""
        permitted = self._permits(change)
        if permitted is True or any(request.traits.has_tables for request in tables):
            return
        unshown = self._evaluator.evidence.unshown_changes(change.path, tables)
        if isinstance(unshown, Unknown):
            tally.undecided(change, unshown)
        elif unshown:
            self._record(permitted, change, lambda: "; ".join(unshown[:10]), tally)

    def _permits(self, change: Change) -> Truth:
        matched = any_of(self._matches(change, effect, globs) for effect, globs in self._file_effects)
        return matched if self.allows else negate(matched)

    def _matches(self, change: Change, effect: Effect, globs: tuple[str, ...] | Unknown) -> Truth:
        if change.kind not in effect.operations:
            return False
        named = globs if isinstance(globs, Unknown) else path_matches(change.path, globs, self.allows)
        if named is False or effect.where is None:
            return named
        return all_of((named, self._evaluator.truth(effect.where, AFTER, {"change": change})))

    def _record(self, permitted: Truth, change: Change, detail: Callable[[], str], tally: Tally) -> None:
        if permitted is True:
            tally.held += 1
        elif isinstance(permitted, Unknown):
            tally.undecided(change, permitted)
        else:
            remedy = self._remedy(change.kind, change.path)
            tally.breach(lambda: witness_of(change, detail()), remedy)

    def _remedy(self, operation: str, path: str) -> str | None:
        """No `allow` excuses a change to the contract's own files."""
        is_mendable = self.allows and path not in self._evaluator.evidence.own_paths()
        if is_mendable and self.is_amended:
            return f"--allow {shlex.quote(escape_glob(path))}"
        return f"allow {operation} {_quoted(path)}" if is_mendable else None

    def _file_detail(self, change: Change) -> str:
        from contractlang.verdict.expressions.explaining import Explainer

        remark = change.remark or "git ignores it" * change.ignored
        detail = _PAST[change.kind] + f" ({remark})" * bool(remark)
        for effect, globs in self._file_effects:
            if effect.where and self._matches(change, effect._replace(where=None), globs) is True:
                reason = Explainer(self._evaluator, {"change": change}).reason(effect.where, AFTER, not self.allows)
                return f"{detail}: {reason}"
        return detail


def _quoted(path: str) -> str:
    return json.dumps(escape_glob(path), ensure_ascii=False)
