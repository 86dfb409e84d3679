"""The files that a contract can read, once its parameters have values."""

from typing import Any

from contractlang.model.checks import AllowEffects, DenyEffect, Node, Program
from contractlang.model.values import Unknown
from contractlang.recording.workspace.examining import Interests
from contractlang.verdict.expressions.evaluator import Evaluator
from contractlang.verdict.expressions.no_evidence import NoEvidence
from contractlang.verdict.expressions.nodes import folders_asked_about, free_variables, reachable


def interests_of(program: Program, given: dict[str, Any]) -> Interests:
    evaluator = Evaluator(program, NoEvidence(), given)

    def globs(node: Node) -> tuple[str, ...]:
        found = () if free_variables(node) else evaluator.patterns((node,))
        return () if isinstance(found, Unknown) else tuple(glob.removeprefix("./") for glob in found)

    located = [(source.kind, glob) for source in program.sources.values() if source.path for glob in globs(source.path)]
    rules = [check.rule for check in program.all_checks]
    denied = [rule.effect for rule in rules if isinstance(rule, DenyEffect)]
    allowed = (effect for rule in rules if isinstance(rule, AllowEffects) for effect in rule.effects)
    effects = (*denied, *(effect for effect in allowed if effect.excludes_edits))
    asking = (program.all_checks, *(each.triggers for each in (program, *program.parts)))
    loops = (node for node in reachable(program, asking) if node.value == "changes_in")
    asked = [glob for node in loops for glob in node.args[1:]]
    asked += (glob for effect in denied for glob in folders_asked_about(effect.where))
    watched = (*program.needs.changed, *asked, *(node for effect in effects for node in effect.patterns))
    protected = (node for effect in denied if "edit" in effect.operations for node in effect.patterns)
    return Interests(
        evidence=tuple(glob for _, glob in located),
        reports=tuple(glob for kind, glob in located if kind == "tests"),
        others=tuple(glob for node in program.needs.globs for glob in globs(node)),
        watched=tuple(dict.fromkeys(glob for node in watched for glob in globs(node))),
        protected=tuple(glob for node in protected for glob in globs(node)),
    )
