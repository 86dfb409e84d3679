"""Fuzzes one target with atheris: `nice python -m scripts.fuzz shell --seconds 300`.

The targets are the oracles in tests/fuzz/oracles.py. The search goes on past a fault, and keeps the shortest input
of each kind in WORK/TARGET/faults. Mend the fault, then move its input to tests/fuzz/inputs/TARGET.
"""

import argparse
import hashlib
import os
import pkgutil
import resource
import signal
import sys
import tempfile
import traceback
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

import atheris

from scripts.fuzz import seeds
from scripts.fuzz.mutation import Mutator

MEMORY_BYTES = 2 * 1024**3
CPU_SECONDS_AN_INPUT = 3


class TooSlow(BaseException):
    """No `Exception`, so that the code under test cannot catch it."""


def main() -> None:
    options = _options()
    folder = options.work / options.target
    corpus, faults = folder / "corpus", folder / "faults"
    faults.mkdir(parents=True, exist_ok=True)
    corpus.mkdir(exist_ok=True)
    os.environ["CONTRACTLANG_HOME"] = str(options.work / "home")
    if not any(corpus.iterdir()):
        for seed in seeds.collect(options.target, options.seeds):
            (corpus / hashlib.sha256(seed).hexdigest()).write_bytes(seed)
    oracle = _instrumented_oracle(options.target)
    # Imported earlier, the modules that this needs would not be instrumented.
    from scripts.fuzz.contracts import made_up

    mutator = Mutator(
        [file.read_bytes() for file in corpus.iterdir()], made_up if options.target == "contract" else None
    )
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    flags = [f"-max_total_time={options.seconds}", f"-max_len={options.longest}", f"-artifact_prefix={faults}/"]
    flags += ["-timeout=60", "-print_final_stats=1", "-verbosity=0", "-print_funcs=0"]
    atheris.Setup([sys.argv[0], str(corpus), *flags], _keeping_faults(oracle, faults), custom_mutator=mutator.mutate)
    atheris.Fuzz()


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m scripts.fuzz", description=__doc__)
    parser.add_argument("target", choices=seeds.TESTS)
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument("--longest", type=int, default=seeds.LONGEST, help="bytes; short inputs run far faster")
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir(), "contractlang-fuzz"))
    parser.add_argument("--seeds", type=Path, help="a folder of more files to start a new corpus from")
    return parser.parse_args()


def _instrumented_oracle(target: str) -> Callable[[bytes], None]:
    with atheris.instrument_imports(include=["contractlang"], enable_loader_override=False):
        # These load their modules on demand, which would be too late.
        for package in map(import_module, ("contractlang.evidence", "contractlang.patterns")):
            for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
                import_module(module.name)
        from tests.fuzz.oracles import ORACLES
    if target != "shell":
        return ORACLES[target]
    from scripts.fuzz.second_opinion import check_no_command_is_lost

    def shell(data: bytes) -> None:
        ORACLES["shell"](data)
        check_no_command_is_lost(data)

    return shell


def _keeping_faults(oracle: Callable[[bytes], None], faults: Path) -> Callable[[bytes], None]:
    def give_up(*_: object) -> None:
        raise TooSlow

    def test(data: bytes) -> None:
        signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS_AN_INPUT)
        try:
            oracle(data)
        except (Exception, TooSlow) as fault:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            _keep(fault, data, faults)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    signal.signal(signal.SIGVTALRM, give_up)
    return test


def _keep(fault: BaseException, data: bytes, faults: Path) -> None:
    frames = traceback.extract_tb(fault.__traceback__)
    ours = [frame for frame in frames if "site-packages" not in frame.filename and frame.name != "give_up"]
    file = faults / f"{type(fault).__name__}-{Path(ours[-1].filename).stem}-{ours[-1].lineno}"
    if not file.exists():
        print(f"fault: {file}", flush=True)
    elif file.stat().st_size <= len(data):
        return
    file.write_bytes(data)
    file.with_suffix(".txt").write_text("".join(traceback.format_exception(fault, limit=-8)), errors="replace")


if __name__ == "__main__":
    main()
