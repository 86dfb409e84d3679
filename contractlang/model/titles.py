"""What a check is called where a person or an agent reads it."""

from itertools import takewhile

from contractlang.model.checks import Check, Checkpoint, Clause, DenyAction, DenyEffect, NeverRetry, Program


def is_of_a_policy(check: Check, program: Program) -> bool:
    return all(each.is_policy or check.path != each.path for each in (program, *program.parts))


def title_at(place: int, part: str | None, program: Program) -> str:
    """Of a finding's check."""
    return f"{part}: " * bool(part) + title_of_check(program.all_checks[place], program)


def title_of_check(check: Check, program: Program) -> str:
    """A policy's rule without a label is named by the first sentence of the comment right above it.

    What is allowed, and how much, is what the reader needs to know, so those rules keep their text.
    """
    rule = check.rule
    is_a_bare_clause = isinstance(rule, Clause) and rule.condition.text == check.label
    is_a_ban = isinstance(rule, DenyAction | DenyEffect | NeverRetry | Checkpoint)
    if not is_of_a_policy(check, program) or not (is_a_bare_clause or is_a_ban):
        return check.label
    above = (line.strip() for line in reversed(program.files[check.path].split("\n")[: check.line - 1]))
    comment = [line.lstrip("# ") for line in takewhile(lambda line: line.startswith("#"), above)]
    return " ".join(reversed(comment)).partition(". ")[0].removesuffix(".") or check.label
