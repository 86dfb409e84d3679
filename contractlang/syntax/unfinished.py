"""What the grammar makes of an item that is still being typed."""

from contextlib import suppress

from lark import Token
from lark.exceptions import UnexpectedInput

from contractlang.model.diagnostics import SourceFile
from contractlang.syntax import tree
from contractlang.syntax.builder import MOST_DEPTH, Builder, TooDeepError
from contractlang.syntax.grammar import accepted, lark_parser, spellings

# The first of these that the parser takes brings an item nearer to its end.
_ENDINGS = ("RBRACE", "RSQB", "RPAR", "COLON", "BEFORE", "TOOL", "NAME", "IN", "EQUAL", "STRING")


def expected_after(text: str) -> frozenset[str] | None:
    """The terminals that may follow the start of an item, or `None` if it has already gone wrong."""
    parser = lark_parser().parse_interactive(text, "item")
    try:
        parser.exhaust_lexer()
    except UnexpectedInput:
        return None
    return accepted(parser)


def finish_item(text: str, offset: int) -> tree.Syntax | None:
    """The item that `text` starts, read through the token at `offset` and then closed in the shortest way.

    Inside `[ ]` it reads on while it can, since a comprehension declares its variable after its first use.
    """
    parser = lark_parser().parse_interactive(text, "item")
    depth, end = 0, 0
    with suppress(UnexpectedInput):
        for token in parser.lexer_thread.lex(parser.parser_state):  # type: ignore[no-untyped-call]
            parser.feed_token(token)
            depth, end = depth + (token == "[") - (token == "]"), token.end_pos
            if end > offset and not depth:
                break
    for _ in range(4 * MOST_DEPTH if end > offset else 0):
        expected = accepted(parser)
        if "$END" in expected:
            with suppress(TooDeepError):
                item: tree.Syntax = Builder(SourceFile("", text), []).build(parser.feed_eof())  # type: ignore[no-untyped-call]
                return item
        terminal = next((terminal for terminal in _ENDINGS if terminal in expected), None)
        if terminal is None or "$END" in expected:
            break
        spelling = spellings().get(terminal, '""' if terminal == "STRING" else "_")
        parser.feed_token(Token(terminal, spelling, start_pos=end, end_pos=end))
    return None
