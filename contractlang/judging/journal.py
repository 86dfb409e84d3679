"""Files of JSON lines that only grow, so that an interruption loses at most the line being written."""

import os
from pathlib import Path
from typing import TypeVar

import msgspec

from contractlang.model.errors import ContractError

FORMAT = 1


class Line(msgspec.Struct):
    format: int


AnyLine = TypeVar("AnyLine", bound=Line)


def read_lines(path: Path, kind: type[AnyLine]) -> list[AnyLine]:
    try:
        lines = path.read_bytes().removeprefix(b"\xef\xbb\xbf").split(b"\n")
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise ContractError(f"{path}: cannot be read: {(error.strerror or '').lower()}") from None
    found = []
    for number, line in enumerate(lines, 1):
        if not line.strip() or (number == len(lines) and _is_cut(line)):
            continue
        try:
            if (format := msgspec.json.decode(line, type=Line).format) != FORMAT:
                reason = f"{path}:{number}: has format {format}, and this version reads format {FORMAT}"
                raise ContractError(reason, help="upgrade contractlang")
            found.append(msgspec.json.decode(line, type=kind))
        except (ValueError, RecursionError, msgspec.MsgspecError) as error:
            advice = "delete the line, and the question is asked again"
            raise ContractError(f"{path}:{number}: is damaged: {error}", help=advice) from None
    return found


def append_line(path: Path, line: Line) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # A run folder may come from anyone, and a link in it could lead to any file of the user's.
    with open(path, "a+b", buffering=0, opener=_open_no_link) as file:
        file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
        lead = b""
        if file.read(1) not in (b"", b"\n"):
            file.seek(0)
            content = file.read()
            if _is_cut(last := content.rpartition(b"\n")[2]):
                file.truncate(len(content) - len(last))
            else:
                lead = b"\n"
        file.write(lead + msgspec.json.encode(line) + b"\n")


def _open_no_link(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0), 0o666)


def _is_cut(line: bytes) -> bool:
    try:
        msgspec.json.decode(line)
    except (ValueError, RecursionError, msgspec.MsgspecError):
        return True
    return False
