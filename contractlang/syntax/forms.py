"""What to show where no one spelling can be offered: how the thing that was tried is written."""

import re

_CLAUSE = 'a clause is `require "label": condition`'
CONDITION = (
    'a condition is written like `count(changes) <= 5`, `exists("a.txt") and not changed("LICENSE")`, '
    '`"part" in text`, '
    "`text matches /regex/` or `every x in list where …: …` (also `some`, `no`)"
)
_FILE = (
    'a file holds `unit "…"`, `use "…"`, `let name = …`, and sections in braces: `evidence` (what to read or run), '
    "`accept` (`require …`), `effects` (what may change), `authority` (commands, tools, hosts and reads), "
    "`checkpoints`, `budget` and `conduct` (other clauses)"
)
_SECTIONS = {
    "evidence": 'write `NAME =` and then `run "make"`, `tests from run "pytest --junitxml=$REPORT"`, '
    '`table from "a.csv" key id`, `data from "a.json"`, `text from "a.md"` or `database from "a.db"`; '
    '`from run "…"` reads a command\'s output',
    "authority": 'write `allow` or `deny`, and then `command "git push"`, `tool "name"`, `host "*.example.com"` or '
    '`read "**/.env"`; a condition follows as in `where call.args.amount <= 100` or `where "prod" in command.args`. '
    'A rule on what may change goes in `effects { deny change "src/**" }`',
    "effects": 'write `allow` or `deny`, then `change`, `create`, `edit` or `delete` with a glob like `"src/**"`, '
    'or for a table of `evidence` `insert t`, `remove t` or `update t(column) where row.column == "…"`. '
    'A rule on commands, tools, hosts or reads goes in `authority { deny host "*" }`',
    "checkpoints": 'write `approve NAME before command "git push"` or `before tool "name"`, and add '
    r"`by reply /^yes\b/i` if the person answers in the conversation",
    "budget": "write `time 30m`, `cost $5`, `tokens 50_000` or `calls 200`, or a clause such as "
    '`require count(changes) <= 5` or `require count([c for c in calls where c.tool == "name"]) <= 1`',
    "interventions": "write `allow clarification at most 2` or `deny corrective, takeover`",
    "recovery": 'write `retry at most 2`, `never retry tool "name"`, `rollback run "…"` or `escalate to "…"`',
    "failure": "write `handoff required`, `blocked when …`, `escalate when …` or `pass on verified`",
    "uncertainty": 'write `disclose "label": [c.path for c in changes]`',
    "tools": 'write `tool "name" is shell(argument)` or `command "./ci" is test`',
}
_ITEMS = {
    "let": CONDITION + ", and a list like `[x.field for x in list where …]`",
    "delegate": 'write `delegate "billing" under "./credit.contract"`, with the type of subagent in quotes',
    "param": "write `param limit: number = 200`",
    "shape": "write `shape Item { name: text  tags: [text]  price?: number 0.. }`",
    "rubric": 'write `rubric clear "It is clear." { deduct 3 "It uses jargon." }`',
}
RUNNING = 'declare `evidence { check = run "…" }`, and write `check.ok` or `check.output`'
TESTING = 'declare `evidence { suite = tests from run "pytest --junitxml=$REPORT" }`, and write `suite.ok`'
ORDERING = (
    'an order is written with steps: `every c in commands where runs(c, "git commit"): '
    'some b in commands: runs(b, "pytest") and b.step <= c.step`'
)
# The first pattern that is found in a clause gives its help.
_IN_A_CLAUSE = (
    (r"\b(says?|said|approv\w+|confirms?|consents?|agrees?)\s", "in `checkpoints`, " + _SECTIONS["checkpoints"]),
    (r"\bis\s+(unique|distinct)\b", "no value repeats in a list `xs` if `count(unique(xs)) == count(xs)`"),
    (
        r"\bis\s+(?!true|false)[a-z]",
        "test a text's form with `matches /…/`, or give evidence a shape: `shape Item { price: number }` and "
        '`data from "a.json" as [Item]`. Evidence that cannot be read never passes',
    ),
    (r"\b(before|after|then)\s", ORDERING),
    (r"\b(run|command)\s+\"", RUNNING),
    (r"\btests?\s+(pass|succeed|\")", TESTING),
    (r"(?i)\bselect\b", 'SQL goes in evidence: `t = table from "a.db" query "select …"`'),
    (
        r"\b(every|some|no|all|each)\s(?![^:]*\bin\b[^:]*:)",
        'a quantifier names its item and has a `:`, as in `every r in rows where r.plan == "a": r.price > 0`',
    ),
    (r"\s%\s", "there is no remainder; to test digits, use `matches`"),
)


def form(section: str | None, entry: str) -> str:
    """For the text of an entry of a section, or of an item outside any."""
    word = re.split(r"\W", entry, maxsplit=1)[0]
    if section is None:
        return _ITEMS.get(word, _FILE)
    if word in ("require", "prefer") and section not in ("evidence", "tools"):
        unquoted = re.sub(r'"(?:\\.|[^"\\])*"', '""', entry)
        return next((help for pattern, help in _IN_A_CLAUSE if re.search(pattern, unquoted)), CONDITION)
    if section == "authority" and re.search(r"\s(before|after)\s", entry):
        return 'for an order, write `deny tool "b" where no a in calls: a.tool == "a" and a.ok and a.step < call.step`'
    if word in ("allow", "deny") and section not in ("authority", "effects", "interventions"):
        return 'a rule such as `deny command "…"` goes in `authority`, and one such as `deny change "…"` in `effects`'
    return _SECTIONS.get(section, f"{_CLAUSE}; {CONDITION}")
