"""Record a decision from Slack: `/moot record`, the shortcut, the form, and the buttons that lead to it."""

import json

from slack_bolt.async_app import AsyncAck, AsyncApp

from bot.debates.starts import Request
from bot.decisions import recording
from bot.decisions.desk import by_author
from bot.decisions.recording import NewDecision, Quotation, split_typed
from bot.errors import BadField
from bot.eventlog.inbox import InboxItem, Where
from bot.server.server import Server
from bot.slack.api import Json
from bot.slack.incoming import thread_of
from bot.slack.render.record_notices import on_record
from bot.slack.render.records import record_form
from bot.text.flags import split_flags
from handlers.slack import offers
from handlers.slack.answers import Answer, on_click, on_submit, open_form, report_error
from handlers.slack.payloads import Click, Command, Submission
from storage.errors import StorageError


def register(app: AsyncApp, server: Server) -> None:
    """Add the listeners that record a decision, or have one replace another."""
    app.action("review_draft")(on_click(server, _review))
    app.action("offer_record")(on_click(server, _offered))
    app.action("supersede")(on_click(server, _supersede))
    app.view("record")(on_submit(server, _submitted))

    @app.shortcut("record_decision")
    async def record_decision(ack: AsyncAck, body: Json) -> None:
        message = body["message"]
        user, channel, thread_ts = body["user"]["id"], body["channel"]["id"], message.get("thread_ts")
        where = Where(user=user, channel=channel, thread_ts=thread_ts, url=body.get("response_url"))
        item = InboxItem(kind="draft", where=where, ts=thread_of(message))
        try:
            await server.runtime.log.write(lambda tx: tx.add_to_inbox(item))
        except StorageError as error:
            await report_error(server, user, channel, error, thread_ts, where.url)
        await ack()


async def record(server: Server, command: Command, rest: str) -> Answer:
    """Answer `/moot record`."""
    if not rest:
        await open_form(server, command.trigger, record_form({}, {}, channel=command.channel))
        return None
    text, flags = split_flags(await server.workspace.reader.named(rest), ("supersedes",))
    topic, decision, why = split_typed(text)
    by = await server.workspace.people.checked(command.user)
    where = Request(
        "", starter=by.id, channel=command.channel, key=command.trigger or None, reply_url=command.reply_url
    )
    await server.intake.desk.record(
        NewDecision(decision, by, topic, why, supersedes=flags.get("supersedes", "")), where
    )
    return None


async def _review(server: Server, click: Click) -> None:
    passages = by_author(await server.intake.desk.passages(click.channel, click.run))
    form = record_form(json.loads(click.ref), passages, channel=click.channel, thread_ts=click.run)
    await open_form(server, click.trigger, form)


async def _offered(server: Server, click: Click) -> None:
    topic, decision, why = split_typed(click.ref)
    given = (
        {"topic": decision}
        if decision.endswith(("?", "？"))
        else {"topic": topic, "decision": decision, "why": why}
    )
    await open_form(server, click.trigger, record_form(given, {}))


async def _submitted(server: Server, form: Submission) -> None:
    workspace, desk, thread_ts = server.workspace, server.intake.desk, form.about.get("thread_ts")
    by, channel = await workspace.people.checked(form.user), await offers.channel_of(server, form)
    key = await offers.take_up(server, form)
    passages, quotations = await desk.passages(channel, thread_ts) if thread_ts else {}, []
    for name in ("reasons", "against"):
        for chosen in form.values.get(name, ()):
            if chosen not in passages:
                raise BadField(name, "One of these has been edited or deleted since. Take it off.")
            quotations.append(Quotation(passages[chosen].said, passages[chosen].index, name == "against"))
    first = next(iter(passages.values())).text if passages else ""
    steps = [row.strip(" •-") for row in form.text("steps").splitlines() if row.strip(" •-")]
    topic, old = form.text("topic") or first, form.text("supersedes")
    new = NewDecision(form.text("decision"), by, topic, form.text("why"), steps, quotations, old)
    since = f"{server.runtime.clock.now():.6f}" if thread_ts else None
    where = Request(
        "", starter=by.id, by=by, channel=channel or None, thread_ts=thread_ts, since=since, key=key
    )
    state = await desk.record(new, where)
    await offers.withdraw(server, form)
    if not channel:
        await server.runtime.log.write(lambda tx: tx.notify_user(by.id, None, on_record(state)))


async def _supersede(server: Server, click: Click) -> None:
    by = await server.workspace.people.checked(click.user)
    await server.runtime.log.write(lambda tx: recording.supersede(tx, click.run, click.ref, by))
