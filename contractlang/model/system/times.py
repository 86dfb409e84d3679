"""`datetime` for the modules that the guard loads. Python 3.11 builds its classes twice, once only to drop them."""

from typing import TYPE_CHECKING

__all__ = ["UTC", "datetime", "timedelta"]

if TYPE_CHECKING:
    from datetime import UTC, datetime, timedelta
else:
    from _datetime import UTC, datetime, timedelta
