"""Turns plain words about a standup, or about being away, into `/moot standup` and `/moot away`."""

from functools import partial
from itertools import count

from bot.agents.intent import NONE, AwayDetails, StandupDetails
from bot.agents.prompt_parts import Priority, PromptPart
from bot.calendar.days import parse_dates, spoken_dates
from bot.discussion.spec import Person
from bot.errors import Refusal, with_field_names
from bot.eventlog import offers
from bot.eventlog.offers import Offer
from bot.eventlog.transaction import Transaction
from bot.flags import FLAGS, STANDUP_SWITCHES, STANDUP_VALUES
from bot.intents.names import find_people
from bot.intents.plain_request import NO_MODEL, PlainRequest
from bot.server.inbox import Private, Reply
from bot.server.server import Server
from bot.slack.render import words
from bot.slack.render.blocks import when
from bot.slack.render.notices import note
from bot.slack.render.offers import people, preview
from bot.standups import commands, registry
from bot.standups.form import shown_when
from bot.standups.plan import StandupPlan, revised_plan, revised_schedule, today_in
from bot.standups.registry import StoredStandup
from bot.text.durations import spoken
from bot.text.flags import split_settings
from bot.text.masking import mask

_ASKS = {
    "thread": {"dm": "no", "local": "no"},
    "private": {"dm": "yes"},
    "local": {"local": "yes"},
}
_SHOWN = ("name", "when", "tz", "participants", "question", "collect", "dm", "local", "digest-only")


def typed_flags(text: str) -> dict[str, str]:
    """Return the flags of a standup that a text holds."""
    flags = split_settings(text, (*STANDUP_VALUES, *FLAGS), STANDUP_SWITCHES)[1]
    return {name: value or "yes" for name, value in flags.items()}


async def standup(request: PlainRequest) -> Reply:
    """Show what a message would do to a channel's standups."""
    server, typed = request.server, request.flags(typed_flags)[1]
    known = await _in_sight(request)
    listed = "\n".join(f"{one.name}: {shown_when(one)}" for one in known)
    notes = [PromptPart("background", listed, Priority.BACKGROUND, {"kind": "standups"})] * bool(known)
    names = [*dict.fromkeys(one.name for one in known)]
    details = await request.details(StandupDetails, *notes, name=names if len(names) > 1 else [])
    if details is None and not typed:
        return request.miss(note(NO_MODEL))
    details = details or StandupDetails()
    verb, to = details.verb, await request.place(details.channel)
    commands.check_member(verb, request.by)
    if verb == "add":
        return await _set_up(request, details, typed, to, None)
    if to is None:
        raise Refusal("Name the standup’s channel too, or ask me there.")
    if verb == "list":
        return Private(note(await server.runtime.log.read(partial(commands.listed, channel=to))))
    name = "" if details.name == NONE else details.name
    entry = await server.runtime.log.read(lambda snapshot: registry.find(snapshot, name, to))
    if verb in ("edit", "remove"):
        registry.check_owner(entry, request.by)
    if verb == "edit":
        return await _set_up(request, details, typed, to, entry)
    days = _days_to_skip(entry, details.days, server.runtime.clock.now()) if verb == "skip" else ""
    offer = request.propose("standup", to, {"days": days}, verb=verb, name=entry.name)
    rows = {
        "Standup": f"{words.inline(entry.name, 40)}, {entry.schedule.describe()}, in <#{to}>",
        "Days": spoken_dates(parse_dates(days, request.written.at.date())) if days else "",
    }
    heading = f"Shall I {verb} this standup{' now' * (verb == 'run')}?"
    return Private(preview(heading, rows, (), offer.value, verb.capitalize()), offer)


async def start(server: Server, offer: Offer, by: Person) -> None:
    """Do to the standup what was shown."""
    verb, name, channel = offer.fields["verb"], offer.fields["name"], str(offer.to)
    await commands.admit(server, verb, channel, by)

    def act(tx: Transaction) -> None:
        # Of two clicks at once, only the first finds it open.
        if offers.is_open(tx, offer.key):
            offers.close(
                tx, offer, commands.act(tx, server.runtime.config, verb, name, offer.flags, channel, by)
            )

    await server.runtime.log.write(act)


async def away(request: PlainRequest) -> Reply:
    """Excuse the writer at once: it concerns nobody else, and the answer says how to take it back."""
    if (details := await request.details(AwayDetails)) is None:
        raise Refusal("No model could read which days. Type `/moot away until Friday`, or the like.")
    typed = "back" if details.is_back else details.days
    return Private(
        note(await request.server.runtime.log.write(lambda tx: commands.away(tx, request.by, typed)))
    )


