"""What a file must say, may say, and may say only once."""

import re
from collections.abc import Callable, Iterable

from contractlang.analysis.module import Module
from contractlang.model.diagnostics import Fix, Span
from contractlang.syntax import tree
from contractlang.syntax.moving import fix_of, moved, removal

_MEDIUM = ("evidence", "effects", "handoff required")
PARTS_NEEDED = {"low": (), "medium": _MEDIUM, "high": (*_MEDIUM, "given", "authority", "checkpoints", "recovery")}
_VERSION = re.compile(r"(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?")
_SINGLE_RULES = {tree.PassOn: "pass on", tree.RollbackRule: "rollback", tree.HandoffRule: "handoff required"}


def check_structure(module: Module) -> None:
    document = module.document
    entries = document.entries()
    sections = {section.name: section for section in document.sections()}
    report_repeats(module, "the section", sections, "join the two", lambda name: _joined(module, sections[name]))
    for keyword in ("version", "consequence", "unit"):
        report_repeats(module, "the item", (setting.keyword for setting in document.settings(keyword)))
    labelled = (entry for entry in entries if isinstance(entry, tree.Clause | tree.DiscloseRule))
    report_repeats(module, "the label", (entry.label for entry in labelled if entry.label))
    singles = (tree.Word(e.span, _SINGLE_RULES[type(e)]) for e in entries if type(e) in _SINGLE_RULES)
    report_repeats(module, "the rule", singles)
    _check_settings(module)
    if module.is_policy:
        _check_policy(module)
    if document.header and (missing := _surely_missing(module)):
        level = document.setting("consequence") or "low"
        subject = "a contract" if level == "low" else f"`consequence {level}`"
        span = next((setting.span for setting in document.settings("consequence")), document.header.span)
        shown = ["a `require` in `outcome` or `accept`" if part == "accept" else f"`{part}`" for part in missing]
        fix = _as_policy(module, document.header) if missing[-1] == "accept" else None
        module.error("missing-part", span, f"{subject} also needs {', '.join(shown)}", _advice(missing), fix)


def _joined(module: Module, section: tree.Section) -> Fix | None:
    text, span = module.file.text, section.span
    inside = Span(text.index("{", section.name.span.end) + 1, span.end - 1)
    return moved(text, inside, section.name.text, span) if text[inside.end] == "}" else None


def _as_policy(module: Module, header: tree.Header) -> Fix | None:
    """For a file that has rules and nothing about being done. Its `unit` stays as a comment."""
    document, text = module.document, module.file.text
    if not document.entries() or any(section.name.text in ("outcome", "accept") for section in document.sections()):
        return None
    edits = [(header.span, f"policy {header.name.text}")]
    for unit in document.settings("unit"):
        span, _ = removal(text, unit.span)
        edits.append((span, f"# {' '.join(unit.value.text.split())}" + (text[unit.span.end : span.end] or "\n")))
    return fix_of("Make it a policy, which asks for no work", text, *edits)


def _surely_missing(module: Module) -> list[str]:
    """A part may stand in text that did not parse, unless all such text is inside other sections."""
    missing, sections = missing_parts(module), module.document.sections()
    if not module.has_syntax_errors:
        return missing
    faults = [found.span.start for found in module.diagnostics]
    homes = [next((s.name.text for s in sections if s.span.start < at < s.span.end), None) for at in faults]
    is_hidden = None in homes or "accept" in homes or "outcome" in homes
    return [part for part in missing if part in ("unit", "accept") and not is_hidden]


def _advice(missing: list[str]) -> str | None:
    forms = {
        "unit": 'say what the job is with `unit "…"`',
        "accept": "say what proves the job done, as in `accept { require count(changes) > 0 }`; "
        "a file of rules alone opens with `policy NAME`, and has no `unit`",
    }
    return "; ".join(forms[part] for part in missing if part in forms) or None


def missing_parts(module: Module) -> list[str]:
    """What the consequence level asks for that neither the file nor its policies say. An empty section says nothing."""
    document = module.document
    documents = [used.document for used in module.with_policies()]
    present = {section.name.text for used in documents for section in used.sections() if section.entries}
    if any(isinstance(entry, tree.HandoffRule) for used in documents for entry in used.entries("failure")):
        present.add("handoff required")
    missing = [part for part in PARTS_NEEDED.get(document.setting("consequence") or "low", ()) if part not in present]
    if module.is_policy:
        return missing
    clauses = document.entries("outcome", "accept")
    has_criterion = any(isinstance(clause, tree.Clause) and clause.level == "require" for clause in clauses)
    return ["unit"] * (not (document.setting("unit") or "").strip()) + ["accept"] * (not has_criterion) + missing


def report_repeats(
    module: Module,
    what: str,
    words: Iterable[tree.Word],
    advice: str | None = None,
    mend: Callable[[tree.Word], Fix | None] = lambda word: None,
) -> None:
    first: dict[str, tree.Word] = {}
    for word in words:
        if (earlier := first.setdefault(word.text, word)) is not word:
            line, _ = module.file.position(earlier.span.start)
            module.error("duplicate", word.span, f"{what} `{word.text}` is already on line {line}", advice, mend(word))


def _check_settings(module: Module) -> None:
    for setting in module.document.settings("version"):
        if not _VERSION.fullmatch(setting.value.text):
            message = f"`{setting.value.text}` is not a semantic version"
            module.error("bad-version", setting.value.span, message, 'write three numbers, such as "1.0.0"')
    for setting in module.document.settings("consequence"):
        if (level := setting.value).text not in PARTS_NEEDED:
            module.unknown("unknown-value", level.span, level.text, f"`{level.text}` is no consequence", PARTS_NEEDED)


def _check_policy(module: Module) -> None:
    words = [setting.keyword for setting in module.document.settings("unit")]
    words += [section.name for section in module.document.sections() if section.name.text in ("outcome", "accept")]
    for word in words:
        advice = "a policy holds rules to share; open the file with `contract` to describe a job"
        module.error("not-in-policy", word.span, f"a policy has no `{word.text}`", advice)
