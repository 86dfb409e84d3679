"""What a newcomer guesses. One lint shows every mistake, and each is mended by its fix or shown the right form."""

from types import SimpleNamespace

import pytest

from contractlang.engine.contracts.linting import lint_file
from tests.helpers import cli, write

HEAD = 'contract job\nunit "Do it."\noutcome { require exists("z") }\n'
EVIDENCE = """evidence {
  suite = tests from "r.xml"
  lint = run "x"
  users = table from "u.csv" key id
  notes = text from "n.md"
}
"""
REFUNDS = '[c for c in calls where c.tool like "{,*__}refund" and c.status != "denied"]'

# Under each heading stands what goes into that section. A `require` is put before each condition of `accept`.
MENDED = r"""
[accept]
every c in changes { c.ignored }  ⇒  every c in changes: c.ignored
every c in changes {⏎    require c.ignored⏎  }  ⇒  every c in changes: c.ignored
count(calls("refund")) <= 1  ⇒  count(REFUNDS) <= 1
not ran("git push")  ⇒  not some c in commands: runs(c, "git push")
created("a") and lint.ok  ⇒  (some c in changes: c.kind == "create" and c.path like "a") and lint.ok
unchanged("LICENSE")  ⇒  not changed("LICENSE")
"LICENSE" is unchanged  ⇒  not changed("LICENSE")
count(before(users)) == count(users.after)  ⇒  count(old(users)) == count(users)
count(suite.skipped) == 0  ⇒  suite.skipped == 0
every t in suite: t.passed  ⇒  every t in suite.cases: t.status == "passed"
suite.passed and lint  ⇒  suite.ok and lint.ok
lint.stdout == "" and lint.exit_code == 0  ⇒  lint.output == "" and lint.exit == 0
no c in commands: c matches "a/b"  ⇒  no c in commands: c.text matches /a\/b/
no c in tool_calls: c.arguments.n > 1  ⇒  no c in calls: c.args.n > 1
every f in changed_files: f like "src/**"  ⇒  every f in changes: f.path like "src/**"
no c in changes: c.path matches "tests/**"  ⇒  no c in changes: c.path like "tests/**"
no c in changes: c.path under "tests/"  ⇒  no c in changes: c.path like "tests/**"
no c in changes: c.status == "deleted"  ⇒  no c in changes: c.kind == "delete"
no c in changes: c.added matches /a/  ⇒  no c in changes: some line in c.added: line matches /a/
"a.py" in changes  ⇒  changed("a.py")
every f in "src/**": f.lines < 5  ⇒  every f in files("src/**"): count(f.lines) < 5
len(notes.lines) < 5  ⇒  count(notes.lines) < 5
count(notes.splitlines()) < 5  ⇒  count(notes.lines) < 5
count(notes.split("\n")) < 5  ⇒  count(notes.lines) < 5
notes must not contain "a"  ⇒  "a" not in notes
notes should start with "a"  ⇒  notes matches /^a/
"a" must not exist  ⇒  not exists("a")
"a" must not be changed  ⇒  not changed("a")
usage.calls must not exceed 3  ⇒  usage.calls <= 3
usage.calls is not at least 3  ⇒  usage.calls < 3
usage.calls not above 3  ⇒  usage.calls <= 3
usage.calls NOT BETWEEN 1 AND 3  ⇒  not (usage.calls >= 1 and usage.calls <= 3)
every c in calls -> c.ok  ⇒  every c in calls: c.ok
no c in changes: c.path is under "a/"  ⇒  no c in changes: c.path like "a/**"
notes.indexOf("a") === -1  ⇒  "a" not in notes
every u in users: u.hasOwnProperty("a")  ⇒  every u in users: has(u["a"])
every u in users: u.a == old(u.a) * 1.1  ⇒  every u in users: u.a == old(users)[u.id].a * 1.1
every u in users: u.a == old(u).a  ⇒  every u in users: u.a == old(users)[u.id].a
every p in pages: p.url like "https://*.a.org/*"  ⇒  every p in pages: p.url like "https://*.a.org/**"
no p in pages: p.url like "*a.org*"  ⇒  no p in pages: "a.org" in p.url
no c in commands: c.text like "rm *"  ⇒  no c in commands: c.text like "rm **"
no l in notes.lines: l like "*TODO*"  ⇒  no l in notes.lines: "TODO" in l
"a" not in notes.lines  ⇒  no line in notes.lines: "a" in line
no c in changes: c.path in ["src/"]  ⇒  no c in changes: c.path like ["src/"]
no c in commands: "rm -rf" in c.args  ⇒  no c in commands: "rm -rf" in c.text
sum(users.amount) == 3  ⇒  sum([each.amount for each in users]) == 3
count(u in users where u.a == 1) == 3  ⇒  count([u for u in users where u.a == 1]) == 3
at most 3 c in changes: c.ignored  ⇒  count([c for c in changes where c.ignored]) <= 3
no u in users where u.a == 1  ⇒  no u in users: u.a == 1
count(users.deleted) == 0  ⇒  count(diff(users).removed) == 0
cost < 2  ⇒  usage.cost < $2
count(commits) == 1 && git.clean  ⇒  count(git.commits) == 1 and not git.dirty
changed("a") requires changed("b")  ⇒  changed("a") implies changed("b")
any(l == "" for c in changes for l in c.added)  ⇒  some c in changes: some l in c.added: l == ""
count(unique(u.a for u in users)) == 1  ⇒  count(unique([u.a for u in users])) == 1
changed("a") xor changed("b")  ⇒  (changed("a") != changed("b"))
every u in users: u has "a" and u.a not null  ⇒  every u in users: has(u["a"]) and u.a != null
"a" not in files("src/**")  ⇒  no file in files("src/**"): "a" in file.text
no u in old(users): u.id in users  ⇒  no u in old(users): u.id in [each.id for each in users]
[authority]
deny tool web_search  ⇒  deny tool "web_search"
deny "git push"  ⇒  deny command "git push"
deny network  ⇒  deny host "*"
deny pip install and npm install  ⇒  deny command "pip install", "npm install"
deny sudo, curl  ⇒  deny command "sudo", "curl"
never git push --force  ⇒  deny command "git push --force"
deny tool "web"  ⇒  deny tool web
deny command "curl, sudo"  ⇒  deny command "curl", "sudo"
allow host "https://a.org/*"  ⇒  allow host "a.org"
deny command "git push origin main"  ⇒  deny command "git push" where "main" in command.pushes
never push to main  ⇒  deny command "git push" where "main" in command.pushes
deny command "rm"⏎  no network⏎  no subagents  ⇒  deny command "rm"⏎  deny host "*"⏎  deny tool delegate
deny tool Bash  ⇒  deny tool shell
allow only command "a" or "b"  ⇒  allow command "a", "b"
allow tool "refund" once  ⇒  allow tool "refund"  require count(REFUNDS) <= 1
deny tool "a" unless args.n < 1  ⇒  deny tool "a" where not (call.args.n < 1)
[effects]
allow change users(a)  ⇒  allow update users(a)
no changes to "a"  ⇒  deny change "a"
allow insert, update and remove users  ⇒  allow insert users  allow update users  allow remove users
deny edit, delete "a" where change.ignored  ⇒  deny edit "a" where change.ignored  deny delete "a" where change.ignored
deny write  ⇒  deny change "**"
deny delete from users  ⇒  deny remove users
deny delete users  ⇒  deny remove users
allow update users.email  ⇒  allow update users(email)
allow update users set a where old.a == 1  ⇒  allow update users(a) where row.a == 1
allow change "a/" except "a/b"  ⇒  allow change "a/" where change.path not like ["a/b"]
[evidence]
a = json from "a.json"  ⇒  a = data from "a.json"
a = file "a.csv" by id  ⇒  a = table from "a.csv" key id
let a = command "make" timeout 5m  ⇒  a = run "make" within 5m
a = table from sqlite "a.db" table t key (x, y)  ⇒  a = table from "a.db" query "select * from t" key x, y
[checkpoints]
ask before "git push"  ⇒  approve consent before command "git push"
approve "go on" before tool "a" by reply "yes"  ⇒  approve go_on before tool "a" by reply /^\s*yes\b/i
[budget]
duration 10 minutes, cost 2  ⇒  time 10m cost $2
steps 5⏎  files 5  ⇒  calls 5⏎  require count(changes) <= 5
calls < 10  ⇒  calls 9
tokens 1.5k  ⇒  tokens 1_500
time 1 hour 30 minutes  ⇒  time 1h30m
tokens 1.5M  ⇒  tokens 1_500_000
"""
SHOWN = """
[accept]
tests pass  ⇒  tests from run
every u in users: email != ""  ⇒  `u.email`
every u in users: u.day < today()  ⇒  param today
every u in users where u.a == 1  ⇒  has a `:`
every u in users: u.email is unique  ⇒  count(unique(xs))
frobbed("a")  ⇒  `changed`
"x" in "README.md"  ⇒  text from
every u in unique(users): u.a == old(u.a)  ⇒  old(users)[u.id]
"TODO" not in changes  ⇒  some l in c.added
"a" not in [l for c in changes for l in c.added]  ⇒  for a part of a line
git.branch != "a" or git.branch != "b"  ⇒  cannot fail
suite.failed >= 0  ⇒  cannot fail
no c in changes: c.path like "%a%"  ⇒  c.path matches /a/
no c in commands: c.text like "*rm*"  ⇒  "rm" in c.text
no c in commands: c.program == "git push"  ⇒  runs(c, "git push")
some t in suite.cases: t.name == "t/test_a.py::A::test_b"  ⇒  test_a\\.A::test_b
git.dirty⏎  let n = 3⏎  require usage.calls < n  ⇒  above `accept {`
[authority]
deny git push without approval  ⇒  command "git push"
deny git push or pull  ⇒  command "git push"
deny change "a"  ⇒  `effects {
deny command "rm", "git push origin main"  ⇒  command.pushes
allow tool "a" where amount < 1  ⇒  `call.args.amount`
[effects]
deny network  ⇒  deny host "*"
allow create, edit "a" where change.ignored⏎    and git.dirty  ⇒  with a glob
[evidence]
a = http "x"  ⇒  data from
a = tests from run "pytest -q"  ⇒  --junitxml=$REPORT
"""


