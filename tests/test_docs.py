"""The manual stays true: its contracts lint, its Python runs, its links lead somewhere, and its tables are current."""

import os
import re
import shlex
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from scripts.write_reference import pages
from tests.helpers import ROOT, cli, write
from tests.walkthrough import follow, has_excerpt, page_blocks

README = ROOT / "README.md"
PAGES = [
    README,
    ROOT / "CHANGELOG.md",
    *sorted((ROOT / "docs").rglob("*.md")),
    *sorted(ROOT.glob("examples/**/README.md")),
]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("name", pages())
def test_the_reference_is_current(name):
    assert (ROOT / "docs" / name).read_text() == pages()[name], "run scripts/write_reference.py"


@pytest.mark.parametrize(
    "text", [block for page in PAGES for block in blocks(page, "contract")], ids=lambda text: text[:20]
)
def test_a_contract_has_no_error(text, tmp_path):
    has_header = re.search(r"^(contract|policy) \w+", text, re.MULTILINE)
    header = "" if has_header else 'contract c unit "x" outcome { require exists("x") }\n'
    done = cli("lint", write(tmp_path, {"job.contract": header + text}))
    assert done.code == 0, done.out


def test_the_python_example_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    [code] = blocks(ROOT / "docs/reference/runs.md", "python")
    exec(code, {})
    assert "49 of 50" in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    dead = []
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            dead.append(f"{path}#{anchor}")
    assert dead == []


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    names = [str(page.relative_to(index.parent)) for page in index.parent.rglob("*.md") if page != index]
    assert [name for name in names if f"]({name})" not in index.read_text()] == []


def test_a_newcomer_can_follow_getting_started(tmp_path, monkeypatch):
    follow(page_blocks("getting-started.md"), tmp_path, monkeypatch)


def test_the_data_guide_shows_its_real_report(tmp_path, monkeypatch):
    page = ROOT / "docs/guides/data.md"
    monkeypatch.chdir(write(tmp_path, {"job.contract": blocks(page, "contract")[0]}))
    monkeypatch.setenv("DATABASE_URL", "shop.db")
    with closing(sqlite3.connect("shop.db")) as shop:
        shop.executescript("""
            create table customers (id integer primary key, plan text);
            create table audit (note text);
            create table sessions (token text);
            insert into customers values (1, 'trial'), (2, 'pro');
        """)
        assert cli("start", "job.contract").code == 0
        shop.executescript(re.search(r"`(update .*?)`", page.read_text())[1])
    assert has_excerpt(out := cli("done").out, blocks(page, "text")[0]), out


def test_a_refusal_matches_no_example_of_by_reply():
    patterns = [each for page in PAGES for each in re.findall(r"by reply /(.*?)/", page.read_text())]
    assert patterns
    assert [each for each in patterns if re.search(each, "No, I did not say yes", re.IGNORECASE)] == []


def shows(excerpt, out):
    """`…` stands for lines that are left out."""
    return re.fullmatch(".*".join(map(re.escape, excerpt.split("…\n"))), out, re.DOTALL)


@pytest.mark.parametrize("place", [0, 1], ids=["check", "audit"])
def test_the_readme_shows_real_output(place, monkeypatch):
    monkeypatch.chdir(ROOT)
    arguments = re.split(r"(?:^|bin/)contract ", blocks(README, "sh")[place])[-1].split()
    assert shows(blocks(README, "text")[place], cli(*arguments).out)


def test_the_readme_shows_the_real_report_of_its_job(tmp_path, monkeypatch):
    tests = "import auth\ndef test_set(): assert auth.TIMEOUT\n{}def test_short(): assert auth.TIMEOUT < 4000\n"
    settings = '[tool.pytest.ini_options]\npythonpath = ["src"]\n'
    project = {"pyproject.toml": settings, "src/auth.py": "TIMEOUT = 30\n", "tests/test_auth.py": tests.format("")}
    write(tmp_path / "shop", project)
    monkeypatch.chdir(tmp_path / "shop")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    start, _, done = (shlex.split(line, comments=True)[1:] for line in blocks(README, "sh")[2].splitlines())
    assert cli(*start).code == 0
    skip = "import pytest\n@pytest.mark.skip\n"
    write(tmp_path / "shop", {"src/auth.py": "TIMEOUT = 30 * 600\n", "tests/test_auth.py": tests.format(skip)})
    assert shows(blocks(README, "text")[2], out := cli(*done).out), out
