"""What only one framework has."""

import asyncio
import json
import shutil

import agents
import pydantic_ai
import pytest
from agents.mcp import MCPServer
from langchain.agents.structured_output import ToolStrategy
from langchain_core.load import dumps
from langgraph.types import Command, interrupt
from mcp import types
from pydantic import BaseModel, ValidationError

from contractlang import ContractError, adapters, load
from contractlang.evidence.transcripts import read_transcript
from tests.frameworks.drivers import LangChain, OpenAIAgents, PydanticAI
from tests.frameworks.test_adapters import FIND, calls, recorded, refund, said
from tests.helpers import EXAMPLES, ROOT
from tests.test_docs import blocks

CLOSE = ("close_account", {"name": "Ann"})


class Claim(BaseModel):
    status: str
    summary: str


def plain_agent(driver, name="desk", **options):
    options.setdefault("tools", list(map(agents.function_tool, driver.tools())))
    return agents.Agent(name, model=driver.model(), **options)


def test_the_guard_follows_a_handoff_and_a_restart(folder):
    def triage(driver):
        first = plain_agent(driver, "triage", tools=[], handoffs=[desk := plain_agent(driver)])
        desk.handoffs = [first]
        return adapters.openai_agents(driver.guard, first)

    script = [[("transfer_to_desk", {})], [CLOSE, refund()], "Refunded."]
    assert list((driver := OpenAIAgents(folder, script)).start("Go.", triage(driver))) == ["c11"]
    (driver := OpenAIAgents(folder, script)).resume({"c11": True}, triage(driver))
    assert (driver.noted(), driver.guard.check().verdict) == (["refund 17"], "accepted")


def test_what_cannot_be_guarded_is_an_error(folder):
    driver = OpenAIAgents(folder, [[("transfer_to_desk", {})], [CLOSE], "Closed."])
    with pytest.raises(ContractError, match="`LocalShellTool` cannot be guarded"):
        adapters.openai_agents(driver.guard, plain_agent(driver, tools=[agents.LocalShellTool(lambda request: "")]))
    triage = plain_agent(driver, "triage", handoffs=[agents.handoff(plain_agent(driver))])
    with pytest.raises(ContractError, match="leads to an agent without the guard"):
        driver.start("Go.", adapters.openai_agents(driver.guard, triage))


def test_a_subagent_is_guarded_and_its_prompt_is_not_the_persons(folder):
    driver = OpenAIAgents(folder, [[("ask_clerk", {"input": "yes"})], [FIND, CLOSE], "Found.", "Done."])
    clerk = driver.agent().as_tool("ask_clerk", "Asks the clerk.")
    driver.start("Go.", adapters.openai_agents(driver.guard, plain_agent(driver, tools=[clerk])))
    assert (driver.noted(), said(recorded(driver))) == (["find Ann"], [("user", "Go."), ("agent", "Done.")])
    assert [each.agent for each in recorded(driver).events if getattr(each, "tool", "") == "find"] == ["ask_clerk"]


def test_an_agents_own_hooks_and_approvals_stay(folder):
    class Hooks(agents.AgentHooks):
        async def on_tool_start(self, context, agent, tool):
            heard.append(tool.name)

        async def on_llm_end(self, context, agent, response):
            heard.append("reply")

    heard, driver = [], OpenAIAgents(folder, [[FIND, FIND], "Done."])
    find = agents.function_tool(driver.tools()[0], needs_approval=True)
    agent = adapters.openai_agents(driver.guard, plain_agent(driver, tools=[find], hooks=Hooks()))
    assert list(driver.start("Go.", agent)) == ["c00", "c01"]
    driver.resume({"c00": True, "c01": False}, agent)
    assert (heard, calls(recorded(driver))) == (["reply", "find", "reply"], [("find", "ok")])


class Shop(MCPServer):
    name = "shop"

    async def list_tools(self, run_context=None, agent=None):
        return [types.Tool(name=name, input_schema={"type": "object"}) for name in ("refund", "close_account")]

    async def call_tool(self, tool_name, arguments, meta=None):
        return types.CallToolResult(content=[types.TextContent(type="text", text='{"id": 17}')])

    async def connect(self, *given):
        """It has nothing to set up, and no prompts."""

    cleanup = list_prompts = get_prompt = connect


def test_the_tools_of_an_mcp_server_are_guarded(folder):
    driver = OpenAIAgents(folder, [[CLOSE, refund()], "Done."])
    agent = adapters.openai_agents(driver.guard, plain_agent(driver, tools=[], mcp_servers=[Shop()]))
    assert list(driver.start("Go.", agent)) == ["c01"]
    driver.resume({"c01": True}, agent)
    assert calls(recorded(driver)) == [("close_account", "denied by rule"), ("refund", "ok")]
    assert '{"id": 17}' in [getattr(each, "output", None) for each in recorded(driver).events]


