"""The files that hold credentials, and the values in them."""

import re
from collections.abc import Iterator

from contractlang.patterns.globs import glob_matcher
from contractlang.patterns.secrets.passwords import may_be_secret
from contractlang.patterns.secrets.tokens import Secret

CREDENTIAL_FILES = (
    "**/.env",
    "**/.env.{local,development,dev,test,staging,production,prod}",
    "**/.env.*.local",
    "**/{local,dev,staging,production,prod,secrets}.env",
    "**/*.{pem,key,p12,pfx,jks,keystore}",
    "**/id_{rsa,dsa,ecdsa,ed25519}",
    "**/{.aws/credentials,credentials.json}",
    "**/.{envrc,netrc,npmrc,pgpass,pypirc,git-credentials}",
)
"""The list of `std/secrets`."""
# To hide too much costs less than to forbid too much.
_SUSPECTED = ("**/.env.*", "**/*.env", "**/credentials")
_SAMPLES = "**/{.env.,}{example,sample,template,dist,defaults}{,.env}"
_HINTS = (".env", ".pem", ".key", ".p12", ".pfx", ".jks", "id_", "credentials", ".netrc", ".npmrc", ".pg", ".pypirc")

_JSON_TEXT = r'"(?P<value>(?:[^"\\\n]|\\.)*+)"(?P<is_name>\s*:)?'
_LINE = (
    r"(?m)^[ \t\ufeff#+]*+(?:-----.*|\[.*\]|(?:export )?"
    r"(?:(?P<name>[\w./@-]{1,60}(?::_\w+)?)(?P<sign>[ \t]*[=:](?!=)[ \t]*))?"
    r"""["']?(?P<value>.*?)["']?)[ \t\r]{0,20}$"""
)


def may_name_credential_file(text: str) -> bool:
    return any(map(text.lower().__contains__, _HINTS))


def is_credential_file(path: str) -> bool:
    if not may_name_credential_file(path):  # Spares the guard compiling the globs before most calls.
        return False
    path = path.lower().lstrip("/")
    return glob_matcher(*CREDENTIAL_FILES, *_SUSPECTED)(path) and not glob_matcher(_SAMPLES)(path)


def names_credential_file(script: str) -> bool:
    words = re.findall(r"""[^\s"'`<>|;&()=]+""", script) if may_name_credential_file(script) else ()
    return any(map(is_credential_file, words))


def values_in(content: str) -> Iterator[tuple[str, Secret]]:
    """The values of a credential file, each with the name and sign before it. A line that has no name is a value."""
    is_json = content.lstrip("\ufeff \t\r\n").startswith("{")
    for found in re.finditer(_JSON_TEXT if is_json else _LINE, content):
        parts = found.groupdict("")
        if parts["value"] and not parts.get("is_name") and may_be_secret(parts["value"]):
            yield parts.get("name", "") + parts.get("sign", ""), Secret(*found.span("value"))
