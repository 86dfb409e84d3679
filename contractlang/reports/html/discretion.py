"""The page shows more of a run than the findings do, so it hides more: whatever looks like a credential."""

import re

from contractlang.patterns.secrets import mask_secrets

_NAME = r"(?:password|passwd|passphrase|secret|token|(?:api|access|private|secret)[_-]?key|credentials?)"
_CREDENTIAL_NAME = re.compile(rf"{_NAME}(?:[_-]?hash)?\Z", re.IGNORECASE)
_CREDENTIAL_FILE = re.compile(
    r"(?:\A|/)(?:\.env(?:rc|\.[^/]*)?|\.netrc|\.npmrc|\.pypirc|\.pgpass|(?:\.git-)?credentials(?:\.json)?"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)|[^/]*\.(?:env|pem|key|p12|pfx))\Z",
    re.IGNORECASE,
)
_QUOTED = r"""(?:"[^"\n]+"|'[^'\n]+')"""
# A bare value is followed by no bracket, which spares code such as `token = next(tokens)`.
_BARE = r"""(?:[^\s"'`(\[.,;][^\s"'`(\[,;]*+(?![(\[]))"""
_CREDENTIAL = re.compile(
    rf"""({_NAME}["']?[ \t]{{0,20}}(?::|=(?!=))[ \t]{{0,20}}|--{_NAME}[ ]|\b(?:Bearer|Authorization:[ ]Basic)[ ])"""
    rf"(?:{_QUOTED}|{_BARE})|(://[^\s/:@]{{0,100}}:)[^\s/@]{{1,200}}(?=@)",
    re.IGNORECASE,
)
_KEY_MATERIAL = re.compile(r"^\s*[A-Za-z0-9+/]{60,}={0,2}\s*\Z")
_LOOKAHEAD = 500


def excerpt(text: str, room: int) -> str:
    """The start of a text. It is masked before it is cut, since half a secret could no longer be recognised."""
    start = mask_secrets(text[: room + _LOOKAHEAD])
    start = _KEY_MATERIAL.sub("[secret]", _CREDENTIAL.sub(lambda found: f"{found[1] or found[2]}[secret]", start))
    return start if len(start) <= room and len(text) <= room + _LOOKAHEAD else start[: room - 1] + "…"


def is_credential_file(path: str) -> bool:
    return _CREDENTIAL_FILE.search(path) is not None


def is_credential_column(name: str) -> bool:
    return _CREDENTIAL_NAME.search(name) is not None
