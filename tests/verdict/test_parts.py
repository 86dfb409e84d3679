"""What holds of `delegate` in every run, and in a live job. Single runs are in `cases/parts.yaml`."""

import json
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from contractlang.compiler.codec import dump_program, load_program
from contractlang.engine.checks.checking import Settings, check_run
from contractlang.engine.checks.runs import Run
from contractlang.engine.contracts.loading import load_checks
from contractlang.evidence.transcripts import read_transcript
from tests.analysis.diff.versions import compiled
from tests.evidence.transcripts.test_traces import agent, span, tool
from tests.helpers import call, cli, said, write
from tests.workspaces import enter

TOOLS, TYPES = ("look", "pay", "mail"), ("main", "billing", "billing", "scout", "subagent")
VERDICTS = ("accepted", "undecided", "rejected")
CLAIMS = ("verified", "qualified", "partial", "recoverable")
RULES = (
    ('authority { deny tool "…" }', 'authority { allow tool "…", "look", delegate }'),
    ("budget { calls 2 }", "budget { tokens 500 }"),
    ('checkpoints { approve go before tool "…" }', 'checkpoints { approve go before tool "…" by reply /yes/ }'),
    ("interventions { deny unclassified }", "interventions { allow checkpoint }"),
    ("failure { handoff required }", 'failure { escalate when some c in calls: c.tool == "…" }'),
    ("failure { pass on partial }", "failure { pass on qualified, escalate }", "failure { pass on verified, partial }"),
    ('tools { tool "…" is ask }', 'tools { tool "…" is delegate }'),
)


def contract(random):
    rules = {rule.partition(" ")[0]: rule for rule in map(random.choice, random.sample(RULES, random.randint(0, 3)))}
    head = random.choice(["policy p", 'contract c unit "Do it." accept { require some c in calls: c.tool == "…" }'])
    return "\n".join(line.replace("…", random.choice(TOOLS)) for line in (head, *rules.values())) + "\n"


def event(random):
    handoff = json.dumps({"status": random.choice(CLAIMS), "open": random.choice([[], [], ["It is slow."]])})
    kinds = [
        *map(call, TOOLS),
        call("Task", subagent_type=random.choice(TYPES[1:])),
        said("agent", handoff),
        said("user", "yes"),
        {"type": "usage", "tokens": 300},
        {"type": "approval", "checkpoint": "go", "granted": True},
    ]
    return random.choice(kinds) | {"agent": random.choice(TYPES), "agent_id": random.choice([None, "a", "b"])}


def test_adding_a_delegate_never_improves_a_verdict(tmp_path):
    random, seen = Random(19), Counter()
    for _ in range(30):
        files = {
            "a.contract": contract(random) + 'delegate "scout" under "./b.contract"',
            "b.contract": contract(random),
        }
        lines = [f'delegate "{glob}" under "./{random.choice("ab")}.contract"\n' for glob in ("billing", "s*", "*")]
        lead, (first, second, _) = contract(random), random.sample(lines, 3)
        programs = [compiled(text, files) for text in (lead, lead + first, lead + first + second)]
        for _ in range(10):
            events = [event(random) for _ in range(random.randint(1, 8))]
            transcript = read_transcript(write(tmp_path, {"events.jsonl": events}) / "events.jsonl")
            run = Run("run", transcript=lambda _, transcript=transcript: transcript)
            verdicts = [check_run(program, run, Settings()).report.verdict for program in programs]
            assert verdicts == sorted(verdicts, key=VERDICTS.index), (lead, first, second, files, events)
            seen[verdicts[0], verdicts[-1]] += 1
    assert min(seen[pair] for pair in [("accepted",) * 2, ("accepted", "rejected"), ("rejected",) * 2]) >= 5


LEAD = """contract lead
unit "Have the greeting written."
delegate "writer" under "./parts/writer.contract"
accept { require changed("hello.txt") }
"""
WRITER = """contract writer
unit "Write the greeting."
param word: text = "hello"
evidence { greets = run "grep -q $PARAM_WORD hello.txt" }
accept { require "it greets": greets.ok and not old(greets).ok }
effects { allow change "hello.txt" }
"""


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    enter(tmp_path, monkeypatch, LEAD, {"parts/writer.contract": WRITER, "hello.txt": "\n"})
    write(tmp_path, {"events.jsonl": [call("Write", file_path="hello.txt") | {"agent": "writer"}]})
    return "--transcript", tmp_path / "events.jsonl", "--format", "json"


@pytest.mark.parametrize(("word", "verdict"), [("hello", "accepted"), ("goodbye", "rejected")])
def test_a_part_s_commands_run_with_the_job_s_and_are_recorded(workspace, tmp_path, word, verdict):
    assert cli("start", "job.contract", "--set", f"word={word}", "--out", tmp_path / "run").code == 0
    Path("hello.txt").write_text("hello\n")
    assert cli("check", "job.contract", *workspace).json()["verdict"] == verdict
    assert cli("check", "job.contract", tmp_path / "run", "--format", "json").json()["verdict"] == verdict


