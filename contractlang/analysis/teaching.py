"""Reporting a wrong name or type together with what was probably meant."""

import re
from collections.abc import Iterable

from contractlang.analysis import synonyms
from contractlang.analysis.module import Module
from contractlang.model import builtins
from contractlang.model.diagnostics import Span
from contractlang.model.suggest import nearest
from contractlang.model.types import Type
from contractlang.syntax import borrowings, tree
from contractlang.syntax.borrowed import Borrowing, lesson, respelling

_TYPO = 0.75
"""Words that are less alike are different words, as `called` and `changed` are."""
_STATUSES = ("passed", "failed", "skipped")
_MAIN_NAMES = "`changes`, `calls`, `commands`, `messages`, `final_message`, `git` and `usage`"
# A text that looks otherwise may be a part of a line or of a command, so there is no one fix.
_SEARCHES = {
    "changes": (r'"[\w.*-]*(/[\w.*/-]*|\.(py|[jt]sx?|go|rs|md|txt|json|ya?ml|toml|csv|lock))"', "changed({})"),
    "commands": (r'"[a-z][^"]*"', "«some c in commands: runs(c, {})»"),
}


def teach(module: Module, code: str, span: Span, table: Iterable[Borrowing]) -> bool:
    """Reports a spelling of another language, if that is what stands there."""
    if taught := lesson(module.file, span, table):
        module.error(code, span, *taught)
    return taught is not None


def respell(module: Module, code: str, span: Span, ours: str | None) -> bool:
    if ours is not None:
        module.error(code, span, *respelling(module.file, span, ours))
    return ours is not None


def _unknown(module: Module, code: str, word: tree.Word, message: str, known: Iterable[str], help: str) -> None:
    if meant := nearest(word.text, known, _TYPO):
        module.unknown(code, word.span, word.text, message, [meant])
    else:
        module.error(code, word.span, message, help)


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def unknown_name(module: Module, name: tree.Name, variables: dict[str, Type], known: Iterable[str]) -> None:
    word, message = name.text, f"there is no name `{name.text}`"
    owners = [variable for variable, found in variables.items() if word in found.fields]
    if owners:
        respell(module, "unknown-name", name.span, f"{owners[-1]}.{word}")
        return
    holders = [variable for variable, found in variables.items() if found.is_open]
    is_on_commands = builtins.COMMAND in variables.values()
    holders += [f"{each}.args" for each, found in variables.items() if found is builtins.CALL and not is_on_commands]
    if is_on_commands:
        help = 'a command has `.program`, `.args` and `.text`, as in `where "prod" in command.args`'
        _unknown(module, "unknown-name", tree.Word(name.span, word), message, [*variables, *known], help)
        return
    if "row" in variables and word in ("before", "new", "after"):
        help = "a rule sees only `row`, which is the row as it was; require the new value in `accept`"
        module.error("unknown-name", name.span, message, help)
        return
    if teach(module, "unknown-name", name.span, borrowings.NO_COLUMNS if holders else borrowings.NAMES):
        return
    help = f"a text goes in quotes, and a name is declared by `let` or in `evidence`; built in are {_MAIN_NAMES}"
    if variables:
        help = f"here you have {_listed(variables)}; {help}"
    if holders:
        help = f'a field is written `{holders[-1]}.{word}`, and a text `"{word}"`'
    elif word in synonyms.ADVICE:
        help = synonyms.ADVICE[word]
    _unknown(module, "unknown-name", tree.Word(name.span, word), message, [*variables, *known], help)


def uncalled_function(module: Module, name: tree.Name, in_row_rule: bool) -> None:
    if not teach(module, "wrong-arguments", name.span, borrowings.ROW_STATES if in_row_rule else borrowings.NAMES):
        signature = builtins.FUNCTIONS[name.text].signature(name.text)
        module.error("wrong-arguments", name.span, f"`{name.text}` is a function", f"call it as `{signature}`")


