"""The hosts behind a workspace's git remotes and package registries."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from contractlang.model.tuples import NamedTuple
from contractlang.tools.programs.hosts import url_host


class _Registry(NamedTuple):
    default: str
    files: str = ""
    """Globs of the project's files that may name others."""
    replacing: str = "(?!)"
    """What stands before an address that takes the default's place."""
    adding: str = "(?!)"


_NPM_FILES = ".npmrc .yarnrc .yarnrc.yml bunfig.toml"
_NPM = _Registry("registry.npmjs.org", _NPM_FILES, "^(?:registry|npmRegistryServer)", "registry")
_INDEX = r"index[-_]url|find-links|^-i|tool\.(?:uv\.index|poetry\.source)\]\][^\[]*?url|\[\[index\]\][^\[]*?url"
_PYPI = _Registry("pypi.org", "pyproject.toml uv.toml requirements*.txt *venv/pip.conf", "^index-url", _INDEX)
_GEMS = _Registry("rubygems.org", "Gemfile", "^source", "source")
_REGISTRIES = {
    **dict.fromkeys(["pip", "uv", "poetry"], _PYPI),
    **dict.fromkeys(["npm", "pnpm", "yarn", "bun"], _NPM),
    **dict.fromkeys(["gem", "bundle"], _GEMS),
    "cargo": _Registry("crates.io", ".cargo/config.toml", adding="index|registry"),
    "go": _Registry("proxy.golang.org"),
    "conda": _Registry("conda.anaconda.org"),
    "docker": _Registry("docker.io"),
}


class HostLookups:
    """`found` keeps each answer, so that a recorded run has it too. Without a `root` there are only those."""

    def __init__(
        self, root: Path | None = None, found: dict[str, list[str]] | None = None, is_copy: bool = False
    ) -> None:
        self._root = root
        self._is_copy = is_copy
        self.found = found or {}

    def hosts(self, source: str, folder: str) -> list[str] | None:
        key = f"{source} in {folder}"
        if key not in self.found and self._root and (self._root / folder).is_dir():
            places = [self._root / each for each in (Path(folder), *Path(folder).parents)]
            program, _, name = source.partition(" ")
            hosts = self._remotes(places, name) if program == "git" else _registries(places, program, name)
            if hosts is not None:
                self.found[key] = hosts
        return self.found.get(key)

    def _remotes(self, places: list[Path], name: str) -> list[str] | None:
        from contractlang.recording.workspace.git import GitError, git_text

        # The repository around a copy is not the one that the agent worked in.
        if self._is_copy and not any((place / ".git").exists() for place in places):
            return None
        with suppress(GitError):
            listed = re.findall(r"(?m)^(.+)\t(\S+)", git_text(places[0], "remote", "--verbose"))
            if addresses := [address for remote, address in listed if name in ("", remote)]:
                return _hosts(each if "://" in each else each.partition(":")[0] for each in addresses if ":" in each)
        return None


def _registries(places: list[Path], program: str, package: str) -> list[str] | None:
    if package and any(_has_package(place, package) for place in places):
        return []
    if (registry := _REGISTRIES.get(program)) is None:
        return None
    files = (file for place in places for glob in registry.files.split() for file in place.glob(glob))
    try:
        text = "\n".join(file.read_text("utf-8-sig", "replace") for file in files if file.is_file())
    except OSError:
        return None
    text = re.sub(r"(?m)^\s*[#;].*", "", text)
    replacing, adding = (
        re.findall(rf"""(?m)(?:{before})[\s=:"'\[]+([\w+]+://[^\s"',]+)""", text)
        for before in (registry.replacing, registry.adding)
    )
    return _hosts([*(replacing or [registry.default]), *adding])


def _has_package(place: Path, name: str) -> bool:
    """A copy of a workspace may lack `node_modules`, so to be listed is enough."""
    with suppress(OSError, ValueError, AttributeError, TypeError, RecursionError):
        if any((place / folder / name).exists() for folder in ("node_modules/.bin", "node_modules")):
            return True
        manifest = json.loads((place / "package.json").read_bytes())
        return any(name in manifest.get(key, {}) for key in ("dependencies", "devDependencies", "optionalDependencies"))
    return False


def _hosts(addresses: Iterable[str]) -> list[str]:
    return sorted({host for address in addresses if (host := url_host(address))})
