"""Typed expressions to `Node`s."""

from collections.abc import Callable

from contractlang.analysis.module import Module, Symbol
from contractlang.analysis.rules import table_named
from contractlang.model.checks import TRUE, Node
from contractlang.model.types import Type
from contractlang.syntax import tree
from contractlang.syntax.scanner import one_line
from contractlang.verdict.expressions.nodes import folders_asked_about, names_a_tool_folder

_CONVERTED_KINDS = ("number", "bool", "date", "duration", "money")


class Lowering:
    """Lowers the expressions of one file. `key_of` gives a symbol's key in the program."""

    def __init__(self, module: Module, key_of: Callable[[Symbol], str]) -> None:
        self._module = module
        self._key_of = key_of
        self._ignore: tuple[Node, ...] = ()
        ignores = [entry for entry in module.document.entries("effects") if isinstance(entry, tree.Ignore)]
        ignored = [pattern for entry in ignores for pattern in entry.patterns]
        self.ignored_tables = [pattern for pattern in ignored if table_named(module, pattern)]
        self.ignored_columns = [pattern for pattern in ignored if isinstance(pattern, tree.Target)]
        globs = (pattern for pattern in ignored if pattern not in (*self.ignored_tables, *self.ignored_columns))
        self._ignore = tuple(map(self.lower, globs))

    @property
    def ignore(self) -> tuple[Node, ...]:
        """The file's `ignore` globs. They hold for that file alone, so that no file can loosen another."""
        return self._ignore

    def text(self, node: tree.Syntax) -> str:
        return one_line(self._module.file.text, node.span)

    def where(self, where: tree.Where | None) -> Node | None:
        return self.lower(where.condition) if where else None

    def lower(self, expr: tree.Expr) -> Node:
        if isinstance(expr, tree.Group):
            return self.lower(expr.inner)
        found = self._module.types[expr]
        unit = found.kind if found.kind in ("money", "duration") else None
        node = self._lower(expr)._replace(text=self.text(expr), unit=unit)
        if isinstance(expr, tree.Member | tree.Index):
            holds_data = self._module.types[expr.owner].is_data
        else:
            holds_data = node.op in ("param", "source")
        if holds_data and (kind := _innermost(found).kind) in _CONVERTED_KINDS:
            return Node("convert", (node,), kind, node.text, unit)
        return node

    def _all(self, *exprs: tree.Expr) -> tuple[Node, ...]:
        return tuple(map(self.lower, exprs))

    def _lower(self, expr: tree.Expr) -> Node:
        match expr:
            case tree.Literal(kind=kind, value=value):
                return Node("regex" if kind == "regex" else "const", value=value)
            case tree.Name():
                return self._name(expr)
            case tree.Member(owner=owner, field=field) if self._module.types[owner].kind == "text":
                # Not a member: data that holds a text where a record was expected must stay unknown.
                return Node("call", self._all(owner), field.text)
            case tree.Member(owner=owner, field=field):
                return Node("member", self._all(owner), field.text)
            case tree.Index(owner=owner, key=key):
                return Node("index", self._all(owner, key))
            case tree.Apply():
                return self._apply(expr)
            case tree.ListOf(items=items):
                return Node("list", self._all(*items))
            case tree.Unary(operator=operator, operand=operand):
                return Node("not" if operator == "not" else "negate", self._all(operand))
            case tree.Logic(operator=operator, operands=operands):
                return Node(operator, self._all(*operands))
            case tree.Binary():
                return self._binary(expr)
            case tree.Quantifier(word=word, loop=loop, where=where, if_any=if_any, body=body):
                parts = (self.where(where) or TRUE, self.lower(body))
                return Node(word, (_widened(self.lower(loop.items), parts), *parts), [loop.variable.text, if_any])
            case tree.Comprehension(item=item, loops=loops, where=where):
                parts = (self.lower(item), self.where(where) or TRUE)
                sources = [_widened(self.lower(loop.items), parts) for loop in loops]
                variables = [loop.variable.text for loop in loops]
                return Node("collect", (*parts, *sources), variables)
        raise AssertionError("only a contract without errors is compiled")

    def _name(self, name: tree.Name) -> Node:
        symbol = self._module.bindings.get(name)
        if symbol is None:
            return Node("builtin", self._ignore if name.text == "changes" else (), name.text)
        if symbol.kind == "variable":
            return Node("var", value=symbol.name)
        return Node(symbol.kind, value=self._key_of(symbol))

    def _apply(self, expr: tree.Apply) -> Node:
        arguments = self._all(*expr.arguments)
        if expr.function.text == "has" and arguments[0].op == "convert":
            arguments = arguments[0].args
        return Node("call", arguments, expr.function.text)

    def _globs_of_let(self, expr: tree.Expr) -> tuple[Node, ...]:
        symbol = self._module.bindings.get(expr) if isinstance(expr, tree.Name) else None
        if symbol is None or not isinstance(symbol.declaration, tree.LetDecl):
            return ()
        value = symbol.declaration.value
        items = value.items if isinstance(value, tree.ListOf) else (value,)
        globs = tuple(Node("const", value=item.value) for item in items if isinstance(item, tree.Literal))
        return globs if len(globs) == len(items) and any(map(names_a_tool_folder, globs)) else ()

    def _binary(self, expr: tree.Binary) -> Node:
        joins = expr.operator == "+" and self._module.types[expr].kind == "text"
        left, right = self._all(expr.left, expr.right)
        if expr.operator == "like" and (globs := self._globs_of_let(expr.right)):
            right = Node("list", globs, text=right.text)  # Written out, they can name a folder to observe.
        node = Node("join" if joins else expr.operator, (left, right))
        if not expr.negated:
            return node
        return Node("not", (node._replace(text=f"{self.text(expr.left)} {expr.operator} {self.text(expr.right)}"),))


def _widened(items: Node, parts: tuple[Node, ...]) -> Node:
    """A loop over `changes` also sees into the folders that it asks about."""
    is_changes = (items.op, items.value) == ("builtin", "changes")
    globs = [glob for part in parts for glob in folders_asked_about(part)] if is_changes else []
    return Node("call", (items, *globs), "changes_in", items.text) if globs else items


def _innermost(found: Type) -> Type:
    return _innermost(found.item_type) if found.kind == "list" else found
