import json

from handlers.playground.text import visible
from tests.stories.test_asking import ASKED, HOUR, MINUTE, SPLIT, asking, judging
from tests.support.office import ALEX, KIM, SAM

CHECK, LIVE_WITH = "Check with people", "Can you live with"
WHY = "The rollback has never been rehearsed by anyone."


async def proposed(office, flags="", answers=SPLIT):
    thread = await asking(office, f"--ask @team --wait 2h {flags}")
    for user, fields in ({ALEX: {"option": "ship"}} | answers).items():
        await office.answer(user, ASKED, **fields)
    await thread.shows("Advice: ship" if "decider" in flags else "Recommended: ship")
    return thread


async def checking(office, flags=""):
    thread = await proposed(office, flags)
    await thread.click(ALEX, CHECK)
    await thread.shows("0 of 3 have answered")
    return thread


async def after(office, seconds):
    await office.idle()
    office.clock.advance(seconds)
    await office.idle()
    await office.idle()


def everywhere(office, thread):
    prompts = [request.user for request in office.model.requests if request.schema_name != "stance"]
    return "\n".join([*map(visible, thread.messages), *prompts])


async def test_answers_are_sealed_then_an_objection_earns_one_round_and_silence_is_no_consent(office):
    thread = await proposed(office)
    await thread.click(SAM, CHECK)
    await office.told(SAM, "Only")
    await thread.click(ALEX, CHECK)
    assert "*ship* — Go with ship." in visible(await office.dm(SAM, LIVE_WITH))
    await office.press(SAM, LIVE_WITH, "I can live with it")
    assert list(await office.answer(KIM, LIVE_WITH)) == ["text:0"]
    await office.slack.submit(KIM, {"text:0": WHY})
    await thread.shows("2 of 3 have answered")
    await office.restart()
    await after(office, HOUR + MINUTE)
    assert WHY not in everywhere(office, thread) + json.dumps(await office.runs())
    await office.dm(ALEX, "Reminder: ")

    await after(office, HOUR)
    await thread.shows("unchanged: ship")
    assert "*Can live with it:* Sam\n*Object:* Kim\n*Did not say:* Alex" in await thread.verdict()
    assert f"*Kim* objects: {WHY}" in await thread.shows("What people said of the proposal")
    assert WHY in office.prompts("judge")[1] and len(office.prompts("judge")) == 2
    assert not thread.having(CHECK)
    assert (await office.runs())[0]["consent"] == {
        "sealed": False,
        "answered": 2,
        "consents": 1,
        "objections": 1,
        "consenting": [SAM],
        "objecting": [KIM],
    }


async def test_revised_advice_claims_no_consent_and_a_deleted_objection_is_gone(office):
    thread = await checking(office, "--decider @Alex")
    judging(office, decision="hold")
    for user in (ALEX, SAM):
        await office.press(user, LIVE_WITH, "I can live with it")
    request = await office.dm(KIM, LIVE_WITH)
    ts = await office.write(KIM, f"objection, because {WHY}", request["ts"])
    await office.dm(KIM, "Counted: objection")
    await after(office, MINUTE)
    said = await thread.shows("Advice: hold")
    assert "Nobody has been asked about this" in said and "*Object:* Kim" in said and CHECK not in said
    assert WHY not in await thread.shows("What people answered")
    assert {vote["by"]: vote["option"] for vote in (await office.runs())[0]["votes"]}[KIM] == "hold"

    await office.slack.delete(request["channel"], ts)
    await office.idle()
    assert WHY not in "".join(map(visible, thread.messages)) + json.dumps(await office.runs())
    assert "*Did not say:* Kim" in await thread.shows("Advice: hold")


async def test_an_anonymous_check_needs_three_answers_to_show_any(office):
    thread = await checking(office, "--anonymous")
    await office.press(SAM, LIVE_WITH, "I can live with it")
    await office.answer(KIM, LIVE_WITH, why=WHY)
    await after(office, 2 * HOUR)
    assert "too few to stay anonymous" in await thread.verdict() and WHY not in everywhere(office, thread)
    await office.dm(KIM, "your answer was shown to nobody")

    await thread.click(ALEX, CHECK)
    for user in (ALEX, SAM):
        await office.press(user, LIVE_WITH, "I can live with it")
    request = await office.dm(KIM, LIVE_WITH)
    await office.write(KIM, f"objection, because {WHY}", request["ts"])
    request = await office.dm(SAM, LIVE_WITH)
    await office.press(SAM, LIVE_WITH, "Pass")
    ts = await office.write(SAM, "consent", request["ts"])
    await after(office, MINUTE)
    await thread.shows("unchanged: ship")
    assert "*Can live with it:* 2 of 3\n*Object:* 1 of 3" in await thread.verdict()
    assert WHY in office.prompts("judge")[1] and "Kim" not in everywhere(office, thread)

    await office.slack.delete(request["channel"], ts)
    await office.dm(KIM, "taken out of the thread too")
    await office.idle()
    assert "too few to stay anonymous" in await thread.verdict()
    assert WHY not in "".join(map(visible, thread.messages)) + json.dumps(await office.runs())


async def test_a_check_ends_unheard_when_a_person_decides_otherwise(office):
    thread = await checking(office)
    await office.answer(KIM, LIVE_WITH, why=WHY)
    await thread.say(ALEX, "RESULT: hold")
    await office.dm(KIM, "your answer was shown to nobody")
    await after(office, 3 * HOUR)
    assert WHY not in everywhere(office, thread) and not thread.having(CHECK)
    assert not [one for one in office.slack.dms(SAM) if "Reminder" in visible(one)]


async def test_there_is_nothing_to_check_where_all_chose_the_verdict(office):
    thread = await proposed(office, answers={SAM: {"option": "ship"}, KIM: {"option": "ship"}})
    assert not thread.having(CHECK)


async def test_the_words_of_the_button_and_a_bare_yes_or_no_need_no_model(office):
    thread = await checking(office)
    before = len(office.prompts("stance"))
    for user, typed in {SAM: "I can live with it.", KIM: "No, I object", ALEX: "yes"}.items():
        await office.write(user, typed, (await office.dm(user, LIVE_WITH))["ts"])
    await after(office, MINUTE)
    await thread.shows("*Can live with it:* Alex and Sam\n*Object:* Kim")
    assert len(office.prompts("stance")) == before
