"""What the hook may load for an everyday event. Imports are most of its time, so each new one is a decision."""

import subprocess
import sys
import time

import pytest

LIBRARY = (
    "__future__, _blake2, _datetime, _sqlite3, atexit, collections.abc, contextlib, decimal, functools, gc, json, re,"
    "runpy, shlex, typing, unicodedata"
)
NEVER = ("analysis", "cli", "engine", "judging", "reports", "syntax")
MOST_OF_OURS = 125
RULES = """
use "std/git-safety"
use "std/secrets"
recovery { never retry command "pay"  retry at most 2 }
budget { calls 100  time 8h }
"""
SHELL = {"tool_name": "Bash", "tool_input": {"command": "pytest -q 2>&1 | tail -5 && git diff --stat"}}
EDIT = {"tool_name": "Edit", "tool_input": {"file_path": "src/app.py", "old_string": "30", "new_string": "60"}}
EVENTS = {
    "before a command": ("before", SHELL),
    "after a command": ("after", SHELL | {"tool_response": {"stdout": "12 passed"}}),
    "before an edit": ("before", EDIT),
    "after an edit": ("after", EDIT | {"tool_response": {}}),
    "an idle stop": ("stop", {"last_assistant_message": "It is 30 seconds."}),
}


def loaded_by(*arguments, given=b""):
    done = subprocess.run([sys.executable, "-X", "importtime", *arguments], input=given, capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"")
    return {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}


@pytest.mark.parametrize(("moment", "fields"), EVENTS.values(), ids=EVENTS)
def test_the_hook_loads_only_what_it_may(guarded, moment, fields):
    session = guarded(RULES)
    time.sleep(0.03)  # A look is remembered only after a tick of the file system's clock.
    session.stop("It is 30 seconds.")
    loaded = loaded_by("-m", "contractlang", "hook", "claude", given=session.payload(moment, **fields))
    ours = {name for name in loaded if name.startswith("contractlang")}
    assert loaded - ours - loaded_by("-c", f"import {LIBRARY}") <= set(LIBRARY.replace(",", " ").split())
    assert not ours & {f"contractlang.{package}" for package in NEVER}
    assert "contractlang.guard.session" in ours
    assert len(ours) <= MOST_OF_OURS
