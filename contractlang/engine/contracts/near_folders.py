"""The one warning that takes a look at the workspace: a glob that misses a real folder by one letter."""

import json
from collections.abc import Iterator, Sequence

from contractlang.analysis.constants import literal_texts
from contractlang.analysis.module import Module
from contractlang.engine.contracts.folder_slips import folder_slips
from contractlang.engine.contracts.sources import library_file
from contractlang.model.diagnostics import Fix
from contractlang.syntax import tree

_TAKE_A_GLOB = ("exists", "changed", "files")


def warn_of_near_folders(module: Module) -> None:
    list_of = {literal: globs for globs in _glob_lists(module) for literal in globs}
    slips = folder_slips(module.file.path, {globs[literal] for literal, globs in list_of.items()})
    for literal, globs in list_of.items():
        if (glob := globs[literal]) not in slips:
            continue
        missing, meant = slips[glob]
        # Whoever lists both spellings in one place means both.
        if not any(other.startswith(meant) for other in globs.values()):
            spelt = json.dumps(glob.replace(missing, meant, 1), ensure_ascii=False)
            message = f"there is no folder `{missing}`; did you mean `{meant}`?"
            module.warn("near-folder", literal.span, message, fix=Fix(f"Change to `{meant}`", literal.span, spelt))
    module.diagnostics.sort(key=lambda diagnostic: diagnostic.span)


def written_globs(module: Module) -> list[str]:
    """Those that are held against the workspace."""
    return [glob for globs in _glob_lists(module) for glob in globs.values()]


def _glob_lists(module: Module) -> list[dict[tree.Expr, str]]:
    if module.has_errors or library_file(module.file.path):
        return []
    lists = ([each for expr in exprs for each in literal_texts(module, expr)] for exprs in _glob_expressions(module))
    return [{literal: glob.removeprefix("./") for glob, literal in written if literal} for written in lists]


def _glob_expressions(module: Module) -> Iterator[Sequence[tree.Expr]]:
    for node in tree.walk(module.document):
        match node:
            case tree.FileRule(patterns=patterns):
                yield patterns
            case tree.Permission(action=action) if action.kind == "read":
                yield action.patterns
            case tree.Apply(function=function, arguments=arguments) if function.text in _TAKE_A_GLOB:
                yield arguments
            case tree.Binary(operator="like", left=tree.Member(field=tree.Word(text="path")), right=right):
                yield [right]
