"""The last check's findings, on the rules of the contract as it is now."""

from collections.abc import Hashable, Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from contractlang.analysis.loader import analyse
from contractlang.analysis.module import Module
from contractlang.compiler.program import compile_program
from contractlang.engine.contracts.sources import FileSources
from contractlang.lsp.fingerprints import Fingerprints, allow_group, file_fingerprint, part_fingerprint
from contractlang.lsp.meanings import as_prose, code_block, paragraphs
from contractlang.lsp.workspace import Stamp, stamp
from contractlang.model.diagnostics import Span
from contractlang.model.errors import ContractError
from contractlang.model.observations import Witness
from contractlang.model.report import Counts, Finding, Preview
from contractlang.patterns.globs import glob_matcher, name_glob
from contractlang.recording.store.last_reports import LastReport, last_report_path, read_last_report
from contractlang.reports.safe_text import visible_line
from contractlang.syntax import tree
from contractlang.verdict.parts.subagents import type_in

_WORST_FIRST = ("broken", "unknown", "held")
_SIGNS = {"held": "✓", "broken": "✗", "unknown": "?", "accepted": "✓", "rejected": "✗", "undecided": "?"}
_MOST_WITNESSES = 10


class Mark(NamedTuple):
    """A result to show on a rule, on a `use` or `delegate`, or on the header."""

    span: Span
    label: str
    findings: Sequence[Finding]
    """The worst first."""
    footer: str
    is_a_rule: bool = False

    @property
    def unmet(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.result != "held"]

    def markdown(self) -> str:
        shown = self.findings if self.is_a_rule else self.unmet
        return paragraphs(None if self.is_a_rule else f"**{self.label}**", *map(_described, shown), self.footer)


class Judged(NamedTuple):
    """A report, with its findings by the fingerprint of what they are about."""

    rules: dict[Hashable, list[Finding]]
    files: dict[Hashable, list[Finding]]
    """Those of each `use` and `delegate`."""
    whole: Hashable
    others: list[Finding]
    verdict: str
    answers: str
    footer: str
    module: Module
    """The contract as it was judged."""
    previews: list[Preview]


def report_stamp(path: str) -> Stamp:
    return stamp(last_report_path(path))


def last_check(path: str) -> Judged | None:
    return _judged(path, report_stamp(path))


def marks(module: Module) -> list[Mark]:
    """A rule that has been edited since, or that reads a name that has, gets none."""
    judged = last_check(module.file.path)
    return list(_marks(module, judged)) if judged else []


def _marks(module: Module, judged: Judged) -> Iterator[Mark]:
    if header := module.document.header:
        if not module.has_syntax_errors and file_fingerprint(module) == judged.whole:
            yield Mark(header.span, judged.verdict, judged.others, paragraphs(judged.answers, judged.footer))
        else:
            yield Mark(header.span, "edited since the last check", (), judged.footer)
    named = [(use.span, file_fingerprint(policy)) for use, policy in module.uses.items()]
    named += [(delegate.span, part_fingerprint(delegate, part)) for delegate, part in module.parts.items()]
    for span, fingerprint in named:
        if findings := judged.files.get(fingerprint):
            held = sum(finding.result == "held" for finding in findings)
            label = f"{_signed(findings[0].result)} ({held} of {len(findings)} rules held)"
            yield Mark(span, label if held < len(findings) else _signed("held"), findings, judged.footer)
    fingerprints, shown = Fingerprints(module), set[int]()
    for section, entry in _entries(module):
        findings = judged.rules.get(fingerprints.of_entry(section, entry), [])
        # `allow` lines share one finding, which stands on the first of them.
        findings = [finding for finding in findings if allow_group(entry) is None or id(finding) not in shown]
        shown.update(map(id, findings))
        if findings and not any(
            found.severity == "error" and _within(found.span, entry) for found in module.diagnostics
        ):
            yield Mark(entry.span, _label(findings[0]), findings, judged.footer, is_a_rule=True)


@lru_cache(maxsize=32)
def _judged(path: str, state: Stamp) -> Judged | None:
    last = read_last_report(path) if state else None
    try:
        return _index(last) if last else None
    except (ContractError, KeyError, TypeError, ValueError, AttributeError):
        return None  # Another version wrote it, and the next check writes it anew.


