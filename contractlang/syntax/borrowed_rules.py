"""How people guess that a section, a rule or a piece of evidence is written, and how it is written here.

A row is tried only where the compiler has found a fault. It must keep the meaning, since its fix is one click away.
"""

import os
import re
from decimal import Decimal
from functools import partial

from contractlang.syntax.borrowed import Borrowing as Row

QUOTES = "paths, hosts and commands go in double quotes"
LINES_CHANGED = "sum([count(c.added) + count(c.removed) for c in changes])"

_SECTION = "(?:given|outcome|accept|conduct|evidence|tools|authority|effects|checkpoints|interventions|budget|failure)"
_SECTIONS = {
    "accept": "done(?:_when)?|checks?|criteria|success|requirements|requires?|verify|ensures?|asserts?|post|goals?",
    "conduct": "rules|constraints|invariants?|behaviou?r|safety|process",
    "given": "pre|preconditions?|assumes?",
    "evidence": "inputs?|sources|data",
    "authority": "permissions|access|capabilities",
    "effects": "scope|files|changes|writes",
    "checkpoints": "approvals?|gates",
    "budget": "limits?|resources|quotas?",
}
_RULE = r"\b(?P<rule>allow|deny)~"
_ACTION = r"\b(?P<rule>allow|deny|before|retry)~"
_PATH_RULE = r"\b(?P<rule>(?:allow|deny)~(?:change|create|edit|delete|read|host)|ignore)~"
_PATHS = r"(?P<paths>[\w-]*[./*][\w./*-]*(?:, [\w-]*[./*][\w./*-]*)*)(?=\s+where\b|\s*(?:\}|$))"
_TEXTS = r"(?P<texts><first:text>(?: , <next:text>)*)"
_LIMIT = r"<start>(?:max(?:imum)?|limit)[\s_]"
_MEASURE = r"(?:<start>|(?<=[\dsmh]\s))(?:(?:max(?:imum)?|limit)[\s_])?(?:{}) (?:<=|[:=]|at~most|max)? (?=[\d$\"])"
_NO = r"(?:\bdeny|<start>(?:no|never|forbid))~(?:all~|any~)?"
_NETWORK = r"(?:network|internet|net|web|https?|hosts?)(?:[\s_]access)?"
_SUBAGENTS = r"(?:sub[_-]?agents?|agents?|delegat(?:e|ion)|spawn)"
_OPERATIONS = {
    "change": "writ(?:e|es|ing)|modify|modif(?:ying|ications?)|changes|changing|touch",
    "create": "add|new|creates|creating|creation",
    "edit": "edits|editing|update",
    "delete": "deletes|deleting|deletions?|remove|removal|rm",
}
_KINDS = {
    "data": "json|ya?ml|toml|number|value",
    "table": "csv|tsv|jsonl|xlsx|excel|rows",
    "text": "markdown|string|txt",
    "tests": "junit|test",
    "database": "sqlite3?|db|postgres(?:ql)?",
}
_KINDS_BY_SUFFIX = {
    **dict.fromkeys((".json", ".yaml", ".yml", ".toml"), "data"),
    **dict.fromkeys((".csv", ".tsv", ".jsonl", ".xlsx"), "table"),
    **dict.fromkeys((".db", ".sqlite", ".sqlite3"), "database"),
}
_UNITS = {"ms": "milliseconds?|millis", "s": "seconds?|secs?", "m": "minutes?|mins?", "h": "hours?|hrs?", "d": "days?"}
_PROGRAMS = "git|sudo|rm|curl|wget|ssh|pip|npm|docker|kubectl|pytest|make"
_ON_ROWS = "insert|update|remove|delete"
_SEVERAL = r"(?P<operations>(?:{0})(?:(?:,|,?~and|,?~or) (?:{0}))+)~"
_TIMES = {"once": "1", "twice": "2"}

_in_authority = partial(Row, within="authority")
_in_effects = partial(Row, within="effects")
_in_evidence = partial(Row, within="evidence")
_in_checkpoints = partial(Row, within="checkpoints")


def calls_of(tool: str) -> str:
    """Those that ran, with or without an MCP prefix, as a `deny` counts them."""
    return f'c in calls where c.tool like "{{,*__}}{tool[1:]} and c.status != "denied"'


