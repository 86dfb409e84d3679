"""Where an alert stands, and the fingerprint by which code scanning follows it from commit to commit."""

import hashlib
import os
import re
import struct
from contextlib import suppress
from functools import reduce
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from contractlang.model.checks import Program
from contractlang.model.errors import ContractError
from contractlang.model.observations import Witness
from contractlang.model.protocols import Evidence
from contractlang.model.report import Finding
from contractlang.model.values import Unknown
from contractlang.patterns.globs import escape_glob

_HASHED_UNITS = 100


class Place(NamedTuple):
    uri: str
    line: int
    fingerprint: str


def place_on_disk(path: str, line: int, text: str | None) -> Place:
    whole, here = Path(os.path.abspath(path)), Path.cwd()
    uri = quote(os.fsencode(whole.relative_to(here).as_posix())) if whole.is_relative_to(here) else whole.as_uri()
    return Place(uri, line, _fingerprint(uri, line, text))


def place_of_rule(finding: Finding, program: Program) -> Place:
    """The standard library is not in the repository, so its findings stand at the line that uses it."""
    if finding.path == program.path or not finding.path.startswith("std/"):
        return place_on_disk(finding.path, finding.line, program.files.get(finding.path))
    use = re.compile(rf'[^#]*\b(use|under)\s+"{re.escape(finding.path.removesuffix(".contract"))}"')
    for path, text in program.files.items():
        for number, line in enumerate(text.split("\n"), 1):
            if not path.startswith("std/") and use.match(line):
                return place_on_disk(path, number, text)
    return place_on_disk(program.path, 1, program.files.get(program.path))


def place_of_change(witness: Witness, evidence: Evidence) -> Place | None:
    """A changed line of the witness's file, if that is still there: a pull request shows no other alerts."""
    path = witness.subject.file
    with suppress(ContractError):  # No check may have needed the changes, so they must not cost the run its report.
        changes = evidence.changes() if path else []
        for change in () if isinstance(changes, Unknown) else changes:
            if change.path == path and change.kind != "delete" and not change.ignored:
                uri, line = quote(os.fsencode(path)), witness.subject.line or change.line_number()
                files = evidence.files(escape_glob(path), "after")
                text = None if isinstance(files, Unknown) or not files else files[0].text
                return Place(uri, line, _fingerprint(uri, line, text if isinstance(text, str) else None))
    return None


def _fingerprint(uri: str, line: int, text: str | None) -> str:
    """GitHub's `primaryLocationLineHash`. Its upload action works that out too, and warns of any other value.

    It is a polynomial hash of the UTF-16 units from the line's start, without blanks, and a count of equal hashes.
    """
    if text is None:
        return f"{hashlib.sha256(uri.encode()).hexdigest()[:16]}:1"
    dense = text.replace(" ", "").replace("\t", "") + "\uffff" + "\0" * _HASHED_UNITS
    starts = accumulate((len(each) + 1 for each in dense.split("\n", line - 1)[:-1]), initial=0)
    windows = [dense[start : start + _HASHED_UNITS] for start in starts]
    units = struct.unpack_from(f"<{_HASHED_UNITS}H", windows[-1].encode("utf-16-le", "surrogatepass"))
    return f"{reduce(lambda total, unit: (total * 37 + unit) % 2**64, units):x}:{windows.count(windows[-1])}"
