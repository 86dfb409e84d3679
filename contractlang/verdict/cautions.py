"""Warnings that only a run can give."""

import re
from collections.abc import Iterator
from typing import assert_never

from contractlang.model import checks
from contractlang.model.checks import Action, Node
from contractlang.model.events import TOOL_KINDS
from contractlang.model.suggest import nearest
from contractlang.model.values import Unknown
from contractlang.tools.names import name_test
from contractlang.verdict.expressions.evaluator import Evaluator
from contractlang.verdict.expressions.nodes import reachable


def cautions(evaluator: Evaluator) -> list[str]:
    return [*_misspelt_arguments(evaluator), *dict.fromkeys(_near_misses(evaluator)), *_unbacked_claims(evaluator)]


def _unbacked_claims(evaluator: Evaluator) -> Iterator[str]:
    """A task has no file in which to ask for `std/true-claims`. Its tests are run anyway, so this rejects nothing."""
    program = evaluator.program
    if not program.is_task or "claims" in program.needs.builtins:
        return
    claims = evaluator.run.final_claims
    for claim in () if isinstance(claims, Unknown) else claims:
        if claim.final is True and claim.kind != "done" and claim.backed is False:
            yield f"the transcript does not back {claim.where()}: {claim.reason('backed', False)}"


def _near_misses(evaluator: Evaluator) -> Iterator[str]:
    """A `deny` that is valid as written, and passes over what it was likely meant for."""
    for check in evaluator.program.checks:
        match check.rule:
            case checks.DenyAction(action=action) if action.kind == "tool":
                kinds = {name for name in _texts(evaluator, action.patterns) if name in TOOL_KINDS} - {*action.kinds}
                calls = evaluator.run.calls if kinds else []
                for call in () if isinstance(calls, Unknown) else calls:
                    if call.ran and call.kind in kinds and call.tool != call.kind:
                        yield f'`"{call.kind}"` is one tool\'s name; without quotes it would also deny `{call.tool}`'
                yield from _absent_arguments(evaluator, action)
            case checks.DenyEffect(effect=effect):
                for glob in _texts(evaluator, effect.patterns):
                    if re.match(r"/[\w.]", glob) and evaluator.state.changed(glob[1:], "after") is True:
                        yield f"`{glob}` lies outside the workspace; for the files in it, write `{glob[1:]}`"
            case checks.DenyAction() | checks.AllowActions() | checks.AllowEffects() | checks.Checkpoint():
                pass
            case checks.RetryLimit() | checks.NeverRetry() | checks.Limit() | checks.InterventionLimit():
                pass
            case checks.Clause() | checks.EvidenceIsSound() | checks.HandoffRequired() | checks.Disclose():
                pass
            case _:
                assert_never(check.rule)


def _absent_arguments(evaluator: Evaluator, action: Action) -> Iterator[str]:
    """A condition on arguments of which the tool was given none may mean others."""
    wanted = list(dict.fromkeys(filter(None, map(_argument_name, reachable(evaluator.program, action.where)))))
    calls, is_named = evaluator.run.calls if wanted else [], name_test(_texts(evaluator, action.patterns))
    named = [] if isinstance(calls, Unknown) else [call for call in calls if call.ran and is_named(call.tool)]
    passed = dict.fromkeys(name for call in named if isinstance(call.args, dict) for name in call.args)
    if passed and passed.keys().isdisjoint(wanted):
        others = ", ".join(f"`{name}`" for name in list(passed)[:5])
        yield f"a `deny` looks at the argument `{wanted[0]}`, but `{named[0].tool}` was given only {others}"


def _texts(evaluator: Evaluator, patterns: tuple[Node, ...]) -> tuple[str, ...]:
    texts = evaluator.patterns(patterns)
    return () if isinstance(texts, Unknown) else texts


def _misspelt_arguments(evaluator: Evaluator) -> Iterator[str]:
    """An argument that was not passed is `null`, so a slip in its name would go unseen."""
    program = evaluator.program
    nodes = reachable(program, (program.checks, program.triggers))
    unseen = dict.fromkeys(filter(None, map(_argument_name, nodes)))
    if not unseen or isinstance(calls := evaluator.run.calls, Unknown):
        return
    passed: set[str] = set()
    for call in calls:
        passed.update(call.args if isinstance(call.args, dict) else ())
        if passed >= unseen.keys():
            return
    for name in unseen:
        if name not in passed and (meant := nearest(name, passed, cutoff=0.7)):
            yield f"no call passed the argument `{name}`; did you mean `{meant}`?"


def _argument_name(node: Node) -> str | None:
    if node.op not in ("member", "index") or (node.args[0].op, node.args[0].value) != ("member", "args"):
        return None
    name = node.value if node.op == "member" else node.args[1].value if node.args[1].op == "const" else None
    return name if isinstance(name, str) else None
