"""Turns a plain request for a debate or a review into the topic and flags of `/debate`."""

from dataclasses import replace
from datetime import datetime, time

from bot.agents.intent import DebateDetails
from bot.agents.templates import Templates
from bot.debates import starts
from bot.debates.starts import Request
from bot.discussion.spec import Person, Spec
from bot.errors import BadField, Refusal, with_field_names
from bot.eventlog import offers
from bot.eventlog.offers import Offer
from bot.eventlog.snapshot import Snapshot
from bot.flags import FLAGS
from bot.intents.names import find_people
from bot.intents.plain_request import NO_MODEL, PlainRequest
from bot.server.inbox import Private, Reply
from bot.server.mentions import MAX_POINTER
from bot.server.server import Server
from bot.slack.render import words
from bot.slack.render.blocks import when
from bot.slack.render.notices import note
from bot.slack.render.offers import people, preview
from bot.text.durations import spoken
from bot.text.flags import join_list, split_flags
from bot.text.masking import mask
from bot.text.sentences import one_line

END_OF_DAY = time(17)
"""What "by Friday" means."""
PASTED = 300
"""A request of so many characters may itself hold the document to review."""
_SHOWN = ("options", "ask", "decider", "wait", "anonymous")


def typed_flags(text: str) -> dict[str, str]:
    """Return the flags of a debate that a text holds."""
    return split_flags(text, FLAGS, needs_topic=False)[1]


async def debate(request: PlainRequest) -> Reply:
    return await _understand(request, "debate")


async def review(request: PlainRequest) -> Reply:
    if request.is_sure and not (
        request.said.sources or request.is_in_thread or len(request.said.text) > PASTED
    ):
        raise Refusal("I see nothing to review. Ask again with the file or the link, or in its thread.")
    return await _understand(request, "review", Templates("intent")("reviewing"))


async def command(request: PlainRequest) -> Reply:
    """Answer `@Moot debate WORDS`. They are the topic as typed, unless they name people or a deadline."""
    topic, flags = split_flags(request.typed, FLAGS, needs_topic=False)
    may_point = request.is_in_thread and len(topic) <= MAX_POINTER
    details = await request.details(DebateDetails, *[Templates("intent")("pointing")] * may_point)
    if details and not flags and (details.people or details.decider or details.until):
        return await _propose(request, "debate", details, "" if may_point else topic, flags)
    is_pointer = bool(may_point and details and not details.topic.strip())
    await request.server.intake.debates.start(
        request.offer.text, _in_its_thread(request), on_thread=is_pointer
    )
    return None


async def start(server: Server, offer: Offer, by: Person) -> None:
    """Start the debate that was shown."""
    now = server.runtime.clock.now()
    if "until" in offer.fields and float(offer.fields["until"]) <= now:
        raise Refusal("Its deadline has passed. Press Edit to set another.")
    await server.intake.debates.open(request_of(offer, now))
    told = "The debate is starting in that channel." if offer.to != offer.channel else None
    await server.runtime.log.write(lambda tx: offers.close(tx, offer, told))


def request_of(offer: Offer, now: float = 0) -> Request:
    """Return what an offer asks for. In its own channel it joins its message's thread, and reads that."""
    flags, left = dict(offer.flags), float(offer.fields.get("until", 0)) - now
    if "until" in offer.fields and left > 0:
        flags["wait"] = f"{max(round(left / 60), 1)}m"
    wanted = Request(
        offer.fields.get("topic", ""), flags, starter=offer.user, channel=offer.to, key=offer.key
    )
    if offer.to != offer.channel or not offer.ts:
        return replace(wanted, context=offer.fields.get("background", ""))
    return replace(wanted, thread_ts=offer.thread_ts, since=f"{max(now, float(offer.ts)):.6f}", links=())


def usable(snapshot: Snapshot, server: Server, wanted: Request) -> tuple[Spec, dict[str, str]]:
    """Return a request's spec without the flags that it is refused for, and by flag, why."""
    try:
        # Any channel will do for one that is yet to be picked.
        placed = replace(wanted, topic=wanted.topic or "?", channel=wanted.channel or "")
        return starts.resolve(snapshot, placed, server.runtime.config), {}
    except BadField as bad:
        if bad.field not in wanted.flags:
            raise
        flags = {name: value for name, value in wanted.flags.items() if name != bad.field}
        spec, problems = usable(snapshot, server, replace(wanted, flags=flags))
        return spec, {bad.field: with_field_names(str(bad)), **problems}


def _in_its_thread(request: PlainRequest) -> Request:
    return request_of(request.propose("debate", request.offer.channel, {}))


async def _understand(request: PlainRequest, action: str, *notes: str) -> Reply:
    topic = split_flags(request.typed, FLAGS, needs_topic=False)[0]
    earlier, flags = request.flags(typed_flags)
    if details := await request.details(DebateDetails, *notes):
        return await _propose(request, action, details, "" if request.is_in_thread else topic, flags)
    if not (earlier or flags):
        return request.miss(note(NO_MODEL))
    return await _propose(replace(request, is_sure=False), action, DebateDetails(), topic, flags)


