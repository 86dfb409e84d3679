"""What a closed `host` rule judges besides the hosts that a command spells out."""

from collections.abc import Iterator
from functools import partial

from contractlang.model.protocols import Evidence
from contractlang.model.values import Unknown
from contractlang.patterns.clipping import clip
from contractlang.patterns.paths import is_outside, workspace_path
from contractlang.tools.activity import Activity, Deed
from contractlang.tools.commands import Command, script_text
from contractlang.tools.programs.registries import fetched_by, hosts_set_in, source_of

_NEED = "the host in the command, or a workspace whose settings name it"


def hosts_behind_names(activity: Activity, evidence: Evidence) -> Iterator[Deed]:
    call, commands = activity.call, activity.commands
    for host in hosts_set_in(script_text(call) or "", [command.parsed for command in commands]):
        doubt = partial(Unknown, f"it points a remote or a registry at `{host}`", f'`allow host "{host}"`')
        yield Deed(call, host, doubt=doubt)
    for command in commands:
        if found := source_of(command.parsed):
            yield from _looked_up(command, *found, evidence)
        for source, named in fetched_by(command.parsed):
            yield from (Deed(call, host or Unknown("it names a computed host", _NEED), command) for host in named)
            yield from _looked_up(command, source, command.parsed.folder, evidence) if source else ()


def _looked_up(command: Command, source: str, folder: str | None, evidence: Evidence) -> list[Deed]:
    call, shown = command.call, f"`{clip(command.text, 60)}`"
    place = None if folder is None else workspace_path(folder or ".", command.root, call.cwd)
    if source.startswith("docker "):
        return [Deed(call, source.removeprefix("docker "), command)]
    hosts = None if place is None or is_outside(place) else evidence.hosts_behind(source, place)
    if hosts is None:
        return [Deed(call, Unknown(f"{shown} does not name the host that it reaches", _NEED), command)]
    doubt = partial(Unknown, f"{shown} may reach any of {', '.join(hosts)}", "the host in the command")
    return [Deed(call, host, command, doubt if len(hosts) > 1 else None) for host in hosts]
