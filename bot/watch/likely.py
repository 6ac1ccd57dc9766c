"""Picks the decisions that some news may bear on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.discussion.premises import reasons
from bot.discussion.premises.doubts import decided_at, is_watched, watched_premises
from bot.discussion.state import State
from bot.eventlog.snapshot import Snapshot
from bot.premises.news import News, channel_of
from bot.runs.listing import spellings
from storage import decisions, preferences, runs, search
from storage.decisions import WORKSPACE, DecisionRow
from storage.scope import Scope

MOST_MATCHED = 20
"""Decisions from any channel that are picked for the words that they share with the news."""
MOST_LOADED = 70
FEW = 40
"""With fewer than this, the newest of other public channels are added: a standup often has its own."""
_LISTED = 1000
"""More are listed than are wanted, since standups' own verdicts are among them."""


def likely_decisions(
    snapshot: Snapshot, run: State, news: Sequence[News], allowed: Sequence[str] = ()
) -> Iterator[State]:
    """Yield the decisions with something to check, the likeliest first. `allowed` limits their channels."""
    for row in likely_rows(snapshot, run, news, allowed):
        state = snapshot.load(row.run_id)
        if (
            is_watched(state)
            and any(is_news_to(state, run, one) for one in news)
            and (watched_premises(state) or reasons.unread(state))
        ):
            yield state


def likely_rows(
    snapshot: Snapshot, run: State, news: Sequence[News], allowed: Sequence[str] = ()
) -> list[DecisionRow]:
    """List the thread's own decisions, then matches, then the channel's newest, whatever their words."""
    db = snapshot.db
    channels = (
        {WORKSPACE, *(one for name in allowed for one in spellings(snapshot, name))} if allowed else None
    )
    standing = Scope(channels, standings=["decided"], until=max(one.at for one in news), in_slack=True)
    in_thread = decisions.of_runs(db, [row.id for row in runs.in_thread(db, run.thread) if row.decision])
    here = decisions.newest(db, replace(standing, channels=[str(channel_of(run))]), _LISTED)
    matches = search.sharing_words(db, [one.text for one in news], standing, _LISTED, favoured={*here})
    picked = [row.number for row in in_thread]
    picked += decisions.without_standups(db, matches)[:MOST_MATCHED] + decisions.without_standups(db, here)
    if len({*picked}) < FEW:
        public = {WORKSPACE, *preferences.every(db, "public")}
        elsewhere = replace(standing, channels=public & (channels or public))
        others = decisions.without_standups(db, decisions.newest(db, elsewhere, _LISTED))
        picked = [*dict.fromkeys((*picked, *others))][:FEW]
    return decisions.numbered(db, [*dict.fromkeys(picked)][:MOST_LOADED])


def is_news_to(decision: State, run: State, news: News) -> bool:
    """Tell whether `run`'s news came after a decision, and outside any round that weighed it."""
    if run.thread != decision.thread:
        return news.at >= decided_at(decision)
    return news.at > decided_at(decision) and not (run.listed and run.card == decision.card)
