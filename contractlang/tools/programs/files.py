"""The files that a command names, from where its script started. `None` is a computed one."""

import re
from collections.abc import Callable

from contractlang.patterns.shell import SimpleCommand
from contractlang.patterns.shell.arguments import Arguments
from contractlang.patterns.shell.command import names_a_file
from contractlang.patterns.shell.words import Computed, after, computed, known_start
from contractlang.tools.patches import patched_files
from contractlang.tools.searches import REVISION

_LISTING_NAMES = {"rg": ("--files",), "ag": ("-g",), "ack": ("-f", "-g")}


def files_read(command: SimpleCommand) -> list[str]:
    """As the words that name them, since a computed one may still show its end."""
    words = list(command.context.inputs)
    if command.words:
        arguments = command.arguments
        if reader := "scripted" if edits_in_place(arguments) else arguments.row.reads:
            words += _READERS[reader](arguments) + ["."] * _searches_its_folder(arguments, command.context.is_fed)
        if edits_in_place(arguments) or arguments.has(*arguments.row.names_with.split()):
            # It shows nothing of files that the search before it had read already.
            words = [word for word in words if not (isinstance(word, Computed) and word.known.were_searched)]
    return list(filter(names_a_file, words))


def files_copied(command: SimpleCommand) -> tuple[str | None, ...]:
    return command.paths(_sources(command.arguments))


def file_filters(command: SimpleCommand) -> list[str]:
    """The globs that a search is confined to. Beside `--iglob` or `--exclude`, it may look into other files too."""
    arguments = command.arguments
    filters = arguments.values(*arguments.row.filters.split())
    if arguments.row.reads == "pathspecs" and all(map(_is_a_filter, specs := _pathspecs(arguments))):
        filters = specs
    is_certain = not (arguments.has("--iglob", "--exclude") or any(isinstance(word, Computed) for word in filters))
    return filters if is_certain else []


def files_written(command: SimpleCommand, script: str) -> list[tuple[str | None, str]]:
    """Each with the effect on it. A patch that reaches the command by a pipe or a variable is sought in `script`."""
    named = [(word, "write") for word in command.context.outputs]
    if command.words:
        arguments = command.arguments
        if arguments.row.writes == "patch":
            patch = arguments.word(0) or command.context.stdin or ""
            named += patched_files(patch) or patched_files(script) or [(computed(""), "write")]
        elif not arguments.has(*arguments.row.idle_with.split()):
            named += _written(arguments) + [(word, "write") for word in arguments.values(*arguments.row.output.split())]
    return list(dict.fromkeys((path, effect) for word, effect in named for path in command.paths([word])))


def _written(arguments: Arguments) -> list[tuple[str, str]]:
    how, plain = arguments.row.writes, arguments.plain
    if how in ("copy", "move"):
        moved = [(word, "delete") for word in _sources(arguments) if how == "move"]
        return [(word, "copy") for word in _copy_targets(arguments)] + moved
    if how == "in place":
        return [(word, "edit") for word in _data_files(arguments) if edits_in_place(arguments)]
    if how == "dd":
        return [(after(word, 3), "write") for word in plain if known_start(word).startswith("of=")]
    # `chmod -x FILE` has its mode among the flags.
    return [(word, how) for word in plain[arguments.row.operands :] or plain * (how == "mode") if how]


def _searches_its_folder(arguments: Arguments, is_fed: bool) -> bool:
    """Given no file, `grep -r KEY` and `rg KEY` search where they stand. Only the second prefers its input."""
    if arguments.program == "grep" and arguments.has("-r"):
        is_fed = False
    elif arguments.program not in _LISTING_NAMES:
        return False
    has_pattern = bool(arguments.plain) or arguments.has("-e", "-f")
    lists_names = arguments.has(*_LISTING_NAMES.get(arguments.program, ()))
    return has_pattern and not (is_fed or lists_names or _data_files(arguments))


def edits_in_place(arguments: Arguments) -> bool:
    return arguments.row.writes == "in place" and arguments.has(*arguments.row.writes_with.split())


