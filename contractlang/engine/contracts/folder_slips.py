"""The globs that miss a real folder of the workspace by one letter."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from contractlang.patterns.globs import has_wildcard
from contractlang.patterns.paths import is_outside
from contractlang.recording.workspace.git import repository_above

_SHORTEST_NAME = 3


def folder_slips(contract: str, globs: Collection[str]) -> dict[str, tuple[str, str]]:
    """For each such glob, the folder that it names and the one that is there."""
    home = Path(os.path.abspath(contract)).parent
    root = repository_above(home) or home
    return {glob: slip for glob in globs if not is_outside(glob) and (slip := _slip(root, glob))}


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
