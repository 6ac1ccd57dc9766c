import pytest

from handlers.playground.text import visible
from tests.support.office import ALEX, GENERAL, KIM, SAM, TOPIC, Thread


async def test_bare_debate_opens_a_form_that_starts_it(office):
    await office.command("/debate")
    filled = {
        "topic": "Sign the vendor?",
        "context": "The contract is for three years.",
        "panelists": ["finance"],
        "guests": 'Legal = cares about GDPR, and about "fines"',
        "judge": "CFO = weighs cost, above all",
        "pattern": "panel",
        "options": "sign, walk away",
        "rounds": "1",
        "wait": "10 min",
        "decider": SAM,
    }
    await office.slack.submit(ALEX, filled)
    thread = await office.new_thread()
    await thread.shows("Advice: sign")
    assert sorted(thread.speakers) == ["Finance", "Legal"] and office.slack.modal(ALEX) is None
    assert 'cares about GDPR, and about "fines"' in office.prompts("legal")[0]
    assert (
        "three years" in office.prompts("judge")[0] and "weighs cost, above all" in office.prompts("judge")[0]
    )


async def test_a_form_left_as_it_is_gives_the_default_debate(office):
    await office.command("/debate")
    await office.slack.submit(ALEX, {"topic": TOPIC})
    thread = await office.new_thread()
    assert "7 calls" in await thread.window(ALEX, "Details") and len(thread.speakers) == 6


@pytest.mark.parametrize("picked", [{}, {"ask": [KIM]}])
async def test_a_form_keeps_the_group_that_the_channel_asks(office, picked):
    await office.command("/moot defaults --ask @Sam @team")
    await office.command("/debate")
    await office.slack.submit(ALEX, {"topic": TOPIC, **picked})
    await office.idle()
    [run] = await office.runs()
    assert set(run["asked"]["people"]) == {ALEX, SAM, KIM}


@pytest.mark.parametrize(
    ("usual", "picked", "decider"),
    [("anyone", {}, "anyone"), ("B0DEPLOY", {}, "B0DEPLOY"), ("anyone", {"decider": SAM}, SAM)],
)
async def test_a_form_keeps_a_decider_that_it_cannot_show_unless_one_is_picked(
    office, usual, picked, decider
):
    await office.command(f"/moot defaults --decider {usual}")
    await office.command("/debate")
    await office.slack.submit(ALEX, {"topic": TOPIC, **picked})
    assert [run["decider"] for run in await office.runs()] == [decider]


async def test_a_form_keeps_the_one_off_panelists_that_it_has_no_room_for(office):
    lenses = {name: f"{name} matter. " + "x" * 950 for name in ("Ann", "Bob", "Cy", "Di")}
    await office.command(f'/moot defaults --panelists "{",".join(map("=".join, lenses.items()))}"')
    await office.command("/debate")
    assert "Also seated, with no room here: Di." in visible(office.slack.modal(ALEX))
    await office.slack.submit(ALEX, {"topic": TOPIC})
    state = await office.runtime.log.state((await office.runs())[0]["id"])
    assert {one.name: one.lens for one in state.spec.panelists} == lenses


async def test_a_mistake_is_shown_at_its_field_and_the_form_stays_open(office):
    await office.command("/debate")
    for name, value in {
        "wait": "soon",
        "guests": "Legal",
        "options": "one",
        "panelists": ["finance"],
    }.items():
        ack = await office.slack.submit(ALEX, {"topic": TOPIC, name: value})
        assert list(ack.body["errors"]) == [name]
    assert office.slack.modal(ALEX) and not await office.runs()


async def chat(office):
    root = await office.slack.say(SAM, GENERAL, "Should we drop Python 3.9?")
    thread = Thread(office, GENERAL, root)
    await thread.say(KIM, "A fifth of our users are on it.")
    await thread.say(ALEX, "RESULT: no")
    return thread


async def test_the_shortcut_debates_in_the_thread_with_it_as_evidence(office):
    thread = await chat(office)
    await office.slack.shortcut(ALEX, "debate_this", GENERAL, thread.ts)
    await thread.verdict()
    await office.idle()
    assert "Should we drop Python 3.9?" in visible(thread.messages[3])
    assert "A fifth of our users" in office.prompts("skeptic")[0]
    assert len(office.slack.messages(GENERAL)) == 1 and not thread.having("Answering")


async def test_a_mention_debates_in_the_thread_once(office):
    thread = await chat(office)
    await thread.say(ALEX, "@Moot debate Drop it in June? --rounds 1")
    await office.slack.redeliver(new_id=True)
    await thread.verdict()
    await office.restart()
    await office.idle()
    assert [(run["topic"], run["rounds"]) for run in await office.runs()] == [("Drop it in June?", 1)]


async def test_a_bare_mention_takes_the_first_message_for_its_topic(office):
    thread = await chat(office)
    await thread.say(ALEX, "@Moot debate this")
    await thread.verdict()
    assert (await office.runs())[0]["topic"] == "Should we drop Python 3.9?"


async def test_a_thread_has_one_live_debate(office):
    office.hold("skeptic")
    thread = await office.debate()
    await thread.say(SAM, "@Moot debate Something else?")
    await office.told(SAM, "A debate is running in this thread")
    assert len(await office.runs()) == 1


async def test_a_mention_that_asks_for_nothing_gets_a_hint(office):
    await office.slack.say(SAM, GENERAL, "@Moot hello")
    await office.told(SAM, "in your own words")


async def test_a_bare_number_is_seconds_and_the_starter_is_told_so(office):
    await office.debate(f"{TOPIC} --wait 10")
    await office.told(ALEX, "means 10 seconds. For minutes, write")


async def test_what_keyboards_add_changes_neither_a_command_nor_a_result(office):
    thread = await office.debate("\u200eWhere to host --options：AWS、Google\u2060 Cloud")
    await thread.verdict()
    await thread.say(ALEX, "\u202aRE\xadSULT：Google Cloud\u202c")
    await thread.shows("Decided by Alex")
    [run] = await office.runs()
    assert (run["topic"], run["verdict"]["decision"]) == ("Where to host", "Google Cloud")


async def test_a_form_names_its_own_field_in_an_error(office):
    await office.command("/debate")
    ack = await office.slack.submit(ALEX, {"topic": TOPIC, "options": "one"})
    assert ack.body["errors"]["options"].startswith("“Options” takes") and "--" not in str(ack.body)


async def test_slackbots_automatic_reply_is_nobodys(office):
    office.slack.add_user("USLACKBOT", "Slackbot")
    thread = await office.debate(f"{TOPIC} --rounds 1 --wait 1h")
    await thread.shows("The floor is open")
    await thread.say("USLACKBOT", "Skeptic, did you mean folks?")
    await thread.say(SAM, "Operator, why?")
    await thread.shows("Answering Sam")
    assert not [request for request in office.model.requests if "folks" in request.text]
