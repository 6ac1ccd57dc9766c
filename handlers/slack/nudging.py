"""The buttons and the form with which a blocker is taken to whoever can clear it."""

import re

from slack_bolt.async_app import AsyncApp

from bot.blockers import nudges
from bot.blockers.nudges import GONE, Subject
from bot.discussion.blockers import updates
from bot.discussion.blockers.nudges import teammate
from bot.discussion.blockers.updates import OpenBlocker
from bot.discussion.spec import Person
from bot.discussion.state import State
from bot.errors import BadField, Refusal
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from bot.server.server import Server
from bot.slack.render.nudges import nudge_form
from handlers.slack.answers import on_click, on_submit, open_form
from handlers.slack.payloads import Click, Submission


def register(app: AsyncApp, server: Server) -> None:
    """Add the listeners for nudges."""
    app.action(re.compile("^nudge:"))(on_click(server, _nudge))
    app.action("ask_nudge")(on_click(server, _open_whom_form))
    app.view("nudge")(on_submit(server, _submitted))
    app.action("nudge_done")(on_click(server, _done))


async def _nudge(server: Server, click: Click) -> None:
    by, to = await _both(server, click.run, click.user, click.action.partition(":")[2])
    await server.runtime.log.write(lambda tx: nudges.send(tx, Subject.of(tx, click.run, click.ref), by, to))


async def _open_whom_form(server: Server, click: Click) -> None:
    """Open the form for the blocker that the button names, or under a digest, for all of the person's."""
    by = await _reader(server, click.run, click.user)

    def read(snapshot: Snapshot) -> tuple[State, list[OpenBlocker]]:
        if click.ref:
            subject = Subject.of(snapshot, click.run, click.ref)
            return subject.latest[-1], [subject.own(by)]
        standup = snapshot.load(click.run)
        return standup, [one for one in updates.blockers(standup) if one.blocker.owner.id == by.id]

    standup, own = await server.runtime.log.read(read)
    if not own:
        raise Refusal("You have no open blocker here. Only its owner can nudge someone about one.")
    known = teammate(standup, own[0])
    named = [known.id] if known else server.workspace.people.called(own[0].waits_on.lstrip("@"))
    likely = named[0] if len(own) == len(named) == 1 else None
    await open_form(server, click.trigger, nudge_form(standup, own, likely))


async def _submitted(server: Server, form: Submission) -> None:
    by, to = await _both(server, form.about["run"], form.user, form.text("to"))

    def act(tx: Transaction) -> None:
        standup = tx.load(form.about["run"])
        chosen = [one for one in updates.mentions(standup) if one.blocker.id == form.text("blocker")]
        if not chosen:
            raise Refusal(GONE)
        nudges.send(tx, Subject.shown_in(tx, chosen[0]), by, to)

    await server.runtime.log.write(act)


async def _done(server: Server, click: Click) -> None:
    by = await _reader(server, click.run, click.user)
    await server.runtime.log.write(lambda tx: nudges.finish(tx, Subject.of(tx, click.run, click.ref), by))


async def _both(server: Server, run_id: str, owner: str, other: str) -> tuple[Person, Person]:
    by = await _reader(server, run_id, owner)
    if not await _may_read(server, run_id, other):
        raise BadField(
            "to", "They cannot read this standup. Invite them to its channel, or pick someone else."
        )
    return by, await server.workspace.people.checked(other)


async def _reader(server: Server, run_id: str, user: str) -> Person:
    if not await _may_read(server, run_id, user):
        raise Refusal("You can no longer read that standup's channel.")
    return await server.workspace.people.checked(user)


async def _may_read(server: Server, run_id: str, user: str) -> bool:
    channel = await server.runtime.log.read(lambda snapshot: snapshot.row(run_id).channel)
    return await server.workspace.may_read(user, channel)
