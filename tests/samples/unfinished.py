"""The runs of a sample that are under way. Each can still come to a result."""

from storage import runs
from tests.samples.stage import HOOK_URL
from tests.support.loops import CHECK, SHIP, SIGN, ask, hook
from tests.support.model_server import calling
from tests.support.office import ALEX, GENERAL, KIM, SAM
from tests.support.site import Api


async def standup(stage, director):
    before = {message["ts"] for message in stage.slack.messages(GENERAL)}
    stage.clock.advance(await stage.next_standup() - stage.clock.now())
    thread = await stage.new_thread(before=before)
    await thread.say(ALEX, "Staging is back.")


async def waiting_for_people(stage, director):
    thread = await director.debate("Move the offsite?", "--wait 30m")
    await thread.click(SAM, "Vote: No")
    thread = await director.debate("Renew the lease?", "--decider @Sam --wait 1h")
    await thread.shows("Advice")
    director.later(thread, "click", "Accept", SAM)
    await director.debate("Keep the office?", "--ask @team --anonymous --wait 30m")
    await stage.answer(KIM, "Keep the office?", own_choice="No", why="Nobody comes in.")


async def calls_in_flight(stage, director):
    for topic, name, flags in (
        ("Shard the queue?", "skeptic", "panel --rounds 2"),
        ("Retire the forum?", "skeptic", "round_robin"),
        ("Translate the manual?", "skeptic", "random --seed 3"),
        ("Merge two teams?", "pick", "manager"),
        ("Publish the roadmap?", "critic", "review --panelists proposer,critic"),
        ("Cache the catalogue?", "skeptic", "pair"),
        ("Start a podcast?", "skeptic", "swarm"),
        ("Offer refunds?", "judge", "panel"),
    ):
        held = director.hold(topic, name)
        await director.debate(topic, f"--pattern {flags}")
        await held.wait()

    held, api = director.hold("Tag the nightly?", "skeptic"), Api(stage)
    async with api.http:
        await api.start("Tag the nightly?", block=0, rounds=1, round_timeout="1h")
    await held.wait()

    thread = await director.debate("Sell the servers?")
    await thread.verdict()
    held = director.hold("Sell the servers?", "skeptic")
    await thread.say(SAM, "They are leased.")
    await held.wait()


async def readings(stage, director):
    """A private answer, a reply and a question to the log, each of which a model is still reading."""
    topic = "Close on Fridays?"
    await director.debate(topic, "--ask @Sam --wait 30m")
    held, request = director.hold(topic, "stance"), await stage.dm(SAM, topic)
    await stage.write(SAM, "I choose no, since customers call then.", request["ts"])
    await held.wait()

    thread = await director.debate("Drop the newsletter?")
    await thread.verdict()
    held = director.hold("Drop the newsletter?", "triage")
    await thread.say(KIM, "It has 4,000 readers.")
    await held.wait()

    held = director.hold("", "ask")
    await stage.slack.say(KIM, GENERAL, "@Moot ask Which queue did we take?")
    await held.wait()


async def loops(stage, director):
    _, thread = await director.loop("Ship 2.0?", ask(False, window="1h"), SHIP)
    director.later(thread, "say", "RESULT: ship")

    _, thread = await director.loop("Ship 2.1?", ask(False), SIGN, hook(HOOK_URL))
    await thread.say(ALEX, "RESULT: ship")
    await thread.shows("Go ahead?")
    director.later(thread, "click", "Approve")

    stage.receiver.requests.clear()
    stage.receiver.statuses = [None]
    _, thread = await director.loop("Ship 2.2?", ask(False, responder=ALEX), hook(HOOK_URL))
    await thread.say(ALEX, "RESULT: ship")
    await stage.until(lambda: stage.receiver.requests)
    director.later(thread, "click", "It arrived")

    held = director.hold("", "gate")
    _, thread = await director.loop("Ship 2.3?", ask(False), CHECK, SHIP)
    await thread.say(ALEX, "RESULT: ship")
    await held.wait()


async def questions(stage, director):
    """Late, since their time is the shortest."""
    director.cue("Patch the gateway?", "security", calling("deploy", service="api"))
    thread = await director.debate("Patch the gateway?", "--panelists security,skeptic")
    await thread.shows("wants to run")
    director.later(thread, "click", "Approve")

    thread = await director.debate("Archive old tickets?", "--pattern manual")
    await thread.click(ALEX, "Skeptic")
    await stage.until(lambda: thread.speakers)
    director.later(thread, "click", "Operator")


async def unsent_posts(stage, director):
    """Last, since nothing is posted after it. Slack has one post that the database takes for unsent."""
    holds = [director.hold("Print stickers?", name) for name in ("operator", "skeptic")]
    thread = await director.debate("Print stickers?")
    await stage.posted()
    stage.clock.short = 0
    stage.clock.advance(5)
    stage.slack.fail("chat.postMessage", "drop_after")
    for held in holds:
        held.released.set()
    await stage.until(lambda: thread.speakers)
    await stage.reaches(lambda db: runs.get(db, runs.thread_at(db, GENERAL, thread.ts)).ended_at)

    held = director.hold("Order pizza?", "skeptic")
    stage.slack.fail("chat.postMessage", "drop_before")
    await stage.command("/debate Order pizza? --rounds 1")
    await held.wait()


SCENES = (standup, waiting_for_people, calls_in_flight, readings, loops, questions, unsent_posts)
