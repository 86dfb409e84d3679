"""The fringe of a workspace: changes that comparing its ordinary files does not show, or shows only as likely."""

from collections.abc import Iterable, Iterator
from typing import Literal

from contractlang.model.tuples import NamedTuple
from contractlang.patterns.globs import expand_braces

Sign = Literal[
    "unlisted", "linked", "permissions", "indexed", "unindexed", "repository",
    "unobserved", "filtered", "excluded", "unread", "unanswered", "unwatched", "late",
]  # fmt: skip
DETAILS: dict[Sign, str] = {
    "linked": "behind a link",
    "permissions": "its permissions changed",
    "indexed": "added to git, which ignores it",
    "unindexed": "taken out of git",
    "repository": "the repository is gone, with its history",
}
_A_START = "a job begun with `contract start`"
DOUBTS: dict[Sign, tuple[str, str | None]] = {
    "unobserved": ("what `{}` was at the start was not observed", _A_START),
    "filtered": ("git keeps `{}` through a filter, so the commit does not say what it was", _A_START),
    "excluded": ("`{}` is ignored only by a local rule, which may be newer than the base", _A_START),
    "unread": ("`{}` was not read, and of its size and times only the ctime moved", "that file declared in `evidence`"),
    "unanswered": ("git can no longer read `{}`", None),
    "unwatched": ("what changed at `{}` was not observed", "that place spelled out, in the contract of the start"),
    "late": ("the guard began the job in the middle of a session, so its start was not observed", _A_START),
}
"""The signs that leave a change uncertain, each with the reason and what would settle it."""
ANYTHING = "anything"
"""As a kind: any number of files may have changed, in any way."""


class FringeDifference(NamedTuple):
    path: str
    kind: str
    sign: Sign
    named_by: str | None = None
    """The glob for whose rules alone it counts."""

    @property
    def meets_allow(self) -> bool:
        """Where only a rule's own glob looks, tools make and remove files all the time. There only a `deny` minds."""
        return self.named_by is None or (self.kind == "edit" and self.sign in ("unlisted", "linked"))


def spelled_names(glob: str) -> set[str]:
    """A glob reaches into a passed-over folder, or through a link to one, only by its name. `**` does not."""
    return {name for spelling in expand_braces(glob) for name in spelling.split("/")}


def folders_above(path: str) -> Iterator[str]:
    return (path[:end] for end, character in enumerate(path) if character == "/")


def spells(glob: str, folders: Iterable[str]) -> bool:
    return {folder.rpartition("/")[2] for folder in folders} <= spelled_names(glob)
