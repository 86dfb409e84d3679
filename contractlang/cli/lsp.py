"""`contract lsp`."""

from typing import Annotated

import typer


def command(
    stdio: Annotated[bool, typer.Option("--stdio", help="Changes nothing; some editors pass it.")] = False,
) -> None:
    """Serve an editor over the Language Server Protocol, on standard input and output."""
    from contractlang.lsp.server import serve

    serve()
