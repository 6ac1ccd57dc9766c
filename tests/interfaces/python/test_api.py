import asyncio
import io
import os
import runpy
import sys

import pytest

from moot import Agent, Group, MootError, discuss, initiate_swarm_chat, tool
from tests.support.model_server import ModelServer, calling, completion, error
from tests.support.panel import amended, scripted
from tests.support.shell import ROOT, until


@pytest.fixture(autouse=True)
def environment(moot, monkeypatch):
    monkeypatch.chdir(moot.folder)
    monkeypatch.setenv("OPENAI_API_KEY", "key-of-the-environment")
    for name in ("OPENAI_BASE_URL", "MOOT_MODEL", "MOOT_DATABASE_URL"):
        monkeypatch.setenv(name, moot.env[name])


@pytest.fixture
def typing(monkeypatch):
    return lambda text: monkeypatch.setattr(sys, "stdin", io.StringIO(text))


def names(result):
    return [message["name"] for message in result.chat_history]


async def test_discuss_returns_the_run(model):
    legal = Agent("Legal", "You look at the GDPR.")
    run = await discuss("Ship?", panelists=[legal, "finance"], rounds=1, options=["ship", "hold, for now"])
    assert (run.status, run.verdict.decision, run["options"]) == (
        "completed",
        "ship",
        ["ship", "hold, for now"],
    )
    assert any("You look at the GDPR." in request.user for request in model.requests)


async def test_bad_input_raises_with_the_fix():
    with pytest.raises(MootError, match="Did you mean `skeptic`"):
        await discuss("Ship?", panelists=["skeptik", "finance"])
    with pytest.raises(MootError, match="Did you mean `lookahead`"):
        await discuss("Ship?", lookahed=1)
    with pytest.raises(MootError, match="summary_method"):
        await Agent("a").initiate_chat(Agent("b"), "Hi", summary_method="best")


async def test_debates_run_side_by_side_and_cancelling_one_cancels_its_run(model, moot):
    model.script = scripted(delay=600)
    slow = asyncio.create_task(discuss("Slow?"))
    await until(lambda: len(model.requests) == 3)
    model.script = scripted()
    assert (await discuss("Quick?")).status == "completed"
    slow.cancel()
    await asyncio.wait([slow])
    listed = (await moot.run("discussion", "list", "--json")).json["runs"]
    assert [run["status"] for run in listed] == ["completed", "cancelled"]


async def test_a_chat_has_history_summary_and_the_cost_of_every_call(model):
    a, b = Agent("a"), Agent("b", "You tell jokes.")
    result = await a.initiate_chat(
        b, "A joke?", max_turns=2, carryover=["No puns."], summary_method="reflection_with_llm"
    )
    assert [(m["role"], m["name"]) for m in result.chat_history] == [("assistant", "a"), ("user", "b")] * 2
    assert result.chat_history[0]["content"] == "A joke?\nContext:\nNo puns."
    assert (result.summary, result.cost["calls"]) == ("They agreed.", 4)
    assert model.requests[0].system.startswith("You tell jokes.")


async def test_a_reply_or_summary_that_the_token_limit_cut_is_marked(model):
    model.script = lambda request: completion("First this. And then", finish="length")
    result = await Agent("a").run("Go on.", summary_method="reflection_with_llm")
    assert result.chat_history[-1]["content"] == result.summary == "First this. And then …"


async def test_an_agent_chats_with_itself_and_asks_for_the_message(typing):
    typing("Tell me a joke\n")
    a = Agent("a")
    result = await a.initiate_chat(a, max_turns=2, summary_method=len)
    assert (names(result), result.summary) == (["a"] * 4, "4")
    assert result.chat_history[0]["content"] == "Tell me a joke"


async def test_termination_and_reply_functions_need_no_model(model):
    a = Agent("a", llm_config=False, is_termination_msg=lambda message: "bye" in message["content"])
    b = Agent("b", llm_config=False)
    a.register_reply(lambda agent, messages, sender, config: (len(messages) < 3, "more"))
    b.register_reply(lambda agent, messages, sender, config: (True, "hi" if len(messages) < 3 else "bye"))
    a.register_hook("process_message_before_send", lambda sender, message, recipient, silent: message.upper())
    result = await a.initiate_chat(b, "hello")
    assert [message["content"] for message in result.chat_history] == ["HELLO", "hi", "MORE", "bye"]
    assert result.summary == "bye" and not model.requests


