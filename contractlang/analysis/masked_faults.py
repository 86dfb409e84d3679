"""A mistake hides those behind it. To show them at once, the sure fixes are made on a copy, which is analysed again."""

from collections.abc import Sequence

from contractlang.analysis.loader import analyse
from contractlang.analysis.module import Module
from contractlang.model.diagnostics import Diagnostic, Fix, SourceFile, Span
from contractlang.model.protocols import Sources

_MOST_ROUNDS = 6


def reveal_masked_faults(module: Module, sources: Sources) -> None:
    file, found = module.file, module.diagnostics
    rounds: list[list[Fix]] = []
    mended: list[Diagnostic] = []
    text = file.text
    while len(rounds) < _MOST_ROUNDS and (chosen := _apart(found)):
        mended += (_traced(each, rounds, file) for each in chosen)
        rounds.append([each.fix for each in chosen if each.fix])
        for fix in reversed(rounds[-1]):
            text = text[: fix.span.start] + fix.replacement + text[fix.span.end :]
        found = _diagnostics_of(text, file.path, sources)
    if rounds:
        # An error that only followed from a mended one is gone from the last round.
        left = (_traced(each, rounds, file) for each in found)
        module.diagnostics = sorted([*mended, *left], key=lambda each: each.span)


def _diagnostics_of(text: str, own: str, sources: Sources) -> list[Diagnostic]:
    class Mended:
        def read(self, path: str) -> str:
            return text if path == own else sources.read(path)

        def library(self) -> Sequence[str]:
            return sources.library()

    return analyse(own, Mended()).diagnostics


def _apart(diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    """The errors with sure fixes that do not overlap, in the order of the text."""
    chosen, end = [], -1
    sure = [(each.fix.span, each) for each in diagnostics if each.severity == "error" and each.fix and each.fix.is_sure]
    for span, each in sorted(sure, key=lambda pair: pair[0]):
        if span.start >= end:
            chosen.append(each)
            end = span.end
    return chosen


def _traced(diagnostic: Diagnostic, rounds: list[list[Fix]], file: SourceFile) -> Diagnostic:
    """At its place in the author's text. It keeps its fix only if no earlier fix touched that stretch."""
    span, fix = diagnostic.span, diagnostic.fix
    for made in reversed(rounds):
        span = _before(span, made)
        if fix:
            fix = fix._replace(span=_before(fix.span, made))
    is_untouched = fix and diagnostic.fix and file.excerpt(fix.span) == diagnostic.file.excerpt(diagnostic.fix.span)
    return diagnostic._replace(file=file, span=span, fix=fix if is_untouched else None)


def _before(span: Span, made: list[Fix]) -> Span:
    """A place inside a replacement goes to the edge of what was replaced."""
    start, end, growth = span.start, span.end, 0
    for fix in made:
        first = fix.span.start + growth
        last = first + len(fix.replacement)
        growth = last - fix.span.end
        start = span.start - growth if span.start >= last else fix.span.start if span.start >= first else start
        end = span.end - growth if span.end >= last else fix.span.end if span.end > first else end
    return Span(start, max(start, end))
