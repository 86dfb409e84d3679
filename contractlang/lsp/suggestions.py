"""What completion offers."""

from collections.abc import Sequence
from typing import NamedTuple

from contractlang.lsp.vocabulary import Form
from contractlang.lsp.workspace import Edit
from contractlang.model.diagnostics import Span


class Suggestion(NamedTuple):
    label: str
    kind: str
    """One of "form", "keyword", "variable", "function", "field", "value", "type", "file" and "folder"."""
    detail: str = ""
    doc: str = ""
    snippet: str | None = None
    """What is inserted, where that is more than the label."""
    replaces: Span | None = None
    """Where that is more than the word at the cursor."""
    found_by: str | None = None
    """What the editor matches the typed text against, where that is not the label."""
    also: Sequence[Edit] = ()
    """Edits elsewhere in the file."""


def from_forms(forms: dict[str, Form], detail: str = "") -> list[Suggestion]:
    return [
        Suggestion(label, "form", detail or " ".join(form.example.split()), form.doc, form.snippet)
        for label, form in forms.items()
    ]


def from_docs(docs: dict[str, str], kind: str) -> list[Suggestion]:
    return [Suggestion(label, kind, doc=doc) for label, doc in docs.items()]


def as_snippet(text: str) -> str:
    return text.replace("\\", "\\\\").replace("$", "\\$").replace("}", "\\}")
