"""Search, recall and lookups over a large log. Exits 1 if the median of any kind misses the target.

python -m benchmarks.search [--decisions 100000] [--postgres] [--keep PATH] [--only PATTERN] [--cpu]
"""

import argparse
import asyncio
import json
import random
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import accumulate, islice, product
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, func, select

from benchmarks import made_up
from bot.clock import Clock
from bot.decisions.entries import FixedView
from bot.decisions.filters import Filter, Kind
from bot.decisions.inquiry import BY_WORDS, LISTED
from bot.decisions.lookups import look_up
from bot.eventlog.log import EventLog
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from bot.text.durations import DAY
from storage import decisions, preferences, search, tables
from storage.database import Database
from tests.support.postgres import Cluster

TARGET_MS = 100

_SYLLABLES = [consonant + vowel for consonant in "bdfgkmnprtvz" for vowel in "aou"]
WORDS = ["".join(parts) for parts in product(_SYLLABLES, repeat=3)]
random.Random(0).shuffle(WORDS)
HANZI = [chr(0x4E00 + 7 * rank) for rank in range(2500)]
CHANNELS = [made_up.channel_id(f"room{rank}") for rank in range(300)]
PEOPLE = [f"Member{rank}" for rank in range(200)]
FIRST, APART = 1.7e9, 600
"""When the first decision was made, and the seconds from one to the next."""
STANDUPS, STANDUP_DAYS, STANDUP_SIZE, OPEN_DEBATES = 12, 60, 8, 60
FILTERS = {
    "whole log": None,
    "200 channels": CHANNELS[::3] + CHANNELS[1::3],
    "30 channels": CHANNELS[20:50],
    "a busy channel": CHANNELS[12:13],
    "a quiet channel": CHANNELS[-1:],
}
QUERIES = {
    "rare word": WORDS[20_000],
    "middling word": WORDS[300],
    "commonest word": WORDS[0],
    "stop word alone": "the",
    "two common words": " ".join(WORDS[:2]),
    "rare and common": f"{WORDS[0]} {WORDS[5000]}",
    "a question": f"What did we decide about {WORDS[3]} and the {WORDS[40]} {WORDS[200]}?",
    "3 commonest words": " ".join(WORDS[:3]),
    "6 commonest words": " ".join(WORDS[:6]),
    "12 commonest words": " ".join(WORDS[:12]),
    "start of a word": WORDS[0][:4],
    "any word": f"Why did we choose {WORDS[9000]} over {WORDS[60]} for {WORDS[900]} {WORDS[1]}?",
    "one word unknown": f"{WORDS[0]} {WORDS[1]} xylophone",
    "Chinese": "".join(HANZI[:2]),
}
TOPICS = {
    "recall, usual topic": f"Should we move {WORDS[2]} {WORDS[90]} to {WORDS[700]} {WORDS[4000]}?",
    "recall, 12 commonest": " ".join(WORDS[:12]),
}


_chance = random.Random(1)


def _zipf(items: list[str]) -> Callable[[int], list[str]]:
    """Words, channels and people follow Zipf's law, so the commonest word is in nearly every decision."""
    weights = list(accumulate(1 / rank for rank in range(1, len(items) + 1)))
    return lambda k: _chance.choices(items, cum_weights=weights, k=k)


_words, _hanzi, _channels, _people = map(_zipf, (WORDS, HANZI, CHANNELS, PEOPLE))


def prose(length: int, chinese: bool = False) -> str:
    return "".join(_hanzi(2 * length)) if chinese else "the " + " ".join(_words(length))


