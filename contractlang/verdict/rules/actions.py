"""Matching calls against the `tool`, `command`, `host` and `read` patterns of a rule."""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

from contractlang.model.checks import Action
from contractlang.model.events import TOOL_KINDS, Call, Transcript
from contractlang.model.observations import Witness
from contractlang.model.values import Truth, Unknown
from contractlang.patterns.clipping import clip
from contractlang.patterns.globs import glob_matcher
from contractlang.patterns.shell import SimpleCommand, command_pattern, suggest_pattern
from contractlang.patterns.shell.programs import family, row_of
from contractlang.tools.activity import Activity, Deed
from contractlang.tools.commands import Command
from contractlang.tools.names import name_test
from contractlang.tools.searches import PartlyKnown
from contractlang.verdict.expressions.closures import AFTER, Env
from contractlang.verdict.expressions.evaluator import Evaluator
from contractlang.verdict.values.describing import quoting, show, witness_of
from contractlang.verdict.values.logic import all_of, any_of

# The kinds of call that each kind of rule looks into. A `tool` rule judges them all.
_CALL_KINDS = {
    "command": ("shell", "other"),
    "host": ("shell", "web", "other"),
    "read": ("shell", "read", "search", "other"),
}


def witness_of_deed(deed: Deed, remark: str = "") -> Witness:
    if deed.command is not None:
        shown = f"`{clip(deed.command.text, 100)}`"
        shown = f"{show(deed.target)} in {shown}" if isinstance(deed.target, str) else shown
    else:
        shown = show(deed.target if isinstance(deed.target, str) else deed.call.args)
    witness = witness_of(deed.call, f"{shown}: {remark}" if remark else shown)
    return witness._replace(subject=quoting(witness.subject, deed.command))


def calls_with_deeds(kind: str, evaluator: Evaluator) -> list[Call]:
    calls, kinds = evaluator.run.calls, _CALL_KINDS.get(kind)
    if isinstance(calls, Unknown):
        return []
    return calls if kinds is None else [call for call in calls if call.kind in kinds]


class ActionMatcher:
    """Whether a deed falls under an action. `allows` reads a pattern that could go either way more narrowly."""

    def __init__(self, evaluator: Evaluator, action: Action, allows: bool = False) -> None:
        self.action = action
        self._evaluator = evaluator
        self._call_kinds = _CALL_KINDS.get(action.kind)
        self._allows = allows

    # The guard judges one call, which most rules do not concern, so these are built when first needed.
    @cached_property
    def _patterns(self) -> tuple[str, ...] | Unknown:
        return self._evaluator.patterns(self.action.patterns)

    @cached_property
    def names(self) -> Callable[[Any], Truth]:
        patterns = self._patterns
        if isinstance(patterns, Unknown):
            return lambda target: patterns
        transcript = self._evaluator.run.transcript
        has_root = isinstance(transcript, Transcript) and transcript.root is not None
        return _target_test(self.action, patterns, self._allows, has_root)

    @cached_property
    def _where(self) -> Callable[[Env], Truth] | None:
        return None if self.action.where is None else self._evaluator.condition(self.action.where)

    def may_match(self, call: Call) -> bool:
        """A quick look, which rules out most calls."""
        if self._call_kinds:
            return call.kind in self._call_kinds
        return self.names(call) is not False or (call.kind == "other" and bool(self.action.kinds))

    @cached_property
    def _candidates(self) -> Callable[[SimpleCommand], Sequence[str]] | None:
        return None if isinstance(self._patterns, Unknown) else _candidates_among(self._patterns)

    def families(self) -> set[str | None]:
        """Of the bare commands that a `deny command` may name. `None` stands for any."""
        return {None} if isinstance(self._patterns, Unknown) else set(map(only_family, self._patterns))

    def may_name(self, command: SimpleCommand) -> bool:
        """For a `deny command`: false only where `names` is, in whatever call the command stands."""
        if (candidates := self._candidates) is None:
            return True
        try:
            for pattern in candidates(command):
                if command_pattern(pattern).matches(command) is not False:
                    return True
        except ValueError:
            return True
        return False

    def suspects(self, activity: Activity) -> tuple[Deed, Unknown] | None:
        """The first deed that is only suspected and would match, with the doubt."""
        for deed in suspected_of(activity, self.action.kind) if self._call_kinds or self.action.kinds else ():
            # Most of what is tried is no command at all, so a computed word in it proves nothing.
            is_named = deed.doubt is None or self.names(deed.target) is True or isinstance(self._patterns, Unknown)
            if is_named and self.matches(deed) is not False:
                return deed, deed.target if deed.doubt is None else deed.doubt()
        return None

    def matches(self, deed: Deed) -> Truth:
        is_opaque = isinstance(deed.target, Unknown) and not isinstance(deed.target, PartlyKnown)
        named = deed.target if is_opaque else self.names(deed.target)
        if named is False or self._where is None:
            return named
        return all_of((named, self._where(_env(deed))))

    def condition_text(self, deed: Deed, truth: bool) -> str:
        """Why the rule's `where` has this truth, if it has a `where` and its patterns name the deed."""
        if self.action.where is None or self.names(deed.target) is not True:
            return ""
        from contractlang.verdict.expressions.explaining import Explainer

        return Explainer(self._evaluator, _env(deed)).reason(self.action.where, AFTER, truth)


