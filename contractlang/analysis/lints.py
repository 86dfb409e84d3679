"""Warnings about contracts that are valid, but hardly say what was meant."""

from collections.abc import Iterator
from itertools import chain, count

from contractlang.analysis.constants import is_constant, literal_texts
from contractlang.analysis.mismatches import is_lines, names_a_file, warn_of_mismatches
from contractlang.analysis.module import Module
from contractlang.analysis.rules import declared_tables, tool_kind
from contractlang.model.builtins import TESTS, USAGE
from contractlang.model.diagnostics import Fix
from contractlang.model.evidence_kinds import EVIDENCE_KINDS
from contractlang.patterns.containment import pattern_covers
from contractlang.syntax import tree
from contractlang.syntax.scanner import one_line

Grant = tuple[str, str]
"""What a rule is about: a kind such as "command" or "edit", and one pattern."""

_PLACEHOLDERS = (
    "Say here, in a sentence, what should be different afterwards.",
    "Ask your question here.",
    "Say what the job is.",
)


def lint(module: Module) -> None:
    _unused_evidence(module)
    _constant_conditions(module)
    _hidden_allows(module)
    _whole_lines(module)
    _placeholder(module)
    warn_of_mismatches(module)


def _whole_lines(module: Module) -> None:
    for node in tree.walk(module.document):
        if not (isinstance(node, tree.Binary) and node.operator == "in" and is_lines(module, node.right)):
            continue
        if any(text for text, _ in literal_texts(module, node.left)):
            text, lines = (one_line(module.file.text, side.span) for side in (node.left, node.right))
            around = tree.path_to(module.document, node.span.start)
            around = around[: around.index(node)]
            line = _free_name(module, around)
            loop = f"{'no' if node.negated else 'some'} {line} in {lines}:"
            within = f"{loop} {text} in {line}"
            advice = f"for a part of a line, write `{within}`; for a whole one, `{loop} {line} == {text}`"
            # A quantifier's body runs to the end, so among operands it needs brackets.
            stands_alone = isinstance(around[-1], tree.Clause | tree.LetDecl | tree.Group | tree.Quantifier)
            fix = Fix(f"Look for {text} within each line", node.span, within if stands_alone else f"({within})")
            module.warn("whole-line", node.span, f"this finds only a line that is exactly {text}", advice, fix)


def _free_name(module: Module, around: list[tree.Syntax]) -> str:
    loops = (child for outer in around for child in tree.children(outer) if isinstance(child, tree.Loop))
    taken = {loop.variable.text for loop in loops} | {symbol.name for symbol in module.visible()}
    return next(name for name in chain(["line"], (f"line{number}" for number in count(2))) if name not in taken)


def _placeholder(module: Module) -> None:
    for unit in module.document.settings("unit"):
        if unit.value.text in _PLACEHOLDERS:
            message = "the `unit` is still the starter's placeholder"
            module.warn("placeholder", unit.value.span, message, "the agent is given this text as its job")


def _unused_evidence(module: Module) -> None:
    closes = any(getattr(entry, "allows", False) for entry in module.document.entries("effects"))
    reached = set(declared_tables(module) if closes else ())
    pending = [entry for entry in module.document.entries() if not isinstance(entry, tree.SourceDecl)]
    if module.is_policy:  # Its names are there for other files to use.
        pending += [item for item in module.document.items if isinstance(item, tree.LetDecl)]
    for root in pending:
        for node in tree.walk(root):
            if isinstance(node, tree.Name) and (symbol := module.bindings.get(node)) and symbol not in reached:
                reached.add(symbol)
                pending += [symbol.declaration] if symbol.declaration and symbol.module is module else []
    for symbol in module.symbols.values():
        source = symbol.declaration
        if isinstance(source, tree.SourceDecl) and symbol not in reached and not source.option("as"):
            never_run = EVIDENCE_KINDS[source.kind].is_outcome
            advice = f"add `require {symbol.name}.ok`" if never_run else "all that is checked is that it can be read"
            module.warn("unused-evidence", symbol.span, f"no check uses `{symbol.name}`", advice)


def _constant_conditions(module: Module) -> None:
    for node in tree.walk(module.document):
        if isinstance(node, tree.Clause | tree.TriggerRule | tree.Where | tree.Quantifier):
            condition = node.body if isinstance(node, tree.Quantifier) else node.condition
            if fixed := _fixed_part(module, condition):
                message = f"`{one_line(module.file.text, fixed.span)}` comes out the same in every run"
                advice = names_a_file(fixed) or "a check that cannot fail proves nothing"
                module.warn("constant-condition", fixed.span, message, advice)


