"""What every format shows of a finding: its weight, its lines in the contract and its witnesses."""

from collections import Counter
from dataclasses import replace
from textwrap import dedent

from contractlang.model.checks import Program
from contractlang.model.report import Finding, Report
from contractlang.model.titles import is_of_a_policy, title_at
from contractlang.model.tuples import NamedTuple
from contractlang.patterns.clipping import clip
from contractlang.patterns.secrets import mask_secrets
from contractlang.verdict.problems import Problem, problems_among
from contractlang.verdict.values.describing import counted

_WHERE_ROOM = 300
_DETAIL_ROOM = 2000
_SHORT_DETAIL = 50


class Witnesses(NamedTuple):
    shown: list[tuple[str, str]]
    more: int


class Account(NamedTuple):
    """A problem as the terminal, Markdown and HTML tell it. What is empty is left out."""

    title: str
    place: str
    lines: list[tuple[int, str]]
    message: str
    witnesses: Witnesses
    others_heading: str
    others: list[tuple[str, str]]
    """The title and place of the checks that the same cause reaches."""


def problems(report: Report) -> list[Problem]:
    return problems_among(report.findings)


def heading(finding: Finding) -> str:
    return finding.result if finding.level == "require" else f"{finding.result} preference"


def title_of(finding: Finding, program: Program) -> str:
    if finding.place is None:
        return finding.label
    return mask_secrets(title_at(finding.place, finding.part, program))


def place_of(finding: Finding, program: Program) -> str:
    """Empty for a check that stands in no file."""
    is_written = finding.place is not None and not (program.is_task and finding.path == program.path)
    return f"{finding.path}:{finding.line}" if is_written else ""


def account(problem: Problem, program: Program, most: int, in_full: bool = False) -> Account:
    """`most` limits the witnesses. `in_full` also shows a policy's source, and names each of its rules."""
    finding, reached = problem.finding, [problem.finding, *problem.likewise]
    if problem.is_a_shared_doubt:
        doubts = replace(finding, witnesses=tuple(problem.witnesses), counts=None)
        # Each check keeps only its first witnesses, so there may be more than any of them shows.
        shown, more = witnesses(doubts, most)
        more = max(more, *(witnesses(each, most).more for each in reached))
        title, message = f"{counted(len(reached), 'check')} could not be judged", "" if shown else finding.message
        return Account(title, "", [], message, Witnesses(shown, more), "checks", _named(reached, program, in_full))
    place = place_of(finding, program)
    is_own = finding.place is not None and not is_of_a_policy(program.all_checks[finding.place], program)
    lines = source_lines(finding, program) if in_full or (place and is_own) else []
    others = _named(problem.likewise, program, in_full=True)
    return Account(
        title_of(finding, program), place, lines, finding.message, witnesses(finding, most), "also broken", others
    )


def _named(findings: list[Finding], program: Program, in_full: bool) -> list[tuple[str, str]]:
    used = Counter(each.path for each in findings if each.path != program.path and not in_full)
    singly = [(title_of(each, program), place_of(each, program)) for each in findings if used[each.path] < 2]
    return singly + [(f"{count} rules of {path}", "") for path, count in used.items() if count > 1]


def is_tolerated(finding: Finding, report: Report) -> bool:
    """Whether the run may pass in spite of it: a preference, or a `given` in a run that was accepted, say."""
    return finding.level != "require" or report.verdict == "accepted"


def witnesses(finding: Finding, most: int) -> Witnesses:
    """The first witnesses. Those of which the same long thing is said share a line."""
    kept = finding.witnesses[:most]
    places: dict[tuple[str, str], list[str]] = {}
    for where, detail, _ in kept:
        places.setdefault((detail, where if len(detail) <= _SHORT_DETAIL else ""), []).append(clip(where, _WHERE_ROOM))
    shown = [(", ".join(wheres), clip(detail, _DETAIL_ROOM)) for (detail, _), wheres in places.items()]
    counts = finding.counts
    total = 0 if not counts or not kept else counts.broken if finding.result == "broken" else counts.unknown
    return Witnesses(shown, max(len(finding.witnesses), total) - len(kept))


def details(finding: Finding, most: int) -> list[str]:
    """The message, the witnesses and the advice, as plain lines."""
    shown, more = witnesses(finding, most)
    lines = [finding.message, *(f"{where}: {detail}" for where, detail in shown)]
    if more:
        lines.append(f"and {more:,} more")
    if finding.judged_by:
        lines.append(f"judged by: {finding.judged_by}")
    return [*lines, f"help: {finding.help}"] if finding.help else lines


def source_lines(finding: Finding, program: Program) -> list[tuple[int, str]]:
    """The numbered lines of a finding's rule."""
    if finding.place is None:
        return []
    check = program.all_checks[finding.place]
    text = masked_lines(program.files[check.path])
    excerpt = dedent("\n".join(text[number - 1] for number in check.lines)).split("\n")
    return list(zip(check.lines, excerpt, strict=True))


def masked_lines(text: str) -> list[str]:
    """A text's lines, each at its own number even below a private key, which is masked as a whole."""
    lines, masked = text.split("\n"), mask_secrets(text).split("\n")
    if len(masked) == len(lines):
        return [line.removesuffix("\r") for line in masked]
    harmless = set(masked)
    return [line.removesuffix("\r") if line in harmless else "[secret]" for line in lines]
