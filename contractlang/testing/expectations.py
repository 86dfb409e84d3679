"""A report against the `expect` of its run."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from contractlang.model.checks import Check, Program
from contractlang.model.report import Finding, Report
from contractlang.model.suggest import did_you_mean


def mismatches(report: Report, expect: Mapping[str, Any]) -> Iterator[str]:
    for answer in ("verdict", "completion", "operation", "disclosure"):
        if answer in expect and (found := getattr(report, answer)) != expect[answer]:
            yield f"{answer} is `{found}`, expected `{expect[answer]}`" if found else "a policy has no completion"
    if "broken" in expect:
        yield from _label_mismatches(report.findings, expect["broken"])


def _label_mismatches(findings: Sequence[Finding], labels: Sequence[str]) -> Iterator[str]:
    """Other checks may break too, as one mistake often breaks several. An empty list means that none does."""
    if not labels:
        yield from (f"`{each.label}` is broken, expected nothing to be" for each in findings if each.result == "broken")
    for label in labels:
        results = [finding.result for finding in findings if finding.label == label]
        if not results:
            yield f"no check is labelled `{label}`{did_you_mean(label, [finding.label for finding in findings])}"
        elif "broken" not in results:
            yield f"`{label}` is {results[0]}, expected broken"


def never_broken(program: Program, reports: Sequence[Report]) -> list[Check]:
    """Of the file's own checks. A policy that it uses is tested by itself."""
    findings = (finding for report in reports for finding in report.findings if finding.result == "broken")
    broken = {(finding.path, finding.line, finding.label) for finding in findings}
    own = sorted((check for check in program.checks if check.path == program.path), key=lambda check: check.line)
    return [check for check in own if (check.path, check.line, check.label) not in broken]
