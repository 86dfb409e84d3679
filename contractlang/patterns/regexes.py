"""Users' regexes, run in linear time by RE2."""

import re
from functools import lru_cache
from typing import Any


class RegexError(ValueError):
    pass


class Regex:
    def __init__(self, pattern: str) -> None:
        import re2

        options = re2.Options()
        options.log_errors = False
        self.pattern = pattern
        try:
            self._compiled: Any = re2.compile(_encode(pattern), options)
        except re2.error as error:
            reason = error.args[0]
            raise RegexError(reason.decode(errors="replace") if isinstance(reason, bytes) else reason) from None

    def search(self, text: str) -> bool:
        return self._compiled.search(_encode(text)) is not None

    def find_all(self, text: str) -> list[str]:
        return [found.group().decode(errors="replace") for found in self._compiled.finditer(_encode(text))]

    def replace(self, text: str, replacement: str, with_groups: bool = False) -> str:
        """Without `with_groups` the replacement is plain text, as it must be when it comes from a run."""
        pieces = re.split(rb"\\([0-9])", _encode(replacement)) if with_groups else [_encode(replacement)]
        if any(int(group) > self._compiled.groups for group in pieces[1::2]):
            raise RegexError("the replacement names a group that the regex does not have")

        def expand(found: Any) -> bytes:
            return b"".join((found[int(piece)] or b"") if place % 2 else piece for place, piece in enumerate(pieces))

        replaced: bytes = self._compiled.sub(expand, _encode(text))
        return replaced.decode(errors="replace")


@lru_cache(maxsize=1024)
def compile_regex(pattern: str) -> Regex:
    return Regex(pattern)


def _encode(text: str) -> bytes:
    # Transcripts can hold half of a surrogate pair, which strict UTF-8 refuses.
    return text.encode(errors="replace")
