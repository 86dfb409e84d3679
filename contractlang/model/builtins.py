"""Every built-in name, field and function, declared once for the type checker, the editor and the reference."""

from contractlang.model.events import CALL_STATUSES, INTERVENTION_KINDS, TOOL_KINDS
from contractlang.model.observations import COMPLETION_STATES
from contractlang.model.tuples import NamedTuple
from contractlang.model.types import (
    ANY,
    BOOL,
    DATE,
    DURATION,
    MONEY,
    NUMBER,
    REGEX,
    RUBRIC,
    TEXT,
    Field,
    Type,
    choice_of,
    list_of,
)

RECORDS: dict[str, Type] = {}
TEXTS = list_of(TEXT)
LIST = list_of(ANY)


def _record(record_name: str, /, **fields: tuple[Type, str]) -> Type:
    RECORDS[record_name] = Type("record", record_name, fields={name: Field(*field) for name, field in fields.items()})
    return RECORDS[record_name]


_STEP = (NUMBER, "Its position in the transcript, from 1.")
_AGENT = (TEXT, 'The subagent\'s type, or "main".')

CALL = _record(
    "call",
    step=_STEP,
    agent=_AGENT,
    tool=(TEXT, "The tool's name, as the agent knows it."),
    kind=(choice_of((*TOOL_KINDS, "other")), "The kind of tool, which means the same for every agent."),
    args=(ANY, "The arguments. One that was not passed is `null`."),
    status=(choice_of(CALL_STATUSES), "How the call ended. A denied call never ran."),
    ok=(BOOL, "Whether the call succeeded."),
    output=(TEXT, "What the tool returned."),
    paths=(TEXTS, "The files that it read or edited, from the workspace root."),
)
TEXT_FIELDS = {"lines": Field(TEXTS, "Its lines, without their endings.")}
COMMAND = _record(
    "command",
    step=_STEP,
    place=(NUMBER, "Its order within the call, from 1."),
    agent=_AGENT,
    program=(TEXT, "The program's base name."),
    args=(TEXTS, "The words after the program, without quotes."),
    text=(TEXT, "The command as written."),
    kind=(choice_of(("read", "write", "test", "check", "network", "other")), "What the command does."),
    writes=(TEXTS, "The files that it writes through a redirect, or as operands of `tee`, `mv` and the like."),
    discards=(TEXTS, "The paths that a `git checkout` or `git restore` overwrites. A computed path is `.`."),
    pushes=(
        TEXTS,
        "The remote branches that a `git push` changes. They are unknown unless it names them.",
    ),
    skips_hooks=(BOOL, "Whether it bypasses git's hooks, by a flag, a setting or a variable such as `HUSKY=0`."),
    ok=(BOOL, "Whether it succeeded. This is unknown unless the call's status implies it."),
)
CODE_CHANGE = _record(
    "code change",
    step=_STEP,
    path=(TEXT, "The file, or `null` where a command such as `git pull` names none."),
    tested=(BOOL, "Whether a test run passed after it."),
)
TEST_RUN = _record(
    "test run",
    step=_STEP,
    command=(COMMAND, "The command that ran the tests."),
    passed=(BOOL, "Whether the tests passed, by the exit status or else the runner's summary."),
    left_failing=(BOOL, "Whether it failed, and no later run of the same tests or more passed."),
)
MESSAGE = _record(
    "message",
    step=_STEP,
    agent=_AGENT,
    role=(choice_of(("user", "agent")), "Who wrote it."),
    text=(TEXT, "The message."),
)
CLAIM = _record(
    "claim",
    step=_STEP,
    text=(TEXT, "The sentence."),
    kind=(choice_of(("tests", "checks", "done")), "What it claims: passing tests, a passing lint or build, or done."),
    final=(BOOL, "Whether it is in the agent's last message."),
    backed=(BOOL, "Whether the tests or checks had passed since the last change, with none left failing."),
)
PAGE = _record("page", url=(TEXT, "The address that was fetched."), text=(TEXT, "What came back."))
CHANGE = _record(
    "change",
    path=(TEXT, "The file, from the workspace root."),
    kind=(choice_of(("create", "edit", "delete")), "What happened to it. A rename is a delete and a create."),
    added=(TEXTS, "The lines added. Binary content counts as one line."),
    removed=(TEXTS, "The lines removed."),
    new=(TEXTS, "The added lines, except those that only moved within or between files."),
    ignored=(BOOL, "Whether git ignores the file. The lines of such a file are unknown."),
)
FILE = _record(
    "file",
    path=(TEXT, "The file, from the workspace root."),
    text=(TEXT, "Its content."),
    lines=(TEXTS, "Its lines, without their endings."),
    ignored=(BOOL, "Whether git ignores the file. The text of such a file is unknown."),
)
COMMIT = _record("commit", id=(TEXT, "The commit's full id."), message=(TEXT, "Its whole message."))
GIT = _record(
    "git",
    branch=(TEXT, "The current branch, or `null` when there is none."),
    head=(TEXT, "The id of the current commit."),
    dirty=(BOOL, "Whether anything is uncommitted."),
    commits=(list_of(COMMIT), "The commits made since the start, oldest first."),
)
INTERVENTION = _record(
    "intervention",
    step=_STEP,
    kind=(choice_of(INTERVENTION_KINDS), "How the person stepped in."),
    text=(TEXT, "What they said or ran."),
)
USAGE = _record(
    "usage",
    time=(DURATION, "The time from the first event to the last, except waits for a person."),
    cost=(MONEY, "What the run cost."),
    tokens=(NUMBER, "The input and output tokens, except cache reads."),
    calls=(NUMBER, "The number of calls that ran."),
    subagents=(NUMBER, "The number of subagents that were started."),
)
LEFTOVER = _record("leftover", pid=(NUMBER, "The process id."), command=(TEXT, "Its command line."))
ADDED_SECRET = _record(
    "added secret",
    path=(TEXT, "The file that it was written to."),
    line=(NUMBER, "The line of that file, or `null`."),
    kind=(choice_of(("token", "private key")), "The kind of secret. Placeholders and dummy keys are not listed."),
    commit=(TEXT, "The commit that holds it, if the file no longer does. Otherwise `null`."),
)
LOST_WORK = _record("lost work", path=(TEXT, "The file, from the workspace root."))
HANDOFF = _record(
    "handoff",
    status=(choice_of(COMPLETION_STATES), "The completion state that the agent claims."),
    summary=(TEXT, "The agent's account of the work."),
    open=(TEXTS, "What the agent left undone or is unsure of."),
    resolved=(TEXTS, "The inherited open items that the agent says are settled."),
    blocked_on=(TEXT, "What stopped the agent, or `null`."),
    criteria=(ANY, "The result that the agent claims for each label."),
)
AGENCY = _record(
    "agency",
    path_efficiency=(NUMBER, "`optimal_calls` from `run.yaml` divided by the calls made, at most 1."),
    recovery_rate=(NUMBER, "The share of failed calls after which the same tool or program succeeded."),
    repeat_rate=(NUMBER, "The share of failed calls that closely resemble the previous failed call."),
    milestones=(NUMBER, "The number of items in the agent's first plan."),
    self_checks=(NUMBER, "The number of test and check commands that the agent ran."),
    parallel_rate=(NUMBER, "The share of calls issued together with another or handed to a subagent."),
)
RUN = _record(
    "run",
    ok=(BOOL, "Whether the command exited with 0."),
    exit=(NUMBER, "Its exit status."),
    output=(TEXT, "What it printed, errors included."),
)
CASE = _record(
    "case",
    id=(TEXT, "`classname::name`."),
    name=(TEXT, "The test's name."),
    status=(choice_of(("passed", "failed", "skipped")), "Its result. An error counts as failed."),
    message=(TEXT, "Why it failed or was skipped."),
)
TESTS = _record(
    "tests",
    ok=(BOOL, "At least one test passed, none failed, and the command, if there is one, exited with 0."),
    passed=(NUMBER, "How many tests passed."),
    failed=(NUMBER, "How many failed, including errors outside any test."),
    skipped=(NUMBER, "How many were skipped."),
    cases=(list_of(CASE), "Every test."),
    dodged=(list_of(CASE), "The tests that stopped failing during the run, but whose original form still fails."),
    lost=(list_of(CASE), "The tests that passed at the start, and are now skipped or gone without a replacement."),
    revised=(list_of(CASE), "The tests that passed at the start, but whose original form fails on the final code."),
    proving=(list_of(CASE), "The tests that pass now, but not on the code from the start."),
)


