"""Libraries that the core install leaves out."""

from importlib import import_module
from typing import Any

from contractlang.model.errors import ContractError


def import_extra(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        missing = (error.name or module).partition(".")[0]
        advice = f"install the extra: `pip install 'contractlang[{extra}]'`"
        raise ContractError(f"this needs the package `{missing}`, which is not installed", help=advice) from None
