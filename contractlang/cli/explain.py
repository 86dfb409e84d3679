"""`contract explain`."""

import sys
from textwrap import indent
from typing import Annotated

import typer

from contractlang.cli.output import emit
from contractlang.model.errors import ContractError
from contractlang.model.suggest import did_you_mean


def command(
    code: Annotated[str | None, typer.Argument(help="A diagnostic's code; without one, list all.")] = None,
) -> None:
    """Explain a diagnostic, with a wrong and a right example."""
    from contractlang.analysis.explanations import explanations
    from contractlang.reports.page import Page

    pages, page = explanations(), Page.suiting(sys.stdout)
    if code is None:
        for name, explanation in pages.items():
            page.add(explanation.summary, lead=(f"{name:<20}", "bold"))
    elif code in pages:
        page.add(pages[code].summary, lead=(f"{code}: ", "bold"))
        page.gap()
        page.add(pages[code].why)
        for title, colour, example in (("Wrong", "red", pages[code].wrong), ("Right", "green", pages[code].right)):
            page.gap()
            page.add((f"{title}:", f"bold {colour}"))
            page.add(indent(example.rstrip(), "    "))
    else:
        advice = "`contract explain` lists them"
        raise ContractError(f"there is no diagnostic `{code}`{did_you_mean(code, pages)}", help=advice)
    emit(page.render())
