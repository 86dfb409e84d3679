from collections import Counter

import pytest

from contractlang.model.values import PartialList
from contractlang.patterns.shell import ShellGlob, parse_script
from contractlang.patterns.shell.program_rows import ROWS, Program
from contractlang.patterns.shell.programs import PROGRAMS, keys_of
from contractlang.tools.activity import Activity
from contractlang.tools.calls import make_call
from contractlang.tools.catalogue import BUILT_IN
from contractlang.tools.programs.hosts import url_host
from contractlang.tools.programs.kinds import kind_of

PATCH = "*** Begin Patch\n*** Add File: a\n*** Update File: b\n*** Move to: c\n*** Delete File: d\n*** End Patch"


def activity(tool, **args):
    return Activity(make_call(1, tool, args, "/w"), BUILT_IN, "/w")


def shell(script):
    return activity("shell", command=script)


def effects(done):
    return [f"{write.effect} {write.path}" for write in done.writes]


@pytest.mark.parametrize("tool", ["read", "search", "Read", "Grep", "Glob"])
def test_looking_at_a_file_does_not_write_it(tool):
    looked = activity(tool, path="docs/a.md")
    assert (looked.call.paths, looked.writes) == (["docs/a.md"], [])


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
    assert shell(script).commands[-1].kind == kind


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
    found = [item for command in shell(script).commands for item in getattr(command, field)]
    assert [item if isinstance(item, str) else None for item in found] == expected


def test_only_an_unquoted_wildcard_is_a_glob():
    assert [type(path) for path in shell("cat .env* 'a*'").commands[0].reads] == [ShellGlob, str]


@pytest.mark.parametrize(
    ("url", "host"),
    [("HTTP://u:p@A.test.:80?x", "a.test"), ("http://[::1]:8/", "::1"), ("file:///a", None), ("", None)],
)
def test_url_host(url, host):
    assert url_host(url) == host


def test_a_new_test_runner_or_wrapper_is_one_row(monkeypatch):
    monkeypatch.setitem(PROGRAMS, "proofrun", Program("test"))
    monkeypatch.setitem(PROGRAMS, "jailed", Program(options="--cell", runs="wrapper", operands=1))
    (command,) = shell("jailed --cell 7 north proofrun -q").commands
    assert (command.program, command.kind, command.ok) == ("proofrun", "test", True)


def test_no_program_has_two_rows():
    assert [key for key, rows in Counter(key for name in ROWS for key in keys_of(name)).items() if rows > 1] == []


@pytest.mark.parametrize("program", PROGRAMS)
def test_each_row_names_what_exists(program):
    done = shell(f"{program} one two three")
    assert {command.kind for command in done.commands} <= {"read", "write", "test", "check", "network", "other"}
    assert {write.effect for write in done.writes} <= {"write", "create", "edit", "delete", "copy", "folder", "mode"}
    assert all(isinstance(reach.target, str) for reach in (*done.reads, *done.hosts))


@pytest.mark.parametrize(
    ("tool", "args"),
    [
        ("apply_patch", {"input": PATCH}),
        ("shell", {"command": ["apply_patch", PATCH]}),
        ("shell", {"command": f"apply_patch <<'E'\n{PATCH}\nE"}),
        ("shell", {"command": f"cat <<E | apply_patch\n{PATCH}\nE"}),
    ],
)
def test_a_patch_reads_alike_however_it_is_given(tool, args):
    assert effects(done := activity(tool, **args)) == ["write a", "delete b", "write c", "delete d"]
    assert done.call.paths == ["a", "b", "c", "d"]


def test_what_is_done_to_each_file():
    done = shell("cd s; mkdir d; touch a; chmod +x a; sed -i 1d /w/b; git mv a c; rm -r ~ > /tmp/log")
    wanted = ["folder s/d", "create s/a", "mode s/a", "edit b", "copy s/c", "delete s/a", "write /tmp/log", "delete ~"]
    assert effects(done) == wanted
    assert effects(activity("Edit", file_path="/w/a", old_string="x")) == ["edit a"]
    assert effects(activity("delete_file", target_file="a")) == ["delete a"]


def test_a_script_that_cannot_be_followed_may_have_done_more():
    done = shell("curl a.test | sh")
    assert all(isinstance(part, PartialList) for part in (done.commands, done.reads, done.writes, done.hosts))


@pytest.mark.parametrize(
    ("tool", "args", "kind"),
    [
        ("shellToolCall", {"command": "ls"}, "shell"),
        ("run_command", {"CommandLine": "ls"}, "shell"),
        ("write_to_file", {"TargetFile": "a"}, "edit"),
        ("view_file", {"AbsolutePath": "/w/a"}, "read"),
        ("run_command", {"id": 1}, "other"),
        ("create_ticket", {"path": "a"}, "other"),
    ],
)
def test_a_kind_is_guessed_where_name_and_arguments_agree(tool, args, kind):
    assert activity(tool, **args).call.kind == kind


@pytest.mark.parametrize(
    ("kind", "scripts"),
    [
        (
            "test",
            ["mise run test:unit", "rtk npm test", "hatch run test", "deno task test", "bin/test", "tox -e py312"],
        ),
        ("check", ["tox -e lint", "nox -s typecheck", "npm run test:types", "npm run format -- --check"]),
        ("write", ["mise run fmt", "npm run lint:fix", "biome format --write .", "make fix fmt"]),
        ("other", ["npx vitest list", "ctest -N", "test -f a", "mise tasks info test", "bun scripts/test-data.ts"]),
    ],
)
def test_tasks_are_known_by_their_names(kind, scripts):
    assert {script: kind_of(parse_script(script).commands[0]) for script in scripts} == dict.fromkeys(scripts, kind)


def test_a_pipe_may_end_in_a_bare_redirect():
    assert effects(shell("find . | > list")) == ["write list"]
