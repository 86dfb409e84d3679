"""Turns the words of the tree into the words that a program receives, as far as the script gives them."""

import re

from contractlang.patterns.shell.tree import Part, Word
from contractlang.patterns.shell.words import Computed, Known, ShellGlob, computed, names

_MOST_WORDS = 256
_LONGEST_WORD = 1 << 20
_BRACES = r"\{([^{},]*+,[^{}]*+|[0-9]{1,9}\.\.[0-9]{1,9}|[a-z]\.\.[a-z]|[A-Z]\.\.[A-Z])\}"
_OPERAND_VARIABLES = names("PWD OLDPWD TMPDIR USER UID RANDOM PPID VIRTUAL_ENV $ ! ? #")
_OPERAND_COMMANDS = (
    r"\s*(pwd|mktemp|date|nproc|whoami|seq|which|dirname|realpath|find"
    r"|git (rev-parse|merge-base|ls-files|branch --show-current))\b[^|;&\n]*"
)
_EXPANDING = frozenset("{*?]")
# Stands for a part that brace expansion must leave alone.
_HOLE = "\0"


def expand(word: Word, variables: dict[str, str]) -> list[str]:
    """Brace expansion, variables, splitting and quote removal."""
    is_text = len(word.parts) == 1 and (part := word.parts[0]).kind == "text" and len(part.text) <= _LONGEST_WORD
    if is_text and (part.quoted or _EXPANDING.isdisjoint(part.text)):
        return [part.text]
    return [field for parts in _expand_braces(word.parts) for field in _fields(word.source, parts, variables)]


def expand_whole(word: Word, variables: dict[str, str]) -> str:
    """The value of a word that is never split, such as an assignment or a here-document."""
    return _join(word.source, [(_value(part, variables, quoted=True), True) for part in word.parts])


def _fields(source: str, parts: list[Part], variables: dict[str, str]) -> list[str]:
    fields: list[list[tuple[str, bool]]] = [[]]
    for part in parts:
        value = _value(part, variables, part.quoted)
        if part.kind == "variable" and not part.quoted and type(value) is str:
            for index, piece in enumerate(re.split(r"[ \t\n]+", value)):
                if index:
                    fields.append([])
                if piece:
                    fields[-1].append((piece, False))
        else:
            fields[-1].append((value, part.quoted))
    return [_join(source, field) for field in fields if field]


def _value(part: Part, variables: dict[str, str], quoted: bool) -> str:
    if part.kind == "text":
        return part.text
    operand = part.kind in ("operand", "pipe")
    if part.kind == "variable":
        # A changed separator changes how every unquoted value splits.
        value = variables.get(part.text) if quoted or "IFS" not in variables else None
        if isinstance(value, Computed):
            return computed("", value.prefix, value.suffix, not quoted, value.operand).knowing(value.known)
        if value is not None:
            return value
        operand = part.text in _OPERAND_VARIABLES
    elif part.kind == "substitution":
        operand = re.fullmatch(_OPERAND_COMMANDS, part.text) is not None
        if isinstance(value := part.printed, Computed):
            return computed("", "", value.suffix, not quoted, operand or value.operand).knowing(value.known)
    many = part.kind != "substitution" and (part.text == "@" or "[@]" in part.text)
    word = computed("", splits=many or not quoted, operand=operand)
    word.known = Known(is_several=many or part.kind == "substitution" or " " in part.text or "IFS" in variables)
    word.pipe = part.kind == "pipe"
    return word


def _join(source: str, pieces: list[tuple[str, bool]]) -> str:
    unknown = [(index, piece) for index, (piece, _) in enumerate(pieces) if isinstance(piece, Computed)]
    if not unknown:
        text = "".join(piece for piece, _ in pieces)
        if len(text) > _LONGEST_WORD:
            return computed(source, splits=True)
        wild = any(
            isinstance(piece, ShellGlob) or (not quoted and ("*" in piece or "?" in piece or "]" in piece[1:]))
            for piece, quoted in pieces
        )
        return ShellGlob(text) if wild else text
    (first, head), (last, tail) = unknown[0], unknown[-1]
    prefix = ("".join(piece for piece, _ in pieces[:first]) + head.prefix)[:_LONGEST_WORD]
    suffix = (tail.suffix + "".join(piece for piece, _ in pieces[last + 1 :]))[-_LONGEST_WORD:]
    splits = any(piece.splits for _, piece in unknown)
    starts_plain = not prefix.startswith("-") if prefix else head.operand or "/" in suffix
    operand = starts_plain and all(piece.operand or not piece.splits for _, piece in unknown)
    word = computed(source, prefix, suffix, splits, operand)
    word.pipe = head.pipe
    is_several = any(piece.known.is_several if isinstance(piece, Computed) else " " in piece for piece, _ in pieces)
    is_whole = len(unknown) == 1 and (prefix, suffix) == (head.prefix, head.suffix)
    word.known = head.known if is_whole else Known(is_several=is_several)
    return word


def _expand_braces(parts: list[Part]) -> list[list[Part]]:
    if not any(part.kind == "text" and not part.quoted and "{" in part.text for part in parts):
        return [parts]
    waiting = [
        "".join(
            part.text.replace(_HOLE, "") if part.kind == "text" and not part.quoted else f"{_HOLE}{index}{_HOLE}"
            for index, part in enumerate(parts)
        )
    ]
    finished: list[str] = []
    for _ in range(_MOST_WORDS * 4):
        if not waiting or len(waiting) + len(finished) > _MOST_WORDS:
            break
        text = waiting.pop()
        if found := re.search(_BRACES, text):
            waiting += [text[: found.start()] + choice + text[found.end() :] for choice in reversed(_choices(found[1]))]
        else:
            finished.append(text)
    if waiting:
        return [[Part("expansion", "", False)]]
    return [
        [parts[int(piece)] if index % 2 else Part("text", piece, False) for index, piece in pieces if piece]
        for pieces in (enumerate(text.split(_HOLE)) for text in finished)
    ]


def _choices(inside: str) -> list[str]:
    if "," in inside:
        return inside.split(",")
    first, last = inside.split("..")
    if first.isalpha():
        return [chr(int(code)) for code in _choices(f"{ord(first)}..{ord(last)}")]
    width = len(first) if first.startswith("0") else 0
    step = 1 if int(first) <= int(last) else -1
    return [str(number).zfill(width) for number in range(int(first), int(last) + step, step)[: _MOST_WORDS + 1]]
