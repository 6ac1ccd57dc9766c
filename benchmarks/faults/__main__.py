import argparse
import asyncio
import shutil
import sys
from pathlib import Path
from tempfile import mkdtemp

from benchmarks import faults
from benchmarks.faults.campaign import Size, campaign
from benchmarks.faults.database import Postgres, Sqlite
from tests.support.postgres import Cluster


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.faults", description=faults.__doc__)
    for name, usual in {
        "seed": 1,
        "runs": 60,
        "kills": 12,
        "servers": 1,
        "in-flight": Size.in_flight,
    }.items():
        parser.add_argument(f"--{name}", type=int, default=usual, help=f"default: {usual}")
    parser.add_argument("--postgres", action="store_true", help="on a PostgreSQL that this starts")
    parser.add_argument("--http", action="store_true", help="with Slack's events over HTTP, and no socket")
    given = parser.parse_args()
    if min(given.runs, given.servers, given.in_flight) < 1 or given.kills < 0:
        parser.error("--runs, --servers and --in-flight must be at least 1, and --kills at least 0.")
    folder = Path(mkdtemp(prefix="moot-faults-"))
    print(f"The database and the servers' log are in {folder}, and stay after a violation.", file=sys.stderr)
    size = Size(given.runs, given.kills, given.servers, given.http, given.in_flight)
    # Under root, PostgreSQL runs as another user.
    folder.chmod(0o711)
    cluster = Cluster(durable=True, keep=folder / "postgres") if given.postgres else None
    report = asyncio.run(campaign(folder, Postgres(cluster) if cluster else Sqlite(folder), given.seed, size))
    print(report)
    if not report.violations:
        if cluster:
            cluster.crash()
        shutil.rmtree(folder)
    return bool(report.violations)


sys.exit(main())
