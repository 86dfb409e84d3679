"""Writing a copy of a table's file with one row changed, so that every check and command sees the mistake."""

from contractlang.testing.tables.edits import RowEdit
from contractlang.testing.tables.writing import write_edited

__all__ = ["RowEdit", "write_edited"]
