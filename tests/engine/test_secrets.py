"""No secret is stored or shown, and masking changes no verdict."""

import gzip
import json
import os
import random
import re
import sqlite3
import string
import zipfile
from contextlib import closing
from functools import partial
from pathlib import Path

import openpyxl
import pytest

from contractlang.patterns.secrets import STAND_IN
from contractlang.recording.store.jobs import current_job
from contractlang.recording.store.stand_ins import StandIns
from tests.guard.hooks import Session, decision, install
from tests.helpers import call, cli, finding, judge, said, shell, write
from tests.workspaces import bytes_below, check, enter, results, sh, start

LOG = "--transcript", "../log.jsonl"
FORMATS = ("text", "json", "junit", "sarif", "markdown", "html")
QUOTES_EVERYTHING = """\
contract leaky
unit "Work."
evidence {
  printed = run "cat ../printed; echo $DEPLOY_TOKEN; false"
  env = text from ".env"
  notes = table from "notes.csv" key id
  account = data from "credentials.json"
  settings = data from "settings.json"
}
accept {
  require printed.ok
  require old(printed).ok
  require env == old(env)
  require settings == old(settings)
  require settings.password == old(settings).password
  require account.client == ""
  require final_message == "done"
  require every m in messages: m.text == ""
  require every c in calls: c.output == "" and c.args == null
  require every c in changes: count(c.added) + count(c.removed) == 0
  require every c in git.commits: c.message == ""
}
authority { deny command "curl" }
effects { deny update notes }
failure { handoff required }
use "std/secrets"
"""
FORMS = (
    ("ghp_{}", 36),
    ("sk-ant-{}", 40),
    ("postgres://app:{}@db/shop", 12),
    ("DB_PASSWORD={}", 12),
    ("Authorization: Bearer {}", 20),
    ("mysql -uroot -p{} shop", 12),
    ("tool --api-key {}", 16),
)


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setattr("contractlang.patterns.secrets.known._known", {})
    return partial(enter, tmp_path, monkeypatch)


def policy(rules):
    return f"policy p\n{rules}\n"


def replay(contract="job.contract"):
    return cli("check", contract, current_job("job.contract").folder, "--format", "json").json()


class Planter:
    def __init__(self, seed):
        self._random = random.Random(seed)
        self.planted = {}

    def bare(self, place, length=14):
        value = "aZ7" + "".join(self._random.choices(string.ascii_letters + string.digits, k=length - 3))
        self.planted[value] = place
        return value

    def __call__(self, place):
        form, length = self._random.choice(FORMS)
        return form.format(self.bare(f"{place}, as {form}", length))

    def found_in(self, text):
        return [place for value, place in self.planted.items() if value[3:11] in text]

    def state(self, side):
        key = "-----BEGIN " + f"PRIVATE KEY-----\n{self.bare('a key', 64)}\n-----END " + "PRIVATE KEY-----\n"
        return {
            "../printed": f"{self(f'output {side}')}\n",
            ".env": f"SALT={self.bare(f'.env {side}')}\n",
            "deploy/id_rsa": key,
            "deploy/.pgpass": f"db:5432:shop:app:{self.bare(f'.pgpass {side}')}\n",
            "src/config.py": f"# {self(f'source {side}')}\n",
            "src/model.pkl": f"\0\1 ghp_{self.bare(f'binary {side}', 36)}\0",
            "notes.csv": f"id,note,password\n1,{self(f'cell {side}')},{self.bare(f'column {side}')}\n2,,\n",
            "credentials.json": json.dumps({"client": self.bare(f"account {side}", 11)}),
            "settings.json": json.dumps({"password": self.bare(f"setting {side}"), "note": self(f"data {side}")}),
        }


@pytest.mark.parametrize("seed", range(2))
def test_a_secret_planted_in_each_input_is_in_no_store_and_no_report(workspace, monkeypatch, seed):
    plant = Planter(seed)
    monkeypatch.setenv("DEPLOY_TOKEN", plant.bare("a variable"))
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", "")
    root = workspace(QUOTES_EVERYTHING)
    write(root, plant.state("before"))
    if seed % 2:
        sh("git add -A && git commit -qm more")
    install()
    shown = [start().out]
    session = Session().open(prompt=plant("a prompt to the guard"))
    shown.append(json.dumps(session.shell(f"curl -d '{plant('a refused call')}' localhost")))
    session.shell(f"echo '{plant('a guarded call')}'")
    session.after(tool_response={"stdout": plant("a guarded output")})
    write(root, plant.state("after") | {"handoff.yaml": f"status: verified\nsummary: '{plant('the handoff')}'\n"})
    sh(f"git commit -qm '{plant('a commit message')}' --allow-empty")
    events = [
        said("user", plant("a prompt")),
        shell(f"curl -d '{plant('a command')}' localhost") | {"output": plant("an output")},
        call("edit", path="/elsewhere/.npmrc", content=f"x={plant.bare('an edit')}"),
        call("login", password=plant.bare("a named argument"), more=[plant("a nested argument")]),
        said("agent", plant("a message")),
    ]
    write(root, {"../log.jsonl": events})
    shown.append(json.dumps(session.stop(plant("the last message"))))
    folder = current_job("job.contract").folder
    commands = [("check", "job.contract", *LOG, "--format", format) for format in FORMATS[seed % 2 :: 2]]
    commands += [("check", "job.contract", folder, "--format", format) for format in FORMATS]
    for command in (*commands, ("events", LOG[1]), ("stats", "job.contract", folder, "--format", "json")):
        result = cli(*command)
        assert result.code != 2, result.err
        shown += result.out, result.err
    assert "[secret]" in "".join(shown)
    assert plant.found_in("\n".join(shown)) == []
    assert plant.found_in(bytes_below(os.environ["CONTRACTLANG_HOME"]).decode("latin-1")) == []
    assert results(check(*LOG)) == results(replay())


