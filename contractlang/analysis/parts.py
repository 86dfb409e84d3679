"""What is wrong or useless in a `delegate`."""

import re
from collections.abc import Iterator

from contractlang.analysis.lints import Grant, covers, grants_of, is_unconditional_deny
from contractlang.analysis.module import Module
from contractlang.model.errors import ContractError
from contractlang.model.events import MAIN_AGENT
from contractlang.patterns.globs import glob_matcher, name_glob
from contractlang.syntax import tree
from contractlang.syntax.scanner import one_line

_OPERATIONS = ("create", "edit", "delete")


def check_delegates(module: Module) -> None:
    earlier: dict[tuple[str, Module | None], tree.Delegate] = {}
    for delegate in module.document.delegates():
        types = delegate.types
        if types.text.strip() in ("", MAIN_AGENT):
            advice = 'name a type, or write "*" for all; `use` gives rules to the main agent too'
            module.error("bad-delegate", types.span, f"no subagent is of the type `{types.text}`", advice)
        try:
            glob_matcher(name_glob(types.text))
        except ContractError as error:
            module.error("bad-delegate", types.span, str(error))
        first = earlier.setdefault((types.text, module.parts.get(delegate)), delegate)
        if first is not delegate and delegate in module.parts:
            line, _ = module.file.position(first.span.start)
            module.error("duplicate", delegate.span, f"this `delegate` is already on line {line}")


def warn_of_useless_allows(module: Module) -> None:
    """The parent's rules judge a part's calls too, so a part can use only what both allow."""
    for delegate, part in module.parts.items():
        for rule in (each for each in part.document.entries("authority", "effects") if getattr(each, "allows", False)):
            for node, grants in grants_of(part, rule) if not isinstance(rule, tree.RowRule) else ():
                bars = [next(_bars(module, grant), None) for grant in grants]
                if bars and all(bars):
                    allowed, (line, _) = one_line(part.file.text, node.span), part.file.position(node.span.start)
                    message = f"{part.file.path}:{line} allows {allowed} in vain, since {bars[0]}"
                    advice = "a part can do only what its parent may; allow it here too, or take it from the part"
                    module.warn("hidden-allow", delegate.span, message, advice)


def _bars(parent: Module, grant: Grant) -> Iterator[str]:
    for owner in parent.with_policies():
        rules = owner.document.entries("authority", "effects")
        for rule in filter(is_unconditional_deny, rules):
            if any(covers(denied, grant) for _, grants in grants_of(owner, rule) for denied in grants):
                yield f"`{one_line(owner.file.text, rule.span)}` wins"
        allows = [rule for rule in rules if getattr(rule, "allows", False)]
        closing = [rule for rule in allows if _closes(rule, grant[0])]
        written = [(node, grants) for rule in closing for node, grants in grants_of(owner, rule)]
        # An `allow command` also allows the shell's tool, and a computed pattern may be anything.
        opens_the_shell = grant[0] == "tool" and any(_closes(rule, "command") for rule in allows)
        is_plain = all(isinstance(node, tree.Literal) for node, _ in written) and not opens_the_shell
        if closing and is_plain and all(_are_apart(each, grant) for _, grants in written for each in grants):
            yield f"`{one_line(owner.file.text, closing[0].span)}` leaves it out"


def _closes(rule: tree.Syntax, kind: str) -> bool:
    if isinstance(rule, tree.Permission):
        return rule.action.kind == kind
    return isinstance(rule, tree.FileRule) and kind in _OPERATIONS


def _are_apart(one: Grant, other: Grant) -> bool:
    """Whether nothing can match both, which is judged by how they begin."""
    if one[0] != other[0]:
        return True
    ends = r"[*?\[{\\\s]" if one[0] == "command" else r"[*?\[{\\]"
    first, second = (re.split(ends, text.lower().removeprefix("./"))[0] for _, text in (one, other))
    return first not in second and second not in first
