"""The one warning that takes a look at the workspace: a glob that misses a real folder by one letter."""

import json
from collections.abc import Iterator

from contractlang.analysis.constants import literal_texts
from contractlang.analysis.module import Module
from contractlang.engine.contracts.folder_slips import folder_slips
from contractlang.engine.contracts.sources import library_file
from contractlang.model.diagnostics import Fix
from contractlang.syntax import tree

_TAKE_A_GLOB = ("exists", "changed", "files")


def warn_of_near_folders(module: Module) -> None:
    globs = written_globs(module)
    slips = folder_slips(module.file.path, globs.values())
    for literal, glob in globs.items():
        if glob in slips:
            missing, meant = slips[glob]
            spelt = json.dumps(glob.replace(missing, meant, 1), ensure_ascii=False)
            message = f"there is no folder `{missing}`; did you mean `{meant}`?"
            module.warn("near-folder", literal.span, message, fix=Fix(f"Change to `{meant}`", literal.span, spelt))
    module.diagnostics.sort(key=lambda diagnostic: diagnostic.span)


def written_globs(module: Module) -> dict[tree.Expr, str]:
    """Those that are held against the workspace."""
    if module.has_errors or library_file(module.file.path):
        return {}
    written = (each for expr in _glob_expressions(module) for each in literal_texts(module, expr))
    return {literal: glob.removeprefix("./") for glob, literal in written if literal}


def _glob_expressions(module: Module) -> Iterator[tree.Expr]:
    for node in tree.walk(module.document):
        match node:
            case tree.FileRule(patterns=patterns):
                yield from patterns
            case tree.Permission(action=action) if action.kind == "read":
                yield from action.patterns
            case tree.Apply(function=function, arguments=arguments) if function.text in _TAKE_A_GLOB:
                yield from arguments
            case tree.Binary(operator="like", left=tree.Member(field=tree.Word(text="path")), right=right):
                yield right
