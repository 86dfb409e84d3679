"""Warnings about a pattern or a source that is legal, but can hardly ever be what the run holds."""

import json
import re

from contractlang.analysis.constants import literal_texts
from contractlang.analysis.module import Module
from contractlang.model.builtins import CASE, CHANGE, COMMAND, FILE
from contractlang.model.diagnostics import Span
from contractlang.syntax import tree
from contractlang.syntax.borrowed import respelling
from contractlang.syntax.borrowings import case_test, sql_like

_RUNNER = re.compile(r"(\S+ (-m|run) |npx )?(pytest|jest|vitest|(go|cargo|npm|yarn|pnpm) test)( |$)")
_FILE_NAME = re.compile(r"[\w./-]+\.(md|txt|json|ya?ml|toml|csv|py|js|ts|html|log)")
_PUSH = re.compile(r"(?P<head>git push( -[\w-]+)*) ((origin|\*) (?P<branch>\w[\w./-]*)|(?P<alone>main|master))")
_PROSE = ("text", "output", "final_message", "message", "summary", "command", "body")
_READING = 'to read a file, declare `text from "…"` or `data from "…"` in `evidence`'


def warn_of_mismatches(module: Module) -> None:
    for node in tree.walk(module.document):
        match node:
            case tree.Binary() if found := _comparison(module, node):
                _never_matches(module, node.span, found[0], f"«{found[1]}»")
            case tree.Apply(function=tree.Word(text="old"), arguments=[value]) if item := _item_of(module, value):
                _old_item(module, node, item)
            case tree.SourceDecl(kind="tests"):
                _report_source(module, node)
            case tree.Permission(allows=False, action=action) | tree.Approve(action=action):
                _narrow_patterns(module, action)


def _never_matches(module: Module, span: Span, message: str, ours: str) -> None:
    fix = respelling(module.file, span, ours).fix
    module.warn("never-matches", span, message, f"write `{fix.replacement}`", fix)


def is_lines(module: Module, expr: tree.Expr) -> bool:
    """Every list that a change, a file or a text has is one of lines."""
    match expr:
        case tree.Member(owner=owner) if expr in module.types:
            holder = module.types[owner]
            return module.types[expr].is_list and (holder in (CHANGE, FILE) or holder.kind == "text")
        case tree.Comprehension(item=item):
            return _is_a_line(module, item)
        case tree.Group(inner=inner):
            return is_lines(module, inner)
        case tree.Binary(operator="+"):
            return is_lines(module, expr.left) or is_lines(module, expr.right)
        case tree.Name() if (symbol := module.bindings.get(expr)) and isinstance(symbol.declaration, tree.LetDecl):
            return is_lines(symbol.module, symbol.declaration.value)
    return False


def _is_a_line(module: Module, expr: tree.Expr) -> bool:
    loop = _loop_of(module, expr)
    return loop is not None and is_lines(module, loop.items)


def _loop_of(module: Module, expr: tree.Expr) -> tree.Loop | None:
    """The loop whose variable it is."""
    if (symbol := module.bindings.get(expr)) is None or symbol.kind != "variable":
        return None
    loops = (node for node in tree.path_to(module.document, symbol.span.start) if isinstance(node, tree.Loop))
    return next((loop for loop in loops if loop.variable.span == symbol.span), None)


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
    is_prose = field in _PROSE or _is_a_line(module, expr.left)
    if expr.operator == "like" and text and (crossing := _crossing(text, field, is_prose)) != text:
        message = "a glob's `*` stops at a `/`, so this misses a text that has one"
        is_a_part = re.fullmatch(r"\*[^*?{[]+\*", text)
        glob = json.dumps(crossing, ensure_ascii=False)
        return message, f'"{right[2:-2]}" {no}in {left}' if is_a_part else f"{left} {no}like {glob}"
    is_membership = expr.operator == "in" and isinstance(expr.right, tree.ListOf | tree.Literal)
    has_glob = any("*" in each or each.endswith("/") for each in texts)
    if (is_equality or is_membership) and owner in (CHANGE, FILE) and field == "path" and has_glob:
        return f"`{expr.operator}` takes this glob as a plain name", f"{left} {no}like {right}"
    if expr.operator == "in" and isinstance(expr.right, tree.Member) and expr.right.field.text == "args":
        command = module.file.excerpt(expr.right.owner.span)
        if module.types[expr.right.owner] is COMMAND and re.fullmatch(r'"[\w-]+ -[\w -]+"', left):
            return (
                "`args` holds a command's words one by one",
                f"{left} {no}in {command}.text",
            )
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


