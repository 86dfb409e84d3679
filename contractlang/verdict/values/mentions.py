"""Whether a text has a phrase as whole words."""

import re
import unicodedata
from functools import lru_cache

from contractlang.model.values import Truth, Unknown
from contractlang.patterns.deferred import deferred

_MINUS = "\N{MINUS SIGN}"
_PLAIN_MARKS = str.maketrans("‘’“”" + _MINUS + "\N{HYPHEN}\N{EN DASH}", "''\"\"---")
_GROUPED_NUMBER = deferred(r"(?<![\d.,])\d{1,3}(?:,\d{3})+(?!,?\d)")
_BARE_FRACTION = deferred(r"(?<![^\s(=*$€£¥-])\.(?=\d)")
_DASH_AND_DIGIT = deferred(r"-([$€£¥]?)(?=\d)")
_ZERO_FRACTION = deferred(r"\.0+(?!\.?\d)")
# A version or a section only looks like a decimal: 3.10 is not 3.1.
_NUMBERED = r"\b(?:v|version|release|section|clause|python) ?|§ ?|[a-z](?:==|@|-)"
_DECIMAL = deferred(rf"({_NUMBERED})?(?<![\d.])(\d+\.\d+)(?!\.?\d)")

_QUOTED_LINE = deferred(r"^ {0,3}(?:> ?)+(?<= )", re.MULTILINE)
_LINK = deferred(r"(?<![0-9A-Za-z_])!?\[([^\[\]]+)\]\((?:[^()\s]|\([^()\s]*\))*(?: \"[^\"\n]*\")?\)")
# Marks that touch a word or a path are a product, a glob or a name, as in `2*3*4`, `*/src/*` and `__init__.py`.
_STRESS = deferred(
    r"(?<![0-9A-Za-z_*/.\\])[*_]{1,3}(?![\s/.*_])((?:(?! _)[^*]){1,500}?)"
    r"(?<![\s/_\\])[*_]{1,3}(?![0-9A-Za-z_*/]|\.\w)"
)
_CODE_OR_ESCAPE = deferred(r"`|\\(?=[*_\[\]])")


def mentions(text: str, phrase: str) -> Truth:
    """Each reading drops more, so the stricter go first: they have a link's address, and the zero of 3.10."""
    if not _as_written(phrase):
        return Unknown("the phrase to look for is empty")
    return any(_has_words(read(text), read(phrase)) for read in (_as_written, _without_marks, _without_zeros))


@lru_cache(maxsize=64)
def _as_written(text: str) -> str:
    plain = " ".join(unicodedata.normalize("NFKC", text).casefold().translate(_PLAIN_MARKS).split())
    plain = _GROUPED_NUMBER.sub(lambda number: number[0].replace(",", ""), _BARE_FRACTION.sub("0.", plain))
    return _DASH_AND_DIGIT.sub(_signed, plain)


def _signed(dash: re.Match[str]) -> str:
    """A sign becomes a minus next to its digits. A dash that joins two things, as in 4-8 or utf-8, stays."""
    before = dash.string[dash.start() - 1] if dash.start() else " "
    return dash[0] if _is_word_part(before) or before in "%°)]-" else dash[1] + _MINUS


@lru_cache(maxsize=64)
def _without_marks(text: str) -> str:
    """As Markdown would show it. Stress may lie within stress."""
    shown = _LINK.sub(r"\1", _QUOTED_LINE.sub("", text))
    shown = _CODE_OR_ESCAPE.sub("", _STRESS.sub(r"\1", _STRESS.sub(r"\1", shown)))
    return _as_written(shown)


@lru_cache(maxsize=64)
def _without_zeros(text: str) -> str:
    """A version is joined to a letter, so that it equals no decimal."""
    return _DECIMAL.sub(lambda n: f"{n[1]}v{n[2]}" if n[1] else n[2].rstrip("0").rstrip("."), _without_marks(text))


def _has_words(text: str, phrase: str) -> bool:
    start = text.find(phrase) if phrase else -1
    while start >= 0:
        if _starts_a_word(text, start) and _ends_a_word(text, start + len(phrase)):
            return True
        start = text.find(phrase, start + 1)
    return False


def _starts_a_word(text: str, start: int) -> bool:
    """`8` is in neither `-8` nor `1.8`."""
    if start == 0:
        return True
    is_a_fraction = text[start - 1] == "." and text[max(start - 2, 0)].isdigit() and text[start].isdigit()
    return not (text[start - 1] == _MINUS or is_a_fraction or _joined(text[start - 1], text[start]))


def _ends_a_word(text: str, end: int) -> bool:
    """`10` is in `10.00` and at the end of a sentence, but not in `10.5`."""
    if end == len(text):
        return True
    if text[end - 1].isdigit() and text[end] == "." and text[end + 1 : end + 2].isdigit():
        return _ZERO_FRACTION.match(text, end) is not None
    return not _joined(text[end - 1], text[end])


def _joined(before: str, after: str) -> bool:
    return _is_word_part(before) and _is_word_part(after)


def _is_word_part(character: str) -> bool:
    # Chinese and Japanese put no spaces between words.
    return (character.isalnum() or character == "_") and unicodedata.east_asian_width(character) != "W"