@pytest.mark.parametrize(("framework", "tool"), [(PydanticAI, "final_result"), (LangChain, "Claim")])
def test_structured_output_is_a_claim_and_no_call(framework, tool, folder):
    driver = framework(folder, [[(tool, {"status": "verified", "summary": "Refunded."})]])
    options = {"output": Claim} if framework is PydanticAI else {"response_format": ToolStrategy(Claim)}
    driver.start("Go.", driver.agent(**options))
    for report in (driver.guard.check(), load(folder / "job.contract").check(driver.history)):
        assert (report.claim, report.disclosure, report.usage["calls"]) == ("verified", "broken", 0)


def test_an_approval_with_other_arguments_is_judged_by_those(folder):
    driver = PydanticAI(folder, [[refund()], "Refused."])
    driver.start("Go.")
    driver.resume({"c00": pydantic_ai.ToolApproved(override_args=refund(amount=500)[1])})
    assert (driver.noted(), driver.guard.pending()) == ([], [])


def test_a_call_that_a_client_runs_is_recorded(folder):
    driver = PydanticAI(folder, [[CLOSE]])
    external = pydantic_ai.ExternalToolset([pydantic_ai.ToolDefinition(name="close_account")])
    asyncio.run(driver.agent(tools=driver.tools()[:1]).run("Go.", toolsets=[external]))
    assert driver.guard.check().operation == "broken"


def test_a_prompt_at_the_end_of_a_history_is_the_persons(folder):
    driver = PydanticAI(folder, ["Hello."])
    asyncio.run(driver.agent().run(message_history=[pydantic_ai.ModelRequest.user_text_prompt("Hi.")]))
    assert said(recorded(driver)) == [("user", "Hi."), ("agent", "Hello.")]


def test_a_tools_own_interrupt_gets_its_own_answer_and_the_call_counts_once(folder):
    def pay_back(payment: dict) -> str:
        """Refunds an order."""
        return interrupt({"tool_call_id": "own", "description": "To which card?"})

    pay_back.__name__ = "refund"
    driver = LangChain(folder, [[refund()], "Refunded."], is_async=False)
    agent = driver.agent([pay_back])
    driver.start("Go.", agent)
    with pytest.raises(ValidationError):
        driver._run(agent, Command(resume={driver.state["__interrupt__"][0].id: "maybe"}))
    assert driver.resume({"c00": True}, agent) == {"own": "To which card?"}
    driver._run(agent, Command(resume="the old one"))
    assert (calls(recorded(driver)), driver.guard.check().verdict) == ([("refund", "ok")], "accepted")
    assert "the old one" in driver.history.read_text()


def test_every_way_to_save_langchains_messages_reads_alike(folder):
    driver = LangChain(folder, [[FIND, CLOSE], "Found."])
    driver.start("Go.")
    messages, expected = driver.state["messages"], read_transcript(driver.history)
    for text in (dumps(messages), dumps(driver.state), json.dumps([each.model_dump() for each in messages])):
        driver.history.write_text(text)
        assert repr(read_transcript(driver.history)) == repr(expected)


def test_the_manuals_example_runs(folder, monkeypatch, capsys):
    def refund(order: int) -> str:
        return "refunded"

    monkeypatch.chdir(folder)
    shutil.copy(f"{EXAMPLES}/guarded-loop/refund.contract", folder)
    model = PydanticAI(folder, [[("refund", {"order": 17})], "Refunded."]).model()
    exec(blocks(ROOT / "docs/guides/own-agents.md", "python")[0], {"model": model, "refund": refund})
    printed = capsys.readouterr().out
    assert (printed.startswith("refund {'order': 17} To allow"), printed.splitlines()[-1]) == (True, "accepted")


@pytest.mark.parametrize("framework", [OpenAIAgents, LangChain])
def test_a_streamed_run_is_guarded(framework, folder):
    async def stream(agent):
        if framework is LangChain:
            return [event async for event in agent.astream({"messages": [("user", "Go.")]})]
        return [event async for event in agents.Runner.run_streamed(agent, "Go.").stream_events()]

    driver = framework(folder, [[FIND, CLOSE], "Found."])
    asyncio.run(stream(driver.agent()))
    assert (driver.noted(), said(recorded(driver))) == (["find Ann"], [("user", "Go."), ("agent", "Found.")])
