"""One tool under the names that different agents give it."""

import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache

from contractlang.patterns.globs import glob_matcher, name_glob


def name_test(patterns: Sequence[str], is_exact: bool = False) -> Callable[[str], bool]:
    """Unless exact, in any letter case, and with or without an MCP prefix. A server that is named must be the same."""
    return _name_test(tuple(patterns), is_exact)


def bare_name(name: str) -> str:
    """The same for a tool as its MCP server names it, and as any agent does."""
    return _spellings(_folded(re.sub(r"[./:]", "_", name)))[-1].rpartition("__")[2]


def server_and_tool(name: str) -> tuple[str | None, str]:
    """The name with its server's, if it has one, and without. Both are the same in every agent's spelling."""
    _, *others = spellings = _spellings(_folded(name))
    return others[0].replace("__", "_") if others else None, spellings[-1]


@lru_cache(maxsize=256)
def _name_test(patterns: tuple[str, ...], is_exact: bool) -> Callable[[str], bool]:
    as_written = glob_matcher(*map(name_glob, patterns))
    if is_exact:
        return cache(as_written)
    folded = [_folded(pattern) for pattern in patterns]
    folded += [f"mcp__{pattern}" for pattern in folded if re.match(r"(?!mcp_)\w+__", pattern)]
    loosely = glob_matcher(*map(name_glob, folded))
    return cache(lambda name: as_written(name) or any(map(loosely, _spellings(_folded(name)))))


def _folded(name: str) -> str:
    """Codex writes `_` for a hyphen. One in a glob's brackets is a range."""
    return re.sub(r"(\[[^\]]*\])|-", lambda found: found[1] or "_", name.lower())


def _spellings(name: str) -> list[str]:
    """Gemini CLI's `mcp_a_b_c` does not show where the server's name ends. Like it, we take the first `_`."""
    if found := re.fullmatch(r"(?:mcp__|(?!mcp_))(.+?)__(.+)", name) or re.fullmatch(r"(.+)[./:](.+)", name):
        splits = [(found[1], found[2])]
    else:
        words = name.split("_")[1:] if name.startswith("mcp_") else []
        splits = [("_".join(words[:end]), "_".join(words[end:])) for end in range(1, min(len(words), 8))]
    prefixed = [each for server, tool in splits for each in (f"mcp__{server}__{tool}", f"mcp_{server}_{tool}")]
    return [name, *prefixed, *(tool for _, tool in splits[:1])]
