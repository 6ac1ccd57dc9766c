"""`/moot recap`: what someone has missed, now or on a schedule."""

from bot.calendar.days import DAY_NAMES
from bot.decisions.recap import parse_start
from bot.errors import Refusal
from bot.eventlog.inbox import InboxItem, Where
from bot.server import recaps
from bot.server.prepare import store_channel_name
from bot.server.server import Server
from bot.text.flags import split_settings, unquote
from handlers.slack.answers import Answer
from handlers.slack.payloads import Command
from handlers.slack.words import HELP, first_word

_HELP = """`/moot recap` tells you what you missed here in the last week, and `/moot recap 3d` in three days.
In a direct message, it covers every channel that you can read.
`/moot recap every friday 16:00` posts one to the channel, in your time zone or that of `--tz`.
`/moot recap off` ends that."""
_OFF = ("off", "stop")
_REPEATING = ("every", "daily", "weekly", "weekdays", *(f"{day.lower()}s" for day in DAY_NAMES))


async def recap(server: Server, command: Command, rest: str) -> Answer:
    """Answer in private, or set or end the channel's scheduled recap."""
    word, log, channel = first_word(rest)[0], server.runtime.log, command.channel
    if word in HELP:
        return _HELP
    if word not in (*_REPEATING, *_OFF):
        try:
            parse_start(rest, server.runtime.clock.now())
        except Refusal as refusal:
            raise Refusal(f"{refusal}\n{_HELP}") from None
        where = Where(user=command.user, channel=channel, url=command.reply_url)
        await log.write(lambda tx: tx.add_to_inbox(InboxItem(kind="recap", where=where, text=rest)))
        return None
    by = await server.workspace.people.checked(command.user)
    if by.outsider:
        raise Refusal("Only members of this workspace can do that.")
    if word in _OFF:
        return await log.write(lambda tx: recaps.turn_off(tx, channel, by))
    if channel.startswith("D"):
        raise Refusal("A scheduled recap is a channel's. Type that in the channel.")
    await store_channel_name(server.runtime, await server.workspace.channels.enter(channel))
    when, given = split_settings(rest, ["tz"], ())
    # The five fields of cron follow `every` as they are.
    when = fields if "*" in (fields := first_word(when)[1]) else when
    zone = unquote(given.get("tz", "")) or by.zone or "UTC"
    return await log.write(lambda tx: recaps.schedule(tx, channel, by, when, zone))
