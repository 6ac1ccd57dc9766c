"""Filling the decision log through Slack, and reading it back."""

from bot.decisions import finding
from handlers.playground.text import visible
from tests.support.office import ALEX, GENERAL


async def recommended(office, topic, user=ALEX, channel=GENERAL):
    thread = await office.debate(topic, user, channel)
    await thread.verdict()
    await office.idle()
    return thread


async def decided(office, topic, user=ALEX, channel=GENERAL):
    thread = await recommended(office, topic, user, channel)
    await thread.click(user, "Accept")
    await office.idle()
    return thread


async def whole_log(office):
    return [record async for record in finding.every_decision(office.runtime.log)]


async def home(office, user):
    office.slack.slack.views.homes.pop(user, None)
    await office.slack.open_home(user)
    return visible(await office.until(lambda: office.slack.home(user)))


async def told_to_the_panel(office, topic, user=ALEX, channel=GENERAL):
    """All that the model is sent in a new debate."""
    before = len(office.model.requests)
    await recommended(office, topic, user, channel)
    return "\n".join(request.text for request in office.model.requests[before:])


async def decide_in_own_words(thread, user, words):
    """Types a result that names no option, and confirms it. Returns the message's ts."""
    ts = await thread.say(user, f"RESULT: {words}")
    notice = await thread.office.told(user, f"Confirm to make “{words.split(' — ')[0]}”")
    assert (await thread.slack.click(user, thread.channel, notice["ts"], "Confirm")).ok
    return ts
