"""The one interpreter of a call. Rules, the guard and the test for stale reports all read it."""

from collections.abc import Callable, Iterable
from typing import Any

from contractlang.model.events import Call
from contractlang.model.tuples import NamedTuple
from contractlang.model.values import PartialList, Unknown
from contractlang.patterns.clipping import clip
from contractlang.patterns.paths import workspace_path
from contractlang.patterns.shell.script import parse_script
from contractlang.tools.catalogue import Catalogue
from contractlang.tools.commands import Command, Write, script_text
from contractlang.tools.outputs import is_refusal, what_ran
from contractlang.tools.patches import patch_in
from contractlang.tools.programs.hosts import url_host
from contractlang.tools.searches import filters_of_call, searched


class Deed(NamedTuple):
    """One thing that a call did, as one kind of rule sees it: use a tool, run a command, reach a host, read a file."""

    call: Call
    target: Any
    """The call, the command, the host or the path; or `Unknown` where there is no telling."""
    command: Command | None = None
    doubt: Callable[[], Unknown] | None = None
    """Words why it is only suspected."""


class Activity:
    """Each part is worked out when read. It is a `PartialList` where the call may have done more."""

    __slots__ = ("call", "catalogue", "root")

    def __init__(self, call: Call, catalogue: Catalogue, root: str | None) -> None:
        self.call = call
        self.root = root
        self.catalogue = catalogue

    def deeds(self, kind: str) -> list[Deed]:
        """What a `tool`, `command`, `host` or `read` rule judges. All that is not known counts as one more."""
        if kind == "tool":
            return [Deed(self.call, self.call)]
        found: list[Any] = self.commands if kind == "command" else self.hosts if kind == "host" else self.reads
        deeds = [Deed(self.call, each, each) for each in found] if kind == "command" else found
        return [*deeds, Deed(self.call, found.doubt)] if isinstance(found, PartialList) else deeds

    def is_followed(self, kind: str) -> bool:
        """Whether `deeds` is all. An unfamiliar tool or program, an inline script or PowerShell may have done more."""
        if self.call.kind == "other":
            return self.catalogue.declaration_of_tool(self.call) is not None
        if kind == "tool" or self.call.kind != "shell":
            return True
        script = self.catalogue.script(script_text(self.call) or "")
        return self._manner != "powershell" and all(map(self.catalogue.follows, script.commands))

    @property
    def commands(self) -> list[Command]:
        call = self.call
        if call.kind != "shell":
            return []
        if (text := script_text(call)) is None:
            need = "a `command` argument on each shell call"
            missing = Unknown(f"the script of step {call.step} was not recorded", need)
            return PartialList((), call.args if isinstance(call.args, Unknown) else missing)
        script = self.catalogue.script(text)
        if script.doubt is not None and call.recorded_status == "failed" and is_refusal(call.output):
            script = what_ran(text, self.catalogue) or script
        commands = [
            Command(call, place, parsed, self.catalogue, self.root) for place, parsed in enumerate(script.commands, 1)
        ]
        if script.doubt is None:
            return commands
        return PartialList(commands, Unknown(f"step {call.step} may hold other commands: {script.doubt}"))

    @property
    def reads(self) -> list[Deed]:
        call = self.call
        if call.kind not in ("read", "search"):
            commands = self.commands
            return _as_sure_as(commands, (Deed(call, path, each) for each in commands for path in each.reads))
        if isinstance(call.args, Unknown) and not call.paths:
            return PartialList((), call.args)
        if call.kind == "read" and not call.paths:
            return PartialList((), Unknown(f"step {call.step} does not name the file that it read"))
        if self._manner == "reads":
            start, filters = workspace_path(".", self.root, call.cwd), filters_of_call(call.args)
            return [Deed(call, searched(path, filters, start)) for path in call.paths or [start]]
        return [Deed(call, path) for path in call.paths]

    @property
    def writes(self) -> list[Write]:
        call = self.call
        if call.kind == "shell":
            commands = self.commands
            writes = [write for each in commands for write in (*each.changes, *each.unlisted_changes)]
            # Where the script is not recorded, the files that it patched may be.
            return _as_sure_as(commands, writes if commands else [Write(path, "write") for path in call.paths])
        if call.kind != "edit":
            return []
        args = call.args if isinstance(call.args, dict) else {}
        if not call.paths:
            return PartialList((), Unknown(f"step {call.step} does not name the file that it edited"))
        if len(patched := dict(patch_in(args))) == len(call.paths):
            return list(map(Write, call.paths, patched.values()))
        replaces = args.get("old_string") or args.get("old_str")
        effect = "delete" if self._manner == "deletes" else "edit" if replaces else "write"
        return [Write(path, effect) for path in call.paths]

    @property
    def hosts(self) -> list[Deed]:
        if self.call.kind != "web":
            commands = self.commands
            return _as_sure_as(commands, (Deed(self.call, host, each) for each in commands for host in each.hosts))
        if isinstance(self.call.args, Unknown):
            return PartialList((), self.call.args)
        return [Deed(self.call, url_host(url) or Unknown(f'"{clip(url, 80)}" names no host')) for url in self.urls]

    @property
    def urls(self) -> list[str]:
        """The addresses that a web call names. A search names none."""
        if isinstance(args := self.call.args, Unknown):
            return []
        named = [args.get("url"), *(several if isinstance(several := args.get("urls"), list) else ())]
        if not any(named):
            texts = (text for name, text in args.items() if isinstance(text, str) and name not in ("query", "q"))
            named = [text for text in texts if text.lower().startswith(("http://", "https://"))]
        return list(dict.fromkeys(url for url in named if isinstance(url, str)))

    @property
    def _manner(self) -> str:
        return self.catalogue.tool(self.call.tool, self.call.args).manner


def forget_scripts() -> None:
    """Unrelated runs share few scripts, and their parses would pile up."""
    parse_script.cache_clear()


def _as_sure_as(source: list[Any], items: Iterable[Any]) -> list[Any]:
    return PartialList(items, source.doubt) if isinstance(source, PartialList) else list(items)
