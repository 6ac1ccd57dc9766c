"""What a database of format 0002 has cited can be found, so that it too follows a deletion."""

import json
import shutil
import sqlite3
from contextlib import closing

from storage import citations, posts
from storage.database import Database
from tests.samples.sample import samples

LINK = "https://acme.slack.com/archives/C0NEWS/p1700000000000001"
REFS = [{"file_id": "F01"}, {"url": "https://acme.slack.com/docs/T01/F02"}, {"url": LINK}]


async def test_the_migration_lists_what_was_cited_and_mends_posts_that_kept_erased_words(tmp_path):
    [sample] = [one for one in samples() if one.format == "0002"]
    shutil.copyfile(sample.database, tmp_path / "moot.db")
    with closing(sqlite3.connect(tmp_path / "moot.db")) as old, old:
        [(decided,)] = old.execute("SELECT run_id FROM decisions WHERE channel LIKE 'C%' LIMIT 1")
        [(post, turn)] = old.execute("SELECT id, run_id || ':' || ref FROM posts WHERE what = 'turn' LIMIT 1")
        old.execute("UPDATE texts SET body = 'As Sam says, [removed]' WHERE key = ?", (turn,))
        fields = "run_id, seq, at, name, version, data, text_key"
        add = f"INSERT INTO events ({fields}) VALUES ('r', ?, 0, ?, 1, ?, ?)"
        old.execute(add, (0, "discussion.located", json.dumps({"precedents": [{"run": decided}]}), None))
        for seq, ref in enumerate(REFS, 1):
            old.execute(add, (seq, "discussion.source_added", "{}", f"r:{seq}"))
            old.execute(
                "INSERT INTO texts (key, run_id, body) VALUES (?, 'r', ?)", (f"r:{seq}", json.dumps(ref))
            )
    cited = {"decision": decided, "file": "F01", "linked_file": "F02", "message": "C0NEWS/1700000000.000001"}

    def check(db):
        assert all("r" in citations.runs_citing(db, [kind], [target]) for kind, target in cited.items())
        assert posts.get(db, post).lane == posts.EDITS

    db = await Database.open(f"sqlite:///{tmp_path}/moot.db")
    await db.read(check)
    await db.close()
