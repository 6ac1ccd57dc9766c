"""What a debate took from elsewhere in Slack follows its edit or deletion, and its channel's privacy."""

from dataclasses import replace

import pytest

from handlers.app import MANIFEST
from tests.stories.test_erasure import DAY, SECRET, WORD, holders, quoting, shown
from tests.stories.test_sources import floor, permalink, quoted, sources
from tests.stories.test_tools import equip
from tests.support.model_server import calling
from tests.support.office import ALEX, GENERAL, KIM, LAUNCH, SAM, TOPIC, Thread
from tests.support.panel import amended, offered

NEWS = "C0NEWS"
KEPT = "The licence ends in May, whatever we do."


@pytest.fixture(autouse=True)
async def news(office):
    office.slack.add_channel(NEWS, "news")
    office.script = amended(quoting)


async def linking(office, url):
    thread = await office.debate(f"{TOPIC} {url} --rounds 1")
    await thread.verdict()
    await office.idle()
    assert WORD in shown(thread)
    return thread


async def unseen(office, change):
    await office.stop()
    await change
    await office.start()


@pytest.mark.databases
@pytest.mark.parametrize("is_seen", [True, False])
@pytest.mark.parametrize("which", ["root", "reply"])
async def test_a_deleted_message_leaves_the_debate_that_linked_its_thread(office, which, is_seen):
    root = await office.slack.say(SAM, NEWS, SECRET if which == "root" else KEPT)
    reply = await office.slack.say(KIM, NEWS, KEPT if which == "root" else SECRET, root)
    thread = await linking(office, permalink(office, NEWS, root))
    deletion = office.slack.delete(NEWS, root if which == "root" else reply)
    await (deletion if is_seen else unseen(office, deletion))
    assert await holders(office) == [] and WORD not in shown(thread)
    assert KEPT in await quoted(office) and await sources(office) == [("read", None)]


async def test_a_linked_reply_that_is_deleted_is_said_to_be_and_the_judge_never_sees_it(office):
    root = await office.slack.say(SAM, NEWS, "Any news?")
    reply = await office.slack.say(KIM, NEWS, SECRET, root)
    thread = await floor(office)
    await thread.say(SAM, permalink(office, NEWS, reply, root))
    assert WORD in await quoted(office)
    await office.slack.delete(NEWS, reply)
    await thread.click(ALEX, "Decide now")
    await thread.verdict()
    assert WORD not in office.prompts("judge")[-1] and await holders(office) == []
    assert "It has been deleted in Slack" in thread.root


@pytest.mark.parametrize("is_seen", [True, False])
async def test_an_edited_one_is_quoted_as_it_now_reads(office, is_seen):
    ts = await office.slack.say(SAM, NEWS, SECRET)
    thread = await linking(office, permalink(office, NEWS, ts))
    edit = office.slack.edit(NEWS, ts, KEPT)
    await (edit if is_seen else unseen(office, edit))
    assert await holders(office) == [] and WORD not in shown(thread)
    [fact] = (await office.runs())[0]["facts"]
    assert (fact["text"], fact["source"]["place"]) == (KEPT, "Sam, edited since")


async def test_an_edit_that_slack_sends_again_brings_nothing_back(office):
    ts = await office.slack.say(SAM, NEWS, SECRET)
    await linking(office, permalink(office, NEWS, ts))
    await office.slack.edit(NEWS, ts, f"Or perhaps {WORD}.")
    first_edit = office.slack.slack.delivery._by_people[-1]
    await office.slack.edit(NEWS, ts, KEPT)
    await office.slack.slack.delivery.send("events_api", first_edit, attempt=1)
    assert await holders(office) == []


async def test_a_linked_verdict_loses_what_its_own_thread_lost(office):
    first = await floor(office, NEWS)
    ts = await first.say(SAM, SECRET)
    await first.click(ALEX, "Decide now")
    await first.verdict()
    await linking(office, permalink(office, NEWS, first.ts))
    await office.slack.delete(NEWS, ts)
    assert await holders(office) == []


@pytest.mark.databases
@pytest.mark.parametrize("how", ["event", "older app", "unseen"])
@pytest.mark.parametrize("given", ["shared", "linked"])
async def test_a_file_that_is_deleted_without_its_message_goes_with_its_name(office, given, how):
    events = {"event": {"message.channels"}, "older app": {"file_deleted"}, "unseen": set()}[how]
    thread, name = await floor(office), f"{WORD}.txt" if given == "shared" else "plan.txt"
    files = {name: SECRET.encode(), "terms.txt": KEPT.encode()}
    if given == "shared":
        channel, ts = GENERAL, await thread.say(SAM, "", files=files)
    else:
        channel, ts = NEWS, await office.slack.say(SAM, NEWS, "", files=files)
        await thread.say(SAM, " ".join(f["permalink"] for f in office.slack.message(NEWS, ts)["files"]))
    await thread.click(ALEX, "Decide now")
    assert WORD in await thread.verdict()
    await office.idle()
    office.slack.slack.delivery._manifest = replace(MANIFEST, events=tuple({*MANIFEST.events} - events))
    deletion = office.slack.delete_file(channel, ts, name)
    await (unseen(office, deletion) if how == "unseen" else deletion)
    assert await holders(office) == [] and WORD not in shown(thread)
    assert KEPT in await quoted(office)


async def begun_from(office, text, command="@Moot debate --rounds 1", first="Recommended"):
    thread = Thread(office, GENERAL, await office.slack.say(SAM, GENERAL, text))
    await thread.say(ALEX, command)
    await thread.shows(first)
    await office.idle()
    return thread


