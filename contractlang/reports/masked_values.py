"""Masking the texts within an expression's value."""

from itertools import pairwise
from typing import Any

from contractlang.patterns.secrets import MASK, apart, mask_secrets, replaced
from contractlang.patterns.secrets.passwords import is_secret_field, passwords_in
from contractlang.verdict.expressions.provenance import Provenance


def masked_text(text: str, provenance: Provenance = Provenance()) -> str:  # noqa: B008
    return MASK if provenance.is_secret(text) else mask_secrets(text).encode(errors="backslashreplace").decode()


def masked_reason(reason: str, provenance: Provenance) -> str:
    return masked_text(provenance.masked_quotes(reason))


def masked_setting(fields: dict[str, Any]) -> dict[str, Any]:
    """In `{name: "DB_PASSWORD", value: …}`, one field says that the other is a secret."""
    names = (name for field in ("name", "key") if isinstance(name := fields.get(field), str))
    return fields | {"value": MASK} if any(is_secret_field(name, fields.get("value")) for name in names) else fields


def masked_as_lines(items: list[Any]) -> list[Any]:
    """The lines of a private key, those below a `password` header, and the words of a command are secrets only when
    read together."""
    if items and all(isinstance(item, str) and "\n" not in item for item in items):
        lines = mask_secrets("\n".join(items)).split("\n")
        joined = "\n".join(lines)
        in_words = (each for each in passwords_in(" ".join(lines)) if "\n" not in joined[each.start : each.end])
        lines = replaced(joined, apart(in_words), lambda _: MASK).split("\n")
        return [
            MASK if before.startswith("--") and is_secret_field(before, line) else line
            for before, line in pairwise(["", *lines])
        ]
    return items
