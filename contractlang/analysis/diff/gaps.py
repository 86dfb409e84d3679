"""What one version demands and the other was not shown to."""

from typing import NamedTuple


class Gap(NamedTuple):
    """Both sentences are about the step from the old version to the new."""

    lost: str
    """For when the old version demands it."""
    gained: str
    """For when the new version does."""
    is_remote: bool = False
    """Only an unusual run falls into it. That rules out `same` and `tighter`, and need not rule out `looser`."""

    @classmethod
    def either_way(cls, sentence: str) -> "Gap":
        return cls(sentence, sentence)


WHOLE = Gap("asks for less", "asks for more")


def more_allowed(what: str) -> Gap:
    return Gap(f"allows more: {what}", f"allows less of {what}")


def less_caught(verb: str, what: str) -> Gap:
    return Gap(f"{verb} less of {what}", f"{verb} more: {what}")


def less_demanded(what: str) -> Gap:
    return Gap(f"no longer insists on {what}", f"now insists on {what}")
