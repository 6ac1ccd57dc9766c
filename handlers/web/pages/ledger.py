"""What a run used: the run, its calls of every kind, and its child runs with theirs."""

from collections.abc import Iterator
from dataclasses import dataclass

from bot.discussion.usage import Usage
from bot.eventlog.codec import KIND
from bot.eventlog.snapshot import Snapshot
from storage import loops, runs, spend
from storage.runs import RunRow

MAX_DEPTH = 4
RUN_PAGES = {KIND: "/runs/{}", loops.KIND: "/loops/runs/{}"}
"""Where each kind of run has its page."""


@dataclass(frozen=True)
class LedgerEntry:
    depth: int
    kind: str
    name: str
    began: float
    seconds: float
    usage: Usage
    model: str = ""
    link: str | None = None
    is_run: bool = False


@dataclass(frozen=True)
class Ledger:
    entries: list[LedgerEntry]
    total: Usage
    """Child runs included."""

    def bar(self, entry: LedgerEntry) -> tuple[float, float]:
        """Where it starts and how long it is, in hundredths of the whole."""
        start = self.entries[0].began
        whole = max(one.began + one.seconds for one in self.entries) - start or 1
        length = max(100 * entry.seconds / whole, 1.5)
        return round(min(max(100 * (entry.began - start) / whole, 0), 100 - length), 2), round(length, 2)


def ledger_of(snapshot: Snapshot, run_id: str) -> Ledger:
    entries = list(_run(snapshot, runs.brief(snapshot.db, run_id), 0))
    return Ledger(entries, sum((entry.usage for entry in entries if not entry.is_run), Usage()))


def _run(snapshot: Snapshot, run: RunRow, depth: int) -> Iterator[LedgerEntry]:
    link = RUN_PAGES[run.kind].format(run.id) if depth and run.kind in RUN_PAGES else None
    seconds, usage = (run.ended_at or snapshot.now) - run.created_at, Usage.model_validate_json(run.usage)
    name = run.topic if depth else "This run"
    yield LedgerEntry(depth, run.kind, name, run.created_at, seconds, usage, link=link, is_run=True)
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
