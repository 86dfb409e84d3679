"""What is known of an expression before any run."""

from contractlang.analysis.module import Module
from contractlang.syntax import tree

_READ_THE_RUN = ("exists", "changed", "files", "diff", "judge")


def is_constant(module: Module, expr: tree.Syntax) -> bool:
    """Whether nothing in it depends on the run, a parameter, or a variable bound outside it."""
    for node in tree.walk(expr):
        if isinstance(node, tree.Apply) and node.function.text in _READ_THE_RUN:
            return False
        if isinstance(node, tree.Name):
            symbol = module.bindings.get(node)
            if symbol is None:
                return False
            if isinstance(symbol.declaration, tree.LetDecl):
                if not is_constant(symbol.module, symbol.declaration.value):
                    return False
            elif symbol.kind != "variable" or not expr.span.start < symbol.span.start < expr.span.end:
                return False
    return True


def literal_texts(module: Module, expr: tree.Expr) -> list[tuple[str, tree.Expr | None]]:
    """The texts that are written out in an expression, through lists and `let`.

    Each comes with its literal, or with `None` when that stands in another file.
    """
    match expr:
        case tree.Literal(kind="text", value=value):
            return [(value, expr)]
        case tree.ListOf(items=items):
            return [found for item in items for found in literal_texts(module, item)]
        case tree.Group(inner=inner):
            return literal_texts(module, inner)
        case tree.Binary(operator="+") if expr in module.types and module.types[expr].is_list:
            return literal_texts(module, expr.left) + literal_texts(module, expr.right)
        case tree.Name() if (symbol := module.bindings.get(expr)) and isinstance(symbol.declaration, tree.LetDecl):
            if symbol.type is not None and not symbol.module.has_errors:  # A cycle of names is an error.
                found = literal_texts(symbol.module, symbol.declaration.value)
                return found if symbol.module is module else [(text, None) for text, _ in found]
    return []
