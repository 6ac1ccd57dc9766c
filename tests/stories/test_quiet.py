import pytest

from handlers.playground.text import visible
from tests.stories.test_tools import equip
from tests.support.log import decided, recommended
from tests.support.model_server import calling, error
from tests.support.office import ALEX, KIM, SAM, TOPIC
from tests.support.panel import amended, scripted

THANKS = ("Skeptic, thanks", "@skeptic thank you", "I agree with the Operator", "👍", "@Moot thanks!")


def posts(thread):
    return [message for message in thread.messages if message.get("bot_id")]


async def answers_to(office, thread, words):
    """Who posts once Sam has said this. Moot itself is None."""
    before = len(posts(thread))
    await thread.say(SAM, words)
    await office.idle()
    return [message.get("username") for message in posts(thread)[before:]]


async def awaiting_kim(office, topic):
    thread = await office.debate(f"{topic} --decider @Kim")
    await thread.shows("Advice: Yes")
    await office.idle()
    return thread


async def test_a_repeated_turn_is_not_posted_unless_someone_asked(office):
    office.script = amended(lambda who, request: {"text": "Too risky."} if who == "skeptic" else None)
    thread = await recommended(office, TOPIC)
    assert len(thread.having("Too risky.")) == 1 and len(thread.speakers) == 5
    assert await answers_to(office, thread, "Skeptic, why?") == ["Skeptic"]


LOAD = "In the load test that we ran on Tuesday the old cluster served {} orders a second, so we should wait."


@pytest.mark.parametrize(
    ("text", "ballot", "adds", "is_posted"),
    [
        ("With no DBA, and at 320 a second, I would wait.", "no", "nothing", False),
        ("With no DBA, and at 320 a second, I would wait.", "no", "something", True),
        ("With no DBA, and at 320 a second, I would wait.", "yes", "nothing", True),
        (LOAD.format(220), "no", "something", True),
        (LOAD.format(220), "no", "nothing", True),
        (LOAD.format(320).replace("served", "dropped"), "no", "something", True),
        ("We should wait: the old cluster is too risky.", "no", "something", False),
        (f"WE HAVE NO DBA. {LOAD.format(320)}", "no", "something", False),
    ],
)
async def test_a_side_that_is_only_restated_is_not_posted(office, text, ballot, adds, is_posted):
    said = {
        "operator": iter([{"text": "It is too risky. We have no DBA.", "ballot": "no"}, None]),
        "skeptic": iter(
            [{"text": LOAD.format(320), "ballot": "no"}, {"text": text, "ballot": ballot, "adds": adds}]
        ),
    }
    office.script = amended(lambda who, request: next(said[who]) if who in said else None)
    thread = await recommended(office, TOPIC)
    assert bool(thread.having(text)) == is_posted


@pytest.mark.parametrize("start", [recommended, decided, awaiting_kim])
async def test_a_question_to_one_persona_gets_one_post(office, start):
    thread = await start(office, TOPIC)
    root, calls = thread.root, len(office.model.requests)
    for name in ("Skeptic", "Operator", "Security"):
        assert await answers_to(office, thread, f"{name}, are you sure?") == [name]
    assert len(office.model.requests) == calls + 6 and len(await office.runs()) == 1
    assert thread.root.splitlines()[0] == root.splitlines()[0] and not office.slack.ephemerals(SAM)
    assert "Skeptic speaks, call 9." in office.prompts("operator")[-1]


@pytest.mark.parametrize("start", [recommended, decided, awaiting_kim])
async def test_an_answer_that_changes_the_ballot_brings_a_new_verdict(office, start):
    thread = await start(office, TOPIC)
    office.script = scripted({"skeptic": "no"}, decision="no")
    first, *_ = await answers_to(office, thread, "Skeptic, what if the licence ends in May?")
    assert first == "Skeptic" and len(thread.having("Answering Sam")) == 1
    assert thread.having("Advice: No" if start is awaiting_kim else "Recommended: No")
    assert ("Decided by Alex: Yes" in thread.root) == (start is decided)


async def test_a_question_to_nobody_gets_one_post(office):
    thread = await recommended(office, TOPIC)
    office.script = amended(lambda who, request: {"M1": "question"} if who == "triage" else None)
    assert len(await answers_to(office, thread, "How long would it take?")) == 1
    assert len(await office.runs()) == 1


