"""A spelling of another language gets one error, whose fix gives our spelling and compiles."""

import pytest

from contractlang.engine.contracts.linting import lint_file
from tests.helpers import write

HEAD = 'contract job\nevidence { suite = tests from "r.xml" }\noutcome { require suite.ok }\n'
UNIT = 'unit "Do it."\n'

CONDITIONS = r"""
suite.ok && git.dirty  ⇒  suite.ok and git.dirty
suite.ok || git.dirty  ⇒  suite.ok or git.dirty
suite.ok&&git.dirty  ⇒  suite.ok and git.dirty
usage.calls => 3  ⇒  usage.calls >= 3
!git.dirty  ⇒  not git.dirty
NOT git.dirty  ⇒  not git.dirty
suite.ok AND git.dirty  ⇒  suite.ok and git.dirty
suite.ok => git.dirty  ⇒  suite.ok implies git.dirty
git.branch === "a && b"  ⇒  git.branch == "a && b"
git.branch !== "a"  ⇒  git.branch != "a"
git.branch <> "a"  ⇒  git.branch != "a"
git.branch is "a"  ⇒  git.branch == "a"
git.branch is not "a"  ⇒  git.branch != "a"
git.branch IS NOT NULL  ⇒  git.branch != null
git.branch is None  ⇒  git.branch == null
git.branch != None  ⇒  git.branch != null
git.branch equals "a"  ⇒  git.branch == "a"
git.branch in ("a", "b")  ⇒  git.branch in ["a", "b"]
git.branch IN ('a', 'b')  ⇒  git.branch in ["a", "b"]
git.branch is one of ["a"]  ⇒  git.branch in ["a"]
git.branch LIKE 'fix/%'  ⇒  git.branch matches /^fix\//
git.branch NOT LIKE '%wip%'  ⇒  git.branch not matches /wip/
git.branch =~ /a/  ⇒  git.branch matches /a/
/a/i.test(git.branch)  ⇒  git.branch matches /a/i
re.search(r"a\d", git.branch)  ⇒  git.branch matches /a\d/
re.search("a/\\d", git.branch)  ⇒  git.branch matches /a\/\d/
git.branch.startsWith('v1.')  ⇒  git.branch matches /^v1\./
git.branch does not end with "x"  ⇒  git.branch not matches /x$/
git.branch.endswith("x") == false  ⇒  (git.branch matches /x$/) == false
startswith(git.branch, "x")  ⇒  git.branch matches /^x/
git.branch contains "x"  ⇒  "x" in git.branch
git.branch does not contain "x"  ⇒  "x" not in git.branch
not git.branch.includes("x")  ⇒  not "x" in git.branch
contains(git.branch, "x")  ⇒  "x" in git.branch
git.branch.toLowerCase() == "a"  ⇒  lower(git.branch) == "a"
git.branch.strip() == "a"  ⇒  trim(git.branch) == "a"
float(final_message) > 1  ⇒  number(final_message) > 1
JSON.parse(final_message).ok  ⇒  json(final_message).ok
os.path.exists("a")  ⇒  exists("a")
file("a").exists  ⇒  exists("a")
Path("a").exists()  ⇒  exists("a")
"a" exists  ⇒  exists("a")
"a" does not exist  ⇒  not exists("a")
"x" in read("a")  ⇒  "x" in first(files("a")).text
lines("a.py") < 300  ⇒  count(first(files("a.py")).lines) < 300
len(changes) < 3  ⇒  count(changes) < 3
changes.length < 3  ⇒  count(changes) < 3
changes.size() < 3  ⇒  count(changes) < 3
changes is empty  ⇒  count(changes) == 0
changes is not empty  ⇒  count(changes) > 0
usage.calls is at most 3  ⇒  usage.calls <= 3
usage.calls is greater than 3  ⇒  usage.calls > 3
usage.calls no more than 3  ⇒  usage.calls <= 3
usage.calls BETWEEN 1 AND 3  ⇒  (usage.calls >= 1 and usage.calls <= 3)
1 < usage.calls <= 3  ⇒  (1 < usage.calls and usage.calls <= 3)
avg([c.step for c in calls]) < 3  ⇒  (sum([c.step for c in calls]) / count([c.step for c in calls])) < 3
every c in changes: c.path startswith "src/"  ⇒  every c in changes: c.path like "src/**"
every c in changes: c.path.endswith(".py")  ⇒  every c in changes: c.path like "**/*.py"
all(c.ok for c in calls)  ⇒  every c in calls if any: c.ok
any(c.ok for c in calls if c.step > 1) and suite.ok  ⇒  (some c in calls where c.step > 1: c.ok) and suite.ok
sum(c.step for c in calls) < 3  ⇒  sum([c.step for c in calls]) < 3
count([c for c in calls if c.ok]) < 3  ⇒  count([c for c in calls where c.ok]) < 3
calls.every(c => c.ok)  ⇒  every c in calls if any: c.ok
calls.some((c) => c.ok)  ⇒  some c in calls: c.ok
count(calls.filter(c => c.ok)) < 3  ⇒  count([c for c in calls where c.ok]) < 3
for each c in calls: c.ok  ⇒  every c in calls: c.ok
any c in calls: c.ok  ⇒  some c in calls: c.ok
if changed("a") then suite.ok  ⇒  changed("a") implies suite.ok
suite.ok & git.dirty  ⇒  suite.ok and git.dirty
suite passes  ⇒  suite.ok
suite.ok, "green"  ⇒  "green": suite.ok
"green" suite.ok  ⇒  "green": suite.ok
git.branch == `a`  ⇒  git.branch == "a"
git.branch isn't "a"  ⇒  git.branch != "a"
git.branch.match(/a/)  ⇒  git.branch matches /a/
usage.calls must be less than 3  ⇒  usage.calls < 3
usage.calls should be 3  ⇒  usage.calls == 3
abs(usage.calls - 1) < 3  ⇒  max([usage.calls - 1, -(usage.calls - 1)]) < 3
all([c.ok for c in calls])  ⇒  every c in calls if any: c.ok
for c in calls: c.ok  ⇒  every c in calls if any: c.ok
every c in changes, c.ignored  ⇒  every c in changes: c.ignored
every c in calls c.ok  ⇒  every c in calls: c.ok
every c of changes: c.ignored  ⇒  every c in changes: c.ignored
every c in calls if c.step > 1: c.ok  ⇒  every c in calls where c.step > 1: c.ok
suite["a"].ok  ⇒  every case in suite.cases where case.name == "a": case.status == "passed"
suite.count > 5  ⇒  count(suite.cases) > 5
suite["a"].status == "passed"  ⇒  every case in suite.cases where case.name == "a": case.status == "passed"
"""
ITEMS = """
// a note  ⇒  # a note
-- a note  ⇒  # a note
/* a note */  ⇒  # a note
import "std/secrets"  ⇒  use "std/secrets"
const x = 3  ⇒  let x = 3
x = 3  ⇒  let x = 3
accept:⏎  - require git.dirty⏎  - require suite.ok  ⇒  accept {⏎  require git.dirty⏎  require suite.ok⏎}
accept {⏎  require git.dirty // not yet saved⏎}  ⇒  accept {⏎  require git.dirty # not yet saved⏎}
effects { allow "src/**" }  ⇒  effects { allow change "src/**" }
effects { allow change: "src/**" }  ⇒  effects { allow change "src/**" }
effects { allow change "a"⏎  max files 5 }  ⇒  effects { allow change "a"⏎  require count(changes) <= 5 }
version: "1.0.0"  ⇒  version "1.0.0"
use: std/secrets  ⇒  use "std/secrets"
accept: { require git.dirty }  ⇒  accept { require git.dirty }
accept { - require git.dirty }  ⇒  accept { require git.dirty }
accept { require: git.dirty }  ⇒  accept { require git.dirty }
accept { require git.dirty; }  ⇒  accept { require git.dirty }
accept { assert git.dirty }  ⇒  accept { require git.dirty }
authority { deny run "git push" }  ⇒  authority { deny command "git push" }
authority { deny command git push }  ⇒  authority { deny command "git push" }
authority { forbid command "rm" }  ⇒  authority { deny command "rm" }
authority { allow host pypi.org }  ⇒  authority { allow host "pypi.org" }
effects { allow change src/** }  ⇒  effects { allow change "src/**" }
effects { allow change src/, *.md }  ⇒  effects { allow change "src/", "*.md" }
effects { deny write "a" }  ⇒  effects { deny change "a" }
effects { max files 5 }  ⇒  effects { require count(changes) <= 5 }
effects { max lines 9 }  ⇒  effects { require sum([count(c.added) + count(c.removed) for c in changes]) <= 9 }
budget { time 10 minutes }  ⇒  budget { time 10m }
budget { time 2hrs }  ⇒  budget { time 2h }
budget { time: 10m }  ⇒  budget { time 10m }
budget { max calls 10 }  ⇒  budget { calls 10 }
budget { cost 5 dollars }  ⇒  budget { cost $5 }
budget { tokens 2M }  ⇒  budget { tokens 2_000_000 }
budget { tokens 50k }  ⇒  budget { tokens 50_000 }
"""


