"""What the store keeps in a secret's place: a keyed hash, so that equal values stay equal and others stay apart.

A token's stand-in has the form of that token, so a rule that looks for one still finds it.
"""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, TypeVar

from contractlang.model.events import Call, Event
from contractlang.model.system.atomic import draft_beside
from contractlang.model.system.folders import state_folder
from contractlang.patterns.secrets import STAND_IN, apart, may_hold_secret, replaced
from contractlang.patterns.secrets.columns import cells_in
from contractlang.patterns.secrets.files import is_credential_file, names_credential_file, values_in
from contractlang.patterns.secrets.known import known_in, known_values, learn_file, looks_random
from contractlang.patterns.secrets.passwords import is_credential_name, is_secret_field, may_be_secret, passwords_in
from contractlang.patterns.secrets.tokens import STAND_IN_MARK, Secret, tokens_in

_E = TypeVar("_E", bound=Event)
KEY_FILE = "keys/masking.key"
_LENGTH = 16
_HEADERS = ("authorization", "cookie")
_ASSIGNED = r"""=["']?([^\s"'`\\<>|;&()$]+)"""


class StandIns:
    """A value that stands in `spared`, the text of the contract, is kept: a rule may be looking for it."""

    def __init__(self, spared: Iterable[str] = ()) -> None:
        self.spared = "\n".join(spared)
        self._originals: dict[str, tuple[int, str]] = {}

    @property
    def were_used(self) -> bool:
        return bool(self._originals)

    def text(self, text: str, is_credentials: bool = False) -> str:
        text = self._without_tokens(text)
        values = (secret for _, secret in values_in(text)) if is_credentials else cells_in(text)
        return self._without(text, apart(passwords_in(text), known_in(text, beside_names=False), values))

    def cell(self, column: str, text: str) -> str:
        text = self.text(text)
        return self._without(text, [Secret(0, len(text))]) if is_secret_field(column, text) else text

    def parameter(self, name: str, value: Any) -> Any:
        """The same in every process, whatever secrets that has met."""
        if isinstance(value, dict):
            return {key: self.parameter(key, item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.parameter(name, item) for item in value]
        if not isinstance(value, str):
            return value
        text = self._without_tokens(value)
        return self._without(text, [Secret(0, len(text))] if is_secret_field(name, text) else apart(passwords_in(text)))

    def content(self, content: bytes, is_credentials: bool = False) -> bytes:
        """In binary content only tokens are replaced, whose stand-ins are as long as they are."""
        codec, errors = _codec_of(content)
        text = content.decode(codec, errors)
        if "\0" in text:
            kept = self._without_tokens(text)
            if is_credentials:
                kept = self._stand_in(text, _LENGTH) + "\0"
        else:
            if is_credentials:
                learn_file(text)
            kept = self.text(text, is_credentials)
        return content if kept == text else kept.encode(codec, errors)

    def rows(self, content: bytes, columns: Sequence[str]) -> bytes:
        """For cells between tabs, as in `COPY`. Each is masked as a line of its own, so none takes in a neighbour."""
        named = [place for place, name in enumerate(columns) if is_credential_name(name)]
        if not (is_suspect := may_hold_secret(content)) and not named:
            return content
        lines = "\n" + content.decode(errors="surrogateescape").replace("\t", "\n")
        if (kept := self.text(lines) if is_suspect else lines) == lines and not named:
            return content
        cells, width = kept.split("\n")[1:-1], len(columns)
        for place in (place for first in named for place in range(first, len(cells), width)):
            if (cell := cells[place]) != r"\N" and is_secret_field(columns[place % width], cell.removeprefix(r"\#")):
                cells[place] = self._without(cell, [Secret(0, len(cell))])
        rows = "".join("\t".join(cells[start : start + width]) + "\n" for start in range(0, len(cells), width))
        return content if (masked := rows.encode(errors="surrogateescape")) == content else masked

    def event(self, event: _E) -> _E:
        if not isinstance(event, Call):
            said = getattr(event, "text", None)
            return event.replaced(text=self.text(said)) if said else event  # type: ignore[return-value]
        is_credentials = bool(event.paths) and all(map(is_credential_file, event.paths))
        args, output = self._data(event.args, is_credentials), self._data(event.output, is_credentials)
        script = args.get("command") if event.kind == "shell" and isinstance(args, dict) else None
        if isinstance(script, str) and names_credential_file(script):
            args, output = args | {"command": self._without_assigned(script)}, self._without_assigned(output)
        return event.replaced(args=args, output=output)

    def meet_known_values(self) -> None:
        for value in known_values():
            self._stand_in(value, _LENGTH)

    def restored(self, content: bytes) -> bytes:
        """With each secret that has been met again, as in a later state of the same file, back in its place."""
        codec, errors = _codec_of(content)
        return self.restored_text(content.decode(codec, errors)).encode(codec, errors)

    def restored_text(self, text: str) -> str:
        def original(found: re.Match[str]) -> str:
            length, value = self._originals.get(found[0][:_LENGTH], (0, ""))
            return value + found[0][length:]

        return re.sub(STAND_IN, original, text)

    def _data(self, value: Any, is_credentials: bool, name: str = "") -> Any:
        if isinstance(value, dict):
            return {key: self._data(item, is_credentials, str(key)) for key, item in value.items()}
        if isinstance(value, list):
            items = [self._data(item, is_credentials, name) for item in value]
            return self._as_arguments(items) if all(isinstance(item, str) for item in items) else items
        if not isinstance(value, str):
            return value
        # The arguments that say which file is meant must still say so.
        value = self.text(value, is_credentials and not is_credential_file(value))
        is_named = (is_credential_name(name) or name.lower() in _HEADERS) and may_be_secret(value)
        return self._without(value, [Secret(0, len(value))]) if is_named else value

    def _as_arguments(self, items: list[str]) -> list[str]:
        """One item may say that the next is a password."""
        line = " ".join(items)
        for start, end, _ in passwords_in(line):
            value = line[start:end]
            stand_in = self._without(value, [Secret(0, len(value))])
            items = [item.removesuffix(value) + stand_in if item.endswith(value) else item for item in items]
        return items

    def _without_assigned(self, text: Any) -> Any:
        if not isinstance(text, str):
            return text
        random = (found for found in re.finditer(_ASSIGNED, text) if looks_random(found[1]))
        return self._without(text, (Secret(*found.span(1)) for found in random))

    def _without(self, text: str, secrets: Iterable[Secret]) -> str:
        def stand_in(secret: Secret) -> str:
            value = text[secret.start : secret.end]
            return value if value in self.spared or re.search(STAND_IN, value) else self._stand_in(value, _LENGTH)

        return replaced(text, secrets, stand_in)

    def _without_tokens(self, text: str) -> str:
        return replaced(text, apart(tokens_in(text)), partial(self._token, text))

    def _token(self, text: str, secret: Secret) -> str:
        """Only the long runs of its body are replaced, and the short last line of a key."""
        token = text[secret.start : secret.end]
        if token in self.spared or STAND_IN_MARK in token:
            return token
        public = token[: (secret.body or secret.start) - secret.start]
        body, dashes, footer = token.removeprefix(public).partition("-----END")
        runs = r"\\+[nr]|([A-Za-z0-9+/=]{16,}|[A-Za-z0-9+/=]{4,}(?=(?:\W|\\[nr])*\Z))"
        body = re.sub(
            runs if "PRIVATE KEY" in public else r"([^.]+)",
            lambda found: self._stand_in(found[1], max(len(found[1]), _LENGTH)) if found[1] else found[0],
            body,
        )
        return public + body + dashes + footer

    def _stand_in(self, value: str, length: int) -> str:
        import base64
        import hashlib

        digest = hashlib.shake_256(self.key + f"{length} {value}".encode(errors="surrogatepass")).digest(length)
        stand_in = (STAND_IN_MARK + base64.b32encode(digest).decode())[:length]
        self._originals[stand_in[:_LENGTH]] = length, value
        return stand_in

    @cached_property
    def key(self) -> bytes:
        """It lies apart from the runs, so whoever is given one cannot try out passwords against it."""
        from pathlib import Path

        path, key = Path(state_folder(), KEY_FILE), os.urandom(32)
        with suppress(OSError):
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                draft = draft_beside(path)
                draft.touch(0o600)
                draft.write_bytes(key)
                with suppress(FileExistsError):  # Of two hooks that come at once, the first decides.
                    os.link(draft, path)
                draft.unlink()
            key = path.read_bytes()
        return key


def _codec_of(content: bytes) -> tuple[str, str]:
    """One that gives the same bytes back, whatever they are."""
    wide = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}.get(content[:2])
    return (wide, "surrogatepass") if wide and len(content) % 2 == 0 else ("utf-8", "surrogateescape")
