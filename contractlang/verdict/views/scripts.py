"""A run's scripts by the programs that they may start, so that each `deny command` looks at only a few."""

from collections import defaultdict
from collections.abc import Callable, Collection

from contractlang.model.events import Call
from contractlang.patterns.shell import SimpleCommand
from contractlang.tools.activity import Activity
from contractlang.tools.catalogue import Catalogue
from contractlang.tools.commands import script_text
from contractlang.tools.outputs import is_refusal


class ScriptIndex:
    def __init__(self, calls: list[Call], activity: Callable[[Call], Activity], catalogue: Catalogue) -> None:
        self._activity, self._catalogue = activity, catalogue
        self.calls = [call for call in calls if call.kind in ("shell", "other")]
        """Those that may have run a command."""
        self.scripts = list(map(self._script_of, self.calls))
        """For each call its script, if that alone decides which commands ran."""
        self._counts: dict[str, int] = {}
        self._by_family: dict[str | None, list[tuple[SimpleCommand, str]]] = defaultdict(list)
        """Each command that a script holds or is suspected of, with that script."""
        for call, text in zip(self.calls, self.scripts, strict=True):
            if text and text not in self._counts:
                self._add(text, call)

    def counts_without(
        self, is_sought: Callable[[SimpleCommand], bool], families: Collection[str | None]
    ) -> dict[str, int]:
        """The number of commands in each script that can run no such command, or else 0.

        `families` are the only ones whose bare commands are sought. `None` among them stands for any.
        """
        counts = self._counts.copy()
        keys = self._by_family if None in families else {None, *families}
        for family in keys:
            for command, text in self._by_family.get(family, ()):
                if counts[text] and is_sought(command):
                    counts[text] = 0
        return counts

    def _script_of(self, call: Call) -> str | None:
        status = call.recorded_status
        if call.kind != "shell" or status == "denied" or (status == "failed" and is_refusal(call.output)):
            return None
        return None if self._catalogue.tool(call.tool, call.args).manner == "powershell" else script_text(call)

    def _add(self, text: str, call: Call) -> None:
        commands, doubt = self._catalogue.script(text)
        self._counts[text] = len(commands) if doubt is None else 0
        if doubt is not None:
            return
        if not all(map(self._catalogue.follows, commands)):
            from contractlang.tools.suspicions import suspected_deeds

            commands += tuple(deed.target.parsed for deed in suspected_deeds(self._activity(call), "command", False))
        for command in commands:
            self._by_family[command.bare_family].append((command, text))
