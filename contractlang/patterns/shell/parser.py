"""The grammar of bash, by recursive descent.

tree-sitter-bash refuses everyday forms of here-document and can drop a command without reporting an error. This
parser either accounts for every character or raises. The tests hold it against bash itself.
"""

import re

from contractlang.patterns.shell.scanner import Scanner
from contractlang.patterns.shell.tree import (
    Compound,
    Node,
    NotFollowedError,
    Part,
    Redirect,
    ShellSyntaxError,
    Simple,
    Word,
)

ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\[[^\]]*\])?(\+?)=", re.ASCII)
_REDIRECT = re.compile(r"&>>?|(?:\d+|\{\w+\})?(?:<<<|<<-?|<>|[<>]&|>>|>\||[<>](?!\())", re.ASCII)
_TOKEN = re.compile(r"[^ \t\r\n|&;()<>]*")
_OPEN_SUBSCRIPT = re.compile(r"[A-Za-z_]\w*\[[^\]]*\Z", re.ASCII)
_CLOSERS = frozenset(["then", "elif", "else", "fi", "do", "done", "esac", "}"])
_OPENERS = frozenset(["if", "while", "until", "for", "select", "case", "function", "coproc", "{", "[[", "!"])
KEYWORDS = _CLOSERS | _OPENERS


def parse(text: str) -> tuple[Node, str | None]:
    """The statements before the first fault, and that fault."""
    parser = Parser(text)
    statements: list[Node] = []
    try:
        parser.statements(statements)
        parser.expect_end()
    except ShellSyntaxError as error:
        return Compound("sequence", statements), str(error)
    except RecursionError:
        return Compound("sequence", statements), "it is nested too deeply"
    return Compound("sequence", statements), None


def is_malformed(text: str) -> bool:
    """Whether it breaks the grammar, rather than being beyond this parser."""
    try:
        Parser(text).script()
    except (NotFollowedError, RecursionError):
        return False
    except ShellSyntaxError:
        return True
    return False