def rows(table, around="{}"):
    return [
        [around.replace("{}", side.replace("⏎", "\n")) for side in row.split("  ⇒  ")]
        for row in table.strip().splitlines()
    ]


def errors(body, folder):
    write(folder, {"job.contract": HEAD + UNIT + body + "\n"})
    return [found for found in lint_file(str(folder / "job.contract")) if found.severity == "error"]


@pytest.mark.parametrize(("theirs", "ours"), rows(CONDITIONS, "accept { require {} }") + rows(ITEMS))
def test_the_fix_is_our_spelling_and_compiles(theirs, ours, tmp_path):
    [found] = errors(theirs, tmp_path)
    assert found.fix, found.message
    text, (start, end) = found.file.text, found.fix.span
    assert text[:start] + found.fix.replacement + text[end:] == HEAD + UNIT + ours + "\n"
    assert errors(ours, tmp_path) == []


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("// a note\npolicy p", "# a note\npolicy p"),
        ("policy: p", "policy p"),
        ("policy p evidence { t = run npm test }", 'policy p evidence { t = run "npm test" }'),
        ('policy p evidence { t: run "x" }', 'policy p evidence { t = run "x" }'),
    ],
)
def test_headers_and_evidence(theirs, ours, tmp_path):
    write(tmp_path, {"job.contract": theirs})
    fix = next(found.fix for found in lint_file(str(tmp_path / "job.contract")) if found.severity == "error")
    assert theirs[: fix.span.start] + fix.replacement + theirs[fix.span.end :] == ours


@pytest.mark.parametrize(
    "condition", ["usage.calls // 2 < 3", "if git.dirty then suite.ok else false", "git.length > 1", '"a is b" "c"']
)
def test_no_fix_is_offered_that_would_change_the_meaning(condition, tmp_path):
    found = errors(f"accept {{\n  require {condition}\n}}", tmp_path)
    assert found
    assert not any(each.fix for each in found)
