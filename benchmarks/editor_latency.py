"""How long the language server takes to answer while someone types, measured over the protocol, on Linux.

    python benchmarks/editor_latency.py

A clause is typed into the middle of a checked contract, one character an edit, so most edits do not parse.
Completion is asked for together with its edit, and so includes the analysis. Exits with 1 if a target is missed.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

SIZES = (200, 2000)
DIAGNOSTICS_MS, COMPLETION_MS, GROWTH = 50, 30, 12
TYPED = 'require "none failed": no t in suite.cases where t.name in passing_0: t.status == "failed"'
CURSOR = "‸"
# What grows with the contract, by where it stands. The lines are like those of the examples.
TOP = """\
# The trials of region {n}.
param cutoff_{n}: date = "2026-12-01"

shape Finding{n} {{
  queue: text
  quote: text 10..
  confidence: "low" | "medium" | "high"
}}

let expired_{n} = [c for c in old(customers_{n}) where date(c.trial_end) < cutoff_{n}]
let passing_{n} = [t.id for t in suite.cases where t.status == "passed"]

"""
SECTIONS = {
    "evidence": """\
  customers_{n} = table from "shop.db" query "select * from customers" key id
  findings_{n} = data from "findings.json" as [Finding{n}] 1..
""",
    "outcome": '  require "the database changed {n}": count(diff(customers_{n}).updated) > 0\n',
    "accept": """\
  require "every expired trial is on the free plan {n}":
    every c in expired_{n}: customers_{n}[c.id].plan == "free"
  require "no passing test was lost {n}":
    every t in old(suite).cases where t.status == "passed": t.id in passing_{n}

""",
    "authority": '  allow tool read, search, "update_{n}"\n  deny command "deploy{n} --now"\n',
    "effects": '  allow change "src/part{n}/**"\n  allow update customers_{n}(plan) where row in expired_{n}\n',
    "uncertainty": '  disclose "weak {n}": [f.queue for f in findings_{n} where f.confidence == "low"]\n',
}


class Figures(NamedTuple):
    """In milliseconds, at the 95th percentile."""

    diagnostics: float
    diagnostics_cpu: float
    completion: float
    completion_cpu: float


def contract(lines: int) -> str:
    for parts in range(1, lines):
        text = 'contract big\n\nuse "std/git-safety"\nuse "std/no-stubs"\n\nunit "Expire the trials."\n\n'
        text += "".join(TOP.format(n=n) for n in range(parts))
        for section, entries in SECTIONS.items():
            body = [entries.format(n=n) for n in range(parts)]
            if section == "evidence":
                body.append('  suite = tests from run "pytest -q --junitxml=$REPORT"\n')
            if section == "accept":
                body.insert(parts // 2, f"  {CURSOR}\n")
            text += f"{section} {{\n{''.join(body)}}}\n\n"
        if text.count("\n") >= lines:
            break
    return text


class Client:
    def __init__(self, environment: dict[str, str]) -> None:
        command = [sys.executable, "-m", "contractlang", "lsp"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
        self._requests = 0

    @contextmanager
    def timed(self, times: list[tuple[float, float]]) -> Iterator[None]:
        """The wait, and the server's CPU time, which a busy machine does not stretch."""
        server_clock = ~self.process.pid << 3 | 2  # What `clock_getcpuclockid` gives on Linux.
        wall, cpu = time.perf_counter(), time.clock_gettime(server_clock)
        yield
        times.append((time.perf_counter() - wall, time.clock_gettime(server_clock) - cpu))

    def notify(self, method: str, params: Any, **more: Any) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def ask(self, method: str, params: Any) -> Any:
        self._requests += 1
        self.notify(method, params, id=self._requests)
        return self.wait(lambda message: message.get("id") == self._requests)["result"]

    def wait(self, is_it: Callable[[dict[str, Any]], bool]) -> dict[str, Any]:
        while True:
            headers = dict(line.strip().split(b": ") for line in iter(self.process.stdout.readline, b"\r\n"))
            message = json.loads(self.process.stdout.read(int(headers[b"Content-Length"])))
            if is_it(message):
                return message


def measure(folder: Path, lines: int) -> Figures:
    path, text = folder / f"{lines}.contract", contract(lines)
    path.write_text(text.replace(CURSOR, ""), encoding="utf-8")
    environment = {**os.environ, "CONTRACTLANG_HOME": str(folder / "home")}
    (folder / "events.jsonl").write_text('{"type": "call", "tool": "shell", "args": {"command": "ls"}}\n')
    check = [sys.executable, "-m", "contractlang", "check", path, folder / "events.jsonl"]
    assert subprocess.run(check, env=environment, stdout=subprocess.DEVNULL).returncode == 1

    client, uri, version = Client(environment), path.as_uri(), 0
    client.ask("initialize", {"capabilities": {}, "processId": None, "rootUri": folder.as_uri()})
    document = {"uri": uri, "languageId": "contractlang", "version": version, "text": text.replace(CURSOR, "")}
    client.notify("textDocument/didOpen", {"textDocument": document})
    client.wait(lambda message: message.get("params", {}).get("version") == 0)
    line = text[: text.index(CURSOR)].count("\n")

    def edit(typed: str) -> None:
        nonlocal version
        version += 1
        document, changes = {"uri": uri, "version": version}, [{"text": text.replace(CURSOR, typed)}]
        client.notify("textDocument/didChange", {"textDocument": document, "contentChanges": changes})

    diagnostics, completions, offered = [], [], set()
    prefixes = [TYPED[:length] for length in range(1, len(TYPED) + 1)]
    for typed in prefixes:
        with client.timed(diagnostics):
            edit(typed)
            client.wait(lambda message: message.get("params", {}).get("version") == version)
    for typed in prefixes:
        place = {"textDocument": {"uri": uri}, "position": {"line": line, "character": 2 + len(typed)}}
        with client.timed(completions):
            edit(typed)
            offered.update(item["label"] for item in client.ask("textDocument/completion", place)["items"])
        client.ask("textDocument/hover", place)  # Lets the server finish, as the pause between two keys does.
    assert {"require", "suite", "cases", "status", "failed"} <= offered
    client.ask("shutdown", None)
    client.notify("exit", None)
    client.process.communicate()
    columns = (*zip(*diagnostics, strict=True), *zip(*completions, strict=True))
    return Figures(*(1000 * statistics.quantiles(times, n=20)[-1] for times in columns))


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        small, large = (measure(Path(folder), lines) for lines in SIZES)
    growth = Figures(*(big / little for big, little in zip(large, small, strict=True)))
    print(f"{'':12}{'diagnostics':>14}{'their CPU':>14}{'completion':>14}{'its CPU':>14}")
    for lines, figures in zip(SIZES, (small, large), strict=True):
        print(f"{f'{contract(lines).count(chr(10))} lines':12}" + "".join(f"{figure:11.1f} ms" for figure in figures))
    print(f"{'growth':12}" + "".join(f"{figure:12.1f} ×" for figure in growth))
    return int(small.diagnostics > DIAGNOSTICS_MS or small.completion > COMPLETION_MS or max(growth) > GROWTH)


if __name__ == "__main__":
    sys.exit(main())
