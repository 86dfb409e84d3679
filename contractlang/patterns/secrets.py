"""Private keys and well-known tokens."""

import re

_KEY_HEADER = r"-----BEGIN (?:[A-Z0-9]+ ){0,3}PRIVATE KEY(?: BLOCK)?-----"
_TOKENS = (
    r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",  # AWS
    r"gh[pousr]_[A-Za-z0-9]{36,}",  # GitHub
    r"github_pat_[A-Za-z0-9_]{40,}",
    r"gl(?:pat|rt|dt|ptt)-[A-Za-z0-9_-]{20,}",  # GitLab
    r"(?:xox[abeprs]|xapp)-[0-9]+-[A-Za-z0-9-]{8,}",  # Slack
    r"hooks\.slack\.com/services/T[A-Z0-9]+/B[A-Z0-9]+/[A-Za-z0-9]{20,}",
    r"sk-(?:ant|proj|svcacct|admin)-[A-Za-z0-9_-]{32,}",  # Anthropic, OpenAI
    r"sk-[A-Za-z0-9]{32,}",
    r"[sr]k_live_[A-Za-z0-9]{16,}",  # Stripe
    r"whsec_[A-Za-z0-9]{32,}",
    r"AIza[A-Za-z0-9_-]{35}",  # Google
    r"GOCSPX-[A-Za-z0-9_-]{28}",
    r"ya29\.[A-Za-z0-9_-]{30,}",
    r"npm_[A-Za-z0-9]{36,}",
    r"pypi-AgE[A-Za-z0-9_-]{50,}",
    r"hf_[A-Za-z0-9]{34,}",  # Hugging Face
    r"SG\.[A-Za-z0-9_-]{22}\.[A-Za-z0-9_-]{43}",  # SendGrid
    r"do[opr]_v1_[a-f0-9]{64}",  # DigitalOcean
)
_TOKEN = "(?:" + "|".join(_TOKENS) + ")"

TOKEN_PATTERN = rf"{_KEY_HEADER}|\b{_TOKEN}"
"""Valid in both RE2 and `re`."""

# A key that was cut short has no footer, so its body is whatever still looks like one, also with escaped line breaks.
_KEY_BODY = r"(?:(?:[^-]|-(?!----)){0,16384}+-----END [A-Z0-9 ]{1,40}-----|(?:(?:\s|\\[nr])*+[A-Za-z0-9+/=]{16,})*)"
# A token may follow the letter that ends a colour code or, in quoted JSON, a `\n`.
_SECRET = rf"{_KEY_HEADER}{_KEY_BODY}|(?:\b|(?<=\\[nrt])|(?<=[0-9\[]m)){_TOKEN}"


def mask_secrets(text: str) -> str:
    """Replaces each token, and each private key with its body."""
    return re.sub(_SECRET, "[secret]", text, flags=re.ASCII)
