"""What each kind of evidence is like. Other modules ask this table, and do not test for a kind's name."""

from typing import Literal

from contractlang.model.tuples import NamedTuple

EvidenceKind = Literal["run", "tests", "table", "database", "data", "text"]


class Traits(NamedTuple):
    options: tuple[str, ...] = ()
    is_outcome: bool = False
    """It tells how a command went, in `ok`. Any other kind is content, and that it can be read is a criterion."""
    has_rows: bool = False
    """Row rules can name it."""
    has_tables: bool = False
    """Its rows lie in several tables, and it has a schema."""
    lives_elsewhere: bool = False
    """Its command reads something outside the workspace, so running it in a copy does not give its past."""


EVIDENCE_KINDS: dict[EvidenceKind, Traits] = {
    "run": Traits(is_outcome=True),
    "tests": Traits(("hidden",), is_outcome=True),
    "table": Traits(("query", "key", "as", "encoding"), has_rows=True, lives_elsewhere=True),
    "database": Traits(has_rows=True, has_tables=True, lives_elsewhere=True),
    "data": Traits(("as", "encoding")),
    "text": Traits(("as", "encoding")),
}
