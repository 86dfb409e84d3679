import pytest

from contractlang.recording.store.jobs import current_job
from contractlang.recording.workspace.registries import HostLookups
from tests.guard.hooks import Session, install
from tests.helpers import cli, shell, write
from tests.workspaces import TIMEOUT, bytes_below, check, enter, sh, start

RULE = 'authority { allow host "a.test", "pypi.org" }\n'
REMOTES = "git remote add origin https://me:hunter2pw@a.test/x; git remote add fork git@b.test:x; git init -q inner"


def test_a_check_looks_up_remotes_and_registries_and_its_record_keeps_them(tmp_path, monkeypatch):
    manifest = '{"devDependencies": {"listed": "1"}, "scripts": {"serve": "npx serve"}}'
    packages = {"node_modules/.bin/own": "", "package.json": manifest}
    enter(tmp_path, monkeypatch, TIMEOUT + RULE, {"web/.npmrc": "registry=https://a.test/npm\n", **packages})
    sh(REMOTES)
    start()
    wanted = {
        "git push origin main; uv pip install x; cd web && npm ci; git pull ../other": "held",
        "git push fork": "broken",
        "npm install x": "broken",
        "docker pull b.test/x": "broken",
        "git push": "unknown",
        "git push gone": "unknown",
        "git -C inner push origin": "unknown",
        "git remote set-url origin git@c.test:x; git push origin": "unknown",
        "PIP_INDEX_URL=https://c.test pip install x": "unknown",
        "uvx ruff; pipx run black; npx own; npx listed; npx jest; npx --no-install x; cd web && npx x": "held",
        "npx cowsay": "broken",
        "npx serve": "broken",
        "npx jest@29": "broken",
        "npx -p cowsay own": "broken",
        "pnpm dlx own": "broken",
        "uvx --from git+https://b.test/x x": "broken",
        "npx --registry https://a.test x": "held",
        "pipx run --index-url https://b.test x": "broken",
        "git fetch origin": "held",
    }
    for script, result in wanted.items():
        write(tmp_path, {"log.jsonl": [shell(script)]})
        assert check("--transcript", "../log.jsonl")["operation"] == result, script
    sh("git remote remove origin")
    folder = current_job("job.contract").folder
    assert cli("check", "job.contract", str(folder), "--format", "json").json()["operation"] == "held"
    assert b"hunter2pw" not in bytes_below(folder)


def test_so_does_the_guard(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", "")
    enter(tmp_path, monkeypatch, TIMEOUT + RULE)
    sh(REMOTES)
    install()
    session = Session().open()
    assert [session.ran(script) for script in ("git push origin", "pip install x", "git push fork")] == [
        None,
        None,
        "deny",
    ]


@pytest.mark.parametrize(
    ("source", "file", "text", "hosts"),
    [
        ("npm", ".npmrc", "@us:registry=https://a.test/\n# registry=https://b.test", ["a.test", "registry.npmjs.org"]),
        ("npm", ".npmrc", "\ufeffregistry = https://a.test/\r\n", ["a.test"]),
        ("yarn", ".yarnrc.yml", 'npmRegistryServer: "https://a.test"', ["a.test"]),
        (
            "uv",
            "pyproject.toml",
            '[[tool.uv.index]]\nname = "a"\nurl = "https://a.test/simple"',
            ["a.test", "pypi.org"],
        ),
        ("uv", "pyproject.toml", '[project.urls]\nurl = "https://a.test"', ["pypi.org"]),
        ("pip", "requirements.txt", "--extra-index-url https://a.test/s", ["a.test", "pypi.org"]),
        ("bundle", "Gemfile", "source 'https://a.test'", ["a.test"]),
        ("apt", "x", "", None),
    ],
)
def test_a_registry_by_the_projects_settings(tmp_path, source, file, text, hosts):
    write(tmp_path, {file: text})
    assert HostLookups(tmp_path).hosts(source, ".") == hosts
