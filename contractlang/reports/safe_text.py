"""Text from a run must stay text wherever it is shown."""

import re

# Control characters, marks that reorder text, and halves of surrogate pairs from names that are not UTF-8.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: str) -> str:
    """Spells out every character that could act on a terminal or break XML. Line feeds and tabs stay."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def visible_line(text: str) -> str:
    return visible(text).replace("\n", "\\n").replace("\t", "\\t")
