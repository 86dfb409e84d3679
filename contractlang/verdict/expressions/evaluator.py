"""The one evaluator. A `Node` becomes a closure once, and what uses no variable is computed once.

Most of the guard's decisions need only written-out patterns, so the rest is imported when it is first used.
"""

from collections.abc import Callable, Collection
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any

from contractlang.model.checks import Node, Program
from contractlang.model.tool_rows import Declaration
from contractlang.model.values import Truth, Unknown
from contractlang.verdict.expressions.closures import AFTER, Closure, Env, Mode, once
from contractlang.verdict.values.conversions import to_truth
from contractlang.verdict.views.run_view import RunView

if TYPE_CHECKING:
    from contractlang.model.protocols import Evidence, Judge
    from contractlang.verdict.expressions.state_view import StateView

_ALWAYS_TRUTHS = frozenset({"and", "or", "not", "implies", "in", "like", "matches", "every", "some", "no"})
_ALWAYS_TRUTHS |= {"==", "!=", "<", "<=", ">", ">="}


class Evaluator:
    """Evaluates one program on one run. `given` holds the values of the parameters that the run gives.

    `consents` finds the replies that opened a checkpoint, which takes a rule. A run without events has none.
    """

    def __init__(
        self,
        program: Program,
        evidence: "Evidence",
        given: dict[str, Any],
        judge: "Judge | None" = None,
        consents: Callable[["Evaluator"], Collection[int]] = lambda _: (),
    ) -> None:
        self.program: Program = program
        self.evidence = evidence
        self.given = given
        self.run = RunView(program, evidence, partial(consents, self))
        self.lets: dict[tuple[str, str], Any] = {}
        """The values that have been asked for, by key and side."""
        self._judge = judge
        self._consents = consents
        self._outer: Evaluator | None = None
        self._inner: dict[tuple[Declaration, ...], Evaluator] = {}
        self._closures: dict[tuple[int, Mode], tuple[Node, Closure]] = {}

    @cached_property
    def state(self) -> "StateView":
        from contractlang.verdict.expressions.state_view import StateView

        return self._outer.state if self._outer else StateView(self, self._judge)

    def under(self, tools: tuple[Declaration, ...]) -> "Evaluator":
        """For the rules of a policy that has declarations of its own. They see the same state."""
        if tools == self.program.tools:
            return self
        if tools not in self._inner:
            program = self.program._replace(tools=tools)
            self._inner[tools] = Evaluator(program, self.evidence, self.given, self._judge, self._consents)
            self._inner[tools]._outer = self
        return self._inner[tools]

    def of_part(self, program: Program, evidence: "Evidence") -> "Evaluator":
        return Evaluator(program, evidence, self.given, self._judge, self._consents)

    def value(self, node: Node, mode: Mode = AFTER, env: Env | None = None) -> Any:
        return node.value if node.op == "const" else self.closure(node, mode)(env or {})

    def truth(self, node: Node, mode: Mode = AFTER, env: Env | None = None) -> Truth:
        return to_truth(self.value(node, mode, env))

    def patterns(self, nodes: tuple[Node, ...]) -> tuple[str, ...] | Unknown:
        found: tuple[str, ...] = ()
        for node in nodes:
            if isinstance(texts := self._texts(node), Unknown):
                return texts
            found += texts
        return found

    def closure(self, node: Node, mode: Mode = AFTER) -> Closure:
        from contractlang.verdict.expressions.nodes import free_variables, has_outer_every

        if mode.needs_a_match and not has_outer_every(self.program, node):
            mode = mode.within_a_loop()  # The same value either way, so share it.
        if (known := self._closures.get((id(node), mode))) is None:
            built = _builders()[node.op](self, node, mode)
            is_worth_keeping = node.op not in ("const", "regex") and not free_variables(node)
            # Holding the node keeps its id from being used again.
            known = self._closures[id(node), mode] = node, once(built) if is_worth_keeping else built
        return known[1]

    def condition(self, node: Node, mode: Mode = AFTER) -> Callable[[Env], Truth]:
        closure = self.closure(node, mode)
        return closure if node.op in _ALWAYS_TRUTHS else lambda env: to_truth(closure(env))

    def _texts(self, node: Node) -> tuple[str, ...] | Unknown:
        written = self.program.lets[node.value] if node.op == "let" else node
        items = written.args if written.op == "list" else (written,)
        if all(item.op == "const" and isinstance(item.value, str) for item in items):
            return tuple(item.value for item in items)
        from contractlang.verdict.expressions.functions import texts_of

        return texts_of(self.value(node))


@cache
def _builders() -> dict[str, Callable[[Evaluator, Node, Mode], Closure]]:
    from contractlang.verdict.expressions import loops, operators

    return operators.BUILDERS | loops.BUILDERS