def _quoted_paths(rule: str, paths: str) -> str:
    return f"{rule} " + ", ".join(f'"{path.strip()}"' for path in paths.split(","))


def _read_by_suffix(path: str) -> str:
    return f"{_KINDS_BY_SUFFIX.get(os.path.splitext(path[1:-1])[1].lower(), 'text')} from {path}"


def _limited(tool: str, rest: str, n: str, word: str) -> str:
    return f"allow tool {tool}{rest}  require count([c for {calls_of(tool)}]) <= {n or _TIMES[word.lower()]}"


def _ordered(kind: str, first: str, then: str) -> str:
    if kind.lower() == "tool":
        earlier = f'some b in calls: b.tool like "{{,*__}}{first[1:]} and b.ok and b.step < c.step'
        return f"every {calls_of(then)} if any: {earlier}"
    sooner = "(b.step < c.step or b.step == c.step and b.place < c.place)"
    return f"every c in commands where runs(c, {then}) if any: some b in commands: runs(b, {first}) and {sooner}"


def _by_its_looks(rule: str, first: str) -> str | None:
    """A command has several words or is a well-known program. A lone word could be anything."""
    return f"{rule} command {first}" if re.match(rf'"(?:[\w-]+ |(?:{_PROGRAMS})")', first) else None


def _commands(rule: str, words: str) -> str | None:
    """A pattern with words of English in it would compile, and match nothing."""
    commands = re.split(r",?\s+(?:and|or)\s+|,\s*", words)
    is_english = re.search(r"\b(?:where|with|without|unless|except|to|from|on|in|if|before|after)\s", words)
    if is_english or not all(" " not in commands[0] or re.match(_PROGRAMS, each) for each in commands[1:]):
        return None
    return f"{rule or 'deny'} command " + ", ".join(f'"{each}"' for each in commands)


def _on_each(rule: str, operations: str, targets: str) -> str | None:
    if re.search(r"\s(?:allow|deny|ignore|require|prefer)\s", targets):
        return None
    return "  ".join(f"{rule} {each} {targets}" for each in re.split(r"(?:[\s,]|\band\b|\bor\b)+", operations))


def _reply(text: str) -> str | None:
    return rf"by reply /^\s*{text[1:-1]}\b/i" if re.fullmatch(r'"[\w ]+"', text) else None


def _checkpoint(name: str) -> str:
    return "approve " + (re.sub(r"\W+", "_", name).strip("_") or "consent")


_ORDER = (
    r"(?:(?:ran|run|command|(?P<kind>tool)) )?\(? <first:text> \)?~before~"
    r"(?:(?:ran|run|command|tool) )?\(? <then:text>(?: \))?"
)
UNQUOTED_SOURCE = Row(r"\bfrom~(?P<path>[\w./*-]*\.\w+)(?![\w.(])", 'from "{path}"', QUOTES, within="evidence")
UNQUOTED_PATHS = Row(_PATH_RULE + _PATHS, _quoted_paths, QUOTES)

_ITEMS = (
    Row(r"<start>(?P<at>import|include|extends)(?=\s+\")", "use", needs="ACCEPT"),
    Row(r"<start>use~(?P<path>[\w./-]+)<end>", 'use "{path}"'),
    Row(r"<start>(?:description|goal|task|job|title|summary|intent) [:=]? (?=\")", "unit ", needs="ACCEPT"),
    Row(r"<start>(?:type|struct|interface|schema|record)(?=~\w+ \{)", "shape", needs="ACCEPT"),
    *(Row(rf"<start>(?:{words})(?= :? \{{| : $)", ours, needs="ACCEPT") for ours, words in _SECTIONS.items()),
    Row(r"<start>(?P<at><x:name>) =(?!=)", "let {x} =", needs="ACCEPT"),
    Row(r"<start>(?:const|var|val)(?=\s+\w+ =)", "let"),
    Row(r"\bparam~<x:name> =(?= \d)", "param {x}: number ="),
    Row(r"\bparam~<x:name> =(?= \")", "param {x}: text ="),
    Row(r"\b(?:list|array)[\[<] <x:name> [\]>]", "[{x}]", needs="RANGE"),
    Row(r"<x:name>\[\]", "[{x}]", needs="RANGE"),
    Row(r"<start>(?P<word>unit|version|use) [:=] (?P<text>[\w][^\"]*?) $", '{word} "{text}"'),
    Row(rf"<start>(?P<word>unit|version|use|consequence|require|prefer|{_SECTION}(?= : \{{)) [:=] ", "{word} "),
    Row(r"<start>-~(?=(?:require|prefer|allow|deny|ignore|approve|time|cost|tokens|calls)\b)", ""),
)

