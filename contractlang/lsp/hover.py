"""What the word at the cursor means, and the signature of the call around it."""

from typing import NamedTuple

from contractlang.analysis.module import Module, Symbol
from contractlang.analysis.rules import tool_kind
from contractlang.lsp import vocabulary
from contractlang.lsp.cursor import MOST_READ_AHEAD, draft_of, locate, pieces_up_to
from contractlang.lsp.meanings import as_prose, code_block, comment_above, comment_before, paragraphs, symbol_doc
from contractlang.lsp.value_completion import fields_of
from contractlang.lsp.values import last_value
from contractlang.model import builtins
from contractlang.model.diagnostics import Span
from contractlang.model.types import ANY, ERROR, Type
from contractlang.syntax import tree
from contractlang.syntax.scanner import Piece, scan

_MOST_FIELDS = 30


class Hover(NamedTuple):
    span: Span
    markdown: str
    has_value: bool = False


class Signature(NamedTuple):
    label: str
    doc: str
    parameters: list[Span]
    """Within the label."""
    active: int


def hover(module: Module, offset: int) -> Hover | None:
    return _in_tree(module, offset) or (_half_typed(module, offset) if module.has_syntax_errors else None)


def _half_typed(module: Module, offset: int) -> Hover | None:
    """A rule that does not parse yet is in no tree, so it is finished first."""
    cursor = locate(module, offset + 1)
    if cursor is None or cursor.in_text or not cursor.word.start <= offset < len(module.file.text):
        return None
    start = cursor.word.start
    rest = module.file.text[start : start + MOST_READ_AHEAD]
    word, *after = scan(rest)[:2]
    is_a_call = [piece.text for piece in after] == ["("]
    draft = draft_of(module, cursor.lead, rest, after[0].span.start if is_a_call else 0)
    found = draft and _in_tree(draft.module, len(cursor.lead))
    return found._replace(span=Span(start, start + word.span.end)) if found else None


def _in_tree(module: Module, offset: int) -> Hover | None:
    path = tree.path_to(module.document, offset)
    if len(path) == 1:
        return None
    if symbol := module.bindings.get(path[-1]):
        value = last_value(module, symbol, path)
        return Hover(path[-1].span, _symbol(module, symbol, path[-1].span, value), value is not None)
    if meaning := _named(module, path[-2], path[-1]):
        return Hover(path[-1].span, meaning)
    is_keyword = not isinstance(path[-1], tree.Word | tree.Name | tree.Literal) or any(
        getattr(path[-2], role, None) is path[-1] for role in ("keyword", "figure")
    )
    if not is_keyword and not isinstance(path[-2], tree.Section):
        return None
    pieces = scan(module.file.text, *(path[-2] if isinstance(path[-1], tree.Word) else path[-1]).span)
    place = next((place for place, piece in enumerate(pieces) if piece.span.start <= offset < piece.span.end), None)
    if place is None or pieces[place].kind != "word":
        return None
    meaning = _keyword(path, pieces, place)
    return Hover(pieces[place].span, meaning) if meaning else None


def _named(module: Module, parent: tree.Syntax, node: tree.Syntax) -> str | None:
    if not isinstance(node, tree.Word | tree.Name):
        is_literal = isinstance(node, tree.Literal)
        return vocabulary.CONSTANT_DOCS.get(module.file.excerpt(node.span)) if is_literal else None
    if isinstance(node, tree.Name):
        if isinstance(parent, tree.Action) and parent.kind == "tool" and tool_kind(module, node):
            return vocabulary.TOOL_DOCS.get(node.text)
        known = builtins.NAMES.get(node.text)
        return _typed(module, node.text, known.type, known.doc) if known else None
    match parent:
        case tree.Member(owner=owner) if (found := module.types.get(parent, ERROR)) is not ERROR:
            field = fields_of(module, module.types[owner]).get(node.text)
            return _typed(module, node.text, found, as_prose(field.doc) if field else "")
        case tree.Apply() if function := builtins.FUNCTIONS.get(node.text):
            return paragraphs(code_block(function.signature(node.text)), function.doc)
        case tree.Setting(value=value) if value is node and (policy := module.uses.get(parent)):
            return _named_file(policy, "Adds rules to")
        case tree.Delegate():
            return _delegated(module, parent, node)
        case tree.Setting(keyword=tree.Word(text="consequence")):
            return vocabulary.LEVEL_DOCS.get(node.text)
        case tree.FieldDecl():
            return paragraphs(
                code_block(module.file.excerpt(parent.span)), comment_before(module.file, node.span.start)
            )
        case tree.Target(table=table):
            is_nested = "." in node.text and module.file.text[node.span.start] != '"'
            what = "A key within the JSON of a column" if is_nested else "A column"
            return as_prose(f"{what} of `{module.file.excerpt(table.span)}`.")
        case tree.Option(keyword=tree.Word(text="key")) if node is not parent.keyword:
            return "A column that identifies a row."
        case tree.ToolDecl() if node not in parent.names:
            kinds = vocabulary.DECLARED_DOCS[parent.subject]
            return kinds.get(node.text) if node is parent.kind else "The argument with its script, path or address."
        case tree.Approve():
            return "The checkpoint's name, which an approval in the transcript must carry."
    docs = {
        tree.NamedType: vocabulary.TYPE_DOCS,
        tree.HelpRule: vocabulary.INTERVENTION_DOCS,
        tree.PassOn: vocabulary.STATE_DOCS,
    }
    return docs.get(type(parent), {}).get(node.text)


