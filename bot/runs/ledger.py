"""Read what was spent on model calls: by run, by day and by channel."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from bot.discussion.usage import Usage
from bot.eventlog.snapshot import Snapshot
from storage import runs, spend
from storage.runs import RunRow

MAX_DEPTH = 4
BATCH = 500


@dataclass(frozen=True)
class LedgerEntry:
    """A line of a ledger: a run or one of its calls."""

    depth: int
    kind: str
    name: str
    began: float
    seconds: float
    usage: Usage
    model: str = ""
    run_id: str | None = None
    """None for a call."""


@dataclass(frozen=True)
class Ledger:
    """The calls of a run and of its child runs, in order of time."""

    entries: list[LedgerEntry]
    total: Usage
    """Child runs included."""

    def bar(self, entry: LedgerEntry) -> tuple[float, float]:
        """Return where an entry's bar starts and how long it is, in hundredths of the whole."""
        start = self.entries[0].began
        whole = max(one.began + one.seconds for one in self.entries) - start or 1
        length = max(100 * entry.seconds / whole, 1.5)
        return round(min(max(100 * (entry.began - start) / whole, 0), 100 - length), 2), round(length, 2)


def ledger_of(snapshot: Snapshot, run_id: str) -> Ledger:
    """Build a run's ledger."""
    entries = list(_run(snapshot, runs.brief(snapshot.db, run_id), 0))
    return Ledger(entries, sum((entry.usage for entry in entries if not entry.run_id), Usage()))


def by_day(snapshot: Snapshot, days: Sequence[date]) -> list[tuple[date, int, float]]:
    """Return each UTC day with its tokens and dollars. The oldest of `days` comes first."""
    spent = spend.days_since(snapshot.db, days[0].isoformat())
    return [(day, *spent.get(day.isoformat(), (0, 0.0))) for day in days]


def today(snapshot: Snapshot) -> tuple[int, float]:
    """Return the tokens and dollars of this UTC day."""
    return spend.on_day(snapshot.db, snapshot.now)


def by_channel(snapshot: Snapshot, channels: Collection[str], since: float) -> dict[str, tuple[int, Usage]]:
    """Return each channel's number of debates and its usage, the most tokens first."""
    rows = spend.by_channel(snapshot.db, list(channels), since)
    return {row.channel: (row.debates, Usage.model_validate(row._asdict())) for row in rows}


def last_call(snapshot: Snapshot) -> int:
    """Return the number of the newest call, or 0."""
    return spend.last_entry(snapshot.db)


def calls_after(snapshot: Snapshot, number: int) -> Sequence[spend.SpendRow]:
    """Return the next batch of calls, oldest first."""
    return spend.entries_after(snapshot.db, number, BATCH)


def _run(snapshot: Snapshot, run: RunRow, depth: int) -> Iterator[LedgerEntry]:
    seconds, usage = (run.ended_at or snapshot.now) - run.created_at, Usage.model_validate_json(run.usage)
    name = run.topic if depth else "This run"
    yield LedgerEntry(depth, run.kind, name, run.created_at, seconds, usage, run_id=run.id)
    groups = [[_call(row, depth + 1)] for row in spend.entries(snapshot.db, run.id)]
    if depth < MAX_DEPTH:
        groups += [list(_run(snapshot, child, depth + 1)) for child in runs.children(snapshot.db, run.id)]
    for group in sorted(groups, key=lambda group: group[0].began):
        yield from group


def _call(row: spend.SpendRow, depth: int) -> LedgerEntry:
    usage = Usage.model_validate(dict(row._mapping))
    return LedgerEntry(
        depth, row.kind, row.speaker.capitalize(), row.at - row.seconds, row.seconds, usage, row.model
    )