_EVIDENCE = (
    _in_evidence(r"<start><x:name> : (?=(?:run|\w+~from)\b)", "{x} = "),
    _in_evidence(r"(?<==)(?P<gap> )run~(?P<line>\w[^\"{}]*?)(?=\s+within\b|\s*(?:\}|$))", '{gap}run "{line}"', QUOTES),
    _in_evidence(
        r"\b(?:run|command|cmd|shell|sh|exec|bash) (?:from~|\( (?=\"_*\" \)))?<line:text>(?: \))?", "run {line}"
    ),
    _in_evidence(r"\b(?:output|stdout)~(?:of|from)(?=~run\b)", "text from"),
    _in_evidence(r"\b(?:tests?|junit)(?=~run\b)", "tests from"),
    UNQUOTED_SOURCE,
    _in_evidence(r"\b(?:timeout|limit)\b:?", "within", needs="WITHIN"),
    _in_evidence(
        r"\btable~from~(?:(?:sqlite3?|database|db)~)?<path:text>~table~\"?(?P<name>[a-z]\w*)",
        'table from {path} query "select * from {name}"',
        'to watch all its tables, write `db = database from "…"`',
    ),
    _in_evidence(
        r"\btable~(?P<name>\w+|<quoted:text>)~(?:from|in|of)~(?:(?:sqlite3?|database|db)~)?<path:text>",
        lambda name, quoted, path: f'table from {path} query "select * from {quoted[1:-1] or name}"',
    ),
    _in_evidence(r"\b(?:query|sql)~<sql:text>~(?:from|on|in)~<path:text>", "table from {path} query {sql}"),
    _in_evidence(r"\bfrom~(?:sqlite3?|database|db|file|csv|json|ya?ml)~<path:text>", "from {path}"),
    *(
        _in_evidence(rf"\b(?:{words}|{kind}) (?:from~|\( )?<path:text>(?: \))?", kind + " from {path}", needs=needs)
        for kind, words in _KINDS.items()
        for needs in ("TABLE", "FROM")
    ),
    *(_in_evidence(rf"\b(?:{words})(?=~from\b)", kind, needs="TABLE") for kind, words in _KINDS.items()),
    _in_evidence(r"\b(?:file|read|load|open|contents?) (?:from~|of~|\( )?<path:text>(?: \))?", _read_by_suffix),
    _in_evidence(r"(?:\bfrom~)?(?=\"_*\"(?:~key\b| \}| $))<path:text>", _read_by_suffix, needs="TABLE"),
    _in_evidence(r"\b(?:primary[\s_]key|keyed~(?:by|on)|with~key|by|index|pk|keys)\b", "key", needs="KEY"),
    _in_evidence(r"\bkey [(\[] (?P<columns>[\w\s,\"]+?) [)\]]", "key {columns}"),
    _in_evidence(r"\bkey [:=] ", "key "),
    _in_evidence(r",(?= (?:key|query|within|as)\b)", ""),
)

_CHECKPOINTS = (
    Row(r"\brequire~" + _ORDER, lambda **parts: "require " + _ordered(**parts)),
    Row(r"<start>(?!approve\b)" + _ORDER, lambda **parts: "require " + _ordered(**parts), needs="REQUIRE"),
    _in_checkpoints(r"\bapprove~<name:text>", _checkpoint),
    Row(_ORDER, lambda **parts: f"«{_ordered(**parts)}»", needs="AND"),
    _in_checkpoints(
        r"\b(?:approve|ask|confirm|(?:require~)?(?:human~|user~)?(?:approval|confirmation|consent))(?:~(?:the~)?(?:user|human))?"
        r"(?=~before\b)(?P<rest>~before~\w+)?",
        "approve consent{rest}",
    ),
    _in_checkpoints(r"<start>(?:ask|confirm)(?=~\w+~before\b)", "approve"),
    _in_checkpoints(r"\b(?:by|with|when)~reply~(?:is~|== )?<text:text>", _reply),
)

