"""What a check remembers for the next changes neither its report nor its record."""

import os
import re
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from contractlang.model.events import Call
from contractlang.patterns.secrets import known
from contractlang.recording.store import plain_events
from contractlang.recording.store.end_records import load_end
from contractlang.recording.store.jobs import current_job
from contractlang.recording.store.journals import JOURNAL_FILE, Journal
from contractlang.recording.store.objects import Objects
from contractlang.recording.store.plain_events import PLAIN_FILE
from contractlang.recording.store.stand_ins import StandIns
from tests.helpers import cli, said, shell, write
from tests.workspaces import bytes_below, check, results, start

SECRET = "Xq7vLp2mZr9tKw4d"
RULES = 'policy p\nconduct { require "twice": count(calls) == 2  require every c in calls: c.output != "" }\n'
LOG = [said("user", "Pay."), shell("pay --token Pw1abcde") | {"output": "paid"}, shell("cat a") | {"output": SECRET}]


@pytest.fixture
def session(guarded, monkeypatch):
    monkeypatch.setattr(known, "_known", {})
    return guarded(RULES)


def checked(events):
    write(Path.cwd(), {"../log.jsonl": events})
    report, folder = check("--transcript", "../log.jsonl"), current_job("job.contract").folder
    return report, Objects(folder).path_of(load_end(folder).events).read_text()


def memory():
    return current_job("job.contract").folder / PLAIN_FILE


@pytest.fixture
def searched(monkeypatch):
    """The steps of the events that were searched for secrets."""
    steps, search = [], StandIns.event
    monkeypatch.setattr(StandIns, "event", lambda self, event: steps.append(event.step) or search(self, event))
    return steps


LATER_LOGS = {
    "the same": LOG,
    "a longer one": [*LOG, shell("mysql -pPw2abcde"), said("agent", "Done.")],
    "a shorter one": LOG[1:],
    "a rewritten one": [said("user", "DB_PASSWORD=Pw2abcde"), LOG[1], LOG[2] | {"output": "DB_PASSWORD=Pw3abcde"}],
}


@pytest.mark.parametrize("later", LATER_LOGS.values(), ids=LATER_LOGS)
def test_a_later_check_is_as_a_first_one(session, later):
    checked(LOG)
    remembering = checked(later)
    memory().unlink()
    assert remembering == checked(later)
    assert not re.search(rb"Pw\dabcde", bytes_below(os.environ["CONTRACTLANG_HOME"]))


def test_only_new_events_and_those_with_a_secret_are_searched_again(session, searched):
    checked(LOG)
    assert re.fullmatch(r"format 1\n[0-9a-f]{32}\n[0-9a-f]{32}", memory().read_text())
    searched.clear()
    checked([*LOG, shell("ls")])
    assert searched == [2, 4]


OUTDATING = {
    "another release": lambda patch: patch.setattr(plain_events, "code_stamp", lambda *folders: "other"),
    "another key": lambda patch: patch.setattr(StandIns, "key", b"other"),
    "another format": lambda _: memory().write_text(memory().read_text().replace("format 1", "format 2")),
    "damage": lambda _: memory().write_bytes(b"format 1\n\xff\0"),
}


@pytest.mark.parametrize("outdate", OUTDATING.values(), ids=OUTDATING)
def test_a_memory_that_is_out_of_date_spares_nothing(session, searched, monkeypatch, outdate):
    checked(LOG)
    outdate(monkeypatch)
    searched.clear()
    checked(LOG)
    assert searched == [1, 2, 3]


def test_a_value_that_has_since_become_known_is_masked(session, monkeypatch):
    assert SECRET in checked(LOG)[1]
    monkeypatch.setenv("API_TOKEN", SECRET)
    assert SECRET not in checked(LOG)[1]


def test_a_value_that_the_contract_no_longer_spares_is_masked(tmp_path):
    event = Call(1, "Bash", "shell", {"command": "pay --token Pw1abcde"})
    first = plain_events.PlainEvents(tmp_path, StandIns(["Pw1abcde"]))
    assert first.masked(event).args == event.args
    first.save()
    assert "Pw1abcde" not in repr(plain_events.PlainEvents(tmp_path, StandIns()).masked(event))


def test_a_masked_call_of_the_guards_is_the_logs_own(session, searched):
    session.ran("pay --token Pw1abcde")
    session.ran("cat a")
    checked(LOG)
    searched.clear()
    assert results(checked(LOG)[0])["twice"] == "held"
    assert 3 not in searched


def test_so_it_is_if_only_another_call_gives_the_secret_away(session):
    known.learn_variables({"API_TOKEN": SECRET})
    session.ran(f"pay {SECRET}")
    session.ran("env")
    known._known.clear()
    log = [shell(f"pay {SECRET}") | {"output": "paid"}, shell("env") | {"output": f"API_TOKEN={SECRET}"}]
    report, record = checked(log)
    assert (results(report)["twice"], record.count('"type":"call"')) == ("held", 2)


@pytest.mark.parametrize("left_out", [(), (f"{JOURNAL_FILE}-journal", PLAIN_FILE, "last-look")])
def test_a_run_is_copied_and_pruned_with_or_without_its_side_files(session, tmp_path, left_out):
    session.ran("pay")
    report, folder = checked(LOG)[0], current_job("job.contract").folder
    assert (folder / f"{JOURNAL_FILE}-journal").read_bytes() == b""
    copy = shutil.copytree(folder, tmp_path / "copy", ignore=shutil.ignore_patterns(*left_out))
    start()
    assert cli("runs", "--prune", "--keep", "0").code == 0
    assert not folder.exists()
    assert results(cli("check", copy, "--format", "json").json()) == results(report)
    with closing(Journal(copy)) as journal:
        assert journal.entries()[-1].event.args == {"command": "pay"}