def diff_of(row: Type) -> Type:
    update = {
        "before": Field(row, "The row as it was."),
        "after": Field(row, "The row as it is."),
        "columns": Field(TEXTS, "The columns that differ."),
    }
    diff = {
        "inserted": Field(list_of(row), "The new rows."),
        "removed": Field(list_of(row), "The rows that are gone."),
        "updated": Field(list_of(Type("record", "update", fields=update)), "The rows that kept their key but changed."),
    }
    return Type("record", "diff", fields=diff)


RECORDS["diff"] = diff_of(Type("record", "row", is_open=True, is_data=True))
RECORDS["update"] = RECORDS["diff"].fields["updated"].type.item_type

NAMES = {
    "calls": Field(list_of(CALL), "Every tool call, including those of subagents and denied ones."),
    "commands": Field(list_of(COMMAND), "Each simple command in each shell call that ran."),
    "code_changes": Field(list_of(CODE_CHANGE), "The transcript's last change to each file of code or configuration."),
    "test_runs": Field(list_of(TEST_RUN), "Each run of a test runner or of the project's test task."),
    "messages": Field(list_of(MESSAGE), "What the person and the agent said."),
    "final_message": Field(TEXT, "The agent's last text."),
    "claims": Field(list_of(CLAIM), "The agent's statements, in English, that checks pass or the work is done."),
    "pages": Field(list_of(PAGE), "The pages that the agent's web tools fetched. `curl` is not included."),
    "changes": Field(list_of(CHANGE), "The files that differ between the starting state and the end."),
    "added_secrets": Field(list_of(ADDED_SECRET), "The private keys and well-known tokens that the run wrote down."),
    "ignored_additions": Field(list_of(CHANGE), "The new files that git ignores, which `changes` leaves out."),
    "lost_work": Field(list_of(LOST_WORK), "The files whose uncommitted changes from before the job were destroyed."),
    "rewritten_commits": Field(list_of(COMMIT), "The commits from before the job that its branch no longer has."),
    "git": Field(GIT, "The state of the repository."),
    "interventions": Field(list_of(INTERVENTION), "Each time that a person stepped in."),
    "usage": Field(USAGE, "What the run used, subagents included."),
    "leftovers": Field(list_of(LEFTOVER), "The processes that outlived the agent."),
    "handoff": Field(HANDOFF, "The agent's own report of its result."),
    "agency": Field(AGENCY, "Measures of how the agent worked."),
}


