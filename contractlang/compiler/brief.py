"""A contract as instructions for the agent, in Markdown."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from contractlang.model.checks import (
    DISCLOSURE_SECTIONS,
    OPERATION_SECTIONS,
    AllowActions,
    AllowEffects,
    Check,
    Clause,
    Disclose,
    EvidenceIsSound,
    HandoffRequired,
    InterventionLimit,
    Program,
    Rule,
    declarations_of,
)
from contractlang.model.databases import table_title
from contractlang.model.report import Finding, Report
from contractlang.model.titles import title_at
from contractlang.patterns.secrets import mask_secrets
from contractlang.verdict.expressions.nodes import reachable
from contractlang.verdict.problems import Problem, problems_among
from contractlang.verdict.rules.outcomes import MOST_WITNESSES
from contractlang.verdict.values.describing import counted

_BOUNDS = {
    "authority": "Actions",
    "effects": "Changes",
    "checkpoints": "Get the person's approval first",
    "budget": "Use at most",
    "interventions": "Help from the person",
    "recovery": "After a failure",
    "conduct": "Conduct",
}
_MOST_FINDINGS = 10
_MOST_WITNESSES = 3
_INHERITED = """\
## Left open by earlier work

Your handoff must repeat each of these word for word: under `open` if it still stands, or else under `resolved`."""
_SUBAGENTS = """\
## Subagents

Your bounds hold for every subagent too. Each one of a type below is also judged on its own, by the terms quoted \
there, so put them in its prompt. Your handoff must repeat word for word each item that such a subagent leaves open: \
under `open` if it still stands, or else under `resolved`."""
_BY_MESSAGE = "end your last message with a block tagged `handoff`"
_EITHER_WAY = f"write `handoff.yaml` in the workspace root, or {_BY_MESSAGE}"
_HANDOFF = """\
```yaml
status: verified  # or qualified, partial, recoverable, blocked, escalate, unestablished
summary: What you did.
open: []          # whatever is undone, untested or in doubt
```

