"""A checked contract, with its policies, to a `Program`."""

import hashlib
from collections.abc import Iterator
from itertools import product

from contractlang.analysis.module import Module, Symbol
from contractlang.compiler.checks import CheckWriter
from contractlang.compiler.expressions import Lowering
from contractlang.compiler.json_schema import shape_schema, type_schema
from contractlang.compiler.needs import joined_needs, with_needs
from contractlang.compiler.tool_scopes import Scope, tool_scopes
from contractlang.evidence.text import encoding_named
from contractlang.model import builtins
from contractlang.model.checks import (
    SECTIONS,
    Deduction,
    Delegation,
    Needs,
    Param,
    Program,
    Rollback,
    Rubric,
    Source,
    Trigger,
)
from contractlang.model.observations import COMPLETION_STATES
from contractlang.syntax import tree

DEFAULT_TIMEOUT = 600
DEFAULT_PASS_ON = ("verified", "qualified")


def compile_program(root: Module) -> Program:
    """INVARIANT: neither the file nor any file that it names has an error."""
    parts: dict[tuple[Module, Scope], Program] = {}
    program = _compile(root, (), root, parts)
    return _with_parts(program, list(parts.values())) if parts else program


def _with_parts(whole: Program, parts: list[Program]) -> Program:
    files = (whole, *parts)
    own = {*whole.params, *whole.lets, *whole.sources, *whole.rubrics}
    for part in parts:
        whole = whole._replace(
            params=whole.params | part.params,
            lets=whole.lets | part.lets,
            sources=whole.sources | part.sources,
            rubrics=whole.rubrics | part.rubrics,
        )
    for key, source in whole.sources.items():
        # Evidence is read once for all, so only the tables that no file reads are left out.
        readers = [file.sources for file in files if key in file.sources]
        skipped = tuple(table for table in source.skipped if all(table in each[key].skipped for each in readers))
        for sources in (whole.sources, *readers):
            sources[key] = source._replace(skipped=skipped)
    lent = tuple(key for key in (*whole.params, *whole.lets, *whole.sources, *whole.rubrics) if key not in own)
    return whole._replace(parts=tuple(parts), lent=lent, needs=joined_needs([file.needs for file in files]))


def _compile(root: Module, outer: Scope, whole: Module, parts: dict[tuple[Module, Scope], Program]) -> Program:
    """`root` is `whole` or one of its parts. The parts below it are added to `parts`."""
    assert root.document.header is not None
    modules, scopes = root.with_policies(), tool_scopes(root, outer)
    files = {path: text for module in root.with_policies_and_parts() for path, text in _texts(module)}
    program = Program(
        name=root.document.header.name.text,
        is_policy=root.is_policy,
        path=root.file.path,
        digest="sha256:" + hashlib.sha256("\0".join(files.values()).encode(errors="replace")).hexdigest(),
        files=files,
        version=root.document.setting("version"),
        consequence=root.document.setting("consequence") or "low",
        unit=root.document.setting("unit"),
        params={},
        shapes={symbol.name: shape_schema(symbol) for symbol in root.visible() if symbol.kind == "shape"},
        lets={},
        sources={},
        rubrics={},
        checks=(),
        triggers=(),
        pass_on=_pass_on(modules),
        rollback=next(_rollbacks(modules), None),
        escalate_to=tuple(e.whom.text for m in modules for e in m.document.entries() if isinstance(e, tree.EscalateTo)),
        needs=Needs(outputs=any(map(_reads_outputs, modules))),
        tools=scopes[root][0],
    )

    def key_of(symbol: Symbol) -> str:
        return symbol.name if symbol.module is whole else f"{symbol.module.file.path}:{symbol.name}"

    checks, triggers, delegations = [], [], []
    for module in modules:
        lowering = Lowering(module, key_of)
        for symbol in module.symbols.values():
            _declare(program, key_of(symbol), symbol, lowering)
        written = CheckWriter(module, lowering, key_of).write()
        checks += [check._replace(tools=tools) for check in written for tools in scopes[module]]
        for entry in module.document.entries("failure"):
            if isinstance(entry, tree.TriggerRule):
                line, _ = module.file.position(entry.span.start)
                condition = lowering.lower(entry.condition)
                triggers += [Trigger(entry.state, condition, module.file.path, line, tools) for tools in scopes[module]]
        for (delegate, part), tools in product(module.parts.items(), scopes[module]):
            if (part, tools) not in parts:
                parts[part, tools] = _compile(part, tools, whole, parts)
            place, (line, _) = list(parts).index((part, tools)), module.file.position(delegate.span.start)
            delegations.append(Delegation(delegate.types.text, place, module.file.path, line, lowering.text(delegate)))
    checks.sort(key=lambda check: SECTIONS.index(check.section))
    return with_needs(program._replace(checks=tuple(checks), triggers=tuple(triggers), delegations=tuple(delegations)))