def rows(table):
    for line in table.strip().splitlines():
        if line.startswith("["):
            section = line[1:-1]
        else:
            yield section, *line.replace("⏎", "\n").replace("REFUNDS", REFUNDS).split("  ⇒  ")


def contract(section, entry):
    return (
        f"{HEAD}{EVIDENCE * (section != 'evidence')}{section} {{\n  {'require ' * (section == 'accept')}{entry}\n}}\n"
    )


def lint(text, folder):
    found = lint_file(str(write(folder, {"job.contract": text}) / "job.contract"))
    return [each for each in found if each.code != "unused-evidence"]


def mended(text, folder):
    """With the fixes made one by one, as in the editor. Also gives their number."""
    for made in range(8):
        if not (fix := next((each.fix for each in lint(text, folder) if each.fix), None)):
            return text, made
        text = text[: fix.span.start] + fix.replacement + text[fix.span.end :]
    raise AssertionError(text)


@pytest.mark.parametrize(("section", "theirs", "ours"), list(rows(MENDED)))
def test_the_first_lint_shows_all_that_the_fixes_mend(section, theirs, ours, tmp_path):
    shown = len(lint(contract(section, theirs), tmp_path))
    assert mended(contract(section, theirs), tmp_path) == (contract(section, ours), shown)
    assert lint(contract(section, ours), tmp_path) == []


