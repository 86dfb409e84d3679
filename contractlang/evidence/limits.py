"""How much the readers take. Each limit is well above real use, and is listed in `docs/reference/files.md`."""

import gc

from contractlang.model.errors import ContractError

MIB = 1024 * 1024

TEXT_BYTES = 128 * MIB
"""For whatever is read whole: texts, JSON, JSON Lines and test reports."""
YAML_BYTES = 8 * MIB
"""For YAML and TOML, whose parsers are slow."""
NESTING = 100
YAML_ALIAS_VALUES = 1_000_000
XML_ELEMENTS = 1_000_000
CSV_BYTES = 1024 * MIB
LINE_CHARACTERS = 16 * MIB
TABLE_ROWS = 5_000_000
TABLE_COLUMNS = 100_000
TABLE_CELLS = 50_000_000
WORKBOOK_BYTES = 256 * MIB
"""Once unpacked."""
SQLITE_VALUE_BYTES = 128 * MIB
QUERY_RESULT_BYTES = 512 * MIB
QUERY_STEPS = 100_000_000
QUERY_STEPS_PER_BYTE = 20
QUERY_SECONDS = 120
FAULTS = 20
"""The most that are listed for one piece of evidence."""


def exceeded(name: str, limit: str) -> ContractError:
    return ContractError(f"{name}: passes the limit of {limit}", help="use a smaller or simpler file as evidence")


def check_size(name: str, size: int, limit: int, what: str) -> None:
    if size > limit:
        raise exceeded(name, f"{limit // MIB:,} MiB on the size of {what}")


def too_deep(name: str) -> ContractError:
    return exceeded(name, f"{NESTING} levels of nesting")


def out_of_memory(name: str) -> ContractError:
    """Best called after the `MemoryError` has been let go, since it holds on to all that was read."""
    gc.collect()
    return ContractError(f"{name}: is too large for the memory limit", help="use a smaller file as evidence")
