"""The uncommitted work that a git command overwrites, the branches that it pushes, and the hooks that it skips."""

import re
from collections.abc import Sequence

from contractlang.patterns.shell import SimpleCommand
from contractlang.patterns.shell.arguments import Arguments
from contractlang.patterns.shell.words import Computed, known_start, names, resolve_path

_RUNS_HOOKS = names("commit push merge pull rebase am cherry-pick revert")
# The variables with which husky, lefthook, pre-commit, overcommit and simple-git-hooks are switched off.
_SWITCHES = (
    r"""(?<!\w)(?:(?:HUSKY|LEFTHOOK)=["']?(?:0|false)\b|(?:SKIP|LEFTHOOK_EXCLUDE)=["']?[\w$]"""
    r"""|(?:HUSKY_SKIP_HOOKS|OVERCOMMIT_DISABLE|SKIP_SIMPLE_GIT_HOOKS)=["']?(?:1|true)\b)"""
)
_FOR_A_BRANCH = ("-b", "-B", "--orphan", "-t", "--track", "--detach")
_BRANCH_FOLDERS = r"(?:feature|feat|fix|bugfix|hotfix|chore|dependabot|renovate|origin|upstream|refs)/"
# git refuses such a name for a branch, or else files are known by it.
_SURELY_A_PATH = r"(?:^|/)(?:\.|(?:[A-Z][a-z]+file|LICENSE|README)$)|[*?]|^/|/$|\.lock$"
_SOURCE_FOLDERS = r"(?:src|lib|pkg|internal|packages|crates)(?:/|$)|tests$"
_ENDING = r"\.(?!x$|(?:rc|alpha|beta|dev|post)\d*$)[A-Za-z]\w*$"


def discarded(command: SimpleCommand) -> list[str | None]:
    """From where the script started. `.` stands for computed paths, and `None` for a word that may be no path."""
    given = command.arguments
    if given.program != "git" or given.has("-h", "--help", "--ours", "--theirs"):
        return []
    if given.word(0) not in ("checkout", "restore"):
        return []
    words = _restored(given) if given.word(0) == "restore" else _checked_out(given)
    return [None if word is None else _placed(word, command) or "." for word in words]


def branch_or_path(command: SimpleCommand) -> str | None:
    """The path that a `git checkout NAME` restores, if there is no such branch."""
    given = command.arguments
    is_lone = given.program == "git" and given.word(0) == "checkout" and len(given.plain) == 2
    is_either = is_lone and not (given.has(*_FOR_A_BRANCH, "--ours", "--theirs") or "--" in given.words)
    return _placed(given.word(1), command) if is_either else None


def _placed(word: str, command: SimpleCommand) -> str | None:
    words = command.arguments.words
    return resolve_path(word, resolve_path(words[2], command.folder) if words[1] == "-C" else command.folder)


def pushed(command: SimpleCommand) -> list[str | None]:
    """The branches on the remote. `None` stands for those that git's state or a computed word decides."""
    given = command.arguments
    if given.program != "git" or given.has("-h", "--help"):
        return []
    if given.word(0) != "push":
        is_hidden = isinstance(given.word(0), Computed) or any(each.startswith("alias.") for each in given.values("-c"))
        return [None] * is_hidden
    if given.has("-n"):
        return []
    remote, *refspecs = given.plain[1:] or [""]
    branches = [_destination(refspec) for refspec in refspecs]
    is_open = given.has("--all", "--branches", "--mirror") or (isinstance(remote, Computed) and remote.splits)
    return branches + [None] * (is_open or given.open_flags or not (refspecs or given.has("--tags")))


def _destination(refspec: str) -> str | None:
    name = refspec.rpartition(":")[2].removeprefix("+").removeprefix("refs/").removeprefix("heads/")
    return None if isinstance(refspec, Computed) or name in ("", "HEAD", "@") or "*" in name else name


def skips_hooks(command: SimpleCommand, settings: str) -> bool | None:
    """`settings` are the variables that it is given. `None`: a computed word decides."""
    given = command.arguments
    if given.program != "git":
        return False
    if given.word(0) == "config":
        setting = [word.lower() for word in given.plain if word != "set"][1:]
        return setting in (["core.hookspath", nowhere] for nowhere in ("/dev/null", "nul", ""))
    if given.word(0) not in _RUNS_HOOKS:
        return False
    # Under `commit`, the row spells the flag `-n`.
    if given.has("--no-verify") or (given.word(0) == "commit" and given.has("-n")):
        return True
    if any(word.lower().startswith("core.hookspath=") for word in given.values("-c")):
        return True
    if re.search(_SWITCHES, settings):
        return True
    return None if given.open_flags else False


def _restored(given: Arguments) -> Sequence[str | None]:
    if given.has("-S") and not given.has("-W"):
        return [None] * given.open_flags
    return given.plain[1:] or ["."]


def _checked_out(given: Arguments) -> Sequence[str | None]:
    if "--" in given.words:
        return list(given.words[given.words.index("--") + 1 :])
    if given.has(*_FOR_A_BRANCH):
        return []
    first, *rest = given.plain[1:] or ["." * given.has("-p", "--pathspec-from-file")]
    if _is_a_path(first):
        return [first, *rest]
    return rest or [None] * (isinstance(first, Computed) and not re.match(_BRANCH_FOLDERS, first.prefix))


def _is_a_path(word: str) -> bool:
    """A lone name may be a branch or a file, and only its looks tell."""
    name = f"a{word.suffix}" if isinstance(word, Computed) else word
    if re.search(_SURELY_A_PATH, name) or re.match(_SOURCE_FOLDERS, name):
        return True
    return re.search(_ENDING, name) is not None and not re.match(_BRANCH_FOLDERS, known_start(word))
