"""What people write is read once, shown to them as it was understood, and goes only where they meant it."""

import pytest

from handlers.playground.text import visible
from tests.stories.test_asking import ASKED, HOUR, MINUTE, asking
from tests.support.model_server import error
from tests.support.office import ALEX, GENERAL, KIM, LEADS, SAM
from tests.support.panel import amended, replies, written


def reading(office, **by_text):
    """Has the model read a message that holds one of these words as the given kind, or choices."""

    def change(name, request):
        if name == "triage":
            return {
                m: kind for m, text in replies(request).items() for w, kind in by_text.items() if w in text
            }
        if name == "stance":
            read = next((read for word, read in by_text.items() if word in written(request)), {})
            return {"kind": "answer", "choices": read} if isinstance(read, list) else read and {"kind": read}
        return None

    office.script = amended(change)


def without_a_model(office, *kinds):
    office.script = amended(lambda name, request: error(401, "Bad key.") if name in kinds else None)


async def votes(office):
    await office.idle()
    return {one["by"]: one.get("choices", [one["option"]]) for one in (await office.runs())[0]["votes"]}


async def closed(office, thread):
    await office.idle()
    await thread.click(ALEX, "Decide now")
    return await thread.verdict()


async def last_dm(office, user):
    await office.idle()
    return visible(office.slack.dms(user)[-1])


def conversation(office, user):
    return office.slack.dms(user)[0]["channel"]


async def standup(office, name="daily", flags="--dm", channel=GENERAL):
    people = "@Alex @Kim" if channel == LEADS else "@Sam @Kim"
    line = f"/moot standup add {name} --when monday 3:00 --participants {people} --digest-only {flags}"
    await office.command(line, channel=channel)
    await office.command(f"/moot standup run {name}", channel=channel)
    await office.idle()


async def digest(office, channel=GENERAL):
    await office.idle()
    office.clock.advance(HOUR)
    await office.until(lambda: office.slack.messages(channel))
    await office.idle()
    room = office.slack.slack.workspace.channel(channel)
    return "\n".join(visible(m) for m in room.messages.values() if m.get("bot_id"))


@pytest.mark.parametrize("text", ["hold, never again. Ship.", "Hold, the tests passed so let's go"])
async def test_an_answer_that_opens_with_an_option_is_read_and_shown_to_its_writer(office, text):
    thread = await asking(office)
    reading(office, old=["ship"])
    await office.write(SAM, text)
    assert "Counted: ship." in await last_dm(office, SAM)
    await office.press(SAM, "Counted", "Change")
    assert text in str(office.slack.modal(SAM))
    await office.restart()
    await closed(office, thread)
    assert await votes(office) == {SAM: ["ship"]} and len(office.prompts("stance")) == 1


async def test_the_form_shows_a_typed_choice_and_keeps_it(office):
    thread = await asking(office)
    await office.write(SAM, "I choose hold, as QA is out.")
    await office.idle()
    await office.answer(SAM, ASKED, knows="The audit is on Monday.")
    await closed(office, thread)
    assert await votes(office) == {SAM: ["hold"]}


async def test_a_whole_ranking_counts_and_a_second_message_leaves_it(office):
    thread = await office.debate("Lunch? --options Pizza,Sushi,Thai --vote ranked --ask @Sam @Kim")
    await office.idle()
    reading(office, close=["Thai", "Sushi", "Pizza"])
    await office.write(SAM, "Thai > Sushi > Pizza, because it is close")
    await office.write(KIM, "Sushi > Thai")
    await office.write(KIM, "I only have half an hour.")
    assert "Counted: Sushi › Thai." in await last_dm(office, KIM)
    await closed(office, thread)
    assert await votes(office) == {SAM: ["Thai", "Sushi", "Pizza"], KIM: ["Sushi", "Thai"]}