def _decisions(count: int) -> Iterator[dict[str, Any]]:
    for number in range(count):
        chinese = number % 20 == 0
        standing = _chance.choices(("decided", "recommended", "superseded"), (5, 3, 2))[0]
        yield {
            "run_id": f"{number:012x}",
            "thread": f"{number:012x}",
            "channel": _channels(1)[0],
            "topic": f"Should we {prose(_chance.randint(3, 10), chinese)}?",
            "decision": _chance.choice(("yes", "no", "conditional")),
            "why": prose(14, chinese),
            "body": prose(_chance.randint(40, 110), chinese),
            "standing": standing,
            "by_name": None if standing == "recommended" else _people(1)[0],
            "at": FIRST + APART * number,
            "link": None,
            "owners": f" {made_up.person(_people(1)[0]).id} " if number % 10 == 1 else None,
            "facts": prose(_chance.randint(0, 150), chinese),
        }


def _run_of(row: dict[str, Any], like: dict[str, Any]) -> dict[str, Any]:
    """Return a decision's run: a summary with no events, since no lookup of decisions reads those."""
    summary, owner = json.loads(like["summary"]), row["owners"] and row["owners"].strip()
    step = {"text": row["body"][:60], "owner": owner, "done": False}
    summary["verdict"] |= {"decision": row["decision"], "standing": row["standing"], "actions": [step]}
    own = {"id": row["run_id"], "topic": row["topic"], "channel": row["channel"]}
    times = {"created_at": row["at"], "ended_at": row["at"]}
    return like | own | times | {"thread": row["thread"], "summary": json.dumps(summary | own)}


def fill(count: int, tx: Transaction) -> None:
    db, rows, tx.now = tx.db, _decisions(count), FIRST
    made_up.decision(tx, "room0", "Which queue?", "SQS", prose(40), by=PEOPLE[0])
    like = db.execute(select(tables.runs)).one()._asdict()
    del like["number"]
    indexes = _drop_word_indexes(db)
    while batch := list(islice(rows, 2000)):
        db.execute(tables.runs.insert(), [_run_of(row, like) for row in batch])
        decisions.put(db, *batch)
    for statement in indexes:
        db.exec_driver_sql(statement)
    for name in PEOPLE:
        preferences.put(db, "person", made_up.person(name).id, name, "", 0)
    for day, team in product(range(-STANDUP_DAYS, 0), range(STANDUPS)):
        tx.now, names = FIRST + APART * count + DAY * day + team, PEOPLE[team::STANDUPS][:STANDUP_SIZE]
        said = {name: f"{prose(25)}." + f" ⟦{prose(8)}.⟧" * (_chance.random() < 0.1) for name in names}
        made_up.standup(tx, f"room{2 * team}", said, cleared=_chance.sample(names, 3))
        tx.touched.clear()
    for number in range(OPEN_DEBATES):
        made_up.debate(tx, f"room{number}", f"Should we {prose(8)}?", *_people(2))
        tx.touched.clear()


def _drop_word_indexes(db: Connection) -> list[str]:
    """PostgreSQL builds them far faster at the end. Return the statements that do."""
    if db.dialect.name != "postgresql":
        return []
    db.connection.driver_connection.is_patient = True
    query = "SELECT indexname, indexdef FROM pg_indexes WHERE starts_with(indexname, 'search_')"
    found = db.exec_driver_sql(query).all()
    for name, _ in found:
        db.exec_driver_sql(f"DROP INDEX {name}")
    return [statement for _, statement in found]


