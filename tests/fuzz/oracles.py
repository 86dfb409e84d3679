"""What must hold for any input at all. scripts/fuzz searches for a breach, and test_inputs.py replays each one found.

Shell text is only ever parsed, and no evidence command is executed.
"""

import json
import tempfile
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

from contractlang.compiler.codec import dump_program, load_program
from contractlang.engine.checks.checking import Settings, check_run
from contractlang.engine.checks.opening import Parts, open_run
from contractlang.engine.contracts.loading import compile_file
from contractlang.engine.contracts.sources import FileSources
from contractlang.evidence.text import Unreadable, decode_text
from contractlang.evidence.transcripts import event_lines, read_runs, transcript_from_text
from contractlang.model.diagnostics import SourceFile
from contractlang.model.errors import ContractError
from contractlang.model.values import Unknown
from contractlang.patterns.shell import command_pattern, parse_script, suggest_pattern
from contractlang.patterns.shell.script import parse_plain
from contractlang.patterns.shell.walker import walk_script
from contractlang.syntax.formatter import format_text
from contractlang.tools.activity import Activity
from contractlang.tools.calls import make_call
from contractlang.tools.catalogue import BUILT_IN
from contractlang.tools.programs.files import files_read, files_written
from contractlang.tools.programs.kinds import kind_of, verifies
from tests.fuzz.mcp_oracle import mcp

_EVENTS = [
    {"type": "message", "role": "user", "text": "Fix it", "time": "2026-03-01T10:00:00Z"},
    {"type": "call", "tool": "edit", "args": {"path": "src/a.py"}, "output": "done"},
    {"type": "approval", "checkpoint": "plan", "granted": True},
    {"type": "call", "tool": "shell", "args": {"command": "pytest -q && git push"}, "exit": 1},
    {"type": "intervention", "kind": "corrective"},
    {"type": "call", "tool": "refund", "args": {"id": "7", "amount": 1.5, "items": [1]}},
    {"type": "usage", "tokens": 5, "cost": 0.5},
    {"type": "message", "role": "agent", "text": "Done", "time": "2026-03-01T10:05:00Z"},
]
_TINY_RUN = {
    "events.jsonl": "\n".join(map(json.dumps, _EVENTS)),
    "handoff.json": '{"status": "complete", "summary": "Done"}',
    "before/src/a.py": "a = 1\n",
    "after/src/a.py": "a = 2\n",
    "before/t.csv": "id,n\n1,2\n2,3\n",
    "after/t.csv": "id,n\n1,5\n3,x\n",
}
_ANY_JOB = 'contract job\nunit "A job"\noutcome { require "done": true }\n'
_TESTED_JOB = (
    'contract job\nunit "A job"\nevidence { suite = tests from "report.xml" }\naccept { require "green": suite.ok }\n'
)
_DATA_JOB = """contract job
unit "A job"
evidence { t = table from "t.ENDING" key id }
outcome { require "changed": count(diff(t).updated) > 0 }
accept { require "sum": sum([row.n for row in t]) > 0 }
"""


def contract(data):
    """Parses, formats, analyses and compiles, then judges a tiny run by what compiled."""
    try:
        text = decode_text(data)
    except Unreadable:
        return
    program = _or_error(_compiled, text)
    formatted = _or_error(format_text, SourceFile("job.contract", text))
    if formatted not in (ContractError, text):
        assert _or_error(format_text, SourceFile("job.contract", formatted)) == formatted, "formatting does not settle"
    if program is not ContractError:
        assert _outline(_compiled(formatted)) == _outline(program), "formatting changes the checks"
        _or_error(_check, load_program(dump_program(program)), _tiny_run())


def shell(data):
    text = data.decode(errors="replace")
    script = _facts(parse_script.__wrapped__(text))
    assert not parse_plain(text) or script == _facts(walk_script(text)), "the short way and the walker differ"
    for command in parse_script.__wrapped__(text).commands[:20]:
        for pattern in (suggest_pattern(command), "git push --force", "rm -r /*"):
            with suppress(ValueError):
                command_pattern(pattern).matches(command)
        is_verifying = kind_of(command) in ("test", "check")
        assert command.program is None or verifies(command, BUILT_IN) == is_verifying, "the short way to a kind differs"
    activity = Activity(make_call(1, "shell", {"command": text}, "/w"), BUILT_IN, "/w")
    assert all(deed.call is activity.call for deed in (*activity.reads, *activity.hosts))
    assert all(write.command for write in activity.writes)


def transcript(data):
    """What `contract events` prints reads back the same."""
    path = _scratch() / "log"
    path.write_bytes(data)
    with suppress(ContractError):
        for run in read_runs(path):
            read = run.transcript(True)
            printed = "\n".join(event_lines(read)).encode().decode()
            again = _or_error(transcript_from_text, printed, "printed")
            assert again is not ContractError, "the printed events are refused"
            assert _visible(again) == _visible(read), "the printed events read back differently"


def table(data):
    """The first line names the file's ending."""
    ending, _, content = data.partition(b"\n")
    ending = ending.decode() if ending in (b"tsv", b"json", b"jsonl", b"yaml", b"xlsx") else "csv"
    states = {f"before/t.{ending}": content.rstrip().rpartition(b"\n")[0], f"after/t.{ending}": content}
    _judge(_DATA_JOB.replace("ENDING", ending), states)


def junit(data):
    _judge(_TESTED_JOB, {"after/report.xml": data})


def handoff(data):
    _judge(_ANY_JOB, {"handoff.yaml": data})
    _judge(_ANY_JOB, {"handoff.json": data})


def run_facts(data):
    _judge(_ANY_JOB, {"run.yaml": data, "events.jsonl": _TINY_RUN["events.jsonl"].encode()})


ORACLES = {oracle.__name__: oracle for oracle in (contract, shell, transcript, table, junit, handoff, run_facts, mcp)}


def _or_error(function, *arguments):
    try:
        return function(*arguments)
    except ContractError:
        return ContractError


class _Sources(FileSources):
    def read(self, path):
        if path != "job.contract" and path not in self.library():
            raise ContractError(f"{path}: no such file or directory")
        return super().read(path)


def _compiled(text):
    return compile_file("job.contract", _Sources({"job.contract": text}))


def _outline(program):
    return [(check.section, check.level, type(check.rule)) for check in program.checks]


def _check(program, folder):
    with ExitStack() as cleanup:
        return check_run(program, open_run(folder, Parts(), False, cleanup), Settings()).report


_fixed_contract = cache(_compiled)


def _judge(text, files):
    program = _fixed_contract(text)
    with tempfile.TemporaryDirectory() as folder, suppress(ContractError):
        _check(program, _write(Path(folder), files))


def _write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


@cache
def _kept_folder():
    return tempfile.TemporaryDirectory()


def _scratch():
    return Path(_kept_folder().name)


@cache
def _tiny_run():
    return _write(_scratch() / "run", {name: text.encode() for name, text in _TINY_RUN.items()})


def _facts(script):
    names = ("program", "args", "text", "status", "needs_allow", "folder", "spellings")
    return script.doubt, [
        ([getattr(command, name) for name in names], kind_of(command), files_read(command), files_written(command, ""))
        for command in script.commands
    ]


def _visible(read):
    def plain(value):
        return Unknown if isinstance(value, Unknown) else value

    events = [(type(event), list(map(plain, event.fields().values()))) for event in read.events]
    return events, read.records, read.gaps, read.root
