"""Words as a program receives them: a plain `str`, a `ShellGlob` or a `Computed`."""

import posixpath
import re

from contractlang.model.tuples import NamedTuple

Words = tuple[str, ...]
ANY_FOLDER = "/"
"""As the end of a path: it is a folder, of any name."""
_LONGEST_PATH = 4096


class ShellGlob(str):
    """An unquoted word with wildcards, which stands for the files that it matches."""

    __slots__ = ()


class Known(NamedTuple):
    """What the command that printed a word shows of it."""

    ends: Words = ()
    """Globs, one of which matches the last names of each path in it."""
    is_several: bool = False
    """It may hold spaces or lines, unlike a folder from `$(npm root)` or from the environment."""
    were_searched: bool = False
    """It lists files that a search has looked into."""


class Computed(str):
    """A word whose value the script does not give. As a string it is its source text."""

    prefix = ""
    suffix = ""
    splits = False
    """It may turn into any number of words."""
    operand = False
    """It is a name, a path or a number, so it cannot be a flag."""
    pipe = False
    """It names the pipe of a process substitution."""
    implicit = False
    """It is not written in the script: `xargs` appends it."""
    known = Known()

    def knowing(self, known: Known) -> "Computed":
        self.known = known
        return self


def computed(source: str, prefix: str = "", suffix: str = "", splits: bool = False, operand: bool = False) -> Computed:
    word = Computed(source)
    word.prefix, word.suffix, word.splits, word.operand = prefix, suffix, splits, operand
    return word


def known_start(word: str) -> str:
    return word.prefix if isinstance(word, Computed) else word


def ends_of(word: str) -> Words:
    """Globs for the last names of the paths that a word stands for, wherever they lie. None, if it may be any."""
    tail = word
    if isinstance(word, Computed):
        if word.known.ends or not word.suffix or (word.splits and word.known.is_several):
            return word.known.ends
        if "/" not in word.suffix:
            return (f"*{word.suffix}",)
        tail = word.suffix.partition("/")[2]
    end = re.sub(r"\A(?:(?:\.\.?|~)(?:/|\Z)|/)*", "", posixpath.normpath(tail))
    return (ShellGlob(end) if end and not (tail.endswith("/") and "*" in end) else ANY_FOLDER,)


def after(word: str, length: int) -> str:
    """The word without the first characters of its known start."""
    if isinstance(word, Computed):
        return computed(word, word.prefix[length:], word.suffix, word.splits, word.operand)
    return type(word)(word[length:])


def base_name(word: str) -> str | None:
    if isinstance(word, Computed):
        return word.suffix.rpartition("/")[2] if "/" in word.suffix else None
    name = word.rpartition("/")[2] or word
    return None if isinstance(word, ShellGlob) and any(mark in name for mark in "*?[") else name


def resolve_path(word: str, folder: str | None) -> str | None:
    """The path as seen from where the script started, given the current folder. `None` is unknown."""
    if isinstance(word, Computed):
        return None
    if word.startswith(("/", "~")):
        folder = ""
    if folder is None or len(folder) > _LONGEST_PATH:
        return None
    if not folder and word.isalnum():
        return word
    path = posixpath.join(folder, word)
    if path.startswith("~"):
        home, _, rest = path.partition("/")
        return type(word)(f"{home}/{posixpath.normpath(rest)}".removesuffix("/."))
    return type(word)(posixpath.normpath(path))


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())
