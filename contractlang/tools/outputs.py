"""What a call's output shows of what the call did."""

import re
from itertools import filterfalse

from contractlang.model.events import Call
from contractlang.model.values import Unknown
from contractlang.patterns.deferred import deferred
from contractlang.patterns.shell import Script
from contractlang.tools.catalogue import Catalogue
from contractlang.tools.commands import script_text
from contractlang.tools.searches import REVISION

SEARCHING = frozenset({"search", "shell"})
"""The kinds of call that may search."""
_MOST_LINES = 100
# As bash, dash and zsh word it, after the header that an agent may add. Bash then quotes the line.
_REFUSAL = (
    r"(?:Exit code \d+\s+)?[^\n]{0,80}?(?:sh|eval\)?):[^\n]{0,30}?"
    r"(?:unmatched |parse error|unexpected EOF|[Ss]yntax error)[^\n]*(?:\n[^\n]*: line \d+: [^\n]*)*\s*"
)
# Looking behind, in place of a `\b` in front, lets the search skip to the first letters.
_SEARCHER = deferred(r"(?:grep|rg(?<!\w..)|ag(?<!\w..)|ack(?<!\w...))\s")
# After a revision that `git grep` may print. A number alone is a count, and a complaint shows nothing.
_NAMED_LINE = (
    rf"(?m)^(?:{REVISION}:)?(?!//)((?:[A-Za-z]:\\)?[\w.~/\\@+\[\]()-]{{1,400}}+):"
    r"(?!\d*\r?$| (?:No such file|Permission denied|Is a directory|binary file))"
)


def may_search(call: Call) -> bool:
    return call.kind == "search" or (call.kind == "shell" and _SEARCHER.search(script_text(call) or "") is not None)


def names_shown(call: Call, output: str | None) -> tuple[str, ...]:
    """As `Call.shown` holds them."""
    if not (output and ":" in output and may_search(call)):
        return ()
    return tuple(name for name in dict.fromkeys(re.findall(_NAMED_LINE, output)) if not name.isdigit())


def is_refusal(output: str | Unknown) -> bool:
    """Whether all of it is a shell's complaint that it could not parse its script."""
    return isinstance(output, str) and len(output) < 10_000 and re.fullmatch(_REFUSAL, output) is not None


def what_ran(text: str, catalogue: Catalogue) -> Script | None:
    """Of a script that the shell refused. Bash runs the lines before the faulty one, but no part of that.

    `None` if the complaint may be about something else.
    """
    from contractlang.patterns.shell.parser import is_malformed

    if not is_malformed(text):
        return None
    lines = text.strip().split("\n")
    starts = ("\n".join(lines[:count]) for count in range(len(lines) - 1, 0, -1))
    return catalogue.script(next(filterfalse(is_malformed, starts), "")) if len(lines) <= _MOST_LINES else None
