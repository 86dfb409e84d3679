"""Rules over calls that also look at the workspace, in the guard and in the check alike."""

import pytest

from contractlang import Guard
from tests.helpers import call, shell, write
from tests.workspaces import check, enter, sh, start

FILES = {".gitignore": ".env\n", "src/a.py": "a\n", "src/b.py": "b\n", "keys/a": "k\n", "web/a": "w\n"}
CONTRACT = """
contract job
use "std/git-safety"
unit "Try a change."
accept { require "it ran": count(calls) > 0 }
authority { deny read ".env", "keys/**" }
"""
LINKS = "echo K=1 > .env; ln -s ../.env src/config; ln -s ../keys src/more; ln -s a.py src/c.py; ln -s loop loop"


@pytest.mark.parametrize(
    ("before", "event", "result"),
    [
        ("echo mine >> src/b.py", shell("git checkout src/a.py"), "held"),
        ("echo mine >> src/b.py", shell("cd src && git restore a.py b.py"), "broken"),
        ("echo mine >> src/b.py", shell("git checkout -- src"), "broken"),
        ("echo mine >> src/b.py; git add -u; echo b > src/b.py", shell("git checkout HEAD src/b.py"), "broken"),
        ("echo mine >> web/a", shell("git checkout web"), "unknown"),
        ("echo mine >> web/a", shell("cd web && git checkout -q a"), "unknown"),
        ("echo mine >> web/a", shell("git checkout other"), "held"),
        ("echo mine >> web/a; git checkout -qb web", shell("git checkout web"), "held"),
        ("echo mine >> src/b.py", shell("git checkout web"), "held"),
        (LINKS, call("Read", file_path="src/config"), "broken"),
        (LINKS, shell("cat src/more/a"), "broken"),
        (LINKS, shell("cat src/c.py loop"), "held"),
        ("rm -r keys; echo K=1 > .env", shell("grep -rh K ."), "unknown"),
        ("rm -r keys; echo K=1 > .env", shell("grep -rh K web; rg -I K; git grep -h K"), "held"),
        ("rm -r keys", shell("grep -rh K ."), "held"),
    ],
)
def test_the_guard_and_the_check_agree(tmp_path, monkeypatch, before, event, result):
    enter(tmp_path, monkeypatch, contract=CONTRACT, files=FILES)
    sh(before)
    start()
    write(tmp_path, {"log.jsonl": [event]})
    assert check("--transcript", tmp_path / "log.jsonl")["operation"] == result
    assert bool(Guard("job.contract", start=True).before(event["tool"], event["args"])) == (result == "held")
