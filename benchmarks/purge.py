"""How long a purge of a large SQLite file holds writers up. Exits 1 if a word stays, or a write waits 1 s.

python -m benchmarks.purge [--megabytes 250]
"""

import argparse
import asyncio
import random
import re
import statistics
import sys
import tempfile
import time
from functools import partial
from itertools import count
from pathlib import Path

from sqlalchemy import Connection

from benchmarks.search import fill
from bot.clock import Clock
from bot.eventlog.log import EventLog
from storage import events, purge
from storage.database import Database

TARGET_SECONDS = 1
DECISIONS_A_MEGABYTE = 80
BATCH = 5000


def add_texts(batch: int, db: Connection) -> None:
    """Each is written twice, as by an edit, so that rows move between pages."""
    chance = random.Random(batch)
    numbers = range(batch * BATCH, (batch + 1) * BATCH)
    for _ in range(2):
        bodies = {n: f"{'kept' if n % 50 else 'secret'}{n} " * chance.randrange(1, 150) for n in numbers}
        events.put_texts(db, [{"key": str(n), "run_id": "", "body": body} for n, body in bodies.items()])


def erase(db: Connection) -> None:
    db.exec_driver_sql("DELETE FROM texts WHERE body LIKE 'secret%'")
    db.exec_driver_sql("UPDATE decisions SET facts = 'secret0 ' WHERE number = 1")
    db.exec_driver_sql("UPDATE decisions SET facts = NULL WHERE number = 1")
    purge.request(db, 0, indexed=True)


async def purge_beside_a_writer(db: Database) -> list[float]:
    """Return how long each write took, of one every 20 ms."""
    began, waits = time.perf_counter(), []
    purging = asyncio.create_task(purge.purge(db))
    while not purging.done():
        asked = time.perf_counter()
        await db.write(partial(events.put_texts, rows=[{"key": f"at {asked}", "run_id": "", "body": "new"}]))
        waits.append(time.perf_counter() - asked)
        await asyncio.sleep(0.02)
    await purging
    print(
        f"Purged in {time.perf_counter() - began:.1f} s. Of {len(waits)} writes meanwhile, the median took "
        f"{1000 * statistics.median(waits):.0f} ms and the slowest {1000 * max(waits):.0f} ms."
    )
    return waits


async def measure(path: Path, megabytes: int) -> bool:
    db = await Database.open(f"sqlite:///{path}")
    await EventLog(db, Clock()).write(partial(fill, megabytes * DECISIONS_A_MEGABYTE))
    for batch in count():
        await db.write(partial(add_texts, batch))
        if (size := (await asyncio.to_thread(path.stat)).st_size) > megabytes * 1e6:
            break
    print(f"{size / 1e6:.0f} MB, with {megabytes * DECISIONS_A_MEGABYTE:,} decisions.")
    await db.write(erase)
    waits = await purge_beside_a_writer(db)
    is_owed = await db.read(purge.owed_since) is not None
    verdict = await db.read(lambda db: db.exec_driver_sql("PRAGMA integrity_check").scalar())
    left = sum(
        len(set(re.findall(rb"secret\d+", file.read_bytes())))
        for file in path.parent.glob("*.db*")
        if file.is_file()
    )
    await db.close()
    print(f"Erased texts still in the files: {left}. Integrity: {verdict}.")
    return not (left or is_owed) and verdict == "ok" and max(waits) < TARGET_SECONDS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=250)
    with tempfile.TemporaryDirectory() as folder:
        return int(not asyncio.run(measure(Path(folder, "moot.db"), parser.parse_args().megabytes)))


if __name__ == "__main__":
    sys.exit(main())
