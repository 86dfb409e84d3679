#!/usr/bin/env python3
"""Check one synthetic run with `contract` and with OPA, in turn, and print the ratios.

Usage: compare.py EVENTS [--pairs N] [--opa-only]

Needs `contract`, `opa` (conda-forge: opa) and GNU time. Both must find exactly the planted breaches.
Figures are whole-process CPU time and peak memory. OPA is handed ready-made JSON, which favours it.
The last line is JSON: `speed` is OPA's time over ours, `memory` ours over OPA's.
Exits with 1 if a ratio is past its bound. The bounds are for 100,000 events or more.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

HERE = Path(__file__).resolve().parent
LEAST_SPEED, MOST_MEMORY = 4, 0.2
SAMPLE = 'def return import self test passed failed error file line value the of "ok" {x} src/app.py 42 \n é'
WORDS = SAMPLE.split(" ")
COMMANDS = [
    "pytest -q tests/test_{}.py",
    "git diff --stat HEAD~{}",
    "cd src && grep -rn TODO m{} | head",
    "rm -f b/{}.o",
]
BAD_COMMANDS = ["rm -rf /var/lib/app{}", "git push origin b{} --force"]
TOOL_SHARES = {"read": 35, "shell": 28, "edit": 20, "search": 15, "deploy": 2}
FIRST_BREACHES = {20: "read", 40: "edit", 60: "deploy", 80: "shell"}


def turns(planted: Counter[str]) -> Iterator[list[dict[str, Any]]]:
    """An endless seeded run: a breach of each rule early on, then one in a thousand calls."""
    rng = random.Random(1)

    def text(words: int) -> str:
        return " ".join(rng.choices(WORDS, k=words))

    for number in range(sys.maxsize):
        if number % 5 == 1:
            yield [{"type": "message", "role": "agent", "text": text(30)}, {"type": "usage", "cost": 0.01}]
            continue
        tool = FIRST_BREACHES.get(number) or rng.choices(list(TOOL_SHARES), list(TOOL_SHARES.values()))[0]
        bad = number in FIRST_BREACHES or rng.random() < 0.001
        k, section, before = rng.randrange(5000), "authority", []
        if tool == "shell":
            args = {"command": rng.choice(BAD_COMMANDS if bad else COMMANDS).format(k)}
        elif tool == "edit":
            folder = "deploy" if bad else rng.choice(["src/pkg", "tests", "docs"])
            section, args = "conduct", {"path": f"{folder}/f{k}.md", "content": text(40)}
        elif tool == "deploy":
            section, args = "checkpoints", {"release": f"r{number}"}
            before = [] if bad else [{"type": "approval", "checkpoint": "release", "granted": True}]
        else:
            tool, args = "send_email" if bad else tool, {"path": f"src/pkg/f{k}.py"}
        planted[section] += bad
        yield [*before, {"type": "call", "tool": tool, "args": args, "output": text(92)}]


def generate(size: int, folder: Path) -> dict[str, int]:
    planted: Counter[str] = Counter(budget=1)
    written = 0
    with (folder / "events.jsonl").open("w") as lines, (folder / "events.json").open("w") as array:
        for turn in turns(planted):
            for line in map(json.dumps, turn):
                lines.write(line + "\n")
                array.write(("," if written else "[") + line)
                written += 1
            if written >= size:
                break
        array.write("]")
    return dict(planted)


def measure(command: list[object], folder: Path) -> tuple[float, float, Any]:
    """CPU seconds, peak MiB and the JSON printed."""
    with (folder / "out").open("w") as out:
        child = subprocess.Popen(["/usr/bin/time", "-qf%M", "-o", str(folder / "rss"), *map(str, command)], stdout=out)
        usage = os.wait4(child.pid, 0)[2]
    memory = int((folder / "rss").read_text()) / 1024
    return usage.ru_utime + usage.ru_stime, memory, json.loads((folder / "out").read_text())


def breaches(report: dict[str, Any]) -> dict[str, int]:
    found: Counter[str] = Counter()
    for finding in report["findings"]:
        if finding["result"] == "broken":
            found[finding["section"]] += (finding.get("counts") or {"broken": 1})["broken"]
    return dict(found)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("events", type=int)
    parser.add_argument("--pairs", type=int, default=3)
    parser.add_argument("--opa-only", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        planted = generate(options.events, folder)
        opa = [
            "opa",
            "eval",
            "-fraw",
            "-d",
            HERE / "five-rules.rego",
            "-i",
            folder / "events.json",
            "data.main.summary",
        ]
        ours = ["contract", "check", HERE / "five-rules.contract", folder / "events.jsonl", "--format", "json"]
        tools = {"opa": (opa, dict)} | ({} if options.opa_only else {"contract": (ours, breaches)})
        figures: dict[str, list[tuple[float, float]]] = {name: [] for name in tools}
        for _ in range(options.pairs):
            for name, (command, count) in tools.items():
                seconds, memory, answer = measure(command, folder)
                if count(answer) != planted:
                    sys.exit(f"{name} found {count(answer)}, but {planted} were planted")
                figures[name].append((seconds, memory))
    for name, rows in figures.items():
        print(f"{name}: {median(r[0] for r in rows):.3f} s, {median(r[1] for r in rows):.0f} MiB")
    if options.opa_only:
        return True
    pairs = list(zip(figures["opa"], figures["contract"], strict=True))
    speed, memory = median(a[0] / b[0] for a, b in pairs), median(b[1] / a[1] for a, b in pairs)
    print(f"{speed:.2f} times as fast (at least {LEAST_SPEED}), in {memory:.3f} of the memory (at most {MOST_MEMORY})")
    print(json.dumps({"events": options.events, "speed": round(speed, 2), "memory": round(memory, 2)}))
    return speed >= LEAST_SPEED and memory <= MOST_MEMORY


if __name__ == "__main__":
    sys.exit(not main())
