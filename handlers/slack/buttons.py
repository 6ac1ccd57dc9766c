"""The buttons under a debate: those that act at once, and those that open a window or a form."""

import re
from dataclasses import replace
from datetime import date

from slack_bolt.async_app import AsyncApp

from bot.debates import actions, followups, offers, own_words
from bot.decisions import removal
from bot.discussion.verdicts.state import ActionItem
from bot.discussion.windows import review_time
from bot.errors import BadField, Refusal
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from bot.server.server import Server
from bot.slack.render.blocks import Block
from bot.slack.render.details import details, hidden_debate
from bot.slack.render.forms import override_form, review_form, steps_form, vote_form
from bot.text.durations import DAY
from bot.watch import answers
from handlers.slack.answers import on_click, on_submit, open_form
from handlers.slack.payloads import Click, Submission

_ACTIONS = re.compile(
    r"^(?:decide_now|stop|accept|reopen|extend|confirm(?:_words)?|reaffirm|step_done|search_channel"
    r"|(?:vote|answer|open_page):\d+)$"
)


def register(app: AsyncApp, server: Server) -> None:
    """Add the listeners for a debate's buttons and their forms."""
    app.action(_ACTIONS)(on_click(server, _pressed))
    app.action("remove")(on_click(server, _remove))
    app.action("show_facts")(on_click(server, _show_facts))
    app.action("show_debate")(on_click(server, _show_debate))
    app.action("ask_vote")(on_click(server, _open_vote_form))
    app.view("vote")(on_submit(server, _vote))
    app.action("override")(on_click(server, _open_override_form))
    app.view("override")(on_submit(server, _override))
    app.action("ask_review")(on_click(server, _open_review_form))
    app.view("review")(on_submit(server, _review))
    app.action("next_steps")(on_click(server, _open_steps_form))
    app.view("next_steps")(on_submit(server, _plan))


async def _pressed(server: Server, click: Click) -> None:
    by, limits = await server.workspace.people.checked(click.user), server.runtime.config.limits

    def act(tx: Transaction) -> None:
        match click.action.split(":"):
            case ["decide_now"]:
                actions.decide_now(tx, click.run, by, closing=click.ref == "close")
            case ["stop"]:
                actions.stop(tx, click.run, by)
            case ["accept"]:
                actions.accept(tx, click.run, click.ref, by, limits)
            case ["reopen"]:
                answers.reopen(tx, click.run, by, limits)
            case ["extend"]:
                actions.extend(tx, click.run, by)
            case ["confirm"]:
                actions.confirm(tx, click.run, click.ref, by, limits)
            case ["confirm_words"]:
                own_words.confirm(tx, click.run, click.ref, by, limits)
            case ["reaffirm"]:
                actions.reaffirm(tx, click.run, by)
            case ["step_done"]:
                actions.finish_step(tx, click.run, click.ref, by)
            case ["search_channel"]:
                offers.search_channel(tx, click.run, click.ref, by, limits)
            case ["open_page", _]:
                offers.open_page(tx, click.run, click.ref, by, limits)
            case ["answer", index]:
                actions.answer(tx, click.run, click.ref, by, int(index))
            case ["vote", index]:
                actions.vote(tx, click.run, by, int(index))

    await server.runtime.log.write(act)


async def _remove(server: Server, click: Click) -> None:
    by = await server.workspace.people.checked(click.user)

    def act(tx: Transaction) -> None:
        told = "That decision is off the log."
        if removal.remove(tx, click.run, by)["restored"]:
            told += " What it had replaced stands again."
        tx.notify_user(by.id, click.channel, told, thread_ts=click.thread_ts)

    await server.runtime.log.write(act)


async def _show_facts(server: Server, click: Click) -> None:
    def window(snapshot: Snapshot) -> Block:
        state = snapshot.load(click.run)
        if state.removed:
            raise Refusal(followups.REMOVED)
        return details(state, state.verdicts[int(click.ref)], snapshot.facts(state))

    await open_form(server, click.trigger, await server.runtime.log.read(window))


async def _show_debate(server: Server, click: Click) -> None:
    await open_form(server, click.trigger, hidden_debate(await server.runtime.log.state(click.run)))


async def _open_vote_form(server: Server, click: Click) -> None:
    await open_form(server, click.trigger, vote_form(await server.runtime.log.state(click.run), click.user))


def chosen_options(form: Submission) -> list[int]:
    """Return the numbers of the options that a form's menus have, a ranking's best first."""
    chosen: list[int] = []
    for name, values in form.values.items():
        for index in map(int, values if name.startswith("option") else ()):
            if index in chosen:
                raise BadField(name, "You ranked this option higher already. Pick another, or clear it.")
            chosen.append(index)
    return chosen


