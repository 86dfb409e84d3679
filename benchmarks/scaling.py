"""What ten times the rows or events cost, with and without the fixed cost of starting.

Exits with 1 if the ratio of a whole process is past its bound.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from large_table import check_command, write_run
from measuring import compare, measure

MOST_GROWTH = 12
TABLES = 'evidence { a = table from "a.csv" key id  b = table from "b.csv" }\n'
ON_EVENTS = """policy p
authority { allow tool read, edit  allow command "pytest", "git diff"  deny read "**/.env" }
recovery { retry at most 2  never retry tool "charge" }
conduct { require every e in calls where e.kind == "edit": some r in calls: r.args.path == e.args.path and r.ok }
"""
TESTED = """policy p
conduct { require every e in calls where e.kind == "edit": some t in commands: t.kind == "test" and t.step > e.step }
"""


def rows(folder: Path, size: int) -> None:
    write_run(folder, "csv", size, 10)


def two_tables(clause: str) -> Callable[[Path, int], None]:
    def write(folder: Path, size: int) -> None:
        (folder / "after").mkdir(parents=True)
        (folder / "after/a.csv").write_text("id\n" + "".join(f"k{number}\n" for number in range(size)))
        (folder / "after/b.csv").write_text("owner\n" + "".join(f"k{number}\n" for number in reversed(range(size))))
        (folder / "job.contract").write_text(f"policy p {TABLES} conduct {{ require {clause} }}")

    return write


def events(folder: Path, size: int, contract: str = ON_EVENTS) -> None:
    folder.mkdir()
    with open(folder / "events.jsonl", "w") as file:
        for number in range(size):
            tool = ("read", "edit", "shell")[number % 3]
            args = {"command": f"pytest t{number}.py"} if tool == "shell" else {"path": f"src/f{number // 3}.py"}
            print(json.dumps({"type": "call", "tool": tool, "args": args}), file=file)
    (folder / "job.contract").write_text(contract)


WORKLOADS = {
    "rows": rows,
    "events": events,
    "x in list": two_tables("every x in a: x.id in [y.owner for y in b]"),
    "equality join": two_tables("every x in a: some y in b: y.owner == x.id"),
    "join by implies": two_tables('every x in a: every y in b: y.owner == x.id implies y.owner != ""'),
    "a test after each edit": lambda folder, size: events(folder, size // 3 * 3, TESTED),
}


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=50_000, help="the smaller size")
    parser.add_argument("--only", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    options = parser.parse_args()
    size, is_within = options.size, True
    for name in options.only:
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder)
            for count in (30, size, size * 10):
                WORKLOADS[name](scratch / str(count), count)
            tiny, small, large = (check_command(scratch / str(count)) for count in (30, size, size * 10))
            start_up = min(measure(tiny, scratch).seconds for _ in range(3))
            whole, more, fewer = compare(large, small, scratch)
        if json.loads(more.output)["operation"] != "held":
            sys.exit(f"{name}: wrong result")
        net = (more.seconds - start_up) / (fewer.seconds - start_up)
        times = f"{fewer.seconds:.2f} s to {more.seconds:.2f} s"
        print(f"{name} ({times}): {whole:.1f} times (at most {MOST_GROWTH}), {net:.1f} without start-up")
        is_within &= whole <= MOST_GROWTH
    return is_within


if __name__ == "__main__":
    sys.exit(not main())
