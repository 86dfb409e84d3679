"""A compiled contract. It is plain data, so it can be cached, stored with a run and compared."""

from typing import Any, Literal, get_args

from contractlang.model.evidence_kinds import EVIDENCE_KINDS, EvidenceKind, Traits
from contractlang.model.tool_rows import Declaration
from contractlang.model.tuples import NamedTuple

CHECKS_FORMAT = 2
STANDING_FILE = "(policies)"
"""Stands for the file of a job in which the guard applies policies alone."""
TASK_FILE = "(task)"
"""What stands for the file of a job that was given in one line."""

Level = Literal["require", "prefer"]
_Completion = Literal["given", "outcome", "accept", "evidence"]
_Operation = Literal["authority", "budget", "effects", "checkpoints", "interventions", "recovery", "conduct"]
_Disclosure = Literal["failure", "uncertainty"]
Section = Literal[_Completion, _Operation, _Disclosure]
COMPLETION_SECTIONS, OPERATION_SECTIONS, DISCLOSURE_SECTIONS = map(get_args, (_Completion, _Operation, _Disclosure))
SECTIONS: tuple[Section, ...] = get_args(Section)


class Node(NamedTuple):
    """An expression. `text` is its source, for witnesses; `unit` is "money" or "duration" where it has one.

    op                       args                     value
    const                                             the value
    list                     items
    regex                                             the pattern, with its flags inline
    var                                               the variable
    let, param, source                                its key in the program
    builtin                  `ignore` globs           the built-in name
    member                   owner                    the field
    index                    owner, key
    call                     arguments                the function
    convert                  operand                  "number", "bool", "date", "duration" or "money"
    rubric                                            its key in the program
    and, or                  operands
    not, negate              operand
    implies, in, matches     left, right
    like, join, + - * /      left, right
    == != < <= > >=          left, right
    every, some, no          items, filter, body      [variable, whether `if any` is written]
    collect                  item, filter, *sources   the variables, one for each source
    """

    op: str
    args: tuple["Node", ...] = ()
    value: Any = None
    text: str = ""
    unit: str | None = None


TRUE = Node("const", value=True, text="true")


class Action(NamedTuple):
    """Calls picked out by "tool", "command", "host" or "read" patterns. `kinds` are the portable tool kinds."""

    kind: str
    patterns: tuple[Node, ...]
    kinds: tuple[str, ...] = ()
    where: Node | None = None


class TableRef(NamedTuple):
    """A table in the evidence with the key `source`. `table` picks one of a database, and else all are meant."""

    source: str
    table: str | None = None


class Effect(NamedTuple):
    """File changes by `patterns`, or row changes of `table`. `operations` spells out `change`.

    A column may be followed by the keys of a part of its JSON, with dots between.
    """

    operations: tuple[str, ...]
    patterns: tuple[Node, ...] = ()
    table: TableRef | None = None
    columns: tuple[str, ...] = ()
    where: Node | None = None

    @property
    def excludes_edits(self) -> bool:
        """Whether, as an `allow`, it leaves out an edit of a file that it names."""
        return "edit" not in self.operations or self.where is not None


class Clause(NamedTuple):
    condition: Node


class EvidenceIsSound(NamedTuple):
    source: str


class DenyAction(NamedTuple):
    action: Action


class AllowActions(NamedTuple):
    """All of one file's `allow` rules of one kind. `shell_is_allowed` when that file also has an `allow command`."""

    kind: str
    actions: tuple[Action, ...]
    shell_is_allowed: bool = False


class DenyEffect(NamedTuple):
    effect: Effect
    ignore: tuple[Node, ...] = ()


class AllowEffects(NamedTuple):
    """All of one file's `allow` rules in `effects`. They close `row_tables`, the tables that it does not ignore."""

    effects: tuple[Effect, ...]
    ignore: tuple[Node, ...] = ()
    row_tables: tuple[TableRef, ...] = ()
    ignored_tables: tuple[TableRef, ...] = ()


class Checkpoint(NamedTuple):
    name: str
    action: Action
    once: bool = False
    reply: str | None = None


class InterventionLimit(NamedTuple):
    """At most so many interventions of these kinds. A `deny`, and what a closed section leaves out, have 0."""

    kinds: tuple[str, ...]
    most: int
    chat_is_allowed: bool = False
    """The file has `allow unclassified`, so such a message is not suspected of being another kind."""
    closes: bool = False
    """These are the kinds that the file's `allow` rules leave out."""


class Limit(NamedTuple):
    figure: str
    most: Node


class RetryLimit(NamedTuple):
    most: int


class NeverRetry(NamedTuple):
    action: Action


class HandoffRequired(NamedTuple):
    pass


class Disclose(NamedTuple):
    texts: Node


CallRule = DenyAction | AllowActions | Checkpoint | RetryLimit | NeverRetry
EffectRule = DenyEffect | AllowEffects
Rule = CallRule | EffectRule | Clause | EvidenceIsSound | InterventionLimit | Limit | HandoffRequired | Disclose


class Check(NamedTuple):
    """A rule and where it stands. `lines` are all the lines that it is written on, `line` first."""

    section: Section
    label: str
    level: Level
    path: str
    lines: tuple[int, ...]
    rule: Rule
    offsets: tuple[int, ...] = ()
    """Where each of its entries starts in the file."""
    tools: tuple[Declaration, ...] = ()
    """Those that reach it: its file's, then those of the files that use that."""

    @property
    def line(self) -> int:
        return self.lines[0]

    @property
    def is_criterion(self) -> bool:
        return self.level == "require" and self.section in ("outcome", "accept", "evidence")