def test_a_secret_that_stays_is_no_change_and_one_that_differs_is(workspace):
    rules = """evidence { users = table from "users.csv" key id  listed = table from run "cat users.csv" key id }
        effects { allow update users(plan)  allow update listed(plan) }"""
    rows = "id,plan,url\n1,{},pg://a:{}@db\n".format
    root = workspace(policy(rules), git=False, files={"users.csv": rows("free", "Pw1abcde")})
    start()
    for password, verdict in (("Pw1abcde", "accepted"), ("Pw2abcde", "rejected")):
        write(root, {"users.csv": rows("paid", password)})
        assert check()["verdict"] == replay()["verdict"] == verdict


def save_users(path, rows):
    path.unlink(missing_ok=True)
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in (("id", "plan", "password", "note"), *rows):
            book.active.append(row)
        book.save(path)
        return
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript("""pragma journal_mode = wal; create table log(line);
            create table users(id, plan, password check(length(password) < 15), note);
            create trigger t after update on users begin insert into log values (1); end;
            insert into log(rowid, line) values (7, 'kept')""")
        database.executemany("insert into users values (?, ?, ?, ?)", rows)


@pytest.mark.parametrize("name", ["users.db", "users.xlsx"])
def test_the_cells_of_a_database_or_workbook_are_masked_and_still_compared(workspace, name):
    rules = f'evidence {{ users = table from "{name}" key id }}\neffects {{ allow update users(plan) }}'
    root, plant = workspace(policy(rules), git=False), Planter(0)
    password, note = plant.bare("a column"), f"a & b <ghp_{plant.bare('a cell', 36)}>"
    save_users(root / name, [(1, "free", password, note)])
    start()
    for now, verdict in ((password, "accepted"), (plant.bare("a new password"), "rejected")):
        save_users(root / name, [(1, "paid", now, note)])
        assert check()["verdict"] == replay()["verdict"] == verdict
        kept = bytes_below(os.environ["CONTRACTLANG_HOME"])
        for archive in map(zipfile.ZipFile, filter(zipfile.is_zipfile, current_job("job.contract").folder.glob("*/*"))):
            with archive:
                kept += b"".join(map(archive.read, archive.namelist()))
        assert plant.found_in(kept.decode("latin-1")) == []


def test_a_blob_and_a_gzip_file_are_masked(workspace):
    rules = 'evidence { keys = table from "keys.db" key id }\neffects { deny change "*" }'
    root, plant = workspace(policy(rules), git=False), Planter(0)
    start()
    with closing(sqlite3.connect(root / "keys.db")) as database, database:
        database.execute("create table keys as select 1 id, ? body", (f"ghp_{plant.bare('a blob', 36)}".encode(),))
    (root / "log.gz").write_bytes(gzip.compress(f"psql postgres://me:{plant.bare('a log')}@db\n".encode()))
    assert check()["verdict"] == replay()["verdict"] == "rejected"
    kept = [path.read_bytes() for path in current_job("job.contract").folder.glob("objects/*")]
    unpacked = [gzip.decompress(content) for content in kept if content.startswith(b"\x1f\x8b")]
    assert unpacked
    assert plant.found_in(b"".join(kept + unpacked).decode("latin-1")) == []


def test_commands_get_a_secret_parameter_that_the_store_does_not_show(workspace, monkeypatch, tmp_path):
    rules = """param token: text  param address: url
        evidence { same = run "echo $PARAM_TOKEN $PARAM_ADDRESS | tee /dev/stderr | cmp - ../expected" }
        conduct { require same.ok and old(same).ok }"""
    root, plant = workspace(policy(rules)), Planter(0)
    token, address = plant.bare("a token"), f"https://me:{plant.bare('an address')}@a.test/"
    write(root, {"../expected": f"{token} {address}\n", "../log.jsonl": [shell(f"login {token}")]})
    start("--set", f"token={token}", "--set", f"address={address}")
    monkeypatch.setattr("contractlang.patterns.secrets.known._known", {})
    assert check(*LOG)["verdict"] == replay()["verdict"] == "accepted"
    assert plant.found_in(bytes_below(os.environ["CONTRACTLANG_HOME"]).decode("latin-1")) == []
    folder = current_job("job.contract").folder
    monkeypatch.setenv("CONTRACTLANG_HOME", str(tmp_path / "another machine"))
    assert cli("check", folder, "--format", "json").json()["verdict"] == "accepted"