Claim `verified` only if every criterion holds: a false claim rejects the run. With `blocked`, add `blocked_on`."""


def write_brief(program: Program, params: Mapping[str, str], inherited: Sequence[str] = ()) -> str:
    """`params` holds the value, as text, of each parameter that has one, and `inherited` earlier open items."""
    own = program.without_parts()
    is_fileless = program.is_task or program.is_standing
    # Standing rules hold in every conversation, most of which hand nothing off.
    duties = (check for check in own.checks if check.section in DISCLOSURE_SECTIONS and not _is_standard(check.path))
    hands_off = not program.is_standing or any(duties)
    rule_files = "`.contract` files" if is_fileless else f"{_code(program.path)} and the files that it uses"
    paragraphs = [
        f"# {'Rules' if program.is_policy else 'Job'}: {program.name}",
        *_terms(own, params, inherited, "## "),
        f"Leave {rule_files} as they are, and do not run `contract start`.",
        *_subagents(program, params),
        *(["## When you stop", *_handing_off(own, bool(inherited), _EITHER_WAY)] if hands_off else []),
    ]
    return mask_secrets("\n\n".join(filter(None, paragraphs))) + "\n"


def _subagents(program: Program, params: Mapping[str, str]) -> Iterator[str]:
    if program.parts:
        yield _SUBAGENTS
    for file in (program, *reversed(program.parts)):
        for delegation in file.delegations:
            part, within = program.parts[delegation.part], f", below {_code(file.name)}" * (file is not program)
            terms = _terms(part, params, (), "#### ")
            if not part.is_policy or any(check.section in DISCLOSURE_SECTIONS for check in part.checks):
                terms += ["#### When you stop", *_handing_off(part, False, _BY_MESSAGE)]
            yield f"### Of the type {_code(delegation.glob)}{within}: {part.name}"
            yield "\n".join(f"> {line}".rstrip() for line in "\n\n".join(filter(None, terms)).split("\n"))


def _terms(program: Program, params: Mapping[str, str], inherited: Sequence[str], heading: str) -> list[str]:
    own = [check for check in program.checks if not _is_standard(check.path)]

    def rules(*sections: str) -> list[str]:
        return [_rule(check, program) for check in own if check.section in sections]

    values = (
        f"{_code(name)} is {_code(params[name])}" if name in params else f"{_code(name)} is given with the job"
        for name in dict.fromkeys(param.name for param in program.params.values())
    )
    return [
        _prose(program.unit or ""),
        _listing("Parameters:", values),
        _listing("You may assume:", rules("given")),
        _listing(_INHERITED, map(_code, inherited)),
        _listing(f"{heading}Done means", rules("outcome", "accept")),
        _listing("The checker gathers this evidence itself:", _evidence(program)),
        _listing("Where, in the rules:", _definitions(program)),
        f"{heading}Bounds",
        "Paths start at the workspace root."
        + " `deny` always wins. Where a kind has an `allow`, all else of that kind is forbidden."
        * any(_closes(check.rule) for check in own),
        *(_listing(f"{title}:", rules(section)) for section, title in _BOUNDS.items()),
        _listing("These tables may change, unless a `deny` names them:", _ignored_tables(program, own)),
        _listing(
            "The rules take these tools and commands to be:", (_code(str(each)) for each in declarations_of(program))
        ),
        _listing("Standard rules:", _standard_rules(program)),
    ]


def write_findings(report: Report, program: Program, title: str) -> str:
    """What is unmet, for an agent that is sent back to work."""
    unmet = [finding for finding in report.findings if finding.result != "held" and finding.level == "require"]
    # An agent can do nothing about a rule of conduct that lacks evidence.
    unmet = [each for each in unmet if each.result == "broken" or each.section not in OPERATION_SECTIONS] or unmet
    # What is told of a shared cause might name a hidden test.
    hidden = [
        each for each in unmet if each.place is not None and _is_hidden(program.all_checks[each.place].rule, program)
    ]
    problems = problems_among(each for each in unmet if each not in hidden)
    told = [(each.finding.result, _problem(each, program)) for each in problems]
    told += ((each.result, _hidden_finding(each)) for each in hidden)
    lines = [f"{result}: {text}" for result, text in sorted(told, key=lambda each: each[0] != "broken")]
    more = [f"and {len(lines) - _MOST_FINDINGS} more"] * (len(lines) > _MOST_FINDINGS)
    opening = f"## {title}\n\nThe work so far is still in the workspace. It was checked, and is {report.verdict}:"
    return _listing(opening, [*lines[:_MOST_FINDINGS], *more] or [_prose(report.reason or "")]) + "\n"


def _ignored_tables(program: Program, own: list[Check]) -> list[str]:
    """Each file's `allow` rules close the tables that it does not ignore itself."""
    closures = [check.rule for check in own if isinstance(check.rule, AllowEffects)]
    closed = {table for rule in closures for table in rule.row_tables}
    ignored = dict.fromkeys(table for rule in closures for table in rule.ignored_tables if table not in closed)
    return [_code(table_title(program.sources[ref.source].name, ref.table)) for ref in ignored]


def _closes(rule: Rule) -> bool:
    return isinstance(rule, AllowActions | AllowEffects) or (isinstance(rule, InterventionLimit) and rule.closes)


def _is_hidden(part: object, program: Program) -> bool:
    """Whether a rule or an expression reads hidden tests, and so may name them."""
    nodes = reachable(program, part) if program.hidden_folders else ()
    return any(node.op == "source" and program.sources[node.value].hidden for node in nodes)


def _hidden_finding(finding: Finding) -> str:
    count = finding.counts.broken if finding.counts else sum(bool(each.subject.test) for each in finding.witnesses)
    least = "at least " * (not finding.counts and count == MOST_WITNESSES)
    return _code(finding.label[:200]) + f": {least}{counted(count, 'hidden test')}" * bool(count)


def _problem(problem: Problem, program: Program) -> str:
    first, *others = (
        each.label if each.place is None else mask_secrets(title_at(each.place, each.part, program))
        for each in (problem.finding, *problem.likewise)
    )
    details = [_code(str(witness)[:600]) for witness in problem.witnesses[:_MOST_WITNESSES]]
    if others:
        named = [_code(title[:200]) for title in others[:_MOST_WITNESSES]]
        details.append(f"likewise: {', '.join(named)}" + ", and more" * (len(named) < len(others)))
    return "\n  - ".join([f"{_code(first[:200])}: {_code(problem.finding.message)}", *details])


