"""What tests of many parts share: writing files, running the command line, and judging a small run."""

import io
import json
import os
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

import contractlang
from contractlang.cli.app import run

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"


class Result(NamedTuple):
    code: int
    out: str
    err: str

    def json(self):
        return json.loads(self.out)


def cli(*arguments):
    out, err, code = io.StringIO(), io.StringIO(), 0
    with redirect_stdout(out), redirect_stderr(err):
        try:
            run([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code or 0
    return Result(code, out.getvalue(), err.getvalue())


def write(folder, files):
    """A list becomes JSON Lines, and a name that ends in `/` a folder."""
    for name, content in files.items():
        path = Path(folder, name)
        (path if name.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
        if isinstance(content, list):
            content = "".join(json.dumps(line) + "\n" for line in content)
        if not name.endswith("/"):
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(folder)


def rewrite_in_disguise(path, text):
    """Keeps the file's mtime. A text of the same length keeps its size too."""
    was = path.stat()
    time.sleep(0.03)  # A tick of the file system's clock.
    path.write_text(text)
    os.utime(path, ns=(was.st_atime_ns, was.st_mtime_ns))


def judge(contract, files, **options):
    """The report of a contract's text on a run folder that holds these files."""
    with tempfile.TemporaryDirectory() as folder:
        write(folder, {"job.contract": dedent(contract)})
        return contractlang.load(Path(folder, "job.contract")).check(write(Path(folder, "run"), files), **options)


def finding(report, label):
    [found] = [each for each in report.findings if each.label == label]
    return found


def call(tool, status="ok", **args):
    return {"type": "call", "tool": tool, "args": args, "status": status}


def shell(command, exit=0):
    return {"type": "call", "tool": "shell", "args": {"command": command}, "exit": exit}


def said(role, text):
    return {"type": "message", "role": role, "text": text}
