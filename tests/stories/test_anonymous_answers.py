"""Anonymous answers show only while there are enough to hide among, and never say who wrote them."""

from handlers.playground.text import visible
from tests.stories.test_asking import HOUR, asking
from tests.stories.test_readings import closed, conversation, digest, last_dm, standup, votes
from tests.support.office import ALEX, KIM, SAM


async def test_an_afterthought_to_an_anonymous_answer_is_not_published_unasked(office):
    thread = await asking(office, "--ask @team --anonymous")
    for user in (ALEX, SAM, KIM):
        await office.write(user, "hold")
    await closed(office, thread)
    office.clock.advance(20 * HOUR)
    await standup(office)
    await office.write(KIM, "Shipped the invoices.", (await office.dm(KIM, "waits for your update"))["ts"])
    await office.write(SAM, "Also, I do not trust our lead.")
    assert "What is that message for?" in await last_dm(office, SAM)
    assert "trust our lead" not in await digest(office)


async def test_fewer_than_three_anonymous_answers_are_neither_shown_nor_used(office):
    thread = await asking(office, "--ask @team --anonymous")
    await office.write(SAM, "hold because of the zebra")
    ts = await office.write(KIM, "hold because of the yak")
    assert "No answer was shown or used" in await closed(office, thread)
    await office.slack.edit(conversation(office, KIM), ts, "ship because of the yak")
    await office.dm(SAM, "yours was shown to nobody")
    assert await votes(office) == {}
    prompts = [r.text for r in office.model.requests if r.schema_name != "stance"]
    everything = str([thread.messages, await office.runs(), prompts])
    assert "zebra" not in everything and "yak" not in everything


async def test_anonymous_answers_all_go_when_fewer_than_three_are_left(office):
    thread = await asking(office, "--ask @team --anonymous --rounds 1")
    await office.write(ALEX, "hold because of the zebra")
    await office.write(KIM, "hold because of the yak")
    ts = await office.write(SAM, "ship because of the gnu")
    await closed(office, thread)
    assert "zebra" in await thread.shows("What people answered")
    await office.slack.delete(conversation(office, SAM), ts)
    await thread.shows("All were taken away")
    await office.dm(KIM, "So yours was taken out of the thread too")
    assert await votes(office) == {} and (await office.runs())[0]["asked"]["sealed"]
    everything = str([thread.messages, await office.runs()])
    assert [word for word in ("zebra", "yak", "gnu", "What people answered") if word in everything] == []


async def test_anonymous_answers_are_shown_apart_and_whole(office):
    thread = await asking(office, "--ask @team --anonymous")
    texts = [f"hold because of {word}. {'That matters. ' * 60}The end of {word}." for word in "abc"]
    for user, text in zip((ALEX, SAM, KIM), texts, strict=True):
        await office.write(user, text)
    await closed(office, thread)
    shown = await thread.shows("What people answered")
    assert all(text in shown for text in texts) and shown.count("chose *hold*") == 3


async def test_an_anonymous_root_does_not_say_who_is_yet_to_be_asked(office):
    office.clock.advance(8 * HOUR)
    named = await asking(office, "--ask @team --wait 20h")
    nameless = await asking(office, "--ask @team --wait 20h --anonymous")
    assert "in their morning" in named.root and "morning" not in nameless.root


async def test_too_few_anonymous_answers_take_back_the_vote_of_one_that_is_being_read_again(office):
    thread = await asking(office, "--ask @team --wait 2h --anonymous")
    sent = {user: await office.write(user, "hold") for user in (ALEX, SAM, KIM)}
    await closed(office, thread)
    office.hold("stance")
    await office.slack.edit(
        office.slack.dms(SAM)[0]["channel"], sent[SAM], "On second thought I choose ship."
    )
    await office.until(lambda: office.prompts("stance"))
    await office.slack.delete(office.slack.dms(KIM)[0]["channel"], sent[KIM])
    [run] = await office.runs()
    await office.until(lambda: "too few" in visible(office.slack.dms(ALEX)[-1]))
    office.release()
    await office.idle()
    assert not (await office.runtime.log.state(run["id"])).votes
