"""The names, fields, values, columns and paths that fit a place in an item."""

import json
import os
from contextlib import suppress
from itertools import islice, pairwise

from contractlang.analysis.module import Module
from contractlang.analysis.rules import declared_tables, rule_variables
from contractlang.engine.checks.checking import workspace_root
from contractlang.engine.contracts.sources import NOT_SEARCHED, FileSources
from contractlang.lsp import vocabulary
from contractlang.lsp.columns import columns_of, columns_of_row
from contractlang.lsp.cursor import Cursor, Hole
from contractlang.lsp.meanings import comment_above, library_doc, symbol_doc
from contractlang.lsp.suggestions import Suggestion, as_snippet, from_docs
from contractlang.model import builtins
from contractlang.model.diagnostics import Span
from contractlang.model.types import ANY, ERROR, Field, Type
from contractlang.syntax import tree

_MOST_FILES = 2000


def suggest_values(module: Module, cursor: Cursor, hole: Hole) -> list[Suggestion]:
    *_, parent, node = [hole.path[0], *hole.path]
    if isinstance(node, tree.Word):
        return _words(module, cursor, hole, parent, node)
    if isinstance(parent, tree.Target) and node is parent.table:
        alters = any(isinstance(rule, tree.RowRule) and rule.operation == "alter" for rule in hole.path)
        tables = (each for each in declared_tables(module) if not alters or (each.type and each.type.is_database))
        return [Suggestion(each.name, "variable", str(each.type), symbol_doc(each)) for each in tables]
    if isinstance(parent, tree.SourceDecl) and cursor.in_text:
        return _files(module, cursor, str(workspace_root(module.file.path)), "")
    if not isinstance(node, tree.Name | tree.Literal):
        return []
    texts = [_text(cursor, text, "value") for text in _expected_texts(module, hole)]
    if cursor.in_text:
        return _files(module, cursor, str(workspace_root(module.file.path)), "") if _takes_globs(parent) else texts
    if isinstance(parent, tree.Action) and parent.kind == "tool":
        return from_docs(vocabulary.TOOL_DOCS, "value") + _declared_names(module)
    own = [item.name.text for item in hole.path if isinstance(item, tree.LetDecl | tree.SourceDecl)]
    declared = [found for found in _declared_names(module) if found.label not in own]
    if isinstance(parent, tree.Action | tree.FileRule | tree.Ignore | tree.SourceDecl | tree.LimitRule):
        return declared
    return texts + _variables(hole) + declared + _builtins()


def _takes_globs(node: tree.Syntax) -> bool:
    if isinstance(node, tree.Apply):
        return node.function.text in ("exists", "changed", "files")
    return isinstance(node, tree.FileRule | tree.Ignore) or (isinstance(node, tree.Action) and node.kind == "read")


def _words(module: Module, cursor: Cursor, hole: Hole, parent: tree.Syntax, word: tree.Word) -> list[Suggestion]:
    match parent:
        case tree.Member(owner=tree.Name(text="row")) if len(targets := _targets(hole)) > 1:
            first, *others = (fields_of(module, hole.module.types.get(each.table, ERROR).item_type) for each in targets)
            shared = [name for name in first if _is_name(name) and all(name in other for other in others)]
            return [Suggestion(name, "field", doc="A column that all these tables have.") for name in shared]
        case tree.Member(owner=owner):
            return _fields(module, cursor, hole.module.types.get(owner, ERROR))
        case tree.Apply():
            return _builtins()
        case tree.NamedType():
            shapes = [symbol for symbol in module.visible() if symbol.kind == "shape"]
            own = [Suggestion(shape.name, "type", "shape", symbol_doc(shape)) for shape in shapes]
            return own + from_docs(vocabulary.TYPE_DOCS, "type")
        case tree.Setting(keyword=tree.Word(text="consequence")):
            return from_docs(vocabulary.LEVEL_DOCS, "value")
        case tree.Setting(keyword=tree.Word(text="use")):
            return _policies(module, cursor)
        case tree.Delegate() if word is parent.file:
            return _other_contracts(module, cursor) + _library()
        case tree.ShapeDecl() if word is parent.schema_path:
            return _files(module, cursor, os.path.dirname(module.file.path), ".json")
        case tree.HelpRule():
            return from_docs(vocabulary.INTERVENTION_DOCS, "value")
        case tree.ToolDecl() if word is parent.kind:
            return from_docs(vocabulary.DECLARED_DOCS[parent.subject], "value")
        case tree.PassOn():
            return from_docs(vocabulary.STATE_DOCS, "value")
        case tree.Target(table=table):
            row = hole.module.types.get(table, ERROR).item_type
            return [_column(cursor, name) for name in fields_of(module, row)]
        case tree.Option(keyword=keyword) if isinstance(source := hole.path[-3], tree.SourceDecl):
            return _option_values(module, cursor, hole, source, keyword.text)
    return []


def _option_values(
    module: Module, cursor: Cursor, hole: Hole, source: tree.SourceDecl, option: str
) -> list[Suggestion]:
    match option:
        case "key":
            return [_column(cursor, name) for name in columns_of(hole.module, source, module.file.path)]
        case "encoding":
            return [_text(cursor, name, "value")._replace(doc=doc) for name, doc in vocabulary.ENCODING_DOCS.items()]
        case "hidden":
            nearby = _files(module, cursor, str(workspace_root(module.file.path)), "", "../")
            return [found for found in nearby if found.kind == "folder"]
    return []


