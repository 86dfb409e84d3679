"""Just enough of SQL's syntax to find the parts of a `select`."""

import re
from collections.abc import Collection, Sequence

from contractlang.model.tuples import NamedTuple

_TOKEN = re.compile(
    r"""(?P<blank>\s+|--[^\n]*|/\*.*?(?:\*/|\Z))"""
    r"""|[xX]?'(?:[^']|'')*+'|"(?:[^"]|"")*+"|`(?:[^`]|``)*+`|\[[^\]]*+\]|(?:[\w$]|[^\x00-\x7f])++|.""",
    re.DOTALL,
)


class Token(NamedTuple):
    """A word, a sign, a quoted text or a whole bracketed group."""

    text: str
    lead: str
    """A space if anything stood between it and the token before."""

    @property
    def word(self) -> str:
        return self.text.lower()

    @property
    def is_group(self) -> bool:
        return self.text.startswith("(")

    @property
    def is_subquery(self) -> bool:
        return re.match(r"(?i)\(\s*(select|with)\b", self.text) is not None

    @property
    def name(self) -> str:
        """The identifier that it spells, or nothing."""
        first = self.text[0]
        if first in "\"`'[":
            return self.text[1:-1] if first == "[" else self.text[1:-1].replace(first * 2, first)
        return self.text if (first.isalpha() or first == "_") and "'" not in self.text else ""


def tokenize(sql: str) -> list[Token]:
    tokens = []
    depth = start = 0
    lead = ""
    for match in _TOKEN.finditer(sql):
        if match["blank"]:
            lead = " "
            continue
        start = start if depth else match.start()
        depth += (match[0] == "(") - (match[0] == ")")
        if not depth:
            tokens.append(Token(sql[start : match.end()], lead))
            lead = ""
    return tokens


def split_at(tokens: Sequence[Token], words: Collection[str], limit: int = -1, keep: bool = False) -> list[list[Token]]:
    """With `keep`, each separator opens the part after it."""
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.word in words and len(parts) != limit + 1:
            parts.append([token] if keep else [])
        else:
            parts[-1].append(token)
    return parts


def join_text(tokens: Sequence[Token]) -> str:
    return "".join(token.lead + token.text for token in tokens)


def canonical(sql: str) -> list[str]:
    """The same for statements that differ only in spacing, comments, case and the quoting of names."""
    texts = (match[0] for match in _TOKEN.finditer(sql) if not match["blank"])
    return [text if text.endswith("'") else (Token(text, "").name or text).lower() for text in texts]
