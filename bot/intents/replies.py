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
from bot.intents.plain_request import NO_MODEL, PlainRequest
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


async def question(request: PlainRequest) -> Reply:
    """Answer from the log where the question was put. A miss is for the asker alone."""
    draft, is_found = await request.server.intake.desk.answer(
        request.item.model_copy(update={"text": request.said.typed}), request.subject
    )
    # In private, the log may hold more for them than for the whole channel.
    return draft if is_found else request.miss(draft, may_search=not request.is_direct)


async def question_without_message(server: Server, item: InboxItem) -> Reply:
    """Answer a question that came with `/moot ask` or a button, and so has no message."""
    draft, is_found = await server.intake.desk.answer(item)
    if is_found or not item.where.channel:
        return draft
    user, channel, now = item.where.user, item.where.channel, server.runtime.clock.now()
    offer = Offer(key=new_id(), at=now, user=user, channel=channel, text=escape(item.text))
    return Private(render.ways_on(draft, ("debate", "record"), offer.value), offer)


async def summary(request: PlainRequest) -> Reply:
    """Sum up a thread for the asker alone. Code says where its debate stands."""
    workspace, thread, channel = request.server.workspace, request.thread, request.offer.channel
    found = [one for one in request.before if one.get("user") or one.get("bot_id")]
    shown = [*found[:1], *found[1:][1 - MOST_SUMMED_UP :]]
    await workspace.people.strangers({one["user"] for one in shown if one.get("user")})
    read = await asyncio.gather(*(workspace.reader.read(channel, one) for one in shown))
    talk = {one.ts: (one.author.name, one.text) for one in read if one.text.strip()}
    points = await questions.call_alone(
        request.server.runtime, "summary", partial(summarise, request.said.typed, talk)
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
    linked = [(text, ts and f"{place.link(ts)}?thread_ts={request.said.thread_ts}") for text, ts in points]
    left_out = f" It skipped {len(found) - len(shown)} early replies." * (len(found) > len(shown))
    return Private(render.summary(state, linked, f"A model wrote these points, for you alone.{left_out}"))


async def table(request: PlainRequest) -> Reply:
    """Post the debate's brief, which has its options side by side."""
    debate = request.thread.latest if request.thread else None

    def show(tx: Transaction) -> bool:
        # With its item gone in the same commit, a restart does not show it again.
        is_shown = bool(debate and show_brief(tx, tx.load(debate.id), request.by.id))
        return is_shown and inbox.remove(tx.db, request.offer.key)

    if not await request.server.runtime.log.write(show):
        raise Refusal(f"I have no table of this. {NO_BRIEF}")
    return None


async def recap(request: PlainRequest) -> Reply:
    """Give the asker alone a recap, of the last week unless they name a day."""
    details, now = await request.details(RecapDetails) or RecapDetails(), request.server.runtime.clock.now()
    since = now - USUAL_SECONDS
    with suppress(ValueError):
        day = datetime.combine(date.fromisoformat(details.since.strip()), time.min, request.written.at.tzinfo)
        since = max(day.timestamp(), now - MOST_SECONDS) if day.timestamp() < now else since
    channel = await request.place(details.channel) or request.offer.channel
    return Private(await request.server.recaps.for_person(request.by.id, channel, since))


async def stop(request: PlainRequest) -> Reply:
    """Withdraw a request that waits, and offer to stop the thread's debate, or else the asker's own."""
    server = request.server
    if waiting := request.waiting:
        await server.runtime.log.write(lambda tx: offers.remove(tx, waiting.key))
    elif request.thread and request.thread.busy and (live := request.thread.live):
        check_decider(live, request.by, or_starter=True)
        return Private(render.stoppable([live]))
    running = await read_visible(
        server.runtime.log,
        server.workspace,
        request.by.id,
        lambda seen: seen.running(MOST_STOPPABLE, request.by.id),
    )
    dropped = "I have dropped the request that was waiting for your click. " * bool(waiting)
    if running:
        return Private(render.stoppable(running, dropped))
    return Private(note(dropped.strip() or "You have no debate running."))


async def greet(request: PlainRequest) -> Reply:
    return Private(render.welcome())


async def thanks(request: PlainRequest) -> Reply:
    """Say nothing, unless the person may think that their words have started something."""
    return "Nothing has happened yet: press the button above to go ahead." if request.waiting else None


async def other(request: PlainRequest) -> Reply:
    return request.miss(
        note("I can’t do that. I debate and review, keep and find decisions, and run standups.")
    )


async def remark(request: PlainRequest) -> Reply:
    shared = " A debate reads what you shared." * bool(request.said.sources)
    return request.miss(note(f"Shall I have that debated, or put it on record?{shared}"))


async def unread(request: PlainRequest) -> Reply:
    return request.miss(note(NO_MODEL))
