"""From a path to compiled checks, through a cache that spares most commands the parser."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from contractlang.compiler.codec import dump_program, load_program
from contractlang.engine.contracts.sources import FileSources
from contractlang.model.checks import Program
from contractlang.model.digests import short_digest
from contractlang.model.errors import ContractError
from contractlang.model.protocols import Sources
from contractlang.model.system.atomic import write_atomically
from contractlang.model.system.folders import cache_folder
from contractlang.model.system.resources import code_stamp, resource_path

if TYPE_CHECKING:
    from contractlang.analysis.module import Module

_BEYOND_THE_COMPILER = ("audit", "cli", "guard", "judging", "lsp", "recording", "reports", "stats", "testing")


def load_checks(path: str) -> Program:
    """Raises `ContractError` for a file that is missing or has an error."""
    return cached_checks(path) or compile_and_cache(sound_module(path, FileSources()))


def cached_checks(path: str) -> Program | None:
    sources = FileSources()
    cached = cache_file("checks", path, sources.read(path))
    with suppress(OSError, ValueError, ContractError), open(cached, encoding="utf-8") as stored:
        program = load_program(stored.read())
        if all(sources.read(used) == text for used, text in program.files.items()):
            return program
    return None


def compile_and_cache(module: "Module") -> Program:
    from contractlang.compiler.program import compile_program

    program, cached = compile_program(module), cache_file("checks", module.file.path, module.file.text)
    with suppress(OSError):
        write_atomically(cached, dump_program(program).encode(), durable=False)
    return program


def compile_file(path: str, sources: Sources) -> Program:
    from contractlang.compiler.program import compile_program

    return compile_program(sound_module(path, sources))


def sound_module(path: str, sources: Sources) -> "Module":
    """Raises `ContractError` for a file that is missing or has an error."""
    from contractlang.analysis.loader import all_diagnostics, analyse
    from contractlang.analysis.masked_faults import reveal_masked_faults

    module = analyse(path, sources)
    reveal_masked_faults(module, sources)
    if errors := [found for found in all_diagnostics(module) if found.severity == "error"]:
        raise ContractError("\n".join(map(str, errors)), diagnostics=errors)
    return module


def cache_file(folder: str, path: str, *texts: str) -> Path:
    """For what this compiler works out from these texts of a contract."""
    identity = "\0".join([_compiler_stamp(), os.path.abspath(path), path, *texts])
    return Path(cache_folder(), folder, short_digest(identity.encode(errors="replace"), 32))


@cache
def _compiler_stamp() -> str:
    """Changes whenever code that compiling can reach does, by an upgrade or an edit."""
    return code_stamp(resource_path(), resource_path("grammar"), without=_BEYOND_THE_COMPILER)
