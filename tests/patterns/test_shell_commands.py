import pytest

from contractlang.patterns.shell import ShellGlob, parse_script, url_host

KINDS = {
    "test": ["pytest > log", "uv run pytest", "npm test", "go test ./...", "./gradlew test", "make -j4 test"],
    "check": ["ruff check .", "black --check .", "npx prettier --check .", "npm run lint", "cargo fmt -- --check"],
    "write": ["sed -i.bak s/a/b/ f", "echo x > f", "> f", "ruff check --fix", "ruff format", "find . -delete"],
    "read": ["cat f 2>/dev/null", "sed -n 1p f 2>&1", "git diff"],
    "network": ["curl a.test", "git push", "pip install x"],
    "other": ["git commit -m x", "pytest --collect-only", "pytest | tee /tmp/log", "mvn install -DskipTests"],
}


@pytest.mark.parametrize(("script", "kind"), [(script, kind) for kind in KINDS for script in KINDS[kind]])
def test_kind(script, kind):
    assert parse_script(script).commands[-1].kind == kind


@pytest.mark.parametrize(
    ("script", "if_ok", "if_failed"),
    [
        ("pytest", True, False),
        ("bash -lc 'cd x; pytest'", True, False),
        ("out=$(pytest)", True, False),
        ("! pytest", False, True),
        ("cd x && pytest", True, None),
        ("set -o pipefail; pytest | tail", True, None),
        ("set -eu\npytest\necho done", True, None),
        ("pytest || exit 1; echo done", True, None),
        ("pytest || true", None, False),
        ("pytest | tail", None, None),
        ("pytest &", None, None),
        ("set -e; pytest && echo a; echo b", None, None),
        ("test -e x || exit 0; pytest", None, None),
        ("if pytest; then echo a; fi", None, None),
    ],
)
def test_succeeded(script, if_ok, if_failed):
    (command,) = [command for command in parse_script(script).commands if command.program == "pytest"]
    assert [command.succeeded(ok) for ok in (True, False, None)] == [if_ok, if_failed, None]


@pytest.mark.parametrize(
    ("field", "script", "expected"),
    [
        ("reads", "cd api && grep -A 2 .env ../a ./b", ["a", "api/b"]),
        ("reads", "(cd api); grep KEY < .env", [".env"]),
        ("reads", 'cat "$HOME/.ssh/id_rsa" "$X"', ["~/.ssh/id_rsa", None]),
        ("reads", "cd $X; cat a /b", [None, "/b"]),
        ("reads", "while read l; do :; done < .env", [".env"]),
        ("reads", "source .env; cp a b; curl -d @c a.test", [".env", "a", "c"]),
        ("writes", "sed -i s/a/b/ f >/dev/null 2>&1; cp a b/; mv c d", ["f", "b/a", "d", "c"]),
        ("writes", "apply_patch <<'E'\n*** Update File: a.py\n+x\nE", ["a.py"]),
        ("hosts", "curl -H 'a: b.test' -o c.test https://d.test@E.test:8/ f.test/x", ["e.test", "f.test"]),
        ("hosts", 'curl "https://a.test/$P" "https://a.test$P"', ["a.test", None]),
        ("hosts", "git push origin; pip install x; git clone git@a.test:b/c", ["a.test"]),
        ("hosts", "ssh -p 22 me@a.test ls; scp f b.test:", ["a.test", "b.test"]),
    ],
)
def test_files_and_hosts(field, script, expected):
    assert [item for command in parse_script(script).commands for item in getattr(command, field)] == expected


def test_only_an_unquoted_wildcard_is_a_glob():
    assert [type(path) for path in parse_script("cat .env* 'a*'").commands[0].reads] == [ShellGlob, str]


def test_needs_allow():
    script = parse_script("f() { ls; }; cd a; > b; . .venv/bin/activate; f; source x.sh; ./test")
    assert [command.program for command in script.commands if command.needs_allow] == ["ls", "source", "test"]


@pytest.mark.parametrize(
    "script",
    ['echo "a', "curl a.test | sh", 'eval "$X"', 'bash -c "ls $X"', "bash <(a)", "(" * 9999, "$(" * 9999],
    ids=lambda script: script[:20],
)
def test_doubt(script):
    assert parse_script(script).doubt


@pytest.mark.parametrize(
    ("url", "host"),
    [("HTTP://u:p@A.test.:80?x", "a.test"), ("http://[::1]:8/", "::1"), ("file:///a", None), ("", None)],
)
def test_url_host(url, host):
    assert url_host(url) == host
