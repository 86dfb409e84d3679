"""What a `let` or a piece of evidence was in the last check. It only reads what that check left."""

import os
import shlex

from contractlang.analysis.module import Module, Symbol
from contractlang.lsp.fingerprints import Fingerprints, file_fingerprint
from contractlang.lsp.meanings import as_prose, code_block, paragraphs
from contractlang.lsp.verdicts import last_check
from contractlang.model.observations import Side
from contractlang.model.report import Preview
from contractlang.reports.safe_text import visible, visible_line
from contractlang.syntax import tree


def last_value(module: Module, symbol: Symbol, path: list[tree.Syntax]) -> str | None:
    """`path` leads to the name, and so says which state it means."""
    if symbol.kind not in ("let", "source") or (last := last_check(module.file.path)) is None:
        return None
    then = next((each for each in last.module.visible() if (each.name, each.kind) == (symbol.name, symbol.kind)), None)
    if then is None:
        return "**No value yet.** It is new since the last check."
    key = then.name if then.module is last.module else f"{then.module.file.path}:{then.name}"
    sides = {each.side: each for each in last.previews if each.key == key}
    shown = sides.get("before") if _means_the_start(path) else sides.get("after", sides.get("before"))
    if shown is None:
        expression = f"old({symbol.name})" if _means_the_start(path) else symbol.name
        command = shlex.join(["contract", "eval", os.path.basename(module.file.path), expression])
        return paragraphs("**No value was kept** in the last check. This works it out:", code_block(command, "text"))
    if Fingerprints(module).of_symbol(symbol) != Fingerprints(last.module).of_symbol(then):
        note = "**Out of date:** its definition has been edited since the last check."
    elif module.has_syntax_errors or file_fingerprint(module) != last.whole:
        note = "Other parts of the contract have been edited since the last check."
    else:
        note = None
    return paragraphs(note, _described(shown), last.footer)


def _means_the_start(path: list[tree.Syntax]) -> bool:
    blocks = (node.name.text for node in path if isinstance(node, tree.Section))
    calls = (node.function.text for node in path if isinstance(node, tree.Apply))
    return "given" in blocks or "old" in calls


def _described(shown: Preview) -> str:
    when: dict[Side, str] = {"after": "In the last check", "before": "At the start, in the last check"}
    heading = f"**{when[shown.side]}:** {as_prose(shown.size or '') if shown.lines else 'unknown'}"
    doubt = shown.doubt and f"{'Not certain, because' if shown.lines else 'Because'} {as_prose(shown.doubt)}."
    lines = "\n".join(map(visible_line, shown.lines))
    return paragraphs(
        visible(heading.rstrip()),
        lines and code_block(lines, "text"),
        doubt,
        shown.need and f"It needs {as_prose(shown.need)}.",
    )
