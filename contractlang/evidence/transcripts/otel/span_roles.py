"""What each span of a trace stands for, whose work it is, and what it spent."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from contractlang.evidence.transcripts.decoding import count_in, dollars, object_in
from contractlang.evidence.transcripts.exchanges import Request
from contractlang.evidence.transcripts.otel.spans import Span
from contractlang.model.events import MAIN_AGENT, type_launched

_ROLES = {
    **dict.fromkeys(("execute_tool", "tool"), "tool"),
    **dict.fromkeys(("invoke_agent", "agent"), "agent"),
    **dict.fromkeys(("chat", "text_completion", "generate_content", "call_llm", "llm", "completion"), "model"),
}
_MODEL_KEYS = (
    "gen_ai.prompt.",
    "gen_ai.completion.",
    "gen_ai.usage.",
    "gen_ai.output.messages",
    "llm.output_messages.",
)
_INPUT = ("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt")
_OUTPUT = ("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion")
_CACHED = (
    *("gen_ai.usage.cache_read.input_tokens", "gen_ai.usage.cache_read_input_tokens"),
    "llm.token_count.prompt_details.cache_read",
)


def role_of(span: Span) -> str | None:
    """Either "tool", "agent" or "model"."""
    if span.get("gen_ai.tool.name") == "(merged tools)":
        # Google's ADK sums up parallel calls that have spans of their own.
        return None
    if named := span.get("openinference.span.kind"):
        return _ROLES.get(str(named).lower())
    if role := _ROLES.get(str(span.get("gen_ai.operation.name", "traceloop.span.kind")).lower()):
        return role
    if span.get("gen_ai.tool.name", "ai.toolCall.name") or span.name.startswith("execute_tool"):
        return "tool"
    if span.get("agent_name"):
        return "agent"
    is_model = span.get("gen_ai.operation.name") != "embeddings" and any(
        k.startswith(_MODEL_KEYS) for k in span.attributes
    )
    return "model" if is_model else None


class Agents:
    """An agent is a subagent if a tool, or an agent that does work itself, started it. Others only wrap or follow."""

    def __init__(self, roles: dict[Span, str | None], request_of: Callable[[Span], Request]) -> None:
        self._roles, self._request_of = roles, request_of
        self._working = {self.owner(span) for span, role in roles.items() if role in ("tool", "model")}
        self._tools = [span for span, role in roles.items() if role == "tool"]
        self.launches: set[Span] = set()
        """The tool spans whose subagents are in the trace."""
        self._names = {span: self._name(span) for span, role in roles.items() if role == "agent"}

    def owner(self, span: Span) -> Span | None:
        return next((each for each in (span, *span.ancestors()) if self._roles[each] == "agent"), None)

    def name_for(self, span: Span) -> str:
        owner = self.owner(span)
        return self._names[owner] if owner else MAIN_AGENT

    def _name(self, agent: Span) -> str:
        above = list(agent.ancestors())
        launches = [span for span in above if self._roles[span] == "tool"][:1] or [
            tool for tool in self._tools if _lies_within(agent, tool) and agent not in tool.ancestors()
        ]
        self.launches.update(launches)
        if not launches and not any(span in self._working for span in above):
            return MAIN_AGENT
        name = str(agent.get("gen_ai.agent.name", "agent.name", "graph.node.id", "agent_name") or agent.name)
        # Some instruments name every subagent after the tool that starts them, whose arguments then tell the type.
        requests = (request for request in map(self._request_of, launches) if request.tool == name)
        if types := {type_launched(object_in(request.args)) or name for request in requests}:
            name = types.pop() if len(types) == 1 else ""
        return "subagent" if name in (MAIN_AGENT, "") else name


def _lies_within(inner: Span, outer: Span) -> bool:
    if inner.start is None or inner.end is None or outer.start is None or outer.end is None:
        return False
    return inner.trace == outer.trace and outer.start < inner.start and inner.end <= outer.end


class Spent(NamedTuple):
    tokens: int = 0
    cached: int = 0
    cost: Any = 0
    output: int = 0


def spending(spans: list[Span]) -> Iterator[tuple[Span, Spent, Spent]]:
    """Each span with its total, and with the part that no span inside it tells, since parents repeat their children."""
    totals: dict[Span, Spent] = {}
    for span in sorted(spans, key=lambda span: -sum(1 for _ in span.ancestors())):
        inside = Spent(*map(sum, zip(Spent(), *(totals[child] for child in span.children), strict=True)))
        total = totals[span] = Spent(*map(max, _own(span), inside))
        yield span, total, Spent(*(whole - part for whole, part in zip(total, inside, strict=True)))


def _own(span: Span) -> Spent:
    given, written, cached = (count_in({keys[0]: _number(span, *keys)}, keys[0]) for keys in (_INPUT, _OUTPUT, _CACHED))
    parts = [dollars(_number(span, f"gen_ai.usage.{side}_cost")) or 0 for side in ("input", "output")]
    cost = dollars(_number(span, "llm.cost.total", "gen_ai.usage.cost", "operation.cost")) or sum(parts)
    # The conventions count cache reads as input. A producer with more reads than input does not.
    return Spent(given + written, cached if cached <= given else 0, cost, written)


def _number(span: Span, *keys: str) -> Any:
    value = span.get(*keys)
    return Decimal(value) if isinstance(value, str) and value else value
