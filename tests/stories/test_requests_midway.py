"""Plain requests from someone who is in the middle of a debate, a standup or being asked."""

from bot.eventlog import offers
from handlers.playground.text import visible
from tests.stories.test_brief import WORK, ruled
from tests.stories.test_plain_requests import CHOICE, press, reads
from tests.stories.test_recording import log, recorded
from tests.support.log import decided
from tests.support.model_server import error
from tests.support.office import ALEX, KIM, SAM, TOPIC
from tests.support.panel import amended


async def test_under_a_decision_a_summary_or_a_question_gets_that_and_no_round(office):
    await recorded(office, "Which CSS? Tailwind because it is small")
    thread = await decided(office, TOPIC)
    await office.idle()
    before = thread.speakers, [(one["id"], one["standing"]) for one in await log(office)]
    reads(office, "other", "summary")
    await thread.say(SAM, "@Moot tl;dr this thread?")
    told = str(await office.told(SAM, "Nobody wants Kafka"))
    assert "Decided by Alex" in told and "<!channel>" not in told and "thread_ts=" in told
    reads(office, "other", "log")
    await thread.say(SAM, "why did we pick Tailwind?")
    await thread.shows("it is small")
    assert not office.prompts("intent")
    reads(office, "other", "request")
    await thread.say(SAM, "@Moot mail this to the customer")
    await office.told(SAM, "I can’t do that")
    office.script = amended(lambda name, request: error(401, "Bad key."))
    await thread.say(KIM, "@Moot tl;dr")
    assert "Reopen the debate" in str(await office.told(KIM, "No model could read that"))
    await office.idle()
    assert (thread.speakers, [(one["id"], one["standing"]) for one in await log(office)]) == before


async def test_a_question_that_was_read_twice_still_takes_four_calls_in_all(office):
    thread = await decided(office, TOPIC)
    await office.idle()
    before = len(office.model.requests)
    reads(office, "question", "request")
    looks = iter({"outcome": "look", "lookups": [{"words": word}]} for word in ("alpha", "beta", "gamma"))
    office.script = amended(lambda name, request: next(looks) if name == "ask" else None, office.script)
    await thread.say(SAM, "@Moot dig out the Postgres thing")
    await office.idle()
    assert len(office.model.requests) - before == 4 and len(office.prompts("ask")) == 2


async def test_a_table_is_the_brief_and_before_a_verdict_there_is_none(office):
    thread, _ = await ruled(office, [WORK], "--rounds 1")
    await office.idle()
    speakers = thread.speakers
    reads(office, "other", "table")
    await thread.say(KIM, "give me that as a table")
    await thread.shows("Criterion | Postgres")
    await thread.say(SAM, "@Moot side by side, please")
    await office.told(SAM, "in this thread already")
    office.hold("judge")
    running = await office.debate("Another? --rounds 1")
    await office.until(lambda: len(running.speakers) == 3)
    await running.say(KIM, "@Moot as a table")
    await office.told(KIM, "I have no table of this")
    assert thread.speakers == speakers and len(thread.having("Criterion | Postgres")) == 1


async def test_in_a_debates_thread_words_decide_it_only_for_who_may_decide(office):
    thread = await office.debate("Which? --options Postgres,MySQL --rounds 1")
    await thread.verdict()
    reads(office, "record", "request", decision="mysql", why="we know it")
    await thread.say(SAM, "@Moot note that we are going with MySQL")
    await office.told(SAM, f"Only <@{ALEX}> or an admin")
    await thread.say(ALEX, "@Moot note that we are going with MySQL")
    await press(office, ALEX, await office.told(ALEX, "the debate’s decision"), "Decide")
    await thread.root_shows("Decided by Alex: MySQL")
    assert len(await log(office)) == 1


async def test_a_decider_can_decide_by_direct_message_in_plain_words(office):
    thread = await office.debate("Which? --options Postgres,MySQL --rounds 1 --decider @Kim")
    await office.dm(KIM, "Which?")
    reads(office, "record", decision="MySQL")
    await office.write(KIM, "let us go with MySQL")
    await office.press(KIM, "the debate’s decision", "Decide")
    await thread.root_shows("Decided by Kim: MySQL")
    assert len(await log(office)) == 1


async def test_a_request_while_one_is_being_asked_is_no_answer_and_starts_nothing_unasked(office):
    await office.debate(f"{TOPIC} --ask @Sam")
    await office.dm(SAM, TOPIC)
    reads(office, "debate", "request", **CHOICE)
    await office.write(SAM, "help me choose between SQS and Kafka")
    assert "Or was that for one of these?" in visible(await office.dm(SAM, "Shall I start this debate?"))
    [run] = await office.runs()
    assert run["asked"]["answered"] == 0


async def test_with_two_collections_open_a_request_is_read_and_an_answer_is_asked_about(office):
    for topic in (TOPIC, "Hire a DBA?"):
        await office.debate(f"{topic} --ask @Sam @Kim")
        await office.dm(SAM, topic)
    reads(office, "record", decision="SQS")
    await office.write(SAM, "note that we chose SQS")
    shown = await office.dm(SAM, "Shall I put this on record?")
    assert "Or was that for one of these?" in visible(shown) and '"answer": ' in office.prompts("intent")[0]
    await press(office, SAM, shown, "answer_to:0")
    assert await office.runtime.log.read(offers.every) == []
    for kind in ("answer", "thanks"):
        reads(office, kind)
        await office.write(KIM, "+1")
        await office.idle()
    assert sum("What is that message for?" in visible(one) for one in office.slack.dms(KIM)) == 2


async def test_a_request_in_a_standups_thread_is_no_update(office):
    await office.command("/moot standup add --when daily 9:00 --participants @Sam --digest-only")
    await office.command("/moot standup run")
    thread = await office.new_thread()
    reads(office, "away", "request", days="2026-01-16..2026-01-19")
    await thread.say(SAM, "@Moot I am off until Monday")
    assert "2026-01-16 to 2026-01-19" in visible(await office.told(SAM, "Standups will not wait for you"))
    await office.idle()
    assert len(office.slack.ephemerals(SAM)) == 1
    state = await office.runtime.log.state((await office.runs())[0]["id"])
    assert [one.message.update for one in state.replies.values()] == [False]
