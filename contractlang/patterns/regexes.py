"""Users' regexes, run in linear time by RE2."""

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

    def replace(self, text: str, replacement: str) -> str:
        """The replacement is plain text: it often comes from a run, where a backslash means nothing."""
        encoded = _encode(replacement)
        replaced: bytes = self._compiled.sub(lambda _: encoded, _encode(text))
        return replaced.decode(errors="replace")


@lru_cache(maxsize=1024)
def compile_regex(pattern: str) -> Regex:
    return Regex(pattern)


def _encode(text: str) -> bytes:
    # Transcripts can hold half of a surrogate pair, which strict UTF-8 refuses.
    return text.encode(errors="replace")
