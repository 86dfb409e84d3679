"""What a syntax error most likely was, in the author's terms."""

import re
from typing import NamedTuple

from contractlang.model.diagnostics import Diagnostic, Fix, SourceFile, Span
from contractlang.model.suggest import nearest
from contractlang.syntax import borrowings
from contractlang.syntax.borrowed import lesson
from contractlang.syntax.borrowed_rules import RULES
from contractlang.syntax.chunks import ENTRY_WORDS
from contractlang.syntax.grammar import spellings

_OPERATORS = ("and", "or", "implies", "in", "not", "matches", "like", "+", "-", "*", "/", ".", "[", "(")
_TERMINALS = {
    "NAME": "a name",
    "DECLARED": "a name",
    "STRING": "text in double quotes",
    "NUMBER": "a number",
    "DURATION": "a duration such as `2m`",
    "REGEX": "a regex such as `/yes/i`",
    "RANGE": "a range such as `1..5`",
}
_INDENTED_BLOCK = re.compile(r":[ \t]*((?:\r?\n[ \t]+\S[^\r\n]*)+)")
# One condition, after which nothing goes on that a quantifier would swallow.
_BODY_IN_BRACES = re.compile(r"\{(?:\s*require\b)?((?:(?!\brequire\b)[^{}#])+)\}(?!\s*(?:and|or|implies)\b)")
_ROWS = (*borrowings.COMMENTS, *RULES, *borrowings.SYNTAX)
_CURLY_QUOTES = "“”„‘’«»"


class Mistake(NamedTuple):
    """With a `repair`, parsing can go on as if that keyword or operator had been written."""

    diagnostic: Diagnostic
    repair: str | None = None


def explain(file: SourceFile, span: Span, expected: set[str], at_end: bool, section: str | None = None) -> Mistake:
    """`span` is the token or character that the parser refused, or the last token if the text ran out."""

    def mistake(code: str, message: str, help: str | None = None, fix: Fix | None = None) -> Diagnostic:
        sure = fix._replace(is_sure=True) if fix else None
        return Diagnostic(code, "error", file, fix.span if fix else span, message, help, sure)

    found = file.excerpt(span)
    words = sorted(spellings()[name] for name in expected if spellings().get(name, "").isalpha())
    rows = (
        row
        for row in _ROWS
        if (row.needs is None or row.needs in expected) and (row.within is None or section in row.within.split())
    )
    if not found.startswith(("'", *_CURLY_QUOTES)) and (taught := lesson(file, span, rows)):
        return Mistake(Diagnostic("syntax", "error", file, span, *taught))
    if at_end:
        return Mistake(mistake("syntax", f"expected {_describe(expected)} after `{_short(found)}`"))
    if known := _known_slip(file, span, expected):
        return Mistake(mistake(*known))
    if found == "=" and "COMPARE" in expected:
        fix = Fix("Change to `==`", span, "==")
        return Mistake(mistake("single-equals", "`=` does not compare; did you mean `==`?", fix=fix), "==")
    if found.isidentifier() and not _belongs_elsewhere(found) and (keyword := nearest(found, words, cutoff=0.7)):
        fix = Fix(f"Change to `{keyword}`", span, keyword)
        message = f"`{found}` is not a keyword here; did you mean `{keyword}`?"
        return Mistake(mistake("unknown-keyword", message, fix=fix), keyword)
    return Mistake(
        mistake("syntax", f"expected {_describe(expected)}, found `{_short(found)}`", _advice(found, expected))
    )