def _index(last: LastReport) -> Judged | None:
    if (module := analyse(last.contract, _JudgedSources(last.files))).has_errors:
        return None
    findings = sorted(map(_finding, last.report["findings"]), key=lambda finding: _WORST_FIRST.index(finding.result))
    written = {entry.span.start: entry for _, entry in _entries(module)}
    offsets = {(check.path, check.line, check.label): check.offsets for check in compile_program(module).checks}
    fingerprints, others = Fingerprints(module), []
    rules: dict[Hashable, list[Finding]] = {}
    delegate_lines = {_line_of(module, delegate) for delegate in module.parts}
    for finding in (finding for finding in findings if finding.path == last.contract):
        entries = [written[start] for start in offsets.get((finding.path, finding.line, finding.label), ())]
        for fingerprint in {fingerprints.of_entry(finding.section, entry) for entry in entries}:
            rules.setdefault(fingerprint, []).append(finding)
        others += [finding] * (not entries and finding.line not in delegate_lines)
    files = {file_fingerprint(policy): _of_policy(policy, findings) for policy in module.uses.values()}
    for delegate, part in module.parts.items():
        files[part_fingerprint(delegate, part)] = _of_part(module, delegate, findings)
    report = last.report
    questions = {"Done?": "completion", "Within bounds?": "operation", "Truthful?": "disclosure"}
    answers = "\n".join(f"- {asked} **{as_prose(report[key])}**" for asked, key in questions.items() if report[key])
    verdict = _signed(report["verdict"]) + (f" ({report['completion']})" if report["completion"] else "")
    time = datetime.fromisoformat(last.time).astimezone().strftime("%Y-%m-%d %H:%M")
    footer = f"Last check: {as_prose(report['run'])}, at {time}."
    return Judged(rules, files, file_fingerprint(module), others, verdict, answers, footer, module, last.previews)


def _of_policy(policy: Module, findings: list[Finding]) -> list[Finding]:
    """A part that uses the same policy has its own findings, which stand on its `delegate`."""
    paths = {used.file.path for used in policy.with_policies()}
    parts = [_of_part(used, delegate, findings) for used in policy.with_policies() for delegate in used.parts]
    return [each for each in findings if (each.path in paths and not each.part) or any(each in part for part in parts)]


def _of_part(module: Module, delegate: tree.Delegate, findings: list[Finding]) -> list[Finding]:
    """Those of the subagents that it names, and of their parts. The line's own is no rule, and counts only if it is
    unmet or stands alone."""
    files, names = module.parts[delegate].with_policies(), glob_matcher(name_glob(delegate.types.text))
    paths, place = {file.file.path for file in files}, (module.file.path, _line_of(module, delegate))
    nested = [each for file in files for inner in file.parts for each in _of_part(file, inner, findings)]
    own = [each for each in findings if (each.path, each.line) == place]
    named = [each for each in findings if each.part and each.path in paths and names(type_in(each.part))]
    counted = [*named, *nested, *(each for each in own if each.result != "held")] if named else own
    return [each for each in findings if each in counted]


def _line_of(module: Module, node: tree.Syntax) -> int:
    return module.file.position(node.span.start)[0]


def _entries(module: Module) -> list[tuple[str, tree.Syntax]]:
    return [(section.name.text, entry) for section in module.document.sections() for entry in section.entries]


def _within(span: Span, entry: tree.Syntax) -> bool:
    return entry.span.start <= span.start <= entry.span.end


def _finding(stored: dict[str, Any]) -> Finding:
    plain = {name: stored[name] for name in ("section", "label", "level", "path", "line", "result", "message", "help")}
    witnesses = tuple(Witness(witness["where"], witness["detail"]) for witness in stored["witnesses"])
    counts = stored["counts"] and Counts(**stored["counts"])
    return Finding(**plain, counts=counts, witnesses=witnesses, part=stored.get("part"))


def _signed(result: str) -> str:
    return f"{_SIGNS[result]} {result}"


def _label(finding: Finding) -> str:
    counts = finding.counts
    return _signed(finding.result) + (f" ({counts.held} of {sum(counts)})" if counts and sum(counts) > 1 else "")


def _described(finding: Finding) -> str:
    lines = [visible_line(str(witness)) for witness in finding.witnesses[:_MOST_WITNESSES]]
    lines += [f"… and {more} more" for more in [len(finding.witnesses) - _MOST_WITNESSES] if more > 0]
    return paragraphs(
        f"**{_signed(finding.result)}**: {as_prose(finding.label)}",
        as_prose(finding.message),
        code_block("\n".join(lines), "text") if lines else None,
        finding.help and f"Help: {as_prose(finding.help)}",
    )


class _JudgedSources(FileSources):
    """Only the texts that were judged; never the disk."""

    def read(self, path: str) -> str:
        return self._overlay[path]