def _targets(hole: Hole) -> list[tree.Target]:
    return next((rule.targets for rule in hole.path if isinstance(rule, tree.RowRule)), [])


def fields_of(module: Module, owner: Type) -> dict[str, Field]:
    columns = columns_of_row(module, owner) if owner.is_open or owner.is_database else ()
    field = Field(owner.item_type, f"A {'table' if owner.is_database else 'column'} of `{owner.table}`.")
    return builtins.TEXT_FIELDS if owner.kind == "text" else dict.fromkeys(columns, field) | owner.fields


def _fields(module: Module, cursor: Cursor, owner: Type) -> list[Suggestion]:
    found = []
    for name, field in fields_of(module, owner).items():
        suggestion = Suggestion(name, "field", str(field.type), field.doc)
        if not _is_name(name):
            from_the_dot = Span(cursor.pieces[-1].span.start, cursor.word.end)
            suggestion = suggestion._replace(snippet=as_snippet(f"[{_quoted(name)}]"), replaces=from_the_dot)
        found.append(suggestion)
    return found


def _expected_texts(module: Module, hole: Hole) -> list[str]:
    """The statuses or kinds that the other side of a comparison can have, or the fields that `x[…]` can name."""
    types = hole.module.types
    for inner, outer in pairwise(reversed(hole.path)):
        match outer:
            case tree.ListOf() | tree.Group():
                continue
            case tree.Binary(operator="==" | "!=" | "in", left=left, right=right):
                other = types.get(left if inner is right else right, ERROR)
                return list((other.item_type if other.is_list else other).options)
            case tree.Index(owner=owner, key=key) if inner is key:
                return list(fields_of(module, types.get(owner, ERROR)))
            case tree.ParamDecl(type=tree.ChoiceType(options=options)):
                return [option.text for option in options]
        break
    return []


def _variables(hole: Hole) -> list[Suggestion]:
    """The innermost first."""
    found: list[Suggestion] = []
    for outer, inner in pairwise(hole.path):
        if isinstance(outer, tree.Quantifier | tree.Comprehension):
            loops = [outer.loop] if isinstance(outer, tree.Quantifier) else outer.loops
            for loop in loops[: loops.index(inner)] if isinstance(inner, tree.Loop) else loops:
                if variable := hole.module.bindings.get(loop.variable):
                    found.append(Suggestion(variable.name, "variable", str(variable.type)))
        elif isinstance(inner, tree.Where):
            for name, kind in rule_variables(hole.module, outer).items():
                found.append(Suggestion(name, "variable", str(kind), vocabulary.RULE_VARIABLE_DOCS[name]))
    return found[::-1]


def _declared_names(module: Module) -> list[Suggestion]:
    values = (symbol for symbol in module.visible() if symbol.kind != "shape")
    return [Suggestion(symbol.name, "variable", str(symbol.type or ANY), comment_above(symbol)) for symbol in values]


def _builtins() -> list[Suggestion]:
    names = [Suggestion(name, "variable", str(field.type), field.doc) for name, field in builtins.NAMES.items()]
    functions = [
        Suggestion(name, "function", function.signature(name), function.doc, f"{name}($1)")
        for name, function in builtins.FUNCTIONS.items()
    ]
    return names + functions + from_docs(vocabulary.CONSTANT_DOCS, "value")


def unused_library(module: Module) -> list[Suggestion]:
    used = {use.value.text for use in module.document.settings("use")}
    return [found for found in _library() if found.label not in used]


def _library() -> list[Suggestion]:
    return [Suggestion(path, "file", doc=library_doc(path)) for path in FileSources().library()]


def _policies(module: Module, cursor: Cursor) -> list[Suggestion]:
    used = {use.value.text for use in module.document.settings("use") if use.value.span.start != cursor.word.start - 1}
    return [found for found in _library() + _other_contracts(module, cursor) if found.label not in used]


def _other_contracts(module: Module, cursor: Cursor) -> list[Suggestion]:
    nearby = _files(module, cursor, os.path.dirname(module.file.path), ".contract", "./")
    own = f"./{os.path.basename(module.file.path)}"
    return [found for found in nearby if found.label not in (own, own[2:])]


def _files(module: Module, cursor: Cursor, root: str, suffix: str, here: str = "") -> list[Suggestion]:
    """What lies in the folder that has been typed so far."""
    typed = module.file.excerpt(cursor.word)
    folder = typed[: typed.rfind("/") + 1] or here
    found = []
    with suppress(OSError, ValueError), os.scandir(os.path.join(root, folder)) as entries:
        for entry in islice(entries, _MOST_FILES):
            if entry.is_dir() and entry.name not in NOT_SEARCHED:
                found.append(_text(cursor, f"{folder}{entry.name}/", "folder"))
            elif entry.is_file() and entry.name.endswith(suffix):
                found.append(_text(cursor, folder + entry.name, "file"))
    return sorted(found, key=lambda suggestion: (suggestion.kind, suggestion.label))


def _column(cursor: Cursor, name: str) -> Suggestion:
    return Suggestion(name, "field") if _is_name(name) and not cursor.in_text else _text(cursor, name, "field")


def _text(cursor: Cursor, text: str, kind: str) -> Suggestion:
    return Suggestion(_quoted(text)[1:-1] if cursor.in_text else _quoted(text), kind)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _is_name(text: str) -> bool:
    return text.isascii() and text.isidentifier()
