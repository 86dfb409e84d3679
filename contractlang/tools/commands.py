"""The simple commands within shell calls."""

from functools import lru_cache

from contractlang.model.events import Call
from contractlang.model.tuples import NamedTuple
from contractlang.model.values import Record, Truth, Unknown
from contractlang.patterns.clipping import clip
from contractlang.patterns.paths import is_outside, workspace_path
from contractlang.patterns.shell import ShellGlob, SimpleCommand, command_pattern
from contractlang.patterns.shell.programs import REACHING, row_of
from contractlang.patterns.shell.words import ANY_FOLDER, ends_of, resolve_path
from contractlang.patterns.tool_folders import tool_folder
from contractlang.tools.catalogue import Catalogue
from contractlang.tools.programs.hosts import hosts_in_settings, hosts_of, urls_among
from contractlang.tools.searches import Folders, PartlyKnown, searched


class Command(Record):
    """What `programs` knows is imported when it is needed, since most of the guard's rules need none of it."""

    __slots__ = ("_catalogue", "call", "parsed", "place", "root")
    record_name = "command"

    def __init__(self, call: Call, place: int, parsed: SimpleCommand, catalogue: Catalogue, root: str | None) -> None:
        self._catalogue = catalogue
        self.call = call
        self.place = place
        self.parsed = parsed
        self.root = root

    @property
    def step(self) -> int:
        return self.call.step

    @property
    def agent(self) -> str:
        return self.call.agent

    @property
    def text(self) -> str:
        return self.parsed.text

    @property
    def args(self) -> list[str]:
        return list(self.parsed.args)

    @property
    def reads(self) -> list[str | Unknown]:
        return list(_reads_of(self.parsed, self._catalogue, self.root, self.call.cwd))

    @property
    def changes(self) -> list["Write"]:
        from contractlang.tools.programs.files import files_copied, files_written

        writes = []
        for path, effect in files_written(self.parsed, script_text(self.call) or ""):
            sources = map(self._placed, files_copied(self.parsed) if effect == "copy" else ())
            writes.append(Write(self._placed(path), effect, self, tuple(s for s in sources if isinstance(s, str))))
        if declared := _declared_files(self.parsed, self._catalogue, "write"):
            writes += (Write(self._placed(path), "write", self) for path in self.parsed.paths(declared))
        return writes

    @property
    def unlisted_changes(self) -> list["Write"]:
        """Of a program that does not list its files, and only where the two states would not show them."""
        feeder = self.parsed.context.fed_by
        if self.parsed.innermost not in REACHING and not (feeder and feeder.innermost in REACHING):
            return []
        from contractlang.tools.programs.reach import places_reached

        writes = []
        for path, effect in places_reached(self.parsed):
            placed = self._placed(path)
            if isinstance(placed, str) and _is_out_of_sight(placed, self.root):
                writes.append(Write(Unlisted(placed) if isinstance(placed, ShellGlob) else placed, effect, self))
        return writes

    @property
    def writes(self) -> list[str | Unknown]:
        return list(dict.fromkeys(write.path for write in self.changes))

    @property
    def hosts(self) -> list[str | Unknown]:
        hosts = [None] if self.parsed.program is None else hosts_of(self.parsed.arguments)
        if not hosts and row_of(self.parsed.innermost).hosts == "database":
            hosts += hosts_in_settings(self._settings)
        hosts += urls_among(_declared_operands(self.parsed, self._catalogue, "network"))
        return [self._computed if host is None else host for host in dict.fromkeys(hosts)]

    @property
    def discards(self) -> list[str | Unknown]:
        from contractlang.tools.programs.git import discarded

        return [self._computed] if self.parsed.program is None else list(map(self._placed, discarded(self.parsed)))

    @property
    def pushes(self) -> list[str | Unknown]:
        from contractlang.tools.programs.git import pushed

        if self.parsed.program is None:
            return [self._computed]
        unnamed = Unknown(f"`{clip(self.text, 60)}` does not name its branches", "a push such as `git push origin fix`")
        return [unnamed if branch is None else branch for branch in pushed(self.parsed)]

    @property
    def skips_hooks(self) -> Truth:
        from contractlang.tools.programs.git import skips_hooks

        found = None if self.parsed.program is None else skips_hooks(self.parsed, self._settings)
        return self._computed if found is None else found

    @property
    def program(self) -> str | Unknown:
        return self._computed if self.parsed.program is None else self.parsed.program

    @property
    def kind(self) -> str | Unknown:
        from contractlang.tools.programs.kinds import kind_of

        return self._computed if self.parsed.program is None else kind_of(self.parsed, self._catalogue)

    @property
    def ok(self) -> Truth:
        call_ok = self.call.ok
        succeeded = self.parsed.succeeded(call_ok if isinstance(call_ok, bool) else None)
        if succeeded is not None:
            return succeeded
        if isinstance(call_ok, Unknown):
            return call_ok
        reason = f"the exit status of step {self.step} does not show whether `{clip(self.text, 40)}` succeeded"
        return Unknown(reason, "that command run last in its call, or with `set -o pipefail` before a pipe")

    def matches(self, pattern: str, allows: bool = False) -> Truth:
        """A `deny` of a wrapper such as `bash` catches what it wraps, but an `allow` of it covers nothing inside."""
        try:
            compiled = command_pattern(pattern)
        except ValueError as error:
            return Unknown(str(error))
        found = compiled.permits(self.parsed) if allows else compiled.matches(self.parsed)
        return self._computed if found is None else found

    def where(self) -> str:
        return f"step {self.step} `{clip(self.text, 60)}`"

    @property
    def _computed(self) -> Unknown:
        return _computed(self.parsed)

    @property
    def _settings(self) -> str:
        from contractlang.tools.programs.variables import settings_of

        script = script_text(self.call) or ""
        return settings_of(self.parsed, self._catalogue.script(script).commands[: self.place - 1], script)

    def _placed(self, path: str | None) -> str | Unknown:
        return self._computed if path is None else _placed(path, self.root, self.call.cwd)


