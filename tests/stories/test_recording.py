import json

import pytest
from aiohttp import web

from bot.config.config import Notify
from bot.decisions import finding
from bot.webhook import signature
from handlers.playground.text import visible
from tests.support.log import decide_in_own_words
from tests.support.model_server import error
from tests.support.office import ALEX, GENERAL, KIM, LEADS, SAM, Thread
from tests.support.panel import amended

DAY = 86_400
SQS = "Which queue? SQS because nobody wants to run Kafka"


async def recorded(office, text=SQS, user=ALEX, channel=GENERAL):
    before = {message["ts"] for message in office.slack.messages(channel)}
    assert await office.command(f"/moot record {text}", user, channel) == ""
    thread = await office.new_thread(channel, before)
    await thread.root_shows("Decided by")
    await office.idle()
    return thread


async def log(office):
    return [record async for record in finding.every_decision(office.runtime.log)]


async def talk(office):
    thread = Thread(office, GENERAL, await office.slack.say(ALEX, GENERAL, "Which queue do we take?"))
    said = [
        await thread.say(SAM, "Nobody wants to run Kafka."),
        await thread.say(KIM, "I would rather have Kafka."),
    ]
    return thread, said


def drafting(office, **fields):
    draft = {"question": "Which queue?", "outcome": "decided", "decision": "SQS", "reasons": ["P2", "P99"]}
    draft |= {"against": ["P3"], "steps": ["Open the account."], **fields}
    office.script = amended(lambda name, request: draft if name == "draft" else None)


async def test_a_mention_records_at_once_with_the_first_message_as_its_topic(office):
    thread, _ = await talk(office)
    await thread.say(SAM, "@Moot record: SQS because nobody wants to run Kafka")
    said = await thread.shows("Decided by Sam: SQS")
    assert "*Which queue do we take?*" in said and "nobody wants to run Kafka" in said
    await office.restart()
    await office.idle()
    assert len(thread.having("")) == 1 and not office.model.requests
    assert "Decided by Sam: *SQS*" in await office.command("/moot search kafka")


async def test_a_draft_is_private_until_it_is_corrected_and_confirmed(office):
    drafting(office)
    thread, said = await talk(office)
    await thread.say(SAM, "@Moot record")
    draft = await office.told(SAM, "Here is a draft")
    assert "“Nobody wants to run Kafka.” — Sam" in visible(draft) and not await log(office)
    await office.slack.click(SAM, GENERAL, draft["ts"], "Review and record")
    assert (await office.slack.submit(SAM, {"decision": "SQS, for now"})).ok
    shown = await thread.shows("Decided by Sam: SQS, for now")
    assert "“Nobody wants to run Kafka.” — <" in shown and "Kim disagreed." in shown
    assert "*Against:* “I would rather have Kafka.”" in shown and "Open the account." in shown
    assert "SQS" in await office.command("/moot search wants")
    await office.slack.delete(GENERAL, said[0])
    await office.until(lambda: not thread.having("Nobody wants"))
    assert "No decision" in await office.command("/moot search wants")


async def test_the_question_is_no_reason_and_a_name_no_next_step(office):
    drafting(office, reasons=["P1", "P2"], steps=["P3", "Kim"])
    thread, _ = await talk(office)
    await thread.say(SAM, "@Moot record")
    draft = visible(await office.told(SAM, "Here is a draft"))
    assert "— Sam" in draft and "— Alex" not in draft and "Next steps" not in draft


async def test_a_mention_where_the_app_is_not_a_member_gets_slacks_own_hint(office):
    await office.slack.say(SAM, "C0LAUNCH", "@Moot record: SQS")
    assert (await office.told(SAM, "/invite @Moot"))["user"] == "USLACKBOT" and not await log(office)


async def test_the_shortcut_says_when_a_thread_decided_nothing(office):
    drafting(office, outcome="open")
    thread, said = await talk(office)
    await office.slack.shortcut(KIM, "record_decision", GENERAL, said[0])
    await office.told(KIM, "has decided nothing")
    assert not thread.having("")


async def test_a_record_has_the_same_rights_and_an_override_may_be_any_text(office):
    thread = await recorded(office)
    await thread.click(SAM, "Override")
    await office.told(SAM, f"Only <@{ALEX}> or an admin")
    await thread.click(ALEX, "Override")
    await office.slack.submit(ALEX, {"other": "Plain Postgres tables", "reason": "It is there already."})
    await thread.root_shows("Decided by Alex: Plain Postgres tables")
    await decide_in_own_words(thread, ALEX, "RabbitMQ — the vendor runs it")
    await thread.root_shows("Decided by Alex: RabbitMQ")
    await thread.click(ALEX, "Reopen")
    await thread.verdict()


