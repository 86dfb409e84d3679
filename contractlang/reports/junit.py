"""Reports as JUnit XML: a suite for each run, with a case for its verdict and one for each check.

Viewers count a skipped case as passing, so an unknown is an `error`.
"""

from collections import Counter
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from contractlang.model.report import Finding, Report
from contractlang.reports.entries import Entry, Judged
from contractlang.reports.findings import details, heading, is_tolerated
from contractlang.reports.page import Page
from contractlang.reports.safe_text import visible, visible_line, without_log_commands
from contractlang.reports.summary import headline
from contractlang.reports.terminal import render_report

_TAGS = {"broken": "failure", "rejected": "failure", "unknown": "error", "undecided": "error"}
_MOST_WITNESSES = 50


def render_junit(entries: Sequence[Entry]) -> str:
    root = Element("testsuites", name="contractlang")
    for entry in entries:
        suite = _child(root, "testsuite", name=entry.run)
        # Viewers tell cases apart by class and name alone.
        prefix = f"{entry.run}." if len(entries) > 1 else ""
        if isinstance(entry, Judged):
            _fill(suite, entry, prefix + entry.report.contract.name)
        else:
            case = _child(suite, "testcase", classname=entry.run, name="verdict")
            text = entry.message + (f"\nhelp: {entry.help}" if entry.help else "")
            _child(case, "error", text, type="unreadable", message=entry.message)
        _count(suite)
    _count(root)
    indent(root)
    document = f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'
    return without_log_commands(document, "&#{};".format)


def _fill(suite: Element, entry: Judged, owner: str) -> None:
    program, report = entry
    properties = SubElement(suite, "properties")
    fields = {"contract": report.contract.name, "digest": report.contract.digest, "verdict": report.verdict}
    fields |= {"completion": report.completion or "", "operation": report.operation, "disclosure": report.disclosure}
    for name, value in fields.items():
        _child(properties, "property", name=name, value=value)
    case = _child(suite, "testcase", classname=owner, name="verdict", file=program.path)
    text = render_report(report, program, Page())
    if report.verdict == "accepted":
        _child(case, "system-out", text)
    else:
        _child(case, _TAGS[report.verdict], text, type=report.verdict, message=headline(report, program))
    seen = Counter[tuple[str, str]]()
    for finding in report.findings:
        seen[key := (finding.section, finding.label)] += 1
        name = finding.label if seen[key] == 1 else f"{finding.label} ({seen[key]})"
        place = {"file": finding.path, "line": str(finding.line)}
        case = _child(suite, "testcase", "", classname=f"{owner}.{finding.section}", name=name, **place)
        if finding.result != "held":
            _explain(case, finding, report)
    for section in report.skipped:
        case = _child(suite, "testcase", classname=f"{owner}.{section}", name=f"all of {section}")
        _child(case, "skipped", message="left out of the verdict by --skip")


def _explain(case: Element, finding: Finding, report: Report) -> None:
    text = "\n".join([f"{finding.path}:{finding.line}", *details(finding, _MOST_WITNESSES)])
    message = f"{heading(finding)}: {finding.message}"
    if is_tolerated(finding, report):
        _child(case, "skipped", text, message=message)
    else:
        _child(case, _TAGS[finding.result], text, type=finding.result, message=message)


def _child(parent: Element, tag: str, text: str = "", /, **attributes: str) -> Element:
    child = SubElement(parent, tag, {name: visible_line(value) for name, value in attributes.items()})
    # Jenkins and GitLab attach the file that such a tag names.
    child.text = visible(text).replace("[[ATTACHMENT|", "[[ATTACHMENT\\x7c")
    return child


def _count(group: Element) -> None:
    for name, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        group.set(name, str(sum(1 for _ in group.iter(tag))))