def _env(deed: Deed) -> Env:
    return {"call": deed.call, "command": deed.command or Unknown(f"step {deed.call.step} is not a shell command")}


def _target_test(action: Action, patterns: tuple[str, ...], allows: bool, has_root: bool) -> Callable[[Any], Truth]:
    if action.kind == "tool":
        is_named = name_test(patterns, is_exact=allows)
        return lambda call: call.kind in action.kinds or is_named(call.tool)
    if action.kind == "command":
        return _commands_test(patterns, allows)
    if action.kind == "host":
        return glob_matcher(*(pattern.lower() for pattern in patterns))
    from contractlang.verdict.rules.path_rules import is_read_named

    return lambda path: is_read_named(path, patterns, allows, has_root)


def _commands_test(patterns: Sequence[str], allows: bool) -> Callable[[Command], Truth]:
    candidates = _candidates_among(patterns)

    def matches(command: Command) -> Truth:
        tried = candidates(command.parsed)
        return bool(tried) and any_of(command.matches(pattern, allows) for pattern in tried)

    return matches


def _candidates_among(patterns: Sequence[str]) -> Callable[[SimpleCommand], Sequence[str]]:
    """A command is tried only against the patterns that may name its program."""
    by_family: dict[str | None, list[str]] = {}
    for pattern in patterns:
        by_family.setdefault(only_family(pattern), []).append(pattern)
    general = by_family.pop(None, [])
    by_family = {name: own + general for name, own in by_family.items()}

    def candidates(command: SimpleCommand) -> Sequence[str]:
        return by_family.get(name, general) if (name := command.bare_family) else patterns

    return candidates


def only_family(pattern: str) -> str | None:
    """Most patterns show it in their first word, which spares the guard compiling them before every call."""
    words = pattern.split(" ")
    is_plain = words[0].isalnum() and all(word.replace("-", "").isalnum() for word in words)
    if is_plain and not (row := row_of(name := family(words[0]))).runs and not row.launches:
        return name
    try:
        return command_pattern(pattern).only_family
    except ValueError:
        return None


def allow_line(kind: str, deed: Deed) -> str:
    """The rule that would cover a deed."""
    if kind == "tool":
        is_portable = deed.call.kind in TOOL_KINDS
        return f"allow tool {deed.call.kind if is_portable else json.dumps(deed.call.tool, ensure_ascii=False)}"
    pattern = suggest_pattern(deed.target.parsed) if kind == "command" else deed.target
    return f"allow {kind} {json.dumps(pattern, ensure_ascii=False)}"


def suspected_of(activity: Activity, kind: str, evident_only: bool = False) -> Iterable[Deed]:
    """What a call may have done besides its deeds. Few calls need this, so the guard does not load it for all."""
    if activity.is_followed(kind):
        return ()
    from contractlang.tools.suspicions import suspected_deeds

    return suspected_deeds(activity, kind, evident_only)
