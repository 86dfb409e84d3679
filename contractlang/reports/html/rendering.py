"""The Jinja environment of every page. Whatever a template prints is masked, made visible and escaped."""

import re
from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from contractlang.patterns.secrets import mask_secrets
from contractlang.reports.safe_text import visible

_QUOTED = re.compile(r"(?<![^\s(])`([^`]+)`(?![^\s).,:;?])")


def render_page(template: str, package: str = __package__ or "", /, **values: Any) -> str:
    """Fills a template that lies in `package`. It can extend `base.html`, which brings `base.css`."""
    return _environment(package).get_template(template).render(values)


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package, "."), PackageLoader(__package__ or "", ".")]),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_as_text,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["code_spans"] = _code_spans
    environment.filters["thousands"] = "{:,}".format
    return environment


def _as_text(value: Any) -> Any:
    return value if isinstance(value, Markup) else visible(mask_secrets(str(value)))


def _code_spans(message: str) -> Markup:
    """Sets what a message quotes in backticks as code, unless the quoted text has backticks of its own."""
    text = visible(mask_secrets(message))
    parts = _QUOTED.split(text)
    if any("`" in part for part in parts):
        return Markup.escape(text)
    return Markup().join(Markup("<code>{}</code>").format(part) if at % 2 else part for at, part in enumerate(parts))
