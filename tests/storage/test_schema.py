import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from storage.database import Database
from storage.errors import StorageError
from storage.tables import metadata


def _is_table_of_ours(name, kind, parents):
    return kind != "table" or not name.startswith("search_")


async def test_the_migrations_build_what_the_tables_say(tmp_path):
    options = {"version_table": "moot_version", "include_name": _is_table_of_ours, "compare_type": True}
    db = await Database.open(f"sqlite:///{tmp_path}/moot.db")
    found = await db.read(lambda db: compare_metadata(MigrationContext.configure(db, opts=options), metadata))
    await db.close()
    assert found == []


@pytest.mark.parametrize(
    ("script", "why"),
    [
        ("CREATE TABLE moot_version (version_num); INSERT INTO moot_version VALUES ('9999')", "newer Moot"),
        ("CREATE TABLE recipes (name)", "another program's database"),
    ],
)
async def test_a_newer_or_foreign_database_is_refused_untouched(tmp_path, script, why):
    path = tmp_path / "other.db"
    with closing(sqlite3.connect(path)) as other:
        other.executescript(script)
    before = path.read_bytes()
    with pytest.raises(StorageError, match=why):
        await Database.open(f"sqlite:///{path}")
    assert path.read_bytes() == before


async def test_a_file_that_is_no_database_is_refused_untouched(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("Buy milk.\n" * 100)
    with pytest.raises(StorageError, match="cannot be opened"):
        await Database.open(f"sqlite:///{path}")
    assert path.read_text() == "Buy milk.\n" * 100
