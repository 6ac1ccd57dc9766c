"""Has a model say what a mention or a direct message asks for, and hands it to that row of `ACTIONS`.

A row answers at once, or stores an offer and shows it. Only a click on an offer messages other people, sets
a schedule or makes a decision.
"""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from bot.agents.intent import read_kind
from bot.decisions import questions
from bot.discussion.kinds import kind_of
from bot.discussion.spec import Person
from bot.errors import Refusal
from bot.eventlog import offers
from bot.eventlog.inbox import UNREAD, InboxItem
from bot.eventlog.offers import Offer
from bot.eventlog.transaction import Transaction
from bot.intents import debates, records, replies, standups
from bot.intents.plain_request import PlainRequest, check_member
from bot.server.inbox import Private, Reply
from bot.server.server import Server
from bot.slack.render.blocks import Draft
from bot.slack.render.notices import note
from storage import inbox

EXPIRY_SECONDS = 3600
"""So often, offers that nobody took up are erased."""


@dataclass(frozen=True)
class Action:
    """One kind of request. The model knows it by `is_KIND` in agents/prompts/intent.toml."""

    answer: Callable[[PlainRequest], Awaitable[Reply]]
    start: Callable[[Server, Offer, Person], Awaitable[None]] | None = None
    """Carries out the offer that `answer` made."""
    fits: Callable[[PlainRequest], object] = lambda request: True
    """Whether it can be asked for here."""


async def _amend(request: PlainRequest) -> Reply:
    if request.waiting is None:
        return await replies.remark(request)
    return await ACTIONS[request.waiting.action].answer(request.amending(request.waiting))


def _is_under_debate(request: PlainRequest) -> bool:
    return bool(request.thread and request.thread.latest and kind_of(request.thread.latest).follows_up)


# Those that fit everywhere come first, so that every prompt begins alike.
ACTIONS: dict[str, Action] = {
    "question": Action(replies.question),
    "debate": Action(debates.debate, debates.start),
    "review": Action(debates.review, debates.start),
    "record": Action(records.record, records.start),
    "standup": Action(standups.standup, standups.start),
    "away": Action(standups.away),
    "recap": Action(replies.recap),
    "stop": Action(replies.stop),
    "help": Action(replies.greet),
    "thanks": Action(replies.thanks),
    "other": Action(replies.other),
    "remark": Action(replies.remark),
    "summary": Action(replies.summary, fits=lambda request: request.is_in_thread),
    "table": Action(replies.table, fits=_is_under_debate),
    "amend": Action(_amend, fits=lambda request: request.waiting),
    "answer": Action(replies.remark, fits=lambda request: request.is_awaited),
    UNREAD: Action(replies.unread, fits=lambda request: False),
}
_NO_REQUEST = ("other", "remark", "answer", UNREAD)


def register(server: Server) -> None:
    """Have the server's inbox bring people's words here."""
    handlers = server.intake.inbox.handlers
    handlers["mention"] = handlers["direct"] = handlers["debate"] = partial(answer, server)
    handlers["question"] = partial(replies.question_without_message, server)
    server.add_job(partial(_expire, server), lambda tx: False)


async def answer(server: Server, item: InboxItem) -> Reply:
    """Answer a message. What it was taken for is stored first, so that a restart does not read it again."""
    channel = str(item.where.channel)
    if not channel.startswith("D"):
        await server.workspace.channels.check_allowed(channel)
    if (request := await PlainRequest.fetch(server, item)) is None:
        return None
    if item.kind == "debate":
        # What follows the verb is the request.
        return await debates.command(
            replace(request, offer=request.offer.model_copy(update={"text": item.text}))
        )
    request = replace(request, is_awaited=await server.intake.direct.is_awaited(item))
    if not (intent := item.intent):
        intent = await _read(request)
        read = item.model_copy(update={"intent": intent}).model_dump_json()
        if not await server.runtime.log.db.write(partial(inbox.change, item_id=request.offer.key, data=read)):
            return None
    which, or_an_answer = await server.intake.direct.other_meanings(item)
    # Thanks get no answer, and "+1" may be all that a collection's question needs.
    if which and (intent in _NO_REQUEST or (request.is_awaited and intent == "thanks")):
        return which
    try:
        reply = await ACTIONS[intent].answer(replace(request, is_sure=not which))
    except Refusal as refusal:
        reply = request.miss(note(str(refusal)))
    if isinstance(reply, Private):
        return replace(reply, draft=replace(reply.draft, blocks=[*reply.draft.blocks, *or_an_answer]))
    return replace(reply, blocks=[*reply.blocks, *or_an_answer]) if isinstance(reply, Draft) else reply


async def start(server: Server, offer: Offer) -> None:
    """Carry out an offer, with the rights that its asker has now."""
    if offer.to not in (None, offer.channel):
        await check_member(server, offer.user, str(offer.to))
    carry_out = ACTIONS[offer.action].start
    assert carry_out
    await carry_out(server, offer, await server.workspace.people.checked(offer.user))


async def _read(request: PlainRequest) -> str:
    if not request.said.typed.strip():
        return "remark" if request.said.sources or request.is_in_thread else "help"
    kinds = [kind for kind, action in ACTIONS.items() if action.fits(request)]
    read = partial(read_kind, request.written, kinds)
    return await questions.call_alone(request.server.runtime, "intent", read) or _by_flags(request.typed)


def _by_flags(text: str) -> str:
    """Typed flags need no model."""
    with suppress(Refusal):
        if "when" in standups.typed_flags(text):
            return "standup"
    with suppress(Refusal):
        if debates.typed_flags(text):
            return "debate"
    return UNREAD


async def _expire(server: Server) -> float:
    def erase(keys: list[str], tx: Transaction) -> None:
        for key in keys:
            offers.remove(tx, key)

    log, now = server.runtime.log, server.runtime.clock.now()
    if old := [one.key for one in await log.read(offers.every) if now > one.at + offers.KEEP_SECONDS]:
        await log.write(partial(erase, old))
    return now + EXPIRY_SECONDS