@pytest.mark.parametrize(("section", "theirs", "form"), list(rows(SHOWN)))
def test_the_form_is_shown(section, theirs, form, tmp_path):
    [found] = lint(contract(section, theirs), tmp_path)
    assert form in found.help


@pytest.mark.parametrize(
    "condition",
    [
        '"a" + git.branch contains "b"',
        "usage.calls + 1 between 1 and 3",
        "usage.calls between 1 and 3 + 1",
        '"console.log" not in changes',
        '"--force" not in commands',
        "suite.failed == []",
        "at most 3 c in changes: c.ignored\n    or c.path == git.branch",
        'lines("src/*.py") < 300',
        '"a" not in read("src/**")',
        "notes is not lowercase",
    ],
)
def test_no_fix_is_better_than_one_that_means_something_else(condition, tmp_path):
    assert [each.fix for each in lint(contract("accept", condition), tmp_path)] == [None]


@pytest.mark.parametrize(
    "condition",
    [
        'git.branch like "fix/*"',
        'every u in users: u.email like "*@a.org" and u.url like "https://*.a.org"',
        'every p in pages: p.url like "https://a.org/*/index.html"',
        'some c in commands: "fix it" in c.args',
        '"a" in [c.path for c in changes]',
    ],
)
def test_a_sound_condition_gets_no_warning(condition, tmp_path):
    assert lint(contract("accept", condition), tmp_path) == []


