"""All that is wrong or doubtful in a contract file, including what compiling does not look at."""

from contractlang.analysis.loader import all_diagnostics, analyse
from contractlang.analysis.masked_faults import reveal_masked_faults
from contractlang.analysis.module import Module
from contractlang.compiler.json_schema import shape_schema
from contractlang.engine.contracts.near_folders import warn_of_near_folders
from contractlang.engine.contracts.schemas import refusal_of
from contractlang.engine.contracts.sources import FileSources
from contractlang.model.diagnostics import Diagnostic
from contractlang.model.protocols import Sources


def lint_file(path: str, sources: Sources | None = None) -> list[Diagnostic]:
    sources = sources or FileSources()
    module = analyse(path, sources)
    reveal_masked_faults(module, sources)
    return lint_module(module)


def lint_module(module: Module) -> list[Diagnostic]:
    warn_of_near_folders(module)
    is_sound = all(found.severity != "error" for found in all_diagnostics(module))
    if is_sound and any(used.schemas for used in module.with_policies()):  # What we write ourselves is valid.
        for symbol in module.symbols.values():
            if symbol.kind == "shape" and (refusal := refusal_of(shape_schema(symbol))):
                message = f"other validators would refuse the JSON Schema of `{symbol.name}`: {refusal}"
                module.warn("bad-schema", symbol.span, message, "write the schema files that it uses in draft 2020-12")
    return all_diagnostics(module)
