"""The remotes and registries that a command reaches without naming their hosts."""

import re
from collections.abc import Iterator
from itertools import pairwise

from contractlang.patterns.shell import SimpleCommand
from contractlang.patterns.shell.arguments import Arguments
from contractlang.patterns.shell.programs import row_of
from contractlang.patterns.shell.words import names, resolve_path
from contractlang.tools.programs.hosts import hosts_of, url_host, urls_among
from contractlang.tools.programs.kinds import kind_of

_OFFLINE = names("--no-index --offline --help --version")
_OWN_REGISTRY = ("-i", "--index-url", "--default-index", "--registry")
_SETS_AN_ADDRESS = names("remote config source")
# Commands that fetch a package to run it, by their registry. The second kind first looks among the project's own.
_FETCHING = {"uvx": "uv", "uv tool run": "uv", "uv tool install": "uv", "pipx run": "pip", "pipx install": "pip",
    "pnpx": "pnpm", "pnpm dlx": "pnpm", "yarn dlx": "yarn"}  # fmt: skip
_FETCHING_IF_MISSING = ("npx", "npm exec", "npm x", "bunx", "bun x")
_VARIABLES = r"(?:PIP|UV)_\w*INDEX\w*|npm_config_registry|YARN_\w*REGISTRY\w*|GOPROXY|GH_HOST"


def source_of(command: SimpleCommand) -> tuple[str, str | None] | None:
    """A package manager, `git` for its default remote or `git NAME`; and the folder whose settings count."""
    words = command.spellings[-1]
    if not words or not _OFFLINE.isdisjoint(words):
        return None
    given = Arguments(words)
    is_installer = given.row.kind == "pip" and kind_of(command) != "other"
    if not (given.row.kind == "network" or is_installer) or given.row.hosts not in ("", "git", "packages"):
        return None
    folder = command.folder
    for moved in given.values("-C", "--prefix", "--directory", "--cwd"):
        folder = resolve_path(moved, folder)
    if given.program in ("git", "gh"):
        remote = given.word(1) if given.program == "git" else ""
        is_named = not hosts_of(given) and given.word(0) != "clone" and not remote.startswith((".", "/", "~", "file:"))
        return (f"git {remote}".strip(), folder) if is_named else None
    if given.program == "docker":
        first, slash, _ = given.word(1).partition("/")
        has_host = re.search(r"[.:]|^localhost$", first) and (slash or given.word(0) == "login")
        return f"docker {url_host(first)}" if has_host else "docker", folder
    return None if given.values(*_OWN_REGISTRY) else (given.program, folder)


def fetched_by(command: SimpleCommand) -> Iterator[tuple[str | None, list[str | None]]]:
    """For each `npx` or its like: the source, which is `npm NAME` if the project may have it, and the hosts named."""
    for words, inner in pairwise([*command.spellings, ()]):
        own = Arguments(words[: len(words) - len(inner)] or ("",))
        starts = {" ".join([own.program, *own.plain[:count]]) for count in range(3)}
        source = next((_FETCHING[each] for each in starts if each in _FETCHING), None)
        if inner and not starts.isdisjoint(_FETCHING_IF_MISSING) and not own.has("--no", "--no-install"):
            name = [*own.values("-p", "--package"), words[-len(inner)]][0]
            # A project has its own test runner and linters, also where no workspace is at hand to show it.
            source = None if row_of(name).kind in ("test", "check") else f"npm {name}"
        if source and _OFFLINE.isdisjoint(own.words):
            has_own_registry = any(word.partition("=")[0] in _OWN_REGISTRY for word in own.words)
            yield None if has_own_registry else source, urls_among(list(words[: len(words) - len(inner) + 1]))


def hosts_set_in(script: str, commands: list[SimpleCommand]) -> list[str]:
    """Where a script points a remote or a registry. The workspace may not show that any more."""
    assigned = re.findall(rf"""(?i)\b(?:{_VARIABLES})=["']?([^\s"';,]+)""", script)
    hosts = [url_host(address) for address in assigned if "." in address]
    for given in (Arguments(command.spellings[-1]) for command in commands if command.words):
        if given.row.hosts in ("git", "packages") and given.word(0) in _SETS_AN_ADDRESS:
            hosts += urls_among(given.plain) + re.findall(r"(?<!\S)[\w.-]+@([\w.-]+):", " ".join(given.plain))
    return [host for host in hosts if host]