def unknown_function(module: Module, name: tree.Word) -> None:
    message = f"there is no function `{name.text}`"
    if teach(module, "unknown-function", name.span, borrowings.FUNCTIONS):
        return
    if name.text in synonyms.ADVICE:
        module.error("unknown-function", name.span, message, synonyms.ADVICE[name.text])
    else:
        help = f"choose from {_listed(builtins.FUNCTIONS)}; what the agent did is in {_MAIN_NAMES}"
        _unknown(module, "unknown-function", name, message, builtins.FUNCTIONS, help)


def unknown_field(module: Module, access: tree.Member | tree.Index, owner: Type, field: tree.Word) -> None:
    name, written = field.text, module.file.excerpt(access.owner.span)
    rows = [
        *(borrowings.TEST_RESULTS if "cases" in owner.fields else ()),
        *(borrowings.SIZES if owner.is_list or owner.kind == "text" else ()),
        *(borrowings.TEXT_PARTS if owner.kind == "text" else ()),
        *(borrowings.TABLE_PARTS if owner.kind == "table" else ()),
        *(borrowings.LIST_PARTS if owner.is_list else ()),
    ]
    template = None if owner.is_data else synonyms.FIELDS.get(str(owner), {}).get(name.lower())
    ours = template.format(x=written) if template else _of_each(owner, written, name)
    if teach(module, "unknown-field", field.span, rows) or respell(module, "unknown-field", access.span, ours):
        return
    if owner.kind == "record":
        help = f"choose from {_listed(owner.fields)}" + f"; an argument is `.args.{name}`" * (owner is builtins.CALL)
        message = f"`{owner}` has no field `{name}`"
        _unknown(module, "unknown-field", field, message, owner.fields, synonyms.ADVICE.get(name, help))
    else:
        advice = f"`{written}` is already the value; " + synonyms.ADVICE.get(
            name, "compare it, or use `in` or `matches`"
        )
        if owner.is_list:
            advice = "for each item's, write `[x.field for x in …]`; for their number, `count(…)`"
            advice += f". An item has {_listed(owner.item_type.fields)}" * bool(owner.item_type.fields)
        module.error("unknown-field", field.span, f"`{owner}` has no fields", advice)


def _of_each(owner: Type, written: str, name: str) -> str | None:
    item = owner.item_type
    if not owner.is_list or not (name in item.fields or item.is_open) or not name.isidentifier():
        return None
    if name in item.fields and item.fields[name].type.is_list:
        return f"[part for each in {written} for part in each.{name}]"
    return f"[each.{name} for each in {written}]"


def converted(module: Module, expr: tree.Expr, wanted: str) -> str | None:
    """How to write `expr` so that it is of the kind `wanted`, where there is only one natural way."""
    found, written = module.types[expr], module.file.excerpt(expr.span)
    is_text = isinstance(expr, tree.Literal) and expr.kind == "text"
    tally = _tally_of(module, expr)
    match wanted:
        case "text" if found.kind == "record" and not found.is_data and str(found) in synonyms.TEXT_OF:
            return f"{written}.{synonyms.TEXT_OF[str(found)]}"
        case "number" if found.is_list and not isinstance(expr, tree.ListOf):
            return f"count({written})"
        case "money" if isinstance(expr, tree.Literal) and expr.kind == "number":
            return f"${written}"
        case "duration" if is_text and re.fullmatch(r'"(\d+(ms|s|m|h|d))+"', written):
            return written[1:-1]
        case "regex" if isinstance(expr, tree.Literal) and is_text and re.fullmatch(r".+", expr.value):
            return borrowings.regex_literal(expr.value)
        case "list" if is_text:
            return f"files({written})"
        case "list" if found is builtins.TESTS:
            return f"{written}.cases"
        case "list" if tally:
            return f'[t for t in {tally[0]}.cases where t.status == "{tally[1]}"]'
        case "bool" if "ok" in found.fields:
            return f"{written}.ok"
        case "bool" if tally and tally[1] == "passed":
            return f"{tally[0]}.ok"
        case "bool" if tally:
            return f"«{written} > 0»"
        case "bool" if isinstance(expr, tree.Apply) and expr.function.text == "unique":
            return f"«count({written}) == count({module.file.excerpt(expr.arguments[0].span)})»"
    return None


