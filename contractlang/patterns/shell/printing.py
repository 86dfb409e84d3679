"""What a command is known to print, for the word or the `xargs` that receives it."""

from collections.abc import Callable, Iterator
from itertools import dropwhile, pairwise, takewhile

from contractlang.patterns.shell.arguments import Arguments
from contractlang.patterns.shell.command import SimpleCommand
from contractlang.patterns.shell.words import ANY_FOLDER, Computed, Known, Words, base_name, computed, ends_of, names

FIND_RUNNERS = names("-exec -execdir -ok -okdir")
_FIND_ACTIONS = FIND_RUNNERS | names("-print -print0")
_FIND_NAMES = names("-name -iname")
_FIND_PATHS = names("-path -ipath -wholename")
_FIND_FORMATS = names("-printf -fprintf -ls ,")
_ANYTHING = Known(is_several=True)


def printed(command: SimpleCommand) -> Computed:
    word = computed("")
    if not command.program:
        word.known = _ANYTHING
        return word
    given = command.arguments
    how = given.row.prints
    if how == "program" or (given.program == "command" and given.has("-v")):
        if len(sought := given.plain[given.row.operands :]) == 1 and (name := base_name(sought[0])):
            return computed("", suffix=f"/{name}", operand=True)
    elif how in _LISTERS:
        word.known = _LISTERS[how](given, command.context.fed or _ANYTHING)._replace(is_several=True)
    elif how == "text" or given.row.reads:
        word.known = _ANYTHING
    return word


def found_by(find: Words) -> Known:
    """The files that reach the actions of a `find`."""
    expression = list(_without_commands(find[1:]))
    tests = pairwise(dropwhile(lambda word: word[:1] != "-", expression))
    may_go_on = any(isinstance(word, Computed) and word.splits and before[:1] != "-" for before, word in tests)
    if may_go_on or _FIND_FORMATS.intersection(expression) or len(expression) > 200:
        return Known()
    return Known(_alternatives(iter(expression), needs_action=not _FIND_ACTIONS.isdisjoint(expression)))


def _without_commands(words: Words) -> Iterator[str]:
    remaining = iter(words)
    for word in remaining:
        yield word
        if word in FIND_RUNNERS:
            list(takewhile(lambda each: each not in (";", "+"), remaining))


def _alternatives(words: Iterator[str], needs_action: bool) -> Words:
    """Reads up to a closing bracket. One alternative that does not test the name leaves the whole without bounds."""
    branches: list[Words] = []
    ends: Words = ()
    has_acted = is_negated = False
    for word in (*_grouped(words), "-o"):
        if word in ("-o", "-or"):
            branches += [ends] * (has_acted or not needs_action)
            ends, has_acted = (), False
        elif word in _FIND_ACTIONS:
            has_acted = True
        elif isinstance(word, tuple) and not (has_acted or is_negated):
            ends = min(filter(None, (ends, word)), key=lambda each: "".join(each).count("*"), default=())
        is_negated = word in ("!", "-not")
    return tuple(end for branch in branches for end in branch) if all(branches) else ()


def _grouped(words: Iterator[str]) -> Iterator[str | Words]:
    """Operators and actions as they are, and each test of the name or bracket as the ends that pass it."""
    for word in words:
        if word == ")":
            return
        if word == "(":
            yield _alternatives(words, needs_action=False)
        elif word in _FIND_NAMES or word in _FIND_PATHS:
            yield _of_patterns([next(words, "*")], crosses_folders=word in _FIND_PATHS)
        else:
            yield word


def _of_patterns(patterns: list[str], crosses_folders: bool) -> Words:
    ends = []
    for pattern in patterns:
        if isinstance(pattern, Computed):
            pattern = f"*{pattern.suffix}"
        name = pattern.rpartition("/")[2]
        ends.append("*" + name.rpartition("*")[2] if crosses_folders and "*" in name else name)
    return tuple(ends) if all(end.strip("*") for end in ends) else ()


def _of_find(given: Arguments, fed: Known) -> Known:
    if given.has(*FIND_RUNNERS):
        return Known()
    is_plain = not given.has("-o", "-or", "-not") and "!" not in given.words
    return Known((ANY_FOLDER,)) if is_plain and ("-type", "d") in pairwise(given.words) else found_by(given.words)


def _of_pathspecs(given: Arguments, fed: Known) -> Known:
    """A pathspec without a wildcard may be a folder."""
    words = given.words
    specs = list(words[words.index("--") + 1 :]) if "--" in words else given.plain[1:]
    is_listing = given.word(0) == "ls-files" or ("--" in words and given.has("--name-only"))
    specs = [spec for spec in specs if not spec.startswith((":!", ":^", ":(exclude)"))]
    return Known(_of_patterns(specs, True) if is_listing and all("*" in spec for spec in specs) else ())


def _of_fd(given: Arguments, fed: Known) -> Known:
    endings = [f"*.{each.lstrip('.')}" if type(each) is str else "*" for each in given.values("-e")]
    return Known(() if given.has("-x", "-X") else _of_patterns(endings, False))


def _of_search(given: Arguments, fed: Known) -> Known:
    files = given.plain[given.row.operands + (not given.has("-e", "-f", "--files")) :]
    if not given.has(*given.row.names_with.split()):
        return Known() if files or given.has("-r", "-o", "-n", "-b", "-c") else fed
    filters = [each for each in given.values(*given.row.filters.split()) if not each.startswith("!")]
    ends = _of_patterns(filters, False) if not given.has("--iglob", "--exclude") else ()
    return Known(ends or _of_operands(files), were_searched=not given.has("--files"))


def _of_operands(files: list[str]) -> Words:
    """A word such as `*.go` is taken for files, and any other may be a folder with anything in it."""
    ends = [ends_of(word) for word in files]
    are_files = all(each and all("*." in end.rpartition("/")[2] for end in each) for each in ends)
    return tuple(end for each in ends for end in each) if are_files else ()


_LISTERS: dict[str, Callable[[Arguments, Known], Known]] = {
    "find": _of_find,
    "pathspecs": _of_pathspecs,
    "fd": _of_fd,
    "search": _of_search,
    "operands": lambda given, fed: Known(_of_operands(given.plain)),
    "input": lambda given, fed: Known() if given.plain or given.has("-c", "--bytes") else fed,
}
