"""The `contract` and `contractlang` commands."""

import gc
import os
import sys

from contractlang.model.system.bytecode import BytecodeLoader


def main() -> None:
    if sys.getfilesystemencoding() == "ascii":
        # Under `LANG=C`, Python could not spell the names that contracts and git have in UTF-8.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    sys.meta_path.insert(0, BytecodeLoader)
    # A hook lives for a moment, and a run's many objects until it is judged. `check` collects between runs.
    if sys.argv[1:2] in (["hook"], ["check"], ["start"]):
        gc.disable()
    from contractlang.agents import GUARDED

    # A hook runs before every call of an agent, so it goes past typer.
    if sys.argv[1:2] == ["hook"] and GUARDED.keys() & sys.argv[2:3] and "--help" not in sys.argv:
        from contractlang.guard.hosts import hook

        hook.run_as_program(sys.argv[2], sys.argv[3:])
    from contractlang.cli.app import run_as_program

    run_as_program()


if __name__ == "__main__":
    main()
