import random
import subprocess

import pytest

from contractlang.evidence.workspace.ignore_rules import IgnoreRules
from tests.helpers import write

WORDS = r"""
* !*/ !*.py *.py a a/ /a a/* a/** a/**/ **/a **/a/** a/b !a/b !a/b/ !a/ !a !a/** */ /* /*/ !/a b/ !b *.log !x.log
a/**/x.py a/*/ a/*/* ** **/ [ab] ?.py !x.py **/*.log a/*.py !**/ b/**/* !a/* [!a] [a-c] [c-a] [[:alpha:]].* []a] [a
[[:odd:]] \#a \!a \a x**y a/x** *.*o* ! / // a//b a[/]b {a,b} x.\ \*
"""
LINES = [*WORDS.split(), "a  ", "c\\ ", " a", "*.log\r", "#a"]
FOLDERS = ("", "a/", "b/", "a/b/", "b/a/", "a/b/a/")
FILES = [folder + name for folder in FOLDERS for name in ("x.py", "x.log", "c", "c ", "#a", "!a", "*")]


def agrees_with_git(root, texts):
    write(root, texts)
    asked = "\0".join(f"./{path}" for path in FILES)
    said = subprocess.run(
        ["git", "check-ignore", "-z", "--stdin"], cwd=root, input=asked, capture_output=True, text=True
    )
    rules = IgnoreRules(texts.get)
    assert {path for path in FILES if rules.ignores(path)} == {path[2:] for path in said.stdout.split("\0") if path}, (
        texts
    )


@pytest.fixture
def root(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path / "work"], check=True)
    return write(tmp_path / "work", dict.fromkeys(FILES, ""))


def test_each_kind_of_line(root):
    for lines in (*LINES, "*\n!*/\n!*.py", "a/*\n!a"):
        agrees_with_git(root, {".gitignore": lines + "\n"})


def test_lines_together(root):
    pick = random.Random(1)
    for _ in range(200):
        counts = {".gitignore": pick.randint(1, 4), "a/.gitignore": pick.randint(0, 2)}
        agrees_with_git(root, {name: "\n".join(pick.sample(LINES, count)) + "\n" for name, count in counts.items()})


def test_many_stars_are_not_slow():
    assert not IgnoreRules({".gitignore": "*a" * 30 + "*b"}.get).ignores("a" * 200)
