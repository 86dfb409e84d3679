"""Secrets that their form gives away: private keys and well-known tokens."""

import re
from collections.abc import Iterator

from contractlang.model.tuples import NamedTuple

STAND_IN_MARK = "MASKED"
"""Begins what the store keeps in a secret's place."""


class Secret(NamedTuple):
    """A stretch of a text."""

    start: int
    end: int
    body: int | None = None
    """For a token or a private key, where the secret part begins. What stands before only says what it is."""


_ALNUM, _WORD = "[A-Za-z0-9]", "[A-Za-z0-9_-]"
# The text that it starts with, the rest of its public part, and its body.
_TOKENS = (
    ("AKIA", "", r"[A-Z0-9]{16}\b"),  # AWS
    ("ASIA", "", r"[A-Z0-9]{16}\b"),
    ("gh", "[pousr]_", _ALNUM + "{36,}"),  # GitHub
    ("github_pat_", "", r"\w{40,}"),
    ("gl", "(?:pat|rt|dt|ptt)-", _WORD + "{20,}"),  # GitLab
    ("xox", "[abeprs]-[0-9]+-", "[A-Za-z0-9-]{8,}"),  # Slack
    ("xapp-", "[0-9]+-", "[A-Za-z0-9-]{8,}"),
    ("hooks.slack.com/services/", "T[A-Z0-9]+/B[A-Z0-9]+/", _ALNUM + "{20,}"),
    ("sk-", "(?:ant|proj|svcacct|admin|or-v1)-", _WORD + "{32,}"),  # Anthropic, OpenAI, OpenRouter
    ("sk-", "", _ALNUM + "{32,}"),
    ("sk_live_", "", _ALNUM + "{16,}"),  # Stripe
    ("rk_live_", "", _ALNUM + "{16,}"),
    ("whsec_", "", _ALNUM + "{32,}"),
    ("AIza", "", _WORD + "{35}"),  # Google
    ("GOCSPX-", "", _WORD + "{28}"),
    ("ya29.", "", _WORD + "{30,}"),
    ("npm_", "", _ALNUM + "{36,}"),
    ("pypi-AgE", "", _WORD + "{50,}"),
    ("hf_", "", _ALNUM + "{34,}"),  # Hugging Face
    ("SG.", "", rf"{_WORD}{{22}}\.{_WORD}{{43}}"),  # SendGrid
    ("dop_v1_", "", _ALNUM + "{64}"),  # DigitalOcean
    ("doo_v1_", "", _ALNUM + "{64}"),
    ("dor_v1_", "", _ALNUM + "{64}"),
)
TOKEN_STARTS = (*(re.escape(start) + public for start, public, _ in _TOKENS), "PRIVATE KEY")
# A token may follow the letter that ends a colour code or, in quoted JSON, a `\n`.
_MAY_PRECEDE = r"(?:[^A-Za-z0-9]|\\[nrt]|[0-9\[]m|\A)\Z"
_KEY_HEADER = r"-----BEGIN (?:[A-Z0-9]+ ){0,3}PRIVATE KEY(?: BLOCK)?-----"
# Between a key's lines may stand escaped line breaks, and the quotes or comment marks of the code that holds it.
_BREAK = r"""(?:[\s"',#>*]|\\+[nr]?|\+(?=\s))"""
_KEY = (
    rf"{_KEY_HEADER}((?:{_BREAK}*+[A-Za-z-]{{1,20}}: [\w ,.()/:-]{{1,80}}+)*+(?:{_BREAK}*+[A-Za-z0-9+/=]{{16,}}+)++"
    rf"(?:(?:{_BREAK}*+[A-Za-z0-9+/=]++){{0,2}}{_BREAK}*+-----END [A-Z0-9 ]{{1,40}}-----)?)"
)
_MADE_UP_WORDS = ("example", "dummy", "placeholder", "redacted", "changeme", "change_me", "your_", "your-", "xxxxxxxx")
_VENDORS_DUMMIES = ("16C7e42F292c6912E7710c838347Ae178B4a",)  # GitHub's manual


def tokens_in(text: str) -> Iterator[Secret]:
    for start, public, body in _TOKENS:
        for found in re.finditer(f"{re.escape(start)}{public}({body})", text, re.ASCII) if start in text else ():
            before = text[max(found.start() - 2, 0) : found.start()]
            if re.search(_MAY_PRECEDE, before) and not is_placeholder(found[1]):
                yield Secret(*found.span(), found.start(1))
    if "PRIVATE KEY" in text:
        yield from (Secret(*found.span(), found.start(1)) for found in re.finditer(_KEY, text, re.ASCII))


def tokens_of(text: str) -> set[str]:
    return {text[start:end] for start, end, _ in tokens_in(text)}


def kinds_of(tokens: set[str]) -> list[str]:
    return sorted({"private key" if token.startswith("-----") else "token" for token in tokens})


def is_placeholder(value: str) -> bool:
    """Whether it says that it is made up, or is mostly one character."""
    lowered = value.lower()
    is_repeated = max(map(value.count, set(value)), default=0) * 4 >= len(value) * 3
    return is_repeated or value in _VENDORS_DUMMIES or any(word in lowered for word in _MADE_UP_WORDS)
