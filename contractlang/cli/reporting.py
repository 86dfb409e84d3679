"""Writing the reports of one command in the chosen form, and the exit code that follows from them."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from contractlang.cli.output import emit, show_error
from contractlang.model.checks import Program
from contractlang.model.errors import ContractError

if TYPE_CHECKING:
    from contractlang.engine.checking import Checked

FormatName = Literal["text", "json"]
ReportFormat = Annotated[FormatName, typer.Option("--format", help="The form of the report.")]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="Also list the checks that held.")]

_WORST_FIRST = (2, 1, 3, 0)


class ReportWriter:
    def __init__(self, format: FormatName, output: Path | None, verbose: bool = False, several: bool = False) -> None:
        self._format = format
        self._output = output
        self._verbose = verbose
        self._several = several
        self._texts: list[str] = []
        self._codes: list[int] = []

    def add(self, program: Program, checked: "Checked") -> None:
        """Call this while the run is still open: some forms show its files and events."""
        report = checked.report
        self._codes.append(report.exit_code)
        if self._format == "json":
            self._texts.append(json.dumps(report.to_dict(), indent=None if self._several else 2) + "\n")
        else:
            from contractlang.reports.page import Page
            from contractlang.reports.terminal import render_report

            page = Page() if self._output else Page.suiting(sys.stdout)
            self._texts.append("\n" * bool(self._texts) + render_report(report, program, page, self._verbose))
        if self._output is None:
            emit(self._texts[-1])

    def add_error(self, run: str, error: ContractError) -> None:
        show_error(error)
        self._codes.append(2)

    def finish(self) -> int:
        if self._output and self._texts:
            emit("".join(self._texts), self._output)
        return min(self._codes, key=_WORST_FIRST.index)
