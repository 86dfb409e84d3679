"""Tables from CSV, TSV, JSON, JSON Lines, YAML, SQLite and Excel workbooks."""

from contractlang.evidence.tables.building import empty_table
from contractlang.evidence.tables.reading import read_table
from contractlang.evidence.tables.unshown import unshown_changes

__all__ = ["empty_table", "read_table", "unshown_changes"]
