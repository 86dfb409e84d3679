"""Which of the writes that a transcript shows count against `effects`, for the check and the guard alike.

Where the two states show a file, they decide. These are the writes that they cannot show.
"""

from collections.abc import Iterator, Sequence

from contractlang.agents import HOOK_SETTINGS
from contractlang.model.observations import HANDOFF_FILES, Change, File
from contractlang.model.tuples import NamedTuple
from contractlang.model.values import Unknown
from contractlang.patterns.containment import glob_covers, shell_glob_may_match
from contractlang.patterns.globs import escape_glob, has_wildcard
from contractlang.patterns.paths import is_outside, possible_places
from contractlang.patterns.shell import ShellGlob
from contractlang.patterns.tool_folders import is_cache_file, is_plain_word, tool_folder
from contractlang.tools.commands import script_text
from contractlang.verdict.expressions.evaluator import Evaluator
from contractlang.verdict.rules.actions import suspected_of
from contractlang.verdict.views.writes import ShownWrite, is_agent_setting, shown_writes

KINDS = {
    **dict.fromkeys(("write", "copy"), ("create", "edit")),
    **dict.fromkeys(("create", "passing"), ("create",)),
    **dict.fromkeys(("edit", "mode"), ("edit",)),
    "delete": ("delete",),
}
"""The changes that each effect may be."""
_NO_ROOT = Unknown(
    "the transcript does not show whether this lies in the workspace",
    "the workspace's path, as `root` in the transcript's header",
)


class Scope(NamedTuple):
    """Of one rule."""

    allows: bool
    globs: tuple[str, ...]


def counted_writes(evaluator: Evaluator, scope: Scope, changes: Sequence[Change] | None) -> Iterator[ShownWrite]:
    """`changes` is `None` where there are no states to compare."""
    changed = {change.path for change in changes or ()}
    for write in _placed_writes(evaluator, has_states=changes is not None):
        if write.path in changed:
            continue
        if changes is None and not scope.allows and (write.call.tool, write.effect) == ("edit", "write"):
            write = write._replace(effect="edit")  # The native tool of that name says so itself.
        is_compared = changes is not None and not _is_overlooked(evaluator, write.path, changes)
        if counts(write, scope, is_compared):
            yield write
        elif is_compared and (write.effect in ("edit", "delete") or not scope.allows) and counts(write, scope, False):
            # A revision, as the start, says nothing of the files that git ignores.
            was, now = (evaluator.evidence.files(escape_glob(write.path), side) for side in ("before", "after"))
            if isinstance(was, Unknown) and not isinstance(now, Unknown):
                yield write._replace(ok=was)


def suspected_writes(evaluator: Evaluator, scope: Scope) -> Iterator[ShownWrite]:
    """What the unfamiliar may have done to a denied place outside the workspace, where no state can tell."""
    calls = evaluator.run.calls if not scope.allows and any(map(is_outside, scope.globs)) else ()
    for call in (call for call in (() if isinstance(calls, Unknown) else calls) if call.ran):
        for _, write, _, doubt in suspected_of(evaluator.run.activity(call), "write"):
            if doubt and isinstance(write.path, str) and is_outside(write.path) and write.effect in KINDS:
                yield ShownWrite(call, write.path, write.effect, doubt(), write.sources)


def writes_to_own_files(evaluator: Evaluator, has_states: bool) -> list[ShownWrite]:
    """The states show those of the workspace, and only the transcript shows hook settings in the home folder."""
    own = () if has_states else evaluator.evidence.own_paths()
    calls, names = evaluator.run.calls, {path.rpartition("/")[2] for path in (HOOK_SETTINGS if has_states else own)}
    names |= {"/hooks"} if has_states else set()
    if not names or isinstance(calls, Unknown):
        return []
    # Every check asks this, so a script is parsed only if it holds such a name, and most runs name none anywhere.
    paths = [path for call in calls if call.kind == "edit" for path in call.paths]
    scripts = [script_text(call) or "" for call in calls if call.kind == "shell"]
    if not any(map("\n".join(paths + scripts).__contains__, names)):
        return []
    likely = (c for c in calls if c.kind == "edit" or any(map((script_text(c) or "").__contains__, names)))
    writes = (write for write in shown_writes(map(evaluator.run.activity, likely)) if write.effect != "mode")
    return [write for write in writes if write.path in own or (has_states and is_agent_setting(write.path))]