def _data_files(arguments: Arguments) -> list[str]:
    """The first operand is a pattern or a program, unless an option gives that."""
    # BSD sed takes an empty word after `-i`.
    plain = arguments.plain[1:] if arguments.program == "sed" and arguments.plain[:1] == [""] else arguments.plain
    if arguments.program in ("jq", "yq"):
        pairs = len(arguments.values("--arg", "--argjson", "--slurpfile", "--rawfile"))
        return plain[pairs + (not arguments.has("-f")) :]
    if arguments.has("--files"):
        return []
    files = plain if arguments.has("-e", "-f") else plain[1:]
    return [word for word in files if arguments.program != "awk" or "=" not in known_start(word)]


def _pathspecs(arguments: Arguments) -> list[str]:
    """Without a `--`, a revision of an unusual name is taken for a path."""
    words = arguments.words
    given = (
        words[words.index("--") + 1 :] if "--" in words[:-1] else arguments.plain[1 + (not arguments.has("-e", "-f")) :]
    )
    return [word for word in given if not (word.startswith(":") or re.fullmatch(REVISION, word))]


def _is_a_filter(pathspec: str) -> bool:
    return "*" in pathspec and not isinstance(pathspec, Computed)


def _searched_by_git(arguments: Arguments) -> list[str]:
    specs = _pathspecs(arguments)
    return ["."] if all(map(_is_a_filter, specs)) else [word for word in specs if not _is_a_filter(word)]


def _compared(arguments: Arguments) -> list[str]:
    """The files that `git diff` plainly names."""
    if arguments.has("--name-only", "--name-status", "--stat", "--numstat", "--quiet"):
        return []
    words = arguments.words
    if arguments.has("--no-index"):
        return arguments.plain[1:]
    # Under a closed rule, a revision must not count as a file.
    named = words[words.index("--") + 1 :] if "--" in words else [word for word in arguments.plain if word[:1] == "."]
    return [word for word in named if type(word) is str and not word.startswith((":", ".."))]


def _sources(arguments: Arguments) -> list[str]:
    return _local(arguments.plain[arguments.row.operands : None if arguments.values("-t") else -1])


def _copy_targets(arguments: Arguments) -> list[str]:
    folders, plain = arguments.values("-t"), arguments.plain[arguments.row.operands :]
    if not folders and len(plain) < 2:
        return []
    *sources, target = plain + folders
    into_folder = folders or len(sources) > 1 or target.endswith("/") or target in (".", "..")
    if not into_folder or isinstance(target, Computed) or not _local([target]):
        return _local([target])
    return [
        source if isinstance(source, Computed) else type(source)(f"{target}/{source.rstrip('/').rpartition('/')[2]}")
        for source in sources
    ]


def _local(words: list[str]) -> list[str]:
    return [word for word in words if ":" not in known_start(word).partition("/")[0]]


def tar_arguments(arguments: Arguments) -> Arguments:
    if arguments.plain and re.fullmatch("[A-Za-z]+", first := arguments.words[1]):  # `tar czf`
        arguments = Arguments(("tar", "-" + first.replace("f", "") + "f" * ("f" in first), *arguments.words[2:]))
    return arguments


def _archived(arguments: Arguments) -> list[str]:
    arguments = tar_arguments(arguments)
    return arguments.plain if arguments.has("-c") else arguments.values("-f")


def _uploads(arguments: Arguments) -> list[str]:
    files = arguments.values("--post-file") if arguments.program == "wget" else arguments.values("-T")
    for value in arguments.values("-d", "--data-binary", "--json", "-F", "-H"):
        if found := re.match(r"(?:\w+=)?@", known_start(value)):
            files.append(after(value, found.end()))
    return files


_READERS: dict[str, Callable[[Arguments], list[str]]] = {
    "operands": lambda given: given.plain,
    "first": lambda given: given.plain[:1],
    "scripted": lambda given: given.values("-f") + _data_files(given),
    "last": lambda given: given.plain[1:][-1:],
    "pathspecs": lambda given: given.values("-f") + _searched_by_git(given),
    "compared": _compared,
    "patches": lambda given: _compared(given) if given.has("-p") else [],
    "sources": _sources,
    "uploads": _uploads,
    "tar": _archived,
    "zip": lambda given: given.plain[1:],
    "dd": lambda given: [after(word, 3) for word in given.plain if known_start(word).startswith("if=")],
    "objects": lambda given: [word.partition(":")[2] for word in given.plain[1:] if type(word) is str],
}