def _crossing(glob: str, field: str, is_prose: bool) -> str:
    """With `**` where a `/` may well stand. In an address that is after the host, which must not widen."""
    if re.fullmatch(r"\S+://[^/\s]+/\S*", glob):
        return re.sub(r"(?<!\*)\*$", "**", glob)
    is_a_part_of_an_address = field == "url" and re.fullmatch(r"\*[^*?{[]+\*", glob)
    return re.sub(r"^\*(?!\*)|(?<![*\\])\*$", "**", glob) if is_prose or is_a_part_of_an_address else glob


def _narrow_patterns(module: Module, action: tree.Action) -> None:
    """Of a rule that forbids, so that what it misses is allowed."""
    for pattern in action.patterns:
        if not (isinstance(pattern, tree.Literal) and pattern.kind == "text"):
            continue
        text = pattern.value
        if action.kind == "tool" and text in ("web", "delegate"):
            _never_matches(module, pattern.span, "in quotes this is one tool's name, and not the kind of tool", text)
        elif re.fullmatch(r"[\w.*/ -]+(, [\w.*/ -]+)+", text) and action.kind != "read":
            patterns = ", ".join(f'"{each}"' for each in text.split(", "))
            _never_matches(module, pattern.span, "this is one pattern with commas in it", patterns)
        elif action.kind == "command" and (push := _PUSH.fullmatch(text)):
            branch = push["branch"] or push["alone"]
            message = f"this misses other ways to push there, such as `git push origin HEAD:{branch}`"
            ours = f'"{push["head"]}" where "{branch}" in command.pushes'
            if action.where or len(action.patterns) > 1:
                module.warn("never-matches", pattern.span, message, f"in a rule of its own, write `{ours}`")
            else:
                _never_matches(module, pattern.span, message, ours)


def _item_of(module: Module, value: tree.Expr) -> tree.Expr | None:
    """The loop's variable that it is, or is a field of."""
    while isinstance(value, tree.Member):
        value = value.owner
    symbol = module.bindings.get(value)
    return value if symbol is not None and symbol.kind == "variable" else None


def _old_item(module: Module, call: tree.Apply, item: tree.Expr) -> None:
    """`old` turns back evidence, and not what was taken from it."""
    value, name = module.file.excerpt(call.arguments[0].span), module.file.excerpt(item.span)
    ours, fix = "old(users)[u.id].plan", None
    table = module.bindings.get(loop.items) if (loop := _loop_of(module, item)) else None
    if table and isinstance(table.declaration, tree.SourceDecl) and (key := table.declaration.option("key")):
        cells = ", ".join(f"{name}.{w.text}" if w.text.isidentifier() else f'{name}["{w.text}"]' for w in key.words)
        ours = f"old({table.name})[{f'[{cells}]' if len(key.words) > 1 else cells}]{value.removeprefix(name)}"
        fix = respelling(module.file, call.span, ours).fix
    message = f"`old` changes nothing here, since `{value}` is already picked"
    module.warn("constant-condition", call.span, message, f"look the row up in the old table, as in `{ours}`", fix)


def _report_source(module: Module, source: tree.SourceDecl) -> None:
    advice = 'write it like `tests from run "pytest --junitxml=$REPORT"`, or use `run "…"` for only the exit status'
    match source.origin:
        case tree.Command(script=script) if _RUNNER.match(script.text) and "REPORT" not in script.text:
            module.warn("no-report", script.span, "this command is not told to write its report to `$REPORT`", advice)
        case tree.Literal(kind="text", value=path) if _RUNNER.match(path):
            module.warn("no-report", source.origin.span, "this is read as the path of a report, and is not run", advice)
