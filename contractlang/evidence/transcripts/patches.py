"""The files that `apply_patch` changes."""

import posixpath
import re

_PATCHED_FILE = re.compile(r"^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): *+(.*\S)", re.MULTILINE)
_PATCH_PROGRAM = re.compile(r"\bapply_?patch\b")
_CHANGE_FOLDER = re.compile(r"""(?:^|[;&(])[ \t]*cd\s+(?:"([^"]+)"|'([^']+)'|([^\s;&]+))""", re.MULTILINE)


def patched_files(patch: str) -> list[str]:
    """The files that an `apply_patch` text names."""
    return _PATCHED_FILE.findall(patch)


def files_patched_by(script: str) -> list[str]:
    """The files of the patches that a shell script hands to `apply_patch`, from the folder that it starts in."""
    files: list[str] = []
    folder = ""
    if _PATCH_PROGRAM.search(script):
        for part in script.split("*** End Patch"):
            commands, _, patch = part.partition("*** Begin Patch")
            for spellings in _CHANGE_FOLDER.findall(commands):
                folder = posixpath.join(folder, "".join(spellings))
            files += [posixpath.join(folder, file) for file in patched_files(patch)]
    return files
