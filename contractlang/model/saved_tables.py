"""Tables in which the spelling of a cell is up to the program that saved them."""

from contractlang.model.values import Table, Unknown


class SheetTable(Table):
    """A table from a CSV file or a workbook."""

    __slots__ = ()


class RecordTable(Table):
    """A table of JSON or YAML records. Its rows can differ in class, and hold `true`, which Python takes for 1."""

    __slots__ = ()


class AmbiguousNumber(Unknown):
    """A cell such as `1.500`, in a file that does not show which decimal mark it uses."""

    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        super().__init__(
            f"`{text}` is an ambiguous number: in a file with semicolons, its point may set off thousands or decimals",
            "numbers without thousands separators, or commas between the cells",
        )
        self.text = text

    def __str__(self) -> str:
        return self.text

    def __eq__(self, other: object) -> bool:
        return isinstance(other, AmbiguousNumber) and other.text == self.text

    def __hash__(self) -> int:
        return hash(self.text)
