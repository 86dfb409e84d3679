"""The syntax tree. Every node has a span, and nodes compare by identity so that analysis can key on them."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from contractlang.model.diagnostics import Span
from contractlang.model.evidence_kinds import EvidenceKind


class Syntax(Struct, eq=False):
    span: Span


class Word(Syntax):
    """A keyword, a declared name, a field's name, or a text where no expression may stand."""

    text: str


class Expr(Syntax):
    pass


class Broken(Expr):
    """Stands for text that did not parse, so that what refers to it raises no further error."""


class Literal(Expr):
    kind: str
    """The kind of its type. A regex's value has its flags inline."""
    value: Any


class Name(Expr):
    text: str


class Member(Expr):
    owner: Expr
    field: Word


class Index(Expr):
    owner: Expr
    key: Expr


class Apply(Expr):
    function: Word
    arguments: list[Expr]


class ListOf(Expr):
    items: list[Expr]


class Group(Expr):
    inner: Expr


class Unary(Expr):
    operator: str
    operand: Expr


class Binary(Expr):
    operator: str
    left: Expr
    right: Expr
    negated: bool = False
    """Written `not in`, `not matches` or `not like`."""


class Logic(Expr):
    """A chain of `and`, or of `or`."""

    operator: str
    operands: list[Expr]


class Loop(Syntax):
    variable: Word
    items: Expr


class Where(Syntax):
    condition: Expr


class Quantifier(Expr):
    word: str
    loop: Loop
    where: Where | None
    if_any: bool
    body: Expr


class Comprehension(Expr):
    item: Expr
    loops: list[Loop]
    where: Where | None


class Range(Syntax):
    least: int | Decimal | None
    most: int | Decimal | None


class TypeExpr(Syntax):
    pass


class NamedType(TypeExpr):
    name: Word
    range: Range | None


class ListType(TypeExpr):
    item: TypeExpr
    range: Range | None


class ChoiceType(TypeExpr):
    options: list[Word]


class Clause(Syntax):
    level: str
    label: Word | None
    condition: Expr


class Command(Syntax):
    script: Word
    seconds: Decimal | None


class Option(Syntax):
    """`query "…"`, `encoding "…"`, `hidden "…"`, `key a, b` or `as Type`."""

    keyword: Word
    words: list[Word]
    type: TypeExpr | None


class Variable(Syntax):
    """`env "NAME"`."""

    name: Word


class SourceDecl(Syntax):
    name: Word
    kind: EvidenceKind
    origin: Command | Variable | Expr
    options: list[Option]

    def option(self, keyword: str) -> Option | None:
        return next((option for option in self.options if option.keyword.text == keyword), None)


class ToolDecl(Syntax):
    subject: str
    names: list[Word]
    kind: Word
    argument: Word | None


class Action(Syntax):
    kind: str
    patterns: list[Expr]
    where: Where | None


class Permission(Syntax):
    allows: bool
    action: Action


class FileRule(Syntax):
    allows: bool
    operation: str
    patterns: list[Expr]
    where: Where | None


class Target(Expr):
    """A table in a row rule or an `ignore`. A column's text may go on, after dots, to a part of its JSON."""

    table: Expr
    columns: list[Word]


class RowRule(Syntax):
    allows: bool
    operation: str
    targets: list[Target]
    where: Where | None


class Ignore(Syntax):
    patterns: list[Expr]


class Approve(Syntax):
    name: Word
    once: bool
    action: Action
    reply: Literal | None


class HelpRule(Syntax):
    allows: bool
    kinds: list[Word]
    most: Literal | None


class LimitRule(Syntax):
    figure: Word
    most: Expr


class HandoffRule(Syntax):
    pass


class PassOn(Syntax):
    states: list[Word]


class TriggerRule(Syntax):
    state: str
    condition: Expr


class RetryRule(Syntax):
    most: Literal


class NeverRetryRule(Syntax):
    action: Action


class RollbackRule(Syntax):
    command: Command


class EscalateTo(Syntax):
    whom: Word


class DiscloseRule(Syntax):
    label: Word | None
    texts: Expr


class Section(Syntax):
    name: Word
    entries: list[Syntax]


class Setting(Syntax):
    """`version`, `consequence`, `unit` or `use`, with its value."""

    keyword: Word
    value: Word


class Delegate(Syntax):
    types: Word
    """A glob for the types of subagent."""
    file: Word


class ParamDecl(Syntax):
    name: Word
    type: TypeExpr | None
    """`None` only where the declaration did not parse."""
    default: Expr | None


class LetDecl(Syntax):
    name: Word
    value: Expr


class FieldDecl(Syntax):
    name: Word
    optional: bool
    type: TypeExpr


class ShapeDecl(Syntax):
    name: Word
    fields: list[FieldDecl]
    schema_path: Word | None = None
    is_broken: bool = False


class Deduct(Syntax):
    points: Literal
    text: Word


class RubricDecl(Syntax):
    name: Word
    text: Word
    deductions: list[Deduct]


class Header(Syntax):
    is_policy: bool
    name: Word


class Document(Syntax):
    header: Header | None
    items: list[Syntax]

    def settings(self, keyword: str) -> list[Setting]:
        return [item for item in self.items if isinstance(item, Setting) and item.keyword.text == keyword]

    def setting(self, keyword: str) -> str | None:
        return next((setting.value.text for setting in self.settings(keyword)), None)

    def delegates(self) -> list[Delegate]:
        return [item for item in self.items if isinstance(item, Delegate)]

    def sections(self) -> list[Section]:
        return [item for item in self.items if isinstance(item, Section)]

    def entries(self, *sections: str) -> list[Syntax]:
        """The entries of the named sections, or of all."""
        chosen = (section for section in self.sections() if not sections or section.name.text in sections)
        return [entry for section in chosen for entry in section.entries]


Declaration = ParamDecl | LetDecl | ShapeDecl | RubricDecl | SourceDecl


def children(node: Syntax) -> list[Syntax]:
    """The nodes directly inside this one, in source order."""
    found: list[Syntax] = []
    for value in astuple(node):
        if isinstance(value, Syntax):
            found.append(value)
        elif isinstance(value, list):
            found += value
    return found


def walk(node: Syntax) -> Iterator[Syntax]:
    pending = [node]
    while pending:
        yield (current := pending.pop())
        pending += reversed(children(current))


def path_to(node: Syntax, offset: int) -> list[Syntax]:
    """The nodes that hold the character at an offset, from this one inwards."""
    path = [node]
    while inner := next((each for each in children(path[-1]) if each.span.start <= offset < each.span.end), None):
        path.append(inner)
    return path


def moved(node: Syntax, distance: int) -> Syntax:
    """A copy for the same text further on in the file."""
    values = list(astuple(node)[1:])
    for place, value in enumerate(values):
        if isinstance(value, Syntax):
            values[place] = moved(value, distance)
        elif isinstance(value, list):
            values[place] = [moved(child, distance) for child in value]
    return type(node)(Span(node.span.start + distance, node.span.end + distance), *values)