def lookups(count: int) -> dict[str, tuple[Kind, Filter]]:
    """Return what a question may look up, in a log of `count` decisions."""
    first, today = (datetime.fromtimestamp(FIRST + APART * n, UTC).date() for n in (0, count))
    week, quarter = (today - timedelta(days) for days in (7, 90))
    old = {"since": first + timedelta(30), "until": first + timedelta(120)}
    common, usual, rare = WORDS[0], f"{WORDS[40]} {WORDS[900]}", WORDS[5000]
    return {
        "decisions of a week": ("decision", Filter(since=week)),
        "of an old quarter": ("decision", Filter(**old)),
        "by a busy person": ("decision", Filter(person=PEOPLE[0])),
        "by a quiet person": ("decision", Filter(person=PEOPLE[-1])),
        "by owner": ("decision", Filter(owner=PEOPLE[-1])),
        "superseded": ("decision", Filter(standing="superseded")),
        "common word, a week": ("decision", Filter(common, since=week)),
        "words, a quarter": ("decision", Filter(usual, since=quarter)),
        "words, an old quarter": ("decision", Filter(usual, **old)),
        "words, a person": ("decision", Filter(usual, person=PEOPLE[0])),
        "words, every filter": ("decision", Filter(common, quarter, today, "", *PEOPLE[:2], "decided")),
        "open debates": ("debate", Filter()),
        "debates by words": ("debate", Filter(usual)),
        "open steps": ("step", Filter()),
        "steps by owner": ("step", Filter(owner=PEOPLE[20])),
        "steps by words": ("step", Filter(usual)),
        "open blockers": ("blocker", Filter()),
        "updates of a week": ("update", Filter(since=week)),
        "updates by person": ("update", Filter(person=PEOPLE[0])),
        "updates by words": ("update", Filter(f"{WORDS[900]} {rare}")),
    }


def cases(count: int) -> dict[str, Callable[[Snapshot, list[str] | None], object]]:
    def find(query: str, snapshot: Snapshot, channels: list[str] | None) -> object:
        return search.find(snapshot.db, query, 10, channels)

    def recall(topic: str, snapshot: Snapshot, channels: list[str] | None) -> object:
        return search.related(snapshot.db, topic, 3, but_thread="", channels=channels)

    def look(kind: Kind, wanted: Filter, snapshot: Snapshot, channels: list[str] | None) -> object:
        return look_up(FixedView(snapshot, channels), kind, wanted, BY_WORDS if wanted.words else LISTED)

    return (
        {name: partial(find, query) for name, query in QUERIES.items()}
        | {name: partial(recall, topic) for name, topic in TOPICS.items()}
        | {name: partial(look, *lookup) for name, lookup in lookups(count).items()}
    )


async def measure(url: str, cluster: Cluster | None, args: argparse.Namespace) -> dict[str, float]:
    """Print the median of each kind in each set of channels, and return the highest for each kind."""
    db, slowest = await Database.open(url), {}
    log, timer = EventLog(db, Clock()), time.process_time if args.cpu else time.perf_counter
    if not await db.read(lambda db: db.scalar(select(func.count()).select_from(tables.decisions))):
        await log.write(partial(fill, args.decisions))
        if cluster:
            # Autovacuum would have done this over the years that such a log takes.
            cluster.sql("VACUUM ANALYZE")
    print(f"{'median, in ms':24}" + "".join(f"{name:>17}" for name in FILTERS))
    for name, case in cases(args.decisions).items():
        if not re.search(args.only, name):
            continue
        medians = []
        for channels in FILTERS.values():
            times = []
            for _ in range(args.repeats):
                began = timer()
                await log.read(partial(case, channels=channels))
                times.append(1000 * (timer() - began))
            medians.append(statistics.median(times))
        slowest[name] = max(medians)
        print(f"{name:24}" + "".join(f"{median:17.1f}" for median in medians), flush=True)
    await db.close()
    return slowest


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--decisions", type=int, default=100_000)
    parser.add_argument("--postgres", action="store_true", help="on a PostgreSQL that this starts")
    parser.add_argument(
        "--keep", type=Path, help="build the log in this file (PostgreSQL: folder), or reuse it"
    )
    parser.add_argument("--only", default="", metavar="PATTERN", help="the kinds whose names match")
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--cpu", action="store_true", help="count this process's CPU time, on a busy machine")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        cluster = Cluster(keep=args.keep) if args.postgres else None
        url = cluster.url("postgres") if cluster else f"sqlite:///{args.keep or Path(folder, 'moot.db')}"
        slowest = asyncio.run(measure(url, cluster, args))
    name = max(slowest, key=slowest.__getitem__)
    print(f"Slowest: {name}, {slowest[name]:.1f} ms. Target: under {TARGET_MS} ms.")
    return int(slowest[name] >= TARGET_MS)


if __name__ == "__main__":
    sys.exit(main())
