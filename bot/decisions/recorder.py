"""Records a decision for a caller outside Slack, and waits until it is in the log."""

from contextlib import aclosing, suppress
from functools import partial

from bot.debates.starts import Request
from bot.decisions import finding, recording
from bot.decisions.recording import NewDecision
from bot.decisions.records import DecisionJson
from bot.engine.runtime import Runtime
from bot.errors import BadField, Missing, Refusal
from bot.eventlog.snapshot import Snapshot
from bot.runs import listing
from storage import decisions


async def record(
    runtime: Runtime, new: NewDecision, channel: str | None, key: str | None = None
) -> DecisionJson:
    """Return the decision as the log has it. With a channel, a running server posts it there.

    With none, the successor of a private decision goes to that one's channel, and not to the workspace.
    """
    given = (channel or "").strip() or None
    old = None if given else await runtime.log.read(partial(replaced, new.supersedes))
    where = Request("", channel=old["private_channel"] if old else given, key=key)
    if where.channel:
        await runtime.need_server("A channel" if given else "Replacing a private channel's decision")
    state = await runtime.log.write(lambda tx: recording.record(tx, new, where, runtime.config))
    async with aclosing(runtime.follow(state.id)) as states:
        state = [now async for now in states][-1]
    if state.removed:
        raise Refusal("That request was recorded before, and has been removed since. Give it a new key.")
    if state.end and state.end.error:
        why = (
            ""
            if given
            else "It replaces a private decision, so it goes to that one's channel or one that you name. "
        )
        raise BadField("channel", why + state.end.error)
    return await runtime.log.read(
        lambda snapshot: finding.as_records(
            snapshot, decisions.of_runs(snapshot.db, [state.id]), facts=False
        )[0]
    )


def replaced(given: str, snapshot: Snapshot) -> DecisionJson | None:
    """Return the decision that a record with this `supersedes` would replace, if there is one."""
    with suppress(Missing):
        old = listing.current(snapshot, listing.find(snapshot, given))
        found = finding.as_records(snapshot, decisions.of_runs(snapshot.db, [old.id]), facts=False)
        return next(iter(found), None)
    return None
