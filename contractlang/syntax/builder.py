"""Lark's parse tree to the syntax tree."""

import re
from typing import Any, TypeVar

from lark import Token, Tree

from contractlang.model.builtins import FUNCTIONS
from contractlang.model.diagnostics import Diagnostic, Fix, Severity, SourceFile, Span
from contractlang.syntax import tree
from contractlang.syntax.literals import CONSTANTS, LiteralError, read_literal, read_number

MOST_DEPTH = 100
_BARE_DATE = re.compile(r"\d{4}([-/])\d\d?\1\d\d?")
_GROUPED_NUMBER = re.compile(r"\$?\d{1,3}(,\d{3})+(\.\d+)?(?![\d_])")

Parts = list[Any]
Kind = TypeVar("Kind")


class Builder:
    """One method for each rule of the grammar. `shift` moves offsets in the parsed text to offsets in the file."""

    def __init__(self, file: SourceFile, diagnostics: list[Diagnostic], shift: int = 0) -> None:
        self._file = file
        self._diagnostics = diagnostics
        self._shift = shift

    def build(self, node: Tree[Token], depth: int = 0) -> Any:
        if depth > MOST_DEPTH:
            raise TooDeepError(self._first_span(node))
        children = _operands(node) if node.data == "logic" else node.children
        parts = [child if isinstance(child, Token) else self.build(child, depth + 1) for child in children]
        span = Span(self._span(parts[0]).start, self._span(parts[-1]).end)
        return getattr(self, f"_{node.data}")(span, parts)

    def _first_span(self, node: Tree[Token]) -> Span:
        first: Tree[Token] | Token = node
        while isinstance(first, Tree):
            first = first.children[0]
        return self._span(first)

    def _span(self, part: Token | tree.Syntax) -> Span:
        if isinstance(part, Token):
            return Span((part.start_pos or 0) + self._shift, (part.end_pos or 0) + self._shift)
        return part.span

    def _report(
        self, code: str, span: Span, message: str, help: str, fix: Fix | None = None, severity: Severity = "error"
    ) -> None:
        self._diagnostics.append(Diagnostic(code, severity, self._file, span, message, help, fix))

    def _word(self, token: Token) -> tree.Word:
        return tree.Word(self._span(token), self._value(token).value if token.type == "STRING" else token.value)

    def _words(self, parts: Parts, terminal: str) -> list[tree.Word]:
        return [self._word(token) for token in _tokens(parts, terminal)]

    def _value(self, token: Token) -> tree.Literal:
        span = self._span(token)
        try:
            return tree.Literal(span, *read_literal(token.type, token.value))
        except LiteralError as error:
            self._report(error.code, span, error.message, error.help)
            return tree.Literal(span, "text" if token.type == "STRING" else "regex", token.value[1:-1])

    def _optional_value(self, parts: Parts, terminal: str) -> tree.Literal | None:
        return next(map(self._value, _tokens(parts, terminal)), None)

    def _start(self, span: Span, parts: Parts) -> tree.Document:
        return tree.Document(span, parts[0], parts[1:])

    def _header(self, span: Span, parts: Parts) -> tree.Header:
        return tree.Header(span, parts[0] == "policy", self._word(parts[1]))

    def _setting(self, span: Span, parts: Parts) -> tree.Setting:
        return tree.Setting(span, self._word(parts[0]), self._word(parts[1]))

    _version = _consequence = _use = _unit = _setting

    def _delegate(self, span: Span, parts: Parts) -> tree.Delegate:
        return tree.Delegate(span, self._word(parts[1]), self._word(parts[3]))

    def _param(self, span: Span, parts: Parts) -> tree.ParamDecl:
        return tree.ParamDecl(span, self._word(parts[1]), parts[3], _one(parts, tree.Expr))

    def _let(self, span: Span, parts: Parts) -> tree.LetDecl:
        return tree.LetDecl(span, self._word(parts[1]), parts[3])

    def _shape(self, span: Span, parts: Parts) -> tree.ShapeDecl:
        path = self._word(parts[3]) if parts[2] == "from" else None
        return tree.ShapeDecl(span, self._word(parts[1]), _all(parts, tree.FieldDecl), path)

    def _rubric(self, span: Span, parts: Parts) -> tree.RubricDecl:
        return tree.RubricDecl(span, self._word(parts[1]), self._word(parts[2]), _all(parts, tree.Deduct))

    def _deduction(self, span: Span, parts: Parts) -> tree.Deduct:
        return tree.Deduct(span, self._value(parts[1]), self._word(parts[2]))

    def _section(self, span: Span, parts: Parts) -> tree.Section:
        return tree.Section(span, self._word(parts[0]), parts[2:-1])

    def _clause(self, span: Span, parts: Parts) -> tree.Clause:
        return tree.Clause(span, parts[0].value, self._word(parts[1]) if len(parts) > 2 else None, parts[-1])

    def _source(self, span: Span, parts: Parts) -> tree.SourceDecl:
        if isinstance(parts[2], tree.Command):
            return tree.SourceDecl(span, self._word(parts[0]), "run", parts[2], [])
        return tree.SourceDecl(span, self._word(parts[0]), parts[2].value, parts[4], parts[5:])

    def _command(self, span: Span, parts: Parts) -> tree.Command:
        return tree.Command(span, self._word(parts[1]), self._value(parts[3]).value if len(parts) > 2 else None)

    def _variable(self, span: Span, parts: Parts) -> tree.Variable:
        return tree.Variable(span, self._word(parts[1]))

    def _option(self, span: Span, parts: Parts) -> tree.Option:
        words = self._words(parts, "STRING") + _all(parts, tree.Word)
        return tree.Option(span, self._word(parts[0]), words, _one(parts, tree.TypeExpr))

    def _column(self, span: Span, parts: Parts) -> tree.Word:
        return self._word(parts[0])

    def _declaration(self, span: Span, parts: Parts) -> tree.ToolDecl:
        [kind] = self._words(parts, "NAME")
        return tree.ToolDecl(span, parts[0].value, self._words(parts, "STRING"), kind, _one(parts, tree.Word))

    def _permission(self, span: Span, parts: Parts) -> tree.Permission:
        return tree.Permission(span, parts[0] == "allow", parts[1])

    def _action(self, span: Span, parts: Parts) -> tree.Action:
        return tree.Action(span, parts[0].value, _all(parts, tree.Expr), _one(parts, tree.Where))

    def _where(self, span: Span, parts: Parts) -> tree.Where:
        return tree.Where(span, parts[1])

    def _file_rule(self, span: Span, parts: Parts) -> tree.FileRule:
        return tree.FileRule(span, parts[0] == "allow", parts[1].value, _all(parts, tree.Expr), _one(parts, tree.Where))

    def _row_rule(self, span: Span, parts: Parts) -> tree.RowRule:
        return tree.RowRule(
            span, parts[0] == "allow", parts[1].value, _all(parts, tree.Target), _one(parts, tree.Where)
        )

    def _target(self, span: Span, parts: Parts) -> tree.Target:
        first, *rest = parts
        table = tree.Name(self._span(first), first.value) if isinstance(first, Token) else first
        if rest[:1] == ["."]:
            table = tree.Member(Span(span.start, self._span(rest[1]).end), table, self._word(rest[1]))
        elif rest[:1] == ["["]:
            key = self._value(rest[1]) if isinstance(rest[1], Token) else rest[1]
            table = tree.Index(Span(span.start, self._span(rest[2]).end), table, key)
        return tree.Target(span, table, _all(parts, tree.Word))

    _ignored = _target

    def _place(self, span: Span, parts: Parts) -> tree.Word:
        return tree.Word(span, ".".join(word.text for word in _all(parts, tree.Word)))

    def _ignore(self, span: Span, parts: Parts) -> tree.Ignore:
        return tree.Ignore(span, [_call_as_target(pattern) for pattern in _all(parts, tree.Expr)])

    def _approval(self, span: Span, parts: Parts) -> tree.Approve:
        once = parts[2] == "once"
        return tree.Approve(span, self._word(parts[1]), once, parts[3 + once], self._optional_value(parts, "REGEX"))

    def _help(self, span: Span, parts: Parts) -> tree.HelpRule:
        return tree.HelpRule(
            span, parts[0] == "allow", self._words(parts, "NAME"), self._optional_value(parts, "NUMBER")
        )

    def _limit(self, span: Span, parts: Parts) -> tree.LimitRule:
        return tree.LimitRule(span, self._word(parts[0]), parts[1])

    def _handoff_required(self, span: Span, parts: Parts) -> tree.HandoffRule:
        return tree.HandoffRule(span)

    def _pass_on(self, span: Span, parts: Parts) -> tree.PassOn:
        return tree.PassOn(span, self._words(parts, "NAME"))

    def _trigger(self, span: Span, parts: Parts) -> tree.TriggerRule:
        return tree.TriggerRule(span, parts[0].value, parts[2])

    def _retry(self, span: Span, parts: Parts) -> tree.RetryRule:
        return tree.RetryRule(span, self._value(parts[3]))

    def _never_retry(self, span: Span, parts: Parts) -> tree.NeverRetryRule:
        return tree.NeverRetryRule(span, parts[2])

    def _rollback(self, span: Span, parts: Parts) -> tree.RollbackRule:
        return tree.RollbackRule(span, parts[1])

    def _escalate_to(self, span: Span, parts: Parts) -> tree.EscalateTo:
        return tree.EscalateTo(span, self._word(parts[2]))

    def _disclose(self, span: Span, parts: Parts) -> tree.DiscloseRule:
        return tree.DiscloseRule(span, self._word(parts[1]) if len(parts) > 2 else None, parts[-1])

    def _field(self, span: Span, parts: Parts) -> tree.FieldDecl:
        optional = parts[1] == "?"
        return tree.FieldDecl(span, self._word(parts[0]), optional, parts[2 + optional])

    def _range(self, parts: Parts) -> tree.Range | None:
        for token in _tokens(parts, "RANGE"):
            least, most = (read_number(end) if end else None for end in token.value.split(".."))
            return tree.Range(self._span(token), least, most)
        return None

    def _named_type(self, span: Span, parts: Parts) -> tree.NamedType:
        return tree.NamedType(span, self._word(parts[0]), self._range(parts))

    def _list_type(self, span: Span, parts: Parts) -> tree.ListType:
        return tree.ListType(span, parts[1], self._range(parts))

    def _choice_type(self, span: Span, parts: Parts) -> tree.ChoiceType:
        return tree.ChoiceType(span, self._words(parts, "STRING"))

    def _loop(self, span: Span, parts: Parts) -> tree.Loop:
        return tree.Loop(span, self._word(parts[0]), parts[2])

    def _quantifier(self, span: Span, parts: Parts) -> tree.Quantifier:
        return tree.Quantifier(span, parts[0].value, parts[1], _one(parts, tree.Where), "any" in parts, parts[-1])

    def _comprehension(self, span: Span, parts: Parts) -> tree.Comprehension:
        return tree.Comprehension(span, parts[1], _all(parts, tree.Loop), _one(parts, tree.Where))

    def _logic(self, span: Span, parts: Parts) -> tree.Logic:
        return tree.Logic(span, parts[1].value, parts[::2])

    def _unary(self, span: Span, parts: Parts) -> tree.Unary:
        return tree.Unary(span, parts[0].value, parts[1])

    def _binary(self, span: Span, parts: Parts) -> tree.Expr:
        if span.end - span.start <= 10 and _BARE_DATE.fullmatch(text := self._file.excerpt(span)):
            fix = Fix("Make it a date", span, f'date("{text.replace("/", "-")}")')
            self._report("bare-date", span, f"`{text}` is arithmetic, not a date", f"write `{fix.replacement}`", fix)
            return tree.Broken(span)
        return tree.Binary(span, parts[-2].value, parts[0], parts[-1], negated=len(parts) == 4)

    def _member(self, span: Span, parts: Parts) -> tree.Member:
        return tree.Member(span, parts[0], self._word(parts[2]))

    def _index(self, span: Span, parts: Parts) -> tree.Index:
        return tree.Index(span, parts[0], parts[2])

    def _name(self, span: Span, parts: Parts) -> tree.Expr:
        text = parts[0].value
        return tree.Literal(span, *CONSTANTS[text]) if text in CONSTANTS else tree.Name(span, text)

    def _call(self, span: Span, parts: Parts) -> tree.Apply:
        return tree.Apply(span, self._word(parts[0]), self._separated(parts))

    def _literal(self, span: Span, parts: Parts) -> tree.Literal:
        return self._value(parts[0])

    def _list(self, span: Span, parts: Parts) -> tree.ListOf:
        return tree.ListOf(span, self._separated(parts))

    def _group(self, span: Span, parts: Parts) -> tree.Group:
        return tree.Group(span, parts[1])

    def _separated(self, parts: Parts) -> list[tree.Expr]:
        """The items between commas. `1,000` parses as two of them, and was hardly meant so."""
        items = _all(parts, tree.Expr)
        for item in items:
            last = item.right if isinstance(item, tree.Binary) else item
            if isinstance(last, tree.Literal) and (found := _GROUPED_NUMBER.match(self._file.text, last.span.start)):
                span, text = Span(*found.span()), found[0]
                fix = Fix("Separate thousands with `_`", span, text.replace(",", "_"))
                advice = f"write `{fix.replacement}` for one number, or `{text.replace(',', ', ')}` for several"
                severity: Severity = "error" if ",0" in text else "warning"
                self._report("number-separator", span, f"`{text}` is more than one number", advice, fix, severity)
                break
        return items


