"""`python -m tests.samples.make` writes the sample of the newest format, and leaves the others alone.

Run it when a migration is added. Once a format is released, its sample is never made again.
"""

import asyncio
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

from bot.discussion import events as discussion_events
from bot.engine.runtime import Runtime
from bot.loops import events as loop_events
from storage import schema, tables
from storage.backup import back_up
from tests.samples import finished, following_up, unfinished
from tests.samples.director import Director
from tests.samples.sample import FOLDER, Sample, shown, slack_state
from tests.samples.stage import Stage

START = datetime.fromisoformat("2030-01-07T10:00+01:00").timestamp()


async def make(folder, sample):
    async with Stage(folder, START).opened() as stage:
        director = Director(stage)
        for scene in (*finished.SCENES, *following_up.SCENES):
            await scene(stage, director)
            await stage.idle()
        for scene in unfinished.SCENES:
            await stage.posted()
            await scene(stage, director)
        await stage.stop()
        private = [stage.slack.bot_token, stage.slack.app_token, *stage.variables.values()]
    # Messages of one instant are a microsecond apart, and so may be ahead of the clock.
    stage.clock.advance(1)
    with closing(sqlite3.connect(folder / "moot.db")) as db, db:
        # Whoever holds such a URL can post with it, and it names the playground's port.
        db.execute("UPDATE runs SET reply_url = NULL")
    back_up(stage.database_url, sample.database)
    async with Runtime.open(stage.database_url, stage.config, stage.clock) as runtime:
        sample.write("shown", {"at": stage.clock.now(), "shown": await runtime.log.read(shown)})
    sample.write("slack", slack_state(stage.slack) | {"moves": director.moves})
    return [*private, "127.0.0.1", "localhost", str(folder), str(FOLDER.parents[1])]


def missing_events(sample):
    every = {
        f"{kind}.{name}"
        for kind, module in (("discussion", discussion_events), ("loop", loop_events))
        for event in get_args(module.Event)
        for name in get_args(event.model_fields["type"].annotation)
    }
    with closing(sqlite3.connect(sample.database)) as db:
        return sorted(every - {name for (name,) in db.execute("SELECT name FROM events")})


def empty_tables(sample):
    with closing(sqlite3.connect(sample.database)) as db:
        return [one.name for one in tables.TABLES if not db.execute(f"SELECT 1 FROM {one.name}").fetchone()]


def main():
    with TemporaryDirectory() as work, TemporaryDirectory() as drafts:
        sample = Sample(schema.revisions()[-1], Path(drafts))
        private = asyncio.run(make(Path(work), sample))
        files = sorted(sample.folder.iterdir())
        for file in files:
            if leaked := [text for text in private if text.encode() in file.read_bytes()]:
                raise SystemExit(f"{file.name} would hold {leaked}, so nothing was written.")
        for file in files:
            shutil.copyfile(file, FOLDER / file.name)
            print(f"{file.name}: {file.stat().st_size // 1000} kB")
        print(f"Events that it lacks: {', '.join(missing_events(sample)) or 'none'}")
        print(f"Tables that it leaves empty: {', '.join(empty_tables(sample)) or 'none'}")


if __name__ == "__main__":
    main()
