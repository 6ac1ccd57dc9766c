"""Scores the watch on a made-up quarter: `python -m benchmarks.premises benchmarks/news/score --keep FILE`.

The folder has `decisions.toml`, and a file of standups for each channel: a line of names, then for each
standup a block with a line for each of them. `!KEY` before an update says that it undoes a premise of that
decision, and `~KEY` that it only shares its words. Each digest gets the product's own check. The first goes
alone, since it reads the premises of the records, and the rest side by side. With `--keep`, running again
checks only what is left. Exits 1 unless 80% are found with at most 2 false alarms.
"""

import argparse
import asyncio
import re
import sys
import tempfile
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import httpx2
from sqlalchemy import select

from benchmarks import made_up
from bot.config.config import Limits
from bot.config.file import load_config
from bot.config.settings import load_settings
from bot.discussion import events as e
from bot.discussion.premises.doubts import every_doubt
from bot.discussion.usage import Usage
from bot.discussion.verdicts.brief import Premise
from bot.engine.runtime import Runtime
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from bot.models import connection
from bot.premises.news import unchecked_news
from bot.runs.ledger import ledger_of
from bot.text.durations import DAY
from bot.watch.checks import Checks
from storage import preferences, tables

FIRST_DAY = datetime(2026, 1, 5, 9, tzinfo=UTC).timestamp()
APART = 3.5 * DAY
LEAST_FOUND, MOST_FALSE = 0.8, 2
_MARKED = re.compile(r"(?:([!~])(\w+) )?(.*)")


@dataclass(frozen=True)
class Update:
    name: str
    mark: str | None
    decision: str | None
    text: str


class Quarter:
    """A folder's decisions by key, and its digests in order of time, each with its channel."""

    def __init__(self, folder: Path) -> None:
        self.decisions = tomllib.loads((folder / "decisions.toml").read_text(encoding="utf-8"))
        found = []
        for file in sorted(folder.glob("*.txt")):
            names, *blocks = file.read_text(encoding="utf-8").strip().split("\n\n")
            for number, block in enumerate(blocks):
                rows = zip(names.split(", "), block.splitlines(), strict=True)
                found.append(
                    (number, file.stem, [Update(name, *_MARKED.match(row).groups()) for name, row in rows])
                )
        self.digests = sorted(found, key=lambda one: one[:2])

    def write(self, tx: Transaction) -> None:
        tx.now = FIRST_DAY - 7 * DAY
        for one in self.decisions.values():
            state = made_up.decision(tx, one["channel"], one["topic"], one["decision"], one["why"], by="Kim")
            preferences.switch(tx.db, "public", made_up.channel_id(one["channel"]), on=True)
            if premises := tuple(Premise(text=text) for text in one.get("premises", ())):
                tx.append(state, e.PremisesSet(by=made_up.person("Kim"), premises=premises))
        for number, channel, updates in self.digests:
            tx.now = FIRST_DAY + number * APART
            made_up.standup(tx, channel, {one.name: one.text for one in updates})
            tx.touched.clear()

    def runs(self, snapshot: Snapshot) -> tuple[dict[str, str], dict[str, list[Update]]]:
        """Return each decision's key and each digest's updates, by run."""
        ids = snapshot.db.scalars(select(tables.runs.c.id).order_by(tables.runs.c.number)).all()
        digests = zip(ids[len(self.decisions) :], self.digests, strict=False)
        return dict(zip(ids, self.decisions, strict=False)), {run: one[2] for run, one in digests}


def report(quarter: Quarter, digests: Collection[str], snapshot: Snapshot) -> bool:
    """Print each miss and false alarm, then the totals. Return whether the target is met."""
    keys, said = quarter.runs(snapshot)
    raised = {
        (key, next(one for one in said[doubt.news.run] if one.name == doubt.news.name)): doubt
        for run_id, key in keys.items()
        for doubt in every_doubt(snapshot.load(run_id))
        if doubt.news.run in digests
    }
    updates = [one for run_id in digests for one in said[run_id]]
    true = {(one.decision, one) for one in updates if one.mark == "!"}
    false = [pair for pair in raised if pair not in true]
    for key, update in sorted(true - raised.keys(), key=str):
        print(f"missed, {key}: {update.text}")
    for key, update in false:
        print(f"false alarm, {key} ({raised[key, update].premise.text}): {update.text}")
    left = sum(bool(unchecked_news(snapshot.load(run_id))) for run_id in digests)
    usage, found = (
        sum((ledger_of(snapshot, one).total for one in digests), Usage()),
        len(true & raised.keys()),
    )
    print(f"{len(keys)} decisions, {len(updates):,} updates, {len(digests)} digests")
    print(f"found: {found} of {len(true)}")
    print(
        f"false alarms: {len(false)}, of which {sum(one.mark == '~' for _, one in false)} on the "
        f"{sum(one.mark == '~' for one in updates)} updates that only share a premise's words"
    )
    print(f"{usage.calls} calls, {usage.input_tokens:,} tokens in and {usage.output_tokens:,} out")
    print(f"digests left unchecked by a failed call or a time-out: {left}")
    return not left and found >= LEAST_FOUND * len(true) and len(false) <= MOST_FALSE


async def all_public(channels: Collection[str]) -> set[str]:
    return set(channels)


async def score(quarter: Quarter, path: Path, limit: int | None) -> bool:
    config = replace(load_config(load_settings()), watch=True, limits=Limits(day_tokens=10**9, day_usd=10**6))
    async with Runtime.open(f"sqlite:///{path}", config) as runtime:
        if problem := runtime.models.problem() or (
            runtime.models.is_built_in() and "The watch is off on it."
        ):
            sys.exit(f"{runtime.models.name()}: {problem}")
        if not (await runtime.log.read(quarter.runs))[0]:
            await runtime.log.write(quarter.write)
        digests = [*(await runtime.log.read(quarter.runs))[1]][:limit]
        checks = Checks(runtime, all_public, call_seconds=DAY)
        for wave in (digests[:1], digests[1:]):
            await asyncio.gather(*map(checks.check, wave))
        return await runtime.log.read(partial(report, quarter, digests))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--keep", type=Path, metavar="FILE", help="the database, which holds each result")
    parser.add_argument("--limit", type=int, help="check only so many digests")
    args = parser.parse_args()
    connection._TIMEOUT = httpx2.Timeout(DAY)
    with tempfile.TemporaryDirectory() as folder:
        return not asyncio.run(score(Quarter(args.folder), args.keep or Path(folder, "moot.db"), args.limit))


if __name__ == "__main__":
    sys.exit(main())
