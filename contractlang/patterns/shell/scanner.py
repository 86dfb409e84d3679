"""Reads the words of a shell script: quotes, expansions and here-documents."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import count

from contractlang.patterns.deferred import deferred
from contractlang.patterns.shell.tree import Node, NotFollowedError, Part, Redirect, ShellSyntaxError, Word

_BLANKS = re.compile(r"(?:[ \t]+|\r(?![^\n])|\\\n)*+(?:#[^\n]*)?")
_BARE_TEXT = re.compile(r"(?:[^ \t\r\n|&;()<>'\"\\$`]+|\r(?=[^\n]))++")
_QUOTED_TEXT = deferred(r"[^\"\\$`]+")
_VARIABLE = deferred(r"\$(?:([A-Za-z_]\w*|[\d@*#?$!-])|\{(\w+|[@*])\})", re.ASCII)
# After these, single quotes are quotes even inside double ones, as in "${name#'"'}".
_TAKES_A_PATTERN = deferred(r"!?(?:\w+|[@*])(?:\[[^\]]*\])?[#%/^,]", re.ASCII)
_ESCAPE = r"(?a)\\(?:(x[\da-fA-F]{1,2}|u[\da-fA-F]{1,4}|U[\da-fA-F]{1,8})|([0-7]{1,3})|(.))"
_MOST_SECOND_READINGS = 50
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "a": "\a", "b": "\b", "e": "\x1b", "f": "\f", "v": "\v"}


class Scanner(ABC):
    def __init__(self, text: str, outer: "Scanner | None" = None) -> None:
        self.text = text
        self._second_readings: Iterator[int] = outer._second_readings if outer else count(1)
        self.at = 0
        self.open_substitutions = 0
        self.pending_documents: list[Redirect] = []

    @abstractmethod
    def substitution(self) -> Node:
        """Parses commands up to and including a closing parenthesis."""

    @abstractmethod
    def script(self) -> Node:
        """Parses commands up to the end of the text."""

    def sees(self, start: str | tuple[str, ...]) -> bool:
        return self.text.startswith(start, self.at)

    def take(self, token: str) -> bool:
        self.skip_blanks()
        if found := self.text.startswith(token, self.at):
            self.at += len(token)
        return found

    def skip_blanks(self) -> None:
        if self.text[self.at : self.at + 1] in " \t\r\\#" and (found := _BLANKS.match(self.text, self.at)):
            self.at = found.end()

    def skip_lines(self) -> None:
        while self.take("\n"):
            documents, self.pending_documents = self.pending_documents, []
            for document in documents:
                document.target = self._document(document)

    def word(self) -> Word | None:
        self.skip_blanks()
        start = self.at
        parts: list[Part] = []
        while self.text[self.at : self.at + 1] not in " \t\n|&;)" and self._extend_word(parts):
            pass
        return Word(self.text[start : self.at], parts) if self.at > start else None

    def enclosed(self, opening: str, closing: str, quoted: bool = False) -> Part:
        """Reads up to the bracket that closes one just passed, keeping only the scripts inside."""
        start, depth = self.at, 1
        parts: list[Part] = []
        has_quotes = quoted and (opening or _TAKES_A_PATTERN.match(self.text, start))
        while depth:
            character = self.text[self.at : self.at + 1]
            if not character:
                raise ShellSyntaxError(f"`{closing}` is missing")
            if character == "'" and has_quotes:
                inside = self._delimited(r"'([^']*)'")
                parts += type(self)(inside, self)._quoted("") if opening else []
            elif character == "#" and opening and not quoted and self.text[self.at - 1] in " \t\n(":
                self.skip_blanks()
            elif character in '"\\$`' or (character == "'" and not quoted) or (not quoted and self.sees(("<(", ">("))):
                self._extend_word(parts)
            else:
                depth += (character == opening) - (character == closing)
                self.at += 1
        scripts = tuple(script for part in parts for script in part.scripts)
        return Part("expansion", self.text[start : self.at - 1], quoted, scripts)

    def arithmetic(self) -> Part | None:
        """Reads `((…))`, unless the text turns out to be a subshell within parentheses."""
        if not self.sees("(("):
            return None
        start = self.at
        self.at += 2
        inside = self.enclosed("(", ")", quoted=True)
        if self.sees(")"):
            self.at += 1
            return Part("operand", inside.text, True, inside.scripts)
        if next(self._second_readings) > _MOST_SECOND_READINGS:
            # Each `((` inside another would double the work.
            raise NotFollowedError("too many subshells open with `((`")
        self.at = start
        return None

    def _extend_word(self, parts: list[Part]) -> bool:
        if found := _BARE_TEXT.match(self.text, self.at):
            parts.append(Part("text", found[0], False))
            self.at = found.end()
        elif self.sees("'"):
            end = self.text.find("'", self.at + 1)
            if end < 0:
                raise ShellSyntaxError("a quote is not closed")
            parts.append(Part("text", self.text[self.at + 1 : end], True))
            self.at = end + 1
        elif self.sees(('"', '$"')):
            self.at = self.text.index('"', self.at) + 1
            parts += self._quoted('"') or [Part("text", "", True)]
        elif self.sees("\\"):
            if not self.sees("\\\n"):
                parts.append(Part("text", self.text[self.at + 1 : self.at + 2], True))
            self.at = min(self.at + 2, len(self.text))
        elif self.sees("$'"):
            parts.append(self._escaped_text())
        elif self.sees(("$", "`")):
            parts.append(self._expansion(quoted=False))
        elif self.sees(("<(", ">(")):
            direction = "<" if self.sees("<") else ">"
            self.at += 2
            parts.append(Part("pipe", direction, True, (self.substitution(),)))
        elif self.sees("(") and parts and not parts[-1].quoted and parts[-1].text.endswith(tuple("=?*+@!")):
            # An array or an extended glob.
            self.at += 1
            parts.append(self.enclosed("(", ")"))
        else:
            return False
        return True

    def _quoted(self, closing: str) -> list[Part]:
        """The inside of double quotes or, with no `closing`, of a here-document."""
        parts = []
        while self.at < len(self.text):
            if found := _QUOTED_TEXT.match(self.text, self.at):
                parts.append(Part("text", found[0], True))
                self.at = found.end()
            elif self.sees(("$", "`")):
                parts.append(self._expansion(quoted=True))
            elif self.sees(("\\$", "\\`", "\\\\", "\\\n")) or (closing and self.sees('\\"')):
                parts.append(Part("text", self.text[self.at + 1].strip("\n"), True))
                self.at += 2
            else:
                self.at += 1
                if self.text[self.at - 1] == closing:
                    return parts
                parts.append(Part("text", self.text[self.at - 1], True))
        if closing:
            raise ShellSyntaxError("a quote is not closed")
        return parts

    def _expansion(self, quoted: bool) -> Part:
        if found := _VARIABLE.match(self.text, self.at):
            self.at = found.end()
            return Part("variable", found[1] or found[2], quoted)
        if self.sees("`"):
            inside = self._delimited(r"`((?:[^`\\]|\\.)*+)`")
            inside = re.sub(r'\\([$`\\"])' if quoted else r"\\([$`\\])", r"\1", inside)
            return Part("substitution", inside, quoted, (type(self)(inside, self).script(),))
        self.at += 1
        if self.sees(("\\\n", "{ ", "{\t", "{\n", "{|")):
            raise NotFollowedError("a substitution is written in a way that is not followed")
        if number := self.arithmetic():
            return number
        if self.sees("("):
            self.at = start = self.at + 1
            script = self.substitution()
            return Part("substitution", self.text[start : self.at - 1], quoted, (script,))
        if self.sees("{"):
            self.at += 1
            return self.enclosed("", "}", quoted)
        return Part("text", "$", True)

    def _escaped_text(self) -> Part:
        def unescape(found: re.Match[str]) -> str:
            if found[3]:
                return _ESCAPES.get(found[3], found[3] if found[3] in "\\'\"?" else found[0])
            return chr(min(int(found[1][1:], 16), 0x10FFFF) if found[1] else int(found[2], 8) % 256)

        inside = self._delimited(r"\$'((?:[^'\\]|\\.)*+)'")
        return Part("text", re.sub(_ESCAPE, unescape, inside).partition("\0")[0], True)

    def _delimited(self, pattern: str) -> str:
        found = re.compile(pattern, re.DOTALL).match(self.text, self.at)
        if not found:
            raise ShellSyntaxError("a quote is not closed")
        self.at = found.end()
        return found[1]

    def _document(self, redirect: Redirect) -> Word:
        word = redirect.target
        is_literal = any(mark in word.source.replace("\\\n", "") for mark in "'\"\\")
        if all(part.kind == "text" for part in word.parts):
            delimiter = "".join(part.text for part in word.parts)
        else:
            delimiter = re.sub(r"\\(.)|['\"]", r"\1", word.source)
        last_lines = (delimiter, delimiter + "\r") if self.text.endswith("\r\n", 0, self.at) else (delimiter,)
        lines = []
        while self.at < len(self.text):
            end = self._end_of_line(is_literal)
            line = self.text[self.at : end]
            line = line.lstrip("\t") if redirect.operator.endswith("-") else line
            if self.open_substitutions and line.startswith(delimiter + ")"):
                # Bash lets the parenthesis of a substitution follow the delimiter.
                self.at = end - len(line) + len(delimiter)
                break
            self.at = min(end + 1, len(self.text))
            if line.replace("\\\n", "") in last_lines:
                break
            lines.append(line + "\n")
        body = "".join(lines)
        if is_literal:
            return Word(body, [Part("text", body, True)])
        return Word(body, type(self)(body, self)._quoted(""))

    def _end_of_line(self, is_literal: bool) -> int:
        """In a document that is expanded, a backslash joins the next line to this one."""
        start = self.at
        while (end := self.text.find("\n", start)) >= 0:
            line = self.text[start:end]
            if is_literal or (len(line) - len(line.rstrip("\\"))) % 2 == 0:
                return end
            start = end + 1
        return len(self.text)
