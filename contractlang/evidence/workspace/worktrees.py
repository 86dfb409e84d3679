"""Other checkouts of a repository that lie inside its workspace. Each is a workspace of its own."""

import os
from contextlib import suppress
from pathlib import Path


def worktrees_under(root: Path) -> list[Path]:
    """The repository must name the folder, and the folder must name the repository."""
    found = []
    for link in git_folders(root)[-1].glob("worktrees/*/gitdir"):
        marker = _named_in(link)
        if marker and root.resolve() in marker.parent.parents and _named_in(marker) == link.parent.resolve():
            found.append(root / marker.parent.relative_to(root.resolve()))
    return found


def git_folders(root: Path) -> list[Path]:
    """The checkout's own, and then the one that it shares with others if it is a worktree."""
    own = _named_in(root / ".git") or root / ".git"
    return [own, common] if (common := _named_in(own / "commondir")) else [own]


def _named_in(file: Path) -> Path | None:
    with suppress(OSError, ValueError):
        if file.is_file():
            named = os.fsdecode(file.read_bytes()).removeprefix("gitdir: ").rstrip("\r\n")
            return Path(os.path.realpath(file.parent / named))
    return None
