"""Search and recall over a large decision log. Exits 1 if the median misses the target.

python -m benchmarks.search [--decisions 100000] [--cpu] [--keep FILE | --postgres]
"""

import argparse
import asyncio
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, product
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, func, select

from storage import decisions, search, tables
from storage.database import Database
from tests.support.postgres import Cluster

TARGET_MS = 100
REPEATS = 7

_SYLLABLES = [consonant + vowel for consonant in "bdfgkmnprtvz" for vowel in "aou"]
WORDS = ["".join(parts) for parts in product(_SYLLABLES, repeat=3)]
random.Random(0).shuffle(WORDS)
HANZI = [chr(0x4E00 + 7 * rank) for rank in range(2500)]
CHANNELS = [f"C{rank:08}" for rank in range(300)]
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


def made_up(count: int) -> Iterator[dict[str, Any]]:
    """Words and channels follow Zipf's law, so the commonest word is in nearly every decision."""
    chance = random.Random(1)

    def zipf(items: list[str]) -> Callable[[int], list[str]]:
        weights = list(accumulate(1 / rank for rank in range(1, len(items) + 1)))
        return lambda k: chance.choices(items, cum_weights=weights, k=k)

    words, hanzi, channels = zipf(WORDS), zipf(HANZI), zipf(CHANNELS)

    def prose(length: int, chinese: bool) -> str:
        return "".join(hanzi(2 * length)) if chinese else "the " + " ".join(words(length))

    for number in range(count):
        chinese = number % 20 == 0
        yield {
            "run_id": f"{number:012x}",
            "thread": f"{number:012x}",
            "channel": channels(1)[0],
            "topic": f"Should we {prose(chance.randint(3, 10), chinese)}?",
            "decision": chance.choice(("yes", "no", "conditional")),
            "why": prose(14, chinese),
            "body": prose(chance.randint(40, 110), chinese),
            "standing": chance.choices(("decided", "recommended", "superseded"), (5, 3, 2))[0],
            "by_name": "Alex",
            "at": 1.7e9 + 600 * number,
            "link": None,
            "owners": None,
            "facts": prose(chance.randint(0, 150), chinese),
        }


def fill(count: int, db: Connection) -> None:
    if not db.scalar(select(func.count()).select_from(tables.decisions)):
        for row in made_up(count):
            decisions.put(db, row)
        if db.dialect.name == "postgresql":
            # Autovacuum would have done this over the years that such a log takes.
            db.exec_driver_sql("ANALYZE")


async def measure(url: str, count: int, timer: Callable[[], float]) -> float:
    db, every = await Database.open(url), []
    await db.write(partial(fill, count))
    cases = {name: partial(search.find, query=query, limit=10) for name, query in QUERIES.items()}
    for name, topic in TOPICS.items():
        cases[name] = partial(search.related, topic=topic, limit=3, but_thread="")
    print(f"{'p50 / max, in ms':24}" + "".join(f"{name:>18}" for name in FILTERS))
    for name, case in cases.items():
        cells = []
        for channels in FILTERS.values():
            times = []
            for _ in range(REPEATS):
                began = timer()
                await db.read(partial(case, channels=channels))
                times.append(1000 * (timer() - began))
            cells.append(f"{statistics.median(times):.1f} / {max(times):.1f}")
            every += times
        print(f"{name:24}" + "".join(f"{cell:>18}" for cell in cells))
    await db.close()
    print(f"Slowest: {max(every):.1f} ms.")
    return statistics.median(every)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--decisions", type=int, default=100_000)
    parser.add_argument("--cpu", action="store_true", help="count CPU time, for a machine that is busy")
    parser.add_argument("--keep", type=Path, metavar="FILE", help="build the log here, or reuse it")
    parser.add_argument("--postgres", action="store_true", help="on a PostgreSQL that this starts")
    args = parser.parse_args()
    timer = time.process_time if args.cpu else time.perf_counter
    with tempfile.TemporaryDirectory() as folder:
        url = Cluster().empty() if args.postgres else f"sqlite:///{args.keep or Path(folder, 'moot.db')}"
        median = asyncio.run(measure(url, args.decisions, timer))
    print(f"Median: {median:.1f} ms. Target: under {TARGET_MS} ms.")
    return int(median >= TARGET_MS)


if __name__ == "__main__":
    sys.exit(main())
