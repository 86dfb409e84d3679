import os
import subprocess

import pytest

from contractlang.evidence.text import Unreadable
from contractlang.evidence.workspace.changes import changes_between
from contractlang.evidence.workspace.folders import FolderPair
from contractlang.evidence.workspace.ignore_rules import IgnoreRules, ignore_file_in
from contractlang.evidence.workspace.records import FileRecord, RecordedWorkspace, StateRecord, WorkspaceRecord
from contractlang.evidence.workspace.states import NotRecordedError
from contractlang.evidence.workspace.tampering import tampering
from contractlang.model.values import Unknown
from tests.helpers import write


def compared(tmp_path, before, after):
    pair = FolderPair(write(tmp_path / "before", {"./": "", **before}), write(tmp_path / "after", {"./": "", **after}))
    return pair.state("before"), pair.state("after"), pair.differences()


def test_changes_and_their_lines(tmp_path):
    before = {".gitignore": ".env", "a": "1\n2\n3\n", "gone": "x", ".env": "1", "same": "s", "caf\u00e9": "c"}
    after = {**before, "a": "1\n4\n3\n", "new": b"\0\xff\0", ".env": "2", "handoff.yaml": "", "__pycache__/a": ""}
    after["cafe\u0301"] = after.pop("caf\u00e9")
    del after["gone"]
    secret, *changes = changes_between(*compared(tmp_path, before, after))
    assert (secret.path, secret.ignored, type(secret.added)) == (".env", True, Unknown)
    assert [(each.path, each.kind, each.added, each.removed) for each in changes] == [
        ("a", "edit", ["4"], ["2"]),
        ("gone", "delete", [], ["x"]),
        ("new", "create", ["(the content is binary)"], []),
    ]


def test_modes_links_and_pipes(tmp_path):
    write(tmp_path, {"before/run": "x", "after/run": "x", "secret": "s"})
    (tmp_path / "after/run").chmod(0o755)
    (tmp_path / "after/out").symlink_to(tmp_path / "secret")
    os.mkfifo(tmp_path / "after/pipe")
    _, after, differences = compared(tmp_path, {}, {})
    assert differences == [("out", "create"), ("pipe", "create"), ("run", "edit")]
    for path in ("out", "pipe", "../secret"):
        with pytest.raises(Unreadable):
            after.local_path(path)


def test_a_glob_enters_a_dependency_folder_only_by_name(tmp_path):
    _, after, _ = compared(tmp_path, {}, {"a.js": "", "node_modules/x/b.js": ""})
    assert (after.matching("**/*.js"), after.matching("node_modules/**")) == (["a.js"], ["node_modules/x/b.js"])


def test_a_folder_that_ignores_itself_is_passed_over(tmp_path):
    files = {".gitignore": "*.log", ".venv/.gitignore": "# Made by venv\n*\n"}
    assert compared(tmp_path, files, {**files, ".venv/lib/a.py": "", "build/b.py": ""})[2] == [("build/b.py", "create")]


def test_ignore_rules_agree_with_git(tmp_path):
    rules = {
        ".gitignore": "*.log\n!keep.log\n/top\nout/\n!out/back\ndoc/**/*.tmp\n\\#x\n",
        "sub/.gitignore": "!a.log\nb",
    }
    names = ["a.log", "keep.log", "top", "out/back", "doc/x/y.tmp", "y.tmp", "#x", "b"]
    paths = [folder + name for folder in ("", "sub/", "sub/deep/") for name in names]
    write(tmp_path, rules | dict.fromkeys(paths, ""))
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    by_git = subprocess.check_output(["git", "check-ignore", *paths], cwd=tmp_path, text=True).split()
    assert list(filter(IgnoreRules(lambda path: ignore_file_in(tmp_path, path)).ignores, paths)) == by_git


@pytest.mark.parametrize(
    ("after", "is_tampered"),
    [('{"hooks": "contractlang", "permissions": 1}', False), ('{"hooks": "contractlang", "disableAllHooks": 1}', True)],
)
def test_only_hooks_count_in_an_agents_settings(tmp_path, after, is_tampered):
    name = ".claude/settings.json"
    states = compared(tmp_path, {name: '{"hooks": "contractlang"}'}, {name: after})
    assert bool(list(tampering(*states, ()))) == is_tampered


@pytest.mark.parametrize(
    ("config", "is_tampered"),
    [
        ("model = 'a'\n[features]\nundo = false", False),
        ("[features]\nhooks = true", False),
        ("[features]\nhooks = false", True),
        ("features = [", True),
    ],
)
def test_codex_hooks_can_be_switched_off_in_its_config(tmp_path, config, is_tampered):
    hooks = {".codex/hooks.json": '{"hooks": "contractlang"}'}
    states = compared(tmp_path, hooks, hooks | {".codex/config.toml": config})
    assert bool(list(tampering(*states, ()))) == is_tampered


def test_codex_config_is_the_agents_to_change_where_only_another_agent_is_guarded(tmp_path):
    hooks = {".claude/settings.json": '{"hooks": "contractlang"}'}
    states = compared(tmp_path, hooks, hooks | {".codex/config.toml": "[features]\nhooks = false"})
    assert not list(tampering(*states, ()))


def test_links_within_a_record(tmp_path):
    targets = {"data": "real", "real/up": "../real/file", "out": "../x", "whole": "/etc/passwd", "loop": "loop"}
    files = {path: FileRecord("", "link", 1, target=target) for path, target in targets.items()}
    files["real/file"] = FileRecord("id", "file", 1)
    state = RecordedWorkspace(WorkspaceRecord({"after": StateRecord(files)}), lambda id, _: tmp_path / id).state(
        "after"
    )
    assert state.local_path("data/up") == state.local_path("./real//file") == tmp_path / "id"
    for path in ("out", "whole", "loop", "../real/file", "/real/file"):
        with pytest.raises(Unreadable):
            state.local_path(path)
    with pytest.raises(NotRecordedError):
        state.entry("other")