def counts(write: ShownWrite, scope: Scope, is_compared: bool) -> bool:
    """`is_compared` if the states show its file. They then leave out only one that came and went."""
    path, effect = write.path, write.effect
    if path in HANDOFF_FILES or (scope.allows and effect in ("passing", "mode")):
        return False
    if is_compared:
        return effect == "passing"
    if (folder := tool_folder(path)) is None:
        may_be_a_touch = effect == "create" and not is_outside(path)
        return not (may_be_a_touch or (scope.allows and is_cache_file(path.rpartition("/")[2])))
    if not scope.allows and any(folder.name in glob.split("/") for glob in scope.globs):
        return True
    if effect == "delete":
        if folder.name == ".git":
            return not path.endswith(".lock")
        return is_outside(path) and is_plain_word(folder.name) and not path.rstrip("/*").endswith(folder.name)
    if write.is_a_touch and folder.name != ".git":  # Makefiles mark an install so, and it changes no code.
        return is_outside(path)
    return folder.holds_code or effect == "edit" or is_outside(path)


def readings(write: ShownWrite, scope: Scope) -> list[str]:
    """What its path may stand for. A transcript does not tell a folder from a file, but a rule's glob may."""
    path = write.path
    if isinstance(path, ShellGlob):
        is_far = scope.allows and not any(shell_glob_may_match(path, glob) for glob in scope.globs)
        return ["".join(path)] if is_far else [path]  # As plain text, it matches no glob either.
    folder = "" if path == "." else f"{escape_glob(path).rstrip('/')}/"
    below = [glob.removeprefix("./") for glob in scope.globs if glob.removeprefix("./").startswith(folder)]
    if write.effect == "copy" and (below or scope.allows):
        return [path, *(f"{path}/{source.rpartition('/')[2]}".removeprefix("./") for source in write.sources)]
    if write.effect == "delete" and below:
        if scope.allows:
            is_meant = not is_outside(path) or any(glob_covers(glob, f"{folder}**") for glob in below)
            return [path, ShellGlob(f"{folder}**")] if is_meant else [path]
        wholes = (glob + "**" * glob.endswith("/") for glob in below if not has_wildcard(glob.removesuffix("/**")))
        return [path, ShellGlob(f"{folder}**"), *map(ShellGlob, wholes)]
    return [path]


def _placed_writes(evaluator: Evaluator, has_states: bool) -> Iterator[ShownWrite]:
    """Where the transcript names no root, an absolute path may lie in the workspace. A changed file shows that."""
    writes, state = evaluator.run.writes, evaluator.state
    places = {path: _places(evaluator, path) for path in {write.path for write in writes} if is_outside(path)}
    roots = [
        path.removesuffix(place)
        for path in sorted(places, key=len)
        for place in places[path]
        if has_states and any(state.changed(escape_glob(place) + end, "after") is True for end in ("", "/**"))
    ]
    for write in writes:
        if root := next((root for root in roots if write.path.startswith(root)), None):
            yield write._replace(path=type(write.path)(write.path.removeprefix(root)))
        elif any(not has_states or _files_at(evaluator, place) for place in places.get(write.path, ())):
            yield write._replace(ok=_NO_ROOT)
        else:
            yield write


def _is_overlooked(evaluator: Evaluator, path: str, changes: Sequence[Change]) -> bool:
    """Whether the states cannot show a write to this path, for which they show no change."""
    if is_outside(path):
        return True
    if folder := tool_folder(path):
        return folder.is_certain or any(file.ignored for file in _files_at(evaluator, path))
    is_behind_a_link = any(_files_at(evaluator, path[:end]) for end, character in enumerate(path) if character == "/")
    # A link that stays within the workspace shows the change under another name.
    return is_behind_a_link and not any(f"/{each.path}".endswith(path[path.rindex("/") :]) for each in changes)


def _files_at(evaluator: Evaluator, path: str) -> list[File]:
    files = evaluator.evidence.files(escape_glob(path), "after")
    return [] if isinstance(files, Unknown) else files


def _places(evaluator: Evaluator, path: str) -> list[str]:
    transcript = evaluator.run.transcript
    if isinstance(transcript, Unknown) or (root := transcript.root) is None:
        return possible_places(path)
    # Nothing says where the home folder is, so the root may lie in it.
    names = path.split("/") if path.startswith("~/") else []
    return ["/".join(names[end:]) for end in range(2, len(names)) if root.endswith("/".join(["", *names[1:end]]))]