@pytest.mark.databases
@pytest.mark.parametrize("text", [SECRET, f"{WORD}?", f"@Kim {SECRET} " + "And more. " * 150])
async def test_a_first_message_that_became_the_topic_goes_and_the_decision_stays(office, text):
    thread = await begun_from(office, text)
    await thread.click(ALEX, "Accept")
    await office.idle()
    later = await office.debate(f"And {text[:200].replace(WORD, 'Lisbon')} --rounds 1", channel=NEWS)
    await later.verdict()
    await office.slack.delete(GENERAL, thread.ts)
    assert await holders(office) == [] and WORD not in shown(thread) + shown(later)
    run = (await office.runs())[0]
    assert (run["topic"], run["verdict"]["decision"]) == ("[removed]", "yes")


async def test_a_topic_follows_an_edit_and_says_if_that_came_after_the_verdict(office):
    thread = await begun_from(office, f"Do we open in {WORD}?")
    for city in ("Porto", "Lisbon"):
        await office.slack.edit(GENERAL, thread.ts, f"Do we open in {city}?")
    assert await holders(office) == [] and WORD not in shown(thread)
    assert (await office.runs())[0]["topic"] == "Do we open in Lisbon? (edited after the verdict)"


async def test_a_topic_that_was_typed_goes_with_its_own_message_and_no_other(office):
    thread = await begun_from(office, f"Open in {WORD}?", f"@Moot debate Open in {WORD}? --rounds 1")
    await office.slack.delete(GENERAL, thread.ts)
    assert (await office.runs())[0]["topic"] == f"Open in {WORD}?"
    await office.slack.delete(GENERAL, thread.messages[1]["ts"])
    assert await holders(office) == []


async def test_a_records_topic_goes_too(office):
    thread = await begun_from(office, SECRET, "@Moot record: We hire", "Decided by")
    await office.slack.delete(GENERAL, thread.ts)
    assert await holders(office) == [] and "We hire" in shown(thread) and WORD not in shown(thread)


async def decided_for_a_reason(office):
    thread = await office.debate("Close the Lisbon office? --wait 1h", channel=LAUNCH)
    await thread.say(ALEX, f"RESULT: no because {SECRET}")
    await office.idle()
    return thread


async def everything_in(office, thread):
    await office.idle()
    [run] = [run for run in await office.runs() if run["thread_ts"] == thread.ts]
    return shown(thread) + str(run)


@pytest.mark.databases
@pytest.mark.parametrize("how", ["seen", "unseen", "long after"])
async def test_a_recalled_reason_leaves_other_channels_when_its_own_turns_private(office, how):
    def relying(name, request):
        if name == "judge" and WORD in request.user:
            return {"rests_on": offered(request, "rests_on"), "reasoning": f"As before: {SECRET}"}
        return quoting(name, request)

    office.script = amended(relying)
    await decided_for_a_reason(office)
    there = await office.debate("Close the Lisbon office in June? --rounds 1", channel=LAUNCH)
    here = await office.debate("In May, shut the Lisbon office? --rounds 1 --wait 1h")
    await here.say(SAM, KEPT)
    await office.idle()
    await here.click(ALEX, "Decide now")
    assert "Relies on" in await here.verdict() and WORD in await everything_in(office, here)
    [kept] = [fact for fact in (await office.runs())[-1]["facts"] if fact["text"] == KEPT]
    if how != "seen":
        await office.stop()
        office.clock.advance(30 * DAY * (how == "long after"))
    office.slack.make_private(LAUNCH)
    if how != "seen":
        await office.start()
    await office.until(lambda: WORD not in shown(here))
    left = await everything_in(office, here)
    assert WORD not in left and "Close the Lisbon" not in left and "Relies on" not in left
    assert (await office.runs())[-1]["facts"] == [kept] and WORD in await everything_in(office, there)


async def test_it_stays_when_moot_has_only_left_that_channel(office):
    await decided_for_a_reason(office)
    here = await office.debate("In May, shut the Lisbon office? --rounds 1")
    await here.verdict()
    office.slack.remove_member(LAUNCH, office.slack.bot_user_id)
    await office.restart()
    assert WORD in await everything_in(office, here)


async def test_what_a_panelist_found_in_the_log_leaves_too(office):
    await decided_for_a_reason(office)
    await equip(office, "{tools: [decisions.search]}", calling("decisions_search", words="Lisbon"))
    here = await office.debate(f"{TOPIC} --rounds 1")
    await here.verdict()
    assert WORD in await everything_in(office, here)
    office.slack.make_private(LAUNCH)
    await office.until(lambda: WORD not in shown(here))
    await office.restart()
    assert WORD not in await everything_in(office, here)


@pytest.mark.parametrize("what", ["message", "file"])
async def test_what_was_linked_from_it_leaves_too(office, what):
    files = {"plan.txt": SECRET.encode()} if what == "file" else None
    ts = await office.slack.say(SAM, NEWS, "" if files else SECRET, files=files)
    url = office.slack.message(NEWS, ts)["files"][0]["permalink"] if files else permalink(office, NEWS, ts)
    thread = await linking(office, url)
    office.slack.make_private(NEWS)
    await thread.root_shows("It is from a private channel")
    assert await holders(office) == [] and WORD not in shown(thread)


async def test_a_decision_that_has_left_is_not_offered_for_replacing(office):
    await decided_for_a_reason(office)
    here = await office.debate("In May, shut the Lisbon office? --wait 1h")
    await here.say(ALEX, "RESULT: yes")
    await here.shows("This may conflict with")
    office.slack.make_private(LAUNCH)
    await office.until(lambda: not here.having("Close the Lisbon"))
    await office.idle()
    assert not here.having("This may conflict with")