async def _vote(server: Server, form: Submission) -> None:
    by, chosen = await server.workspace.people.checked(form.user), chosen_options(form)
    await server.runtime.log.write(lambda tx: actions.vote(tx, form.about["run"], by, *chosen))


async def _open_override_form(server: Server, click: Click) -> None:
    by = await server.workspace.people.checked(click.user)

    def form(snapshot: Snapshot) -> Block:
        actions.check_decider(state := snapshot.load(click.run), by)
        return override_form(state, snapshot.thread(state.thread).about(state))

    await open_form(server, click.trigger, await server.runtime.log.read(form))


async def _override(server: Server, form: Submission) -> None:
    by, run = await server.workspace.people.checked(form.user), form.about["run"]

    def act(tx: Transaction) -> None:
        state = tx.load(run)
        actions.check_still_current(tx.thread(state.thread).about(state), by, form.about["seen"])
        if bool(form.text("decision")) == bool(decision := form.text("other")):
            raise BadField("other", "Pick an option or write a decision, one of the two.")
        decision = decision or state.decisions[int(form.text("decision"))]
        actions.override(tx, run, by, decision, form.text("reason"), server.runtime.config.limits)

    await server.runtime.log.write(act)


async def _open_review_form(server: Server, click: Click) -> None:
    state = await server.runtime.log.state(click.run)
    actions.check_decider(state, await server.workspace.people.checked(click.user))
    await open_form(server, click.trigger, review_form(state))


async def _review(server: Server, form: Submission) -> None:
    by, reason = await server.workspace.people.checked(form.user), form.text("reason")
    await server.runtime.log.write(
        lambda tx: actions.reaffirm(tx, form.about["run"], by, held=False, reason=reason)
    )


async def _with_due_date(
    server: Server, form: Submission, name: str, step: ActionItem, was: ActionItem | None
) -> ActionItem:
    """Add the date from the step's field. Its reminder goes at nine that day, in its owner's zone."""
    field = name.replace("owner", "due")
    due = form.text(field) or None
    if was and (was.due, was.owner) == (due, step.owner):
        return replace(step, due=due, remind_at=was.remind_at)
    if due is None:
        return step
    where = (await server.workspace.people.named(step.owner or form.user)).zone
    at, now = review_time(date.fromisoformat(due), where), server.runtime.clock.now()
    if at + DAY < now and not (was and was.due == due):
        raise BadField(field, "Pick today or a later day.")
    return replace(step, due=due, remind_at=at if at > now else None)


async def _open_steps_form(server: Server, click: Click) -> None:
    state = await server.runtime.log.state(click.run)
    actions.check_decider(state, await server.workspace.people.checked(click.user), or_starter=True)
    await open_form(
        server, click.trigger, steps_form(state, actions.current_ruling(state, click.ref), click.ref)
    )


async def _plan(server: Server, form: Submission) -> None:
    workspace, run, ref = server.workspace, form.about["run"], form.about["ref"]
    by, state = await workspace.people.checked(form.user), await server.runtime.log.state(run)
    known = actions.current_ruling(state, ref).steps
    # A step that was added while this form was open is not on it, and keeps its owner.
    steps = {f"owner:{index}": step for index, step in enumerate(known)}
    for name in steps.keys() & form.values.keys():
        is_done = name.removeprefix("owner:") in form.values["done"]
        step = ActionItem(steps[name].text, form.text(name) or None, is_done)
        steps[name] = await _with_due_date(server, form, name, step, steps[name])
    if form.text("step"):
        step = ActionItem(form.text("step"), form.text("owner") or None)
        steps["owner"] = await _with_due_date(server, form, "owner", step, None)
    elif form.text("owner"):
        raise BadField("step", "Say what the step is, or take its owner off.")
    for name, step in steps.items():
        is_new = all(step.owner != earlier.owner for earlier in known)
        if (
            is_new
            and step.owner
            and state.place
            and step.owner not in await workspace.channels.members(state.place.channel)
        ):
            raise BadField(
                name, "They are not in this channel, and could not read the decision. Invite them first."
            )
    review = date.fromisoformat(form.text("review")) if form.text("review") else None

    def act(tx: Transaction) -> None:
        actions.check_plan_current(tx.load(run), by, [*steps.values()], review, form.about["seen"])
        actions.plan(tx, run, ref, by, [*steps.values()], review)

    await server.runtime.log.write(act)
