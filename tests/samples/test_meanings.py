"""Format 0002 worked out which messages are facts whenever a run was loaded. Those facts stay."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from bot.config.config import Config
from bot.engine.runtime import Runtime
from tests.samples.sample import samples

QUERY = (
    "SELECT run_id, text_key FROM events JOIN runs ON id = run_id WHERE name = 'discussion.message' "
    "AND data LIKE '%\"wants_answer\":true%' AND status = 'completed' AND listed LIMIT 1"
)


@pytest.mark.parametrize(
    ("text", "is_fact"),
    [("Thanks, team!", False), (":+1:", False), ("@Moot debate this", False), ("Sounds good to me", True)],
)
async def test_a_stored_message_is_a_fact_if_it_was_one(tmp_path, text, is_fact):
    [sample] = [one for one in samples() if one.format == "0002"]
    shutil.copyfile(sample.database, tmp_path / "moot.db")
    with closing(sqlite3.connect(tmp_path / "moot.db")) as db, db:
        [(run_id, key)] = db.execute(QUERY)
        db.execute("UPDATE texts SET body = ? WHERE key = ?", (text, key))
    async with Runtime.open(f"sqlite:///{tmp_path}/moot.db", Config()) as runtime:
        facts = await runtime.log.read(lambda snapshot: snapshot.facts(snapshot.load(run_id)))
    assert (text in [fact.text for fact in facts]) == is_fact
