"""Changes that keep an input's outer syntax. Flipping bytes alone seldom gets past a parser."""

import json
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import atheris

_TOKEN = re.compile(rb'"[^"\n]*"|\w+|\s+|.', re.DOTALL)
_ODD_VALUES = (
    None,
    True,
    False,
    0,
    -1,
    1.5,
    10**30,
    1e308,
    "",
    " ",
    "\0",
    "\ud800",
    "main",
    "..",
    "/",
    [],
    {},
    [[]],
    [{}],
)
_ODD_NUMBERS = (b"0", b"-1", b"0.5", b"1e999999999", b"9" * 30, b"9" * 5000, "²".encode(), "٣".encode())


class Mutator:
    def __init__(self, corpus: list[bytes], make_up: Callable[[random.Random], bytes] | None) -> None:
        self._make_up = make_up
        self._lines = [line for seed in corpus for line in seed.splitlines(keepends=True)] or [b"\n"]
        self._tokens = defaultdict(list)
        for token in sorted({token for seed in corpus for token in _TOKEN.findall(seed)} | set(_ODD_NUMBERS)):
            self._tokens[_class_of(token)].append(token)
        self._values = defaultdict(list)
        for seed in corpus:
            for holder, key in _places(_records(seed)):
                self._values[key if isinstance(key, str) else ""].append(json.dumps(holder[key]))

    def mutate(self, data: bytes, longest: int, seed: int) -> bytes:
        rng = random.Random(seed)
        if self._make_up and rng.random() < 0.4:
            return self._make_up(rng)[:longest]
        if rng.random() < 0.15 or not data:
            return atheris.Mutate(data, longest)
        if self._values and rng.random() < 0.9 and (records := _records(data)):
            self._change_a_value(records, rng)
            return "".join(json.dumps(record) + "\n" for record in records).encode()[:longest]
        return self._change_tokens(_TOKEN.findall(data), rng)[:longest]

    def _change_tokens(self, tokens: list[bytes], rng: random.Random) -> bytes:
        start = rng.randrange(len(tokens))
        end = start + rng.randrange(1, 6)
        match rng.randrange(10):
            case 0:
                del tokens[start:end]
            case 1:
                tokens[start:end] *= rng.choice((2, 2, 2, 3, 40, 1500))
            case 2:
                start = next((index for index in range(start, len(tokens)) if b"\n" in tokens[index]), len(tokens))
                tokens.insert(start + 1, rng.choice(self._lines))
            case 3 | 4:
                other = _TOKEN.findall(rng.choice(self._lines))
                tokens[start : rng.choice((start, end))] = other[rng.randrange(len(other)) :][: rng.randrange(1, 9)]
            case 5:
                tokens[start:start] = rng.choices(tokens, k=rng.randrange(1, 3))
            case _:
                alike = [token for token in tokens if _class_of(token) == _class_of(tokens[start])]
                tokens[start] = rng.choice(rng.choice((alike, self._tokens[_class_of(tokens[start])] or alike)))
        return b"".join(tokens)

    def _change_a_value(self, records: list[Any], rng: random.Random) -> None:
        holder, key = rng.choice(list(_places(records)))
        other = rng.choice(list(self._values))
        match rng.randrange(6):
            case 0:
                del holder[key]
            case 1 | 2:
                holder[key] = rng.choice(_ODD_VALUES)
            case 3 if isinstance(holder, dict):
                holder[other] = json.loads(rng.choice(self._values[other]))
            case 3 | 4 if isinstance(holder, list):
                holder.insert(key, rng.choice(holder))
            case _:
                holder[key] = json.loads(rng.choice(self._values.get(key) or self._values[other]))


def _class_of(token: bytes) -> str:
    if token[:1].isdigit() or token in _ODD_NUMBERS:
        return "number"
    return "text" if token[:1] == b'"' else "word" if token[:1].isalpha() else "space" if token.isspace() else "sign"


def _records(data: bytes) -> list[Any]:
    for pieces in ([data], data.splitlines()):
        try:
            records = [json.loads(piece) for piece in pieces]
        except (ValueError, RecursionError):
            continue
        return records if data.count(b"[") + data.count(b"{") < 900 else []
    return []


def _places(holder: Any) -> Iterator[tuple[Any, Any]]:
    for key in holder if isinstance(holder, dict) else range(len(holder)) if isinstance(holder, list) else ():
        yield holder, key
        yield from _places(holder[key])
