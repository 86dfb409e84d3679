"""Short names for contents."""

# This is `hashlib.blake2b`. To import `hashlib` would load OpenSSL, before every call that the guard judges.
from _blake2 import blake2b


def short_digest(content: bytes, size: int) -> str:
    """`size` bytes, in hexadecimal."""
    return blake2b(content, digest_size=size).hexdigest()
