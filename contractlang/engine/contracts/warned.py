"""A contract's checks together with its warnings, for one parse at most."""

import json
from contextlib import suppress
from pathlib import Path

from contractlang.engine.contracts.folder_slips import folder_slips
from contractlang.engine.contracts.loading import cache_file, cached_checks, compile_and_cache, sound_module
from contractlang.engine.contracts.sources import FileSources
from contractlang.model.checks import Program
from contractlang.model.diagnostics import Diagnostic
from contractlang.model.system.atomic import write_atomically


def load_with_warnings(path: str) -> tuple[Program, list[Diagnostic]]:
    """Raises `ContractError` for a file that is missing or has an error."""
    program = cached_checks(path)
    if program and _is_still_clean(program):
        return program, []
    from contractlang.engine.contracts.linting import lint_module
    from contractlang.engine.contracts.near_folders import written_globs

    module = sound_module(path, FileSources(program and program.files))
    program, warnings = program or compile_and_cache(module), lint_module(module)
    if not warnings:
        with suppress(OSError):
            write_atomically(_note(program), json.dumps(written_globs(module)).encode(), durable=False)
    return program, warnings


def _is_still_clean(program: Program) -> bool:
    try:
        globs = json.loads(_note(program).read_bytes())
    except (OSError, ValueError):
        return False
    return not folder_slips(program.path, globs)


def _note(program: Program) -> Path:
    """It says that these texts had no warning. It lists their globs, since the workspace's folders may change."""
    return cache_file("linted", program.path, *program.files.values())
