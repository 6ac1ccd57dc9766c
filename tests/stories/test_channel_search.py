"""A debate looks in its own channel, if it is asked to, and keeps only what it quotes."""

import asyncio

import pytest

from bot.config.config import ScopedToken
from bot.debates.sources import add_sources
from bot.discussion.facts.search import channel_search
from bot.sources import channel
from tests.stories.test_erasure import holders, quoting
from tests.support.office import ALEX, GENERAL, KIM, LEADS, SAM
from tests.support.panel import amended
from tests.support.site import RUNS, Api

DAY = 86_400
TOPIC = "Should we launch invoicing on Friday? --rounds 1"
BLOCKER = "Legal has not signed the zanzibar addendum."
MATCH = "Invoices are rounded wrongly in the zanzibar office."


async def found(office):
    await office.idle()
    return [fact["text"] for fact in (await office.runs())[0]["facts"] if fact["source"]["kind"] == "message"]


def chatter(office, count):
    workspace = office.slack.slack.workspace
    for number in range(count):
        ts = workspace.new_ts()
        workspace.channels[GENERAL].messages[ts] = {"user": KIM, "text": f"Lunch {number}", "ts": ts}


async def search_for(office, words):
    run_id = (await office.runs())[0]["id"]
    await office.runtime.log.write(lambda tx: add_sources(tx, tx.load(run_id), [channel_search(words)]))


async def test_the_best_matches_and_the_latest_messages_are_quoted_and_nothing_else_is_kept(office):
    await office.slack.say(SAM, GENERAL, "Invoicing was broken last year.")
    office.clock.advance(31 * DAY)
    await office.slack.say(ALEX, LEADS, "Invoicing is being sold.")
    root = await office.slack.say(SAM, GENERAL, "Anything odd in the kumquat report?")
    await office.slack.say(KIM, GENERAL, MATCH, root)
    await office.slack.say(SAM, GENERAL, "The rollback drill failed.")
    chatter(office, 12)
    await office.slack.say(SAM, GENERAL, BLOCKER)
    thread = await office.debate(f"{TOPIC} --search --wait 1h")
    assert await found(office) == [MATCH, *(f"Lunch {number}" for number in range(1, 12)), BLOCKER]
    assert BLOCKER in office.prompts("skeptic")[0] and "Kim on 15 Feb 2026" in office.prompts("skeptic")[0]
    assert await holders(office, "kumquat") == []

    await thread.say(SAM, "Our own rollback takes an hour.")
    await office.idle()
    for words in ("rollback", "rounded", "unheard of"):
        await search_for(office, words)
    assert (await found(office))[13:] == ["The rollback drill failed."]
    [line] = [line for line in thread.root.splitlines() if "Searched" in line]
    assert "the question’s words, “rollback”, “rounded” and “unheard of”: 14 messages quoted" in line


async def test_without_the_flag_the_channel_is_not_read_whoever_asks(office):
    await office.slack.say(SAM, GENERAL, MATCH)
    await office.debate(f"{TOPIC} --wait 1h")
    await search_for(office, "invoices")
    assert await found(office) == [] and await holders(office) == []


@pytest.mark.parametrize("is_down", [False, True])
async def test_what_was_found_follows_its_edit_and_deletion(office, is_down):
    office.script = amended(quoting)
    root = await office.slack.say(SAM, GENERAL, BLOCKER)
    reply = await office.slack.say(KIM, GENERAL, MATCH, root)
    await office.slack.say(KIM, GENERAL, "Lunch?")
    await (await office.debate(f"{TOPIC} --search")).verdict()
    await office.idle()
    if is_down:
        await office.stop()
        office.slack.slack.delivery.late_retries = ()
    await office.slack.delete(GENERAL, reply)
    await office.slack.edit(GENERAL, root, "Legal has signed.")
    if is_down:
        office.clock.advance(3600)
        await office.start()
    assert await found(office) == ["Legal has signed.", "Lunch?"] and await holders(office) == []


