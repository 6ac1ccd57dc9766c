"""More runs that have ended: research before a verdict, and what follows one."""

from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from unittest.mock import patch

from handlers.playground.files import share
from storage import inbox
from tests.samples.finished import DAY, MINUTE
from tests.samples.stage import SLACK_URL
from tests.stories.test_brief import QUOTE, WORK
from tests.stories.test_research import long_text
from tests.stories.test_watch import BILL, DOUBTED, TRAFFIC, recorded, watching
from tests.support.model_server import completion
from tests.support.office import ALEX, GENERAL, KIM, SAM
from tests.support.panel import amended, verdict


@contextmanager
def playing(stage, script):
    usual, stage.script = stage.script, script
    try:
        yield
    finally:
        stage.script = usual


def later(stage, seconds):
    return datetime.fromtimestamp(stage.clock.now() + seconds, UTC)


def posts_so_far(stage):
    return {message["ts"] for message in stage.slack.messages(GENERAL)}


def shared_without_a_port(slack, *file):
    """Runs keep a file's link. To download it, Moot asks Slack for its address."""
    info = share(slack, *file)
    info["permalink"] = info["permalink"].replace(f"{slack.url}/", SLACK_URL)
    return {name: value for name, value in info.items() if not name.startswith("url_private")}


async def pass_time(stage, seconds):
    await stage.idle()
    stage.clock.advance(seconds)
    await stage.idle()


async def research(stage, director):
    topic = "Leave the warehouse?"
    lookups = [
        {"where": "sources", "query": "auditor visits"},
        {"where": "calculation", "name": "Spent", "query": "SELECT sum(Cost) FROM t1"},
    ]
    director.cue(topic, "sift", {"passages": ["1"]})
    director.cue(topic, "skeptic", {"lookups": lookups, "text": ""})
    files = {"terms.txt": long_text(), "costs.csv": b"Team,Cost\nA,300\nB,405\n"}
    with patch("handlers.playground.interactions.share", shared_without_a_port):
        await stage.slack.say(ALEX, GENERAL, f"@Moot debate {topic} --rounds 1", files=files)
    await stage.until(lambda: any(topic in prompt for prompt in stage.prompts("judge")))


async def near_the_cap(stage, director):
    usual, limits = stage.script, stage.config.limits

    async def costly(request):
        return completion(await usual(request), usage=(1000, 100))

    await stage.restart(limits=replace(limits, run_tokens=4000))
    with playing(stage, costly):
        await (await stage.debate("Review every contract? --rounds 3")).shows("The talk ended early")
    await stage.idle()
    await stage.restart(limits=limits)


async def brief(stage, director):
    topic = "Take Acme's database offer?"
    director.cue("database offer", "judge", WORK)
    thread = await director.debate(topic, "--wait 10m")
    await thread.say(SAM, QUOTE)
    await stage.idle()
    await thread.click(ALEX, "Decide now")
    await thread.click(KIM, "Brief")
    await thread.shows("Risk D is real.")


async def kept_plan(stage, director):
    for condition in ("Nights stay busy.", "Weekends stay busy."):
        director.cue("Keep the pager?", "judge", verdict("conditional", conditions=[condition]))
    thread = await director.debate("Keep the pager?")
    await thread.click(ALEX, "Accept")
    await thread.window(ALEX, "Next steps")
    await stage.slack.submit(ALEX, {"owner:0": SAM})
    await stage.idle()
    await thread.click(SAM, "Reopen")
    await thread.shows("Weekends stay busy.")
    await thread.click(ALEX, "Accept")


async def consent(stage, director):
    topic, check = "Ship on Friday?", "Can you live with"
    thread = await director.debate(topic, "--ask @team --options ship,hold --wait 10m")
    for user, option in {ALEX: "ship", SAM: "ship", KIM: "hold"}.items():
        await stage.answer(user, topic, option=option, why="I have seen the tests.")
    await thread.click(ALEX, "Check with people")
    for user in (ALEX, SAM):
        await stage.press(user, check, "I can live with it")
    await stage.answer(KIM, check, why="The rollback has never been rehearsed.")
    await pass_time(stage, MINUTE)
    await thread.shows("unchanged: ship")