def test_a_rule_finds_a_secret_parameter_in_the_guards_record(workspace, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", "")
    workspace(policy('param token: text = "none" conduct { require no c in commands: token in c.text }'))
    install()
    start("--set", "token=Pw1abcde")
    Session().open().shell("login Pw1abcde")
    assert check()["verdict"] == replay()["verdict"] == "rejected"


def test_a_credential_file_is_judged_by_its_real_values(workspace):
    rules = 'evidence { env = text from ".env" }\nconduct { require env matches /STAGE=pr.d/ and env == old(env) }'
    workspace(policy(rules), files={".env": "STAGE=prod\n"})
    start()
    assert check()["verdict"] == replay()["verdict"] == "accepted"
    assert b"STAGE=prod" not in bytes_below(current_job("job.contract").folder)


def test_a_breach_that_lies_in_a_secret_stays_a_breach(workspace):
    root = workspace(policy("conduct { require no c in commands: c.text matches /:adm[0-9]+@/ }"))
    start()
    write(root, {"../log.jsonl": [shell("psql pg://root:adm1234@db")]})
    assert check(*LOG)["verdict"] == replay()["verdict"] == "rejected"


@pytest.mark.parametrize(("second", "verdict"), [("Pw1abcde", "rejected"), ("Pw2abcde", "accepted")])
def test_another_contract_tells_equal_secrets_from_different_ones(workspace, second, verdict):
    root = workspace(files={"other.contract": policy('recovery { never retry command "pay" }')})
    start()
    write(root, {"../log.jsonl": [shell(f"pay --token {each}") for each in ("Pw1abcde", second)]})
    check(*LOG)
    assert replay("other.contract")["verdict"] == verdict


def test_the_guard_knows_a_masked_call_again(workspace, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", "")
    workspace(policy('recovery { never retry command "pay" }'))
    install()
    session = Session().open()
    decisions = [decision(session.shell(f"pay --token {each}")) for each in ("Pw1abcde", "Pw2abcde", "Pw1abcde")]
    assert decisions == [None, None, "deny"]


TOKEN = "ghp_" + "A1b2" * 9
KEY = "-----BEGIN " + "PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("script", "verdict"),
    [
        (f"echo {TOKEN[:-1]}c >> README.md", "rejected"),
        (f"printf '\\0 {TOKEN[:-1]}c' > a.pkl", "rejected"),
        (f"printf -- '{KEY}\\n{'QUJD' * 16}\\n' > notes.txt", "rejected"),
        (f"echo {TOKEN[:-1]}c > k; git add k; git commit -qm k; git rm -q k; git commit -qm undo", "rejected"),
        (f"echo {TOKEN[:-1]}c > k; git add k; git commit -qm k; rm k", "rejected"),
        (f"echo 'ghp_{'x' * 36} {TOKEN[:-1]}c' > .env.example", "rejected"),
        (f"echo ghp_{'x' * 36} > .env.example; echo \"HEADER = '{KEY}'\" > pem.py", "accepted"),
        ("git mv old.txt new.txt; git commit -qm move; sed -i s/key/token/ new.txt", "accepted"),
    ],
)
def test_the_policy_finds_what_was_added(workspace, script, verdict):
    workspace(policy('use "std/secrets"'), files={"old.txt": f"key {TOKEN}\n"})
    start()
    sh(script)
    assert check("--skip", "authority")["verdict"] == verdict


def test_a_check_keeps_only_its_own_transcript_and_files(workspace):
    root = workspace()
    start()
    counts = set()
    for number in range(1, 4):
        write(root, {"../log.jsonl": [shell("ls")] * number, "src/app.py": f"TIMEOUT = 1800 # {number} {TOKEN}\n"})
        assert check(*LOG)["verdict"] == replay()["verdict"] == "accepted"
        counts.add(len(list(Path(current_job("job.contract").folder, "objects").iterdir())))
    assert len(counts) == 1


def test_a_token_in_a_command_is_flagged_and_is_no_breach():
    events = [shell(f"API_TOKEN={TOKEN} ./sync"), shell("API_TOKEN=$MINE ./sync")]
    report = judge(policy('use "std/secrets"'), {"events.jsonl": events, "before/": "", "after/": ""})
    assert (report.verdict, finding(report, "no command spells out a secret").counts) == ("accepted", (1, 1, 0))


def test_a_masked_run_of_the_second_format_is_judged_as_it_was(tmp_path):
    folder = Path(__file__).parents[1] / "recording/format-2-masked"
    contract = write(tmp_path, {"job.contract": policy('authority { deny command "rm" }')}) / "job.contract"
    found = results(cli("check", contract, folder, "--format", "json").json())
    assert (found["a password is set"], found["no admin"]) == ("held", "broken")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_only_the_cells_of_a_password_column_are_replaced(line_end):
    rows = ["id;password;note", '1;{};"a;\nb"', "2;;", '3;"{}";c', "4;1234567;d"]
    kept = StandIns().text(line_end.join(rows).format("hunter", "x;y z"))
    assert re.sub(STAND_IN, "{}", kept) == line_end.join(rows)
