"""What may be written at the cursor. The grammar says which keywords, and `value_completion` which names."""

import re
from typing import NamedTuple

from contractlang.analysis.module import Module
from contractlang.analysis.structure import missing_parts
from contractlang.lsp import vocabulary
from contractlang.lsp.cursor import Cursor, fill, locate
from contractlang.lsp.recipe_completion import suggest_recipes
from contractlang.lsp.suggestions import Suggestion, from_docs, from_forms
from contractlang.lsp.value_completion import suggest_values, unused_library
from contractlang.model.diagnostics import Span
from contractlang.model.evidence_kinds import EVIDENCE_KINDS
from contractlang.syntax.grammar import spellings

_ONCE = ("unit", "version", "consequence")
_NOT_IN_A_POLICY = ("unit", "outcome", "accept")
_DECLARES = re.compile(r"\w*\??[ \t]*[=:]")


class Completions(NamedTuple):
    word: Span
    suggestions: list[Suggestion]
    """The likeliest first."""


def complete(module: Module, offset: int) -> Completions:
    cursor = locate(module, offset)
    if cursor is None:
        return Completions(Span(offset, offset), [])
    by_label: dict[str, Suggestion] = {}
    for suggestion in [*_suggestions(module, cursor), *suggest_recipes(module, offset)]:
        by_label.setdefault(suggestion.label, suggestion)
    return Completions(cursor.word, list(by_label.values()))


def _suggestions(module: Module, cursor: Cursor) -> list[Suggestion]:
    if cursor.place == "header":
        return [] if cursor.pieces or cursor.in_text or module.document.header else _headers(module)
    expected = cursor.expected or frozenset()
    values = []
    if ("STRING" if cursor.in_text else "NAME") in expected and (hole := fill(module, cursor)):
        values = suggest_values(module, cursor, hole)
    if cursor.in_text:
        return values
    may_start_anew = bool(expected & {"$END", "RBRACE"}) or (cursor.expected is None and cursor.starts_line)
    may_start_anew |= cursor.place == "rubric" and "DEDUCT" in expected
    # A name such as `tests` is being typed over, and the Tab that leaves it must not accept a whole new entry.
    if cursor.place in ("evidence", "shape") and _DECLARES.match(module.file.text, cursor.word.end):
        return []
    starts = []
    if may_start_anew and cursor.place != "top":
        starts = from_forms(vocabulary.rules_of(cursor.place))
    elif may_start_anew and cursor.starts_line:
        starts = _items(module, cursor)
    keywords = _keywords(cursor, expected, may_start_anew)
    return [*starts, *values, *keywords] if cursor.starts_line else [*values, *keywords, *starts]


def _headers(module: Module) -> list[Suggestion]:
    forms = dict(vocabulary.HEADERS)
    if module.document.items:
        forms["contract"] = forms["contract"]._replace(snippet=forms["contract"].snippet.partition("\n")[0])
    return from_forms(forms)


def _items(module: Module, cursor: Cursor) -> list[Suggestion]:
    """The sections that are still missing, first those that the consequence level needs, and the other items."""
    document = module.document
    written = [section.name for section in document.sections()]
    written += [setting.keyword for keyword in _ONCE for setting in document.settings(keyword)]
    taken = {word.text for word in written if word.span.start != cursor.word.start}
    taken.update(_NOT_IN_A_POLICY * module.is_policy)
    forms = {section: vocabulary.section_form(section) for section in vocabulary.SECTION_DOCS} | vocabulary.ITEMS
    forms = {name: form for name, form in forms.items() if name not in taken}
    missing = ["failure" if part == "handoff required" else part for part in missing_parts(module)]
    needed = {name: forms[name] for name in missing if name in forms}
    uses = [Suggestion(f'use "{policy.label}"', "form", doc=policy.doc) for policy in unused_library(module)]
    return from_forms(needed, "still needed") + from_forms(forms) + uses


def _keywords(cursor: Cursor, expected: frozenset[str], may_start_anew: bool) -> list[Suggestion]:
    words = {spellings()[terminal] for terminal in expected if spellings().get(terminal, "").isalpha()}
    rules = vocabulary.rules_of(cursor.place)
    words -= _out_of_place([piece.text for piece in cursor.pieces], cursor.place)
    if may_start_anew:
        words -= {label.split()[0] for label in rules}
    found = from_forms({word: form for word, form in vocabulary.QUANTIFIERS.items() if word in words})
    if "every" in words:
        found += from_forms(vocabulary.LISTS)
    if cursor.place == "evidence" and words >= set(EVIDENCE_KINDS):
        return from_forms({kind: form._replace(snippet=form.snippet.split(" = ")[1]) for kind, form in rules.items()})
    # The rest of a phrase that has been begun: `required` after `handoff`.
    phrases = vocabulary.KEYWORDS | {label: form.doc for label, form in rules.items() if " " in label}
    previous = cursor.pieces[-1].text if cursor.pieces else ""
    for phrase, doc in phrases.items():
        rest = f" {phrase}".partition(f" {previous} ")[2]
        if rest and rest.split()[0] in words:
            found.append(Suggestion(rest, "keyword", doc=doc))
            words.discard(rest.split()[0])
    docs = {phrase: doc for phrase, doc in vocabulary.KEYWORDS.items() if phrase.split()[0] in words}
    return found + from_docs(docs, "keyword")


def _out_of_place(written: list[str], place: str) -> set[str]:
    """The words that the grammar takes after the start of an entry, but the checker does not."""
    if place == "effects" and written[:1] == ["ignore"]:
        return {*vocabulary.QUANTIFIERS, "not"}
    if place == "evidence" and (kind := next((kind for kind in EVIDENCE_KINDS if [kind] == written[2:3]), None)):
        options = {option for traits in EVIDENCE_KINDS.values() for option in traits.options}
        return options - (set(EVIDENCE_KINDS[kind].options) - set(written[3:]))
    return set()