_AUTHORITY = (
    _in_authority(
        _NO + r"(?:git~)?push(?:es|ing)?~to~\"?(?P<branch>[\w./-]+)\"?<end>",
        'deny command "git push" where "{branch}" in command.pushes',
    ),
    _in_authority(_NO + _NETWORK + "<end>", 'deny host "*"'),
    _in_authority(rf"<start>{_NETWORK} [:=]? (?:false|none|off|no|deny)<end>", 'deny host "*"'),
    _in_authority(_NO + _NETWORK + "~except~" + _TEXTS, lambda texts, **_: f"allow host {texts}"),
    _in_authority(_RULE + r"tools? :? \[ (?P<kinds>\w+(?: , \w+)*) \]", "{rule} tool {kinds}"),
    _in_authority(_NO + _SUBAGENTS + "<end>", "deny tool delegate"),
    _in_authority(_NO + r"(?:shell|bash|commands?)<end>", "deny tool shell"),
    _in_authority(_NO + r"(?:writ(?:e|es|ing)|edit(?:s|ing)?)<end>", 'require not changed("**")'),
    _in_authority(
        r"\ballow~tool~<tool:text>(?P<rest>~where\b.*?)?~(?:(?:at~most|max|limit|up~to)~)?"
        r"(?:(?P<n>\d+)(?:~(?:times?|calls?))?|(?P<word>once|twice))<end>",
        _limited,
    ),
    _in_authority(
        r"\ballow~tool~<tool:text>~(?:(?:at~most|max|limit|up~to)~)?"
        r"(?:(?P<n>\d+)(?:~(?:times?|calls?))?|(?P<word>once|twice))(?P<rest>~where\b.*?)<end>",
        _limited,
    ),
    _in_authority(rf"(?:{_RULE}|<start>never~)(?P<words>(?:{_PROGRAMS})\b[\w./\s,-]*?)<end>", _commands),
    Row(_RULE + r"command~(?P<words>\w[\w./\s,-]*?)<end>", _commands, QUOTES),
    Row(
        _ACTION + r"(?P<at>run(?:ning)?|exec(?:ute)?|shell|bash|commands|cmd)(?=~[\w\"\[])",
        "{rule} command",
        needs="HOST",
    ),
    Row(_ACTION + r"(?P<at>network|domains?|hosts|urls?|fetch)(?=~[\w\"\[])", "{rule} host", needs="HOST"),
    Row(_ACTION + r"(?P<at>calls?|calling|function|use)(?=~[\"\[])", "{rule} tool", needs="HOST"),
    Row(_ACTION + r"(?P<at>access|reading|open)(?=~[\"\[])", "{rule} read", needs="HOST"),
    Row(
        _ACTION + r"(?P<at><first:text>)",
        _by_its_looks,
        needs="HOST",
    ),
)