async def _in_sight(request: PlainRequest) -> list[StoredStandup]:
    """List the standups of this channel, and of those that the message names and its writer is in."""
    named = await request.server.workspace.channels.having(
        request.by.id, [*(await request.channels()).values()]
    )
    channels = [request.offer.channel, *named]
    return await request.server.runtime.log.read(
        lambda snapshot: [entry for channel in channels for entry in registry.every(snapshot, channel)]
    )


async def _set_up(
    request: PlainRequest,
    details: StandupDetails,
    typed: dict[str, str],
    to: str | None,
    entry: StoredStandup | None,
) -> Private:
    """Show a new standup, or with `entry` a changed one."""
    joining, problems = await find_people(request, () if "participants" in typed else details.people, to)
    leaving, unclear = await find_people(request, details.without if entry else (), to)
    now = entry.plan.participants if entry else ()
    problems += unclear + [
        f"<@{one}> is not on it by name, and I can't take anyone out of a group."
        for one in leaving
        if one not in now and not one.startswith("S")
    ]
    staying = [one for one in dict.fromkeys((*now, *joining)) if one not in leaving]
    given = {
        "when": details.when.strip(),
        "tz": details.zone.strip(),
        "question": mask(details.question.strip()),
    }
    given |= {"participants": ",".join(staying) or "none"} if joining or leaving else {}
    given = {name: value for name, value in given.items() if value} | _ASKS.get(details.asks, {})
    flags = request.flags(typed_flags)[0] | given | typed
    if "question" in flags:
        flags = {"digest-only": "no"} | flags
        flags["question"] = await request.server.workspace.reader.named(flags["question"])
    if entry is None:
        usual = {"name": await _free_name(request, to), "tz": request.by.zone or "UTC", "digest-only": "yes"}
        flags = usual | flags
    elif not (flags or problems):
        problems.append("I can't tell what to change. Tell me, or press Edit.")
    problems += [] if to else ["It needs a channel. Name one, or pick it under Edit."]
    verb, name = ("edit", entry.name) if entry else ("add", "")
    offer = request.propose("standup", to, flags, verb=verb, name=name)
    rows = _rows(offer, entry, request.server.runtime.clock.now(), problems)
    heading = "Shall I change the standup to this?" if entry else "Shall I set up this standup?"
    return Private(
        preview(heading, rows, problems, offer.value, "Save" if entry else "Start", "standup"), offer
    )


async def _free_name(request: PlainRequest, channel: str | None) -> str:
    entries = (
        await request.server.runtime.log.read(partial(registry.every, channel=channel)) if channel else []
    )
    names = (f"standup {number}" if number > 1 else "standup" for number in count(1))
    return next(name for name in names if all(name != entry.name for entry in entries))


def _rows(offer: Offer, entry: StoredStandup | None, now: float, problems: list[str]) -> dict[str, str]:
    """Describe the standup as far as its flags can be read, and add to `problems` what cannot."""
    flags, name = offer.flags, offer.flags.get("name") or offer.fields["name"]
    rows = {"Name": words.inline(name, 40), "Where": f"<#{offer.to}>" if offer.to else ""}
    try:
        schedule = revised_schedule(entry.schedule if entry else None, flags, now)
        rows |= {"When": schedule.describe(), "Next": when(at) if (at := schedule.next_after(now)) else ""}
    except Refusal as refusal:
        problems.append(
            with_field_names(str(refusal)) if "when" in flags else "Tell me its days and time too."
        )
    try:
        plan = revised_plan(entry.plan if entry else StandupPlan(), flags)
    except Refusal as refusal:
        problems.append(with_field_names(str(refusal)))
        return rows
    how = "by direct message" if plan.dm or plan.local else "in a thread"
    then = "one digest" if plan.digest_only else f"a debate on “{words.inline(plan.question, 300)}”"
    more = " ".join(f"--{flag} {value}" for flag, value in flags.items() if flag not in _SHOWN)
    who = f"{people(plan.participants) or 'whoever replies'}, {how}, for {spoken(plan.collect)}"
    return rows | {"Asks": who if plan.collect else "nobody", "Then": then, "Flags": words.inline(more, 300)}


def _days_to_skip(entry: StoredStandup, given: str, now: float) -> str:
    """Settle the days now, so that a later click skips those that were shown."""
    today = today_in(entry.schedule.zone, now)
    days = parse_dates(given, today) if given.strip() else [run.date() for run in entry.upcoming(now, 1)]
    return ",".join(day.isoformat() for day in days)
