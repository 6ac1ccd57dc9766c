import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import select

from storage import search
from storage.backup import back_up, restore
from storage.database import backend_for, snapshot
from storage.errors import StorageError
from storage.tables import TABLES
from tests.support.office import SAM, Office
from tests.support.postgres import cluster


@pytest.fixture
async def office(tmp_path):
    office = await Office(tmp_path).open()
    yield office
    await office.close()


def rows(url):
    with closing(backend_for(url)) as backend, snapshot(backend) as db:
        found = {table.name: db.execute(select(table).order_by(*table.primary_key)).all() for table in TABLES}
        return found | {"found": [row.topic for row in search.find(db, "kafka", 5)]}


@pytest.mark.databases
async def test_a_backup_taken_while_running_moves_to_the_other_database_and_goes_on(
    moot, office, database_kind, monkeypatch
):
    monkeypatch.setattr("storage.backup.BATCH", 7)
    await (await office.debate("Kafka für 数据库?")).verdict()
    office.hold("skeptic")
    thread = await office.debate("Ship? --round-timeout 1h")
    await thread.say(SAM, "QA is out.")
    await office.until(lambda: len(thread.speakers) == 2)
    done = await moot.run("backup", "--json")
    file = moot.folder / done.json["file"]
    assert done.json["runs"] == 2 and file.stat().st_mode & 0o077 == 0
    assert [path for path in moot.folder.iterdir() if "backup" in path.name or "moot-2" in path.name] == [
        file
    ]

    await office.stop()
    back_up(office.database_url, last := moot.folder / "last.db")
    new = cluster().empty() if database_kind == "sqlite" else f"sqlite:///{moot.folder}/new.db"
    done = await moot.run("restore", "last.db", MOOT_DATABASE_URL=new)
    assert done.out == f"Restored 2 runs from {last.name}.\n"
    assert rows(new) == rows(office.database_url) and rows(new)["found"] == ["Kafka für 数据库?"]

    office.database_url = new
    office.release()
    await office.start()
    await thread.verdict()
    await (await office.debate("Again?")).verdict()
    assert [run["status"] for run in await office.runs()] == ["completed"] * 3
    assert "QA is out" in office.prompts("judge")[1] and len(thread.having("Recommended:")) == 1


@pytest.mark.databases
async def test_nothing_is_overwritten(office, tmp_path):
    await office.debate()
    back_up(office.database_url, file := tmp_path / "backup.db")
    with pytest.raises(StorageError, match="is there already"):
        back_up(office.database_url, file)
    with pytest.raises(StorageError, match="A server is using"):
        restore(file, office.database_url)
    await office.stop()
    before = rows(office.database_url)
    with pytest.raises(StorageError, match="holds data, and was left alone"):
        restore(file, office.database_url)
    assert rows(office.database_url) == before


async def test_what_is_not_a_whole_backup_is_refused_before_anything_is_made(office, tmp_path):
    back_up(office.database_url, file := tmp_path / "backup.db")
    whole, new = file.read_bytes(), f"sqlite:///{tmp_path}/new.db"
    for content in (b"", b"Buy milk." * 100, whole[: len(whole) // 2]):
        file.write_bytes(content)
        with pytest.raises(StorageError, match="not a whole backup"):
            restore(file, new)
    file.write_bytes(whole)
    with closing(sqlite3.connect(file, isolation_level=None)) as db:
        db.execute("UPDATE moot_version SET version_num = '9999'")
    with pytest.raises(StorageError, match=r"backup\.db was written by a newer Moot"):
        restore(file, new)
    with pytest.raises(StorageError, match="nothing of Moot's"):
        back_up(new, tmp_path / "other.db")
    with pytest.raises(StorageError, match="cannot be written"):
        back_up(office.database_url, tmp_path / "no" / "other.db")
    assert not [*tmp_path.glob("new.db*"), *tmp_path.glob("other.db*")]
