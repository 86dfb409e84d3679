"""Libraries that the core install leaves out."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from contractlang.model.errors import ContractError


def import_extra(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise _missing((error.name or module).partition(".")[0], extra) from None


def require_extra(package: str, extra: str) -> None:
    """Fails before any work is done, without the cost of an import."""
    if find_spec(package) is None:
        raise _missing(package, extra)


def _missing(package: str, extra: str) -> ContractError:
    advice = f"install `contractlang[{extra}]`: in its checkout, `pip install '.[{extra}]'`"
    return ContractError(f"this needs the package `{package}`, which is not installed", help=advice)