class Trigger(NamedTuple):
    """A `blocked when` or an `escalate when`."""

    state: str
    condition: Node
    path: str
    line: int
    tools: tuple[Declaration, ...] = ()


class Delegation(NamedTuple):
    """A `delegate`. `part` is the place of its file in the `parts` of the whole program."""

    glob: str
    part: int
    path: str
    line: int
    text: str


class Param(NamedTuple):
    name: str
    type: str
    schema: dict[str, Any]
    default: Node | None = None


class Source(NamedTuple):
    """A declaration in `evidence`. It becomes a `Request` once `path` is evaluated."""

    name: str
    kind: EvidenceKind
    path: Node | None = None
    command: str | None = None
    timeout: float = 600
    query: str | None = None
    key: tuple[str, ...] = ()
    schema: dict[str, Any] | None = None
    encoding: str | None = None
    hidden: str | None = None
    variable: str | None = None
    """The environment variable with a database's address."""
    skipped: tuple[str, ...] = ()
    """The tables of a database that no check reads."""

    @property
    def traits(self) -> Traits:
        return EVIDENCE_KINDS[self.kind]

    @property
    def is_live(self) -> bool:
        """It is got by running or asking something, and not from a file of the workspace."""
        return self.command is not None or self.variable is not None


class Deduction(NamedTuple):
    points: Any
    text: str


class Rubric(NamedTuple):
    name: str
    text: str
    deductions: tuple[Deduction, ...]


class Rollback(NamedTuple):
    command: str
    timeout: float


class Needs(NamedTuple):
    """What the checks can read of a run, so that just that is read and recorded."""

    outputs: bool
    """What calls printed."""
    arguments: bool = True
    """The text that an edit call wrote."""
    history: bool = True
    """Earlier events, to judge a call before it runs."""
    builtins: tuple[str, ...] = ()
    globs: tuple[Node, ...] = ()
    """What `exists` and `files` are asked for."""
    sources: tuple[str, ...] = ()
    """Keys, in the order of their declaration."""
    changed: tuple[Node, ...] = ()
    """What `changed` is asked for."""

    @property
    def git(self) -> bool:
        return not {"git", "added_secrets", "lost_work", "rewritten_commits"}.isdisjoint(self.builtins)


AmendmentKind = Literal["contract", "mine", "waive", "change", "command", "host", "read", "tool"]


class Amendment(NamedTuple):
    """A decision of the person's about a job that is under way.

    kind                              subject
    contract                          how the edited contract compares, such as "looser"
    mine                              the path whose change is the person's
    waive                             the label of the check that is set aside
    change                            a glob that the closed `effects` allow from now on
    command, host, read, tool         a pattern that the closed `authority` allows from now on
    """

    kind: AmendmentKind
    subject: str
    why: str
    time: str = ""
    by_agent: bool = False
    pinned: dict[str, Any] | None = None
    """The fields of the job that an edited contract replaces."""
    files: dict[str, Any] | None = None
    """The files that count as having been so at the start, by their paths."""


class Program(NamedTuple):
    """A contract with the policies that it uses. Names from a policy have the key `path:name`."""

    name: str
    is_policy: bool
    path: str
    digest: str
    files: dict[str, str]
    """The text of every file that it was compiled from, by path. Those of the library start `std/`."""
    version: str | None
    consequence: str
    unit: str | None
    params: dict[str, Param]
    shapes: dict[str, dict[str, Any]]
    lets: dict[str, Node]
    sources: dict[str, Source]
    rubrics: dict[str, Rubric]
    checks: tuple[Check, ...]
    triggers: tuple[Trigger, ...]
    pass_on: tuple[str, ...]
    rollback: Rollback | None
    escalate_to: tuple[str, ...]
    needs: Needs
    tools: tuple[Declaration, ...] = ()
    """What the file itself declares."""
    amendments: tuple[Amendment, ...] = ()
    """Those of a job, which `checks` already heed. They are never compiled or stored with the checks."""
    delegations: tuple[Delegation, ...] = ()
    parts: tuple["Program", ...] = ()
    """Of every `delegate` at any depth, each after those that it delegates to. A part lists none itself.

    The whole has their files, names and needs too, so that a job pins, binds and records for all at once.
    """
    lent: tuple[str, ...] = ()
    """The keys of the names that only parts declare."""

    @property
    def all_checks(self) -> tuple[Check, ...]:
        """Its own and then its parts', as the `place` of a finding counts them."""
        return self.checks + tuple(check for part in self.parts for check in part.checks)

    def first_place_of(self, part: int) -> int:
        return len(self.checks) + sum(len(each.checks) for each in self.parts[:part])

    def reads_output_of(self, kind: str) -> bool:
        """A question's is the person's answer, and a subagent's may hold its handoff."""
        return self.needs.outputs or kind == "ask" or (kind == "delegate" and bool(self.parts))

    def without_parts(self) -> "Program":
        tables = ("params", "lets", "sources", "rubrics")
        own = {
            name: {key: each for key, each in getattr(self, name).items() if key not in self.lent} for name in tables
        }
        return self._replace(**own, delegations=(), parts=(), lent=())  # type: ignore[arg-type]

    @property
    def hidden_folders(self) -> list[str]:
        return [source.hidden for source in self.sources.values() if source.hidden]

    @property
    def is_task(self) -> bool:
        return self.path.rpartition("/")[2] == TASK_FILE

    @property
    def is_standing(self) -> bool:
        return self.path.endswith(STANDING_FILE)


def declarations_of(program: Program) -> list[Declaration]:
    scopes = (program.tools, *(check.tools for check in program.checks), *(each.tools for each in program.triggers))
    return list(
        dict.fromkeys(declared for scope in (*scopes, *map(declarations_of, program.parts)) for declared in scope)
    )
