"""Where an expression's texts come from. One text alone may not show that it is a secret."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from contractlang.model.checks import Node, Program, Rule
from contractlang.model.tuples import NamedTuple
from contractlang.patterns.secrets import MASK
from contractlang.patterns.secrets.files import is_credential_file
from contractlang.patterns.secrets.passwords import is_secret_field
from contractlang.verdict.expressions.nodes import reachable


class Provenance(NamedTuple):
    """Where a text comes from."""

    names: Sequence[str] = ()
    """Of the fields, parameters and `let`s that it may have been read from."""
    is_from_credentials: bool = False
    contract: str = ""
    """Its text. What the contract spells out, such as a table's name, is no secret."""

    def within(self, field: str) -> "Provenance":
        return self._replace(names=[field])

    def is_secret(self, text: Any) -> bool:
        names = (spelling for name in self.names for spelling in {name, name.removesuffix("s")})
        return self.is_from_credentials or any(is_secret_field(name, text) for name in names)

    def masked_quotes(self, reason: str) -> str:
        """Why a value is unknown. It may quote the text that could not be used."""

        def quoted(found: re.Match[str]) -> str:
            text = found[0][1:-1]
            return MASK if text not in self.contract and self.is_secret(text) else found[0]

        return re.sub(r'`[^`]*`|"(?:\\.|[^"\\])*"', quoted, reason)


def provenance_of(program: Program, root: Node | Rule) -> Provenance:
    """A password that is taken out of its row is known only by the name of the field that was read."""
    nodes = list(reachable(program, root))
    names = [node.value for node in nodes if node.op in ("member", "param", "let", "source")]
    names += [node.args[1].value for node in nodes if node.op == "index"]
    is_from_credentials = any(map(is_credential_file, _paths_read(program, nodes)))
    return Provenance(
        [name for name in names if isinstance(name, str)], is_from_credentials, "\n".join(program.files.values())
    )


def _paths_read(program: Program, nodes: list[Node]) -> Iterator[str]:
    paths = [program.sources[node.value].path for node in nodes if node.op == "source"]
    paths += [node.args[0] for node in nodes if (node.op, node.value) == ("call", "files")]
    return (node.value for node in reachable(program, tuple(paths)) if node.op == "const" and type(node.value) is str)
