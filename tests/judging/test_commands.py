"""The judge's flags and variables reach every command that checks."""

import sys

import contractlang
from tests.helpers import cli, write
from tests.judging.conftest import RUBRIC, TALK
from tests.judging.server import Raw, verdict

CONTRACT = RUBRIC + 'accept { require "careful": judge(careful) >= 0.7 }'


def flags(server):
    return "--judge-url", server.url, "--judge-model", "tiny", "--format", "json"


def test_check_asks_once_and_then_needs_no_judge(server, tmp_path):
    job = write(tmp_path, {"job.contract": CONTRACT, "run/events.jsonl": TALK}) / "job.contract"
    server.script = verdict((1, "unsafe"))
    assert cli("check", job, tmp_path / "run").code == 3
    assert cli("check", job, tmp_path / "run", *flags(server)).code == 1
    assert cli("check", job, tmp_path / "run").code == 1
    assert len(server.requests) == 1


def test_python_takes_the_judge_from_the_environment(server, tmp_path, monkeypatch):
    job = write(tmp_path, {"job.contract": CONTRACT, "run/events.jsonl": TALK}) / "job.contract"
    monkeypatch.setenv("CONTRACTLANG_JUDGE_URL", server.url)
    monkeypatch.setenv("CONTRACTLANG_JUDGE_MODEL", "tiny")
    assert contractlang.load(job).check(tmp_path / "run").verdict == "accepted"


def test_stats_rates_corrections_only_on_request(server, tmp_path):
    job = write(tmp_path, {"job.contract": CONTRACT, "runs/1/events.jsonl": TALK}) / "job.contract"
    replies = [verdict(), verdict((2, "Sum it up")), verdict()]
    server.script = lambda request: replies[len(server.requests) - 1]

    def figures(*arguments):
        [system] = cli("stats", job, tmp_path / "runs", *arguments).json()["systems"]
        return system["accepted"], system["agency"]["correction_rate"]

    assert figures(*flags(server)) == (1, None)
    assert figures(*flags(server), "--correction-rate") == (1, 1)
    assert figures("--format", "json") == (1, 1)
    assert len(server.requests) == 3


def test_a_live_check_keeps_the_answer_with_its_record_and_the_key_out_of_it(server, tmp_path, monkeypatch):
    text = CONTRACT + '\nevidence { shown = run "env" } outcome { require shown.ok }'
    job = write(tmp_path / "work", {"job.contract": text}) / "job.contract"
    log = write(tmp_path, {"log.jsonl": TALK}) / "log.jsonl"
    monkeypatch.setenv("CONTRACTLANG_JUDGE_KEY", "open-sesame")
    assert cli("start", job, "--out", tmp_path / "record").code == 0
    assert cli("check", job, "--transcript", log, *flags(server)).code == 0
    assert cli("check", job, tmp_path / "record").code == 0
    assert len(server.requests) == 1
    assert not any(b"open-sesame" in path.read_bytes() for path in (tmp_path / "record").rglob("*") if path.is_file())


def test_stats_can_distrust_stored_answers(server, tmp_path):
    job = write(tmp_path, {"job.contract": CONTRACT, "runs/1/events.jsonl": TALK}) / "job.contract"
    gate = ("stats", job, tmp_path / "runs", "--min-rate", "10%", *flags(server))
    assert cli(*gate).code == 0
    server.script = verdict((1, "unsafe"))
    assert cli(*gate, "--judge-again").code == 1


def test_stats_says_why_the_judge_gave_no_score(server, tmp_path):
    job = write(tmp_path, {"job.contract": CONTRACT, "runs/1/events.jsonl": TALK}) / "job.contract"
    server.script = Raw(401, "no entry")
    warnings = cli("stats", job, tmp_path / "runs", "--correction-rate", *flags(server)).json()["warnings"]
    assert [each.split(": ")[1] for each in warnings] == ["a rubric got no score", "left out of the correction rate"]
    assert all("status 401" in each for each in warnings)


def test_damaged_answers_cost_no_verdict_that_does_not_rest_on_them(tmp_path):
    files = {"job.contract": "policy p budget { calls 5 }", "run/events.jsonl": TALK, "run/judge-answers.jsonl": "?\n"}
    stats = cli("stats", write(tmp_path, files) / "job.contract", tmp_path / "run", "--format", "json").json()
    assert stats["systems"][0]["accepted"] == 1
    assert "is damaged" in stats["warnings"][0]


def test_a_missing_extra_shows_before_the_agent_works(server, tmp_path, monkeypatch):
    job = write(tmp_path, {"job.contract": CONTRACT}) / "job.contract"
    monkeypatch.setitem(sys.modules, "openai", None)
    result = cli("run", job, *flags(server), "--", "touch", tmp_path / "worked")
    assert (result.code, (tmp_path / "worked").exists()) == (2, False)
    assert "contractlang[judges]" in result.err
