"""A stop takes the last look's mark only where a new look would give the same."""

import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from contractlang.engine.jobs.open_jobs import OpenJob
from contractlang.recording.store.jobs import current_job
from contractlang.recording.workspace.last_looks import LOOK_FILE, remembered_mark
from tests.guard.hooks import decision
from tests.helpers import cli
from tests.workspaces import FIX, TIMEOUT, enter, sh, start

JOB = """contract idle
unit "Write the report."
accept { require "reported": exists("build/out/report.txt") }
effects { deny change "node_modules/kept/**", "linked.txt", "shared/notes.txt", ".git/hooks/**", "src/locked.py" }
"""
FILES = {
    ".gitignore": "build/\nnode_modules/\n",
    "src/locked.py": "",
    "src/deep/a.py": "a",
    "node_modules/kept/a.js": "",
}
SET_UP = """
mkdir -p ../outside build/out && echo a > ../outside/file && echo a > ../outside/notes.txt
ln -s ../outside/file linked.txt && ln -s ../outside shared
echo a > build/held && echo a > build/gone && git add -f build && git commit -qm held
git branch other $(git commit-tree -m other HEAD^{tree})
"""
CHANGES = {
    "an edit": "echo b > src/deep/a.py",
    "a disguised edit": "cd src/deep && cp -p a.py ../../../a && printf b > a.py && touch -r ../../../a a.py",
    "a new file": "touch src/deep/b.py",
    "a new file in an empty folder": "touch empty/b.py",
    "a deleted file": "rm src/deep/a.py",
    "a folder in another's place": "mv src/deep ../deep && mv ../outside src/deep",
    "other permissions": "chmod 600 src/locked.py",
    "a tracked file in an ignored folder": "echo b > build/held",
    "a tracked file that comes back there": "echo a > build/gone",
    "a named file there": "touch build/out/report.txt",
    "a watched file there": "echo b > node_modules/kept/a.js",
    "a new watched file there": "touch node_modules/kept/b.js",
    "a file behind a link": "echo b > ../outside/file",
    "a file in a linked folder": "echo b > ../outside/notes.txt",
    "an environment that no longer ignores itself": "echo > venv/.gitignore",
    "a commit": "git commit -q --allow-empty -m more",
    "a branch that is moved by hand": "git rev-parse other > .git/$(git symbolic-ref HEAD)",
    "the index": "git rm -q --cached src/deep/a.py",
    "a hook of git's": "mkdir -p .git/hooks && touch .git/hooks/pre-commit",
    "the repository": "rm -rf .git",
}


def settled_mark():
    time.sleep(0.03)  # A tick of the file system's clock.
    mark = OpenJob(job := current_job("job.contract")).mark()
    assert remembered_mark(job, None) == mark
    return mark


def assert_a_change_shows(change):
    mark = settled_mark()
    change()
    assert remembered_mark(job := current_job("job.contract"), None) is None
    assert OpenJob(job).mark() != mark


@pytest.fixture
def job(tmp_path, monkeypatch):
    enter(tmp_path, monkeypatch, JOB, FILES)
    sh(SET_UP)
    start()
    sh("rm build/gone && mkdir empty venv && echo '*' > venv/.gitignore && touch venv/a.py")
    return current_job("job.contract")


@pytest.mark.parametrize("script", CHANGES.values(), ids=CHANGES)
def test_what_changes_the_mark_ends_the_memory_of_it(job, script):
    assert_a_change_shows(lambda: sh(script))


def test_so_does_an_amendment(job):
    assert_a_change_shows(lambda: cli("amend", "--waive", "reported", "--why", "not needed"))


def test_so_does_a_row_that_is_still_in_a_databases_log(job):
    with closing(sqlite3.connect("src/app.db", isolation_level=None)) as database:
        database.executescript("pragma journal_mode = wal; create table t (a)")
        time.sleep(0.03)
        mark = OpenJob(job).mark()
        database.execute("insert into t values (1)")
        assert remembered_mark(job, None) is None
        assert OpenJob(job).mark() != mark


def test_so_does_a_commit_in_a_worktree(tmp_path, monkeypatch):
    enter(tmp_path, monkeypatch, TIMEOUT)
    sh("git worktree add -q ../other")
    monkeypatch.chdir("../other")
    start()
    assert_a_change_shows(lambda: sh("git commit -q --allow-empty -m more"))


def test_a_look_is_not_remembered_while_a_file_could_change_unseen(job, monkeypatch):
    monkeypatch.setattr(time, "time_ns", lambda: os.stat("venv/a.py").st_ctime_ns)
    OpenJob(job).mark()
    assert remembered_mark(job, None) is None


def test_nor_where_a_glob_reaches_through_a_link(tmp_path, monkeypatch):
    enter(tmp_path, monkeypatch, JOB.replace("notes.txt", "**"))
    sh("mkdir -p ../outside/deep && ln -s ../outside shared")
    start()
    time.sleep(0.03)
    OpenJob(job := current_job("job.contract")).mark()
    assert remembered_mark(job, None) is None


def test_a_damaged_memory_is_none(job):
    mark, file = settled_mark(), Path(job.location, LOOK_FILE)
    whole = file.read_bytes()
    assert whole.startswith(b"[1, ")
    file.write_bytes(b"[2" + whole[2:])  # Another format.
    assert remembered_mark(job, None) is None
    for damaged in (b"", whole[:-1], whole[: whole.rindex(b"\0")], whole.replace(mark.encode(), b"0" * 64)):
        file.write_bytes(damaged)
        assert remembered_mark(job, None) is None


@pytest.mark.parametrize("claim", ["", "Done.", '{"status": "verified"}', "~~~Handoff\nstatus: verified\n~~~"])
def test_after_an_idle_stop_a_change_without_a_call_or_a_claim_is_checked(guarded, claim):
    session = guarded()
    settled_mark()
    assert session.stop("It is 30 seconds.") == {}
    sh(":" if claim else FIX)
    reply = session.stop(claim or "It is 60 seconds.")
    assert decision(reply) == "block" if claim else "accepted" in reply["systemMessage"]
