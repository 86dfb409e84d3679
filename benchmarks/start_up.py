"""`contract check` on a small example, with its compiled contract cached, against a bare interpreter.

Exits with 1 if the ratio is past its bound.
"""

import sys
import tempfile
from pathlib import Path

from measuring import CONTRACT, compare, measure

JOB = Path(__file__).parent.parent / "examples/expire-trials"
MOST_OVER_BARE = 25


def main() -> bool:
    check = [*CONTRACT, "check", JOB / "expire-trials.contract", JOB / "runs/one-missed"]
    with tempfile.TemporaryDirectory() as scratch:
        measure(check, Path(scratch))
        ratio, ours, bare = compare(check, [sys.executable, "-c", "pass"], Path(scratch), pairs=21)
    if "49 of 50" not in ours.output:
        sys.exit("wrong result")
    times = f"{ours.seconds * 1000:.0f} ms against {bare.seconds * 1000:.0f} ms"
    print(f"a small check ({times}): {ratio:.1f} times a bare interpreter (at most {MOST_OVER_BARE})")
    return ratio <= MOST_OVER_BARE


if __name__ == "__main__":
    sys.exit(not main())