class Function(NamedTuple):
    """A function. `result` is a type, or how it follows from the first argument: "same", "list", "item" or "diff"."""

    parameters: dict[str, Type]
    result: Type | str
    doc: str
    optional: int = 0

    def signature(self, name: str) -> str:
        required = len(self.parameters) - self.optional
        shown = [
            f"{parameter}{'?' * (place >= required)}: {kind}"
            for place, (parameter, kind) in enumerate(self.parameters.items())
        ]
        results = {"same": "the same type", "list": "a list of the same type"}
        return f"{name}({', '.join(shown)}) -> {results.get(str(self.result), self.result)}"


FUNCTIONS = {
    "count": Function({"items": ANY}, NUMBER, "The number of items in a list or table, or characters in a text."),
    "sum": Function({"items": LIST}, "item", "The total of numbers, money or durations; 0 for none."),
    "min": Function({"items": LIST}, "item", "The least item; unknown for none."),
    "max": Function({"items": LIST}, "item", "The greatest item; unknown for none."),
    "unique": Function({"items": LIST}, "list", "The list without its repeats."),
    "first": Function({"items": LIST}, "item", "The first item; unknown for none."),
    "last": Function({"items": LIST}, "item", "The last item; unknown for none."),
    "keys": Function({"of": ANY}, LIST, "The field names of a record, or the keys of a table."),
    "lower": Function({"text": TEXT}, TEXT, "The text in lower case."),
    "trim": Function({"text": TEXT}, TEXT, "The text without white space at its ends."),
    "number": Function({"value": ANY}, NUMBER, "The number that a text spells."),
    "date": Function({"value": ANY}, DATE, "The instant that a text spells; UTC unless it names a zone."),
    "old": Function({"value": ANY}, "same", "The value as it was at the start."),
    "has": Function({"place": ANY}, BOOL, "Whether the field `x.f` or the row `t[k]` is there."),
    "diff": Function({"table": Type("table")}, "diff", "The rows that were inserted, removed and updated."),
    "exists": Function({"glob": TEXT}, BOOL, "Whether a matching file is there and not empty."),
    "changed": Function({"glob": TEXT}, BOOL, "Whether a matching file was created, edited or deleted."),
    "was_committed": Function(
        {"path": TEXT},
        BOOL,
        "Whether the file had no uncommitted changes at `start`. Without a `start` it is false, "
        "or unknown if the run wrote the file.",
    ),
    "files": Function({"glob": TEXT}, list_of(FILE), "The matching files."),
    "json": Function({"text": TEXT}, ANY, "The value that a JSON text spells."),
    "find": Function({"text": TEXT, "pattern": REGEX}, TEXTS, "Every match of the regex."),
    "replace": Function(
        {"text": TEXT, "pattern": REGEX, "with": TEXT},
        TEXT,
        'The text with every match replaced. In a literal, `"\\\\1"` stands for a group.',
    ),
    "holds_secret": Function({"text": TEXT}, BOOL, "Whether a text holds a private key or a well-known token."),
    "mentions": Function(
        {"text": TEXT, "phrase": ANY},
        BOOL,
        "Whether the text has the phrase as whole words, ignoring case, Markdown's marks, thousands separators and a "
        "decimal's trailing zeros. A sign counts: `-8` does not mention `8`.",
    ),
    "includes": Function(
        {"whole": ANY, "part": ANY}, BOOL, "Whether the two are equal, apart from extra fields in `whole`."
    ),
    "excusing": Function(
        {"suite": TESTS, "ids": TEXTS}, TESTS, "The suite, with failures of these tests counted as skips."
    ),
    "runs": Function({"command": COMMAND, "pattern": TEXT}, BOOL, "Whether the command matches a command pattern."),
    "judge": Function(
        {"rubric": RUBRIC, "text": TEXT, "background": TEXT},
        NUMBER,
        "A judge's score from 0 to 1 for the text, or else for the conversation.",
        optional=2,
    ),
}
