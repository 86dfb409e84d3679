"""Following a page of the manual as its reader would."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.helpers import ROOT, write

GIT_SETTINGS = {".gitconfig": "[user]\nname = t\nemail = t@example.com\n"}


def page_blocks(name):
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs" / name).read_text(), re.MULTILINE | re.DOTALL)


def named_files(blocks):
    """The blocks that open with their file's name."""
    return {text.split()[1]: text for _, text in blocks if text.startswith("# ")}


def bash(script, environment=None):
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    done = subprocess.run(command, env=os.environ | (environment or {}), **streams)
    return done.returncode, done.stdout


def follow(blocks, folder, monkeypatch):
    """Saves each named file and runs each script. A `text` block is an excerpt of what the last script printed."""
    write(Path.home(), GIT_SETTINGS)
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    output = ""
    for language, text in blocks:
        if language == "sh":
            output = run_script(text, folder)
        elif language == "text":
            assert has_excerpt(output, text), output
        else:
            write(Path.cwd(), named_files([(language, text)]))


def run_script(script, folder):
    """Only the last command may fail, and only as its comment says."""
    code, output = bash(f'trap \'pwd > "{folder}/cwd"; echo "$BASH_COMMAND" > "{folder}/last"\' EXIT\n{script}')
    last, _, expected = script.splitlines()[-1].partition("  # exit ")
    assert code == int(expected or 0), f"{script}\n{output}"
    assert not code or (folder / "last").read_text().strip() == last
    os.chdir((folder / "cwd").read_text().strip())
    return output


def has_excerpt(output, excerpt):
    """`…` stands for what is left out, and spacing is free."""
    parts = (r"\s+".join(map(re.escape, part.split())) for part in excerpt.split("…"))
    return re.search(".*".join(parts), output, re.DOTALL)