async def test_a_message_that_is_deleted_during_the_search_is_not_kept(office, monkeypatch):
    fetched, deleted, find = asyncio.Event(), asyncio.Event(), channel.ChannelSearch.find

    async def slowly(*given):
        content = await find(*given)
        fetched.set()
        await deleted.wait()
        return content

    monkeypatch.setattr(channel.ChannelSearch, "find", slowly)
    ts = await office.slack.say(SAM, GENERAL, MATCH)
    thread = await office.debate(f"{TOPIC} --search")
    await fetched.wait()
    await office.slack.delete(GENERAL, ts)
    deleted.set()
    await thread.verdict()
    assert await holders(office) == [] and "nothing found" in thread.root


async def test_searches_take_no_room_from_people_and_say_what_they_left_out(office, monkeypatch):
    monkeypatch.setattr(channel, "MOST_THREADS", 1)
    monkeypatch.setattr("bot.debates.sources.MAX_IN_THREAD", 1)
    for text in ("Invoicing news", "Lunch"):
        await office.slack.say(KIM, GENERAL, f"A reply to {text}", await office.slack.say(SAM, GENERAL, text))
    thread = await office.debate(f"{TOPIC} --search --wait 1h")
    ts = await thread.say(SAM, BLOCKER, files={"plan.txt": b"Go slowly."})
    assert "A reply to Invoicing news" in await found(office)
    assert "replies in 1 of its 2 threads" in thread.root and "plan.txt>: read" in thread.root
    await search_for(office, BLOCKER)
    await office.idle()
    await office.slack.delete(GENERAL, ts)
    assert await holders(office) == [] and "zanzibar" not in thread.root


def lacks_a_fact(name, request):
    is_lacking = name == "judge" and BLOCKER not in request.user
    unknown = {"question": "Has Legal signed?", "matters": "It must.", "who": "Legal", "decides": True}
    return {"unknowns": [unknown]} if is_lacking else {"decision": "no"} if name == "judge" else None


@pytest.mark.parametrize("flags", ["", "--decider @Alex"])
async def test_a_verdict_that_lacks_a_fact_offers_a_search_which_revises_it(office, flags):
    office.script = amended(lacks_a_fact)
    await office.slack.say(KIM, GENERAL, BLOCKER)
    chatter(office, 12)
    thread = await office.debate(f"{TOPIC} {flags}")
    await thread.click(SAM, "Search this channel")
    await office.told(SAM, "can do that")
    assert await holders(office) == []
    await thread.click(ALEX, "Search this channel")
    await office.until(lambda: BLOCKER in office.prompts("judge")[-1])
    await office.idle()
    assert thread.having(": No")
    assert "“Has Legal signed?”: 13 messages quoted" in thread.root
    assert "search_channel" not in str(thread.messages)


async def test_a_scoped_token_gets_no_search_by_flag_default_panelist_or_button(office):
    token = ScopedToken("ci", "s" * 20, ("general",))
    office.script = amended(lacks_a_fact)
    await office.restart(tokens=(token,))
    await office.slack.say(SAM, GENERAL, MATCH)
    assert "Saved" in await office.command("/moot defaults --search")
    api, body = Api(office), {"topic": "Launch invoicing?", "channel": "general", "wait": "1h"}
    body["attach"] = [
        {"name": "ci.log", "text": f"See {office.slack.url}/archives/{GENERAL}/p1700000000000001"}
    ]
    headers = {"Authorization": f"Bearer {token.secret}"}
    async with api.http:
        refused = await api.call("POST", RUNS, 422, json=body | {"search": True}, headers=headers)
        await api.call("POST", RUNS, 201, json=body, headers=headers)
    thread = await office.new_thread()
    await search_for(office, "invoices")
    assert refused["field"] == "search" and await holders(office) == []
    assert "ci.log" in thread.root and "Linked to" not in thread.root
    await thread.click(ALEX, "Decide now")
    await thread.verdict()
    assert "search_channel" not in str(thread.messages)
