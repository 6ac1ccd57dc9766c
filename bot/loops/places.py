"""Finding in Slack the channel and the message that a question names."""

import re
from functools import partial

from bot.clock import Clock
from bot.errors import Refusal
from bot.loops import events as e
from bot.loops.definition.loop import AskNode
from bot.server.prepare import retry_slack
from bot.slack.errors import Refused, Unclear
from bot.slack.incoming import thread_of
from bot.slack.workspace import Workspace

_TS = re.compile(r"p?([0-9]{10})\.?([0-9]{6})")
_LINK = re.compile(r"<?https?://[^/\s]+/archives/(\w+)/p([0-9]{10})([0-9]{6})(?![0-9]).*")


async def locate(workspace: Workspace, clock: Clock, run_id: str, ask: AskNode) -> e.Located | e.Ended:
    """Find in Slack the channel and the message that a question names. Return the event to store."""
    try:
        return await retry_slack(clock, run_id, partial(_locate, workspace, ask))
    except Refusal as refusal:
        return e.Ended(type="blocked", error=str(refusal))
    except Unclear as error:
        return e.Ended(type="failed", error=str(error))


async def _locate(workspace: Workspace, ask: AskNode) -> e.Located:
    place, given, ts = await workspace.directory.enter(ask.channel), ask.thread_id or "", None
    if link := _LINK.fullmatch(given):
        if link[1] != place.channel:
            raise Refusal("`thread_id` links to a message in another channel. Give that one as `channel`.")
        ts = f"{link[2]}.{link[3]}"
    elif found := _TS.fullmatch(given):
        ts = f"{found[1]}.{found[2]}"
    if ts:
        try:
            # A reply stands for its thread.
            ts = thread_of(await workspace.reader.root(place.channel, ts))
        except Refused as refused:
            if refused.code != "thread_not_found":
                raise
            raise Refusal(
                f"There is no message `{ts}` in that channel. Copy its link again, or give a thread's name."
            ) from None
    return e.Located(node=ask.id, channel=place.channel, name=place.name, thread_ts=ts)
