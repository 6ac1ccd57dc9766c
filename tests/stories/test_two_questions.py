"""A thread may settle several questions, and each keeps its own decision."""

import pytest

from handlers.playground.text import visible
from tests.support.log import decided, home, whole_log
from tests.support.office import ALEX, GENERAL, KIM, SAM, TOPIC, Thread


async def standings(office):
    await office.idle()
    return [(one["decision"], one["standing"]) for one in await whole_log(office)]


async def click_under(thread, words, user, label):
    assert (await thread.slack.click(user, GENERAL, thread.having(words)[0]["ts"], label)).ok


@pytest.fixture
async def thread(office):
    """Alex has recorded SQS, and given Sam a next step."""
    thread = Thread(office, GENERAL, await office.slack.say(ALEX, GENERAL, "Planning the launch"))
    await thread.say(ALEX, "@Moot record: Which queue? SQS because nobody wants to run Kafka")
    await thread.click(ALEX, "Next steps")
    await office.slack.submit(ALEX, {"step": "Open the account.", "owner": SAM})
    await office.dm(SAM, "gave you a next step")
    return thread


async def record_another(thread, user=ALEX):
    await thread.say(user, "@Moot record: Which day? Tuesday because support is in")
    await thread.shows(": Tuesday")
    await thread.office.idle()


@pytest.mark.parametrize("user", [ALEX, SAM])
async def test_a_second_record_leaves_the_first_and_its_steps(office, thread, user):
    await record_another(thread, user)
    assert await standings(office) == [("SQS", "decided"), ("Tuesday", "decided")]
    assert "Open the account." in await home(office, SAM)
    await office.press(SAM, "gave you a next step", "Done")
    await thread.shows("(done)")


async def test_a_click_by_someone_who_may_decide_both_replaces_the_first(office, thread):
    await record_another(thread, SAM)
    assert "Which queue? (SQS)" in await thread.shows("Also stands in this thread")
    await thread.click(SAM, "Replace that decision")
    await office.told(SAM, "Only")
    await thread.click(KIM, "Replace that decision")
    assert await standings(office) == [("SQS", "superseded"), ("Tuesday", "decided")]
    assert not thread.having("Also stands")
    await office.dm(SAM, "No longer your next step")


async def test_a_record_may_say_what_it_replaces(office, thread):
    [first] = await whole_log(office)
    await thread.say(ALEX, f"@Moot record: Which queue? Kafka because of replay --supersedes {first['id']}")
    await thread.shows("*Superseded* by Alex’s decision: Kafka")
    assert await standings(office) == [("SQS", "superseded"), ("Kafka", "decided")]


async def test_the_first_keeps_its_own_buttons(office, thread):
    await record_another(thread)
    await click_under(thread, "Decided by Alex: SQS", ALEX, "Override")
    await office.slack.submit(ALEX, {"other": "RabbitMQ", "reason": "The vendor runs it."})
    assert await standings(office) == [("RabbitMQ", "decided"), ("Tuesday", "decided")]
    await click_under(thread, "The vendor runs it", ALEX, "Reopen")
    assert "earlier decision, *RabbitMQ*" in await thread.verdict()
    assert (await office.runs())[-1]["topic"] == "Which queue?"
    await thread.click(ALEX, "Accept")
    assert [standing for _, standing in await standings(office)] == ["superseded", "decided", "decided"]


@pytest.mark.parametrize(("topic", "first"), [("Ship on Friday?", "decided"), ("Which queue?", "superseded")])
async def test_a_debate_replaces_a_record_only_on_the_same_question(office, thread, topic, first):
    await thread.say(ALEX, f"@Moot debate {topic}")
    await thread.click(ALEX, "Accept")
    assert await standings(office) == [("SQS", first), ("yes", "decided")]


async def test_a_record_under_a_debate_leaves_its_decision(office):
    thread = await decided(office, TOPIC)
    await record_another(thread)
    assert await standings(office) == [("yes", "decided"), ("Tuesday", "decided")]
    assert not any("Superseded" in visible(message) for message in thread.messages)


async def test_a_second_record_does_not_take_the_question_of_the_first(office, thread):
    await thread.say(ALEX, "@Moot record: We launch on Tuesday")
    await thread.shows("Decided by Alex: We launch on Tuesday")
    assert [one["topic"] for one in await whole_log(office)] == ["Which queue?", "We launch on Tuesday"]