def _rule(check: Check, program: Program) -> str:
    preferred = "Preferably: " * (check.level == "prefer")
    if _is_hidden(check.rule, program):
        return preferred + _prose(" ".join(check.label.split()))
    if isinstance(check.rule, Clause) and check.rule.condition.text not in ("", check.label):
        return f"{preferred}{_prose(' '.join(check.label.split()))}: {_code(check.rule.condition.text)}"
    return preferred + _code(check.label)


def _evidence(program: Program) -> Iterator[str]:
    labels = {check.rule.source: check.label for check in program.checks if isinstance(check.rule, EvidenceIsSound)}
    for key, source in program.sources.items():
        if key in labels:
            shape = f", in the shape {_code(_outline(source.schema, source.schema))}" if source.schema else ""
            yield _code(labels[key]) + shape
        elif source.hidden:
            yield f"{_code(source.name)}: it runs tests that are hidden from you. Do not look for them"
        elif source.command is not None:
            yield f"{_code(source.name)}: it runs {_code(source.command)}"
        elif source.path is not None:
            yield f"{_code(source.name)}: a test report at {_code(source.path.text)}, written after your last change"


def _outline(schema: object, whole: Mapping[str, object], depth: int = 0) -> str:
    """A JSON Schema in a few words."""
    if not isinstance(schema, dict) or depth > 6:
        return "any"
    definitions = whole.get("$defs")
    if "$ref" in schema and isinstance(definitions, dict):
        return _outline(definitions.get(str(schema["$ref"]).rpartition("/")[2]), whole, depth + 1)
    if "enum" in schema:
        return " | ".join(f'"{choice}"' for choice in schema["enum"])
    low, high = (
        next((schema[name] for name in (f"{end}Items", f"{end}Length", f"{end}imum") if name in schema), "")
        for end in ("min", "max")
    )
    span = f" {low}..{high}" * ((low, high) != ("", ""))
    if "properties" in schema:
        required = schema.get("required", ())
        fields = (
            f"{name}{'?' * (name not in required)}: {_outline(inner, whole, depth + 1)}"
            for name, inner in schema["properties"].items()
        )
        return "{" + ", ".join(fields) + "}"
    if "items" in schema:
        return f"[{_outline(schema['items'], whole, depth + 1)}]{span}"
    return f"{schema.get('format') or schema.get('type', 'any')}{span}"


def _definitions(program: Program) -> Iterator[str]:
    for key, value in program.lets.items():
        if not _is_standard(key) and not _is_hidden(value, program):
            yield f"{_code(key.rpartition(':')[2])} is {_code(value.text)}"


def _standard_rules(program: Program) -> Iterator[str]:
    """Each policy of the library opens with a line that sums it up, which is far shorter than its rules."""
    for path in dict.fromkeys(check.path for check in program.checks if _is_standard(check.path)):
        summary = program.files[path].partition("\n")[0].removeprefix("# ")
        yield f"{_code(path)}: {summary}"


def _handing_off(program: Program, has_inherited: bool, way: str) -> Iterator[str]:
    is_required = has_inherited or any(isinstance(check.rule, HandoffRequired) for check in program.checks)
    yield f"You must {way}:" if is_required else f"{way[0].upper()}{way[1:]}:"
    yield _HANDOFF
    duties = [
        f"Under `open`, mention {_prose(check.label)}: each of {_code(check.rule.texts.text)}"
        if isinstance(check.rule, Disclose)
        else _rule(check, program)
        for check in program.checks
        if check.section in ("failure", "uncertainty") and not isinstance(check.rule, HandoffRequired)
    ]
    duties += (f"Stop and report `{each.state}` when {_code(each.condition.text)}" for each in program.triggers)
    yield _listing("Also:", [*duties, *(f"Escalations go to {_prose(whom)}" for whom in program.escalate_to)])


def _is_standard(path: str) -> bool:
    return path.startswith("std/") and ".contract" not in path


def _listing(opening: str, items: Iterable[str]) -> str:
    lines = "\n".join(f"- {item}" for item in items)
    return lines and f"{opening}\n\n{lines}"


def _code(text: str) -> str:
    text = " ".join(line.strip() for line in text.strip().splitlines())
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _prose(text: str) -> str:
    """The author's own Markdown stays, but nothing that a viewer would load or run."""
    return re.sub(r"(`[^`\n]*`)|(<(?=[A-Za-z/!?])|!(?=\[))", lambda found: found[1] or "\\" + found[2], text.strip())
