"""Writes the pages of the manual that come from tables: built-ins, diagnostics and recipes."""

from collections.abc import Iterable, Mapping
from itertools import groupby
from pathlib import Path

from contractlang.analysis.explanations import explanations
from contractlang.lsp.recipes import recipes
from contractlang.model.builtins import FUNCTIONS, NAMES, RECORDS
from contractlang.model.types import Field

DOCS = Path(__file__).parent.parent / "docs"
NOTICE = "<!-- Written by scripts/write_reference.py. -->"


def pages() -> dict[str, str]:
    return {
        "reference/builtins.md": builtins_page(),
        "reference/diagnostics.md": diagnostics_page(),
        "guides/recipes.md": recipes_page(),
    }


def builtins_page() -> str:
    functions = ((f"`{function.signature(name)}`", function.doc) for name, function in FUNCTIONS.items())
    parts = [
        f"{NOTICE}\n\n# Built-in names and functions",
        '```contract\nconduct { require no c in commands: runs(c, "git push") and c.agent != "main" }\n```',
        "Any clause can use these names and functions, unless its file declares the same name. The type `[call]` is a\n"
        "list of `call` [records](#records). [The language](language.md#unknown) says when a value is unknown.",
        "## Names",
        fields_table("Name", NAMES),
        "## Functions",
        table(("Function", "Value"), functions),
        "## Records",
    ]
    for name, record in RECORDS.items():
        parts += [f"### {name}", fields_table("Field", record.fields)]
    return "\n\n".join(parts) + "\n"


def diagnostics_page() -> str:
    parts = [
        f"{NOTICE}\n\n# Diagnostics",
        "`contract lint PATH…` and the editor report these mistakes, and `contract explain CODE` shows a wrong and a\n"
        "right example of each. `lint` exits with 1 on an error, but not on a warning. `--format json` prints a\n"
        "list of `{path, line, column, severity, code, message}`.",
        table(("Code", "Meaning"), ((f"`{code}`", page.summary) for code, page in explanations().items())),
    ]
    return "\n\n".join(parts) + "\n"


def recipes_page() -> str:
    parts = [
        f"{NOTICE}\n\n# Recipes",
        "In the editor, type words of a wish on an empty line, and completion adds its rules to your sections.\n"
        "Then put in your own files, tools and columns.",
    ]
    for group, members in groupby(recipes(), lambda recipe: recipe.group):
        parts.append(f"## {group}")
        for recipe in members:
            parts.append(f"**{recipe.wish}.** {recipe.note}".strip() + f"\n```contract\n{recipe.text.strip()}\n```")
    return "\n\n".join(parts) + "\n"


def fields_table(heading: str, fields: Mapping[str, Field]) -> str:
    rows = ((f"`{name}`", f"`{field.type}`", field.doc) for name, field in fields.items())
    return table((heading, "Type", "Meaning"), rows)


def table(headings: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in (headings, *rows)]
    return "\n".join([lines[0], "|---" * len(headings) + "|", *lines[1:]])


if __name__ == "__main__":
    for name, text in pages().items():
        (DOCS / name).write_text(text, encoding="utf-8")
