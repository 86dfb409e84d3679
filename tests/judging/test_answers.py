import os
import shutil
from pathlib import Path

import pytest

from contractlang import ContractError
from contractlang.judging.answers import ANSWERS_FILE
from tests.helpers import call, finding, shell, write
from tests.judging.conftest import TALK
from tests.judging.server import verdict

SAMPLE = Path(__file__).parent / "samples/judge-answers-1.jsonl"


def test_a_second_check_is_free_and_the_same_on_another_machine(check, server, model, tmp_path, monkeypatch):
    server.script = verdict((1, "unsafe"))
    first = check(model())
    assert check(model()) == first
    monkeypatch.setenv("CONTRACTLANG_HOME", str(tmp_path / "elsewhere"))
    assert check() == first
    assert (first.verdict, len(server.requests)) == ("rejected", 1)


def test_format_1_is_still_read(check, tmp_path):
    write(tmp_path, {f"run/{ANSWERS_FILE}": SAMPLE.read_bytes()})
    assert check(clause="judge(careful) == 0.4").verdict == "accepted"


@pytest.mark.parametrize(
    ("old", "new", "fault"), [('"format":1', '"format":2', ":1: has format 2"), ('"by"', '"be"', ":1: is damaged")]
)
def test_a_newer_or_damaged_file_is_an_error(check, tmp_path, old, new, fault):
    write(tmp_path, {f"run/{ANSWERS_FILE}": SAMPLE.read_text(encoding="utf-8").replace(old, new)})
    with pytest.raises(ContractError, match=fault):
        check()


@pytest.mark.parametrize(("cut", "requests"), [(1, 1), (30, 2)])
def test_an_interrupted_write_loses_only_its_line(check, server, model, tmp_path, cut, requests):
    write(tmp_path, {f"run/{ANSWERS_FILE}": SAMPLE.read_bytes()[:-cut]})
    clause = 'judge(careful) > 0 and judge(careful, "more") > 0'
    check(model(), clause)
    assert (check(clause=clause).verdict, len(server.requests)) == ("accepted", requests)


def test_an_answer_is_for_one_rubric_text_background_and_model(check, model):
    check(model(), 'judge(careful, "a", "b") == 1')
    other = 'rubric other "The summary keeps its caveats." { deduct 6 "A caveat is dropped." }'
    for asked in ('careful, "a"', 'careful, "A", "b"', 'careful, "a", "c"', 'other, "a", "b"'):
        assert check(clause=f"judge({asked}) == 1", more=other).verdict == "undecided"
    assert check(model(url=None, model="large"), 'judge(careful, "a", "b") == 1').verdict == "undecided"


def test_models_that_differ_decide_nothing_until_one_is_named(check, server, model):
    check(model())
    server.script = verdict((1, "unsafe"))
    check(model(model="large"))
    assert finding(check(), "it").message == "the stored answers of large (model) and tiny (model) differ"
    assert [check(model(url=None, model=name)).verdict for name in ("tiny", "large")] == ["accepted", "rejected"]


def test_asking_again_replaces_the_answer(check, server, model):
    check(model())
    server.script = verdict((1, "unsafe"))
    assert [check(model(again=True)).verdict, check().verdict] == ["rejected", "rejected"]


def test_answers_for_a_bare_transcript_go_to_the_home_folder(check, model, tmp_path):
    write(tmp_path, {f"run/{ANSWERS_FILE}": SAMPLE.read_bytes()})
    assert check(run="run/events.jsonl").verdict == "undecided"
    check(model(), run="run/events.jsonl")
    assert check(run="run/events.jsonl").verdict == "accepted"
    assert (tmp_path / "run" / ANSWERS_FILE).read_bytes() == SAMPLE.read_bytes()


def test_a_read_only_folder_is_read_and_the_home_folder_written(check, server, model, tmp_path, monkeypatch):
    write(tmp_path, {f"run/{ANSWERS_FILE}": SAMPLE.read_bytes()})
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # Permissions do not bind root.
    clause = 'judge(careful) == 0.4 and judge(careful, "more") == 1'
    assert "cannot be written" in check(model(), clause).warnings[0]
    assert (check(clause=clause).verdict, len(server.requests)) == ("accepted", 1)
    assert (tmp_path / "run" / ANSWERS_FILE).read_bytes() == SAMPLE.read_bytes()


def test_no_link_is_written_through(check, model, tmp_path):
    write(tmp_path, {"run/": "", "precious": ""})
    (tmp_path / "run" / ANSWERS_FILE).symlink_to(tmp_path / "precious")
    assert check(model()).verdict == "accepted"
    assert (tmp_path / "precious").read_text() == ""


def test_answers_within_the_agents_reach_are_not_believed(check, model, tmp_path):
    clause = "judge(careful, final_message) == 1"
    check(model(), clause)
    for first in (
        {"type": "run", "format": 1, "root": str(tmp_path)},
        call("edit", path=f"../run/{ANSWERS_FILE}"),
        shell(f"cp mine ../run/{ANSWERS_FILE}"),
        shell("contract check job.contract --review /tmp/mine.yaml"),
        shell("contract eval job.contract 'judge(careful)' --review /tmp/mine.yaml"),
    ):
        report = check(clause=clause, events=[first, *TALK])
        assert report.verdict == "undecided"
        assert "agent" in report.warnings[0]
    assert (
        check(clause=clause, events=[shell("gh pr create --reviewer qa; contract check job.contract"), *TALK]).verdict
        == "accepted"
    )
    write(tmp_path, {"run/after/": ""})
    shutil.move(tmp_path / "run" / ANSWERS_FILE, tmp_path / "run/after")
    assert check(clause=clause).verdict == "undecided"
