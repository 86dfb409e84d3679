"""A short way to our own modules. The hook loads a hundred, and searching for them was an eighth of its time."""

import marshal
import os
import sys

# These are `importlib`'s, whose own import would cost much of what is saved.
from _frozen_importlib import ModuleSpec
from _frozen_importlib_external import MAGIC_NUMBER, SourceFileLoader
from collections.abc import Sequence
from types import ModuleType


class BytecodeLoader(SourceFileLoader):
    """For `sys.meta_path`. A module without bytecode that Python itself would take is left to the usual import."""

    @classmethod
    def find_spec(cls, name: str, path: Sequence[str] | None, _: object = None) -> ModuleSpec | None:
        if not path or not name.startswith("contractlang."):
            return None
        last = name.rpartition(".")[2]
        if spec := cls._spec(name, path[0], last):
            return spec
        if spec := cls._spec(name, folder := f"{path[0]}{os.sep}{last}", "__init__"):
            spec.submodule_search_locations = [folder]
        return spec

    @classmethod
    def _spec(cls, name: str, folder: str, stem: str) -> ModuleSpec | None:
        source = f"{folder}{os.sep}{stem}.py"
        cached = f"{folder}{os.sep}__pycache__{os.sep}{stem}.{sys.implementation.cache_tag}.pyc"
        try:
            status = os.stat(source)
            with open(cached, "rb", buffering=0) as file:
                content = file.read()
            # The header of PEP 552: no flags, and the time and size of the source.
            header = MAGIC_NUMBER + bytes(4) + int(status.st_mtime).to_bytes(4, "little")
            if not content.startswith(header + status.st_size.to_bytes(4, "little")):
                return None
            code = marshal.loads(memoryview(content)[16:])
        except (OSError, OverflowError, EOFError, ValueError):
            return None
        spec = ModuleSpec(name, cls(name, source), origin=source, loader_state=code)
        spec.has_location, spec.cached = True, cached
        return spec

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        exec(module.__spec__.loader_state, vars(module))