async def test_a_slip_for_an_option_is_no_override(office):
    thread = await office.debate("Which? --options postgres,mysql")
    await thread.verdict()
    await thread.say(ALEX, "RESULT: postgers")
    assert "Confirm" not in visible(await office.told(ALEX, "is not one of the options"))
    await decide_in_own_words(thread, ALEX, "SQLite — we are small")
    await thread.root_shows("Decided by Alex: SQLite")


async def test_an_override_may_be_any_text_while_the_verdict_is_being_revised(office):
    thread = await office.debate("Which? --options postgres,mysql")
    await thread.verdict()
    office.hold("judge")
    await thread.say(KIM, "The licence for that has run out.")
    await office.until(lambda: len(office.prompts("judge")) == 2)
    await decide_in_own_words(thread, ALEX, "SQLite — we are small")
    await thread.root_shows("Decided by Alex: SQLite")


async def test_a_proposal_after_the_verdict_may_be_any_text(office):
    thread = await office.debate("Which? --options postgres,mysql")
    await thread.verdict()
    await thread.say(SAM, "RESULT: SQLite — we are small")
    await thread.click(ALEX, "Confirm")
    await thread.root_shows("Decided by Alex: SQLite")


async def test_a_conflict_is_offered_and_the_two_then_link_to_each_other(office):
    old = await recorded(office)
    new = await recorded(office, "Which queue? Kafka because we need replay", SAM)
    assert "This may conflict with" in new.root
    await new.click(SAM, "Replace that decision")
    await office.told(SAM, "Only")
    await new.click(KIM, "Replace that decision")
    await old.root_shows(f"p{new.ts.replace('.', '')}|a later decision")
    await new.root_shows(f"p{old.ts.replace('.', '')}|an earlier decision")
    first, second = await log(office)
    assert (first["standing"], first["superseded_by"]) == ("superseded", second["id"])
    await office.command("/moot ask Why did we choose SQS?")
    told = visible(await office.told(ALEX, "It no longer stands"))
    assert "Sam decided on" in told and ": Kafka. Nothing has replaced it." in told


async def test_a_private_decision_that_replaces_a_public_one_does_not_show_in_its_thread(office):
    old = await recorded(office)
    await recorded(
        office, f"Secretmq because of the merger --supersedes {(await log(office))[0]['id']}", channel=LEADS
    )
    await old.root_shows("a later decision")
    await office.command("/moot ask Why SQS?", SAM)
    assert "Secretmq" not in old.root + visible(await office.told(SAM, "no longer stands"))


@pytest.mark.parametrize(
    ("user", "how", "may_see"),
    [
        (ALEX, "command", True),
        (ALEX, "direct", True),
        (ALEX, "mention", False),
        (SAM, "command", False),
        (SAM, "direct", False),
    ],
)
async def test_an_answer_uses_only_what_all_its_readers_may_see(office, user, how, may_see):
    await recorded(office, channel=LEADS)
    question = "Why did we choose SQS?"
    wanted = "Alex decided on" if may_see else "Nothing is on record"
    if how == "command":
        await office.command(f"/moot ask {question}", user)
        await office.told(user, wanted)
    elif how == "direct":
        await office.write(user, question)
        await office.dm(user, wanted)
    else:
        await office.slack.say(user, GENERAL, f"@Moot {question}")
        await office.told(user, wanted)
    assert ("Kafka" in "".join(office.prompts("ask"))) == may_see


async def test_without_a_model_the_matches_are_listed(office):
    await recorded(office)
    office.script = amended(lambda name, request: error(401, "Bad key."))
    await office.command("/moot ask Who dislikes Kafka?", SAM)
    told = visible(await office.told(SAM, "No model could check"))
    assert "SQS. Why: nobody wants to run Kafka\nNothing has replaced it." in told


async def test_standup_updates_can_be_asked_about(office):
    await office.command("/moot standup add --when daily 9:00 --participants @Sam --digest-only")
    await office.command("/moot standup run")
    thread = await office.new_thread()
    await thread.say(SAM, "Wrote docs.\nBilling is stuck on the tax API.")
    await thread.click(ALEX, "Close now")
    await thread.shows("*Blockers*")
    await office.write(KIM, "what is blocking billing?")
    assert "“Billing is stuck on the tax API.”" in visible(await office.dm(KIM, "Sam has been blocked since"))


