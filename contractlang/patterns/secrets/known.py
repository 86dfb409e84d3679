"""Secrets that nothing in a text gives away, but that this process has seen in a variable or a credential file.

A command may print one anywhere, so the knowledge is the whole process's, as a CI runner's is.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import islice

from contractlang.model.events import Call, Transcript
from contractlang.patterns.secrets.files import (
    is_credential_file,
    may_name_credential_file,
    names_credential_file,
    values_in,
)
from contractlang.patterns.secrets.passwords import is_credential_name, may_be_secret, passwords_in
from contractlang.patterns.secrets.tokens import Secret

_MOST_OF_A_FILE = 200
_MOST_KNOWN = 2000
_known: dict[tuple[str, str], None] = {}
"""What must stand before a value, and the value. One that may be an everyday word is known only beside its name,
or in quotes."""


def learn_variables(variables: Mapping[str, str]) -> None:
    for name, value in variables.items():
        _learn(f"{name}=", value, is_credential_name(name) and may_be_secret(value))


def learn_file(content: str) -> None:
    # Each value is looked for in every text, and one process may judge thousands of runs.
    for forgotten in list(_known)[:-_MOST_KNOWN]:
        _known.pop(forgotten, None)
    for lead, (start, end, _) in islice(values_in(content), _MOST_OF_A_FILE):
        value = content[start:end]
        _learn(lead, value, looks_random(value) or is_credential_name(lead.rstrip(" \t=:")))
        if lead or len(value) >= 8:
            _known[lead or '"', value] = None


def learn_calls(transcript: Transcript) -> Transcript:
    """Learns what its calls wrote to credential files, and what they read from them."""
    calls = [event for event in transcript.events if type(event) is Call]
    has_files = may_name_credential_file(" ".join([path for call in calls for path in call.paths]))
    for call in calls if has_files else [call for call in calls if type(call.output) is str]:
        args = call.args if isinstance(call.args, dict) else {}
        texts: list[object] = []
        if has_files and call.paths and all(map(is_credential_file, call.paths)):
            texts = [call.output, *args.values()]
        elif call.kind == "shell" and isinstance(call.output, str) and "=" in call.output:
            texts = re.findall(r"(?m)^\w+=.*", call.output) if names_credential_file(str(args.get("command"))) else []
        for text in texts:
            if isinstance(text, str) and not is_credential_file(text):
                learn_file(text)
    return transcript


def learn_commands(transcript: Transcript) -> None:
    """For showing a command's words one by one, since `-pSECRET` is a password only after `mysql`."""
    calls = (event for event in transcript.events if type(event) is Call and event.kind == "shell")
    for script in {str(call.args.get("command")) for call in calls if isinstance(call.args, dict)}:
        for start, end, _ in passwords_in(script):
            if end - start >= 4:
                _known["", script[start:end]] = None


def looks_random(value: str) -> bool:
    """Unlike a name such as `ShopBackend2024`, it often goes from one kind of character to another."""
    runs = re.findall(r"[A-Z]+|[a-z]+|[0-9]+", value[:200])
    is_mixed = len(value) >= 12 and len(runs) >= min(len(value) * 0.35, 20) and any(map(str.isdigit, runs))
    is_one_word = re.fullmatch(r"[^\W_]{16,}|(?=.*[A-Z])\S+", value[:200]) is not None and "://" not in value
    return is_mixed and is_one_word and may_be_secret(value)


def known_values() -> list[str]:
    """Those that are secret wherever they stand."""
    return [value for lead, value in list(_known) if not lead]


def known_in(text: str, beside_names: bool = True) -> Iterator[Secret]:
    for lead, value in list(_known):
        if value in text and (not lead or (beside_names and lead in text)):
            before = rf"""(?:\b|(?<=\\n)|(?=")){re.escape(lead)}\\?["']?""" if lead else ""
            yield from (Secret(*found.span(1)) for found in re.finditer(f"{before}({re.escape(value)})", text))


def _learn(lead: str, value: str, is_secret: bool) -> None:
    inner = [(lead + value)[start:end] for start, end, _ in passwords_in(lead + value)] if "://" in value else []
    for each in [*inner, value] if is_secret else inner:
        if len(each) >= 8 and not re.fullmatch(r"[a-z_.-]+|[A-Z_]+|.*\s.*", each):
            _known["", each] = None