def test_against_a_revision_a_part_s_file_is_as_it_was(workspace):
    write(".", {"hello.txt": "bye\n", "parts/writer.contract": "policy writer\n"})
    findings = cli("check", "job.contract", "--base", "HEAD", *workspace).json()["findings"]
    assert "writer: it greets" in [each["label"] for each in findings if each["result"] == "broken"]


def test_compiled_checks_keep_their_parts_and_notice_an_edit(workspace):
    program = load_checks("job.contract")
    assert load_program(dump_program(program)) == program
    write(".", {"parts/writer.contract": "policy writer\n"})
    assert load_checks("job.contract").digest != program.digest


def test_the_brief_quotes_a_part_s_terms_apart_from_the_lead_s(workspace):
    own, _, parts = cli("brief", "job.contract").out.partition("## Subagents")
    assert "greets" not in own
    assert "> - it greets" in parts
    assert "word for word" in parts


def test_a_job_keeps_a_part_s_file_as_it_was_pinned_until_it_is_amended(workspace):
    def broken():
        findings = cli("check", "job.contract", *workspace).json()["findings"]
        return [each["label"] for each in findings if each["result"] == "broken"]

    cli("start", "job.contract")
    write(".", {"hello.txt": "bye\n", "parts/writer.contract": "policy writer\n"})
    assert broken() == ["writer: it greets", "the contract is untouched"]
    assert cli("amend", "--why", "any word will do").code == 0
    assert broken() == []


@pytest.mark.parametrize(
    ("name", "left"), [("writer", []), ("writer #1", ["writer #2: it greets"]), ("wrter", None), ("", None)]
)
def test_a_waiver_names_one_subagent_or_a_type(workspace, tmp_path, name, left):
    calls = [call("Write", file_path="hello.txt") | {"agent": "writer", "agent_id": id} for id in "ab"]
    write(tmp_path, {"events.jsonl": calls})
    cli("start", "job.contract")
    Path("hello.txt").write_text("bye\n")
    assert cli("amend", "--waive", f"{name}: it greets", "--why", "any word will do").code == 2 * (left is None)
    if left is not None:
        findings = cli("check", "job.contract", *workspace).json()["findings"]
        assert [each["label"] for each in findings if each["result"] != "held"] == left


def test_stats_count_a_run_once_for_all_subagents_of_a_type(tmp_path):
    files = {"job.contract": 'policy p delegate "a" under "./a.contract"', "a.contract": "policy a budget { calls 1 }"}
    for run, ids in {"alone": "xx", "first": "xxy", "neither": "xy"}.items():
        files[f"{run}/events.jsonl"] = [call("look") | {"agent": "a", "agent_id": id} for id in ids]
    write(tmp_path, files)
    runs = [tmp_path / run for run in ("alone", "first", "neither")]
    [system] = cli("stats", tmp_path / "job.contract", *runs, "--format", "json").json()["systems"]
    tallies = [(each["label"], each["held"], each["broken"]) for each in system["checks"] if "calls" in each["label"]]
    assert tallies == [("a: calls 1", 1, 2)]


def test_an_audit_counts_a_session_once_for_all_subagents_of_a_type(tmp_path):
    files = {"job.contract": 'policy p delegate "a" under "./a.contract"', "a.contract": "policy a budget { calls 1 }"}
    for run, ids in {"alone": "xx", "both": "xxyy"}.items():
        files[f"{run}.jsonl"] = [call("look") | {"agent": "a", "agent_id": id} for id in ids]
    write(tmp_path, files)
    logs = [tmp_path / "alone.jsonl", tmp_path / "both.jsonl"]
    audit = cli("audit", *logs, "--policy", tmp_path / "job.contract", "--format", "json").json()
    assert [(each["rule"]["label"], each["broken"]) for each in audit["rules"]] == [("a: calls 1", 2)]


def launch(key, type):
    return span(key, 1, tool("Agent") | {"gen_ai.tool.call.arguments": json.dumps({"subagent_type": type})}, end=9)


WORK = [span("inner", 2, agent("Agent"), end=8), span("call", 3, tool("pay"), "inner")]


@pytest.mark.parametrize(
    ("spans", "verdict"),
    [
        ([launch("a", "billing"), *WORK], "rejected"),
        ([launch("a", "scout"), *WORK], "accepted"),
        ([launch("a", "billing"), launch("b", "scout"), *WORK], "undecided"),
        ([span("call", 3, tool("pay"))], "undecided"),
    ],
)
def test_a_trace_that_does_not_name_its_subagents(tmp_path, spans, verdict):
    part = 'policy a authority { deny tool "pay" }'
    lead = 'policy p delegate "billing" under "./a.contract"'
    write(tmp_path, {"job.contract": lead, "a.contract": part, "trace.json": json.dumps(spans)})
    result = cli("check", tmp_path / "job.contract", "--transcript", tmp_path / "trace.json", "--format", "json")
    assert result.json()["verdict"] == verdict