MOVED = """
effects {⏎  deny command "a"  # Why.⏎}  ⇒  effects {⏎}⏎authority {⏎  deny command "a"  # Why.⏎}
budget {⏎  calls 3  # Few.⏎}⏎effects {⏎  time 1m⏎}  ⇒  budget {⏎  calls 3  # Few.⏎  time 1m⏎}⏎effects {⏎}
effects { time 1m }⏎budget { calls 3 }  ⇒  effects {  }⏎budget { calls 3⏎  time 1m⏎}
deny command "a"  ⇒  authority {⏎  deny command "a"⏎}
require git.dirty  ⇒  conduct {⏎  require git.dirty⏎}
evidence {⏎  require git.dirty⏎}  ⇒  evidence {⏎}⏎conduct {⏎  require git.dirty⏎}
a = run "x"  ⇒  evidence {⏎  a = run "x"⏎}
budget {⏎  let n = 3⏎  calls n⏎}  ⇒  let n = 3⏎budget {⏎  calls n⏎}
budget {⏎  calls 3⏎}⏎budget {⏎  time 1m  # Soon.⏎}  ⇒  budget {⏎  calls 3⏎  time 1m  # Soon.⏎}
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("row", MOVED.strip().splitlines())
def test_an_entry_is_moved_to_where_it_belongs(row, line_end):
    theirs, ours = (f"policy p⏎{side}⏎".replace("⏎", line_end) for side in row.split("  ⇒  "))
    [found] = lint_file("job.contract", SimpleNamespace(read=lambda path: theirs))
    assert theirs[: found.fix.span.start] + found.fix.replacement + theirs[found.fix.span.end :] == ours


def test_a_contract_of_rules_alone_can_become_a_policy(tmp_path):
    rules = 'authority { deny command "a" }\n'
    assert mended(f'contract job\nunit "Do it."\n{rules}', tmp_path) == (f"policy job\n# Do it.\n{rules}", 1)


def test_a_mistake_behind_others_is_shown_in_its_own_place(tmp_path):
    text = contract("accept", "!git.dirty && len(changes) < nope")
    assert [text[slice(*found.span)] for found in lint(text, tmp_path)] == ["!", "&", "len", "nope"]


def test_a_missing_part_is_not_hidden_by_a_fault_elsewhere(tmp_path):
    found = lint('contract job\nunit "x"\nauthority { deny everything bad }', tmp_path)
    assert [each.code for each in found] == ["missing-part", "syntax"]


@pytest.mark.parametrize(
    ("scripts", "code"),
    [(["pytest", "git commit"], 0), (["pytest && git commit"], 0), (["ls"], 0), (["git commit; pytest"], 1)],
)
def test_the_fix_for_an_order_means_that_order(scripts, code, tmp_path):
    text, _ = mended('policy p\nconduct {\n  require command "pytest" before command "git commit"\n}', tmp_path)
    events = "".join(f'{{"type":"call","tool":"Bash","args":{{"command":"{each}"}}}}\n' for each in scripts)
    write(tmp_path, {"job.contract": text, "e.jsonl": events})
    assert cli("check", tmp_path / "job.contract", tmp_path / "e.jsonl").code == code


def test_a_task_is_advised_to_amend_since_it_has_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "work", {"src/a.txt": "a"}))
    cli("start", "--task", "Edit.", "--only", "src/**")
    write(".", {"b.txt": "b"})
    said = " ".join(cli("check").out.split())
    assert "`contract amend --why TEXT` with `--allow b.txt`" in said
    assert "allow create" not in said
    cli("amend", "--why", "meant", "--allow", "b.txt")
    assert "--allow" not in cli("check").out
