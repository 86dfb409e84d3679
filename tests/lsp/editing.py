"""Driving editor features in-process. `‸` marks the cursor."""

from textwrap import dedent

from contractlang.lsp.workspace import Workspace


def opened(folder, text, workspace=None, name="job.contract"):
    """The analysis of a text that is open in an editor, and the cursor's offset."""
    text, path = dedent(text), str(folder / name)
    workspace = workspace or Workspace()
    workspace.edit(path, text.replace("‸", ""))
    return workspace.module(path), text.find("‸")
