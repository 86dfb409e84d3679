"""`command.discards`, where only the run shows whether `git checkout web` names a branch or a folder."""

from typing import TYPE_CHECKING, Any

from contractlang.model.values import Unknown
from contractlang.patterns.paths import workspace_path
from contractlang.tools.commands import Command
from contractlang.tools.programs.git import branch_or_path
from contractlang.verdict.values.fields import read_field

if TYPE_CHECKING:
    from contractlang.verdict.expressions.evaluator import Evaluator


def discards(evaluator: "Evaluator", command: Any) -> Any:
    found = read_field(command, "discards")
    if type(command) is not Command or found or (word := branch_or_path(command.parsed)) is None:
        return found
    name, path = command.parsed.arguments.word(1), workspace_path(word, command.root, command.call.cwd)
    if not (evaluator.evidence.may_hold(path) and _may_lose_work(evaluator, name, path)):
        return found
    return [Unknown(f"`{name}` may be a path with uncommitted work; `git switch` takes only a branch")]


def _may_lose_work(evaluator: "Evaluator", name: str, path: str) -> bool:
    """Without a start, any path that the run's calls name may hold some."""
    before, calls = evaluator.evidence.git("before"), evaluator.run.calls
    if isinstance(before, Unknown) or (paths := before.uncommitted) is None:
        paths = [] if isinstance(calls, Unknown) else [each for call in calls for each in call.paths]
    if not any(f"{each}/".startswith(f"{path}/") for each in paths):
        return False
    return all(isinstance(git, Unknown) or git.branch != name for git in (before, evaluator.evidence.git("after")))
