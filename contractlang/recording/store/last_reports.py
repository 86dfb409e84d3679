"""The last report of each contract, which the editor shows on its clauses. It is a cache, and safe to lose."""

import json
import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from contractlang.model.checks import Program
from contractlang.model.digests import short_digest
from contractlang.model.report import Preview, Report
from contractlang.model.system.atomic import write_atomically
from contractlang.model.system.folders import cache_folder
from contractlang.model.tuples import NamedTuple

_FORMAT = 2


class LastReport(NamedTuple):
    time: str
    files: dict[str, str]
    """The text that was judged, by the paths that the findings use. It may have been edited since."""
    contract: str
    """The contract's own path among `files`."""
    report: dict[str, Any]
    previews: list[Preview]


def last_report_path(contract: str) -> Path:
    name = short_digest(os.fsencode(os.path.realpath(contract)), 32)
    return Path(cache_folder(), "reports", f"{name}.json")


def save_last_report(contract: str, program: Program, report: Report, previews: list[Preview]) -> None:
    """A verdict does not depend on this, so a failure to write is let pass."""
    path = last_report_path(contract)
    time = datetime.now(UTC).isoformat(timespec="seconds")
    last = LastReport(time, program.files, program.path, report.to_dict(), previews)
    body = json.dumps(last._asdict())
    stored = f'{{"format": {_FORMAT}, "digest": "{_digest(body)}", "last": {body}}}'
    with suppress(OSError):
        write_atomically(path, stored.encode(), durable=False)


def read_last_report(contract: str) -> LastReport | None:
    """`None` also for a file of another format, or one that is no longer as it was written."""
    try:
        stored = json.loads(last_report_path(contract).read_bytes())
        if stored["format"] != _FORMAT or stored["digest"] != _digest(json.dumps(stored["last"])):
            return None
        last = LastReport(**stored["last"])
        return last._replace(previews=[Preview(*each) for each in last.previews])
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return None


def _digest(body: str) -> str:
    return short_digest(body.encode(), 16)
