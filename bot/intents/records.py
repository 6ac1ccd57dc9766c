"""Turns "note that we went with X" into a record, or in a debate's thread into its decision."""

import json
from functools import partial

from bot.agents.answer import listed
from bot.agents.intent import RecordDetails
from bot.agents.prompt_parts import PromptPart
from bot.agents.templates import Templates
from bot.agents.transcript import topic_part
from bot.asking.answers import requests_to
from bot.debates import own_words
from bot.debates.actions import check_decider
from bot.debates.starts import Request
from bot.decisions.recording import NewDecision
from bot.discussion.kinds import kind_of
from bot.discussion.spec import Person
from bot.discussion.state import State
from bot.discussion.verdicts.results import match_option
from bot.errors import Refusal
from bot.eventlog import offers
from bot.eventlog.offers import Offer
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from bot.intents.plain_request import NO_MODEL, PlainRequest
from bot.server.inbox import Private, Reply
from bot.server.server import Server
from bot.slack.render import words
from bot.slack.render.notices import note
from bot.slack.render.offers import preview
from bot.slack.render.record_notices import on_record
from bot.text.flags import split_flags
from bot.text.masking import mask
from bot.text.sentences import one_line


def typed_flags(text: str) -> dict[str, str]:
    """Return the flags of a record that a text holds."""
    return split_flags(text, ("supersedes",), needs_topic=False)[1]


async def record(request: PlainRequest) -> Reply:
    """Show the record that a message asks for. If it only points at its thread, draft one from that."""
    log, (earlier, typed) = request.server.runtime.log, request.flags(typed_flags)
    flags = earlier | typed
    debate = None if flags else await log.read(partial(_to_decide, request))
    if request.by.outsider and not debate:
        raise Refusal("Only members of this workspace can record a decision.")
    notes: list[str | PromptPart] = []
    if debate:
        notes = [topic_part(debate), Templates("intent")("deciding", options=listed(debate.decisions))]
    if (details := await request.details(RecordDetails, *notes)) is None:
        return request.miss(note(NO_MODEL))
    topic, decision, why = (
        mask(one_line(text)) for text in (details.question, details.decision, details.why)
    )
    if not (decision or flags) and request.is_in_thread:
        thread = request.item.model_copy(update={"ts": request.said.thread_ts, "text": request.said.typed})
        return Private(await request.server.intake.desk.draft(thread))
    if not decision:
        raise Refusal("I can't tell what was decided. Tell me, or fill it in.")
    if debate and (option := match_option(decision, debate.decisions)):
        return await log.read(partial(_decide, request, debate, option, why))
    to = await request.place(details.channel)
    offer = request.propose("record", to, flags, topic=topic, decision=decision, why=why)
    where = "in this message’s thread" if to == offer.channel else f"<#{to}>"
    rows = _rows(topic, decision, why) | {"Replaces": words.inline(flags.get("supersedes", ""), 40)}
    rows |= {"Posted": where} if to else {"Who can find it": "every full member of the workspace"}
    problems = ["A guest’s record needs a channel. Name one, or pick it under Edit."] * (
        request.by.guest and not to
    )
    return Private(
        preview("Shall I put this on record?", rows, problems, offer.value, "Record", "record"), offer
    )


async def start(server: Server, offer: Offer, by: Person) -> None:
    """Store the decision that was shown."""
    fields, log = offer.fields, server.runtime.log

    def decide(tx: Transaction) -> None:
        ref = json.dumps([int(fields["seen"]), fields["decision"], fields["why"]])
        own_words.confirm(tx, fields["run"], ref, by, server.runtime.config.limits)
        offers.close(tx, offer, "Your decision is recorded." if offer.channel.startswith("D") else None)

    if "run" in fields:
        return await log.write(decide)
    thread_ts, since = (offer.thread_ts, offer.ts) if offer.to == offer.channel else (None, None)
    where = Request(
        "", starter=by.id, by=by, channel=offer.to, thread_ts=thread_ts, since=since, key=offer.key
    )
    old = offer.flags.get("supersedes", "")
    new = NewDecision(fields["decision"], by, fields["topic"], fields["why"], supersedes=old)
    state = await server.intake.desk.record(new, where)
    await log.write(lambda tx: offers.close(tx, offer, None if thread_ts else on_record(state)))


def _to_decide(request: PlainRequest, snapshot: Snapshot) -> State | None:
    """Return the thread's debate or, for a direct message, the one that waits for its writer's decision."""
    if last := request.thread and request.thread.latest:
        return last if kind_of(last).follows_up else None
    requests = (
        requests_to(snapshot, request.by.id, request.said.ts, request.said.thread_ts)
        if request.is_direct
        else []
    )
    waiting = [
        one.state for one in requests if one.collection.is_open and one.collection.traits.takes == "result"
    ]
    return waiting[0] if len(waiting) == 1 and kind_of(waiting[0]).follows_up else None


def _decide(request: PlainRequest, debate: State, option: str, why: str, snapshot: Snapshot) -> Private:
    check_decider(debate, request.by)
    seen = str(len(snapshot.thread(debate.thread).about(debate).decisions))
    offer = request.propose(
        "record", request.offer.channel, {}, run=debate.id, seen=seen, decision=option, why=why
    )
    rows = _rows(debate.spec.topic, option, why)
    return Private(
        preview("Shall I make this the debate’s decision?", rows, (), offer.value, "Decide"), offer
    )


def _rows(topic: str, decision: str, why: str) -> dict[str, str]:
    return {
        "Question": words.inline(topic, 300),
        "Decision": words.option(decision),
        "Why": words.inline(why, 600),
    }
