import asyncio

from handlers.playground.text import visible
from tests.support.loops import CHECK, ROUTE, SHIP, SIGN, Receiver, ask, definition, hook
from tests.support.office import ALEX, GENERAL
from tests.support.panel import scripted, speaker
from tests.support.shell import until


async def test_a_loop_goes_on_after_kill_9_in_each_kind_of_step(moot, slack, model):
    panel, hung, receiver = scripted(), set(), await Receiver().start()

    async def script(request):
        """Each speaker's first call hangs."""
        if (name := speaker(request)) not in hung:
            hung.add(name)
            await asyncio.sleep(600)
        return await panel(request)

    async def shown(words):
        def found():
            thread = [m for root in slack.messages(GENERAL)[:1] for m in slack.thread(GENERAL, root["ts"])]
            return [message["ts"] for message in thread if words in visible(message)]

        return (await slack.until(found, 90))[-1]

    async def killed(server):
        server.kill()
        await server.wait()
        await slack.disconnect()
        server = await moot.start("serve", HOOK_SECRET="open sesame")
        await slack.connected()
        return server

    model.script, receiver.statuses = script, [None]
    moot.use_slack(slack)
    (moot.folder / "loop.yaml").write_text(
        definition(ask(False), CHECK, ROUTE, SIGN, SHIP, hook(receiver.url))
    )
    await moot.run("loop", "create", "--file", "loop.yaml")
    server = await moot.start("serve", HOOK_SECRET="open sesame")
    try:
        await slack.connected()
        await slack.command(ALEX, GENERAL, "/moot loop run release channel=general")
        root = await shown("Ship the release?")
        server = await killed(server)
        await slack.say(ALEX, GENERAL, "RESULT: ship", root)
        await until(lambda: "gate" in hung)
        server = await killed(server)
        approval = await shown("Go ahead?")
        server = await killed(server)
        await slack.click(ALEX, GENERAL, approval, "Approve")
        await until(lambda: "architect" in hung)
        server = await killed(server)
        await until(lambda: receiver.requests)
        await killed(server)
        await slack.click(ALEX, GENERAL, await shown("may or may not have arrived"), "It arrived")
        await shown("ended: done")
    finally:
        await receiver.stop()
    assert len(receiver.requests) == 1
    assert [speaker(request) for request in model.requests] == ["gate", "gate", "architect", "architect"]
