"""Finding a spelling of another language at a fault, and writing it in ours.

The tables are in `borrowings.py` and `borrowed_rules.py`.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from contractlang.model.diagnostics import Fix, SourceFile, Span

_LONGEST_LINE = 400
_QUOTED = re.compile(r""""(?:\\.|[^"\\])*"|(?<!\w)'(?:\\.|[^'\\])*'|(?<=matches )/(?:\\.|[^/\\])+/|#.*""")
_BALANCED = r"[^()\[\]]"
for _ in range(4):
    _BALANCED = rf"(?:[^()\[\]]|[(\[]{_BALANCED}*[)\]])"
_TEXT = r"""(?:"_*"|'_*')"""
_ATOM = rf"(?:{_TEXT}|\$?\w+%?|\({_BALANCED}*\)|\[{_BALANCED}*\])"
_VERBS = r"(?:not|never|does|must|should|is|require|prefer)\b"
_PARTS = {
    "value": rf"(?<![\w.$)\]])(?!{_VERBS}){_ATOM}(?:\.\w+|\({_BALANCED}*\)|\[{_BALANCED}*\])*(?!\w)",
    "any": rf"{_BALANCED}+?",
    "argument": rf"(?:(?!,){_BALANCED})+?",
    "name": r"\b[A-Za-z_]\w*\b",
    "text": _TEXT,
    "number": r"(?<![\w.])\d[\d_]*(?:\.\d+)?",
    "compare": r"(?:[<>=!]=|[<>])",
}
_ANCHORS = {"<start>": r"(?:^|(?<=\{))\s*(?P<from>)", "<end>": r"(?=\s*(?:\}|$))"}
# What may follow a condition without becoming a part of it, or taking a part of it.
_CLOSES = re.compile(
    r"(?:\s|#.*)*(?:[)}\]]|\Z|(?<=\s)(?:require|prefer|allow|deny|let)\b|(?P<joins>:|&&|\|\||(?:and|or|implies)\b))"
)
_GOES_ON = re.compile(r"\s*(?:#.*\n\s*)*(?:and|or|implies|where)\b")


class Borrowing(NamedTuple):
    """In `pattern`, `<x:value>` names a part, a space is optional blanks, and `~` is needed ones.

    `ours` is a template over the parts, or a function of them that may decline. A part named `at` must
    be where the fault is.
    """

    pattern: str
    ours: str | Callable[..., str | None]
    note: str | None = None
    needs: str | None = None
    """A terminal that the parser must be ready for."""
    within: str | None = None
    """The sections in which it applies."""


class Lesson(NamedTuple):
    message: str
    help: str | None
    fix: Fix


def lesson(file: SourceFile, fault: Span, table: Iterable[Borrowing]) -> Lesson | None:
    """From the first row that fits the text at the fault."""
    number, column = file.position(fault.start)
    line, place = file.line(number), column - 1
    if len(line) > _LONGEST_LINE:
        return None
    masked = _QUOTED.sub(_mask, line)
    for row in table:
        if found := _match_at(_compiled(row.pattern), masked, place):
            parts = {name: _double_quoted(line[slice(*found.span(name))]) for name in found.re.groupindex}
            start = max(found.start(), found.start("from") if parts.pop("from", None) is not None else 0)
            parts.pop("at", None)
            span = Span(fault.start - place + start, fault.start - place + found.end())
            ours = row.ours.format(**parts) if isinstance(row.ours, str) else row.ours(**parts)
            if ours is None or ours == file.excerpt(span):
                continue
            # The row has seen only a part: of an operand, as in `a + b contains c`, or of an entry of several lines.
            is_in_a_sum = ours.startswith("«") and _is_in_a_sum(masked[:start], masked[found.end() :])
            if is_in_a_sum or (ours and row.pattern.endswith("<end>") and _GOES_ON.match(file.text, span.end)):
                return None
            return respelling(file, span, ours, row.note)
    return None


def _is_in_a_sum(before: str, after: str) -> bool:
    return bool(re.search(r"\S\s*[-+*/]\s*$", before) or re.match(r"\s*[-+*/](?![-*/>])", after))


def respelling(file: SourceFile, span: Span, ours: str, note: str | None = None) -> Lesson:
    theirs = " ".join(file.excerpt(span).split())
    ours = _spaced(_enclosed(ours, file.text, span), file.text, span)
    if not ours:
        return Lesson(f"leave out `{theirs}`", note, Fix("Remove it", span, "", is_sure=True))
    fix = Fix(f"Change to `{ours.strip()}`", span, ours, is_sure=True)
    return Lesson(f"`{theirs}` is written `{ours.strip()}` here", note, fix)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    pattern = pattern.replace(" ", r"\s*").replace("~", r"\s+")
    pattern = re.sub(r"<(\w+):(\w+)>", lambda part: f"(?P<{part[1]}>{_PARTS[part[2]]})", pattern)
    for anchor, meaning in _ANCHORS.items():
        pattern = pattern.replace(anchor, meaning)
    return re.compile(pattern, re.IGNORECASE)


def _match_at(pattern: re.Pattern[str], line: str, place: int) -> re.Match[str] | None:
    start = 0
    while start <= place and (found := pattern.search(line, start)):
        first, last = found.span("at" if "at" in pattern.groupindex else 0)
        if first <= place < last:
            return found
        start = found.start() + 1
    return None


def _mask(quoted: re.Match[str]) -> str:
    """No row may match inside a text, a regex or a comment."""
    text = quoted[0]
    return " " * len(text) if text[0] == "#" else text[0] + "_" * (len(text) - 2) + text[-1]


def _double_quoted(part: str) -> str:
    def convert(quoted: re.Match[str]) -> str:
        text = quoted[0]
        return '"' + re.sub(r'\\?"', r'\\"', text[1:-1].replace("\\'", "'")) + '"' if text[0] == "'" else text

    return _QUOTED.sub(convert, part)


def _spaced(ours: str, text: str, span: Span) -> str:
    """`a&&b` must not become `aandb`."""
    before = re.fullmatch(r"\w\w", text[span.start - 1 : span.start] + ours[:1])
    after = re.fullmatch(r"\w\w", ours[-1:] + text[span.end : span.end + 1])
    return " " * bool(before) + ours + " " * bool(after)


def _enclosed(ours: str, text: str, span: Span) -> str:
    """A template in `«»` is a condition. It gets parentheses where its neighbours would change its meaning."""
    if not ours.startswith("«"):
        return ours
    ours = ours[1:-1]
    before, after = text[: span.start].rstrip(), _CLOSES.match(text, span.end)
    is_quantifier = ours.startswith(("every ", "some ", "no "))
    is_free = after and not (after["joins"] and is_quantifier) and not before.endswith(("==", "!="))
    return ours if is_free else f"({ours})"