class Parser(Scanner):
    def script(self) -> Node:
        body = self._sequence()
        self.expect_end()
        return body

    def substitution(self) -> Node:
        outer, self.pending_documents = self.pending_documents, []
        self.open_substitutions += 1
        body = self._sequence()
        self._expect(")")
        self.open_substitutions -= 1
        self.pending_documents = outer + self.pending_documents
        return body

    def statements(self, found: list[Node]) -> None:
        while True:
            self.skip_lines()
            if self.at >= len(self.text) or self.sees((")", ";;", ";&")) or self._peek() in _CLOSERS:
                return
            statement = self._and_or()
            in_background = self.take("&")
            found.append(Compound("background", [statement]) if in_background else statement)
            if self.sees((";;", ";&")) or not (in_background or self.take(";") or self.sees("\n")):
                return

    def expect_end(self) -> None:
        if self.at < len(self.text):
            raise self._unexpected()

    def _unexpected(self) -> ShellSyntaxError:
        token = (self._peek() or self.text[self.at : self.at + 1]).strip()
        return ShellSyntaxError(f"`{token[:20]}` is unexpected" if token else "it ends too early")

    def _peek(self) -> str:
        self.skip_blanks()
        found = _TOKEN.match(self.text, self.at)
        return found[0] if found else ""

    def _keyword(self, keyword: str) -> bool:
        return self._peek() == keyword and self.take(keyword)

    def _expect(self, token: str) -> None:
        if not (self.take(token) if token == ")" else self._keyword(token)):
            raise ShellSyntaxError(f"`{token}` is missing")

    def _needed_word(self) -> Word:
        if word := self.word():
            return word
        raise self._unexpected()

    def _sequence(self, closer: str = "") -> Node:
        found: list[Node] = []
        self.statements(found)
        if closer:
            self._expect(closer)
        return Compound("sequence", found)

    def _and_or(self) -> Node:
        chain = Compound("and_or", [self._pipeline()])
        while self.take("&&") or self.take("||"):
            chain.operators.append(self.text[self.at - 2 : self.at])
            self.skip_lines()
            chain.children.append(self._pipeline())
        return chain if chain.operators else chain.children[0]

    def _pipeline(self) -> Node:
        token, start = self._peek(), self.at
        if token == "!" and self.take(token):
            return Compound("not", [self._pipeline()])
        if token == "time" and self.take(token):
            self._keyword("-p")
            if self._peek() in _OPENERS or self.sees("("):
                return self._pipeline()
            self.at = start
        members = [self._command()]
        self.skip_blanks()
        while self.sees("|") and not self.sees("||") and (self.take("|&") or self.take("|")):
            self.skip_lines()
            members.append(self._command())
            self.skip_blanks()
        return Compound("pipeline", members) if len(members) > 1 else members[0]

    def _command(self) -> Node:
        token = self._peek()
        if token in _CLOSERS:
            raise self._unexpected()
        if token not in _OPENERS and not self.sees("("):
            return self._simple()
        wrapped = Compound("redirected", [self._compound(token)])
        self.skip_blanks()
        start = self.at
        while redirect := self._redirect():
            wrapped.redirects.append(redirect)
        wrapped.name = self.text[start : self.at].strip()
        return wrapped if wrapped.redirects else wrapped.children[0]

    def _compound(self, keyword: str) -> Node:
        start = self.at
        if inside := self.arithmetic():
            return self._condition("((", [Word(inside.text, [inside])], start)
        self.at += len(keyword) or 1
        match keyword:
            case "":
                return Compound("subshell", [self._sequence(")")])
            case "{":
                return self._sequence("}")
            case "if":
                return self._if()
            case "while" | "until":
                return Compound("while", [self._sequence("do"), self._sequence("done")])
            case "for" | "select":
                return self._for()
            case "case":
                return self._case()
            case "function":
                return self._function(self._needed_word())
            case "coproc":
                return Compound("background", [self._command()])
            case "[[":
                return self._condition("[[", self._test_words(), start)
        raise ShellSyntaxError(f"`{keyword}` is unexpected")

    def _condition(self, name: str, words: list[Word], start: int) -> Node:
        return Simple([], [Word(name, [Part("text", name, True)]), *words], [], self.text[start : self.at])

    def _test_words(self) -> list[Word]:
        words = []
        while not self._keyword("]]"):
            if word := self.word():
                words.append(word)
            elif self.sees(tuple("\n|&()<>")):
                self.at += 1
            else:
                raise ShellSyntaxError("`]]` is missing")
        return words

    def _if(self) -> Node:
        children = [self._sequence("then"), self._sequence()]
        while self._keyword("elif"):
            children += [self._sequence("then"), self._sequence()]
        if self._keyword("else"):
            children.append(self._sequence())
        self._expect("fi")
        return Compound("branches", children)

    def _for(self) -> Node:
        self.skip_blanks()
        if header := self.arithmetic():
            name, words = header.text.partition("=")[0].strip(), [Word(header.text, [header])]
        else:
            name, words = self._needed_word().source, [Word("$@", [Part("variable", "@", True)])]
            self.skip_lines()
            if self._keyword("in"):
                words = list(iter(self.word, None))
        self.take(";")
        self.skip_lines()
        if self._keyword("{"):
            return Compound("for", [self._sequence("}")], name, words)
        self._expect("do")
        return Compound("for", [self._sequence("done")], name, words)

    def _case(self) -> Node:
        node = Compound("branches", [], words=[self._needed_word()])
        self.skip_lines()
        self._expect("in")
        self.skip_lines()
        while not self._keyword("esac"):
            self.take("(")
            node.words.append(self._needed_word())
            while self.take("|"):
                node.words.append(self._needed_word())
            self._expect(")")
            node.children.append(self._sequence())
            if not any(map(self.take, (";;&", ";;", ";&"))) and self._peek() != "esac":
                raise self._unexpected()
            self.skip_lines()
        return node

    def _function(self, name: Word) -> Node:
        if self.take("("):
            self._expect(")")
        self.skip_lines()
        if self._peek() not in _OPENERS and not self.sees("("):
            raise self._unexpected()
        return Compound("function", [self._command()], name.source)

    def _simple(self) -> Node:
        node = Simple([], [], [], "")
        start = end = self.at
        while True:
            if redirect := self._redirect():
                node.redirects.append(redirect)
            elif word := self.word():
                if not node.words and _OPEN_SUBSCRIPT.match(word.source):
                    raise NotFollowedError("a subscript holds a space")
                (node.assignments if not node.words and ASSIGNMENT.match(word.source) else node.words).append(word)
            else:
                break
            end = self.at
        if end == start:
            raise self._unexpected()
        if self.sees("(") and len(node.words) == 1 and not node.assignments and not node.redirects:
            return self._function(node.words[0])
        node.text = self.text[start:end]
        return node

    def _redirect(self) -> Redirect | None:
        self.skip_blanks()
        found = _REDIRECT.match(self.text, self.at)
        if not found:
            return None
        self.at = found.end()
        descriptor = found[0].rstrip("<>&|-")
        redirect = Redirect(descriptor, found[0].removeprefix(descriptor), self._needed_word())
        if redirect.operator in ("<<", "<<-"):
            self.pending_documents.append(redirect)
        return redirect
