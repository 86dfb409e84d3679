import subprocess
import sys

import pytest

from contractlang.evidence.transcripts import make_call

PATCH = "*** Begin Patch\n*** Update File: a.py\n*** Move to: it's.py\n+*** Add File: text\n*** End Patch"


def call(tool, cwd=None, **args):
    return make_call(1, tool, args, root="/app", cwd=cwd)


@pytest.mark.parametrize(
    ("path", "root", "expected"),
    [
        ("/app/src/a.py", "/app/", "src/a.py"),
        ("./src/../a.py", "/app", "a.py"),
        ("/application/a.py", "/app", "/application/a.py"),
        ("src/../../etc/x", "/app", "/etc/x"),
        ("../app/a.py", "/app", "a.py"),
        ("../a.py", None, "../a.py"),
        ("~/.ssh/id", "/app", "~/.ssh/id"),
        ("/private/tmp/w/a.py", "/tmp/w", "a.py"),
        ("/private/tmp/a.py", "/private/tmp", "a.py"),
        ("c:\\App\\src\\a.py", "C:\\app", "src/a.py"),
    ],
)
def test_paths_start_at_the_root(path, root, expected):
    given = {"file_path": path}
    edit = make_call(1, "Write", given, root=root)
    assert (edit.paths, edit.args, given) == ([expected], {"file_path": path, "path": expected}, {"file_path": path})


@pytest.mark.parametrize(
    ("tool", "args", "kind"),
    [
        ("str_replace_editor", {"command": "view"}, "read"),
        ("str_replace_editor", {"command": "create"}, "edit"),
        ("replace", {"file_path": "a"}, "edit"),
        ("replace", {"order": 1}, "other"),
        ("wait_agent", {}, "plan"),
        ("mcp__db__read", {}, "other"),
    ],
)
def test_kinds(tool, args, kind):
    assert call(tool, **args).kind == kind


@pytest.mark.parametrize(
    ("tool", "args", "script"),
    [
        ("shell", {"command": ["bash", "-lc", "a && b"]}, "a && b"),
        ("shell", {"command": ["echo", "a; rm b"]}, "echo 'a; rm b'"),
        ("exec_command", {"cmd": "ls"}, "ls"),
        ("BashOutput", {"bash_id": "1"}, ""),
        ("write_stdin", {"chars": "\x03"}, ""),
        ("write_stdin", {"chars": "rm x\n"}, None),
        ("exec", {"input": "await tools.x()"}, None),
        ("shell", {"command": 5}, None),
    ],
)
def test_scripts(tool, args, script):
    assert call(tool, **args).args.get("command") == script


def test_patches_name_their_files():
    assert call("apply_patch", input=PATCH).paths == call("apply_patch", command=PATCH).paths == ["a.py", "it's.py"]
    assert call("shell", command=["apply_patch", PATCH], workdir="/app/x").paths == ["x/a.py", "x/it's.py"]
    assert call("shell", command=f"cd y && applypatch <<'E'\n{PATCH}\nE").paths == ["y/a.py", "y/it's.py"]
    assert call("shell", command=f"cat <<'E'\n{PATCH}\nE").paths == []


def test_folders():
    assert [call("Bash", cwd, command="ls").cwd for cwd in ("/app", "/app/x", "/etc")] == [None, "x", "/etc"]


def test_urls_in_a_prompt():
    args = call("web_fetch", prompt="Compare https://a.example/x, and http://b.example.").args
    assert (args["url"], args["urls"]) == ("https://a.example/x", ["https://a.example/x", "http://b.example"])


def test_the_guard_pays_for_no_decoder():
    code = "import sys, contractlang.evidence.transcripts; sys.exit('msgspec' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