def _symbol(module: Module, symbol: Symbol, place: Span, value: str | None) -> str:
    if symbol.kind in ("shape", "rubric"):
        return symbol_doc(symbol)
    is_implicit = symbol.kind == "variable" and module.file.excerpt(symbol.span) != symbol.name
    doc = vocabulary.RULE_VARIABLE_DOCS[symbol.name] if is_implicit else symbol_doc(symbol)
    if value and symbol.module is module and place == symbol.span:
        # The declaration is in sight, and a hover has little room.
        return paragraphs(code_block(f"{symbol.name}: {symbol.type or ANY}"), value, comment_above(symbol))
    return _typed(module, symbol.name, symbol.type or ANY, paragraphs(value, doc))


def _typed(module: Module, name: str, found: Type, doc: str) -> str:
    owner = found.item_type if found.is_list else found
    fields = [] if owner.kind == "text" else list(fields_of(module, owner).items())
    rows = [
        f"- **{as_prose(field_name)}**: {as_prose(f'`{field.type}`')} {as_prose(field.doc)}".rstrip()
        for field_name, field in fields[:_MOST_FIELDS]
    ]
    heading = "Each item has:" if rows and found.is_list else None
    return paragraphs(code_block(f"{name}: {found}"), doc, heading, "\n".join(rows))


def _delegated(module: Module, delegate: tree.Delegate, word: tree.Syntax) -> str | None:
    if word is delegate.types:
        return "A glob on the type of a subagent, as the call that starts it names it."
    return _named_file(module.parts[delegate], "Has rules in") if delegate in module.parts else None


def _named_file(named: Module, before_sections: str) -> str:
    header = named.document.header
    names = ", ".join(f"`{name}`" for name in named.symbols)
    sections = ", ".join(f"`{section.name.text}`" for section in named.document.sections())
    return paragraphs(
        code_block(named.file.excerpt(header.span)) if header else None,
        comment_before(named.file, header.span.start) if header else None,
        as_prose(named.document.setting("unit") or ""),
        sections and f"{before_sections} {sections}.",
        names and f"Declares {names}.",
    )


def _keyword(path: list[tree.Syntax], pieces: list[Piece], place: int) -> str | None:
    item = path[1]
    block = item.name.text if isinstance(item, tree.Section) else "rubric" * isinstance(item, tree.RubricDecl)
    forms = vocabulary.HEADERS | vocabulary.ITEMS | vocabulary.QUANTIFIERS | vocabulary.rules_of(block)
    if isinstance(item, tree.Section) and path[-1] is item.name:
        forms[block] = vocabulary.section_form(block)
    before, after = ([piece.text for piece in side] for side in (pieces[max(0, place - 2) : place], pieces[place:][:3]))
    # The longest phrase that the word is part of: `escalate when`, not `escalate`.
    phrases = [" ".join(before[start:] + after[:end]) for start in range(len(before) + 1) for end in (3, 2, 1)]
    for phrase in sorted(phrases, key=lambda phrase: -phrase.count(" ")):
        if phrase in forms:
            return paragraphs(forms[phrase].doc, "For example:", code_block(forms[phrase].example))
        if phrase in vocabulary.KEYWORDS:
            return vocabulary.KEYWORDS[phrase]
    return None


def signature(module: Module, offset: int) -> Signature | None:
    open_brackets: list[tuple[str, int]] = []
    previous = ""
    for piece in pieces_up_to(module, offset):
        if piece.text in ("(", "["):
            open_brackets.append((previous if piece.text == "(" else "", 0))
        elif piece.text in (")", "]", ",") and open_brackets:
            name, commas = open_brackets.pop()
            open_brackets += [(name, commas + 1)] * (piece.text == ",")
        previous = piece.text
    for name, commas in reversed(open_brackets):
        if function := builtins.FUNCTIONS.get(name):
            label = function.signature(name)
            start, parameters = len(name) + 1, []
            for parameter in label[start : label.rindex(") -> ")].split(", "):
                parameters.append(Span(start, start + len(parameter)))
                start += len(parameter) + 2
            return Signature(label, function.doc, parameters, min(commas, len(parameters) - 1))
    return None
