"""The buttons that show a verdict's brief, make a file of it, and pass its question on."""

import re

from slack_bolt.async_app import AsyncApp

from bot.asking import open_questions
from bot.debates import briefs
from bot.errors import Refusal
from bot.server.server import Server
from bot.slack.render.open_question import whom_form
from handlers.slack.answers import on_click, on_submit, open_form
from handlers.slack.payloads import Click, Submission


def register(app: AsyncApp, server: Server) -> None:
    """Add the listeners."""
    app.action("show_brief")(on_click(server, _show))
    app.action(re.compile(f"^brief_file:(?:{'|'.join(briefs.FORMATS)})$"))(on_click(server, _send_file))
    app.action("ask_known")(on_click(server, _ask_known))
    app.action("ask_someone")(on_click(server, _pick))
    app.view("ask_someone")(on_submit(server, _ask_picked))


async def _show(server: Server, click: Click) -> None:
    if not await server.runtime.log.write(lambda tx: briefs.show_brief(tx, tx.load(click.run), click.user)):
        raise Refusal(f"This has no brief any longer. {briefs.NO_BRIEF}")


async def _send_file(server: Server, click: Click) -> None:
    form = click.action.partition(":")[2]
    await server.runtime.log.write(lambda tx: briefs.send_file(tx, tx.load(click.run), click.user, form))


async def _ask_known(server: Server, click: Click) -> None:
    state = await server.runtime.log.state(click.run)
    open_questions.check_may_ask(state, click.ref, await server.workspace.people.checked(click.user))
    await _ask(server, click.run, click.ref, click.user, state.verdicts[-1].verdict.question_for or "")


async def _pick(server: Server, click: Click) -> None:
    people, state = server.workspace.people, await server.runtime.log.state(click.run)
    open_questions.check_may_ask(state, click.ref, await people.checked(click.user))
    named = people.called(state.verdicts[-1].verdict.question_who.lstrip("@"))
    await open_form(server, click.trigger, whom_form(state, click.ref, named[0] if len(named) == 1 else None))


async def _ask_picked(server: Server, form: Submission) -> None:
    await _ask(server, form.about["run"], form.about["ref"], form.user, form.text("whom"))


async def _ask(server: Server, run: str, ref: str, user: str, asked: str) -> None:
    workspace, place = server.workspace, (await server.runtime.log.state(run)).place
    by, whom = await workspace.people.checked(user), await workspace.people.checked(asked)
    if whom.kind != "person" or whom.deactivated:
        raise Refusal("Pick a person who is still in this workspace.")
    if not (place and await workspace.may_read(whom.id, place.channel)):
        raise Refusal(f"{whom.name} cannot read this thread. Invite them to the channel first.")
    await server.runtime.log.write(lambda tx: open_questions.put_question(tx, run, ref, by, whom))
