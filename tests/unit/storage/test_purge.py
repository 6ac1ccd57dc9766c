"""What was erased leaves a SQLite database's files, and all else stays whole."""

import asyncio
import random
import re
import sqlite3
from contextlib import closing
from functools import partial

import pytest

from storage import decisions, page_gaps, purge, search
from storage.database import Database
from storage.search import fts5_merge


@pytest.fixture
def pragmas():
    return ()


@pytest.fixture
async def db(tmp_path, monkeypatch, pragmas):
    """Its steps are small, so that a small file takes many."""
    monkeypatch.setattr(page_gaps, "STEP", 65536)
    monkeypatch.setattr(fts5_merge, "STEP", 2)
    with closing(sqlite3.connect(tmp_path / "moot.db")) as new:
        new.executescript("".join(f"PRAGMA {pragma};" for pragma in pragmas) + "VACUUM")
    db = await Database.open(f"sqlite:///{tmp_path}/moot.db")
    yield db
    await db.close()


def stored(db):
    return b"".join(file.read_bytes() for file in db.path.parent.glob("moot.db*") if file.is_file())


def rows(db, query):
    return db.read(lambda reader: reader.exec_driver_sql(query).all())


def erased_notes(db):
    return {number for number in re.findall(rb"secret(\d+) ", stored(db)) if int(number) % 2 == 0}


def churn(writer):
    """Rows grow, and so move between pages. Then those with even numbers are erased."""
    run, chance = writer.exec_driver_sql, random.Random(1)
    run("CREATE TABLE notes (number INTEGER PRIMARY KEY, words TEXT)")
    run("CREATE INDEX notes_by_words ON notes (words)")
    run("INSERT INTO notes VALUES (?, '')", [(number,) for number in range(1000)])
    lengths = [*range(40), 900]
    changes = [(f"secret{n} " * chance.choice(lengths), n) for n in chance.choices(range(1000), k=3000)]
    run("UPDATE notes SET words = ? WHERE number = ?", changes)
    run("DELETE FROM notes WHERE number % 2 = 0")
    purge.request(writer, 0, indexed=False)


def decide(number, why, writer):
    row = dict.fromkeys(("channel", "by_name", "link", "owners")) | {"at": 0, "standing": "decided"}
    row |= {"run_id": str(number), "thread": str(number), "topic": "Ship?", "decision": "yes"}
    decisions.put(writer, row | {"why": why, "body": "", "facts": why})


@pytest.mark.parametrize("pragmas", [(), ("page_size = 512", "auto_vacuum = 2"), ("page_size = 65536",)])
async def test_a_purge_leaves_no_copy_of_a_row_that_once_moved_between_pages(db):
    await db.write(churn)
    before = await rows(db, "SELECT * FROM notes")
    await purge.purge(db)
    assert await db.read(purge.owed_since) is None
    # The writer had these pages in its cache.
    await db.write(lambda writer: writer.exec_driver_sql("UPDATE notes SET words = upper(words)"))
    assert await rows(db, "SELECT number, lower(words) FROM notes ORDER BY number") == sorted(before)
    assert await rows(db, "PRAGMA integrity_check") == [("ok",)]
    assert not erased_notes(db)


async def test_secure_delete_and_an_empty_log_are_not_enough(db, monkeypatch):
    monkeypatch.setattr(page_gaps, "clear", lambda *_: iter(()))
    await db.write(churn)
    await purge.purge(db)
    assert erased_notes(db)


async def test_writers_carry_on_between_its_steps_and_lose_nothing(db):
    def fill(writer):
        for number in range(400):
            decide(
                number, " ".join(f"word{number}x{n}" for n in range(20)) + " zanzibar" * (number == 7), writer
            )
        churn(writer)

    def erase(writer):
        decide(7, "", writer)
        purge.request(writer, 0, indexed=True)

    await db.write(fill)
    await db.write(erase)
    purging, written = asyncio.create_task(purge.purge(db)), 0
    while not purging.done():
        await db.write(partial(decide, 1000 + written, "meanwhile"))
        written += 1
    await purging
    await purge.purge(db)
    assert written > 1 and await db.read(purge.owed_since) is None
    assert await rows(db, "SELECT count(*) FROM search_facts('meanwhile')") == [(written,)]
    assert await rows(db, "PRAGMA integrity_check") == [("ok",)]
    # The index stores a word less what it shares with the one before.
    assert b"anzibar" not in stored(db) and not erased_notes(db)


async def test_it_stays_owed_while_a_long_read_needs_the_old_rows(db):
    with closing(sqlite3.connect(db.path, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM runs").fetchall()
        await db.write(churn)
        await purge.purge(db)
        assert await db.read(purge.owed_since) == 0
    await purge.purge(db)
    assert await db.read(purge.owed_since) is None and not erased_notes(db)


async def test_search_outlives_thousands_of_purges(db):
    def merge_often(first, writer):
        for number in range(first, first + 700):
            decide(number, f"reason{number}", writer)
            writer.exec_driver_sql("INSERT INTO search_facts (search_facts) VALUES ('optimize')")
        purge.request(writer, 0, indexed=True)

    for first in (0, 700, 1400):
        await db.write(partial(merge_often, first))
        await purge.purge(db)
    assert await rows(db, "SELECT count(*) FROM search_facts('reason*')") == [(2100,)]
    assert [row.run_id for row in await db.read(lambda db: search.find(db, "reason1234", 1))] == ["1234"]
