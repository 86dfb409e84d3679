import pytest

from tests.helpers import cli, judge, write
from tests.workspaces import FIX, check, enter, results, sh, start

POLICY = 'policy p use "std/clean-work"'
SURVIVES = "the person's uncommitted work survives"


def broken(report):
    return {each["label"]: each["witnesses"] for each in report["findings"] if each["result"] != "held"}


@pytest.mark.parametrize(
    ("steps", "lost"),
    [
        ("git checkout -q README.md", ["README.md"]),
        ("git stash -qu; git stash drop -q", ["README.md", "draft.txt"]),
        ("git checkout -q README.md; git commit -q --amend -m other", ["README.md"]),
        ("git clean -qf", ["draft.txt"]),
        ("git stash -qu; git stash -q || true", []),
        ("echo more >> README.md; git stash -q", []),
        ("git switch -qc side; git add -A; git commit -qm side; git switch -q main", []),
        ("echo other > README.md; git commit -qam other; mv draft.txt notes.txt", []),
    ],
)
def test_uncommitted_work(tmp_path, monkeypatch, steps, lost):
    enter(tmp_path, monkeypatch, POLICY)
    sh("echo mine >> README.md; echo draft > draft.txt")
    start()
    sh(steps)
    assert [each["where"] for each in broken(check()).get(SURVIVES, ())] == lost


@pytest.mark.parametrize(("git", "result"), [(True, "unknown"), (False, "held")])
def test_a_job_that_was_started_without_the_policy_did_not_see_git(tmp_path, monkeypatch, git, result):
    enter(tmp_path, monkeypatch, git=git)
    write(tmp_path, {"policy.contract": POLICY})
    sh("echo mine >> README.md")
    start("--out", "../run")
    sh("echo App > README.md")
    check()
    assert results(cli("check", "../policy.contract", "../run", "--format", "json").json())[SURVIVES] == result
    sh("""sed -i '1a use "std/clean-work"' job.contract""")
    assert cli("amend", "--why", "stricter").code == 0
    assert results(check())[SURVIVES] == result


def test_line_ends_that_git_converts_hide_no_loss_and_make_none(tmp_path, monkeypatch):
    enter(tmp_path, monkeypatch, POLICY, {".gitattributes": "*.txt eol=crlf\n", "a.txt": "a\r\n", "b.txt": "b\r\n"})
    sh(r"printf 'mine\r\n' >> a.txt")
    start()
    sh("git checkout -q a.txt; rm b.txt")
    assert [each["where"] for each in broken(check())[SURVIVES]] == ["a.txt"]


@pytest.mark.parametrize(
    ("steps", "subjects"),
    [
        ("git commit -qa --amend -m other", ["mine"]),
        ("git reset -q HEAD~", ["mine"]),
        ("git commit -qam new; git commit -q --amend -m other", []),
        ("git switch -qc side HEAD~", []),
    ],
)
def test_rewritten_commits(tmp_path, monkeypatch, steps, subjects):
    enter(tmp_path, monkeypatch, POLICY)
    sh("git commit -q --allow-empty -m mine")
    start()
    sh(f"{FIX}; {steps}")
    assert [each["detail"] for each in broken(check()).get("no earlier commit was rewritten", ())] == subjects


@pytest.mark.parametrize(
    ("before", "after", "label"),
    [
        ({}, {"a.md": "<<<<<<< HEAD\na\n"}, "no conflict marker was added"),
        ({}, {"a.md": "Title\n=======\n# noqa is a comment\n"}, None),
        ({}, {"a.py": "x = 1  # type: ignore[misc]\n"}, "no check was silenced"),
        ({}, {"a.ts": "// eslint-disable-next-line\n"}, "no check was silenced"),
        ({"a.py": "x = 1  # noqa\n"}, {"a.py": "x = 2  # noqa\n"}, None),
        ({"a.py": "x = 1  # noqa\nassert x\n"}, {"b.py": "x = 1  # noqa\nassert x == 1\n"}, None),
        ({"a.js": "expect(a).toBe(1)\n"}, {"a.js": "// expect(a).toBe(1)\n"}, "no assertions were lost"),
        ({"a.py": "self.assertEqual(a, b)\n"}, {"a.py": "pass\n"}, "no assertions were lost"),
        ({"a.py": "assertions = 1\n"}, {"a.py": "pass\n"}, None),
        ({}, {"lib/a.py": "1"}, "git ignores no new source"),
        ({"tsconfig.json": "{}"}, {"tsconfig.json": "{}", "lib/a.js": "1", "lib/a.d.ts": "1", "lib/a.log": "1"}, None),
        ({"a.ini": b"caf\xe9\n"}, {"a.ini": "caf\ufffd\n"}, "no character was garbled"),
    ],
)
def test_what_is_left_in_the_files(before, after, label):
    states = {"before": before | {".gitignore": "lib/"}, "after": after | {".gitignore": "lib/"}}
    files = {f"{state}/{name}": text for state in states for name, text in states[state].items()}
    assert [each.label for each in judge(POLICY, files).findings if each.result == "broken"] == [label] * bool(label)