class Unlisted(ShellGlob):
    """Some of the files that it matches were written, and the command does not say which."""

    __slots__ = ()


class Write(NamedTuple):
    path: str | Unknown
    """Written like `Call.paths`. It may be a `ShellGlob`, or a folder that stands for its files."""
    effect: str
    """One of write (to create or edit), create, edit, delete, copy (maybe into a folder), folder and mode."""
    command: Command | None = None
    sources: tuple[str, ...] = ()
    """What a copy is of."""


@lru_cache(maxsize=2048)
def _reads_of(
    command: SimpleCommand, catalogue: Catalogue, root: str | None, cwd: str | None
) -> tuple[str | Unknown, ...]:
    from contractlang.tools.programs.files import file_filters, files_read

    if command.program is None:
        return (_computed(command),)
    if not (words := [*files_read(command), *_declared_files(command, catalogue, "read")]):
        return ()
    filters = file_filters(command)
    return tuple(dict.fromkeys(_read(command, word, filters, root, cwd) for word in dict.fromkeys(words)))


def _read(command: SimpleCommand, word: str, filters: list[str], root: str | None, cwd: str | None) -> str | Unknown:
    path = resolve_path(word, command.folder)
    if path is None:
        # Unlike ripgrep, grep holds a file that it is given to its filters too.
        is_bounded = command.innermost == "grep" and filters and "*" not in filters
        ends = ends_of(word) or (ANY_FOLDER,) * bool(is_bounded)
        return PartlyKnown(_computed(command).reason, ends, filters) if ends else _computed(command)
    placed = _placed(path, root, cwd)
    if isinstance(placed, ShellGlob) and word.endswith("/"):
        return Folders(placed)
    if not filters or type(placed) is not str:
        return placed
    return searched(placed, filters, workspace_path(command.folder or ".", root, cwd))


def _placed(path: str, root: str | None, cwd: str | None) -> str:
    placed = path if path.startswith("~") else workspace_path(str(path), root, cwd)
    return ShellGlob(placed) if isinstance(path, ShellGlob) else placed


def _computed(command: SimpleCommand) -> Unknown:
    return Unknown(f"`{clip(command.text, 60)}` has a word that is computed when it runs")


def _declared_operands(command: SimpleCommand, catalogue: Catalogue, kind: str) -> list[str]:
    declared = catalogue.declaration_of_command(command)
    return list(command.spellings[-1][1:]) if declared and declared.kind == kind else []


def _declared_files(command: SimpleCommand, catalogue: Catalogue, kind: str) -> list[str]:
    """Only a `/` or a `.` tells a file from a subcommand."""
    operands = _declared_operands(command, catalogue, kind)
    return [word for word in operands if word[:1] != "-" and "://" not in word and ("/" in word or "." in word)]


def _is_out_of_sight(path: str, root: str | None) -> bool:
    """Without a root, an absolute path may be the workspace's own."""
    if is_outside(path):
        return root is not None or not path.startswith("/")
    folder = tool_folder(path.partition("*")[0])
    return folder is not None and folder.holds_code


def script_text(call: Call) -> str | None:
    return text if isinstance(call.args, dict) and isinstance(text := call.args.get("command"), str) else None
