"""Format 0001 found a standup's blockers by rule whenever it was loaded. Those blockers stay."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from bot.config.config import Config
from bot.discussion.blockers import updates
from bot.engine.runtime import Runtime
from tests.samples.sample import samples

UPDATE = (
    "SELECT run_id, text_key FROM events JOIN runs ON id = run_id WHERE name = 'discussion.message' "
    "AND data LIKE '%\"update\":true%' AND status = 'completed' AND listed LIMIT 1"
)
VERDICT = "FROM events WHERE run_id = ? AND name = 'discussion.verdict'"


@pytest.mark.parametrize(
    ("text", "quotes", "expected"),
    [
        ("Shipped the form. I am blocked on the API key.", [], ["I am blocked on the API key."]),
        ("1. The form\n2. Tests\n3. Legal has my draft", [], ["Legal has my draft"]),
        ("Shipped the form. Staging is down.", ["Staging is down"], ["Staging is down."]),
        ("Shipped the form. No blockers.", [], []),
    ],
)
async def test_an_old_standup_keeps_its_blockers_and_needs_no_model(tmp_path, text, quotes, expected):
    shutil.copyfile(samples()[0].database, tmp_path / "moot.db")
    with closing(sqlite3.connect(tmp_path / "moot.db")) as db, db:
        [(run_id, key)] = db.execute(UPDATE)
        db.execute("UPDATE texts SET body = ? WHERE key = ?", (text, key))
        [(row, data)] = db.execute(f"SELECT seq, data {VERDICT}", (run_id,))
        ruled = json.loads(data)
        ruled["verdict"]["blockers"] = quotes
        db.execute(
            "UPDATE events SET data = ? WHERE run_id = ? AND seq = ?", (json.dumps(ruled), run_id, row)
        )
    async with Runtime.open(f"sqlite:///{tmp_path}/moot.db", Config()) as runtime:
        state = await runtime.log.state(run_id)
    assert [one.text for one in updates.blockers(state) if one.blocker.key == key] == expected
    assert updates.unread(state) == []
    with closing(sqlite3.connect(tmp_path / "moot.db")) as db:
        [(data,)] = db.execute(f"SELECT data {VERDICT}", (run_id,))
    assert "Staging" not in data