async def test_an_answer_may_use_a_tool_and_its_result_stays_on_the_sheet(office):
    await equip(office, "{tools: rows}", None, None, calling("rows", table="orders"))
    thread = await recommended(office, TOPIC)
    assert await answers_to(office, thread, "Skeptic, how many orders?") == ["Skeptic"]
    assert ":mag: rows: orders" in visible(thread.messages[-1])
    await thread.click(SAM, "Reopen")
    await thread.shows('“{"rows":9000}” — rows')


async def test_an_answer_waits_for_approval_of_a_tool_that_changes_things(office):
    await equip(office, "{tools: deploy}", None, None, calling("deploy", service="api"))
    thread = await recommended(office, TOPIC)
    await thread.say(SAM, "Skeptic, can you try it?")
    await thread.click(ALEX, "Approve")
    await thread.shows("Answering Sam")
    assert "Alex approved" in await thread.shows("It ran.")


async def test_whoever_asked_is_told_when_the_persona_cannot_answer(office):
    thread = await recommended(office, TOPIC)
    office.script = amended(lambda who, request: error(400, "Bad request."))
    assert await answers_to(office, thread, "Skeptic, why?") == []
    await office.told(SAM, "Skeptic could not answer.")
    assert "Recommended: Yes" in thread.root
    office.script = scripted()
    assert await answers_to(office, thread, "Skeptic, why not?") == ["Skeptic"]


@pytest.mark.parametrize("start", [recommended, awaiting_kim])
async def test_thanks_and_agreement_get_no_post(office, start):
    thread = await start(office, TOPIC)
    office.script = amended(lambda who, request: {"M1": "thanks"} if who == "triage" else None)
    assert [words for words in THANKS if await answers_to(office, thread, words)] == []
    assert len(office.model.requests) == 7 + len(THANKS) and not office.slack.ephemerals(SAM)


@pytest.mark.parametrize(
    "typed",
    [
        f"{TOPIC} --quiet",
        f"--quiet {TOPIC}",
        f"{TOPIC} —quiet",
        f"—quiet {TOPIC}",
        f"--quiet --rounds 2 {TOPIC}",
        f"{TOPIC} --Quiet yes --rounds 2",
        f"--quiet=true {TOPIC}",
    ],
)
async def test_a_quiet_debate_posts_only_its_verdict(office, typed):
    thread = await recommended(office, typed)
    assert len(thread.messages) == 2 and (await office.runs())[0]["topic"] == TOPIC
    assert (await thread.window(SAM, "Show debate")).count("speaks, call") == 6


async def test_a_topic_that_starts_with_no_is_not_quiets_value(office):
    thread = await recommended(office, "--quiet No meetings on Fridays?")
    assert not thread.speakers and "No meetings on Fridays?" in thread.root


async def test_quiet_can_be_a_channels_default_which_a_debate_can_undo(office):
    assert "Saved" in await office.command("/moot defaults --quiet")
    assert not (await recommended(office, TOPIC)).speakers
    for typed in (f"{TOPIC} --quiet=no", f"{TOPIC} --quiet no", f"--quiet=off {TOPIC}"):
        assert len((await recommended(office, typed)).speakers) == 6, typed
    assert "takes `yes` or `no`" in await office.command(f"/debate {TOPIC} --quiet=maybe")


@pytest.mark.parametrize(
    ("default", "chosen", "turns"), [("no", "yes", 0), ("yes", None, 0), ("yes", "no", 6)]
)
async def test_the_form_asks_where_the_turns_go(office, default, chosen, turns):
    await office.command(f"/moot defaults --quiet {default}")
    await office.command("/debate")
    await office.slack.submit(ALEX, {"topic": TOPIC} | ({"quiet": chosen} if chosen else {}))
    thread = await office.new_thread()
    await thread.verdict()
    assert len(thread.speakers) == turns


async def test_in_a_quiet_debate_only_a_question_is_answered_in_the_thread(office):
    office.hold("skeptic")
    thread = await office.debate(f"{TOPIC} --quiet")
    await thread.say(KIM, "We have no DBA.")
    await thread.say(SAM, "Skeptic, why?")
    office.release()
    await thread.verdict()
    await office.idle()
    assert thread.speakers == ["Skeptic"]
    assert await answers_to(office, thread, "The licence ends in May.") == [None]


async def test_votes_are_behind_one_button_unless_they_were_asked_for(office):
    thread = await recommended(office, TOPIC)
    assert not thread.having("Vote: ")
    await thread.vote(SAM, "No")
    await thread.shows("Sam dissents.")
    await thread.vote(SAM, "Yes")
    await office.until(lambda: not thread.having("dissents"))
    assert (await awaiting_kim(office, TOPIC)).having("Vote: No")
