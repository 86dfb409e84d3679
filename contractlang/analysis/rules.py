"""Checking the entries of sections."""

import re
from collections.abc import Sequence

from contractlang.analysis.constants import literal_texts
from contractlang.analysis.declarations import check_command
from contractlang.analysis.expressions import ExpressionChecker, Scope
from contractlang.analysis.module import Module, Symbol
from contractlang.analysis.teaching import synonym_of, teach
from contractlang.analysis.tool_declarations import check_tool_declarations
from contractlang.model import builtins
from contractlang.model.diagnostics import Fix
from contractlang.model.events import INTERVENTION_KINDS, TOOL_KINDS
from contractlang.model.evidence_kinds import EVIDENCE_KINDS
from contractlang.model.observations import COMPLETION_STATES
from contractlang.model.suggest import nearest
from contractlang.model.types import DURATION, ERROR, MONEY, NUMBER, TEXT, Type, fits, table_of
from contractlang.patterns.shell import command_pattern
from contractlang.syntax import tree
from contractlang.syntax.borrowed_rules import ROW_RULES

LIMIT_TYPES = {"time": DURATION, "cost": MONEY, "tokens": NUMBER, "calls": NUMBER}
_PATTERNS = {
    "command": 'write its first words, as in `"rm -rf"`; for a regex, `"*" where command.text matches /…/`',
    "file": 'write a glob, as in `"src/**"`; for a regex, `"**" where change.path matches /…/`',
}


def check_rules(module: Module, expressions: ExpressionChecker) -> None:
    checker = _RuleChecker(module, expressions)
    for entry in module.document.entries():
        checker.check(entry)
    check_tool_declarations(module)
    for node in module.types:
        if isinstance(node, tree.Apply) and node.function.text == "runs" and len(node.arguments) == 2:
            checker.check_written_patterns("command", node.arguments[1])


def rule_variables(module: Module, rule: tree.Syntax) -> dict[str, Type]:
    """What the `where` of a rule sees."""
    match rule:
        case tree.Action(kind="tool"):
            return {"call": builtins.CALL}
        case tree.Action():
            return {"call": builtins.CALL, "command": builtins.COMMAND}
        case tree.FileRule():
            return {"change": builtins.CHANGE}
        case tree.RowRule(targets=[target]) if not (table := module.types.get(target.table, ERROR)).is_database:
            return {"row": table.item_type}
        case tree.RowRule():
            return {"row": table_of(None).item_type}
    return {}


def tool_kind(module: Module, pattern: tree.Expr) -> str | None:
    """The portable kind that a pattern of a `tool` rule names, unless the file gives that name another meaning."""
    if isinstance(pattern, tree.Name) and pattern.text in TOOL_KINDS:
        return None if pattern.text in module.symbols else pattern.text
    return None


def declared_tables(module: Module) -> list[Symbol]:
    """Those of the file, and of the policies that it uses."""
    return [symbol for symbol in module.visible() if _has_rows(symbol)]


def table_named(module: Module, expr: tree.Expr) -> tuple[Symbol, str | None] | None:
    """The evidence that it names, and the table if it picks one of a database."""
    match expr:
        case tree.Name() if _has_rows(module.bindings.get(expr)):
            return module.bindings[expr], None
        case (
            tree.Member(owner=owner, field=tree.Word(text=name))
            | tree.Index(owner=owner, key=tree.Literal(kind="text", value=name))
        ) if (found := table_named(module, owner)) and module.types[owner].is_database:
            return found[0], name
    return None


def _has_rows(symbol: Symbol | None) -> bool:
    source = symbol.declaration if symbol else None
    return isinstance(source, tree.SourceDecl) and EVIDENCE_KINDS[source.kind].has_rows


