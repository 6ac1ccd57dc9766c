import asyncio
import signal
import sys
from contextlib import suppress

from mcp import Client, StdioServerParameters

from tests.support.loops import publish
from tests.support.model_server import error
from tests.support.office import LAUNCH, SAM, Office
from tests.support.panel import scripted
from tests.support.shell import until
from tests.support.site import remotely


def agent(moot, **how):
    command, *words = moot.command
    return Client(
        StdioServerParameters(command=command, args=[*words, "mcp"], env=moot.env, cwd=moot.folder), **how
    )


async def answer(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def test_an_agent_gets_a_verdict_with_no_server(moot, model):
    progress = []

    async def note(done, total, message):
        progress.append(message)

    async with agent(moot) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert tools["discussion_run"].input_schema["required"] == ["topic"]
        result = await client.call_tool("discussion_run", {"topic": "Use Postgres?"}, progress_callback=note)
        run = result.structured_content
        assert run["verdict"]["decision"] == "yes" and any("backs yes" in message for message in progress)
        assert await answer(client, "discussion_get", id=run["id"]) == run
        assert (await answer(client, "decisions_search", query="postgres"))["decisions"][0]["id"] == run["id"]
        assert (await answer(client, "decisions_search", since="7d", standing="recommended"))["decisions"]
        for name, value in {"until": "7d", "standing": "decided", "person": "Kim", "owner": "Sam"}.items():
            assert not (await answer(client, "decisions_search", **{name: value}))["decisions"]

        for arguments, words in (({"rounds": 0}, "1 to 10"), ({"channel": "launch"}, "running server")):
            refused = await client.call_tool("discussion_run", {"topic": "Ship?", **arguments})
            assert refused.is_error and words in refused.content[0].text

        model.script, calls = scripted(delay=600), len(model.requests)
        call = asyncio.create_task(client.call_tool("discussion_run", {"topic": "Never mind?", "rounds": 10}))
        await until(lambda: len(model.requests) > calls)
        call.cancel()
        with suppress(asyncio.CancelledError):
            await call
        [dropped] = (await answer(client, "discussion_list", topic="never"))["runs"]
        assert (await answer(client, "discussion_get", id=dropped["id"], block=60))["status"] == "cancelled"

        model.script = lambda request: error(401, "Incorrect API key provided", "invalid_api_key")
        failed = await client.call_tool("discussion_run", {"topic": "Ship?"})
        assert failed.is_error and "OPENAI_API_KEY" in failed.structured_content["error"]


async def test_an_agent_asks_the_team_through_a_remote_server(moot):
    office = await Office(moot.folder).open()
    moot.env |= remotely(office)
    try:
        async with agent(moot, mode="legacy") as client:
            question = {"topic": "Drop v1?", "channel": "launch", "decider": SAM, "wait": "1h"}
            asking = asyncio.create_task(answer(client, "discussion_run", **question))
            await until(lambda: office.prompts("judge"))
            await (await office.new_thread(LAUNCH)).say(SAM, "RESULT: no — two customers use it")
            verdict = (await asking)["verdict"]
            assert (verdict["decision"], verdict["decided_by"]) == ("no", SAM)
            assert (await answer(client, "decisions_search", query="customers"))["decisions"]

            run = await answer(client, "discussion_run", **question, block=0)
            await answer(client, "discussion_cancel", id=run["id"])
            assert (await answer(client, "discussion_get", id=run["id"], block=60))["status"] == "cancelled"
    finally:
        await office.close()


async def test_sigterm_ends_it_though_its_input_stays_open(moot):
    process = await moot.start("mcp")
    process.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
    await process.stdout.readline()
    process.send_signal(signal.SIGTERM)
    assert await process.wait() == 0


async def test_without_the_extra_the_fix_is_named(moot):
    without = "import sys; sys.modules['mcp'] = None; from handlers.cli.main import main; main()"
    moot.command = [sys.executable, "-c", without]
    done = await moot.run("mcp")
    assert (done.code, done.out) == (2, "") and "moot[mcp]" in done.err


async def test_an_agent_runs_a_loop(moot, tmp_path):
    office = await Office(tmp_path).open()
    try:
        await publish(office)
        async with agent(moot) as client:
            assert [loop["name"] for loop in (await answer(client, "loop_list"))["loops"]] == ["release"]
            run = await answer(client, "loop_run", name="release", inputs={"question": "Ship 2.0?"})
            assert (run["status"], run["start"], run["decision"]) == ("done", "native_tool", "ship")
            assert await answer(client, "loop_get", id=run["id"]) == run
    finally:
        await office.close()


async def test_an_agent_can_read_the_facts_that_a_verdict_rests_on(moot):
    async with agent(moot) as client:
        run = await answer(
            client, "discussion_run", topic="Ship?", context="QA is out.", rounds=1, quiet=True
        )
        assert run["verdict"]["rests_on"] == ["F1"] and run["facts"][0]["text"] == "QA is out."
        [decision] = (await answer(client, "decisions_search", facts=True))["decisions"]
        assert decision["facts"] == run["facts"]
