"""The declarations that reach each file: its own, then those of the files that use it or delegate to it."""

from contractlang.analysis.module import Module
from contractlang.model.tool_rows import Declaration
from contractlang.patterns.globs import has_wildcard
from contractlang.syntax import tree

Scope = tuple[Declaration, ...]


def tool_scopes(root: Module, outer: Scope = ()) -> dict[Module, list[Scope]]:
    """A policy that two files use is judged under the declarations of each, so neither can loosen it for the other."""
    scopes: dict[Module, list[Scope]] = {}
    pending: list[tuple[Module, Scope]] = [(root, outer)]
    for module, above in pending:
        scope = tuple(dict.fromkeys((*_own(module), *above)))
        if scope not in scopes.setdefault(module, []):
            scopes[module].append(scope)
            pending += [(used, scope) for used in module.uses.values()]
    return scopes


def _own(module: Module) -> list[Declaration]:
    """The narrowest come first, wherever they are written."""
    own = [
        Declaration(entry.subject, name.text, entry.kind.text, entry.argument.text if entry.argument else "")
        for entry in module.document.entries("tools")
        if isinstance(entry, tree.ToolDecl)
        for name in entry.names
    ]
    return sorted(own, key=lambda each: (has_wildcard(each.name), -len(each.name), each))
