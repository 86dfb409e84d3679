"""Where the files that ship with the package lie."""

import os
import sys

_PACKAGE = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))


def resource_path(*parts: str) -> str:
    """A wheel holds `grammar/` and `schemas/` inside the package, and a checkout beside it."""
    packaged = os.path.join(_PACKAGE, *parts)
    return packaged if os.path.exists(packaged) else os.path.join(os.path.dirname(_PACKAGE), *parts)


def code_stamp(*folders: str, without: tuple[str, ...] = ()) -> str:
    """Changes with any file in these folders, by an upgrade or an edit. `without` names inner folders to leave out."""
    files, pending = [], list(folders)
    for folder in pending:
        for entry in os.scandir(folder):
            if entry.is_file():
                status = entry.stat()  # A reproducible build gives every release's files the same mtime.
                files.append((entry.path, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
            elif entry.name not in ("__pycache__", *without):
                pending.append(entry.path)
    return repr([sys.version, *sorted(files)])