async def test_a_choice_that_a_later_message_only_repeated_goes_with_its_own_message(office):
    thread = await asking(office)
    office.script = amended(
        lambda name, r: {"choices": ["hold"] * ('was "hold"' in r.user)} if name == "stance" else None
    )
    first = await office.write(SAM, "hold")
    await office.write(SAM, "QA is out.")
    await office.idle()
    await office.slack.delete(conversation(office, SAM), first)
    assert "Counted: no choice." in await last_dm(office, SAM)
    await closed(office, thread)
    assert await votes(office) == {}


async def test_a_choice_can_be_taken_back_and_a_pass_undone(office):
    thread = await asking(office)
    reading(office, Ignore="retraction")
    for text in ("hold", "Ignore that, I am not sure."):
        await office.write(SAM, text)
    await office.write(KIM, "ship")
    passed = await office.write(KIM, "pass")
    assert "as a pass" in await last_dm(office, KIM)
    await office.slack.delete(conversation(office, KIM), passed)
    await closed(office, thread)
    assert await votes(office) == {KIM: ["ship"]}


async def test_with_no_model_the_writer_gets_buttons(office):
    thread = await asking(office)
    without_a_model(office, "stance")
    await office.write(SAM, "Better not, QA is out.")
    await office.press(SAM, "No model could read it", "It is my answer")
    await office.press(SAM, "what it chooses", "hold")
    await office.write(KIM, "Support is ready.", office.slack.dms(KIM)[0]["ts"])
    await closed(office, thread)
    assert await votes(office) == {SAM: ["hold"]}
    facts = [fact["text"] for fact in (await office.runs())[0]["facts"]]
    assert facts == ["Support is ready.", "Better not, QA is out."]


async def test_an_answer_written_in_time_is_waited_for_until_it_is_read(office):
    thread = await asking(office, "--ask @Sam @Kim --wait 1m")
    office.hold("stance")
    await office.write(SAM, "I choose hold")
    await office.until(lambda: office.prompts("stance"))
    office.clock.advance(MINUTE + 1)
    await office.restart()
    office.release()
    await thread.verdict()
    assert await votes(office) == {SAM: ["hold"]}


async def test_vote_split_and_dissent_follow_an_answer_that_is_edited_or_deleted_after_the_verdict(office):
    thread = await asking(office, "--ask @team")
    await office.write(ALEX, "ship because the customer waits")
    sams = await office.write(SAM, "hold because QA is out")
    kims = await office.write(KIM, "hold because of the audit")
    said = await closed(office, thread)
    assert "Kim and Sam dissent" in said and "They split" in said
    await office.slack.edit(conversation(office, SAM), sams, "ship because QA is back")
    assert await votes(office) == {ALEX: ["ship"], SAM: ["ship"], KIM: ["hold"]}
    assert "Kim dissents" in await thread.verdict() and "Counted: ship" in await last_dm(office, SAM)
    assert "*Sam* chose *ship*: ship because QA is back" in await thread.shows("What people answered")
    await office.slack.delete(conversation(office, KIM), kims)
    assert await votes(office) == {ALEX: ["ship"], SAM: ["ship"]}
    said = await thread.verdict()
    assert "*Did not answer:* Kim" in said and "dissent" not in said and "They split" not in said


async def test_a_later_vote_in_the_thread_outlasts_a_deleted_answer(office):
    thread = await asking(office, "--ask @Sam @Kim --vote multiple")
    ts = await office.write(SAM, "hold")
    await closed(office, thread)
    await thread.window(SAM, "Vote…")
    await office.slack.submit(SAM, {"option": ["ship"]})
    await office.slack.delete(conversation(office, SAM), ts)
    assert await votes(office) == {SAM: ["ship"]}


@pytest.mark.parametrize("text", ["Right, it is too much work", ":-1:"])
async def test_an_objection_in_friendly_words_earns_a_round(office, text):
    thread = await office.debate()
    await thread.verdict()
    reading(office, work="objection")
    await thread.say(SAM, text)
    await office.until(lambda: len(office.prompts("judge")) == 2)


