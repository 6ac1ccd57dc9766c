"""Finding in Slack the channel and the message that a question names."""

import re

from bot.clock import Clock
from bot.errors import Refusal
from bot.loops import events as e
from bot.loops.definition.loop import AskNode
from bot.slack.errors import Refused, Unclear, explain
from bot.slack.incoming import thread_of
from bot.slack.workspace import Workspace

ATTEMPTS = 6

_TS = re.compile(r"p?([0-9]{10})\.?([0-9]{6})")
_LINK = re.compile(r"<?https?://[^/\s]+/archives/(\w+)/p([0-9]{10})([0-9]{6})(?![0-9]).*")


async def locate(workspace: Workspace, clock: Clock, ask: AskNode) -> e.Located | e.Ended:
    for attempt in range(ATTEMPTS):
        try:
            return await _locate(workspace, ask)
        except Refusal as refusal:
            return e.Ended(type="blocked", error=str(refusal))
        except Refused as refused:
            return e.Ended(type="blocked", error=explain(refused))
        except Unclear:
            await clock.sleep(min(2**attempt, 10))
    return e.Ended(type="failed", error="Slack is not answering. Try again in a few minutes.")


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
