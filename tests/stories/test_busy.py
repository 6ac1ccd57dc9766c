"""A large workspace. These count calls and check their order; `benchmarks.busy` times them."""

from collections import Counter
from dataclasses import replace

import pytest

from handlers.app import MANIFEST
from handlers.playground.workspace import UserGroup
from tests.support.log import decided
from tests.support.office import ALEX, GENERAL, KIM, LAUNCH, SAM, TOPIC

STAFF = [f"U0STAFF{number}" for number in range(60)]


@pytest.fixture
async def crowd(office):
    await office.stop()
    for user in STAFF:
        office.slack.add_user(user, f"Person {user[7:]}")
        office.slack.invite(GENERAL, user)
    office.slack.slack.workspace.groups["S0ALL"] = UserGroup("S0ALL", "all", tuple(STAFF))
    office.slack.calls.clear()
    await office.start()


def calls(office):
    return Counter(call.method for call in office.slack.calls)


async def test_a_large_standup_looks_nobody_up_alone(office, crowd):
    await office.command("/moot standup add daily --when daily 9:30 --participants @all")
    await office.command("/moot standup run daily")
    await (await office.new_thread()).root_shows("Waiting for Person 0")
    assert calls(office)["users.info"] <= 1 and calls(office)["users.list"] == 1


async def test_nor_does_a_thread_with_many_authors(office, crowd):
    root = await office.slack.say(ALEX, GENERAL, TOPIC)
    for user in STAFF:
        await office.slack.say(user, GENERAL, f"We have {user[7:]} tables.", root)
    await office.slack.say(ALEX, GENERAL, "@Moot debate --options move,stay", root)
    await office.until(lambda: office.prompts("judge"))
    facts = (await office.runs())[0]["facts"]
    assert [fact["source"]["name"] for fact in facts] == [f"Person {n}" for n in range(60)]
    assert calls(office)["users.info"] <= 1


async def test_an_event_renames_a_person_and_takes_their_rights(office):
    thread = await office.debate(f"{TOPIC} --wait 1h")
    await thread.say(KIM, "The licence ends in May.")
    office.slack.add_user(KIM, "Kim Lee")
    people = office.process.server.workspace.people
    await office.until(lambda: people._people.known(KIM).name == "Kim Lee")
    await thread.say(KIM, "RESULT: no")
    await thread.shows("Kim Lee proposes")


async def test_an_app_from_the_first_manifest_gets_no_such_events_and_works(office):
    first = ("app_home_opened", "message.channels", "message.groups", "message.im")
    office.slack.slack.delivery._manifest = replace(MANIFEST, events=first)
    await decided(office, "Close the beta?", channel=LAUNCH)
    office.slack.add_user("U0NEW", "Noor")
    assert "Close the beta?" in await office.command("/moot search beta", "U0NEW")
    office.slack.add_user("U0NEW", "Noor", guest=True)
    assert "No decision" in await office.command("/moot search beta", "U0NEW")


async def test_after_a_gap_the_thread_that_someone_waits_on_is_read_first(office):
    threads = []
    for user in (ALEX, SAM, KIM) * 3:
        threads.append(await office.debate(f"{TOPIC} --rounds 1 --wait 1h", user))
    await office.idle()
    await office.stop()
    office.clock.advance(60)
    office.clock.short = 0
    office.slack.calls.clear()
    await office.start()
    await office.until(lambda: calls(office)["conversations.replies"] == 4)
    await threads[0].click(ALEX, "Decide now")
    await threads[0].verdict()
    read = [call.args["ts"] for call in office.slack.calls if call.method == "conversations.replies"]
    assert read[4:] == [threads[0].ts]


async def test_a_search_over_many_channels_asks_about_them_all_at_once_and_hides_the_private(office):
    for number in range(10):
        office.slack.add_channel(f"C0R{number}", f"r{number}", private=number < 2, members=(ALEX,))
        await decided(office, f"Close beta {number}?", channel=f"C0R{number}")
    office.clock.advance(60)
    office.slack.calls.clear()
    found = await office.command("/moot search beta", SAM)
    assert "8 decisions" in found and "beta 0" not in found and "beta 1" not in found
    assert (calls(office)["users.conversations"], calls(office)["conversations.members"]) == (1, 2)
    office.slack.make_private("C0R9")
    await office.until(lambda: not office.process.server.workspace.channels._lists.known(""))
    assert "7 decisions" in await office.command("/moot search beta", SAM)
