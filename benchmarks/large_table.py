"""The records example's rules on a large table, against a plain dictionary diff of the same files."""

import argparse
import csv
import json
import sqlite3
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from measuring import CONTRACT, compare

RULES = """
contract expire_trials
unit "Move every customer whose trial ended before the cutoff to the free plan."
param cutoff: date = "2026-12-01"
let expired = [c for c in old(customers) where c.plan == "trial" and date(c.trial_end) < cutoff]
evidence { customers = table from SOURCE key id }
outcome { require "the database changed": count(diff(customers).updated) > 0 }
accept { require "every expired trial is on the free plan": every c in expired: customers[c.id].plan == "free" }
effects { allow update customers(plan, updated_at) where row in expired }
failure { escalate when count(diff(customers).removed) > 0 }
uncertainty { disclose "accounts left behind": [c.id for c in expired where customers[c.id].plan != "free"] }
"""
SOURCES = {"csv": '"shop.csv"', "db": '"shop.db" query "select * from customers"'}
COLUMNS = ("id", "name", "plan", "trial_end", "updated_at")
PLAIN_DIFF = """
import csv, sqlite3, sys
def load(path):
    is_csv = path.endswith(".csv")
    rows = csv.reader(open(path, newline="")) if is_csv else sqlite3.connect(path).execute("select * from customers")
    return {row[0]: tuple(row) for row in rows}
old, new = map(load, sys.argv[1:])
print(len([key for key, row in old.items() if new.get(key) != row]) + len(new.keys() - old.keys()))
"""


def customers(rows: int, every: int, done: bool) -> Iterator[tuple[object, ...]]:
    """One in `every` has an expired trial. The job misses the first of them."""
    for number in range(1, rows + 1):
        is_expired = number % every == 0
        is_moved = done and is_expired and number != every
        plan = "free" if is_moved else "trial" if is_expired or number % 7 == 0 else "pro"
        trial_end = f"2026-{11 if is_expired else 12}-{number % 28 + 1:02}"
        yield number, f"Company {number}", plan, trial_end, "2026-12-24" if is_moved else "2026-10-01"


def write_run(folder: Path, suffix: str, rows: int, every: int) -> list[Path]:
    paths = [folder / side / f"shop.{suffix}" for side in ("before", "after")]
    for path, done in zip(paths, (False, True), strict=True):
        path.parent.mkdir(parents=True)
        if suffix == "csv":
            with open(path, "w", newline="") as file:
                csv.writer(file).writerow(COLUMNS)
                csv.writer(file).writerows(customers(rows, every, done))
        else:
            with closing(sqlite3.connect(path)) as database, database:
                database.execute(f"create table customers (id integer primary key, {', '.join(COLUMNS[1:])})")
                database.executemany("insert into customers values (?, ?, ?, ?, ?)", customers(rows, every, done))
    (folder / "job.contract").write_text(RULES.replace("SOURCE", SOURCES[suffix]))
    return paths


def check_command(folder: Path) -> list[object]:
    return [*CONTRACT, "check", folder / "job.contract", folder, "--format", "json"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--every", type=int, default=10, help="one row in this many is to be updated")
    options = parser.parse_args()
    for suffix in SOURCES:
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            paths = write_run(scratch / "run", suffix, options.rows, options.every)
            plain = [sys.executable, "-c", PLAIN_DIFF, *paths]
            ratio, ours, theirs = compare(check_command(scratch / "run"), plain, scratch)
        [counts] = [each["counts"] for each in json.loads(ours.output)["findings"] if each["section"] == "accept"]
        if counts != {"held": int(theirs.output), "broken": 1, "unknown": 0}:
            sys.exit(f"wrong result: {counts}")
        print(
            f"shop.{suffix}: {ratio:.2f} times a plain diff ({ours.seconds:.2f} s and {ours.mebibytes:.0f} MiB, "
            f"against {theirs.seconds:.2f} s and {theirs.mebibytes:.0f} MiB)"
        )


if __name__ == "__main__":
    main()
