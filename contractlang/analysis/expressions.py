"""Names and types within expressions."""

from collections.abc import Callable, Iterator

from contractlang.analysis import teaching
from contractlang.analysis.module import Module, Symbol
from contractlang.analysis.operators import advice_between, binary_type, check_literals
from contractlang.model import builtins
from contractlang.model.diagnostics import Fix, Span
from contractlang.model.types import (
    ANY,
    BOOL,
    DATE,
    ERROR,
    NUMBER,
    QUANTITY_KINDS,
    Type,
    comparable,
    fits,
    list_of,
    table_of,
)
from contractlang.syntax import tree
from contractlang.syntax.forms import CONDITION
from contractlang.syntax.literals import CONSTANTS

Scope = dict[str, Symbol]

_FIRST_ARGUMENT_KINDS = {"count": ("list", "table", "text"), "keys": ("record", "table"), "date": ("text", "date")}


class ExpressionChecker:
    def __init__(self, module: Module, type_of: Callable[[Symbol], Type]) -> None:
        self._module = module
        self._type_of = type_of

    def infer(self, expr: tree.Expr, scope: Scope) -> Type:
        found = self._module.types[expr] = self._infer(expr, scope)
        return found

    def expect(self, expr: tree.Expr, expected: Type, scope: Scope) -> None:
        self._check_fit(expr, self.infer(expr, scope), expected)

    def condition(self, expr: tree.Expr, scope: Scope) -> None:
        found = self.infer(expr, scope)
        if not fits(found, BOOL) and not self._convert("not-a-condition", expr, "bool"):
            advice = "compare it with something"
            if found.kind == "text":
                advice = f"words are not checked, and serve only as a label: {CONDITION}"
            elif found.is_list:
                advice = "use `every`, `some` or `no` on it, or compare its `count`"
            self._module.error("not-a-condition", expr.span, f"expected a condition, found `{found}`", advice)

    def _check_fit(self, expr: tree.Expr, found: Type, expected: Type) -> None:
        is_written_date = (expected.item or expected).kind == "date" and comparable(found, expected)
        # A run's data never holds a regex, a rubric or a command.
        is_no_data = expected.kind in ("regex", "rubric") or expected is builtins.COMMAND
        if (fits(found, expected) and not (is_no_data and found.kind == "any")) or is_written_date:
            check_literals(self._module, expr, expected)
        elif not self._convert("type-mismatch", expr, expected.kind):
            advice = advice_between(expected, found)
            self._module.error("type-mismatch", expr.span, f"expected `{expected}`, found `{found}`", advice)

    def _convert(self, code: str, expr: tree.Expr, wanted: str) -> bool:
        return teaching.respell(self._module, code, expr.span, teaching.converted(self._module, expr, wanted))

    def _infer(self, expr: tree.Expr, scope: Scope) -> Type:
        match expr:
            case tree.Literal(kind=kind):
                return Type(kind)
            case tree.Name():
                return self._name(expr, scope)
            case tree.Group(inner=inner):
                return self.infer(inner, scope)
            case tree.Member(owner=owner, field=field):
                return self._field(expr, self.infer(owner, scope), field)
            case tree.Index():
                return self._index(expr, scope)
            case tree.Apply():
                return self._apply(expr, scope)
            case tree.ListOf(items=items):
                return list_of(_common([self.infer(item, scope) for item in items]))
            case tree.Comprehension(item=item, loops=loops, where=where):
                return list_of(self.infer(item, self._enter(loops, where, scope)))
            case tree.Quantifier():
                return self._quantifier(expr, scope)
            case tree.Unary() | tree.Binary() | tree.Logic():
                return self._operation(expr, scope)
        return ERROR

    def _operation(self, expr: tree.Unary | tree.Binary | tree.Logic, scope: Scope) -> Type:
        if expr.operator in ("not", "and", "or", "implies"):
            for operand in tree.children(expr):
                assert isinstance(operand, tree.Expr)
                self.condition(operand, scope)
            return BOOL
        if isinstance(expr, tree.Binary):
            return binary_type(self._module, expr, self.infer(expr.left, scope), self.infer(expr.right, scope))
        assert isinstance(expr, tree.Unary)
        found = self.infer(expr.operand, scope)
        if found.kind not in QUANTITY_KINDS:
            self._check_fit(expr.operand, found, NUMBER)
        return found if found.kind in QUANTITY_KINDS else NUMBER

    def _name(self, name: tree.Name, scope: Scope) -> Type:
        module = self._module
        if symbol := scope.get(name.text) or module.lookup(name.text, name.span):
            module.bindings[name] = symbol
            if symbol.kind != "shape":
                return self._type_of(symbol)
            module.error("type-mismatch", name.span, f"`{name.text}` is a shape, not a value")
        elif name.text in builtins.NAMES:
            return builtins.NAMES[name.text].type
        elif name.text in builtins.FUNCTIONS:
            teaching.uncalled_function(module, name, "row" in scope)
        elif not module.lacks_a_policy:
            variables = {variable: self._type_of(symbol) for variable, symbol in scope.items()}
            known = [*(symbol.name for symbol in module.visible()), *builtins.NAMES, *CONSTANTS]
            teaching.unknown_name(module, name, variables, known)
        return ERROR

    def _field(self, access: tree.Member | tree.Index, owner: Type, field: tree.Word) -> Type:
        if field.text in owner.fields:
            return owner.fields[field.text].type
        if owner.kind == "text" and field.text in builtins.TEXT_FIELDS:
            return builtins.TEXT_FIELDS[field.text].type
        if owner.is_database:
            return table_of(f"{owner.table}.{field.text}")
        if owner.is_dynamic or owner.is_open:
            return ERROR if owner.kind == "error" else ANY
        teaching.unknown_field(self._module, access, owner, field)
        return ERROR

    def _index(self, expr: tree.Index, scope: Scope) -> Type:
        owner, key = self.infer(expr.owner, scope), self.infer(expr.key, scope)
        if owner.kind == "record" and isinstance(expr.key, tree.Literal) and key.kind == "text":
            return self._field(expr, owner, tree.Word(expr.key.span, expr.key.value))
        if owner.kind == "list" and key.kind == "text" and teaching.case_by_name(self._module, expr):
            return ERROR
        if owner.kind == "list":
            self._check_fit(expr.key, key, NUMBER)
        if owner.is_list or owner.is_dynamic or owner.is_data:
            return owner.item_type
        self._module.error("type-mismatch", expr.owner.span, f"nothing can be looked up in `{owner}`")
        return ERROR

    def _apply(self, expr: tree.Apply, scope: Scope) -> Type:
        module, name = self._module, expr.function.text
        found = [self.infer(argument, scope) for argument in expr.arguments]
        function = builtins.FUNCTIONS.get(name)
        if function is None:
            teaching.unknown_function(module, expr.function)
            return ERROR
        if teaching.respell(module, "wrong-arguments", expr.span, teaching.mend_call(module, expr)):
            return ERROR
        if not len(function.parameters) - function.optional <= len(found) <= len(function.parameters):
            message = f"`{name}` does not take {len(found)} argument{'s' * (len(found) != 1)}"
            module.error("wrong-arguments", expr.span, message, f"it is `{function.signature(name)}`")
            return ERROR
        for argument, actual, expected in zip(expr.arguments, found, function.parameters.values(), strict=False):
            self._check_fit(argument, actual, expected)
        self._check_first_argument(name, expr.arguments[0], found[0])
        if isinstance(function.result, Type):
            return function.result
        item = found[0].item_type
        if function.result == "diff":
            return builtins.diff_of(item)
        return {"same": found[0], "list": list_of(item)}.get(function.result, item)

    def _check_first_argument(self, function: str, argument: tree.Expr, found: Type) -> None:
        kinds = _FIRST_ARGUMENT_KINDS.get(function)
        if function in ("sum", "min", "max"):
            kinds, found = QUANTITY_KINDS + ("date", "text") * (function != "sum"), found.item_type
        if kinds and not found.is_dynamic and found.kind not in kinds:
            self._module.error(
                "type-mismatch", argument.span, f"`{function}` does not work on `{found}`", advice_between(found, ANY)
            )
        elif function == "has" and not isinstance(argument, tree.Member | tree.Index):
            advice = "write `has(x.field)` or `has(table[key])`; for a file, `exists(…)`"
            self._module.error("wrong-arguments", argument.span, "`has` takes a field or a row", advice)
        elif function == "date":
            check_literals(self._module, argument, DATE)

    def _enter(self, loops: list[tree.Loop], where: tree.Where | None, scope: Scope) -> Scope:
        for loop in loops:
            items = self.infer(loop.items, scope)
            if not items.is_list and not items.is_dynamic:
                self._report_no_list(loop.items, items)
                items = ERROR
            variable = Symbol(loop.variable.text, "variable", self._module, loop.variable.span, type=items.item_type)
            self._module.bindings[loop.variable] = variable
            scope = {**scope, variable.name: variable}
        if where:
            self.condition(where.condition, scope)
        return scope

    def _report_no_list(self, expr: tree.Expr, found: Type) -> None:
        lists = [f"`.{name}`" for name, field in found.fields.items() if field.type.is_list]
        advice = f"add {' or '.join(lists)}" if lists else None
        if found.kind == "text":
            advice = "add `.lines`"
        if not self._convert("type-mismatch", expr, "list"):
            self._module.error("type-mismatch", expr.span, f"expected a list, found `{found}`", advice)

    def _quantifier(self, expr: tree.Quantifier, scope: Scope) -> Type:
        module = self._module
        self.condition(expr.body, self._enter([expr.loop], expr.where, scope))
        if expr.if_any and expr.word != "every":
            module.error("syntax", expr.loop.span, f"`if any` goes with `every`, not with `{expr.word}`")
        variable = module.bindings[expr.loop.variable]
        for before, operand in _logic_operands(expr.body):
            nodes = list(tree.walk(operand))
            if not any(module.bindings.get(node) is variable or module.types.get(node) is ERROR for node in nodes):
                message = f"this is inside `{expr.word} {variable.name}`, but never uses `{variable.name}`"
                advice = "a quantifier's body runs to the end; put the quantifier in parentheses, or else its body"
                own = Span(expr.span.start, before.span.end) if before else None
                fix = Fix("End the quantifier before this", own, f"({module.file.excerpt(own)})") if own else None
                module.error("swallowed-operand", operand.span, message, advice, fix)
        return BOOL


def _logic_operands(body: tree.Expr, before: tree.Expr | None = None) -> Iterator[tuple[tree.Expr | None, tree.Expr]]:
    """Each operand of the `and` and `or` that are not in parentheses, with what stands before it."""
    if isinstance(body, tree.Logic):
        for operand in body.operands:
            if isinstance(operand, tree.Logic):
                yield from _logic_operands(operand, before)
            else:
                yield before, operand
            before = operand


def _common(types: list[Type]) -> Type:
    if types and all(found.kind == types[0].kind and fits(found, types[0]) for found in types):
        return Type("text") if types[0].kind == "text" else types[0]
    return ANY
