"""Common wishes, each with the few lines that say it."""

import tomllib
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from contractlang.model.system.resources import resource_path


class Recipe(NamedTuple):
    group: str
    wish: str
    text: str
    """Items and sections of a contract."""
    note: str = ""
    words: str = ""
    blanks: Sequence[str] = ()


@cache
def recipes() -> list[Recipe]:
    with open(resource_path("lsp", "recipes.toml"), "rb") as file:
        return [Recipe(group, **row) for group, rows in tomllib.load(file).items() for row in rows]
