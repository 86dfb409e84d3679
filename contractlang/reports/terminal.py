"""The report for a terminal: three answers, then what is broken or unknown as a compiler would show it."""

from collections import Counter
from collections.abc import Iterator

from contractlang.model.checks import Program
from contractlang.model.observations import Witness
from contractlang.model.report import Finding, Report
from contractlang.reports.page import Page
from contractlang.reports.safe_text import visible_line
from contractlang.reports.summary import answers, source_lines

_COLOURS = {"held": "green", "broken": "red", "unknown": "yellow", "middling": "yellow"}
_VERDICT_COLOURS = {"accepted": "green", "rejected": "red", "undecided": "yellow"}
_MOST_WITNESSES = 5
_MOST_SOURCE_LINES = 6


def render_report(report: Report, program: Program, page: Page, verbose: bool = False) -> str:
    """`verbose` also lists the checks that held, and every witness that was kept."""
    title = f"{report.contract.name} on {visible_line(report.run)}"
    page.add(title, lead=(f"{report.verdict.upper()}  ", f"bold {_VERDICT_COLOURS[report.verdict]}"))
    page.gap()
    rows = answers(report, program)
    width = max(len(row.word) for row in rows)
    for row in rows:
        lead = f"  {row.question:<16}"
        page.add((f"{row.word:<{width}}  ", f"bold {_COLOURS[row.tone]}"), row.remark, lead=lead, hang=" " * len(lead))
    for first, *others in _grouped(report):
        page.gap()
        _finding(page, first, others, program, verbose)
    page.gap()
    if verbose:
        for finding in report.findings:
            if finding.result == "held":
                page.add(finding.label, (f" ({finding.message})", "dim"), lead=("held: ", "green"))
        page.gap()
    for warning in report.warnings:
        page.add(warning, lead=("warning: ", "bold yellow"))
    for step in report.next_steps:
        page.add(step, lead=("next: ", "bold"))
    page.add((_footer(report), "dim"))
    return page.render()


def _grouped(report: Report) -> Iterator[list[Finding]]:
    """Broken before unknown. Checks that are unknown for one and the same reason are shown once."""
    unmet = [finding for finding in report.findings if finding.result != "held"]
    groups: dict[object, list[Finding]] = {}
    for finding in sorted(unmet, key=lambda each: (each.level != "require", each.result != "broken")):
        is_shared = finding.result == "unknown" and not finding.witnesses
        groups.setdefault((finding.level, finding.message) if is_shared else id(finding), []).append(finding)
    yield from groups.values()


def _finding(page: Page, finding: Finding, others: list[Finding], program: Program, verbose: bool) -> None:
    colour = _COLOURS[finding.result] if finding.level == "require" else "cyan"
    heading = finding.result if finding.level == "require" else f"{finding.result} preference"
    lines = source_lines(finding, program)
    margin = " " * max([2, *(len(str(number)) for number, _ in lines)])
    label = visible_line(finding.label)
    page.add((label if len(label) <= 140 else label[:139] + "…", "bold"), lead=(f"{heading}: ", f"bold {colour}"))
    if lines:
        page.add(f"{finding.path}:{finding.line}", lead=(f"{margin}--> ", "blue"))
    for number, text in lines[:_MOST_SOURCE_LINES]:
        page.add(text, lead=(f"{number:>{len(margin)}} | ", "blue"), hang=(f"{margin} |     ", "blue"))
    if len(lines) > _MOST_SOURCE_LINES:
        page.add("…", lead=(f"{margin} | ", "blue"))
    page.add((finding.message, f"bold {colour}"), lead=(f"{margin} = ", "blue"))
    _witnesses(page, finding, f"{margin}   ", verbose)
    if others:
        places = [f"line {each.line}" if each.path == finding.path else each.path for each in others]
        page.add(", ".join(dict.fromkeys(places)), lead=(f"{margin}   likewise: ", "bold"))
    if finding.judged_by:
        page.add(finding.judged_by, lead=(f"{margin}   judged by: ", "bold"))
    if finding.help:
        page.add(finding.help, lead=(f"{margin}   help: ", "bold"))


def _witnesses(page: Page, finding: Finding, indent: str, verbose: bool) -> None:
    shown: tuple[Witness, ...] = finding.witnesses if verbose else finding.witnesses[:_MOST_WITNESSES]
    for where, detail in shown:
        separator = ":\n" if "\n" in detail else ": "
        page.add((visible_line(where), "bold"), separator, detail, lead=indent, hang=indent + "  ")
    counts = finding.counts
    total = max(len(finding.witnesses), counts.broken + counts.unknown if counts and shown else 0)
    if total > len(shown):
        page.add((f"and {total - len(shown):,} more", "dim"), lead=indent)


def _footer(report: Report) -> str:
    results = Counter(finding.result for finding in report.findings)
    tally = ", ".join(f"{results[result]} {result}" for result in ("held", "broken", "unknown") if results[result])
    skipped = f" Skipped: {', '.join(report.skipped)}." if report.skipped else ""
    return f"Checks: {tally or 'none'}. Observed: {', '.join(report.observed) or 'nothing'}.{skipped}"
