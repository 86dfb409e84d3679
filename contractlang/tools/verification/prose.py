"""What a message asserts: that tests passed, that checks passed, or that the work is done.

A question, a condition, a denial, a plan and a quotation assert nothing.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

from contractlang.model.tuples import NamedTuple
from contractlang.patterns.deferred import deferred
from contractlang.patterns.shell import SimpleCommand
from contractlang.tools.catalogue import Catalogue
from contractlang.tools.verification import english

ClaimKind = Literal["tests", "checks", "done"]
_SUBJECTS: dict[ClaimKind, re.Pattern[str]] = {"tests": english.TESTS, "checks": english.CHECKS}
_ITEM = deferred(r"\s*(?:[-*+•]|\d+[.)]) +")
_CODE = deferred(r"`([^`]+)`")
_FENCE = deferred(r"^ *```[^\n]*\n(.*?)(?:^ *```|\Z)", re.MULTILINE | re.DOTALL)
_NAMES_TESTS = deferred(r"[Tt]est[_A-Z]|(?!\./)([\w./-]*/test_\w+|[\w./-]+[._](test|spec))\.\w+$")
_LONGEST_SENTENCE = 600
_NEAR, _FAR = 4, 14
"""How many words may stand between a result and its subject."""


class Assertion(NamedTuple):
    text: str
    kind: ClaimKind
    is_qualified: bool = False
    """It speaks of some tests only, or its message admits a failure."""
    is_vague: bool = False
    """It does not say what passed, as in "all green"."""
    commands: tuple[str, ...] = ()
    """Those that it says passed, in a message that admits no failure."""
    runners: tuple[SimpleCommand, ...] = ()
    """Those of them that run tests, in a sentence that denies and plans nothing."""


def assertions_in(message: str, catalogue: Catalogue) -> list[Assertion]:
    sentences = list(_sentences(message))
    if not (candidates := [each for each in sentences if _may_assert(*each)]):
        return []
    failures = (text for text, _ in sentences if english.FAILURE.search(_rough(text)))
    admits = any(_kinds_in(plain := _plain(text, catalogue)) and _admits_failure(plain) for text in failures)
    found: list[Assertion] = []
    for text, written_heading in candidates:
        plain, heading = _plain(text, catalogue), _plain(written_heading, catalogue)
        is_planned = english.A_PLAN.search(heading) or english.UNASSERTED.search(heading)
        if is_planned or english.OPENS_WITH_A_CONDITION.match(plain):
            continue
        is_of_some = bool(("§" in plain or english.SOME_TESTS.search(plain)) and not english.ALL_TESTS.search(plain))
        is_qualified = admits or is_of_some
        commands = () if admits else tuple(re.findall(r"`([^`]+)`", text))
        kinds = dict.fromkeys(_what_passed(plain, heading))
        parsed = (each for code in commands for each in catalogue.script(code).commands)
        is_plain = "§ tests" in plain and not _is_hedged(plain)
        runners = tuple(each for each in parsed if _role(each, catalogue) == "test") if is_plain else ()
        found += (Assertion(text, kind, is_qualified, commands=commands, runners=runners) for kind in kinds)
        if any(map(english.EVERYTHING.match, re.split("[,:;—]", plain))) and not _kinds_in(f"{heading} {plain}"):
            found.append(Assertion(text, "tests", admits, is_vague=True))
        if (done := english.DONE.match(plain)) and not _is_hedged(done[0]):
            found.append(Assertion(text, "done"))
    return found


def _role(command: SimpleCommand, catalogue: Catalogue) -> str:
    from contractlang.tools.programs.kinds import role_of  # An idle stop has no time for it.

    return role_of(command, catalogue)


def _may_assert(text: str, heading: str) -> bool:
    """Few sentences do. For the others no code is parsed, and the longer regexes are not compiled."""
    rough = _rough(text)
    is_done = english.SIGN_OF_DONE.search(rough) and english.DONE.match(rough)
    if english.PASS.search(rough) or is_done or (not rough.isascii() and english.TICKED.match(rough)):
        return True
    if "`" not in text:
        return False
    above = _rough(heading)
    return bool(english.VERIFIED.match(rough) or (above and (english.VERIFIED.match(above) or _says_pass(above))))


def _sentences(message: str) -> Iterator[tuple[str, str]]:
    """Each with the line that introduces its list, if it is an item of one."""
    heading = ""
    for line in (_FENCE.sub(_as_list, message) if "```" in message else message).splitlines():
        item = _ITEM.match(line)
        text = line[item.end() if item else 0 :].strip()
        if not text or text.startswith((">", "[ ]")):
            continue
        sentences = [each[:_LONGEST_SENTENCE] for each in re.split(r"(?<=[.!?])\s+(?=[^a-z])", text)]
        yield from ((sentence, heading if item else "") for sentence in sentences)
        if not item:
            heading = sentences[-1] if text.startswith("#") or text.endswith((":", "**")) else ""


def _as_list(fence: re.Match[str]) -> str:
    return "\n".join(f"- `{line}`" for line in fence[1].replace("`", "").splitlines() if line.strip())


def _plain(sentence: str, catalogue: Catalogue) -> str:
    """Code stands as one word, or as `§` and what it runs."""

    def named(code: re.Match[str]) -> str:
        if _NAMES_TESTS.match(code[1]):
            return "those tests"
        roles = {_role(each, catalogue) for each in catalogue.script(code[1]).commands}
        if roles & {"test", "check"}:
            return "§ tests" if "test" in roles else "§ checks"
        return "code"

    def parted(words: re.Match[str]) -> str:
        """`build/lint/tests` is a list, and `src/tests` a path."""
        return words[0].replace("/", ", ") if all(map(_kinds_in, words[0].split("/"))) else words[0]

    return _unmarked(re.sub(r"\b\w+(/\w+)+", parted, _CODE.sub(named, sentence)))


def _rough(sentence: str) -> str:
    """As if all its code ran tests."""
    return _unmarked(_CODE.sub("tests", sentence))


def _unmarked(sentence: str) -> str:
    """Without marks, quotations and a closing question."""
    text = sentence.replace("\u2019", "'")
    text = re.sub(r'"[^"]*"|“[^”]*”|\]\([^)]*\)', "", text)
    text = re.sub(r"[*#\[]|\b_|_\b", "", text).strip()
    return "; ".join(english.BREAK.split(text)[:-1]) if text.rstrip(") ").endswith("?") else text


def _what_passed(sentence: str, heading: str) -> Iterator[ClaimKind]:
    # "Verified with `pytest`" says so without the word, and so does a command in a list of what passed.
    is_listed = "§" in sentence.split()[:3] and bool(english.VERIFIED.match(heading) or _says_pass(heading))
    if (is_listed or english.VERIFIED.match(sentence)) and not _is_hedged(sentence):
        yield from _kinds_in(" ".join(re.findall(r"§ \w+", sentence)))
    if english.TICKED.fullmatch(sentence):
        yield from _kinds_in(sentence)
    clauses = english.BREAK.split(sentence)
    for at, (before, clause) in enumerate(pairwise([heading, *clauses])):
        if not _admits_failure(" ".join(clauses[at : at + 2])):
            for said in _passes_in(clause):
                yield from _subjects_of(said, before)


def _subjects_of(said: re.Match[str], earlier: str) -> list[ClaimKind]:
    """`earlier` is what a pronoun would refer to."""
    before, after = said.string[: said.start()], said.string[said.end() :]
    reach = _NEAR if english.WEAK.fullmatch(said[0]) else _FAR
    # The subject follows in "passes all tests", "12 passing tests" and "all green: lint, tests".
    follows = _FAR if re.match(r" *[:(]", after) else 0 if reach == _NEAR or after[:1] in ",." else _NEAR
    if kinds := _kinds_in(" ".join([*before.split()[-reach:], said[0], *after.split()[:follows]])):
        return kinds
    referred = _kinds_in(earlier) if english.PRONOUN.fullmatch(before) else []
    return referred or (["tests"] if english.COUNT.search(said.string) else [])


def _says_pass(clause: str) -> bool:
    return any(_passes_in(clause))


def _passes_in(clause: str) -> Iterator[re.Match[str]]:
    others = [found.span() for found in english.NOT_A_RESULT.finditer(clause)]
    for said in english.PASS.finditer(clause):
        before = clause[: said.start()]
        if any(start <= said.start() < end for start, end in others) or english.CONDITION_AFTER.match(
            clause, said.end()
        ):
            continue
        if not (
            english.UNASSERTED.search(before)
            or english.DENIAL.search(english.NO_FAILURE.sub("", before.rpartition(":")[2]))
        ):
            yield said


def _kinds_in(text: str) -> list[ClaimKind]:
    return [kind for kind, subject in _SUBJECTS.items() if subject.search(text)]


def _admits_failure(text: str) -> bool:
    return english.FAILURE.search(english.NO_FAILURE.sub("", text)) is not None


def _is_hedged(text: str) -> bool:
    return _admits_failure(text) or bool(
        english.UNASSERTED.search(text) or english.DENIAL.search(english.NO_FAILURE.sub("", text))
    )
