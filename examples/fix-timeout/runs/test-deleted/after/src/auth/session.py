"""When a login ends."""

IDLE_SECONDS = 30 * 60


def is_expired(idle_seconds, signed_out=False):
    return idle_seconds > IDLE_SECONDS
