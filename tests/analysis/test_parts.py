"""`delegate` in the formatter, the lints and `diff`."""

import pytest

from contractlang.engine.contracts.linting import lint_file
from contractlang.engine.contracts.sources import FileSources
from contractlang.model.diagnostics import SourceFile
from contractlang.syntax.formatter import format_text
from tests.analysis.diff.test_edits import OPPOSITE
from tests.analysis.diff.versions import compared

DELEGATE = 'delegate "billing" under "./part.contract"'
BAN = 'policy part authority { deny tool "a" }'
JOB = 'contract part unit "Do it." evidence { t = run "make" } accept { require t.ok }'


def test_it_is_formatted_on_a_line_of_its_own():
    assert format_text(SourceFile("a", 'policy p delegate  "billing"\nunder"./part.contract"')) == (
        f"policy p\n\n{DELEGATE}\n"
    )


def diagnostics(lead, part):
    files = {"job.contract": f"policy lead\n{DELEGATE}\n{lead}", "part.contract": f"policy part\n{part}"}
    return lint_file("job.contract", FileSources(files))


@pytest.mark.parametrize(
    ("section", "lead", "part", "is_useless"),
    [
        ("authority", 'allow tool "reply"', 'allow tool "delete"', True),
        ("authority", 'deny command "git"', 'allow command "git push"', True),
        ("effects", 'allow change "src/**"', 'allow edit "docs/**"', True),
        ("effects", 'allow edit "src/**"', 'allow delete "src/**"', True),
        ("authority", 'allow tool "get_*"', 'allow tool "get_user"', False),
        ("authority", 'allow tool "credit"', 'allow tool "mcp__bank__credit"', False),
        ("authority", "allow tool read", 'allow tool "Read"', False),
        ("authority", 'allow tool "Read"', "allow tool read", False),
        ("authority", 'allow command "git status"', 'allow command "git"', False),
        ("authority", 'allow tool "a" allow command "ls"', 'allow tool "Bash"', False),
        ("authority", 'allow host "a.org"', 'allow tool "b"', False),
        ("effects", 'allow change "**/*.md"', 'allow edit "docs/**"', False),
        ("effects", 'allow edit "src/**"', 'allow change "src/**"', False),
    ],
)
def test_an_allow_that_the_parent_bars_is_warned_of(section, lead, part, is_useless):
    found = diagnostics(f"{section} {{ {lead} }}", f"{section} {{ {part} }}")
    assert [(each.code, "part.contract:2" in each.message) for each in found] == [("hidden-allow", True)] * is_useless


@pytest.mark.parametrize(
    ("lead", "part", "code"),
    [
        (DELEGATE, "", "duplicate"),
        ("", 'delegate "x" under "./job.contract"', "use-cycle"),
        ("", "conduct { require nothing }", "unknown-name"),
        ('delegate "x" under "std/none"', "", "bad-use"),
        ("conduct { require count(calls) < most }", "let most = 3", "unknown-name"),
    ],
)
def test_errors(lead, part, code):
    assert code in [each.code for each in diagnostics(lead, part)]


@pytest.mark.parametrize(
    ("old", "new", "old_part", "new_part", "word"),
    [
        ("", DELEGATE, BAN, BAN, "tighter"),
        (DELEGATE, DELEGATE.replace("billing", "bill*"), BAN, BAN, "tighter"),
        (DELEGATE, DELEGATE.replace("billing", "other"), BAN, BAN, "mixed"),
        (DELEGATE, DELEGATE, BAN, f"{BAN} budget {{ calls 3 }}", "tighter"),
        (DELEGATE, DELEGATE, BAN, f"# A remark.\n{BAN}", "same"),
        (DELEGATE, DELEGATE, BAN, JOB, "mixed"),
        ('use "./part.contract"', DELEGATE, BAN, BAN, "mixed"),
        ("", DELEGATE, JOB, JOB, "tighter"),
        (DELEGATE, DELEGATE, BAN, f'{BAN} delegate "x" under "std/git-safety"', "mixed"),
        (f"{DELEGATE} param n: number = 1", f"{DELEGATE} param n: number = 2", JOB, JOB, "mixed"),
        (f'{DELEGATE} tools {{ tool "a" is read }}', DELEGATE, BAN, BAN, "mixed"),
    ],
)
def test_diff(old, new, old_part, new_part, word):
    texts, files = [f"policy lead {each}" for each in (old, new)], [{"part.contract": x} for x in (old_part, new_part)]
    assert (compared(*texts, *files).change, compared(*texts[::-1], *files[::-1]).change) == (word, OPPOSITE[word])