async def answers_taken_back(stage, director):
    topic = "Work a four-day week?"
    thread = await director.debate(topic, "--ask @team --anonymous --wait 10m")
    for user in (ALEX, KIM):
        await stage.answer(user, topic, own_choice="Yes", why="We would rest.")
    request = await stage.dm(SAM, topic)
    answer = await stage.write(SAM, "No, because support needs five.", request["ts"])
    await pass_time(stage, MINUTE)
    await thread.verdict()
    await stage.slack.delete(request["channel"], answer)
    await stage.dm(KIM, "taken out of the thread too")


async def unread_answer(stage, director):
    """It is deleted while a model reads it, so after a restart there is nothing to read."""
    topic = "Move the standup?"
    thread = await director.debate(topic, "--ask @Sam @Kim --wait 10m")
    held, request = director.hold(topic, "stance"), await stage.dm(SAM, topic)
    answer = await stage.write(SAM, "Mornings are hard for me.", request["ts"])
    await held.wait()
    await stage.slack.delete(request["channel"], answer)
    await stage.reaches(lambda db: not inbox.waiting(db))
    await stage.restart()
    held.released.set()
    await stage.idle()
    await thread.click(ALEX, "Decide now")
    await thread.verdict()


async def nudges(stage, director):
    await stage.command(
        "/moot standup add reviews --when daily 9:30 --participants @Sam @Kim --dm --digest-only"
    )
    await stage.command("/moot standup run reviews")
    await stage.write(KIM, "Release notes.", (await stage.dm(KIM, "The standup *reviews*"))["ts"])
    request = await stage.dm(SAM, "The standup *reviews*")
    update = await stage.write(SAM, "Docs. I am blocked until Kim reviews it.", request["ts"])
    await pass_time(stage, MINUTE)
    await stage.press(SAM, "seems to wait on", "Nudge")
    await stage.dm(KIM, "asks if you can help")
    await stage.slack.edit(request["channel"], update, "Docs. I am blocked until Kim reviews the patch.")
    await stage.dm(KIM, "reviews the patch")
    await stage.press(KIM, "asks if you can help", "Done")
    await stage.dm(SAM, "Kim says that this is done")
    await stage.command("/moot standup pause reviews")
    await stage.command(f"/moot away {later(stage, 100 * DAY):%Y-%m-%d}", KIM)


async def watch(stage, director):
    """One doubt is answered, one decision is no longer watched, and one stays in doubt."""
    with playing(stage, amended(watching, stage.script)):
        broker = await recorded(stage, "Which broker? SQS because we're under 200 msgs/sec")
        cache = await recorded(stage, "Which edge cache? Fastly because the bill is under $300")
        hosting = await recorded(stage, "Who hosts the database? We do because it is cheap")
        await hosting.window(ALEX, "Premises")
        await stage.slack.submit(ALEX, {"premises": "We have a DBA."})
        await broker.say(KIM, f"{TRAFFIC} {BILL} Our DBA has left.")
        await pass_time(stage, MINUTE)
        for thread in (broker, cache, hosting):
            await thread.root_shows("In doubt")
        await pass_time(stage, MINUTE)
        await stage.dm(ALEX, DOUBTED)
        await broker.click(ALEX, "Still holds")
        await stage.press(ALEX, BILL, "Stop watching")
        await stage.idle()


async def recap(stage, director):
    """Weekly, so that it is still scheduled, and not due, when the sample is opened."""
    before = posts_so_far(stage)
    await stage.command(f"/moot recap every {later(stage, 2 * MINUTE):%A %H:%M} --tz UTC")
    stage.clock.advance(2 * MINUTE)
    await stage.until(
        lambda: [
            one for one in stage.slack.messages(GENERAL) if one["ts"] not in before and "Recap" in one["text"]
        ]
    )


SCENES = (
    research,
    near_the_cap,
    brief,
    kept_plan,
    consent,
    answers_taken_back,
    unread_answer,
    nudges,
    watch,
    recap,
)
