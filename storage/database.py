"""The connection to SQLite, kept off the event loop."""

import asyncio
import os
import queue
import sqlite3
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import DBAPIError, OperationalError

from storage import schema
from storage.errors import StorageError, Unavailable

T = TypeVar("T")

BUSY_SECONDS = 5
WATCH_SECONDS = 0.1
BATCH = 64


@dataclass
class _Job:
    work: Callable[[Connection], Any]
    then: Callable[[Any], None] | None
    done: asyncio.Future[Any]
    result: Any = None
    error: Exception | None = None


class Database:
    """One thread writes. Jobs that arrive together share a commit, and each fails alone."""

    def __init__(self, path: Path, engine: Engine) -> None:
        self.path = path
        self._engine = engine
        self._loop = asyncio.get_running_loop()
        self._jobs: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
        self._watchers: list[Callable[[], None]] = []
        self._closed = False
        self._readers = ThreadPoolExecutor(2, "moot-read")
        self._writer = threading.Thread(target=self._write_forever, name="moot-write", daemon=True)
        self._writer.start()

    @classmethod
    async def open(cls, url: str) -> "Database":
        """Creates the file if need be, and applies the migrations."""
        path = sqlite_path(url)
        return cls(path, await asyncio.to_thread(_connect, path))

    async def write(self, work: Callable[[Connection], T], then: Callable[[T], None] | None = None) -> T:
        """Runs `work` in a transaction. `then` follows the commit even if the caller was cancelled."""
        if self._closed:
            raise StorageError("The database is closed.")
        done: asyncio.Future[T] = self._loop.create_future()
        self._jobs.put(_Job(work, then, done))
        return await done

    async def read(self, work: Callable[[Connection], T]) -> T:
        """Runs `work` on one snapshot."""
        return await self._loop.run_in_executor(self._readers, self._read, work)

    def watch(self, callback: Callable[[], None]) -> None:
        """Calls back soon after another process commits."""
        self._watchers.append(callback)

    async def close(self) -> None:
        self._closed = True
        self._jobs.put(None)
        await asyncio.to_thread(self._writer.join)
        await asyncio.to_thread(self._readers.shutdown)
        self._engine.dispose()

    def _read(self, work: Callable[[Connection], T]) -> T:
        try:
            with self._engine.connect() as connection, connection.begin():
                _driver(connection).execute("BEGIN")
                return work(connection)
        except OperationalError as error:
            raise self._unavailable(error) from error

    def _write_forever(self) -> None:
        with self._engine.connect() as connection:
            seen, looked = None, 0.0
            while True:
                if time.monotonic() - looked >= WATCH_SECONDS:
                    seen, looked = self._look(connection, seen), time.monotonic()
                try:
                    batch = [self._jobs.get(timeout=WATCH_SECONDS)]
                except queue.Empty:
                    continue
                while len(batch) < BATCH and not self._jobs.empty():
                    batch.append(self._jobs.get())
                if jobs := [job for job in batch if job]:
                    self._commit(connection, jobs)
                    self._loop.call_soon_threadsafe(_finish, jobs)
                if batch[-1] is None:
                    return

    def _look(self, connection: Connection, seen: int | None) -> int | None:
        # On the writer's own connection, this number moves only when someone else commits.
        try:
            version: int = _driver(connection).execute("PRAGMA data_version").fetchone()[0]
        except sqlite3.OperationalError:
            return seen
        if version != seen:
            for watcher in self._watchers:
                self._loop.call_soon_threadsafe(watcher)
        return version

    def _commit(self, connection: Connection, jobs: list[_Job]) -> None:
        driver = _driver(connection)
        try:
            with connection.begin():
                driver.execute("BEGIN IMMEDIATE")
                for job in jobs:
                    driver.execute("SAVEPOINT job")
                    try:
                        job.result = job.work(connection)
                    except OperationalError:
                        raise
                    except Exception as error:
                        job.error = error
                        driver.execute("ROLLBACK TO job")
                    driver.execute("RELEASE job")
        except (DBAPIError, sqlite3.Error) as error:
            for job in jobs:
                job.error = self._unavailable(error)

    def _unavailable(self, error: Exception) -> Unavailable:
        return Unavailable(
            f"The database {self.path} cannot be used just now: {getattr(error, 'orig', error)}. "
            "Check that the disk has room and that no other program holds it locked."
        )


def sqlite_path(url: str) -> Path:
    path = url.removeprefix("sqlite:///")
    if path == url or path in ("", ":memory:"):
        raise StorageError(
            "MOOT_DATABASE_URL must name a SQLite file: `sqlite:///moot.db`, or "
            "`sqlite:////var/lib/moot/moot.db` for an absolute path."
        )
    return Path(path).expanduser().resolve()


def _connect(path: Path) -> Engine:
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        connect_args={"timeout": BUSY_SECONDS, "isolation_level": None, "check_same_thread": False},
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect")
    def configure(driver: sqlite3.Connection, _: object) -> None:
        # What was acknowledged must outlive a power cut, and what was erased must leave the file.
        driver.execute("PRAGMA synchronous = FULL")
        driver.execute("PRAGMA secure_delete = ON")
        driver.execute("PRAGMA cache_size = -32000")

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        schema.upgrade(engine, path)
    except (OSError, DBAPIError, sqlite3.Error) as error:
        raise StorageError(
            f"The database {path} cannot be opened: {getattr(error, 'orig', error)}. "
            "Point MOOT_DATABASE_URL at a Moot database, or at a new file in a folder that you can write to."
        ) from error
    return engine


def _driver(connection: Connection) -> sqlite3.Connection:
    driver = connection.connection.driver_connection
    assert isinstance(driver, sqlite3.Connection)
    return driver


def _finish(jobs: list[_Job]) -> None:
    for job in jobs:
        if job.error is None and job.then:
            job.then(job.result)
        if job.done.cancelled():
            continue
        if job.error is None:
            job.done.set_result(job.result)
        else:
            job.done.set_exception(job.error)