_EFFECTS = (
    _in_effects(
        _RULE + r"(?:insert~into|(?P<gone>(?:delete|remove)~(?:from|rows~(?:from|in|of))))~<x:name>",
        lambda rule, gone, x: f"{rule} {'remove' if gone else 'insert'} {x}",
    ),
    _in_effects(
        r"\bupdate~<x:name>~(?:set|columns?)~(?P<columns>\w+(?: , \w+)*)(?=~where\b| \}| $)", "update {x}({columns})"
    ),
    _in_effects(_RULE + r"(?:modify|write|changes)~(?P<columns>\w+\([\w\s,]+\))", "{rule} update {columns}"),
    _in_effects(r"<start>no~(?:changes?|edits?|writes?)~(?:to|in|under)~<path:text>", "deny change {path}"),
    _in_effects(r"\bupdate~<x:name>\( \* \)", "update {x}"),
    *(
        row
        for ours, words in _OPERATIONS.items()
        for row in (
            _in_effects(_NO + rf"(?:{ours}|{words})(?:~files?)?<end>", f'deny {ours} "**"'),
            _in_effects(
                _RULE + rf"(?:{ours}|{words})~(?:files?~)?(?:to~|in~|under~|only~)*<path:text>",
                f"{{rule}} {ours} {{path}}",
            ),
            _in_effects(_RULE + rf"(?P<at>{words})(?=~\S)", f"{{rule}} {ours}", needs="CHANGE"),
        )
    ),
    _in_effects(r"<start>(?:read[\s_-]?only|allow~(?:nothing|none))<end>", 'deny change "**"'),
    _in_effects(
        r"\bdeny~(?P<verb>change|create|edit|delete)s?~(?:outside|except)~" + _TEXTS + "<end>",
        'deny {verb} "**" where change.path not like [{texts}]',
    ),
    _in_effects(
        r"\ballow~append~(?:to~)?" + _TEXTS + "<end>",
        "allow edit {texts} where count(change.removed) == 0",
        "this lets lines be added anywhere in the file",
    ),
    _in_effects(
        _RULE + rf"(?P<a>{_ON_ROWS})(?:~<x:name>)? (?:,|and|or) (?P<b>{_ON_ROWS})~<y:name><end>",
        lambda rule, a, x, b, y: f"{rule} {a} {x or y}  {rule} {b} {y}",
    ),
    _in_effects(r"<start>(?:protect|freeze|keep|preserve|read[\s_-]?only)(?=~\")", "deny change"),
    _in_effects(_RULE + _SEVERAL.format("create|edit|delete") + r"(?P<targets>\".*?)<end>", _on_each),
    _in_effects(_RULE + _SEVERAL.format(_ON_ROWS) + r"(?P<targets>\w.*?)<end>", _on_each),
    _in_effects(rf"(?P<rule>\b(?:{_ON_ROWS})~<x:value>)~(?P<at>and)(?=~(?!(?:{_ON_ROWS})\b)\w)", "{rule},"),
    _in_effects(r"(?P<at>\b(?:except|excluding|but~not))~" + _TEXTS + "<end>", "where change.path not like [{texts}]"),
    Row(_RULE + r"(?P<at><paths:text>)", "{rule} change {paths}", needs="CHANGE"),
)

_PERMISSIONS = (
    Row(r"\b(?:only~allow|allow~only)\b", "allow", "an `allow` already forbids the rest"),
    Row(r"\b(?P<rule>allow~\w+)~only~<x:text>", "{rule} {x}", "an `allow` already forbids the rest"),
    Row(r"(?<=\")~only<end>", "", "an `allow` already forbids the rest", within="authority effects"),
    Row(r"\b(?P<rule>(?:allow|deny)~\w+) :", "{rule}"),
    Row(r"<start>(?P<rule>allow|deny) :(?= \S)", "{rule}"),
    Row(r"<start>(?:forbid|disallow|prohibit|block|ban)(?=\s+[\w\"])", "deny", needs="DENY"),
    Row(r"<start>(?:never|no)(?=~(?:command|tool|host|read|run|change|create|edit|delete)\b)", "deny", needs="DENY"),
    Row(r"<start>permit(?=\s+\w)", "allow", needs="ALLOW"),
    UNQUOTED_PATHS,
    Row(r",(?= (?:allow|deny|require|prefer)~)", ""),
    Row(r"(?<=[\")])~(?P<at>if|when)(?=~(?:not~)?(?:call|command|change|row)\b)", " where", needs="WHERE"),
    Row(r"(?<=[\")])~(?P<at>unless)~<test:any><end>", " where not ({test})", needs="WHERE"),
    Row(r"(?<=\")~(?:(?:and|or)~)?(?=\")", ", ", within="authority effects"),
    Row(r"<first:text>~(?P<at><next:text>)", "{first}, {next}", within="authority effects", needs="COMMA"),
)

_CLAUSES = (
    Row(r"\b(?P<word>require|prefer)~<label:text>~(?P<at><x:name>)(?=[.(]|~\w+~in\b)", "{word} {label}: {x}"),
    Row(r"\b(?P<word>require|prefer)~<test:argument> (?P<at>,) <label:text><end>", "{word} {label}: {test}"),
    Row(r"\b(?P<word>require|prefer)~(?!every\b|some\b|no\b)<label:name> :", '{word} "{label}":'),
    Row(r"<start>(?P<at>assert|ensure|expect|must|check|verify)(?=\s+[\w\"])", "require", needs="REQUIRE"),
    Row(r"<start>(?P<at>should)(?=\s+[\w\"])", "prefer", needs="PREFER"),
    Row(r"<start><label:text>(?= :)", "require {label}", needs="REQUIRE"),
    Row(
        r"<start>(?P<x>(?:every|some|no)(?=~\w+~in\b)|not\b|\w+(?=[.(]))",
        "require {x}",
        needs="REQUIRE",
        within="given outcome accept conduct",
    ),
)

