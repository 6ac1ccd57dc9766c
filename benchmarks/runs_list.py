"""A page of the list of runs, with each filter, over HTTP, with 100,000 runs stored."""

import argparse
import asyncio
import json
import os
import random
import time
from datetime import UTC, datetime
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, insert, select

from storage.tables import runs
from tests.support import databases
from tests.support.office import Office
from tests.support.site import RUNS, Api

STORED, REPEATS, YEARS = 100_000, 15, 3
VERBS = ["move", "rewrite", "retire", "outsource", "split", "freeze", "audit", "scale"]
THINGS = ["billing", "search", "the mobile app", "Postgres", "the data warehouse", "our CI", "onboarding"]
ENDS = ["this quarter", "before the launch", "while two people are on leave", "given last week's incident"]


def fill(db: Connection) -> None:
    """Copies of one real run's row, so that rows are as wide as in use."""
    model, pick, now = dict(db.execute(select(runs)).one()._mapping), random.Random(1).choice, time.time()
    summary = json.loads(model["summary"])
    summary["verdict"] |= {"summary": "A sentence of the summary. " * 12, "reasoning": "A reason. " * 50}
    for first in range(2, STORED + 1, 5000):
        rows = []
        for number in range(first, min(first + 5000, STORED + 1)):
            shared = {
                "id": f"{number:012x}",
                "topic": f"Should we {pick(VERBS)} {pick(THINGS)} {pick(ENDS)} (ticket {number})?",
                "status": pick(["completed"] * 18 + ["cancelled", "failed"]),
                "channel": f"C{pick(range(40)):04}",
                "judge": pick(["judge"] * 9 + ["architect"]),
            }
            at = now - YEARS * 365 * 86_400 * (1 - number / STORED)
            text = json.dumps(summary | shared)
            own = {"number": number, "thread": shared["id"], "created_at": at, "ended_at": at + 9}
            rows.append(
                model | shared | own | {"summary": text, "decision": pick(["yes", "no", "conditional"])}
            )
        db.execute(insert(runs), rows)
    if db.dialect.name == "postgresql":
        # Autovacuum would have done this over the years that so many runs take.
        db.exec_driver_sql("ANALYZE")


def queries() -> list[str]:
    """The worst case is filters that each match many runs, and none together."""
    old = datetime.fromtimestamp(time.time() - (YEARS * 365 - 30) * 86_400, UTC).date()
    matching = ["", "cursor=500", "topic=postgres", f"until={old}", "judge=architect", "outcome=no"]
    matching += ["status=failed", "status=active", "channel=C0007", "topic=audit&judge=architect&outcome=no"]
    empty = [
        "topic=zebra",
        "topic=öffnen",
        "since=2999-01-01",
        "judge=nobody",
        "outcome=maybe",
        "status=stalled",
    ]
    return [
        *matching,
        *empty,
        "channel=nowhere",
        "topic=zebra&judge=judge&status=completed",
        "topic=postgres&judge=architect&status=failed&channel=C0007",
    ]


async def main(folder: str) -> None:
    office = await Office(Path(folder)).open()
    api = Api(office)
    try:
        await api.start()
        await office.runtime.log.db.write(fill)
        print(f"Medians of {REPEATS}, in ms. CPU is that of the client and the server together.")
        print(f"{'':64}{'wall':>8}{'CPU':>8}")
        for path in [*(f"{base}?{query}" for base in (RUNS, "/runs") for query in queries()), "/active", "/"]:
            times = []
            for _ in range(REPEATS):
                wall, cpu = time.perf_counter(), time.process_time()
                await api.call("GET", path)
                times.append((time.perf_counter() - wall, time.process_time() - cpu))
            print(
                f"{path:64}" + "".join(f"{median(column) * 1000:8.1f}" for column in zip(*times, strict=True))
            )
    finally:
        await api.http.close()
        await office.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true", help="on a PostgreSQL that this starts")
    databases.kind = "postgresql" if parser.parse_args().postgres else "sqlite"
    with TemporaryDirectory() as temporary:
        os.environ["XDG_DATA_HOME"] = temporary
        asyncio.run(main(temporary))
