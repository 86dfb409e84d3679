"""Text from a run must stay text wherever it is shown."""

import re
from collections.abc import Callable

from contractlang.patterns.deferred import deferred
from contractlang.patterns.secrets import mask_secrets

# Control characters, marks that reorder or hide text, and halves of surrogate pairs from names that are not UTF-8.
_UNSAFE = deferred(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
# In a job's log, GitHub obeys `::name` at the start of a line. It, Azure and TeamCity obey `##…[` anywhere.
_LOG_COMMAND = deferred(r"^([^\S\n]*)(:)(?=:)|(#)(#)(?=(?:vso|teamcity)?\[)", re.MULTILINE)


def visible(text: str) -> str:
    """Spells out every character that could act on a terminal or break XML. Line feeds and tabs stay."""
    if text.replace("\n", "").isprintable():  # None of them is, and their regex is slow to compile.
        return text
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def visible_line(text: str) -> str:
    return visible(text).replace("\n", "\\n").replace("\t", "\\t")


def masked_line(text: str) -> str:
    return visible_line(mask_secrets(text))


def without_log_commands(output: str, spell: Callable[[int], str] = "\\x{:02x}".format) -> str:
    """Spells out one character of whatever a CI runner would obey. `spell` is the format's own escape."""
    return _LOG_COMMAND.sub(lambda found: (found[3] or found[1]) + spell(ord(found[4] or found[2])), output)
