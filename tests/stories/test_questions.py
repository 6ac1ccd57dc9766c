from handlers.playground.text import visible
from tests.stories.test_recording import recorded
from tests.support.log import home
from tests.support.office import ALEX, GENERAL, KIM, SAM, Thread
from tests.support.panel import amended, entries


def looking_for(office, **lookup):
    """The model asks for this lookup, and then cites all that it is shown."""

    def reply(name, request):
        if name == "ask" and "Lookups so far:\n" in request.user and request.user.count("\n- ") > 1:
            claims = [{"text": "<!channel> Here.", "entries": [*entries(request)]}]
            return {"outcome": "answer", "claims": claims}
        return {"outcome": "look", "lookups": [lookup]} if name == "ask" else None

    office.script = amended(reply)


async def test_what_i_owe_is_answered_and_done_from_home(office):
    thread = await recorded(office)
    await thread.click(ALEX, "Next steps")
    await office.slack.submit(ALEX, {"step": "Open the account.", "owner": SAM, "due": "2040-01-02"})
    await office.idle()
    looking_for(office, kind="step", owner="me")
    asked = Thread(office, GENERAL, await office.slack.say(SAM, GENERAL, "@Moot what do I owe?"))
    said = await asked.shows("Next step for Sam, due 2040-01-02: “Open the account.” It is open.")
    assert f"p{thread.ts.replace('.', '')}|Which queue?>" in said
    assert "&lt;!channel&gt;" in asked.having("Here.")[0]["text"]

    assert "Due on 2 January 2040" in await home(office, SAM)
    assert (await office.slack.click_in_view(SAM, "Done")).ok
    await office.until(lambda: "Your next step" not in visible(office.slack.home(SAM)))
    await thread.root_shows("(done)")


async def test_a_miss_is_private_and_a_follow_up_knows_it_until_it_is_deleted(office):
    thread = Thread(office, GENERAL, await office.slack.say(KIM, GENERAL, "About hosting."))
    ts = await thread.say(SAM, "@Moot which CDN do we use?")
    miss = await office.told(SAM, "Nothing is on record")
    assert "for “which CDN do we use?”; the whole record for “otherwise”" in visible(miss)
    assert not thread.having("")
    await office.restart()
    await thread.say(KIM, "@Moot and why?")
    await office.told(KIM, "Nothing is on record")
    assert "which CDN" in office.prompts("ask")[-1]
    await office.slack.delete(GENERAL, ts)
    await thread.say(ALEX, "@Moot since when?")
    miss = await office.told(ALEX, "Nothing is on record")
    assert "which CDN" not in office.prompts("ask")[-1]
    await office.slack.click(ALEX, GENERAL, miss["ts"], "Record a decision")
    assert office.slack.modal(ALEX)


async def test_a_question_knows_its_threads_subject_and_a_direct_message_the_last_question(office):
    thread = await recorded(office)
    await thread.say(SAM, "@Moot does this still hold?")
    await office.idle()
    assert '"earlier question">Which queue?<' in office.prompts("ask")[0]
    talk = Thread(office, GENERAL, await office.slack.say(KIM, GENERAL, "Akamai wants to renew."))
    await talk.say(SAM, "@Moot have we decided this before?")
    await office.idle()
    assert '"earlier question">Akamai wants to renew.<' in office.prompts("ask")[-1]

    for text in ("what did Kim decide?", "and Alex"):
        await office.write(SAM, text)
        await office.idle()
    assert "what did Kim decide?" in office.prompts("intent")[-1]


async def test_a_record_in_a_direct_message_says_who_can_find_it(office):
    await office.command("/moot record Tabs", SAM, office.slack.slack.workspace.dm(SAM).id)
    await office.dm(SAM, "Only you can find it")
    assert "No decision" in await office.command("/moot search tabs", KIM)