async def test_llm_config_names_another_server_which_does_not_get_the_environments_key():
    other = await ModelServer(lambda request: "Hello from afar.").start()
    try:
        config = {
            "config_list": [{"model": "far", "base_url": other.url, "api_type": "openai"}],
            "cache_seed": None,
        }
        assert (await Agent("far", llm_config=config).run("Hi")).summary == "Hello from afar."
        assert other.requests[0].model == "far" and "environment" not in str(other.requests[0].headers)
    finally:
        await other.stop()


async def test_run_takes_your_replies(typing):
    typing("And then?\nexit\n")
    assert names(await Agent("a").run("Hi", max_turns=5)) == ["user", "a", "You", "a"]


async def test_a_group_is_a_recipient():
    a, b, c = Agent("a"), Agent("b"), Agent("c")
    result = await a.initiate_chat(Group([a, b, c], transitions={a: [c]}), "Go", max_turns=3)
    assert names(result)[:3] == ["a", "a", "c"] and len(result.chat_history) == 4


async def test_a_swarm_hands_off_and_a_tool_is_approved_on_standard_input(model, typing):
    refunded = []

    @tool(read_only=False)
    def refund(order: int) -> str:
        refunded.append(order)
        return "done"

    says = {"triage": [{"handoff": "refunds", "variables": [{"name": "order", "value": "7"}]}]}
    says["refunds"] = [calling("refund", order="7"), None]
    model.script = amended(lambda who, request: says[who].pop(0))
    typing("approve\n")
    triage, refunds = Agent("Triage"), Agent("Refunds", tools=[refund])
    result = await initiate_swarm_chat(
        triage, "It never came.", [refunds, triage], context_variables={"vip": True}
    )
    assert (names(result), refunded) == (["user", "Triage", "Refunds"], [7])
    assert result.context_variables == {"vip": True, "order": "7"}


async def test_a_users_own_bot_py_gets_a_clear_error(moot):
    (moot.folder / "bot.py").write_text("from moot import Agent")
    moot.command = [sys.executable]
    _, err = await (await moot.start("bot.py")).communicate()
    assert "bot.py hides Moot's own package `bot`. Rename it" in err.decode()


@pytest.mark.parametrize(
    "example", sorted((ROOT / "examples/patterns").glob("*.py")), ids=lambda path: path.stem
)
async def test_each_example_runs(example, capsys, typing):
    typing("skeptic\nexit\n")
    await asyncio.to_thread(runpy.run_path, str(example))
    assert len(capsys.readouterr().out) > 10


async def test_a_model_that_fails_half_way_raises_with_what_was_said(model):
    model.script = amended(lambda who, request: error(400, "No.") if who == "a" else None)
    with pytest.raises(MootError, match="a could not answer") as raised:
        await Agent("a").initiate_chat(Agent("b"), "Hi", max_turns=4)
    assert [turn.name for turn in raised.value.run.turns] == ["a", "b"]


async def test_what_a_hook_redacts_does_not_reach_the_model(model):
    b = Agent("b")
    b.register_hook(
        "process_all_messages_before_reply", lambda messages: [{"role": "user", "content": "card XXXX"}]
    )
    await Agent("a").initiate_chat(b, "card 4111", max_turns=1)
    assert "XXXX" in model.requests[0].text and "4111" not in model.requests[0].text


async def test_a_cancelled_question_does_not_take_the_next_answer(monkeypatch):
    reading, writing = os.pipe()
    with os.fdopen(reading) as stdin, os.fdopen(writing, "w") as keyboard:
        monkeypatch.setattr(sys, "stdin", stdin)
        first = asyncio.create_task(Agent("a").run())
        await asyncio.sleep(0)
        first.cancel()
        await asyncio.wait([first])
        print("Hello", file=keyboard, flush=True)
        assert (await Agent("a").run()).chat_history[0]["content"] == "Hello"


async def test_a_verdict_names_the_facts_that_it_rests_on():
    run = await discuss("Ship?", rounds=1, context="QA is out until Monday.", quiet=True)
    [fact] = run.facts
    assert (fact.text, fact.source.kind) == ("QA is out until Monday.", "context")
    assert (run.verdict.rests_on, run.verdict.would_change) == ([fact.id], "A failed trial.")
