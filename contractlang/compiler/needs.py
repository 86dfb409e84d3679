"""What a contract can read, worked out once, before there is a run."""

from contractlang.model.checks import (
    AllowEffects,
    CallRule,
    DenyEffect,
    Limit,
    Needs,
    NeverRetry,
    Node,
    Program,
    RetryLimit,
)
from contractlang.verdict.expressions.nodes import reachable, sources_of


def with_needs(program: Program) -> Program:
    """Adds to `needs.outputs`, which takes the types of expressions, all that follows from the checks."""
    outputs, rules = program.needs.outputs, [check.rule for check in program.checks]
    nodes = list(reachable(program, (program.checks, program.triggers, tuple(program.sources.values()))))
    guarded = tuple(rule for rule in rules if isinstance(rule, CallRule | Limit))
    sees_calls = any(node.op in ("var", "builtin") and node.value in ("call", "calls") for node in nodes)
    used = {node.value for node in nodes if node.op == "source"}.union(*map(sources_of, rules))
    builtins = {node.value for node in nodes if node.op == "builtin"}
    builtins |= {"git" for node in nodes if (node.op, node.value) == ("call", "was_committed")}
    needs = Needs(
        outputs,
        arguments=outputs or sees_calls or any(isinstance(rule, RetryLimit | NeverRetry) for rule in rules),
        history=any(node.op == "builtin" for node in reachable(program, guarded)),
        builtins=tuple(sorted(builtins)),
        globs=tuple(node.args[0] for node in nodes if node.op == "call" and node.value in ("exists", "files")),
        sources=tuple(key for key in program.sources if key in used),
        changed=tuple(node.args[0] for node in nodes if (node.op, node.value) == ("call", "changed")),
    )
    databases = {key: source for key, source in program.sources.items() if source.traits.has_tables}
    sparing = {key: source._replace(skipped=_unread_tables(program, key, nodes)) for key, source in databases.items()}
    return program._replace(needs=needs, sources=program.sources | sparing)


def joined_needs(needs: list[Needs]) -> Needs:
    """Of a contract and its parts."""
    return Needs(
        outputs=any(each.outputs for each in needs),
        arguments=any(each.arguments for each in needs),
        history=needs[0].history,
        builtins=tuple(sorted({name for each in needs for name in each.builtins})),
        globs=tuple(glob for each in needs for glob in each.globs),
        sources=tuple(dict.fromkeys(key for each in needs for key in each.sources)),
        changed=tuple(glob for each in needs for glob in each.changed),
    )


def _unread_tables(program: Program, key: str, nodes: list[Node]) -> tuple[str, ...]:
    """Those of a database that every closed `effects` ignores, and that no `deny` or expression can mean."""
    rules = [check.rule for check in program.checks]
    closures = [rule for rule in rules if isinstance(rule, AllowEffects) and key in sources_of(rule)]
    ignored = [{ref.table for ref in rule.ignored_tables if ref.source == key and ref.table} for rule in closures]
    denied = (rule.effect for rule in rules if isinstance(rule, DenyEffect) and "alter" not in rule.effect.operations)
    read = [effect.table.table for effect in denied if effect.table and effect.table.source == key]
    picks = [node for node in nodes if node.op in ("member", "index") and _is_source(node.args[0], key)]
    read += [node.value if node.op == "member" else _text(node.args[1]) for node in picks]
    if not ignored or len(picks) < sum((node.op, node.value) == ("source", key) for node in nodes) or not all(read):
        return ()
    meant = set(map(_folded, filter(None, read)))
    return tuple(sorted(table for table in set.intersection(*ignored) if _folded(table) not in meant))


def _is_source(node: Node, key: str) -> bool:
    """Now, or as in `old(db)`."""
    if (node.op, node.value) == ("call", "old"):
        return _is_source(node.args[0], key)
    return (node.op, node.value) == ("source", key)


def _folded(table: str) -> str:
    return table.casefold().removeprefix("public.")


def _text(node: Node) -> str | None:
    return node.value if node.op == "const" and isinstance(node.value, str) else None
