"""Text to a tree. There is always a tree: what does not parse is left out of it, and reported."""

import re
from typing import Any, NamedTuple

from lark import Token
from lark.exceptions import UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from contractlang.model.diagnostics import Diagnostic, SourceFile, Span
from contractlang.model.suggest import nearest
from contractlang.syntax import tree
from contractlang.syntax.borrowed import lesson, respelling
from contractlang.syntax.borrowings import HEADERS
from contractlang.syntax.builder import MOST_DEPTH, Builder, TooDeepError
from contractlang.syntax.chunks import ENTRY_WORDS, Chunk, split_entries, split_items, split_lines
from contractlang.syntax.forms import form
from contractlang.syntax.grammar import accepted, lark_parser, spellings
from contractlang.syntax.mistakes import explain
from contractlang.syntax.moving import hoisted, moved
from contractlang.syntax.scanner import Piece, scan

_TEXT_AFTER_A_RETURN = re.compile(r"\r[^\S\n]*\S")


class Parsed(NamedTuple):
    document: tree.Document
    diagnostics: list[Diagnostic]

    @property
    def has_errors(self) -> bool:
        return any(diagnostic.severity == "error" for diagnostic in self.diagnostics)


def parse(file: SourceFile) -> Parsed:
    whole = Span(0, len(file.text))
    diagnostics = _hidden_lines(file)
    try:
        document = Builder(file, diagnostics).build(lark_parser().parse(file.text, start="start"))
    except (UnexpectedInput, TooDeepError) as error:
        return _Recovery(file).parse(error)
    return Parsed(tree.Document(whole, document.header, document.items), diagnostics)


def _hidden_lines(file: SourceFile) -> list[Diagnostic]:
    """An editor starts a new line at a lone carriage return, but a comment runs on over it and would swallow rules."""
    comments = (p for p in scan(file.text) if p.kind == "comment") if _TEXT_AFTER_A_RETURN.search(file.text) else ()
    message = "this comment runs on past a lone carriage return, and hides what follows"
    advice = "save the file with LF or CRLF line ends"
    return [
        Diagnostic("syntax", "error", file, Span(piece.span.start, piece.span.start + found.start()), message, advice)
        for piece in comments
        if (found := _TEXT_AFTER_A_RETURN.search(piece.text))
    ]


