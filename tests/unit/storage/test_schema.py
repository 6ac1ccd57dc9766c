from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect

from storage.database import Database, backend_for
from storage.errors import StorageError
from storage.tables import TABLES, metadata
from tests.support.databases import database_url
from tests.support.postgres import cluster


@pytest.mark.databases
async def test_the_migrations_build_what_the_tables_say(tmp_path, database_kind):
    def is_common(name, kind, parents):
        return not (name or "").startswith(("search_", "moot_"))

    def is_alike(item, name, *_):
        return (database_kind, name) != ("postgresql", "runs_for_lists")

    def compare(db):
        options = {"version_table": "moot_version", "include_name": is_common, "include_object": is_alike}
        options["compare_type"] = lambda _, __, ___, found, ours: (
            False if hasattr(found, "collation") else None
        )
        return compare_metadata(MigrationContext.configure(db, opts=options), metadata)

    db = await Database.open(database_url(tmp_path))
    found = await db.read(compare)
    await db.close()
    assert found == [] and set(TABLES) == set(metadata.tables.values())


@pytest.mark.databases
@pytest.mark.parametrize(
    ("script", "why"),
    [
        (
            ["CREATE TABLE moot_version (version_num text)", "INSERT INTO moot_version VALUES ('9999')"],
            "newer Moot",
        ),
        (["CREATE TABLE recipes (name text)"], "another program's database"),
    ],
)
async def test_a_newer_or_foreign_database_is_refused_untouched(tmp_path, database_kind, script, why):
    url = f"sqlite:///{tmp_path}/other.db" if database_kind == "sqlite" else cluster().empty()

    def contents(statements=()):
        with closing(backend_for(url)) as backend, backend.engine.connect() as db:
            for statement in statements:
                db.exec_driver_sql(statement)
            return inspect(db).get_table_names(), {file: file.read_bytes() for file in tmp_path.iterdir()}

    before = contents(script)
    with pytest.raises(StorageError, match=why):
        await Database.open(url)
    assert contents() == before


async def test_a_file_that_is_no_database_is_refused_untouched(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("Buy milk.\n" * 100)
    with pytest.raises(StorageError, match="cannot be opened"):
        await Database.open(f"sqlite:///{path}")
    assert path.read_text() == "Buy milk.\n" * 100
