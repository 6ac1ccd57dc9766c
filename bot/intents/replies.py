"""The requests that only get an answer: a question, a summary, a table, help, and what Moot cannot do."""

import asyncio
from contextlib import suppress
from datetime import date, datetime, time
from functools import partial

from bot.agents.intent import RecapDetails, summarise
from bot.debates.actions import check_decider
from bot.debates.briefs import NO_BRIEF, show_brief
from bot.decisions import questions
from bot.decisions.recap import MOST_SECONDS, USUAL_SECONDS
from bot.discussion.spec import Place
from bot.errors import Refusal
from bot.eventlog import offers
from bot.eventlog.inbox import InboxItem
from bot.eventlog.offers import Offer
from bot.eventlog.transaction import Transaction, new_id
from bot.intents.asked import NO_MODEL, Asked
from bot.runs.visible_runs import read_visible
from bot.server.inbox import Private, Reply
from bot.server.server import Server
from bot.slack.markup import escape
from bot.slack.render import offers as render
from bot.slack.render.notices import note
from storage import inbox

MOST_SUMMED_UP = 200
"""Of a longer thread, its first message and its last ones are read."""
MOST_STOPPABLE = 10


async def question(asked: Asked) -> Reply:
    """Answer from the log where the question was put. A miss is for the asker alone."""
    draft, is_found = await asked.server.intake.desk.answer(
        asked.item.model_copy(update={"text": asked.said.typed}), asked.subject
    )
    # In private, the log may hold more for them than for the whole channel.
    return draft if is_found else asked.miss(draft, may_search=not asked.is_direct)


async def ask(server: Server, item: InboxItem) -> Reply:
    """Answer a question that came with `/moot ask` or a button, and so has no message."""
    draft, is_found = await server.intake.desk.answer(item)
    if is_found or not item.where.channel:
        return draft
    user, channel, now = item.where.user, item.where.channel, server.runtime.clock.now()
    offer = Offer(key=new_id(), at=now, user=user, channel=channel, text=escape(item.text))
    return Private(render.ways_on(draft, ("debate", "record"), offer.value), offer)


async def summary(asked: Asked) -> Reply:
    """Sum up a thread for the asker alone. Code says where its debate stands."""
    workspace, thread, channel = asked.server.workspace, asked.thread, asked.offer.channel
    found = [one for one in asked.before if one.get("user") or one.get("bot_id")]
    shown = [*found[:1], *found[1:][1 - MOST_SUMMED_UP :]]
    await workspace.people.strangers({one["user"] for one in shown if one.get("user")})
    read = await asyncio.gather(*(workspace.reader.read(channel, one) for one in shown))
    talk = {one.ts: (one.author.name, one.text) for one in read if one.text.strip()}
    points = await questions.call_alone(
        asked.server.runtime, "summary", partial(summarise, asked.said.typed, talk)
    )
    state = (thread.about(thread.latest).current or thread.latest) if thread and thread.latest else None
    if not points and state and state.current_verdict:
        verdict = state.current_verdict.verdict
        texts = [(text, None) for text in (verdict.summary, verdict.reasoning) if text]
        return Private(
            render.summary(state, texts, "No model could read the thread, so this is its verdict.")
        )
    if not points:
        raise Refusal("No model could read this thread just now, so I have no summary. Ask again later.")
    place = Place(team=workspace.api.me.team, channel=channel, url=workspace.api.me.url)
    linked = [(text, ts and f"{place.link(ts)}?thread_ts={asked.said.thread_ts}") for text, ts in points]
    left_out = f" It skipped {len(found) - len(shown)} early replies." * (len(found) > len(shown))
    return Private(render.summary(state, linked, f"A model wrote these points, for you alone.{left_out}"))


async def table(asked: Asked) -> Reply:
    """Post the debate's brief, which has its options side by side."""
    debate = asked.thread.latest if asked.thread else None

    def show(tx: Transaction) -> bool:
        # With its item gone in the same commit, a restart does not show it again.
        is_shown = bool(debate and show_brief(tx, tx.load(debate.id), asked.by.id))
        return is_shown and inbox.remove(tx.db, asked.offer.key)

    if not await asked.server.runtime.log.write(show):
        raise Refusal(f"I have no table of this. {NO_BRIEF}")
    return None


async def recap(asked: Asked) -> Reply:
    """Give the asker alone a recap, of the last week unless they name a day."""
    details, now = await asked.details(RecapDetails) or RecapDetails(), asked.server.runtime.clock.now()
    since = now - USUAL_SECONDS
    with suppress(ValueError):
        day = datetime.combine(date.fromisoformat(details.since.strip()), time.min, asked.written.at.tzinfo)
        since = max(day.timestamp(), now - MOST_SECONDS) if day.timestamp() < now else since
    channel = await asked.place(details.channel) or asked.offer.channel
    return Private(await asked.server.recaps.for_person(asked.by.id, channel, since))


async def stop(asked: Asked) -> Reply:
    """Withdraw a request that waits, and offer to stop the thread's debate, or else the asker's own."""
    server = asked.server
    if waiting := asked.waiting:
        await server.runtime.log.write(lambda tx: offers.remove(tx, waiting.key))
    elif asked.thread and asked.thread.busy and (live := asked.thread.live):
        check_decider(live, asked.by, or_starter=True)
        return Private(render.stoppable([live]))
    running = await read_visible(
        server.runtime.log,
        server.workspace,
        asked.by.id,
        lambda seen: seen.running(MOST_STOPPABLE, asked.by.id),
    )
    dropped = "I have dropped the request that was waiting for your click. " * bool(waiting)
    if running:
        return Private(render.stoppable(running, dropped))
    return Private(note(dropped.strip() or "You have no debate running."))


async def greet(asked: Asked) -> Reply:
    return Private(render.welcome())


async def thanks(asked: Asked) -> Reply:
    """Say nothing, unless the person may think that their words have started something."""
    return "Nothing has happened yet: press the button above to go ahead." if asked.waiting else None


async def other(asked: Asked) -> Reply:
    return asked.miss(
        note("I can’t do that. I debate and review, keep and find decisions, and run standups.")
    )


async def remark(asked: Asked) -> Reply:
    shared = " A debate reads what you shared." * bool(asked.said.sources)
    return asked.miss(note(f"Shall I have that debated, or put it on record?{shared}"))


async def unread(asked: Asked) -> Reply:
    return asked.miss(note(NO_MODEL))
