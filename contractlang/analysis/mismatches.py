"""Warnings about a pattern or a source that is legal, but can hardly ever be what the run holds."""

import re

from contractlang.analysis.constants import literal_texts
from contractlang.analysis.module import Module
from contractlang.model.builtins import CASE, CHANGE, COMMAND, FILE
from contractlang.syntax import tree
from contractlang.syntax.borrowed import respelling
from contractlang.syntax.borrowings import case_test, sql_like

_RUNNER = re.compile(r"(\S+ (-m|run) |npx )?(pytest|jest|vitest|(go|cargo|npm|yarn|pnpm) test)( |$)")
_FILE_NAME = re.compile(r"[\w./-]+\.(md|txt|json|ya?ml|toml|csv|py|js|ts|html|log)")
_READING = 'to read a file, declare `text from "…"` or `data from "…"` in `evidence`'


def warn_of_mismatches(module: Module) -> None:
    for node in tree.walk(module.document):
        match node:
            case tree.Binary() if found := _comparison(module, node):
                message, ours = found
                fix = respelling(module.file, node.span, f"«{ours}»").fix
                module.warn("never-matches", node.span, message, f"write `{fix.replacement}`", fix)
            case tree.Apply(function=tree.Word(text="old"), arguments=[value]) if _is_only_items(module, value):
                message = f"`old` changes nothing here, since `{module.file.excerpt(value.span)}` is already picked"
                advice = "look the row up in the old table, as in `old(users)[u.id].plan`"
                module.warn("constant-condition", node.span, message, advice)
            case tree.SourceDecl(kind="tests"):
                _report_source(module, node)


def names_a_file(node: tree.Syntax) -> str | None:
    """Advice for a constant condition in which a file's name stands for its content."""
    texts = (each.value for each in tree.walk(node) if isinstance(each, tree.Literal) and each.kind == "text")
    return _READING if any(map(_FILE_NAME.fullmatch, texts)) else None


def _comparison(module: Module, expr: tree.Binary) -> tuple[str, str] | None:
    """What is wrong with it, and how it was meant."""
    left, right = (module.file.excerpt(side.span) for side in (expr.left, expr.right))
    no = "not " * (expr.negated or expr.operator == "!=")
    texts = [text for text, _ in literal_texts(module, expr.right)]
    text = texts[0] if isinstance(expr.right, tree.Literal) and texts else ""
    owner, field = None, left
    if isinstance(expr.left, tree.Member):
        owner, field = module.types.get(expr.left.owner), expr.left.field.text
    is_equality = expr.operator in ("==", "!=")
    if expr.operator == "like" and re.fullmatch(r"%[^*?]*|[^*?]*[^\d*?]%", text):
        return "`like` takes a glob, in which `%` is no wildcard", f"{left} {sql_like('like', right, no)}"
    if expr.operator == "like" and field in ("text", "output", "final_message") and re.fullmatch(r"\*[^*?{[]+\*", text):
        return "a glob's `*` stops at a `/`, so this misses a text that has one", f'"{right[2:-2]}" {no}in {left}'
    is_membership = expr.operator == "in" and isinstance(expr.right, tree.ListOf | tree.Literal)
    if (is_equality or is_membership) and owner in (CHANGE, FILE) and field == "path" and "*" in "".join(texts):
        return f"`{expr.operator}` takes this glob as a plain name", f"{left} {no}like {right}"
    rows = module.types[expr.right]
    is_a_cell = owner is not None and owner.table is not None and not owner.is_database
    if expr.operator == "in" and is_a_cell and rows.is_list and rows.item_type.table:
        column = field if field in rows.item_type.fields else next(iter(rows.item_type.fields), field)
        search = f"{left} {no}in [each.{column} for each in {right}]"
        return "`in` compares whole rows, so it never finds one by a cell", search
    if not is_equality or not isinstance(expr.left, tree.Member):
        return None
    item = module.file.excerpt(expr.left.owner.span)
    if owner is COMMAND and field == "program" and " " in text:
        return "`program` is only a command's first word", f"{no}runs({item}, {right})"
    if owner is CASE and field in ("id", "name") and ".py::" in text:
        return "a test report does not name a test by its file's path", no + case_test(item, right)
    return None


def _is_only_items(module: Module, value: tree.Expr) -> bool:
    """Whether it is a loop's variable or a field of one. `old` turns back evidence, and not what was taken from it."""
    while isinstance(value, tree.Member):
        value = value.owner
    symbol = module.bindings.get(value)
    return symbol is not None and symbol.kind == "variable"


def _report_source(module: Module, source: tree.SourceDecl) -> None:
    advice = 'write it like `tests from run "pytest --junitxml=$REPORT"`, or use `run "…"` for only the exit status'
    match source.origin:
        case tree.Command(script=script) if _RUNNER.match(script.text) and "REPORT" not in script.text:
            module.warn("no-report", script.span, "this command is not told to write its report to `$REPORT`", advice)
        case tree.Literal(kind="text", value=path) if _RUNNER.match(path):
            module.warn("no-report", source.origin.span, "this is read as the path of a report, and is not run", advice)
