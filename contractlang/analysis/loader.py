"""Analysing a file together with the policies that it uses, and the files of its parts."""

import os
from collections.abc import Callable, Iterable

from contractlang.analysis.declarations import Declarations
from contractlang.analysis.lints import lint
from contractlang.analysis.module import Module
from contractlang.analysis.parts import check_delegates, warn_of_useless_allows
from contractlang.analysis.rules import check_rules
from contractlang.analysis.structure import check_structure
from contractlang.model.diagnostics import Diagnostic, SourceFile, Span
from contractlang.model.errors import ContractError
from contractlang.model.protocols import Sources
from contractlang.model.suggest import nearest
from contractlang.syntax import tree
from contractlang.syntax.parser import Parsed, parse

MOST_USE_DEPTH = 32


def analyse(
    path: str, sources: Sources, parser: Callable[[SourceFile], Parsed] = parse, unchanged: Iterable[Module] = ()
) -> Module:
    """Raises `ContractError` only when the file itself cannot be read; all else is in the diagnostics.

    `unchanged` are analyses of other files, which are taken as they are where this one names them.
    """
    return _Loader(sources, parser, unchanged).load(path)


def all_diagnostics(module: Module) -> list[Diagnostic]:
    """A file's diagnostics, and the errors in the files that it names."""
    others = module.with_policies_and_parts()[1:]
    return module.diagnostics + [found for other in others for found in _own_errors(other)]


def _own_errors(module: Module) -> list[Diagnostic]:
    return [found for found in module.diagnostics if found.severity == "error" and found not in module.relayed]


class _Loader:
    def __init__(self, sources: Sources, parser: Callable[[SourceFile], Parsed], unchanged: Iterable[Module]) -> None:
        self._sources = sources
        self._parse = parser
        self._loaded = {module.file.path: module for module in unchanged}
        self._loading: list[str] = []

    def load(self, path: str) -> Module:
        file = SourceFile(path, self._sources.read(path))
        parsed = self._parse(file)
        module = Module(file, parsed.document, parsed.has_errors, list(parsed.diagnostics))
        self._loading.append(os.path.normpath(path))
        for use in module.document.settings("use"):
            if policy := self._named(module, use.value, "use"):
                _import(module, use, policy)
            else:
                module.lacks_a_policy = True
        for delegate in module.document.delegates():
            if part := self._named(module, delegate.file, "delegate"):
                module.parts[delegate] = part
        self._loading.pop()
        check_structure(module)
        check_delegates(module)
        try:
            check_rules(module, Declarations(module, self._sources).check())
            if not module.has_errors:
                lint(module)
                warn_of_useless_allows(module)
        except RecursionError:
            module.error("too-deep", Span(0, 0), "too many names in this file are defined through one another")
        module.diagnostics.sort(key=lambda diagnostic: diagnostic.span)
        return module

    def _named(self, module: Module, written: tree.Word, keyword: str) -> Module | None:
        path = self._resolve(module, written)
        if path is None:
            return None
        if path in self._loading:
            circle = " uses ".join(f"`{step}`" for step in [*self._loading[self._loading.index(path) :], path])
            module.error("use-cycle", written.span, f"these files use each other: {circle}")
            return None
        if len(self._loading) > MOST_USE_DEPTH:
            module.error("too-deep", written.span, f"`{keyword}` goes deeper than the limit of {MOST_USE_DEPTH} files")
            return None
        try:
            named = self._loaded[path] = self._loaded.get(path) or self.load(path)
        except ContractError as error:
            module.error("bad-use", written.span, str(error))
            return None
        if keyword == "use" and named.document.header and not named.is_policy:
            module.error("bad-use", written.span, f"`{written.text}` is a contract, and only a policy can be used")
        elif named.has_errors:
            fault = next(found for other in named.with_policies_and_parts() for found in _own_errors(other))
            module.error("bad-use", written.span, f"`{written.text}` has an error", f"the first is at {fault}")
            module.relayed.append(module.diagnostics[-1])
        return named

    def _resolve(self, module: Module, written: tree.Word) -> str | None:
        library = self._sources.library()
        if written.text in library:
            return written.text
        if written.text.startswith("std/") or not written.text.endswith(".contract"):
            message = f"`{written.text}` is neither in the standard library nor a `.contract` file"
            names = [name.removeprefix("std/") for name in library]
            if meant := nearest(written.text.removeprefix("std/"), names, cutoff=0.7):
                module.unknown("bad-use", written.span, f"std/{meant}", message, [f"std/{meant}"])
            else:
                module.error("bad-use", written.span, message, "`std/` holds " + ", ".join(f"`{n}`" for n in names))
            return None
        return os.path.normpath(os.path.join(os.path.dirname(module.file.path), written.text))


def _import(module: Module, use: tree.Setting, policy: Module) -> None:
    module.uses[use] = policy
    module.lacks_a_policy |= policy.lacks_a_policy
    exported = policy.imported | {name: [symbol] for name, symbol in policy.symbols.items()}
    for name, symbols in exported.items():
        known = module.imported.setdefault(name, [])
        known += [symbol for symbol in symbols if symbol not in known]
