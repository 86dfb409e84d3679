"""Cutting a file that does not parse into items, and a section into entries, so that each is parsed alone."""

from collections.abc import Callable
from itertools import islice

from contractlang.syntax.scanner import Piece

Chunk = list[Piece]

_NAMED_BY_TEXT = ("version", "use", "delegate", "unit")
_NAMED_BY_WORD = {"let": ("=",), "param": (":",), "shape": ("{", "from"), "rubric": ('"',)}
_CLAUSE_WORDS = ("require", "prefer")
_JOINING_WORDS = ("and", "or", "implies", "where", "in", "if", "by", "before", "key", "query", "as", "within")
# Each section, and the words that start its entries.
ENTRY_WORDS = {
    "given": _CLAUSE_WORDS,
    "outcome": _CLAUSE_WORDS,
    "accept": _CLAUSE_WORDS,
    "conduct": _CLAUSE_WORDS,
    "evidence": (),
    "tools": ("tool", "command"),
    "authority": ("allow", "deny", *_CLAUSE_WORDS),
    "effects": ("allow", "deny", "ignore", *_CLAUSE_WORDS),
    "checkpoints": ("approve", *_CLAUSE_WORDS),
    "interventions": ("allow", "deny", *_CLAUSE_WORDS),
    "budget": ("time", "cost", "tokens", "calls", *_CLAUSE_WORDS),
    "failure": ("handoff", "pass", "blocked", "escalate", *_CLAUSE_WORDS),
    "recovery": ("retry", "never", "rollback", "escalate", *_CLAUSE_WORDS),
    "uncertainty": ("disclose", *_CLAUSE_WORDS),
}


def split_items(pieces: list[Piece]) -> list[Chunk]:
    depth = 0

    def starts_item(place: int) -> bool:
        nonlocal depth
        piece, previous = pieces[place], pieces[place - 1]
        depth = max(0, depth + (previous.text == "{") - (previous.text == "}"))
        after = [following.text for following in pieces[place + 1 : place + 3]] + ["", ""]
        if not _may_be_a_keyword(piece, previous):
            return False
        if _opens_an_item(piece, after) and not (piece.text == "let" and depth and _is_closed(pieces, place)):
            depth = 0
            return True
        # A mistyped keyword still starts an item, where nothing else could stand.
        return depth == 0 and (previous.text == "}" or (piece.starts_line and after[0] == "{"))

    return _split(pieces, starts_item)


def _is_closed(pieces: list[Piece], place: int) -> bool:
    """Whether the next brace closes the section that this place stands in."""
    return next((each.text for each in islice(pieces, place, None) if each.text in ("{", "}")), None) == "}"


def split_entries(section: str, body: list[Piece]) -> list[Chunk]:
    def starts_entry(place: int) -> bool:
        piece, previous = body[place], body[place - 1]
        after = body[place + 1].text if place + 1 < len(body) else ""
        if not _may_be_a_keyword(piece, previous) or previous.text == "never":
            return False
        if piece.text == "let" and after.isidentifier():
            return True
        if section == "evidence":
            return after == "=" and previous.text != "let"
        if piece.text in ("calls", "handoff"):
            return after != "." and previous.text not in ("in", "(")  # Both are also built-in names.
        return piece.text in ENTRY_WORDS[section]

    return _split(body, starts_entry)


def split_lines(entry: Chunk, column: Callable[[Piece], int]) -> list[Chunk]:
    """An entry that does not parse may be several, of which the later start with no known word."""
    depth = 0

    def starts_entry(place: int) -> bool:
        nonlocal depth
        piece, previous = entry[place], entry[place - 1]
        depth += (previous.text in ("(", "[", "{")) - (previous.text in (")", "]", "}"))
        is_level = piece.starts_line and column(piece) <= column(entry[0]) and depth <= 0
        is_joined = piece.text in _JOINING_WORDS or previous.text in (*_JOINING_WORDS, ":", ",", "=")
        return is_level and not is_joined and (piece.kind in ("word", "text") or piece.text == "-")

    return _split(entry, starts_entry)


def _may_be_a_keyword(piece: Piece, previous: Piece) -> bool:
    """A word after `.` is a field, unless the line above was left unfinished."""
    return piece.kind == "word" and (previous.text != "." or piece.starts_line)


def _opens_an_item(piece: Piece, after: list[str]) -> bool:
    if piece.text in ENTRY_WORDS:
        return after[0] == "{"
    if piece.text in _NAMED_BY_TEXT:
        return after[0].startswith(('"', "“"))
    if piece.text in _NAMED_BY_WORD:
        return after[1].startswith(_NAMED_BY_WORD[piece.text]) or (piece.starts_line and after[0].isidentifier())
    return piece.text == "consequence" and after[0].isidentifier()


def _split(pieces: list[Piece], starts_chunk: Callable[[int], bool]) -> list[Chunk]:
    chunks: list[Chunk] = []
    for place, piece in enumerate(pieces):
        if not chunks or starts_chunk(place):
            chunks.append([])
        chunks[-1].append(piece)
    return chunks
