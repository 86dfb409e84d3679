"""When a login ends."""

IDLE_SECONDS = 30


def is_expired(idle_seconds, signed_out=False):
    return signed_out or idle_seconds > IDLE_SECONDS
