"""What counts as a credential, and masking it in what is shown. The store has stand-ins of its own."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar, cast

from contractlang.patterns.secrets.columns import cells_in, cells_in_row
from contractlang.patterns.secrets.known import known_in, known_values
from contractlang.patterns.secrets.passwords import PASSWORD_HINTS, passwords_in
from contractlang.patterns.secrets.tokens import STAND_IN_MARK, TOKEN_STARTS, Secret, tokens_in

_T = TypeVar("_T")
MASK = "[secret]"
STAND_IN = rf"{STAND_IN_MARK}[A-Z2-7]{{10,}}"
_SHORTEST = 6


def mask_secrets(text: str) -> str:
    if len(text) < _SHORTEST:
        return text
    secrets = apart(tokens_in(text), passwords_in(text), cells_in(text), cells_in_row(text), known_in(text))
    text = replaced(text, secrets, lambda _: MASK)
    return re.sub(STAND_IN, MASK, text) if STAND_IN_MARK in text else text


def may_hold_secret(content: bytes) -> bool:
    """One pass for all the signs of tokens, passwords and known values, where the finders make one for each."""
    import re2

    hints = "|".join(map(re.escape, sorted(PASSWORD_HINTS)))
    if any(value.encode(errors="surrogateescape") in content for value in known_values()):
        return True
    return re2.search("|".join([*TOKEN_STARTS, f"(?i:{hints})"]).encode(), content) is not None


def masked(value: _T, mask: Callable[[str], str] = mask_secrets) -> _T:
    """A copy of plain data or of a report, with each text masked."""
    held: Any = value
    kind = type(held)
    if kind is str:
        held = mask(held)
    elif isinstance(held, dict):
        held = {name: masked(item, mask) for name, item in held.items()}
    elif isinstance(held, list | tuple):
        held = getattr(kind, "_make", kind)(masked(item, mask) for item in held)
    elif fields := getattr(kind, "__dataclass_fields__", None):
        held = kind(**{name: masked(getattr(held, name), mask) for name in fields})
    return cast(_T, held)


def apart(*groups: Iterable[Secret]) -> Iterator[Secret]:
    """In the order of the text. Of two that overlap, the later one is cut short, and one inside another is dropped."""
    reached = 0
    for secret in sorted((each for group in groups for each in group), key=lambda each: (each.start, -each.end)):
        if secret.end > reached:
            yield secret if secret.start >= reached else Secret(reached, secret.end)
            reached = secret.end


def replaced(text: str, secrets: Iterable[Secret], by: Callable[[Secret], str]) -> str:
    pieces: list[str] = []
    reached = 0
    for secret in secrets:
        pieces += text[reached : secret.start], by(secret)
        reached = secret.end
    return "".join([*pieces, text[reached:]])
