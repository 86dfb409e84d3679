"""The files whose lines a search printed, which it read although it named only their folder."""

from collections.abc import Callable, Iterator
from functools import partial

from contractlang.model.observations import File
from contractlang.model.values import Unknown
from contractlang.patterns.globs import escape_glob, glob_matcher
from contractlang.patterns.paths import is_outside, workspace_path
from contractlang.patterns.shell import ShellGlob
from contractlang.patterns.shell.words import names
from contractlang.tools.activity import Activity, Deed
from contractlang.tools.commands import Command
from contractlang.tools.searches import FilteredSearch

_QUIET = names("cd pushd popd export set echo ls true")


def shown_reads(activity: Activity) -> Iterator[Deed]:
    """A deed has a doubt where another command of the call may have printed the line."""
    call = activity.call
    if call.kind == "search":
        folders = [deed.target for deed in activity.reads]
        paths = (workspace_path(name, activity.root, call.cwd) for name in call.shown)
        yield from (Deed(call, path) for path in paths if _lies_within(path, folders))
    printers = _printers(activity)
    searches = list(filter(_prints_lines, printers))
    for search in searches:
        for path in _files_shown(search):
            doubt = partial(Unknown, f"the output of step {call.step} has a line that may be from `{path}`")
            yield Deed(call, path, search, None if searches == printers else doubt)


def shows_all_it_found(activity: Activity, command: Command) -> bool:
    """Whether a search put the file's name before each line, so that its wildcards hide no more than a folder does."""
    printers = _printers(activity)
    if [each.place for each in printers] != [command.place] or not _prints_lines(command):
        return False
    is_alone = not command.parsed.paths(command.parsed.context.outputs)
    has_known_operand = any(isinstance(path, str) for path in command.reads)
    # Given one file, it prints no name, and a line may merely look like one.
    return is_alone and len(_files_shown(command)) > (not has_known_operand)


def unnamed_reads(search: Command, path: str, files: Callable[[str], list[File] | Unknown]) -> list[str]:
    """What a search that prints no names may have shown of a folder: its `files` if known, or else wildcards."""
    given = search.parsed.arguments
    if not _prints_lines(search) or search.ok is False or (given.program == "grep" and not given.has("-r")):
        return []
    below = "**" if path == "." else f"{escape_glob(path)}/**"
    aims = path.aims if isinstance(path, FilteredSearch) else ()
    if is_outside(path) or isinstance(found := files(below), Unknown):
        is_a_file = "." in path.rpartition("/")[2].lstrip(".")
        return [] if is_a_file else list(map(ShellGlob, aims or (f"{below}/*", f"{below}/.*")))
    sees_ignored = given.program == "grep" or given.has("-u", "--no-ignore", "--no-index")
    return list(
        filter(glob_matcher(*aims or ["**"]), (file.path for file in found if sees_ignored or not file.ignored))
    )


def _printers(activity: Activity) -> list[Command]:
    """Without the filters that only pass lines on, and the listers whose names go to another command."""
    commands = activity.commands
    heads = {id(each.parsed.context.fed_by) for each in commands if each.reads}
    return [
        each
        for each in commands
        if each.reads or not (_is_quiet(each) or id(each.parsed) in heads or _feeds_a_word(each, commands))
    ]


def _is_quiet(command: Command) -> bool:
    return command.parsed.family in _QUIET or command.parsed.context.is_fed


def _feeds_a_word(command: Command, commands: list[Command]) -> bool:
    return any(f"$({command.text})" in each.text for each in commands)


def _prints_lines(command: Command) -> bool:
    given = command.parsed.arguments
    return given.row.prints == "search" and not given.has("-c", "--count", "-q", *given.row.names_with.split())


def _files_shown(search: Command) -> list[str]:
    start = workspace_path(search.parsed.folder or ".", search.root, search.call.cwd)
    operands, found = search.reads, []
    is_open = any(isinstance(path, Unknown) for path in operands)
    for name in search.call.shown:
        path = workspace_path(name, search.root, None if start == "." else start)
        if _lies_within(path, operands) or (is_open and "/" in name):
            found.append(path)
    return found


def _lies_within(path: str, operands: list[str | Unknown]) -> bool:
    return any(
        glob_matcher(each, f"{each}/")(path)
        if isinstance(each, ShellGlob)
        else path.startswith(f"{each}/") or (each == "." and not is_outside(path)) or each == "/"
        for each in operands
        if isinstance(each, str)
    )