_BUDGET = (
    Row(
        _MEASURE.format(r"lines(?:[\s_]changed)?|changed[\s_]lines|diff") + "<n:number>",
        f"require {LINES_CHANGED} <= {{n}}",
        needs="REQUIRE",
    ),
    Row(
        _MEASURE.format(r"files(?:[\s_]changed)?|changed[\s_]files|changes") + "<n:number>",
        "require count(changes) <= {n}",
        needs="REQUIRE",
    ),
    Row(_MEASURE.format(_SUBAGENTS) + "<n:number>", "require usage.subagents <= {n}", needs="REQUIRE"),
    Row(_NO + _SUBAGENTS + "<end>", "require usage.subagents == 0", needs="REQUIRE"),
    Row(_MEASURE.format("timeout|duration|runtime|deadline"), "time ", needs="TIME"),
    Row(_MEASURE.format("money|spend|price|dollars|usd"), "cost ", needs="TIME"),
    Row(_MEASURE.format(r"tool[\s_]?calls|steps|actions"), "calls ", needs="TIME"),
    Row(_LIMIT + r"(?P<limit>time|cost|tokens|calls)\b:?", "{limit}", needs="TIME"),
    Row(r"\bcalls (?:<|under~) (?P<n>[1-9]\d*)\b(?!\.)", lambda n: f"calls {int(n) - 1}", within="budget"),
    Row(
        r"\b(?P<limit>time|cost|tokens|calls) (?:<=?|[:=]|at~most|under) <amount:value>",
        "{limit} {amount}",
        within="budget",
    ),
    Row(r"\b(?:at~most|max)~<n:number>~(?:tool~)?(?P<limit>calls|tokens)\b", "{limit} {n}", within="budget"),
    Row(r",(?= (?:time|cost|tokens|calls)\b)", "", within="budget"),
    Row(r"\btokens~(?P<n>\d+(?:\.\d+)?) (?:m|million)\b", lambda n: f"tokens {int(Decimal(n) * 1_000_000):_}"),
    Row(r"\b(?P<n>\d+) cents?\b", lambda n: f"${Decimal(n) / 100:.2f}"),
    Row(rf"\b(?P<h>\d+) (?:{_UNITS['h']}|h)~(?P<m>\d+) (?:{_UNITS['m']}|m)\b", "{h}h{m}m"),
    *(Row(rf"<n:number> (?:{words}|{unit})\b", "{n}" + unit) for unit, words in _UNITS.items()),
    Row(r"<n:number> (?:dollars?\b|usd\b|\$)", "${n}"),
    Row(r"<n:number> percent\b", "{n}%"),
    Row(r"(?<![\w.])(?P<n>\d+(?:\.\d{1,3})?)k\b", lambda n: f"{int(Decimal(n) * 1000):_}"),
    Row(_MEASURE.format("retry|retries") + r"<n:number>(?:~times)?", "retry at most {n}", within="recovery"),
    Row(r"<start>handoff(?: : true)?<end>", "handoff required", within="failure"),
)

# These parse as rules on files, so they are tried when the pattern turns out to be a table.
ROW_RULES = (
    Row(_RULE + r"(?:change|edit)~(?P<columns>\w+\([\w\s,]+\))", "{rule} update {columns}"),
    Row(_RULE + "create~<table:value>", "{rule} insert {table}"),
    Row(_RULE + "edit~<table:value>", "{rule} update {table}"),
    Row(_RULE + "delete~<table:value>", "{rule} remove {table}"),
    Row(
        _RULE + r"change~(?P<targets>[\w.]+(?: , [\w.]+)*(?:~where\b.*?)?)<end>",
        partial(_on_each, operations="insert, update, remove"),
    ),
)

RULES = (*_ITEMS, *_EVIDENCE, *_CHECKPOINTS, *_AUTHORITY, *_EFFECTS, *_PERMISSIONS, *_BUDGET, *_CLAUSES)
