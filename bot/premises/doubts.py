"""Finds the doubts on decisions for those who may see them."""

from collections.abc import Collection

from bot.discussion.premises.doubts import Doubt, MayRead, open_doubts
from bot.eventlog.snapshot import Snapshot
from storage import citations


def doubts_on(snapshot: Snapshot, run_ids: Collection[str], may_read: MayRead) -> dict[str, list[Doubt]]:
    """Return, by run, the doubts on those of the decisions that have any which the readers may see."""
    doubted = map(snapshot.load, citations.among(snapshot.db, run_ids, "news"))
    return {state.id: found for state in doubted if (found := open_doubts(state, may_read))}