def _texts(module: Module) -> list[tuple[str, str]]:
    return [(module.file.path, module.file.text), *module.schema_texts.items()]


def _declare(program: Program, key: str, symbol: Symbol, lowering: Lowering) -> None:
    match symbol.declaration:
        case tree.LetDecl(value=value):
            program.lets[key] = lowering.lower(value)
        case tree.ParamDecl(type=tree.TypeExpr() as written, default=default):
            schema = type_schema(symbol.module, written)
            program.params[key] = Param(
                symbol.name, lowering.text(written), schema, lowering.lower(default) if default else None
            )
        case tree.SourceDecl() as source:
            program.sources[key] = _source(symbol.module, source, lowering)
        case tree.RubricDecl(text=text, deductions=deductions):
            listed = tuple(Deduction(deduction.points.value, deduction.text.text) for deduction in deductions)
            program.rubrics[key] = Rubric(symbol.name, text.text, listed)


def _source(module: Module, declared: tree.SourceDecl, lowering: Lowering) -> Source:
    query, key, shape, encoding, hidden = map(declared.option, ("query", "key", "as", "encoding", "hidden"))
    source = Source(
        declared.name.text,
        declared.kind,
        query=query.words[0].text if query else None,
        encoding=encoding_named(encoding.words[0].text) if encoding else None,
        hidden=hidden.words[0].text if hidden else None,
        key=tuple(word.text for word in key.words) if key else (),
        schema=type_schema(module, shape.type, as_rows=declared.kind == "table") if shape and shape.type else None,
    )
    if isinstance(origin := declared.origin, tree.Command):
        return source._replace(command=origin.script.text, timeout=float(origin.seconds or DEFAULT_TIMEOUT))
    if isinstance(origin, tree.Variable):
        return source._replace(variable=origin.name.text)
    return source._replace(path=lowering.lower(origin))


def _pass_on(modules: list[Module]) -> tuple[str, ...]:
    """A policy can only tighten, so a state passes only if every file that has a say lets it."""
    stated = [[e for e in module.document.entries("failure") if isinstance(e, tree.PassOn)] for module in modules]
    lists = [[state.text for state in rule.states] for rules in stated for rule in rules]
    if not stated[0]:
        lists.append(list(DEFAULT_PASS_ON))
    return tuple(state for state in COMPLETION_STATES if all(state in states for states in lists))


def _rollbacks(modules: list[Module]) -> Iterator[Rollback]:
    for module in modules:
        for entry in module.document.entries("recovery"):
            if isinstance(entry, tree.RollbackRule):
                yield Rollback(entry.command.script.text, float(entry.command.seconds or DEFAULT_TIMEOUT))


_FROM_OUTPUTS = (builtins.PAGE, builtins.CODE_CHANGE, builtins.TEST_RUN, builtins.CLAIM)


def _reads_outputs(module: Module) -> bool:
    if any(isinstance(entry, tree.ToolDecl) and entry.kind.text == "ask" for entry in module.document.entries()):
        return True  # Readers keep only the answers of the tools that they know to ask.
    for node, found in module.types.items():
        if isinstance(node, tree.Member) and node.field.text == "output":
            if module.types[node.owner] is not builtins.RUN:
                return True
        elif isinstance(node, tree.Index):
            if module.types[node.owner] is builtins.CALL:
                return True
        elif found.item in _FROM_OUTPUTS or found is builtins.AGENCY or found.kind == "rubric":
            return True
    return False