def _fixed_part(module: Module, condition: tree.Syntax) -> tree.Syntax | None:
    if isinstance(condition, tree.Quantifier) and is_constant(module, condition.body):
        return None  # Reported for its body.
    if is_constant(module, condition) or (isinstance(condition, tree.Binary) and _is_tautology(module, condition)):
        return condition
    if isinstance(condition, tree.Logic) and _tests_two_values(module, condition):
        return condition
    is_implication = isinstance(condition, tree.Binary) and condition.operator == "implies"
    if is_implication or isinstance(condition, tree.Logic | tree.Group | tree.Unary):
        return next(filter(None, (_fixed_part(module, part) for part in tree.children(condition))), None)
    return None


def _is_tautology(module: Module, expr: tree.Binary) -> bool:
    left, right = (one_line(module.file.text, side.span) for side in (expr.left, expr.right))
    is_count = isinstance(expr.left, tree.Apply) and expr.left.function.text == "count"
    is_count |= isinstance(expr.left, tree.Member) and module.types.get(expr.left.owner) in (TESTS, USAGE)
    never_negative = is_count and ((right == "0" and expr.operator in (">=", "<")) or right == "-1")
    if right == "null" and isinstance(expr.left, tree.Apply) and expr.left.function.text in ("files", "find"):
        return True
    return never_negative or (left == right and expr.operator in ("==", "!=", "<", "<=", ">", ">=", "implies"))


def _tests_two_values(module: Module, expr: tree.Logic) -> bool:
    """`x != "a" or x != "b"` always holds, and `x == "a" and x == "b"` never does."""
    operator = "!=" if expr.operator == "or" else "=="
    tests = {
        (one_line(module.file.text, each.left.span), each.right.value)
        for each in expr.operands
        if isinstance(each, tree.Binary) and each.operator == operator and isinstance(each.right, tree.Literal)
    }
    return len(tests) > len({left for left, _ in tests})


def _hidden_allows(module: Module) -> None:
    denials = [
        (owner, rule, grant)
        for owner in module.with_policies()
        for rule in owner.document.entries()
        if is_unconditional_deny(rule)
        for _, grants in grants_of(owner, rule)
        for grant in grants
    ]
    for rule in module.document.entries():
        for node, grants in grants_of(module, rule) if getattr(rule, "allows", False) else ():
            hiders = [next((denial for denial in denials if covers(denial[2], grant)), None) for grant in grants]
            if hiders and all(hiders) and hiders[0]:
                owner, denial, _ = hiders[0]
                place = f"{owner.file.path}:{owner.file.position(denial.span.start)[0]}"
                message = f"this allows nothing, since `{one_line(owner.file.text, denial.span)}` wins"
                module.warn("hidden-allow", node.span, message, f"`deny` always wins; it is at {place}")


def is_unconditional_deny(rule: tree.Syntax) -> bool:
    match rule:
        case tree.Permission(allows=False, action=action):
            return action.where is None
        case tree.FileRule(allows=False, where=None) | tree.RowRule(allows=False, where=None):
            return True
    return isinstance(rule, tree.HelpRule) and not rule.allows


def grants_of(module: Module, rule: tree.Syntax) -> Iterator[tuple[tree.Syntax, list[Grant]]]:
    """Each written pattern of a rule, with all that it stands for."""
    match rule:
        case tree.Permission(action=action):
            for pattern in action.patterns:
                if action.kind == "tool" and (kind := tool_kind(module, pattern)):
                    yield pattern, [("tool kind", kind)]
                else:
                    yield pattern, [(action.kind, text) for text, _ in literal_texts(module, pattern)]
        case tree.FileRule(operation=operation, patterns=patterns):
            operations = ("create", "edit", "delete") if operation == "change" else (operation,)
            for pattern in patterns:
                yield pattern, [(each, text) for text, _ in literal_texts(module, pattern) for each in operations]
        case tree.RowRule(operation=operation, targets=targets):
            for target in targets:
                kind, columns = f"{operation} {module.file.excerpt(target.table.span)}", target.columns
                names = [word.text for word in columns] or ["**"]
                yield target if len(targets) > 1 else rule, [(kind, name) for name in names]
        case tree.HelpRule(kinds=kinds):
            yield from ((kind, [("intervention", kind.text)]) for kind in kinds)


def covers(denied: Grant, allowed: Grant) -> bool:
    if denied[0] == "tool" and allowed[0] == "tool kind":
        return denied[1] in ("*", "**")
    return denied[0] == allowed[0] and pattern_covers(denied[0], denied[1], allowed[1])
