"""Where a name is declared and used, and renaming it."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from contractlang.analysis.module import Module, Symbol
from contractlang.engine.contracts.sources import FileSources
from contractlang.lsp.workspace import Edit, Workspace, apply_edits, identity
from contractlang.model.diagnostics import Span
from contractlang.model.errors import ContractError
from contractlang.syntax import tree
from contractlang.syntax.scanner import scan


class Place(NamedTuple):
    path: str
    span: Span


def definition(module: Module, offset: int) -> Place | None:
    parent, node = _word_at(module, offset)
    if symbol := module.bindings.get(node):
        return Place(symbol.module.file.path, symbol.span)
    match parent:
        case tree.Setting() if policy := module.uses.get(parent):
            return _header(policy)
        case tree.Delegate() if part := module.parts.get(parent):
            return _header(part)
        case tree.ShapeDecl(schema_path=tree.Word(text=written)) if node is parent.schema_path:
            path = os.path.normpath(os.path.join(os.path.dirname(module.file.path), written))
            return Place(path, Span(0, 0)) if path in module.schema_texts else None
        case tree.Member(owner=owner, field=field) if node is field and owner in module.types:
            return _shape_field(module, module.types[owner].name, field.text)
    return None


def _header(module: Module) -> Place:
    return Place(module.file.path, module.document.header.name.span if module.document.header else Span(0, 0))


def _shape_field(module: Module, shape: str | None, name: str) -> Place | None:
    for symbol in module.visible():
        if symbol.name == shape and isinstance(symbol.declaration, tree.ShapeDecl):
            fields = symbol.declaration.fields
            return next((Place(symbol.module.file.path, f.name.span) for f in fields if f.name.text == name), None)
    return None


def highlights(module: Module, offset: int) -> list[Span]:
    symbol = module.bindings.get(_word_at(module, offset)[1])
    return _occurrences(module, symbol) if symbol else []


def references(workspace: Workspace, module: Module, offset: int, with_declaration: bool) -> list[Place]:
    symbol = module.bindings.get(_word_at(module, offset)[1])
    if symbol is None:
        return []
    return [
        Place(user.file.path, span)
        for user in _users(workspace, module, symbol)
        for span in _occurrences(user, symbol)
        if with_declaration or (identity(user.file.path), span) != _home(symbol)
    ]


def name_to_rename(module: Module, offset: int) -> tuple[Span, Symbol]:
    """Raises `ContractError` with the reason, if there is none."""
    node = _word_at(module, offset)[1]
    symbol = module.bindings.get(node)
    if symbol is None or symbol.module.file.excerpt(symbol.span) != symbol.name:
        raise ContractError("only a name that a file declares can be renamed")
    if _home(symbol)[0] in map(identity, FileSources().library()):
        raise ContractError(f"`{symbol.name}` belongs to the standard library")
    return node.span, symbol


def rename(workspace: Workspace, module: Module, offset: int, name: str) -> dict[str, list[Edit]]:
    """The edits by path. Raises `ContractError` if they would change what any name means."""
    _, symbol = name_to_rename(module, offset)
    if not (name.isascii() and name.isidentifier()):
        raise ContractError(f"`{name}` is not a name: use letters, digits and `_`")
    users = _users(workspace, module, symbol)
    edits: dict[str, list[Edit]] = {}
    for user in users:
        if user.has_syntax_errors and any(piece.text == symbol.name for piece in scan(user.file.text)):
            raise ContractError(f"{user.file.path} has a syntax error, which may hide a use of `{symbol.name}`")
        found = [Edit(span, name) for span in _occurrences(user, symbol)]
        if symbol.kind == "param" and any(_home(seen) == _home(symbol) for seen in user.visible()):
            found += [Edit(span, f"PARAM_{name.upper()}") for span in _variables_in_commands(user, symbol.name)]
        if found:
            edits[user.file.path] = sorted(found)
    after = workspace.with_texts({path: apply_edits(workspace.text(path), found) for path, found in edits.items()})
    for user in users:
        renamed = after.module(user.file.path)
        if _meanings(renamed) != _meanings(user) or _errors(renamed) > _errors(user):
            raise ContractError(f"`{name}` already means something else in {user.file.path}")
    return edits


def _word_at(module: Module, offset: int) -> tuple[tree.Syntax, tree.Syntax]:
    """The innermost node and its parent. A cursor just after a word is still on it."""
    path = tree.path_to(module.document, offset)
    if not isinstance(path[-1], tree.Word | tree.Name):
        path = tree.path_to(module.document, offset - 1)
    return path[max(len(path) - 2, 0)], path[-1]


def _users(workspace: Workspace, module: Module, symbol: Symbol) -> list[Module]:
    return [module] if symbol.kind == "variable" else workspace.users(symbol.module.file.path, [module.file.path])


def _home(symbol: Symbol) -> tuple[str, Span]:
    """Each analysis has its own symbols, so they are told apart by where they are declared."""
    return identity(symbol.module.file.path), symbol.span


def _occurrences(module: Module, symbol: Symbol) -> list[Span]:
    namesakes = ((node, found) for node, found in module.bindings.items() if found.name == symbol.name)
    home = _home(symbol)
    return sorted(node.span for node, found in namesakes if found is symbol or _home(found) == home)


def _variables_in_commands(module: Module, param: str) -> Iterator[Span]:
    variable = re.compile(rf"\bPARAM_{param.upper()}\b")
    for node in tree.walk(module.document):
        if isinstance(node, tree.Command):
            yield from (Span(*found.span()) for found in variable.finditer(module.file.text, *node.script.span))


def _meanings(module: Module) -> list[int | None]:
    """Which nodes mean the same symbol, in a form that does not depend on names."""
    numbers: dict[Symbol, int] = {}
    symbols = map(module.bindings.get, tree.walk(module.document))
    return [numbers.setdefault(symbol, len(numbers)) if symbol else None for symbol in symbols]


def _errors(module: Module) -> int:
    return sum(diagnostic.severity == "error" for diagnostic in module.diagnostics)
