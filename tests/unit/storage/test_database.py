import asyncio
from contextlib import AsyncExitStack
from functools import partial
from unittest.mock import patch

import pytest

from storage import events, preferences
from storage.backend import SERVER, driver_of
from storage.database import Database
from storage.errors import StorageError, Unavailable
from storage.locks import Locks
from tests.support.databases import database_url
from tests.support.postgres import Cluster, cluster
from tests.support.shell import eventually, until
from tests.support.wire import Wire


@pytest.fixture
async def connect(tmp_path):
    async with AsyncExitStack() as stack:

        async def opened(url=None):
            db = await Database.open(url or database_url(tmp_path))
            stack.push_async_callback(db.close)
            return db

        yield opened


def add_one(db):
    preferences.put(db, "thread", "count", (count(db) or 0) + 1, "", 0)


count = partial(preferences.get, kind="thread", name="count")


async def has_looked(db):
    """Until it has looked for news from start to end, and told its watchers of any."""
    with patch.object(db.backend, "has_news", wraps=db.backend.has_news) as look:
        await until(lambda: look.call_count >= 2)
    await db.write(count)


@pytest.mark.databases
async def test_writers_in_two_processes_take_turns_and_a_failed_job_fails_alone(connect):
    def fail(db):
        add_one(db)
        db.exec_driver_sql("INSERT INTO texts (key) VALUES (NULL)")

    pair = await connect(), await connect()
    jobs = [db.write(work) for _ in range(20) for work in (add_one, fail) for db in pair]
    outcomes = await asyncio.gather(*jobs, return_exceptions=True)
    assert await pair[0].read(count) == outcomes.count(None) == 40


@pytest.mark.databases
async def test_a_commit_wakes_the_other_process_and_one_that_wrote_nothing_does_not(connect):
    one, other = await connect(), await connect()
    await has_looked(other)
    woken = asyncio.Event()
    other.watch(woken.set)
    await one.write(count)
    await other.write(add_one)
    await has_looked(other)
    assert not woken.is_set()
    await one.write(add_one)
    await woken.wait()


@pytest.mark.databases
async def test_one_process_has_the_servers_lock_until_it_ends(connect, tmp_path):
    first = await Database.open(database_url(tmp_path))
    theirs, ours = Locks(first), Locks(await connect())
    assert not await ours.is_held(SERVER)
    assert await theirs.take(SERVER) and await ours.is_held(SERVER) and not await ours.take(SERVER)
    await first.close()
    await eventually(partial(ours.take, SERVER))


@pytest.mark.databases("postgresql")
@pytest.mark.parametrize("way", ["there", "back"])
async def test_a_commit_that_is_cut_off_is_reported_as_what_it_was(connect, tmp_path, way):
    wire = Wire(cluster().socket)
    db = await connect(await wire.start(database_url(tmp_path)))
    wire.cut_commit = way
    [outcome] = await asyncio.gather(db.write(add_one), return_exceptions=True)
    assert wire.cut_commit is None
    assert (type(outcome), await db.read(count)) == {"there": (Unavailable, None), "back": (type(None), 1)}[
        way
    ]
    wire.stop()


@pytest.mark.databases("postgresql")
async def test_the_lead_is_not_won_by_a_commit_that_outlived_its_connection(connect, tmp_path):
    wire = Wire(cluster().socket)
    db = await connect(await wire.start(database_url(tmp_path)))
    locks, take = Locks(db), db.backend.take

    def take_beside_a_write(connection, lock):
        add_one(connection)
        return take(connection, lock)

    wire.cut_commit = "back"
    with patch.object(db.backend, "take", take_beside_a_write):
        assert not await locks.take(SERVER)
    assert await db.read(count) == 1
    await eventually(partial(Locks(await connect()).take, SERVER))
    assert not await locks.take(SERVER)
    wire.stop()