def _known_slip(file: SourceFile, span: Span, expected: set[str]) -> tuple[str, str, str | None, Fix | None] | None:
    text, start = file.text, span.start
    line_start = text.rfind("\n", 0, start) + 1
    if text[start] in _CURLY_QUOTES or text[start] == "'":
        quoted = re.compile(f"[{_CURLY_QUOTES}']([^{_CURLY_QUOTES}'\"\n]*)[{_CURLY_QUOTES}'\"]").match(text, start)
        fix = Fix("Use straight double quotes", Span(*quoted.span()), f'"{quoted[1]}"') if quoted else None
        if text[start] == "'":
            return "bad-text", "text goes in double quotes", None, fix
        advice = 'word processors put these in; write `"` instead'
        return "curly-quote", f"`{text[start]}` is a curly quote", advice, fix
    if text[start] == '"' and span.end == start + 1:
        curly = any(quote in text[start:].partition("\n")[0] for quote in _CURLY_QUOTES)
        if curly:
            return "curly-quote", "this text ends in a curly quote", 'write `"` instead', None
        return "bad-text", "this text has no closing quote", 'text of several lines goes in `"""`', None
    for number in re.compile(r"\$?\d{1,3}(,\d{3})+(\.\d+)?").finditer(text, line_start, start + 40):
        if number.start() < start < number.end():
            fix = Fix("Separate thousands with `_`", Span(*number.span()), number[0].replace(",", "_"))
            return "number-separator", f"`{number[0]}` is not a number", f"write `{fix.replacement}`", fix
    if start and text[start - 1].isdigit() and text[start].isalpha():
        return "syntax", f"`{file.excerpt(span)}` is not a unit", "a duration ends in `ms`, `s`, `m`, `h` or `d`", None
    if expected == {"LBRACE"} and (block := _INDENTED_BLOCK.match(text, start)):
        entries = re.sub(r"(?m)^([ \t]+)- +", r"\1", block[1])
        line_end = "\r\n" if "\r\n" in entries else "\n"
        fix = Fix("Put them in braces", Span(*block.span()), f" {{{entries}{line_end}}}")
        return "syntax", "a section's entries stand in braces", "write `accept { require … }`", fix
    if text[start] == "{" and "COLON" in expected and (block := _BODY_IN_BRACES.match(text, start)):
        span = Span(len(text[:start].rstrip()), block.end())
        fix = Fix("Use `:`", span, f": {block[1].strip()}")
        return "syntax", "a condition follows a `:`, and has no braces", "write `every x in list: condition`", fix
    if text[start] == "/" and "REGEX" in expected:
        advice = "a `/` inside it is written `\\/`, and it needs no `g`"
        return "bad-regex", "this regex is not closed, or has a flag other than `i`, `m` and `s`", advice, None
    return None


def _belongs_elsewhere(word: str) -> list[str]:
    return [section for section, words in ENTRY_WORDS.items() if word in words]


def _advice(found: str, expected: set[str]) -> str | None:
    if found == "(" and "DOT" in expected and "DENY" not in expected:
        return "values have no methods: a function takes the value, as in `lower(text)` or `find(text, /\\S+/)`"
    if found == "*" and "NUMBER" in expected:
        return "`count` takes a list, as in `count([r for r in rows where …])`, and a glob goes in double quotes"
    if found in ("if", "else", "then", "unless", "?") and "DENY" not in expected:
        return "there is no `if`: write `a implies b`, and for the other case `not a implies c`"
    if found in ENTRY_WORDS and "RBRACE" in expected:
        return "the section before it may lack its `}`"
    if found in ("require", "prefer"):
        return None if "NAME" in expected else "a clause stands inside a section such as `accept { … }`"
    return None


def _describe(expected: set[str]) -> str:
    if {"NAME", "NUMBER", "STRING"} <= expected:
        return "an expression"
    if "ACCEPT" in expected:
        return "a section or a declaration"
    after_a_value = "PLUS" in expected or "AND" in expected
    spelled = {spellings()[name] for name in expected if name in spellings()}
    if after_a_value:
        spelled.difference_update(_OPERATORS)
    choices = sorted({_TERMINALS[name] for name in expected if name in _TERMINALS})
    choices += [f"`{text}`" for text in sorted(spelled, key=lambda text: (not text.isalpha(), text))]
    return _either(["an operator"] * after_a_value + choices) if choices or after_a_value else "the end of this item"


def _either(choices: list[str]) -> str:
    return " or ".join(filter(None, [", ".join(choices[:-1]), choices[-1]]))


def _short(text: str) -> str:
    line = text.partition("\n")[0]
    return line if len(line) <= 30 else line[:29] + "…"
