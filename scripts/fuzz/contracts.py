"""Contracts made from the table of built-ins. Few mutants compile, and only those reach the evaluator."""

import random

from contractlang.model.builtins import FUNCTIONS, NAMES

_LITERALS = (
    *("0", "1", "-1", "0.5", "9" * 40, "0." + "0" * 40 + "1", "50%", "$1", "$0", "1h", "0s", "9" * 20 + "d"),
    *('""', '"a"', '"src/**"', '"[a"', '"1e999999"', '"NaN"', '"²"', '"2026-02-30"', '"0001-01-01T00:00+09:00"'),
    *('"9999-12-31"', '"git push"', '"a | b"', r'"\\9"', "/(a)?/", "/./", "[]", "[1, 2]", '["a"]', "true", "null"),
)
# The type checker lets these pass anywhere.
_UNTYPED = (
    *(f"json({text})" for text in ('"1e9999"', '"[1, [2], null]"', '"{}"', '"null"', '"true"', r'"\"(\""', '"0"')),
    *(f"last(calls).args{field}" for field in ("", ".id", ".amount", ".items")),
    *("t", "t[1]", 't["3"].n', "first(t)", "handoff.criteria"),
)
_OPERATORS = ("+", "-", "*", "/", "==", "!=", "<", ">=", "in", "not in", "matches", "like", "and", "or", "implies")
_CLAUSES = (
    'accept { require "same": it == it }',
    'accept { require "true": it }',
    'accept { require "done": true }\nfailure { disclose "it": it }',
    'accept { require "done": true }\nauthority { allow command it }',
    'accept { require "done": true }\nauthority { allow tool "refund" where it }',
)


def made_up(rng: random.Random) -> bytes:
    opening = 'contract job\nunit "A job"\nevidence { t = table from "t.csv" key id }\n'
    return f"{opening}let it = {_expression(rng, rng.randrange(1, 4))}\n{rng.choice(_CLAUSES)}\n".encode()


def _expression(rng: random.Random, depth: int) -> str:
    def inner() -> str:
        return _expression(rng, rng.randrange(depth))

    match rng.randrange(3, 10) if depth else rng.randrange(3):
        case 0:
            return rng.choice(_LITERALS)
        case 1:
            return rng.choice(_UNTYPED)
        case 2:
            return _built_in(rng)
        case 3 | 4:
            return f"({inner()} {rng.choice(_OPERATORS)} {inner()})"
        case 5:
            return rng.choice(("{}[{}]", "[{}, {}]", "(-{})", "(not {})", "{}.n")).format(inner(), inner())
        case 6:
            forms = ("[x for x in {} where x < {}]", "(every x in {}: x.n == {})", "(no x in {}: {})")
            return rng.choice(forms).format(inner(), inner())
    name = rng.choice(list(FUNCTIONS))
    return f"{name}({', '.join(inner() for _ in FUNCTIONS[name].parameters)})"


def _built_in(rng: random.Random) -> str:
    text = rng.choice(list(NAMES))
    kind = NAMES[text].type
    while (kind.is_list or kind.fields) and rng.random() < 0.8:
        if kind.is_list:
            text, kind = f"first({text})", kind.item_type
        else:
            field = rng.choice(list(kind.fields))
            text, kind = f"{text}.{field}", kind.fields[field].type
    return text