class _RuleChecker:
    def __init__(self, module: Module, expressions: ExpressionChecker) -> None:
        self._module = module
        self._expressions = expressions

    def check(self, entry: tree.Syntax) -> None:
        match entry:
            case tree.Clause(condition=condition) | tree.TriggerRule(condition=condition):
                self._expressions.condition(condition, {})
            case tree.Permission(action=action) | tree.Approve(action=action) | tree.NeverRetryRule(action=action):
                self._patterns(action.kind, action.patterns)
                self._where(action, action.where)
            case tree.FileRule(patterns=patterns, where=where):
                self._patterns("file", patterns)
                self._where(entry, where)
            case tree.Ignore(patterns=patterns):
                self._patterns("file", patterns, takes_tables=True)
            case tree.RowRule():
                self._row_rule(entry)
            case tree.HelpRule():
                self._help_rule(entry)
            case tree.LimitRule(figure=figure, most=most):
                self._expressions.expect(most, LIMIT_TYPES[figure.text], {})
            case tree.PassOn(states=states):
                self._choose(states, "completion state", COMPLETION_STATES)
            case tree.RetryRule(most=most):
                self._whole_number(most)
            case tree.RollbackRule(command=command):
                check_command(self._module, command)
            case tree.DiscloseRule(texts=texts):
                self._disclosed(texts)

    def check_written_patterns(self, kind: str, pattern: tree.Expr) -> None:
        for text, literal in literal_texts(self._module, pattern):
            if fault := _pattern_fault(kind, text):
                # A narrower path or a port is not dropped, since that would widen an `allow`.
                site = re.fullmatch(r"(?:\w+://)?([\w.*-]+)(?:/\**)?", text) if kind == "host" else None
                fix = Fix("Keep only the host", literal.span, f'"{site[1]}"') if site and literal else None
                self._module.error("bad-pattern", (literal or pattern).span, fault, fix=fix)

    def _patterns(self, kind: str, patterns: list[tree.Expr], takes_tables: bool = False) -> None:
        module = self._module
        for pattern in patterns:
            if kind == "tool" and tool_kind(module, pattern):
                continue
            known = [symbol.name for symbol in module.visible()]
            if kind == "tool" and isinstance(pattern, tree.Name) and pattern.text not in known:
                if not module.lacks_a_policy:
                    self._unknown_tool(pattern, known)
                continue
            if isinstance(pattern, tree.Target):
                self._target(pattern, "update")
                continue
            is_row_rule = isinstance(pattern, tree.Apply) and pattern.function.text not in builtins.FUNCTIONS
            if is_row_rule and teach(module, "type-mismatch", pattern.span, ROW_RULES):
                continue
            found = self._expressions.infer(pattern, {})
            if takes_tables and table_named(module, pattern):
                continue
            if found.kind == "table" and teach(module, "type-mismatch", pattern.span, ROW_RULES):
                continue
            if not fits(found, TEXT) and not fits(found, builtins.TEXTS):
                message = f"a pattern is a text or a list of texts, not `{found}`"
                module.error("type-mismatch", pattern.span, message, _PATTERNS.get(kind))
            self.check_written_patterns(kind, pattern)

    def _unknown_tool(self, name: tree.Name, known: list[str]) -> None:
        module, word = self._module, name.text
        message = f"`{word}` is no kind of tool, and a tool's own name goes in quotes"
        if synonym_of(module, name.span, word, TOOL_KINDS):
            return
        # `web_search` is a tool's name, and no slip for `search`.
        if meant := nearest(word, known if "_" in word else [*TOOL_KINDS, *known], cutoff=0.75):
            module.unknown("unknown-value", name.span, word, message, [meant])
        else:
            advice = f'write `"{word}"`, or choose from ' + ", ".join(f"`{kind}`" for kind in TOOL_KINDS)
            module.error("unknown-value", name.span, message, advice, Fix("Put it in quotes", name.span, f'"{word}"'))

    def _where(self, rule: tree.Syntax, where: tree.Where | None) -> None:
        if where:
            variables = rule_variables(self._module, rule).items()
            scope: Scope = {
                name: Symbol(name, "variable", self._module, rule.span, type=kind) for name, kind in variables
            }
            self._expressions.condition(where.condition, scope)

    def _row_rule(self, rule: tree.RowRule) -> None:
        for target in rule.targets:
            self._target(target, rule.operation)
        if rule.where and rule.operation == "alter":
            self._module.error("bad-rule", rule.where.span, "`alter` is about the schema, and has no row to test")
        self._where(rule, rule.where)

    def _target(self, target: tree.Target, operation: str) -> None:
        module, written = self._module, self._module.file.excerpt(target.table.span)
        table, named = self._expressions.infer(target.table, {}), table_named(module, target.table)
        if named is None:
            if table is not ERROR:
                module.error("type-mismatch", target.table.span, f"`{written}` is not a table in `evidence`")
        elif operation == "alter" and not table.is_database and named[1] is None:
            module.error("bad-rule", target.table.span, f"`{written}` is not in a `database`, so it has no schema")
        elif target.columns and operation != "update":
            whole = "tables" if operation == "alter" else "rows"
            module.error(
                "bad-rule", target.columns[0].span, f"`{operation}` is about whole {whole}, and takes no columns"
            )
        elif table.kind == "table" and not table.item_type.is_open:
            known = list(table.item_type.fields)
            wholes = [word for word in target.columns if not word.text.startswith(tuple(f"{each}." for each in known))]
            self._choose(wholes, f"column of `{written}`", known)

    def _help_rule(self, rule: tree.HelpRule) -> None:
        self._choose(rule.kinds, "kind of intervention", INTERVENTION_KINDS)
        if rule.most and not rule.allows:
            self._module.error("bad-rule", rule.most.span, "`deny` takes no `at most`", "write `allow … at most`")
        elif rule.most:
            self._whole_number(rule.most)

    def _disclosed(self, texts: tree.Expr) -> None:
        found = self._expressions.infer(texts, {})
        item = found.item_type if found.is_list else found
        if not (found.is_list or found.is_dynamic) or item.kind in ("record", "list", "bool"):
            advice = "name each item by a field, as in `[x.id for x in …]`"
            self._module.error("type-mismatch", texts.span, f"expected a list of texts, found `{found}`", advice)

    def _choose(self, words: list[tree.Word], what: str, choices: Sequence[str]) -> None:
        for word in words:
            if word.text not in choices:
                self._module.unknown("unknown-value", word.span, word.text, f"`{word.text}` is no {what}", choices)

    def _whole_number(self, number: tree.Literal) -> None:
        if not isinstance(number.value, int):
            self._module.error("bad-rule", number.span, "`at most` takes a whole number")


def _pattern_fault(kind: str, text: str) -> str | None:
    """Why a pattern could never match, if it could not: a `deny` that matches nothing would pass everything."""
    if not text.strip():
        return "this pattern is empty"
    if kind == "host" and "/" in text:
        return f"`{text}` is not a host; leave out the scheme and the path"
    if kind == "host" and re.fullmatch(r"[^:]+:[0-9*]+|.*@.*", text):
        return f"`{text}` is not a host; leave out the user and the port"
    if kind == "command":
        try:
            command_pattern(text)
        except ValueError as error:
            return str(error)
    return None