async def test_agreement_is_no_fact_and_what_could_not_be_read_is_one(office):
    thread = await office.debate("Move? --wait 1h")
    await office.idle()
    await thread.say(SAM, "Sounds good to me")
    await office.idle()
    without_a_model(office, "triage")
    await thread.say(KIM, "Thanks")
    await closed(office, thread)
    assert [fact["text"] for fact in (await office.runs())[0]["facts"]] == ["Thanks"]


async def test_thanks_that_are_edited_into_news_count(office):
    thread = await office.debate()
    await thread.verdict()
    ts = await thread.say(SAM, "Thanks")
    await office.idle()
    await office.slack.edit(GENERAL, ts, "The licence ends in May.")
    await office.until(lambda: len(office.prompts("judge")) == 2)
    assert "The licence ends in May." in office.prompts("judge")[-1]


async def test_a_model_may_find_which_panelist_is_spoken_to(office):
    thread = await office.debate()
    await thread.verdict()
    office.script = amended(lambda name, request: {"M1_to": "Skeptic"} if name == "triage" else None)
    await thread.say(SAM, "und skeptic warum denn nicht?")
    await office.idle()
    assert thread.speakers[-1] == "Skeptic" and len(thread.speakers) == 7


@pytest.mark.parametrize("is_late", [False, True])
async def test_a_question_to_a_colleague_is_no_update_and_a_later_update_is(office, is_late):
    await standup(office, flags="")
    thread = await office.new_thread()
    await thread.say(KIM, "I need a new role in AWS.")
    await thread.say(SAM, "Which role?")
    await office.told(SAM, "I did not take that for your update")
    if is_late:
        await digest(office)
    await thread.say(SAM, "Shipped the invoices.")
    shown = await digest(office)
    assert "Shipped the invoices." in shown and "Which role?" not in shown


async def test_a_writer_can_say_that_it_was_their_update_after_all(office):
    await standup(office, flags="")
    thread = await office.new_thread()
    await thread.say(SAM, "Who can review my invoices change?")
    notice = await office.told(SAM, "I did not take that for your update")
    await office.slack.click(SAM, GENERAL, notice["ts"], "It is my update")
    assert "Who can review my invoices change?" in await digest(office)


async def test_a_question_to_the_log_is_answered_and_stays_out_of_the_digest(office):
    await standup(office)
    reading(office, remind="question")
    await office.write(KIM, "Shipped the invoices.")
    await office.write(SAM, "remind me what we decided about my raise")
    await office.dm(SAM, "Nothing is on record")
    assert "my raise" not in await digest(office)


async def test_two_standups_of_one_name_are_told_apart_by_channel_and_day(office):
    for channel in (GENERAL, LEADS):
        await standup(office, channel=channel)
    await office.write(KIM, "Drafted the layoff plan.")
    asked = await office.dm(KIM, "What is that message for?")
    leads, general, _ = [one["text"]["text"] for one in asked["blocks"][-1]["elements"]]
    assert leads.startswith("daily · #leads · ") and general == leads.replace("#leads", "#general")
    await office.press(KIM, "What is that message for?", leads)
    assert "layoff" in await digest(office, LEADS)
    assert not [m for m in office.slack.messages(GENERAL) if "layoff" in visible(m)]


@pytest.mark.parametrize("is_down", [False, True])
async def test_a_decider_whose_request_waits_for_morning_can_decide_by_direct_message(office, is_down):
    office.slack.slack.workspace.users[KIM].tz = "Asia/Tokyo"
    await office.restart()
    thread = await office.debate("Ship? --options ship,hold --decider @Kim")
    await office.told(ALEX, f"It is night for <@{KIM}>")
    assert office.slack.dms(KIM) == []
    if is_down:
        await office.stop()
    await office.write(KIM, "RESULT: hold — QA is out")
    if is_down:
        await office.start()
    await thread.shows("Decided by Kim")
