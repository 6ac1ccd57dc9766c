"""Records a decision for a caller outside Slack, and waits until it is in the log."""

from contextlib import aclosing

from bot.debates import listing, recording
from bot.debates.recording import NewDecision
from bot.debates.starts import Request
from bot.decisions.records import DecisionJson
from bot.engine.runtime import Runtime
from bot.errors import BadField
from storage import decisions


async def record(
    runtime: Runtime, new: NewDecision, channel: str | None, key: str | None = None
) -> DecisionJson:
    """Return the decision as the log has it. With a channel, a running server posts it there."""
    where = Request("", channel=(channel or "").strip() or None, key=key)
    if where.channel:
        await runtime.need_server("A channel")
    state = await runtime.log.write(lambda tx: recording.record(tx, new, where, runtime.config))
    async with aclosing(runtime.follow(state.id)) as states:
        state = [now async for now in states][-1]
    if state.end and state.end.error:
        raise BadField("channel", state.end.error)
    return await runtime.log.read(
        lambda snapshot: listing.as_records(
            snapshot, decisions.of_runs(snapshot.db, [state.id]), facts=False
        )[0]
    )
