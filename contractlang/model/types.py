"""Static types."""

from collections.abc import Sequence

from contractlang.model.tuples import NamedTuple


class Type:
    """A type. `fields` is filled in after construction where a shape refers to itself.

    `kind` is a scalar's name, "list", "table", "record", "any", or "error" for what has already been reported.
    """

    __slots__ = ("fields", "is_data", "is_open", "item", "kind", "name", "options", "table")

    def __init__(
        self,
        kind: str,
        name: str | None = None,
        *,
        item: "Type | None" = None,
        options: Sequence[str] = (),
        fields: "dict[str, Field] | None" = None,
        is_open: bool = False,
        is_data: bool = False,
        table: str | None = None,
    ) -> None:
        self.kind = kind
        self.name = name
        self.item = item
        self.options = tuple(options)
        self.fields = {} if fields is None else fields
        # An open record may have fields that are not declared; they are `any`.
        self.is_open = is_open
        # Data holds its dates and numbers as they were written, so reading such a field converts it.
        self.is_data = is_data
        # For a row, the name of its table in `evidence`.
        self.table = table

    @property
    def is_dynamic(self) -> bool:
        return self.kind in ("any", "error")

    @property
    def is_list(self) -> bool:
        return self.kind in ("list", "table")

    @property
    def is_database(self) -> bool:
        """Each of its fields is a table."""
        return self.kind == "record" and self.item is not None

    @property
    def item_type(self) -> "Type":
        return self.item or (ERROR if self.kind == "error" else ANY)

    def __str__(self) -> str:
        if self.options:
            return " | ".join(f'"{option}"' for option in self.options)
        if self.kind == "list":
            return f"[{self.item_type}]"
        return self.name or self.kind


class Field(NamedTuple):
    type: Type
    doc: str = ""


ANY = Type("any")
ERROR = Type("error", "any")
BOOL = Type("bool")
DATE = Type("date")
DURATION = Type("duration")
MONEY = Type("money")
NUMBER = Type("number")
REGEX = Type("regex")
RUBRIC = Type("rubric")
TEXT = Type("text")

QUANTITY_KINDS = ("number", "money", "duration")
NAMED_TYPES = {
    "text": TEXT,
    "number": NUMBER,
    "integer": Type("number", "integer"),
    "bool": BOOL,
    "date": DATE,
    "duration": DURATION,
    "money": MONEY,
    "url": Type("text", "url"),
    "any": ANY,
}


def list_of(item: Type) -> Type:
    return Type("list", item=item)


def table_of(name: str | None) -> Type:
    """Of which no column is declared."""
    return Type("table", item=Type("record", "row", is_open=True, is_data=True, table=name))


def choice_of(options: Sequence[str]) -> Type:
    return Type("text", options=options)


def fits(actual: Type, expected: Type) -> bool:
    """Whether a value of one type may stand where the other is expected."""
    if actual.is_dynamic or expected.is_dynamic:
        return True
    if actual.is_list and expected.kind == "list":
        return fits(actual.item_type, expected.item_type)
    if actual.kind == expected.kind == "record":
        return actual.name == expected.name or actual.is_data or expected.is_data
    return actual.kind == expected.kind


def comparable(left: Type, right: Type) -> bool:
    """Whether `==` between these types could be true. Dates are written as text, and cells are text."""
    kinds = {left.kind, right.kind}
    if left.is_list and right.is_list:
        return comparable(left.item_type, right.item_type)
    return fits(left, right) or "null" in kinds or kinds == {"date", "text"}
