"""The buttons under what Moot made of a plain request: carry it out, edit it in a form, or drop it."""

import re
from dataclasses import replace
from functools import partial

from slack_bolt.async_app import AsyncApp

from bot.decisions.questions import MAX_QUESTION
from bot.decisions.recording import split_typed
from bot.errors import BadField, Refusal, refusal_as
from bot.eventlog import offers
from bot.eventlog.inbox import InboxItem, Where
from bot.eventlog.offers import Offer
from bot.eventlog.snapshot import Snapshot
from bot.flags import FLAGS
from bot.intents import debates, door
from bot.intents.plain_request import check_member
from bot.server.server import Server
from bot.slack.render.blocks import Block
from bot.slack.render.forms import debate_form
from bot.slack.render.records import record_form
from bot.standups import commands, registry
from bot.standups.form import group_handles, standup_form
from bot.team import team_settings
from bot.text.flags import split_settings
from handlers.slack.answers import on_click, open_form
from handlers.slack.payloads import Click, Submission

WHERE = ("channel", "channel_name", "thread_ts", "since", "reply_url")
"""The fields of a request for a debate that its form carries unseen."""


def register(app: AsyncApp, server: Server) -> None:
    """Add the listener for an offer's buttons."""
    app.action(re.compile("^offer:"))(on_click(server, _clicked))


async def channel_of(server: Server, form: Submission) -> str:
    """Return the channel that a form was opened for, or that was picked in it."""
    if picked := form.text("channel"):
        await check_member(server, form.user, picked)
    return str(picked or form.about.get("channel") or "")


def other_flags(form: Submission) -> dict[str, str]:
    """Return the flags that were typed with a request, and have no field of their own."""
    with refusal_as(partial(BadField, "flags")):
        rest, flags = split_settings(form.text("flags"), FLAGS, ())
        if rest:
            raise Refusal(f"“{rest[:40]}” is no flag. Take it out.")
    return flags


async def take_up(server: Server, form: Submission) -> str:
    """Return the request key for the run that a form starts. An offer and its form share one."""
    await server.runtime.log.read(lambda snapshot: offers.check_unused(snapshot, form.about.get("offer")))
    return str(form.about.get("offer") or form.view)


async def withdraw(server: Server, form: Submission) -> None:
    """Withdraw the offer that a form has taken the place of."""
    if key := form.about.get("offer"):
        await server.runtime.log.write(lambda tx: offers.remove(tx, key))


async def _clicked(server: Server, click: Click) -> None:
    log, verb = server.runtime.log, click.action.partition(":")[2]
    offer = await log.read(lambda snapshot: offers.clicked(snapshot, click.run, click.ref, click.user))
    if verb in _FORMS:
        return await open_form(server, click.trigger, await _FORMS[verb](server, offer))
    if verb == "search":
        where = Where(user=click.user, channel=click.channel, thread_ts=click.thread_ts)
        item = InboxItem(kind="question", where=where, text=(await _words(server, offer))[:MAX_QUESTION])
        return await log.write(lambda tx: tx.add_to_inbox(item, f"search/{offer.key}"))
    if verb == "start":
        await door.start(server, offer)
    else:
        await log.write(lambda tx: offers.remove(tx, offer.key))
    if click.reply_url:
        await server.workspace.api.remove_clicked(click.reply_url)


async def _words(server: Server, offer: Offer) -> str:
    return (await server.workspace.reader.plain(offer.text)).strip()


async def _debate_form(server: Server, offer: Offer) -> Block:
    workspace, config = server.workspace, server.runtime.config
    if not offer.action:
        offer = offer.model_copy(
            update={"to": offer.channel, "fields": {"topic": await _words(server, offer)}}
        )
    request = debates.request_of(offer, server.runtime.clock.now())
    request = await server.intake.debates.named(request) if request.channel else request
    spec, _ = await server.runtime.log.read(lambda s: debates.usable(s, server, replace(request, topic="")))
    if offer.to and "ask" in offer.flags:
        # The form's menu cannot show a group, and so could not take a wrong one out.
        members, named = await workspace.channels.members(offer.to), list[str]()
        for one in spec.ask:
            group = await workspace.people.in_group(one) if one.startswith("S") else None
            named += [one] if group is None else [user for user in group if user in members]
        spec = spec.model_copy(update={"ask": tuple(dict.fromkeys(named))})
    personas = await server.runtime.log.read(
        lambda snapshot: team_settings.personas(snapshot, config, request.channel, request.channel_name)
    )
    about = {name: getattr(request, name) for name in WHERE}
    return debate_form(spec, personas, request.topic, request.context, offer.flags, offer=offer.key, **about)


async def _record_form(server: Server, offer: Offer) -> Block:
    given, channel = offer.fields | offer.flags, offer.to
    if not offer.action:
        topic, decision, why = split_typed(await _words(server, offer))
        is_question = decision.endswith(("?", "？"))
        given = {"topic": decision} if is_question else {"topic": topic, "decision": decision, "why": why}
        channel = _here(offer)
    thread_ts = offer.thread_ts if channel == offer.channel else None
    return record_form(given, {}, offer=offer.key, channel=channel, thread_ts=thread_ts)


async def _standup_form(server: Server, offer: Offer) -> Block:
    by, name = await server.workspace.people.checked(offer.user), offer.fields.get("name")
    commands.check_member("add", by)
    handles = await group_handles(server.workspace.people, by)

    def form(snapshot: Snapshot) -> Block:
        channel = offer.to or _here(offer)
        entry = registry.find(snapshot, name, channel) if name else None
        return standup_form(
            entry, by.zone or "UTC", offer.flags, handles, offer=offer.key, channel=channel, name=name
        )

    return await server.runtime.log.read(form)


def _here(offer: Offer) -> str | None:
    return None if offer.channel.startswith("D") else offer.channel


_FORMS = {"debate": _debate_form, "record": _record_form, "standup": _standup_form}