class _Recovery:
    """Parses each item alone, and within a faulty section each entry, so that one mistake hides no other."""

    def __init__(self, file: SourceFile) -> None:
        self._file = file
        self._diagnostics = _hidden_lines(file)
        self._misplaced: list[tree.Syntax] = []
        self._is_policy = False

    def parse(self, first_error: UnexpectedInput | TooDeepError) -> Parsed:
        pieces = [piece for piece in scan(self._file.text) if piece.kind != "comment"]
        header = self._header(pieces)
        self._is_policy = header is not None and header.is_policy
        chunks = split_items(pieces[2:] if header else pieces)
        if header is None and chunks and not self._parses(chunks[0]):
            del chunks[0]  # Whatever stands in the header's place has been reported.
        items = [item for chunk in chunks for item in self._items(chunk)]
        items = sorted([*items, *self._misplaced], key=lambda item: item.span)
        parsed = Parsed(tree.Document(Span(0, len(self._file.text)), header, items), self._diagnostics)
        if not parsed.has_errors:
            # INVARIANT: a file that the grammar rejects has an error, however well its parts parse.
            self._diagnostics.append(self._diagnose(first_error, parsed.document.span, 0)[0])
        return parsed

    def _header(self, pieces: list[Piece]) -> tree.Header | None:
        keyword = nearest(pieces[0].text, ("contract", "policy"), cutoff=0.75) if pieces else None
        if keyword and len(pieces) > 1 and pieces[1].kind == "word":
            if keyword != pieces[0].text:
                self._diagnostics.append(explain(self._file, pieces[0].span, {keyword.upper()}, False).diagnostic)
            span = Span(pieces[0].span.start, pieces[1].span.end)
            return tree.Header(span, keyword == "policy", _word(pieces[1]))
        message = "a file opens with `contract NAME` or `policy NAME`"
        advice = "a name is made of letters, digits and `_`" if keyword else None
        span = pieces[0].span if pieces else Span(0, 0)
        fix = None
        if pieces and (taught := lesson(self._file, span, HEADERS)):
            advice, fix = taught.message, taught.fix
        self._diagnostics.append(Diagnostic("missing-header", "error", self._file, span, message, advice, fix))
        return None

    def _parses(self, chunk: Chunk) -> bool:
        return self._attempt(_extent(chunk))[0] is not None

    def _items(self, chunk: Chunk) -> list[tree.Syntax]:
        items: list[tree.Syntax] = []
        while chunk:
            item, diagnostics = self._attempt(_extent(chunk), section=_section_name(chunk))
            if item is None and (cut := self._line_break_at_fault(chunk, diagnostics[-1])):
                items += self._items(chunk[:cut])
                chunk = chunk[cut:]
                continue
            if item is None and (name := _section_name(chunk)):
                return [*items, self._section(name, chunk)]
            if item is None and (misplaced := self._misplaced_rule("", chunk)):
                diagnostics = [misplaced]
            self._diagnostics += self._with_form(diagnostics, None, chunk)
            return items + ([item] if item else _placeholders(chunk))
        return items

    def _line_break_at_fault(self, chunk: Chunk, fault: Diagnostic) -> int:
        """Where a chunk is a whole item followed by something else on a new line, the place of the second."""
        place = _new_line_at(chunk, fault)
        return place if place and self._parses(chunk[:place]) else 0

    def _section(self, name: str, chunk: Chunk) -> tree.Section:
        if name != chunk[0].text:
            self._diagnostics.append(explain(self._file, chunk[0].span, {name.upper()}, False).diagnostic)
        closings = [place for place, piece in enumerate(chunk) if piece.text == "}"]
        if not closings:
            message = f"`{name}` has no closing `}}`"
            self._diagnostics.append(Diagnostic("syntax", "error", self._file, chunk[1].span, message))
        elif closings[-1] + 1 < len(chunk):
            stray = chunk[closings[-1] + 1]
            fault = self._misplaced_rule("", chunk[closings[-1] + 1 :])
            fault = fault or explain(self._file, stray.span, {"ACCEPT"}, False).diagnostic
            self._diagnostics += self._with_form([fault], None, [stray])
        body = split_entries(name, chunk[2 : closings[-1] if closings else None])
        entries = [entry for written in body for entry in self._entries(name, written)]
        return tree.Section(_extent(chunk), tree.Word(chunk[0].span, name), entries)

    def _entries(self, name: str, entry: Chunk) -> list[tree.Syntax]:
        if entry[0].text == "let" and len(entry) > 2:
            return self._misplaced_let(name, entry)
        section, diagnostics = self._attempt_within(name, entry)
        if section is None and len(lines := split_lines(entry, self._column)) > 1:
            return [each for line in lines for each in self._entries(name, line)]
        if section is None and (misplaced := self._misplaced_rule(name, entry)):
            diagnostics = [misplaced]
        self._diagnostics += self._with_form(diagnostics, name, entry)
        if section is None and (cut := _new_line_at(entry, diagnostics[-1])):
            # A word that starts no entry does not spoil the whole one above it.
            section, _ = self._attempt_within(name, entry[:cut])
        if section:
            return list(section.entries)
        if name == "evidence" and entry[0].kind == "word" and len(entry) > 1:
            return [tree.SourceDecl(_extent(entry), _word(entry[0]), "data", tree.Broken(_extent(entry)), [])]
        return []

    def _misplaced_let(self, name: str, entry: Chunk) -> list[tree.Syntax]:
        """It still declares its name."""
        word = Span(entry[0].span.start, entry[1].span.start)
        if name == "evidence":
            self._diagnostics.append(Diagnostic("syntax", "error", self._file, word, *respelling(self._file, word, "")))
            return self._entries(name, entry[1:])
        message, advice = "a `let` does not go inside a section", f"move it above `{name} {{`"
        fix = hoisted(self._file.text, _extent(entry))
        self._diagnostics.append(Diagnostic("syntax", "error", self._file, entry[0].span, message, advice, fix))
        self._misplaced += self._items(entry)
        return []

    def _misplaced_rule(self, name: str, entry: Chunk) -> Diagnostic | None:
        """`name` is the section that it stands in, or empty."""
        if (home := self._other_home(name, entry)) is None:
            return None
        message = f"this rule does not go in `{name}`" if name else "this rule stands outside any section"
        fix = moved(self._file.text, _extent(entry), home)
        return Diagnostic("syntax", "error", self._file, _extent(entry), message, f"move it into `{home} {{ … }}`", fix)

    def _other_home(self, name: str, entry: Chunk) -> str | None:
        """`interventions` is left out, since it takes any word after `deny`."""
        homes = [home for home, words in ENTRY_WORDS.items() if entry[0].text in words or not words]
        if entry[0].text in ENTRY_WORDS["accept"]:
            # A clause is written the same in every section that takes one.
            homes = [] if name in homes and name != "evidence" else ["conduct" if self._is_policy else "accept"]
        return next((home for home in homes if home not in (name, "interventions") and self._fits(home, entry)), None)

    def _fits(self, section: str, entry: Chunk) -> bool:
        """No fault is explained, since that costs far more than to find one."""
        span, opening, faults = _extent(entry), f"{section} {{ ", list[Diagnostic]()
        try:
            parsed = lark_parser().parse(f"{opening}{self._file.excerpt(span)}\n}}", "item")
            Builder(self._file, faults, span.start - len(opening)).build(parsed)
        except (UnexpectedInput, TooDeepError):
            return False
        return not faults

    def _with_form(self, diagnostics: list[Diagnostic], section: str | None, chunk: Chunk) -> list[Diagnostic]:
        """A list of expected tokens does not say how the whole is written."""
        help = form(section, self._file.excerpt(_extent(chunk)))
        return [
            found._replace(help=help) if found.code == "syntax" and not (found.help or found.fix) else found
            for found in diagnostics
        ]

    def _column(self, piece: Piece) -> int:
        return self._file.position(piece.span.start)[1]

    def _attempt_within(self, section: str, entry: Chunk) -> tuple[Any, list[Diagnostic]]:
        return self._attempt(_extent(entry), f"{section} {{ ", "\n}", section)

    def _attempt(
        self, span: Span, opening: str = "", closing: str = "", section: str | None = None
    ) -> tuple[Any, list[Diagnostic]]:
        """One item, or `None`. Mistyped keywords and operators are reported and then read as they were meant."""
        shift = span.start - len(opening)
        diagnostics: list[Diagnostic] = []

        def repair(error: UnexpectedInput) -> bool:
            diagnostic, meant = self._diagnose(error, span, shift, section)
            diagnostics.append(diagnostic)
            if meant is None or not isinstance(error, UnexpectedToken):
                return False
            terminal = next((name for name, text in spellings().items() if text == meant), "COMPARE")
            error.interactive_parser.feed_token(Token.new_borrow_pos(terminal, meant, error.token))
            return True

        try:
            parsed = lark_parser().parse(opening + self._file.excerpt(span) + closing, "item", on_error=repair)
            return Builder(self._file, diagnostics, shift).build(parsed), diagnostics
        except TooDeepError as error:
            return None, [self._diagnose(error, span, shift)[0]]
        except UnexpectedInput as error:
            return None, diagnostics or [self._diagnose(error, span, shift, section)[0]]

    def _diagnose(
        self, error: UnexpectedInput | TooDeepError, within: Span, shift: int, section: str | None = None
    ) -> tuple[Diagnostic, str | None]:
        if isinstance(error, TooDeepError):
            message = f"this is nested more than {MOST_DEPTH} deep"
            return Diagnostic("too-deep", "error", self._file, error.span, message, "name its parts with `let`"), None
        start = end = (error.pos_in_stream or 0) + shift
        at_end = start >= within.end
        if isinstance(error, UnexpectedToken):
            at_end = at_end or error.token.type == "$END"
            end += len(error.token)
        if at_end:
            start, end = next((p.span for p in reversed(scan(self._file.text, *within)) if p.kind != "comment"), within)
        elif isinstance(error, UnexpectedCharacters):
            end += 1
        else:
            # Out of context the lexer may take `/` and the rest of the line for a regex.
            end = min(end, within.end)
        expected = set(accepted(error.interactive_parser))
        if expected == {"$END"} and not at_end:
            expected = {"ACCEPT"}
        return explain(self._file, Span(start, end), expected, at_end, section)


