import pytest

from tests.helpers import call, cli, shell, write

CONTRACT = """policy p
param factor: number = 7
let edits = [c for c in calls where c.kind == "edit"]
evidence {
  users = table from "users.csv" key id
  greeting = text from run "echo hello | tee written.log"
}
"""
PASSWORD, KEY_LINE = "x7Kq92mZp4Lw", "MIIEowIBAAKCAQEA7bq2Zk9x" * 3


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    events = [call("edit", path="a"), shell("ls") | {"output": "a\x9bb"}]
    key = f"-----BEGIN RSA PRIVATE KEY-----\n{KEY_LINE}\n{KEY_LINE}\n-----END RSA PRIVATE KEY-----\n"
    after = {"users.csv": f"id,password\n1,{PASSWORD}\n", "key.txt": key}
    write("run/after", after)
    write(".", {"job.contract": CONTRACT, "run/events.jsonl": events, "run/before/": ""})


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("count(edits) * factor", 7),
        ("[0.1 + 0.2, 1 / 4]", [0.3, 0.25]),
        ("edits[0].args", {"path": "a"}),
        ("calls[1].output", "a\x9bb"),
        ('date("2026-01-02")', "2026-01-02T00:00:00Z"),
        ("users", [{"id": "1", "password": "[secret]"}]),
    ],
)
def test_a_value_is_json(expression, value):
    done = cli("eval", "job.contract", expression, "run")
    assert (done.code, done.json(), done.out.isascii()) == (0, value, True)


@pytest.mark.parametrize("expression", ['users["1"].password', "[u.password for u in users]", 'files("*")', "changes"])
def test_secrets_are_masked(expression):
    shown = cli("eval", "job.contract", expression, "run").out
    assert ("[secret]" in shown, PASSWORD in shown, KEY_LINE in shown) == (True, False, False)


def test_an_unknown_says_why():
    done = cli("eval", "job.contract", "count(changes)", "run/events.jsonl")
    assert (done.code, done.out, "starting state was not recorded" in done.err) == (3, "", True)


def test_a_mistake_is_shown_in_the_expression():
    done = cli("eval", "job.contract", "count(edit)", "run")
    assert (done.code, "the expression:1:7" in done.err, "`edits`" in done.err) == (2, True, True)


def test_without_a_run_the_current_job_is_meant():
    assert "no job has been started" in cli("eval", "job.contract", "1").err
    cli("start", "job.contract")
    write(".", {"new.txt": "a\nb\n"})
    assert cli("eval", "job.contract", "[c.path for c in changes]").json() == ["new.txt"]
    assert cli("eval", "job.contract", 'files("new.txt")[0].lines').json() == ["a", "b"]
    assert cli("eval", "job.contract", "trim(greeting)").json() == "hello"
    assert cli("eval", "job.contract", "greeting", "--no-execute").code == 3
    assert cli("eval", "job.contract", "[c.path for c in changes]").json() == ["new.txt"]


@pytest.mark.parametrize(
    "condition",
    [
        'every f in files("users.csv"): no l in f.lines: "1," in l',
        'no c in changes: some l in c.added: "1," in l',
        "every u in users: u.password > 3",
        'number(users["1"].password) > 3',
    ],
)
def test_a_report_masks_a_cell_in_its_line_or_in_a_reason(condition):
    write(".", {"job.contract": f"{CONTRACT}conduct {{ require {condition} }}"})
    shown = cli("check", "job.contract", "run", "--format", "json").out
    assert ("[secret]" in shown, PASSWORD in shown) == (True, False)


@pytest.mark.parametrize("expression", ["commands[0].args", "commands[0].args[1]", "[a for a in commands[0].args]"])
def test_a_password_among_a_commands_words_is_masked(expression):
    write(".", {"run/events.jsonl": [shell("mysql -uroot -pHunter22x shop")]})
    shown = cli("eval", "job.contract", expression, "run").out
    assert ("-p[secret]" in shown, "Hunter22x" in shown) == (True, False)


def test_and_so_is_one_in_a_list_of_words():
    words = cli("eval", "job.contract", '["mysql", "-pOther33y", "shop"]', "run").json()
    assert words == ["mysql", "-p[secret]", "shop"]
