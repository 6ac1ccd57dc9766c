"""What changes after a verdict is not shown as if the verdict had weighed it."""

import re
from datetime import datetime

import pytest

from handlers.playground.text import visible
from tests.support.log import decided, recommended, whole_log
from tests.support.office import ALEX, GENERAL, KIM, SAM, TOPIC, Thread
from tests.support.panel import scripted

EDITED = "(edited after the verdict)"


@pytest.mark.parametrize("flags", ["", "--decider @Alex"])
async def test_a_quotation_that_is_edited_says_so(office, flags):
    thread = Thread(office, GENERAL, await office.slack.say(ALEX, GENERAL, TOPIC))
    sams, kims = await thread.say(SAM, "It handles 220 orders."), await thread.say(KIM, "We have no DBA.")
    office.hold("skeptic")
    await thread.say(ALEX, f"@Moot debate --rounds 1 {flags}")
    await office.until(lambda: thread.speakers)
    await office.slack.edit(GENERAL, kims, "We have one DBA.")
    office.release()
    await thread.click(ALEX, "Accept")
    await office.idle()
    await office.slack.edit(GENERAL, sams, "It handles 900 orders.")
    rows = (await thread.shows(EDITED)).splitlines()
    assert ["900 orders" in row for row in rows if EDITED in row] == [True]
    [record] = await whole_log(office)
    assert [fact["text"] for fact in record["facts"] if fact.get("edited")] == ["It handles 900 orders."]


async def test_a_file_is_shown_as_weighed_only_once_it_has_been(office):
    thread = await decided(office, TOPIC)
    await thread.say(SAM, "", files={"news.txt": b"The vendor doubles its price in May."})
    await thread.root_shows("did not weigh it")
    await thread.click(SAM, "Reopen")
    await thread.shows("unchanged")
    await office.until(lambda: ": read" in thread.root and "did not weigh" not in thread.root)


async def test_nor_did_a_decision_weigh_what_a_later_recommendation_did(office):
    thread = await decided(office, TOPIC)
    office.script = scripted(decision="no")
    await thread.say(SAM, "@Moot see this", files={"news.txt": b"The vendor doubles its price in May."})
    await thread.root_shows("A follow-up recommends")
    assert "did not weigh it" in thread.root
    await thread.click(ALEX, "Accept")
    await office.until(lambda: ": read" in thread.root and "did not weigh" not in thread.root)


async def test_slack_dates_an_answer_for_each_reader(office):
    await recommended(office, TOPIC)
    await office.command("/moot ask Do we move to Postgres?")
    told = visible(await office.told(ALEX, "It was recommended on"))
    [record] = await whole_log(office)
    at = int(datetime.fromisoformat(record["decided_at"]).timestamp())
    assert re.findall(r"on <!date\^(\d+)\^", told) == [str(at)]
