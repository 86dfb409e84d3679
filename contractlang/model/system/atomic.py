"""Writing a file so that a kill or a full disk leaves either the old one or the new."""

import os
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathlib import Path


def write_atomically(path: str | os.PathLike[str], content: bytes, durable: bool = True) -> None:
    """A file that is there keeps its owner and permissions. Without `durable`, a power cut may still lose it."""
    os.makedirs(os.path.dirname(path) or ".", 0o700, exist_ok=True)
    draft = draft_beside(path)
    try:
        with open(draft, "xb") as file:
            with suppress(OSError, AttributeError):
                status = os.stat(path)
                draft.chmod(status.st_mode)
                os.chown(draft, status.st_uid, status.st_gid)
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(draft, path)
    except BaseException as error:
        with suppress(OSError):
            draft.unlink()
        if isinstance(error, OSError) and error.filename is None:
            error.filename = str(path)
        raise


def draft_beside(path: str | os.PathLike[str]) -> "Path":
    from pathlib import Path  # Too slow for the hook, which imports this module and seldom writes.

    return Path(path).with_name(f".draft-{os.urandom(8).hex()}")