def _new_line_at(chunk: Chunk, fault: Diagnostic) -> int:
    """The place of the piece at fault if it starts a line, else 0."""
    return next((n for n, piece in enumerate(chunk) if piece.span.start == fault.span.start and piece.starts_line), 0)


def _section_name(chunk: Chunk) -> str | None:
    return nearest(chunk[0].text, ENTRY_WORDS, cutoff=0.7) if len(chunk) > 1 and chunk[1].text == "{" else None


def _placeholders(chunk: Chunk) -> list[tree.Syntax]:
    """A declaration that did not parse still declares its name."""
    if len(chunk) < 2 or chunk[1].kind != "word":
        return []
    span, name = _extent(chunk), _word(chunk[1])
    declarations: dict[str, tree.Syntax] = {
        "let": tree.LetDecl(span, name, tree.Broken(span)),
        "param": tree.ParamDecl(span, name, None, None),
        "shape": tree.ShapeDecl(span, name, [], is_broken=True),
        "rubric": tree.RubricDecl(span, name, name, []),
    }
    return [declarations[chunk[0].text]] if chunk[0].text in declarations else []


def _extent(chunk: Chunk) -> Span:
    return Span(chunk[0].span.start, chunk[-1].span.end)


def _word(piece: Piece) -> tree.Word:
    return tree.Word(piece.span, piece.text)
