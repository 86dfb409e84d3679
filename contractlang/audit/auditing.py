"""From the sessions that are asked for to their totals. One in which every check held is only counted."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from contractlang.audit.results import Audit, Finding, Policy, Rule, RuleTotal, Session, Totals, Unreadable
from contractlang.audit.sessions import EVER, AuditRequest
from contractlang.engine.batches.discovery import find_runs
from contractlang.evidence.agent_logs import recent_logs
from contractlang.model.checks import SECTIONS, Check, Program
from contractlang.patterns.secrets import mask_secrets
from contractlang.verdict.expressions.nodes import reachable


def paths_for(request: AuditRequest, named: Sequence[Path], output: Path | None) -> list[str]:
    """A log that was last written before `since` is not opened."""
    if not named:
        return list(map(str, recent_logs(request.since)))
    paths, since = find_runs(named, output).paths, request.since.timestamp()
    return [path for path in paths if not os.path.isfile(path) or os.path.getmtime(path) >= since]


def summarise(request: AuditRequest, results: Iterable[Session | Unreadable]) -> Audit:
    verdicts: Counter[str] = Counter()
    faults: Counter[tuple[Rule, str]] = Counter()
    rules: dict[Rule, Rule] = {}
    sessions, unreadable = [], []
    for result in results:
        if isinstance(result, Unreadable):
            unreadable.append(result)
            continue
        verdicts[result.verdict] += 1
        # Several subagents may have a finding under one rule, and the worst comes first.
        faults.update({finding.rule: finding.result for finding in reversed(result.findings)}.items())
        if result.findings or result.verdict != "accepted":
            findings = tuple(_sharing_its_rule(finding, rules) for finding in result.findings)
            sessions.append(Session(result.run, result.verdict, result.workspace, result.time, findings))
    program = request.program
    ranks = _ranks(rules, program)
    sessions = [_worst_first(session, ranks) for session in sessions]
    sessions.sort(key=lambda session: session.time or "", reverse=True)
    sessions.sort(key=lambda session: _gravity(session, ranks))
    return Audit(
        policy=Policy(program.name, program.digest),
        workspace=mask_secrets(str(request.workspace)) if request.workspace else None,
        since=None if request.since == EVER else request.since.isoformat(timespec="seconds"),
        totals=Totals(verdicts.total() + len(unreadable), unreadable=len(unreadable), **verdicts),
        rules=[RuleTotal(rule, faults[rule, "broken"], faults[rule, "unknown"]) for rule in ranks],
        sessions=sessions,
        unreadable=unreadable,
    )


def _sharing_its_rule(finding: Finding, rules: dict[Rule, Rule]) -> Finding:
    rule = rules.setdefault(finding.rule, finding.rule)
    return Finding(rule, finding.result, finding.message, finding.deeds, finding.more_deeds)


def _ranks(rules: Iterable[Rule], program: Program) -> dict[Rule, int]:
    """Requirements before preferences, and each in the order of a report, but what is only presumed comes last."""
    checks = sorted(program.checks, key=lambda check: (_presumes(check, program), SECTIONS.index(check.section)))
    places = {(check.path, check.line): place for place, check in enumerate(checks)}
    ordered = sorted(rules, key=lambda rule: (rule.level != "require", places.get((rule.path, rule.line), len(checks))))
    return {rule: rank for rank, rule in enumerate(ordered)}


def _presumes(check: Check, program: Program) -> bool:
    """A log does not show which files were committed at the start, so none is taken to have been."""
    return any((node.op, node.value) == ("call", "was_committed") for node in reachable(program, check.rule))


def _worst_first(session: Session, ranks: dict[Rule, int]) -> Session:
    findings = sorted(session.findings, key=lambda finding: (finding.result != "broken", ranks[finding.rule]))
    return replace(session, findings=tuple(findings))


def _gravity(session: Session, ranks: dict[Rule, int]) -> tuple[float, ...]:
    """By its gravest breach, then by its next one, and so on."""
    return (*(ranks[finding.rule] for finding in session.breaches), len(ranks), session.verdict == "accepted")
