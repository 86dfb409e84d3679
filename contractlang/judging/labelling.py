"""A model's labels for the messages of a person that no rule could classify."""

from collections.abc import Mapping
from dataclasses import replace

from contractlang.judging.panel import Panel
from contractlang.judging.questions import Label
from contractlang.model.checks import Check, InterventionLimit, Program
from contractlang.model.events import MAIN_AGENT, Message
from contractlang.model.report import Report
from contractlang.model.values import Unknown
from contractlang.verdict.expressions.evaluator import Evaluator
from contractlang.verdict.expressions.nodes import reachable


def label_messages(panel: Panel, evaluator: Evaluator) -> dict[int, Label | Unknown]:
    """By step. A step that a person labelled keeps its label."""
    transcript, interventions = evaluator.run.transcript, evaluator.run.interventions
    if isinstance(transcript, Unknown) or isinstance(interventions, Unknown):
        return {}
    labelled = evaluator.evidence.facts().interventions or {}
    texts = {each.step: each.text for each in interventions if each.kind == "unclassified" and each.text.strip()}
    questions: dict[int, tuple[str, str | None]] = {}
    agent_said = None
    for event in transcript.events:
        if event.step in texts and event.step not in labelled:
            questions[event.step] = texts[event.step], agent_said
        elif isinstance(event, Message) and (event.role, event.agent) == ("agent", MAIN_AGENT):
            agent_said = event.text
    for question in questions.values():
        panel.label(*question)
    panel.settle()
    return {step: panel.label(*question) for step, question in questions.items()}


def mark_labelled(report: Report, program: Program, labels: Mapping[int, Label | Unknown]) -> Report:
    """Says which labels are a model's, and marks each finding that may rest on one."""
    if not labels:
        return report
    given = {
        step: label for step, label in labels.items() if isinstance(label, Label) and label.value != "unclassified"
    }
    failures = dict.fromkeys(label.reason for label in labels.values() if isinstance(label, Unknown))
    warnings = [f"a message could not be labelled: {reason}" for reason in failures]
    findings = report.findings
    if given:
        judges = ", ".join(dict.fromkeys(label.judge for label in given.values()))
        kinds = ", ".join(f"step {step} is `{label.value}`" for step, label in given.items())
        warnings.insert(0, f"model-labelled by {judges}: {kinds}")
        resting = {place for place, check in enumerate(program.all_checks) if _reads_kinds(program, check)}
        findings = tuple(
            replace(each, judged_by="; ".join(filter(None, [each.judged_by, f"{judges}, on model-labelled messages"])))
            if each.place in resting
            else each
            for each in findings
        )
    return replace(report, findings=findings, warnings=(*report.warnings, *warnings))


def _reads_kinds(program: Program, check: Check) -> bool:
    return isinstance(check.rule, InterventionLimit) or any(
        node.op == "builtin" and node.value == "interventions" for node in reachable(program, check.rule)
    )
