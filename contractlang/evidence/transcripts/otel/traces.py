"""OpenTelemetry traces, in the GenAI conventions or in OpenInference's."""

from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any

from contractlang.evidence.transcripts.builder import Builder
from contractlang.evidence.transcripts.decoding import object_in, text_of, time_at
from contractlang.evidence.transcripts.exchanges import Exchanges, Request, Result, Turn
from contractlang.evidence.transcripts.options import Options
from contractlang.evidence.transcripts.otel import span_messages
from contractlang.evidence.transcripts.otel.span_roles import Agents, Spent, role_of, spending
from contractlang.evidence.transcripts.otel.spans import Span, read_spans
from contractlang.evidence.transcripts.source import Source, not_recognised
from contractlang.model.events import MAIN_AGENT, Call, Transcript

_NAME = ("gen_ai.tool.name", "tool.name", "ai.toolCall.name", "traceloop.entity.name")
_ID = ("gen_ai.tool.call.id", "tool.id", "tool_call.id", "ai.toolCall.id")
_ARGUMENTS = (
    *("gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "gen_ai.tool.args", "gen_ai.tool.arguments"),
    *("gen_ai.tool.input", "tool_arguments", "ai.toolCall.args", "input.value", "traceloop.entity.input"),
)
_OUTPUT = (
    *("gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "gen_ai.output", "gen_ai.tool.output"),
    *("tool_response", "ai.toolCall.result", "output.value", "traceloop.entity.output"),
)


def read(source: Source, options: Options) -> Transcript:
    roles = {span: role_of(span) for span in read_spans(source)}
    if not any(roles.values()):
        raise not_recognised(source, "it is a trace without spans of a model, a tool or an agent")
    trace = _Trace(Builder(options), roles)
    trace.add_events()
    is_openinference = any(span.get("openinference.span.kind") for span in roles)
    records = {"calls", "usage"} | ({"messages"} if trace.has_prompts and trace.exchanges.knows_the_person else set())
    # Without spans of agents, it cannot tell one agent's work from another's.
    shape = "" if "agent" in roles.values() else "-flat"
    return trace.builder.finish(("openinference" if is_openinference else "otel-genai") + shape, records)


class _Trace:
    def __init__(self, builder: Builder, roles: dict[Span, str | None]) -> None:
        self.builder, self.exchanges = builder, Exchanges(builder, {"final_answer": "plan"})
        self.has_prompts = False
        self._roles, self._agents = roles, Agents(roles, _request_of)
        self._launches: set[Call] = set()
        self._replies = {span: self._read(span_messages.replies_of, span) for span in self._spans("model", "agent")}
        # Several layers may each wrap one model call in a span. The innermost that holds the reply is read.
        answered = [span for span in self._spans("model") if self._replies[span]]
        self._wrappers = {outer for span in answered for outer in self._wrappers_of(span)}
        self._told_by_models = {self._agents.owner(span) for span in answered} | self._wrappers

    def _spans(self, *roles: str) -> list[Span]:
        return [span for span, role in self._roles.items() if role in roles]

    def _wrappers_of(self, span: Span) -> list[Span]:
        above = list(span.ancestors())
        return above[: next((n for n, outer in enumerate(above) if self._roles[outer] == "tool"), len(above))]

    def _read(self, reader: Callable[[Span], list[Turn]], span: Span) -> list[Turn]:
        try:
            return reader(span)
        except span_messages.UnreadableError:
            self.exchanges.knows_the_person = False
            if reader is span_messages.replies_of and not self._spans("tool"):
                self.builder.gap("one of its replies cannot be read")
            return []

    def add_events(self) -> None:
        steps: list[tuple[Decimal | None, Span, Callable[[Span], None]]] = []
        for span, role in self._roles.items():
            if role == "tool":
                steps.append((span.start, span, self._tool))
            elif role == "model" and span not in self._wrappers:
                steps.append((span.start, span, self._model))
            elif role == "agent" and span not in self._told_by_models:
                steps += [(span.start, span, self._agent_begins), (span.end or span.start, span, self._agent_ends)]
            elif role is None and not span.get(*_NAME) and "tool" not in map(self._roles.get, span.ancestors()):
                self.builder.unclaimed({key[key.find("tool") :].replace(".", "_"): True for key in span.attributes})
        is_partial = False
        places: dict[Span | None, int] = {span: place for place, span in enumerate(self._roles)}
        spent = list(spending(list(self._roles)))
        tells_cost = any(own.cost for _, _, own in spent)
        for span, total, own in spent:
            if own.tokens or own.cost:
                steps.append((span.end or span.start, span, partial(self._usage, own, tells_cost)))
            is_partial |= self._roles[span] == "model" and not (total.tokens or span.failed or self._is_counted(span))
        for time, span, add in sorted(steps, key=lambda step: step[0] or 0):
            self.builder.agent = self._agents.name_for(span)
            self.builder.agent_id = f"span-{places.get(self._agents.owner(span))}"
            self.builder.at(time_at(time))
            add(span)
        if is_partial:
            self.builder.unknown_usage()
        self._note_gaps()

    def _is_counted(self, span: Span) -> bool:
        return any(
            key.startswith(("gen_ai.usage.", "llm.token_count.")) for up in span.ancestors() for key in up.attributes
        )

    def _usage(self, spent: Spent, tells_cost: bool, span: Span) -> None:
        fresh = max(0, spent.tokens - spent.cached)
        if tells_cost:
            self.builder.usage(fresh if spent.tokens else None, spent.cost or None)
        else:
            counts = {"input": max(0, fresh - spent.output), "output": spent.output, "cache_read": spent.cached}
            self.builder.spend(counts, span.get("gen_ai.response.model", "gen_ai.request.model", "llm.model_name"))

    def _model(self, span: Span) -> None:
        above = [role for outer in span.ancestors() if (role := self._roles[outer]) in ("tool", "agent")]
        speaks = above[:1] != ["tool"]
        history = self._read(span_messages.given_to, span)
        self.exchanges.history(history, speaks=speaks)
        self._note_prompt(history if speaks else [])
        self.builder.at(time_at(span.end or span.start))
        for turn in self._replies[span]:
            self.exchanges.reply(turn, speaks=speaks)

    def _agent_begins(self, span: Span) -> None:
        history, prompt = self._read(span_messages.given_to, span), span.get("input.value")
        if not history and isinstance(prompt, str) and not prompt.lstrip().startswith(("[", "{")):
            history = [Turn("user", prompt)]
        self.exchanges.history(history)
        self._note_prompt(history)

    def _agent_ends(self, span: Span) -> None:
        """Its calls have run by now, so they are history."""
        self.exchanges.history(self._replies[span], speaks=False)
        texts = [turn.text for turn in self._replies[span] if turn.role == "assistant" and turn.text]
        output = text_of(span.get("output.value"))
        # Graph frameworks also label a routing step as an agent, and its output is the graph's state.
        is_state = self._told_by_models and object_in(output) is not None
        for text in texts or ([] if is_state else [output]):
            self.exchanges.reply(Turn("assistant", text))

    def _note_prompt(self, history: list[Turn]) -> None:
        self.has_prompts |= self.builder.agent == MAIN_AGENT and any(t.role == "user" and t.text for t in history)

    def _tool(self, span: Span) -> None:
        request = _request_of(span)
        outer = span.parent
        if outer and self._roles[outer] == "tool" and _is_the_same(_request_of(outer), request):
            return
        call = self.exchanges.run(request)
        if span in self._agents.launches:
            self._launches.add(call)
        output = span.get(*_OUTPUT)
        if output is None:
            output = next((facts.get("message") for name, facts in span.events if name == "gen_ai.choice"), None)
        facts = object_in(output) or {}
        failed = span.failed or facts.get("isError") is True or facts.get("is_error") is True
        if span.end is not None or output is not None or failed:
            self.exchanges.answer(call, Result(None, None, None if output is None else text_of(output), failed or None))

    def _note_gaps(self) -> None:
        builder = self.builder
        builder.note_unlogged_subagents(self._launches)
        models = [span for span in self._spans("model") if span not in self._wrappers and not span.failed]
        silent = [span for span in models if not self._replies[span] and not self._wrappers & set(span.ancestors())]
        if not self._spans("tool") and (not any(self._replies.values()) or (silent and len(silent) < len(models))):
            builder.gap("it has no tool spans, and leaves out replies that may have asked for tools")
        main = [span for span, role in self._roles.items() if role and self._agents.name_for(span) == MAIN_AGENT]
        talks = {span.trace: talk for span in main[::-1] if (talk := span.get("gen_ai.conversation.id", "session.id"))}
        if len(set(talks.values())) > 1:
            builder.gap("it mixes several conversations")


def _request_of(span: Span) -> Request:
    args: Any = span.get(*_ARGUMENTS)
    if args is None:
        args = next((facts.get("content") for name, facts in span.events if name == "gen_ai.tool.message"), None)
    # Some instruments record the Python call around the arguments.
    if (outer := object_in(args)) and isinstance(outer.get("kwargs"), dict) and isinstance(outer.get("args"), list):
        given = outer["args"]
        args = outer["kwargs"] if not given else given[0] if len(given) == 1 and not outer["kwargs"] else None
    return Request(span.get(*_ID), span.get(*_NAME) or span.name.removeprefix("execute_tool").strip(), args)


def _is_the_same(outer: Request, inner: Request) -> bool:
    return bool(outer.tool == inner.tool and ((outer.id and outer.id == inner.id) or outer.args == inner.args))