class TooDeepError(Exception):
    def __init__(self, span: Span) -> None:
        self.span = span


def _call_as_target(pattern: tree.Expr) -> tree.Expr:
    """`ignore customers(seen)` has the form of a call."""
    if not isinstance(pattern, tree.Apply) or pattern.function.text in FUNCTIONS:
        return pattern
    columns = [tree.Word(each.span, text) for each in pattern.arguments if (text := _dotted(each))]
    table = tree.Name(pattern.function.span, pattern.function.text)
    return tree.Target(pattern.span, table, columns) if 0 < len(columns) == len(pattern.arguments) else pattern


def _dotted(expr: tree.Expr) -> str | None:
    match expr:
        case tree.Name(text=text) | tree.Literal(kind="text", value=text):
            return text
        case tree.Member(owner=owner, field=field) if holder := _dotted(owner):
            return f"{holder}.{field.text}"
    return None


def _operands(node: Tree[Token]) -> list[Any]:
    """A long chain of one operator is a deep tree to Lark, and one flat node to everything after it."""
    operator, backwards = node.children[1], []
    current: Any = node
    while isinstance(current, Tree) and current.data == "logic" and current.children[1] == operator:
        backwards += current.children[:0:-1]
        current = current.children[0]
    return [current, *reversed(backwards)]


def _all(parts: Parts, kind: type[Kind]) -> list[Kind]:
    return [part for part in parts if isinstance(part, kind)]


def _one(parts: Parts, kind: type[Kind]) -> Kind | None:
    return next(iter(_all(parts, kind)), None)


def _tokens(parts: Parts, terminal: str) -> list[Token]:
    return [part for part in parts if isinstance(part, Token) and part.type == terminal]
