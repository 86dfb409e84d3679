"""The one warning that takes a look at the workspace: a glob that misses a real folder by one letter."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from contractlang.analysis.constants import literal_texts
from contractlang.analysis.module import Module
from contractlang.engine.contracts.sources import library_file
from contractlang.model.diagnostics import Fix
from contractlang.patterns.globs import has_wildcard
from contractlang.patterns.paths import is_outside
from contractlang.recording.workspace.git import repository_above
from contractlang.syntax import tree

_TAKE_A_GLOB = ("exists", "changed", "files")
_SHORTEST_NAME = 3


def warn_of_near_folders(module: Module) -> None:
    if module.has_errors or library_file(module.file.path):
        return
    home = Path(os.path.abspath(module.file.path)).parent
    root = repository_above(home) or home
    written = (each for expr in _glob_expressions(module) for each in literal_texts(module, expr))
    globs = {literal: glob.removeprefix("./") for glob, literal in written if literal}
    for literal, glob in globs.items():
        if is_outside(glob) or not (slip := _slip(root, glob)):
            continue
        missing, meant = slip
        # Whoever names both spellings means both.
        if not any(other.startswith(meant) for other in globs.values()):
            spelt = json.dumps(glob.replace(missing, meant, 1), ensure_ascii=False)
            message = f"there is no folder `{missing}`; did you mean `{meant}`?"
            module.warn("near-folder", literal.span, message, fix=Fix(f"Change to `{meant}`", literal.span, spelt))
    module.diagnostics.sort(key=lambda diagnostic: diagnostic.span)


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


def _slip(root: Path, glob: str) -> tuple[str, str] | None:
    """The first folder on the glob's way that is not there, and a real one that is nearly the same."""
    above = ""
    for name in glob.split("/")[:-1]:
        if has_wildcard(name):
            return None
        _, folders, _ = next(os.walk(root / above), ("", [], []))
        if name not in folders:
            meant = next((each for each in sorted(folders) if _is_one_letter_off(name, each)), None)
            return (f"{above}{name}/", f"{above}{meant}/") if meant else None
        above += f"{name}/"
    return None


def _is_one_letter_off(written: str, real: str) -> bool:
    """`api2` beside `api1` is the next of a series, and `ui` beside `ci` is another word."""
    from rapidfuzz.distance import OSA

    if len(real) < _SHORTEST_NAME or real == ".git":
        return False
    differs_in_digits = re.sub(r"\d", "", written) == re.sub(r"\d", "", real)
    return not differs_in_digits and OSA.distance(written.casefold(), real.casefold()) <= 1
