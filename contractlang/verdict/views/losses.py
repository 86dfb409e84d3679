"""What git no longer holds after a job, or never will."""

from typing import TYPE_CHECKING

from contractlang.model.observations import Change, Side
from contractlang.model.records import Commit, GitState
from contractlang.model.values import Record, Unknown
from contractlang.patterns.clipping import clip

if TYPE_CHECKING:
    from contractlang.verdict.expressions.evaluator import Evaluator

_REWRITING = ("git commit --amend", "git rebase", "git pull --rebase", "git filter-branch", "git filter-repo")
_MOVING = ("git reset", "git branch", "git update-ref")


class LostWork(Record):
    __slots__ = ("path",)
    record_name = "lost work"
    message = "it had uncommitted changes at the start, which no file, commit or stash holds now"

    def __init__(self, path: str) -> None:
        self.path = path

    def where(self) -> str:
        return self.path


class RewrittenCommit(Record):
    __slots__ = ("_cause", "id", "message")
    record_name = "commit"

    def __init__(self, commit: Commit, cause: str) -> None:
        self.id, self.message, self._cause = commit.id, commit.message, cause

    def where(self) -> str:
        return f"commit {self.id[:10]}{self._cause}"


def lost_work(evaluator: "Evaluator", side: Side) -> list[LostWork] | Unknown:
    state = _git(evaluator, side)
    return state if isinstance(state, Unknown) else [LostWork(path) for path in state.lost]


def rewritten_commits(evaluator: "Evaluator", side: Side) -> list[RewrittenCommit] | Unknown:
    state = _git(evaluator, side)
    if isinstance(state, Unknown):
        return state
    commands = evaluator.run.commands if state.rewritten else []
    ran = [] if isinstance(commands, Unknown) else [each for each in commands if each.ok is not False]
    suspects = (each for pattern in (*_REWRITING, *_MOVING) for each in ran if each.matches(pattern) is True)
    cause = next((f", after `{clip(each.text, 60)}` at step {each.step}" for each in suspects), "")
    return [RewrittenCommit(commit, cause) for commit in state.rewritten]


def ignored_additions(evaluator: "Evaluator", side: Side) -> list[Change] | Unknown:
    changes = evaluator.evidence.changes() if side == "after" else []
    return changes if isinstance(changes, Unknown) else [c for c in changes if c.ignored and c.kind == "create"]


def _git(evaluator: "Evaluator", side: Side) -> GitState | Unknown:
    """A run that began outside git had nothing uncommitted, and no commit."""
    state = evaluator.evidence.git(side)
    is_outside = isinstance(state, Unknown) and state.cause == "no_repository"
    return GitState(None, None, False, []) if is_outside else state