async def _propose(
    request: PlainRequest, action: str, details: DebateDetails, topic: str, typed: dict[str, str]
) -> Reply:
    """Start a debate that concerns only its asker's own message, and show any other first."""
    server, here, now = request.server, request.offer.channel, request.server.runtime.clock.now()
    to = await request.place(details.channel)
    flags, problems = await _flags(request, details, typed, to)
    if to is None and not (details.people or problems or flags.keys() & {"ask", "decider"}):
        to = here if await server.workspace.channels.is_allowed(here) else None
    if to == here and request.thread and request.thread.busy:
        raise Refusal("A debate is running in this thread. Reply to join it, or ask me outside the thread.")
    topic = mask(one_line(details.topic)) or await server.workspace.reader.named(topic)
    fields = {"topic": topic or await server.intake.debates.subject(_in_its_thread(request))}
    fields |= {"background": request.written.text} if to != here else {}
    if details.until.strip() and "wait" not in typed:
        if (until := _deadline(details.until, request.written.at)) > now:
            fields["until"] = str(until)
        else:
            problems.append(f"“{details.until}” is no time to come. Say when, or set the wait under Edit.")
    offer = request.propose(action, to, flags, **fields)
    wanted = await server.intake.debates.named(request_of(offer, now)) if to else request_of(offer, now)
    spec, refused = await server.runtime.log.read(lambda snapshot: usable(snapshot, server, wanted))
    problems += ["I can't tell what the question is. Tell me, or press Edit."] * (not fields["topic"])
    problems += [*refused.values(), *await _out_of_reach(server, spec, to)]
    is_own = to == here and not (request.is_in_thread or spec.ask or spec.named_decider or spec.wait)
    if is_own and request.is_sure and not problems:
        await server.intake.debates.open(wanted)
        return None
    heading = "Shall I have this reviewed?" if action == "review" else "Shall I start this debate?"
    return Private(
        preview(heading, _rows(request, offer, spec), problems, offer.value, "Start", "debate"), offer
    )


async def _flags(
    request: PlainRequest, details: DebateDetails, typed: dict[str, str], to: str | None
) -> tuple[dict[str, str], list[str]]:
    """Return the flags that the details amount to, and what was not clear. Those that were typed win."""
    people, unasked = await find_people(request, () if "ask" in typed else details.people, to)
    decider, unclear = await find_people(request, () if "decider" in typed else [details.decider], to)
    options = [*{one.casefold(): one for one in map(one_line, details.options) if one}.values()]
    flags = {
        "options": join_list(options) if len(options) > 1 else "",
        "ask": ",".join(people),
        "decider": ",".join(decider),
        "anonymous": "yes" * details.anonymous,
        "search": "yes" * details.search,
    }
    given = {name: value for name, value in flags.items() if value}
    return request.flags(typed_flags)[0] | given | typed, [*unasked, *unclear]


def _deadline(given: str, written_at: datetime) -> float:
    """Return the moment that a model named in the writer's zone, or 0 if it named none."""
    try:
        found = datetime.fromisoformat(given.strip()).replace(tzinfo=written_at.tzinfo)
    except ValueError:
        return 0
    if ":" not in given:
        found = datetime.combine(found, END_OF_DAY, found.tzinfo)
        found = found if found > written_at else found.replace(hour=23, minute=59)
    return found.timestamp()


async def _out_of_reach(server: Server, spec: Spec, channel: str | None) -> list[str]:
    """Say now what would otherwise fail the debate as it starts."""
    if channel is None:
        return ["It needs a channel that its people can read. Name one, or pick it under Edit."]
    workspace, named = server.workspace, [one for one in spec.ask if not one.startswith("S")]
    members = await workspace.channels.members(channel) if spec.ask or spec.deciding_user else set()
    absent = [one for one in named if one not in members and not await workspace.may_read(one, channel)]
    absent += [spec.deciding_user] if spec.deciding_user and spec.deciding_user not in members else []
    problems = [f"<@{one}> is not in the channel. Invite them, or leave them out." for one in absent]
    for group in (one for one in spec.ask if one.startswith("S")):
        if not members.intersection(await workspace.people.in_group(group) or ()):
            problems.append(f"Nobody of <!subteam^{group}> is in the channel, so none would be asked.")
    return problems


def _rows(request: PlainRequest, offer: Offer, spec: Spec) -> dict[str, str]:
    until, where = offer.fields.get("until"), f"<#{offer.to}>" if offer.to else ""
    more = " ".join(f"--{name} {value}" for name, value in offer.flags.items() if name not in _SHOWN)
    is_here, said = offer.to == offer.channel, request.said
    # A correction may be a message of its own, outside the thread that the debate reads.
    is_unread = bool(said.sources) and said.thread_ts != offer.thread_ts if is_here else said.has_files
    return {
        "Question": words.inline(offer.fields["topic"], 500),
        "Options": words.listing([words.inline(option, 60) for option in spec.options], 20),
        "PlainRequest in private first": people(spec.ask),
        "Answers and votes": "anonymous" * spec.anonymous,
        "Decided by": people([spec.deciding_user] if spec.deciding_user else []),
        "Open until": when(float(until)) if until and spec.wait else "",
        "Open for": spoken(spec.wait) if spec.wait and not until else "",
        "Flags": words.inline(more, 300),
        "Where": "in this message’s thread" if is_here else where,
        "Background, which all there can read": words.inline(offer.fields.get("background", ""), 1000),
        "What you shared": "it stays here, so share it again in the debate’s thread" * is_unread,
    }
