"""The brief of a contract, with the values of its parameters."""

from collections.abc import Mapping
from typing import Any

from contractlang.compiler.brief import write_brief
from contractlang.engine.contracts.params import bind_params
from contractlang.model.checks import Program
from contractlang.model.observations import Inherited
from contractlang.reports.safe_text import visible


def brief_of(program: Program, params: Mapping[str, Any], inherited: Inherited = ()) -> str:
    """A parameter without a value is only named."""
    settled = {key: param for key, param in program.params.items() if param.name in params or param.default}
    variables = bind_params(program._replace(params=settled), {}, params, program.path).variables
    values = {each.name: variables[f"PARAM_{each.name.upper()}"] for each in settled.values()}
    return visible(write_brief(program, values, [item for item, _ in inherited]))
