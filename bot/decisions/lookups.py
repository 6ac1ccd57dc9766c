"""Looks entries up in the record by a `Filter`. Every lookup is bounded, and says when it left some out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise

from bot.decisions.entries import Entries, Entry, View
from bot.decisions.filters import Filter, Kind, Someone
from bot.eventlog.codec import KIND
from bot.text.durations import DAY
from bot.text.relevance import match_scores
from bot.text.sentences import name_words
from storage import decisions, events, listing, schedules, search, terms
from storage.scope import Scope

MOST_RUNS = 300
"""Debates, standups and decisions with steps have no index of their own. So many of the newest are read."""
MOST_LOADED = 12
"""Standups that one lookup replays."""
MOST_SUCCESSORS = 5


@dataclass(frozen=True)
class Found:
    """What a lookup found, the best or newest first."""

    entries: Sequence[Entry]
    has_more: bool = False
    """More entries fit."""
    is_shallow: bool = False
    """Older ones were not looked at."""

    @property
    def is_cut(self) -> bool:
        return self.has_more or self.is_shallow


def look_up(view: View, kind: Kind, wanted: Filter, limit: int) -> Found:
    """Return up to `limit` entries of one kind, and any decisions that have replaced them."""
    entries = Entries(view)
    found = _LOOKUPS[kind](view, entries, wanted, limit)
    kept = with_successors(entries, found.entries[:limit], wanted.standing == "superseded")
    return replace(found, entries=kept, has_more=found.has_more or len(found.entries) > limit)


def in_doubt(view: View, wanted: Filter, limit: int) -> Found:
    """Return the decisions that are in doubt, the latest doubt first, among the newest that ever were."""
    channels = wanted.channels(view.snapshot, view.channels)
    rows = decisions.once_doubted(view.snapshot.db, channels, limit + 1)
    found = [one for one in Entries(view).decisions(rows[:limit]) if one.doubts]
    found.sort(key=lambda one: one.doubts[-1]["at"], reverse=True)
    return Found(found, is_shallow=len(rows) > limit)


def with_successors(entries: Entries, found: Sequence[Entry], only_fallen: bool = False) -> list[Entry]:
    """Add what has replaced each decision. One that was only made again gives way to its successor."""
    known = {one.id: one for one in found}
    for _ in range(MOST_SUCCESSORS):
        wanted = {one.superseded_by for one in known.values() if one.superseded_by} - known.keys()
        if not (wanted and (later := entries.with_ids(wanted))):
            break
        known |= later
    kept: dict[str, Entry] = {}
    for one in found:
        chain = [one]
        for _ in range(MOST_SUCCESSORS):
            if after := known.get(chain[-1].superseded_by or ""):
                is_same = (after.title, after.text) == (chain[-1].title, chain[-1].text)
                chain[len(chain) - is_same :] = [after]
        # Where one in the middle was made again, its predecessor points past it.
        chain[:-1] = [replace(old, superseded_by=new.id) for old, new in pairwise(chain)]
        if chain[0].standing == "superseded" or not only_fallen:
            kept |= {entry.id: entry for entry in chain}
    return [*kept.values()]


def word_scores(texts: Sequence[str], words: str) -> list[float]:
    """Score texts that have no index. The start of a long word stands for its stem."""
    return match_scores(texts, {term[: 5 if len(term) > 5 else 4]: 1 for term in terms.of_question(words)})


def _decisions(view: View, entries: Entries, wanted: Filter, limit: int) -> Found:
    db, scope = view.snapshot.db, wanted.scope(view.snapshot, view.channels)
    if wanted.words:
        return Found(entries.decisions(search.find_in(db, wanted.words, limit + 1, scope)))
    return Found(entries.decisions(decisions.latest(db, scope, limit + 1)))


def _steps(view: View, entries: Entries, wanted: Filter, limit: int) -> Found:
    """A step's day is the one on which it is due, or else that of its decision."""
    db, owner = view.snapshot.db, wanted.who(view.snapshot, wanted.owner or wanted.person)
    standing = wanted.standing if wanted.standing in ("open", "done") else None if wanted.words else "open"
    every = Scope(wanted.channels(view.snapshot, view.channels), standings=["decided", "recommended"])
    # Only the owners of open steps are indexed.
    owned = replace(every, owners=owner.ids if owner else None, is_owned=True)
    if wanted.words:
        lists = [
            search.find_in(db, wanted.words, 4 * limit, owned if owner and standing == "open" else every)
        ]
    else:
        scopes = [every] if standing == "done" else [owned] if owner else [owned, every]
        lists = [decisions.latest(db, scope, MOST_RUNS // len(scopes)) for scope in scopes]
    found = [
        step
        for step in entries.steps([*{row.number: row for rows in lists for row in rows}.values()])
        if standing in (None, step.standing)
        and (owner is None or owner.includes(step.owner_id, step.owner))
        and wanted.covers(date.fromisoformat(step.due) if step.due else wanted.day_of(step.at))
    ]
    found.sort(key=lambda step: (step.standing == "done", not step.owner, not step.due, step.due))
    is_shallow = not wanted.words and any(len(rows) >= MOST_RUNS // len(lists) for rows in lists)
    has_more = bool(wanted.words) and len(lists[0]) == 4 * limit
    return Found(_matching(found, wanted.words), has_more, is_shallow)


def _debates(view: View, entries: Entries, wanted: Filter, limit: int) -> Found:
    snapshot = view.snapshot
    person, owner = wanted.who(snapshot, wanted.person), wanted.who(snapshot, wanted.owner)
    summaries = listing.undecided(snapshot.db, KIND, wanted.channels(snapshot, view.channels), MOST_RUNS + 1)
    found = [
        one
        for one in entries.debates(summaries[:MOST_RUNS])
        if wanted.covers(wanted.day_of(one.at))
        and (
            person is None
            or person.includes(one.by_id, one.by_name)
            or person.includes(one.owner_id, one.owner)
        )
        and (owner is None or owner.includes(one.owner_id, one.owner))
    ]
    found.sort(key=lambda one: one.standing == "stalled")
    return Found(_matching(found, wanted.words), is_shallow=len(summaries) > MOST_RUNS)


def _blockers(view: View, entries: Entries, wanted: Filter, limit: int) -> Found:
    """Only a standup's last run knows which are open. One that is has been on every day since it came."""
    snapshot, channels = view.snapshot, wanted.channels(view.snapshot, view.channels)
    newest = schedules.posted_runs(snapshot.db, None, None, None, 4 * MOST_RUNS)
    # Nothing would ever clear those of a standup that has been removed.
    last = {row.schedule: row for row in reversed(newest) if row.schedule > 0}
    is_shallow = len(newest) == 4 * MOST_RUNS and any(
        schedules.history(snapshot.db, row.number, 1)
        for row in schedules.every(snapshot.db, "standup")
        if row.number not in last and (channels is None or row.channel in channels)
    )
    places = {row.id: row.channel for row in last.values() if channels is None or row.channel in channels}
    # Every event that holds a blocker has this field.
    ids = sorted(events.runs_with(snapshot.db, places, '"checksum"'))
    view.drawn_on.update(places[run_id] for run_id in ids)
    author = wanted.who(snapshot, wanted.owner or wanted.person)
    if len(ids) > MOST_LOADED:
        ids = _likeliest(view, ids, ("message", "blocker_carried"), wanted.words, author)
    found = [
        one
        for run_id in ids[:MOST_LOADED]
        for one in entries.blockers(snapshot.load(run_id))
        if wanted.day_of(one.at) <= (wanted.until or date.max)
        and (author is None or author.includes(one.by_id, one.by_name))
    ]
    found.sort(key=lambda one: one.at)
    return Found(_matching(found, wanted.words), len(ids) > MOST_LOADED, is_shallow)


def _updates(view: View, entries: Entries, wanted: Filter, limit: int) -> Found:
    snapshot, author = view.snapshot, wanted.who(view.snapshot, wanted.person or wanted.owner)
    # An update may come days after its standup opened.
    since, channels = wanted.start and wanted.start - 2 * DAY, wanted.channels(snapshot, view.channels)
    posted = schedules.posted_runs(snapshot.db, channels, since, wanted.end, MOST_RUNS + 1)
    places = {row.id: row.channel for row in posted[:MOST_RUNS]}
    ids = (
        _likeliest(view, [*places], ("message",), wanted.words, author)
        if wanted.words or author
        else [*places]
    )
    # That there is more would itself tell what a channel's updates hold.
    view.drawn_on.update(places[run_id] for run_id in ids)
    found, loaded = list[Entry](), 0
    while loaded < min(len(ids), MOST_LOADED) and len(_matching(found, wanted.words)) <= limit:
        found += [
            one
            for one in entries.updates(snapshot.load(ids[loaded]))
            if wanted.covers(wanted.day_of(one.at))
            and (author is None or author.includes(one.by_id, one.by_name))
        ]
        loaded += 1
    return Found(_matching(found, wanted.words), loaded < len(ids), is_shallow=len(posted) > MOST_RUNS)


def _likeliest(
    view: View, run_ids: Sequence[str], names: Sequence[str], words: str, author: Someone | None
) -> list[str]:
    """Keep the standups whose stored texts may fit, the best first. That beats replaying each."""
    rows = [row for name in names for row in events.with_texts(view.snapshot.db, run_ids, f"{KIND}.{name}")]
    if author:
        marks = [f'"{one.casefold()}"' for one in author.ids]
        marks += [] if author.is_exact else sorted(name_words(author.name), key=len)[-1:]
        rows = [row for row in rows if any(map(row.data.casefold().__contains__, marks))]
    best: dict[str, float] = {}
    scores = word_scores([row.body for row in rows], words) if words else [1.0] * len(rows)
    for row, score in zip(rows, scores, strict=True):
        best[row.run_id] = max(best.get(row.run_id, 0), score)
    return sorted(filter(best.get, run_ids), key=lambda run_id: -best[run_id])


def _matching(found: Sequence[Entry], words: str) -> Sequence[Entry]:
    if not words:
        return found
    texts = [one.text if one.kind in ("update", "blocker") else _all_words(one) for one in found]
    ranked = sorted(zip(word_scores(texts, words), found, strict=True), key=lambda pair: -pair[0])
    return [one for score, one in ranked if score]


def _all_words(entry: Entry) -> str:
    return " ".join((entry.title, entry.text, entry.why, entry.detail.partition(": ")[2]))


_LOOKUPS: dict[Kind, Callable[[View, Entries, Filter, int], Found]] = {
    "decision": _decisions,
    "debate": _debates,
    "step": _steps,
    "blocker": _blockers,
    "update": _updates,
}
