"""What a whole process costs."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

CONTRACT = [sys.executable, "-m", "contractlang"]


class Cost(NamedTuple):
    seconds: float
    """CPU time, which other work on the machine disturbs less than it does the clock."""
    mebibytes: float
    output: str


def measure(command: Sequence[object], scratch: Path) -> Cost:
    """Memory counts from this process's own size at the fork, so keep that small."""
    environment = {**os.environ, "CONTRACTLANG_HOME": str(scratch / "home")}
    # An installed package has its bytecode.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    with open(scratch / "output", "w") as output:
        child = subprocess.Popen(list(map(str, command)), stdout=output, env=environment)
        usage = os.wait4(child.pid, 0)[2]
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit, (scratch / "output").read_text())


def compare(one: Sequence[object], other: Sequence[object], scratch: Path, pairs: int = 3) -> tuple[float, Cost, Cost]:
    """Runs the two in turn. Gives the median of one's time over the other's, and the median run of each."""
    costs = [(measure(one, scratch), measure(other, scratch)) for _ in range(pairs)]
    ratio = median(first.seconds / second.seconds for first, second in costs)
    first, second = (sorted(side)[pairs // 2] for side in zip(*costs, strict=True))
    return ratio, first, second
