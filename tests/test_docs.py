"""The manual stays true: its contracts lint, its Python runs, its links lead somewhere, and its tables are current."""

import os
import re
import shlex
import sys
from pathlib import Path

import pytest

from scripts.write_reference import pages
from tests.helpers import ROOT, cli, write

README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").rglob("*.md")), *sorted(ROOT.glob("examples/**/README.md"))]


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


def test_the_readme_lists_every_page():
    readme = README.read_text()
    assert [page.name for page in (ROOT / "docs").rglob("*.md") if str(page.relative_to(ROOT)) not in readme] == []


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
