"""The findings that point at a step, a file or a row, so that the page can mark it."""

import re
from typing import NamedTuple

from contractlang.model.report import Finding, Report

_STEP = re.compile(r"(?:written by )?step (\d{1,12})\b")


class Mark(NamedTuple):
    finding: Finding
    place: int
    """The finding's place in the report, which names its anchor."""

    @property
    def tone(self) -> str:
        return self.finding.result if self.finding.level == "require" else "middling"


class Marks:
    def __init__(self, report: Report) -> None:
        self.by_step: dict[int, list[Mark]] = {}
        self._by_name: dict[str, list[Mark]] = {}
        for place, finding in enumerate(report.findings):
            # The witnesses of `disclose` are the texts that went unsaid, which name nothing in the run.
            if finding.result == "held" or finding.section == "uncertainty":
                continue
            for name in dict.fromkeys(witness.where for witness in finding.witnesses):
                self._by_name.setdefault(name, []).append(Mark(finding, place))
            found = (_STEP.match(text) for witness in finding.witnesses for text in witness)
            for step in dict.fromkeys(int(each[1]) for each in found if each):
                self.by_step.setdefault(step, []).append(Mark(finding, place))

    def on(self, name: str) -> list[Mark]:
        return self._by_name.get(name, [])

    def names_any(self, prefix: str) -> bool:
        return any(name.startswith(prefix) for name in self._by_name)


def tone_of(marks: list[Mark]) -> str:
    tones = {mark.tone for mark in marks}
    return next((tone for tone in ("broken", "unknown", "middling") if tone in tones), "")
