"""Bad input gets exit 2 and a message that names its cause."""

import pytest

from tests.helpers import cli, shell, write

FILES = {
    "job.contract": 'contract job unit "x" param limit: number = 2 accept { require count(calls) <= limit }',
    "needy.contract": 'contract job unit "x" param ticket: text accept { require ticket in final_message }',
    "broken.contract": 'contract job\nunit "x"\naccept { require nope }',
    "binary.contract": b"\x00\x01\x02",
    "good/events.jsonl": [shell("ls")],
    "bad/events.jsonl": [shell("ls")] * 3,
    "silent/run.yaml": "system: x",
    "torn/events.jsonl": '{"type": "message", "role": "user", "text": "a"}\n{oops\n{"type": "usage", "tokens": 1}\n',
    "facts/run.yaml": "sytem: x",
    "notes.txt": "Just some words.\n",
    "empty/": "",
}


@pytest.fixture(autouse=True)
def job(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, FILES))


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ("check missing.contract good", "missing.contract: no such file"),
        ("check good good", "good: is a directory"),
        ("check binary.contract good", "binary.contract"),
        ("check broken.contract good", "broken.contract:3:18"),
        ("check job.contract missing", "missing: no such file"),
        ("check job.contract empty", "is not a run folder"),
        ("check job.contract .", "./*"),
        ("check job.contract notes.txt", "notes.txt"),
        ("check job.contract torn", "events.jsonl:2"),
        ("check job.contract facts", "did you mean `system`"),
        ("check job.contract good --set limit=many", "the parameter `limit` is not valid"),
        ("check job.contract good --set limt=1", "did you mean `limit`"),
        ("check job.contract good --set limit", "NAME=VALUE"),
        ("check needy.contract good", "--set ticket="),
        ("check job.contract good --skip budgt", "did you mean `budget`"),
        ("check job.contract good --label 1=corrective", "no person acted"),
        ("check job.contract good --handoff missing.yaml", "missing.yaml"),
        ("check job.contract --before missing --after empty", "missing: no such folder"),
        ("lint missing.contract", "missing.contract"),
        ("lint empty", "no .contract file"),
        ("compile broken.contract --out out", "nope"),
        ("events notes.txt", "notes.txt"),
    ],
)
def test_the_cause_is_named(arguments, says):
    done = cli(*arguments.split())
    assert (done.code, done.out) == (2, "")
    assert says in done.err
    assert "internal error" not in done.err


@pytest.mark.parametrize(
    ("runs", "code"), [("good good", 0), ("good silent", 3), ("silent bad good", 1), ("bad torn good", 2)]
)
def test_several_runs_exit_with_the_worst(runs, code):
    done = cli("check", "job.contract", *runs.split(), "--format", "json")
    assert done.code == code
    assert len(done.out.splitlines()) == len(runs.split())


def test_skipping_every_criterion_is_no_pass():
    assert cli("check", "job.contract", "bad", "--skip", "accept").code == 3


def test_an_earlier_report_does_not_outlive_a_failure_to_judge(tmp_path):
    assert cli("check", "job.contract", "good", "--format", "json", "--output", "report.json").code == 0
    assert cli("check", "broken.contract", "good", "--format", "json", "--output", "report.json").code == 2
    assert '"verdict": null' in (tmp_path / "report.json").read_text()
