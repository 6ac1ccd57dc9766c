"""Wrap handlers of commands, clicks and forms as Bolt listeners. Whatever goes wrong, the person is told."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

from slack_bolt.async_app import AsyncAck

from bot.errors import BadField, Refusal, with_field_names
from bot.server.server import Server
from bot.slack.api import Json
from bot.slack.errors import Refused, SlackError, explain
from bot.slack.markup import clip, decode
from bot.slack.notes import Address, show
from bot.slack.pacing import Priority, priority
from bot.slack.render.blocks import Block, Draft
from bot.slack.render.notices import note
from bot.slack.render.parts import in_order
from bot.text.masking import mask
from handlers.slack.payloads import Click, Command, Submission
from storage.errors import StorageError

logger = logging.getLogger(__name__)

Listener = Callable[..., Awaitable[None]]
Answer = Draft | str | None
"""A string is plain text, with code in backticks."""

ACK_SECONDS = 2.5
"""Slack wants an acknowledgement within 3 s. An answer that takes longer follows it."""
SLOW = "This is taking longer than usual. If nothing comes of it within a minute, try again."
EXPECTED_ERRORS = (Refusal, SlackError, StorageError)
_unfinished: set[asyncio.Task[None]] = set()


def on_command(server: Server, handle: Callable[[Server, Command], Awaitable[Answer]]) -> Listener:
    """Make a listener that answers a slash command, in the acknowledgement if there is time."""

    async def answer(command: Command, name: str) -> Draft | None:
        try:
            given = await handle(server, command)
        except EXPECTED_ERRORS as error:
            given = _handed_back(_why(error), name, command)
        return note(given) if given and isinstance(given, str) else given or None

    async def follow_up(work: Awaitable[Draft | None], command: Command) -> None:
        if draft := await work:
            await _tell(server, Address(command.user, command.channel, url=command.reply_url), draft)

    async def listener(ack: AsyncAck, body: Json) -> None:
        command = Command.of(body)
        with priority(Priority.PERSON):
            work = asyncio.create_task(answer(command, body["command"]))
        await asyncio.wait([work], timeout=ACK_SECONDS)
        if work.done():
            if (draft := work.result()) and len(in_order(draft)) > 1:
                await follow_up(work, command)
                draft = None
            await ack(**_private(draft))
        else:
            later = asyncio.create_task(follow_up(work, command))
            _unfinished.add(later)
            later.add_done_callback(_unfinished.discard)
            # Nothing may be stored yet, and a bare acknowledgement would vouch for what a crash can lose.
            await ack(**_private(note(_handed_back(SLOW, body["command"], command))))

    return listener


def on_click(server: Server, handle: Callable[[Server, Click], Awaitable[None]]) -> Listener:
    """Make a listener that handles a click, and then acknowledges it."""

    async def listener(ack: AsyncAck, body: Json) -> None:
        click = Click.of(body)
        try:
            with priority(Priority.PERSON):
                await handle(server, click)
        except EXPECTED_ERRORS as error:
            await report_error(server, click.user, click.channel, error, thread_ts=click.thread_ts)
        await ack()

    return listener


def on_submit(server: Server, handle: Callable[[Server, Submission], Awaitable[None]]) -> Listener:
    """Make a listener for a form. A refusal leaves the form open, with all that was typed."""

    async def listener(ack: AsyncAck, body: Json) -> None:
        form = Submission.of(body)
        try:
            with priority(Priority.PERSON):
                await handle(server, form)
        except EXPECTED_ERRORS as error:
            named = error.field if isinstance(error, BadField) else ""
            field = named if named in form.values else next(iter(form.values))
            inputs = (block for block in body["view"]["blocks"] if block["type"] == "input")
            why = with_field_names(_why(error), {one["block_id"]: one["label"]["text"] for one in inputs})
            await ack(response_action="errors", errors={field: clip(why.replace("`", ""), 500)})
        else:
            await ack()

    return listener


async def report_error(
    server: Server,
    user: str,
    channel: str,
    error: Exception,
    thread_ts: str | None = None,
    url: str | None = None,
) -> None:
    """Tell a person of an error."""
    to = Address(user, channel, thread_ts, url)
    await _tell(server, to, note(_why(error)), can_store=not isinstance(error, StorageError))


async def open_form(server: Server, trigger: str, view: Block) -> None:
    """Open a modal, or raise `Refusal`."""
    # A trigger lasts 3 s, so it cannot wait for a turn.
    try:
        await server.workspace.api.call("views.open", paced=True, trigger_id=trigger, view=view)
    except Refused as refused:
        logger.warning("%s", refused)
        raise Refusal(f"Slack did not open the form ({refused.code}). Try again.") from None


async def _tell(server: Server, to: Address, draft: Draft, *, can_store: bool = True) -> None:
    """Send a notice through the outbox, or directly if the database is down."""
    if can_store:
        with suppress(StorageError):
            return await server.runtime.log.write(
                lambda tx: tx.notify_user(to.user, to.channel, draft, thread_ts=to.thread_ts, url=to.url)
            )
    with suppress(SlackError), priority(Priority.PERSON):
        for part in in_order(draft):
            await show(server.workspace, to, part)


def _private(draft: Draft | None) -> Json:
    """Slack's default too, but an answer that a whole channel saw could not be taken back."""
    return {"text": draft.text, "blocks": draft.blocks, "response_type": "ephemeral"} if draft else {}


def _handed_back(why: str, name: str, command: Command) -> str:
    """A command is gone from the composer once it is sent."""
    return f"{why}\nYou typed: {name} {mask(clip(decode(command.text, {}, keep_mentions=True), 4500))}"


def _why(error: Exception) -> str:
    if isinstance(error, Refusal):
        return str(error)
    logger.warning("%s", error)
    if isinstance(error, Refused):
        return explain(error)
    cause = "Slack did not answer me" if isinstance(error, SlackError) else "I can't reach my database"
    return f"{cause}, so nothing was done. Try again in a moment."
