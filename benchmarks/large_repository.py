"""`contract start` and `contract check` on a large repository, against one `git status --ignored`.

Usage: python benchmarks/large_repository.py [FILES]

Exits with 1 if in any round the two take more than ten times as long plus a second, or if the store grows with the
repository.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CONTRACT = """\
contract timeout
unit "Raise the timeout."
evidence { fixed = run "grep -q 1800 src/0/0.py" }
accept { require "fixed": fixed.ok }
effects { allow change "src/**" }
"""
FILES_PER_FOLDER = 100
ROUNDS = 5
MOST_STORE_BYTES = 100_000


def make_repository(root: Path, files: int) -> None:
    for top in ("src", "node_modules"):
        for number in range(files):
            path = root / top / str(number // FILES_PER_FOLDER) / f"{number}.py"
            if number % FILES_PER_FOLDER == 0:
                path.parent.mkdir(parents=True)
            path.write_text(f"VALUE = 'number {number:_}'\n")
    (root / ".gitignore").write_text("node_modules/\n")
    (root / "job.contract").write_text(CONTRACT)
    time.sleep(1)  # Git reads again any file that is as young as its index.
    settings = ("-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "gc.auto=0")
    for arguments in (("init", "-q"), ("add", "-A"), ("commit", "-qm", "start"), ("status", "--ignored")):
        timed(root, "git", *settings, *arguments)


def timed(root: Path, *command: str) -> float:
    """Seconds on the clock."""
    began = time.perf_counter()
    subprocess.run(command, cwd=root, check=True, capture_output=True)
    return time.perf_counter() - began


def main() -> int:
    files = int(sys.argv[1]) if len(sys.argv) > 1 else 50_000
    contract = (sys.executable, "-m", "contractlang")
    with tempfile.TemporaryDirectory() as scratch:
        root, home = Path(scratch, "repository"), Path(scratch, "home")
        os.environ |= {"HOME": str(home), "CONTRACTLANG_HOME": str(home)}
        # An installed package has its bytecode, so compiling it is no part of the measure.
        os.environ["PYTHONPYCACHEPREFIX"] = str(Path(scratch, "bytecode"))
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        make_repository(root, files)
        rounds = []
        for number in range(ROUNDS + 1):
            (root / "src/0/0.py").write_text("TIMEOUT = 30\n")
            status = timed(root, "git", "status", "--ignored")
            start = timed(root, *contract, "start", "job.contract")
            (root / "src/0/0.py").write_text(f"TIMEOUT = 1800  # {number}\n")
            rounds.append((status, start, timed(root, *contract, "check", "job.contract")))
        stored = sum(path.stat().st_size for path in (home / "runs").rglob("*") if path.is_file()) // len(rounds)
    print(f"{files:,} tracked and {files:,} ignored files; a run stores {stored / 1000:.0f} kB")
    is_within = stored <= MOST_STORE_BYTES
    for status, start, check in rounds[1:]:  # The first compiles the package and the contract.
        allowed = 10 * status + 1
        print(f"git {status:.2f} s; start {start:.2f} + check {check:.2f} = {start + check:.2f} s of {allowed:.2f} s")
        is_within &= start + check <= allowed
    return int(not is_within)


if __name__ == "__main__":
    sys.exit(main())