def _tally_of(module: Module, expr: tree.Expr) -> tuple[str, str] | None:
    """The suite and the status of `suite.failed` and its like."""
    if isinstance(expr, tree.Member) and module.types[expr.owner] is builtins.TESTS and expr.field.text in _STATUSES:
        return module.file.excerpt(expr.owner.span), expr.field.text
    return None


def case_by_name(module: Module, lookup: tree.Index) -> bool:
    return teach(module, "type-mismatch", lookup.key.span, borrowings.CASES_BY_NAME)


def synonym_of(module: Module, span: Span, word: str, choices: Iterable[str]) -> bool:
    """Reports another word for one of the choices."""
    ours, quote = synonyms.VALUES.get(word.lower()), '"' * module.file.excerpt(span).startswith('"')
    return respell(module, "unknown-value", span, f"{quote}{ours}{quote}" if ours in list(choices) else None)


def mend_call(module: Module, call: tree.Apply) -> str | None:
    """The call, with arguments that its function takes."""
    name, parts = call.function.text, [module.file.excerpt(argument.span) for argument in call.arguments]
    match name, call.arguments:
        case "count", [only] if _tally_of(module, only):
            return parts[0]
        case "count", [only] if module.types[only] is builtins.TESTS:
            return f"count({parts[0]}.cases)"
        case "sum" | "min" | "max", [rows, tree.Literal(kind="text")] if module.types[rows].is_list:
            return f"{name}([each[{parts[1]}] for each in {parts[0]}])"
        case "sum" | "min" | "max", [_, _, *_] if not module.types[call.arguments[0]].is_list:
            return f"{name}([{', '.join(parts)}])"
        case "sum", [only] if module.types[only].item_type.is_list:
            return f"sum([count(each) for each in {parts[0]}])"
        case "has", [_, tree.Literal(kind="text")]:
            return f"has({parts[0]}[{parts[1]}])"
        case "has", [tree.Index(owner=owner, key=key)] if module.types[owner].kind == "text":
            return f"«{module.file.excerpt(key.span)} in {module.file.excerpt(owner.span)}»"
        case "changed", [_, _, *_]:
            return "(" + " or ".join(f"changed({part})" for part in parts) + ")"
    return None


def mend_operation(module: Module, expr: tree.Binary) -> bool:
    """Reports operands that do not fit their operator, if it is clear what was meant."""
    (left, left_text), (right, right_text) = (
        (module.types[side], module.file.excerpt(side.span)) for side in (expr.left, expr.right)
    )
    no, whole = "not " * expr.negated, None
    if expr.operator == "matches" and re.match(r'"(\*|[^"]*(\*\*|/\*))', right_text):
        whole = f"{left_text} {no}like {right_text}"
    elif expr.operator == "matches" and left.is_list and isinstance(expr.left, tree.Member):
        whole = f"«{'no' if no else 'some'} line in {left_text}: line matches {right_text}»"
    elif expr.operator == "in" and left.kind == "text" and right_text in _SEARCHES:
        looks, search = _SEARCHES[right_text]
        if re.fullmatch(looks, left_text):
            whole = (f"«not ({search.strip('«»')})»" if no else search).format(left_text)
    elif expr.operator == "in" and left.kind == "text" and (tally := _tally_of(module, expr.right)):
        test = f'{borrowings.case_test("case", left_text)} and case.status == "{tally[1]}"'
        whole = f"«{'no' if no else 'some'} case in {tally[0]}.cases: {test}»"
    elif expr.operator == "in" and left.kind == "text" and right.is_list and right.item_type is builtins.FILE:
        whole = f"«{'no' if no else 'some'} file in {right_text}: {left_text} in file.text»"
    elif expr.operator == "like" and "path" in left.fields:
        whole = f"{left_text}.path {no}like {right_text}"
    if whole:
        return respell(module, "type-mismatch", expr.span, whole)
    wanted = {"matches": ("text", "regex"), "like": ("text", "text"), "in": ("text", "text")}.get(
        expr.operator, (right.kind, left.kind)
    )
    for side, kind in zip((expr.left, expr.right), wanted, strict=True):
        if kind not in ("list", "bool") and respell(module, "type-mismatch", side.span, converted(module, side, kind)):
            return True
    return False
