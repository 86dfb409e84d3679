"""Warnings that only a run can give."""

from collections.abc import Iterator

from contractlang.model.checks import Node
from contractlang.model.suggest import nearest
from contractlang.model.values import Unknown
from contractlang.verdict.evaluator import Evaluator
from contractlang.verdict.nodes import reachable


def misspelt_arguments(evaluator: Evaluator) -> Iterator[str]:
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
