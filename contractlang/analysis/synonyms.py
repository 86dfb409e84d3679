"""Other words for our fields and values, and what to say of a name or a function that has no like here."""

from contractlang.syntax.forms import ORDERING, RUNNING, TESTING


def _by_word(meanings: dict[str, str]) -> dict[str, str]:
    return {word: ours for ours, words in meanings.items() for word in words.split()}


_OK = "success succeeded successful passed passes passing"
_TEXT = "content contents body"
_PATH = "name file filename file_path"

# By the name of a record. `{x}` is the record.
FIELDS = {
    "tests": _by_word(
        {
            "{x}.ok": _OK + " all_passed all_pass green",
            "{x}.cases": "tests results all",
            "{x}.failed": "failures errors failing",
            "{x}.skipped": "skips",
        }
    ),
    "case": _by_word(
        {
            '«{x}.status == "passed"»': _OK + " ok",
            '«{x}.status == "failed"»': "failed",
            '«{x}.status == "skipped"»': "skipped",
            "{x}.status": "result outcome",
        }
    ),
    "run": _by_word(
        {
            "{x}.ok": _OK,
            "«not {x}.ok»": "failed",
            "{x}.exit": "exit_code exit_status exitcode code returncode status rc",
            "{x}.output": "stdout stderr out text",
        }
    ),
    "call": _by_word(
        {
            "{x}.tool": "name tool_name function",
            "{x}.args": "arguments input params parameters",
            "{x}.output": "result response",
            "{x}.step": "index order position",
            "{x}.ok": _OK,
        }
    ),
    "command": _by_word(
        {"{x}.text": "command cmd line", "{x}.program": "name", "{x}.args": "argv arguments", "{x}.ok": _OK}
    ),
    "change": _by_word(
        {
            "{x}.path": _PATH,
            "{x}.kind": "status type action op operation",
            "{x}.added": "additions added_lines lines_added insertions",
            "{x}.removed": "deletions removed_lines lines_removed",
            "({x}.added + {x}.removed)": "lines lines_changed diff",
            '«{x}.kind == "create"»': "created is_new",
            '«{x}.kind == "delete"»': "deleted is_deleted",
        }
    ),
    "file": _by_word({"{x}.path": _PATH, "{x}.text": _TEXT, "count({x}.lines)": "line_count loc"}),
    "message": _by_word({"{x}.text": _TEXT + " message", "{x}.role": "author sender from"}),
    "commit": _by_word({"{x}.message": "msg text", "{x}.id": "sha hash"}),
    "git": _by_word({"«not {x}.dirty»": "clean is_clean", "{x}.commits": "log"}),
    "usage": _by_word({"{x}.time": "duration elapsed", "{x}.calls": "tool_calls steps"}),
    "diff": _by_word({"{x}.inserted": "added new", "{x}.removed": "deleted", "{x}.updated": "changed modified"}),
    "update": _by_word({"{x}.before": "old", "{x}.after": "new"}),
}
VALUES = _by_word(
    {
        "create": "add added new created",
        "edit": "modify modified changed update updated write edited",
        "delete": "remove removed deleted",
        "agent": "assistant ai bot model",
        "user": "human customer person",
        "ok": "success succeeded",
        "failed": "error failure",
        "passed": "pass",
        "shell": "bash terminal",
        "web": "network internet browser",
        "delegate": "subagent subagents",
    }
)
# The field that people mean when they use a record as a text.
TEXT_OF = {"run": "output", "call": "tool", "change": "path", "case": "name", "commit": "message"} | dict.fromkeys(
    ("command", "file", "message", "claim", "page"), "text"
)
ADVICE = _by_word(
    {
        RUNNING: "run exec shell sh command succeeds lint build",
        TESTING: "test tests suite pytest tests_pass passes passed",
        'write `no f in files("src/**"): "word" in f.text`, or `f.text matches /…/`': "grep search",
        'for characters, write `count(first(files("a.txt")).text)`; for bytes, `data from run "wc -c < a.txt"`': "size",
        ORDERING: "precedes follows preceded_by happened_before",
        'a check does not read the clock: write the date, as in `date(x) < "2026-01-01"`, or declare '
        "`param today: date`": "now today current_date",
        "for capitals, write `x not matches /[a-z]/`; to compare in any case, `lower(x)`": "upper uppercase is_upper",
        "numbers are exact: allow a difference, as in `a - b <= 0.01 and b - a <= 0.01`": "round floor ceil",
        "a cell needs no conversion; to test its form, write `x matches /…/`": "str string type typeof isinstance",
        "for the parts of a text, write `find(text, /[^,]+/)`, and for its lines `text.lines`": "split",
        'write `every f in files("src/**"): …`, with `f.text` or `f.lines`': "lines read read_file file content",
        'measure it with a command: `evidence { cov = data from run "coverage json -o $REPORT" }`': "coverage",
        'write `checkpoints { approve consent before tool "name" by reply /^yes\\b/i }`': "approved confirmed approval",
        "write `count(added_secrets) == 0`, or `not holds_secret(text)`": "secrets no_secrets contains_secret",
        "what was said is in `messages`, each with a `role` and a `text`": "transcript conversation said",
        'in `evidence`, write `t = table from "a.csv" key id` or `d = data from "a.json"`': "csv table yaml query sql",
    }
)
