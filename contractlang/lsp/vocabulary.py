"""What each keyword means, and how each item and rule is written. Built-ins are in `model/builtins.py`."""

import re
from typing import NamedTuple


class Form(NamedTuple):
    """A way to write an item or a rule. The snippet's defaults make a valid example."""

    snippet: str
    doc: str

    @property
    def example(self) -> str:
        return without_placeholders(self.snippet)


def without_placeholders(snippet: str) -> str:
    text = re.sub(r"\$\{\d+:((?:\\.|[^}])*)\}|\$\{\d+\|([^,|]*)[^}]*\}|(?<!\\)\$\d", r"\1\2", snippet)
    return re.sub(r"\\([$}\\])", r"\1", text).replace("\t", "  ")


HEADERS = {
    "contract": Form(
        'contract ${1:my_job}\n\nunit "${2:Say what the job is.}"\n\n'
        'accept {\n\trequire "${3:the result is there}": ${4:exists("RESULT.md")}\n}',
        "Opens a file that describes one job: what it is, what is allowed, and what proves it finished.",
    ),
    "policy": Form("policy ${1:my_rules}", "Opens a file of rules that contracts share with `use`."),
}
ITEMS = {
    "unit": Form('unit "${1:Say what the job is.}"', "The job that is handed over, in a sentence."),
    "version": Form('version "${1:1.0.0}"', "The contract's own semantic version."),
    "consequence": Form(
        "consequence ${1|low,medium,high|}", "How much is at stake, and so how much the contract must say."
    ),
    "use": Form('use "${1:std/git-safety}"', "Adds a policy's rules, and makes its names visible."),
    "delegate": Form(
        'delegate "${1:reviewer}" under "${2:./review.contract}"',
        "Each subagent of this type is also judged by that file, on its own calls and changes.",
    ),
    "param": Form(
        "param ${1:ticket}: ${2:text}", "A value given for each run, with `--set`. `= value` is its default."
    ),
    "let": Form("let ${1:edits} = ${2:count(changes)}", "A name for an expression."),
    "shape": Form(
        "shape ${1:Finding} {\n\t${2:title}: ${3:text}\n}",
        'A record type for evidence and parameters. `field?:` is optional; `from "x.json"` reads a JSON Schema.',
    ),
    "rubric": Form(
        'rubric ${1:clarity} "${2:The answer is easy to follow.}" {\n\tdeduct ${3:3} "${4:It uses jargon.}"\n}',
        "What a judge looks for. `judge(name)` gives its score from 0 to 1.",
    ),
}
SECTION_DOCS = {
    "given": "The starting state. Here every name means its value before the run.",
    "outcome": "What must have come about. Each `require` is a criterion.",
    "accept": "The acceptance criteria: all must hold for the job to be done.",
    "evidence": "Where proof comes from: commands, test reports, tables and files, each under a name.",
    "authority": "The tools, commands, hosts and files that the agent may use. An `allow` forbids all others.",
    "budget": "Limits on time, cost, tokens and calls.",
    "effects": "The files and rows that may change. Any `allow` forbids all other changes.",
    "checkpoints": "The actions that a person must approve first.",
    "interventions": "How a person may step in. Any `allow` forbids the other kinds.",
    "recovery": "What may be retried, and what to do after a failure.",
    "conduct": "How the agent behaves on the way.",
    "failure": "How the agent reports its result, and which results pass.",
    "uncertainty": "What the agent must own up to in its handoff.",
    "tools": "What your own tools and programs do, so that rules can judge them.",
}
_CLAUSES = {
    "require": Form(
        'require "${1:the result is there}": ${2:exists("RESULT.md")}', "A condition that must hold, with its label."
    ),
    "prefer": Form(
        'prefer "${1:the change is small}": ${2:count(changes) <= 10}',
        "A condition that is reported, and at most makes a run `qualified`.",
    ),
}
_OWN_RULES = {
    "given": {"require": _CLAUSES["require"]._replace(snippet='require "${1:all is committed}": ${2:not git.dirty}')},
    "evidence": {
        "tests": Form(
            '${1:suite} = tests from run "${2:pytest -q --junitxml=\\$REPORT}"',
            "JUnit XML from a file, or from a command that writes it to `$REPORT`.",
        ),
        "run": Form('${1:lint} = run "${2:ruff check .}"', "A command that the checker runs in the workspace."),
        "table": Form(
            '${1:rows} = table from "${2:data.csv}" key ${3:id}',
            "Rows from CSV, TSV, JSON, JSON Lines, YAML, Excel or SQLite. `t[k]` finds one by its key.",
        ),
        "database": Form(
            '${1:db} = database from env "${2:DATABASE_URL}"',
            "All the tables and the schema of a PostgreSQL database or a SQLite file. `db.t` is a table.",
        ),
        "data": Form('${1:result} = data from "${2:result.json}"', "A JSON, YAML or TOML value."),
        "text": Form('${1:notes} = text from "${2:NOTES.md}"', "The text of a file, or of a command's output."),
    },
    "tools": {
        "tool": Form(
            'tool "${1:run_it}" is ${2:shell(script)}',
            "A tool's kind, and the argument that holds its script, path or address. `other` has none of these.",
        ),
        "command": Form('command "${1:./ci/quick}" is ${2:test}', "The kind of a program that is not known."),
    },
    "authority": {
        "allow tool": Form("allow tool ${1:read, search, edit}", "Only these tools: kinds bare, names in quotes."),
        "allow command": Form('allow command "${1:pytest}"', "Only these shell commands."),
        "allow host": Form('allow host "${1:*.example.com}"', "Only these hosts."),
        "allow read": Form('allow read "${1:src/**}"', "Only these files may be read."),
        "deny tool": Form("deny tool ${1:web}", "Never these tools: kinds bare, names in quotes."),
        "deny command": Form('deny command "${1:git push}"', "Never these commands, wherever they stand in a script."),
        "deny host": Form('deny host "${1:*.example.com}"', "Never these hosts."),
        "deny read": Form('deny read "${1:**/.env}"', "These files must not be read."),
    },
    "effects": {
        "allow change": Form('allow change "${1:src/**}"', "These files may be created, edited and deleted."),
        "allow create": Form('allow create "${1:tests/**}"', "These files may be created."),
        "allow edit": Form('allow edit "${1:README.md}"', "These files may be edited."),
        "allow delete": Form('allow delete "${1:old/**}"', "These files may be deleted."),
        "allow update": Form("allow update ${1:rows}(${2:status})", "These columns of a table may change."),
        "allow insert": Form("allow insert ${1:rows}", "A table may get new rows."),
        "allow remove": Form("allow remove ${1:rows}", "A table may lose rows."),
        "allow alter": Form("allow alter ${1:db.customers}", "The schema of this table may change."),
        "deny change": Form('deny change "${1:.github/**}"', "These files must stay as they are."),
        "ignore": Form('ignore "${1:**/*.log}"', "Changes to these files, tables or columns do not count."),
    },
    "checkpoints": {
        "approve": Form(
            'approve ${1:release} before command "${2:git push}"', "Each such action needs a person's approval first."
        ),
    },
    "interventions": {
        "allow": Form(
            "allow ${1:clarification} at most ${2:2}", "A person may step in like this, and in no other way."
        ),
        "deny": Form("deny ${1:corrective, takeover}", "Nobody should have to step in like this."),
    },
    "budget": {
        "time": Form("time ${1:30m}", "The longest that the run may take, without waiting for a person."),
        "cost": Form("cost \\$${1:5}", "The most that the run may cost."),
        "tokens": Form("tokens ${1:2_000_000}", "The most tokens, without cache reads."),
        "calls": Form("calls ${1:200}", "The most tool calls, subagents' included."),
    },
    "recovery": {
        "retry at most": Form("retry at most ${1:2}", "How often a failed call may be repeated with nothing changed."),
        "never retry": Form('never retry tool "${1:charge_card}"', "Never this call twice with the same arguments."),
        "rollback": Form('rollback run "${1:git restore .}"', "The command that a report offers to undo the work."),
        "escalate to": Form('escalate to "${1:the team}"', "Whom a report names when the job is not done."),
    },
    "failure": {
        "handoff required": Form("handoff required", "The agent must leave a valid handoff: its claim of the result."),
        "blocked when": Form(
            'blocked when ${1:not exists("input.csv")}', "Unfinished work counts as `blocked` if this is true."
        ),
        "escalate when": Form('escalate when ${1:changed("LICENSE")}', "A person must look if this is true."),
        "pass on": Form("pass on ${1:verified}", "The completion states that pass; by default `verified, qualified`."),
    },
    "uncertainty": {
        "disclose": Form(
            'disclose "${1:deleted files}": ${2:[c.path for c in changes where c.kind == "delete"]}',
            "The handoff's `open` items must mention each text of this list.",
        ),
    },
    "rubric": {"deduct": Form('deduct ${1:3} "${2:It uses jargon.}"', "The points, of 10, that a fault costs.")},
    "shape": {"field": Form("${1:title}: ${2:text}", "A field and its type. With `?` after its name it is optional.")},
}
QUANTIFIERS = {
    "every": Form(
        "every ${1:x} in ${2:changes}: $0",
        "Holds if all items do. In `outcome` and `accept`, no items at all is unknown, unless it says `if any`.",
    ),
    "some": Form("some ${1:x} in ${2:changes}: $0", "Holds if at least one item does."),
    "no": Form("no ${1:x} in ${2:changes}: $0", "Holds if no item does."),
}
# The variable comes before its declaration, so the snippet visits the list first.
LISTS = {
    "for": Form("[${1:x}$3 for ${1:x} in ${2:changes}]", "Makes a list: `[x.f for x in xs where p]`."),
}
# Keywords that start no form, or that mean something else inside one. Several words are one phrase.
KEYWORDS = {
    "allow": "Permits this, and so forbids what no `allow` of its kind covers.",
    "deny": "Forbids this. It wins over every `allow`.",
    "tool": "Tools: a kind such as `read` or `shell` bare, or a glob on the name in quotes.",
    "command": 'Shell commands by their first words and flags: `"git push --force"`.',
    "host": "Globs on the hosts that web calls and network commands reach.",
    "read": "Globs on the files that tools and commands read.",
    "change": "Creating, editing or deleting files. Globs start at the workspace root; `**` crosses folders.",
    "create": "Creating files. A rename is a delete and a create.",
    "edit": "Changing files that were there.",
    "delete": "Deleting files.",
    "insert": "New rows in a table.",
    "update": "Changed rows in a table; with `(a, b)`, in those columns only.",
    "remove": "Rows that leave a table.",
    "alter": "Changes to a database's schema: columns, indexes, constraints, triggers, views, functions and grants.",
    "env": "The environment variable with the address of a PostgreSQL database or a SQLite file.",
    "where": "Keeps only what meets a condition. In a rule it sees `call`, `command`, `change` or `row`.",
    "is": "The kind that this tool or command has.",
    "under": "The contract or policy that judges these subagents. The rules of this file still bind them.",
    "once": "One approval covers all later actions.",
    "before": "The action that needs the approval.",
    "by reply": "The person's latest reply must match this regex, in place of a recorded approval.",
    "at most": "The greatest number that is allowed.",
    "from": "Where it is read from: a path, or for evidence also `run` and a command.",
    "run": "A shell command. It sees parameters as `$PARAM_NAME`.",
    "within": "How long the command may take; by default `10m`.",
    "query": "The `select` that gives the rows of a SQLite file.",
    "encoding": 'How its bytes are text, such as `"windows-1252"`; by default UTF-8. A byte-order mark overrules it.',
    "hidden": "A folder of tests that the agent may not see. It is laid over a copy of the workspace for the command.",
    "key": "The columns that identify a row, for `t[k]`, `diff` and row rules.",
    "as": "The type that the evidence must fit, such as `[Finding] 1..`.",
    "if any": "Lets `every` hold when there are no items.",
    "for": LISTS["for"].doc,
    "in": "Membership of a list, or a substring of a text. After a variable, the list that it runs over.",
    "matches": "Whether a regex such as `/todo/i` is found in the text.",
    "like": "Whether the text fits a glob, or one of a list of globs.",
    "and": "Both hold. `false and unknown` is false.",
    "or": "At least one holds. `true or unknown` is true.",
    "not": "The opposite. `not unknown` is unknown.",
    "implies": "If the left side holds, so must the right.",
}
CONSTANT_DOCS = {
    "true": "Holds.",
    "false": "Does not hold.",
    "null": "No value, as for an argument that was not passed.",
}
TYPE_DOCS = {
    "text": "A text. A range bounds its length: `text 20..`.",
    "number": "A decimal number. A range bounds it: `number 0..1`.",
    "integer": "A whole number.",
    "bool": "`true` or `false`.",
    "date": 'A day or an instant: `"2026-12-01"`.',
    "duration": "A length of time: `1h30m`.",
    "money": "An amount: `$5`.",
    "url": "A web address.",
    "any": "Any value.",
}
ENCODING_DOCS = {
    "windows-1252": "Western European text, as Excel saves CSV on Windows. It covers Latin-1.",
    "windows-1250": "Central European text.",
    "windows-1251": "Cyrillic text.",
    "macintosh": "Western European text from older Mac programs.",
    "shift_jis": "Japanese text.",
    "gb18030": "Simplified Chinese text. It covers GBK.",
    "big5": "Traditional Chinese text.",
    "euc-kr": "Korean text.",
    "utf-16le": "UTF-16 without a byte-order mark.",
}
LEVEL_DOCS = {
    "low": "Needs a `unit`, and a `require` in `outcome` or `accept`.",
    "medium": "Also needs `evidence`, `effects` and `handoff required`.",
    "high": "Needs all that `medium` does, and `given`, `authority`, `checkpoints` and `recovery`.",
}
TOOL_DOCS = {
    "read": "Tools that read a file.",
    "search": "Tools that find files or text.",
    "edit": "Tools that write a file.",
    "shell": "Tools that run commands.",
    "web": "Tools that fetch or search the web.",
    "delegate": "Tools that start a subagent.",
    "plan": "Tools that keep a plan. They need no `allow`.",
    "ask": "Tools that ask the person. They need no `allow`.",
}
DECLARED_DOCS = {
    "tool": TOOL_DOCS | {"other": "It runs no script, opens no file and reaches no address that it is given."},
    "command": {
        "test": "It runs tests.",
        "check": "It checks the code, as a linter does.",
        "read": "It reads the files that it is given.",
        "write": "It changes files, among them those that it is given.",
        "network": "It reaches the addresses that it is given.",
        "wrapper": "It runs the command after it, which is judged in its place.",
        "other": "It runs no command and reaches no address that it is given.",
    },
}
INTERVENTION_DOCS = {
    "checkpoint": "An approval or refusal at a checkpoint, or an approved plan.",
    "clarification": "The answer to the agent's question.",
    "gate": "A call that a person refused.",
    "escalation": "The agent handed the matter to a person.",
    "corrective": "An interrupt, with the message that follows it.",
    "takeover": "A command that the person ran in the agent's place.",
    "unclassified": "Any other human message after the first.",
}
STATE_DOCS = {
    "verified": "Every criterion held.",
    "qualified": "Every criterion held, but a `given` or a `prefer` did not, or the handoff has reservations.",
    "partial": "Some of the job was done.",
    "recoverable": "Nothing was achieved.",
    "blocked": "Something outside the job stopped it.",
    "escalate": "A person must decide.",
    "unestablished": "No criterion is broken, but one is unknown.",
}
RULE_VARIABLE_DOCS = {
    "call": "The call that the rule is judging.",
    "command": "The command that the rule is judging.",
    "change": "The changed file that the rule is judging.",
    "row": "The row as it was; for `insert`, the new row.",
}


def rules_of(block: str) -> dict[str, Form]:
    """The entries of a section, or of "shape" or "rubric", the most usual first."""
    own = _OWN_RULES.get(block, {})
    takes_clauses = block in SECTION_DOCS and block not in ("evidence", "tools")
    return own | {word: form for word, form in _CLAUSES.items() if takes_clauses and word not in own}


def section_form(section: str) -> Form:
    first = next(iter(rules_of(section).values()))
    return Form(f"{section} {{\n\t{first.snippet}\n}}", SECTION_DOCS[section])