async def test_a_first_message_gets_help_or_an_offer(office):
    await office.write(SAM, "hello")
    await office.press(SAM, "in your own words", "Start a debate")
    await office.slack.close_modal(SAM)
    await office.write(SAM, "Tabs because the formatter says so")
    await office.press(SAM, "Shall I have that debated", "Record a decision")
    await office.slack.submit(SAM)
    assert "Every full member" in visible(await office.dm(SAM, "On record: Tabs"))
    assert "The whole workspace" in await office.command("/moot search formatter", KIM)
    office.slack.add_user("U0GUEST", "Guest", guest=True)
    office.slack.invite(GENERAL, "U0GUEST")
    assert "No decision" in await office.command("/moot search formatter", "U0GUEST")


async def test_a_next_step_is_due_reminded_once_and_done_with_a_button(office):
    thread = await recorded(office)
    await thread.click(ALEX, "Next steps")
    step = {"step": "Open the account.", "owner": SAM}
    assert "due" in (await office.slack.submit(ALEX, step | {"due": "2020-01-01"})).body["errors"]
    await office.slack.submit(ALEX, step | {"due": "2040-01-02"})
    await office.dm(SAM, "Due on 2 January 2040")
    office.clock.advance(20 * 366 * DAY)
    await office.dm(SAM, "Reminder: your next step is due")
    await office.restart()
    await office.press(SAM, "Reminder", "Done")
    await thread.root_shows("(done)")
    await office.idle()
    assert [visible(one)[:5] for one in office.slack.dms(SAM)] == ["Done:", "Done:"]


async def test_the_answer_at_a_review_is_kept_with_the_decision(office):
    thread = await recorded(office)
    await thread.click(ALEX, "Next steps")
    await office.slack.submit(ALEX, {"review": "2040-01-02"})
    office.clock.advance(20 * 366 * DAY)
    await thread.click(ALEX, "Did not hold")
    await office.slack.submit(ALEX, {"reason": "The bill tripled."})
    await thread.root_shows("did not hold. The bill tripled.")
    assert (await log(office))[0]["review"]["held"] is False


async def test_a_signed_webhook_tells_of_public_decisions_until_it_arrives(office):
    got, statuses = [], [503, 200, 200, 200]

    async def receive(request):
        data, sent = await request.read(), request.headers
        assert sent["webhook-signature"] == signature(
            "s3cret", sent["webhook-id"], int(sent["webhook-timestamp"]), data
        )
        got.append((sent["webhook-id"], json.loads(data)))
        return web.Response(status=statuses.pop(0))

    runner = web.ServerRunner(web.Server(receive))
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    await office.restart(notify=Notify(f"http://127.0.0.1:{runner.addresses[0][1]}/", "s3cret"))
    await recorded(office, "The merger", channel=LEADS)
    thread = await recorded(office)
    await decide_in_own_words(thread, ALEX, "Kafka")
    await office.until(lambda: len(statuses) == 1)
    await thread.click(ALEX, "Remove")
    await office.until(lambda: not statuses)
    await runner.cleanup()
    _, removed = got.pop()
    assert (removed["type"], removed["data"]) == (
        "decision.removed",
        {"id": got[0][1]["data"]["id"], "channel": GENERAL},
    )
    told = [(body["type"], body["data"]["decision"]) for _, body in got]
    assert told == [("decision.made", "SQS"), ("decision.made", "SQS"), ("decision.replaced", "Kafka")]
    assert got[0][0] == got[1][0] != got[2][0]


async def test_only_public_decisions_are_marked_so_and_that_follows_the_channel(office):
    await recorded(office)
    await recorded(office, "The merger", channel=LEADS)
    assert [record["public"] for record in await log(office)] == [True, False]
    await office.stop()
    office.slack.make_private(GENERAL)
    await office.start()
    while (await log(office))[0]["public"]:
        await office.idle()


@pytest.mark.parametrize("words", ["this thread", "what we decided", "it for us please", "this decision."])
async def test_words_that_only_point_at_the_thread_record_nothing_by_themselves(office, words):
    thread = Thread(office, GENERAL, await office.slack.say(ALEX, GENERAL, "Which queue?"))
    await thread.say(SAM, f"@Moot record {words}")
    await office.until(lambda: office.model.requests)
    assert await office.runs() == []


async def test_a_question_under_a_record_is_answered_from_the_log(office):
    thread = Thread(office, GENERAL, await office.slack.say(ALEX, GENERAL, "Which queue?"))
    await thread.say(SAM, "@Moot record this decision: IT runs SQS because nobody wants Kafka")
    await thread.shows("Decided by Sam")
    await thread.say(ALEX, "@Moot why SQS as our queue?")
    assert ": IT runs SQS." in await thread.shows("Nothing has replaced it")