@pytest.mark.databases("postgresql")
@pytest.mark.parametrize("when", ["beginning", "committing"])
async def test_a_read_that_is_cut_off_is_unavailable_and_logs_nothing(connect, caplog, when):
    def cut(connection):
        pid = driver_of(connection).info.backend_pid
        cluster().sql(f"SELECT pg_terminate_backend({pid}, 5000)")

    def cut_and_begin(connection):
        cut(connection)
        begin(connection)

    db = await connect()
    begin = db.backend.begin_reading
    with patch.object(db.backend, "begin_reading", cut_and_begin if when == "beginning" else begin):
        assert isinstance((await asyncio.gather(db.read(cut), return_exceptions=True))[0], Unavailable)
    assert await db.read(count) is None
    assert db.backend.engine.pool.checkedout() <= 1 and not caplog.records


@pytest.mark.databases("postgresql")
async def test_after_postgresql_crashes_a_process_has_its_own_lock_back_but_not_the_servers(connect):
    own = Cluster()
    db = await connect(own.empty())
    locks, others = Locks(db), Locks(db)
    assert await locks.take("mine") and await locks.take(SERVER)
    await db.write(add_one)
    await db.read(count)
    own.crash()
    await locks.until_lost(SERVER)
    for use in (db.read, db.write):
        with pytest.raises(Unavailable, match="Check that PostgreSQL is running"):
            await use(count)
    own.start()
    await db.write(add_one)
    assert await db.read(count) == 2 and await others.is_held("mine") and not await others.is_held(SERVER)


@pytest.mark.databases("postgresql")
async def test_a_nul_is_stored_as_a_replacement_character(connect):
    db = await connect()
    await db.write(partial(events.put_texts, rows=[{"key": "k", "run_id": "r", "body": "a\0b"}]))
    assert await db.read(partial(events.read_text, key="k")) == "a\ufffdb"


@pytest.mark.databases("postgresql")
async def test_two_installs_share_a_database_in_a_schema_each(connect):
    url = cluster().empty()
    cluster().sql("CREATE SCHEMA one; CREATE SCHEMA two", url)
    one, two = [await connect(f"{url}&options=-csearch_path%3D{name}") for name in ("one", "two")]
    await one.write(add_one)
    assert await two.read(count) is None and await Locks(one).take(SERVER) and await Locks(two).take(SERVER)


@pytest.mark.databases("postgresql")
async def test_a_database_that_will_not_do_is_refused_with_the_fix_and_without_the_password():
    folder = cluster().folder
    fixes = {
        f"postgresql://moot:hunter2@/nowhere?host={folder}": "that the database exists",
        "postgresql://moot:a@hunter2@localhost/moot": "%40",
        "postgresql://moot:hunter2/a@localhost/moot": "%2F",
        "postgresql://moot:hunter2%zz@localhost/moot": "%25",
        cluster().empty("ENCODING SQL_ASCII LOCALE 'C' TEMPLATE template0"): "--encoding UTF8",
        cluster().empty("LOCALE 'C' TEMPLATE template0"): "--locale C.UTF-8",
        "postgresql://moot:hunter2%eb@localhost/moot": "%25",
        f"postgresql://moot:hunter2@/postgres?host={folder}&connect_timeout=x": "connect_timeout",
    }
    for url, fix in fixes.items():
        with pytest.raises(StorageError, match=fix) as raised:
            await Database.open(url)
        assert "hunter2" not in str(raised.value)


@pytest.mark.databases("postgresql")
async def test_a_new_schema_earlier_in_the_search_path_makes_no_second_leader(connect, tmp_path):
    assert await Locks(await connect()).take(SERVER)
    cluster().sql("CREATE SCHEMA moot", database_url(tmp_path))
    assert not await Locks(await connect()).take(SERVER)


@pytest.mark.databases("postgresql")
async def test_a_leader_that_stops_beating_loses_the_lock(connect, monkeypatch):
    monkeypatch.setattr("storage.postgres.FROZEN_SECONDS", 0.2)
    frozen, other = await connect(), Locks(await connect())
    frozen.backend.has_news = lambda writer: False
    assert await Locks(frozen).take(SERVER)
    await eventually(partial(other.take, SERVER))
