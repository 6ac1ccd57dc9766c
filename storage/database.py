"""The connections to the database, kept off the event loop."""

import asyncio
import math
import queue
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from sqlalchemy import Connection

from storage.backend import FROZEN_SECONDS, Backend, InDoubt, driver_of, lent, unavailable
from storage.errors import StorageError, how_to_install
from storage.sqlite import Sqlite

T = TypeVar("T")

POSTGRESQL = ("postgresql://", "postgres://")
WATCH_SECONDS = 0.1
RECONNECT_SECONDS = 0.5
BEAT_SECONDS = 1
CLOSE_SECONDS = 15
"""A database that never answers must not keep the process from ending."""
BATCH = 64


def backend_for(url: str) -> Backend:
    """Return the backend that `url` names. It connects to nothing yet."""
    if not url.startswith(POSTGRESQL):
        return Sqlite(url)
    try:
        from storage.postgres import Postgres
    except ImportError:
        raise StorageError(
            f"PostgreSQL needs a package that is not installed (psycopg). {how_to_install('postgres')}"
        ) from None
    return Postgres(url)


@dataclass(slots=True)
class _Job:
    work: Callable[[Connection], Any]
    then: Callable[[Any], None] | None
    done: asyncio.Future[Any]
    result: Any = None
    error: Exception | None = None


class Database:
    """An open database, with one thread that writes and two that read.

    Writes that arrive together share a commit, and each fails alone.
    """

    def __init__(self, backend: Backend) -> None:
        self.backend, self.path = backend, backend.path
        self._loop = asyncio.get_running_loop()
        self._jobs: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
        self._watchers: list[Callable[[], None]] = []
        self._on_disconnect: list[Callable[[], None]] = []
        self._closed = False
        self._beaten_at = time.monotonic()
        self._next_beat = 0.0
        self._connection: Connection | None = None
        self._readers = ThreadPoolExecutor(2, "moot-read")
        self._writer = threading.Thread(target=self._write_forever, name="moot-write", daemon=True)
        self._writer.start()

    @classmethod
    async def open(cls, url: str) -> "Database":
        """Creates the tables if need be, and applies the migrations."""
        backend = backend_for(url)
        try:
            await asyncio.to_thread(backend.prepare)
        except StorageError:
            backend.close()
            raise
        return cls(backend)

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

    def on_drop(self, callback: Callable[[], None]) -> None:
        """Call back when the writer's connection or the lead is lost, before any later write returns."""
        self._on_disconnect.append(callback)

    @property
    def has_beaten_lately(self) -> bool:
        """False if this process has been silent for so long that another may have taken its lead."""
        return time.monotonic() - self._beaten_at < FROZEN_SECONDS - 2 * BEAT_SECONDS

    async def close(self) -> None:
        self._closed = True
        self._jobs.put(None)
        await asyncio.to_thread(self._writer.join, CLOSE_SECONDS)
        await asyncio.to_thread(self._readers.shutdown)
        self.backend.close()

    def _read(self, work: Callable[[Connection], T]) -> T:
        with snapshot(self.backend) as connection:
            return work(connection)

    def _write_forever(self) -> None:
        next_look = 0.0
        while True:
            if time.monotonic() >= next_look:
                self._look()
                next_look = time.monotonic() + (WATCH_SECONDS if self._connection else RECONNECT_SECONDS)
            try:
                batch = [self._jobs.get(timeout=WATCH_SECONDS)]
            except queue.Empty:
                continue
            while len(batch) < BATCH and not self._jobs.empty():
                batch.append(self._jobs.get())
            if jobs := [job for job in batch if job]:
                self._commit(jobs)
                # A commit may outlive its connection, but a lock that it took does not.
                self._loop.call_soon_threadsafe(
                    _finish, jobs, [] if self._connection else self._on_disconnect
                )
            if batch[-1] is None:
                break
        if self._connection:
            _discard(self._connection)

    def _look(self) -> None:
        try:
            if (now := time.monotonic()) >= self._next_beat:
                self._beat(now)
            if self.backend.has_news(self._connected()):
                self._tell(self._watchers)
        except Exception:
            # The next write reports it.
            self._recover()

    def _beat(self, now: float) -> None:
        """The next beat is set by the event loop, so that a process whose loop hangs falls silent too."""

        def answer() -> None:
            self._beaten_at, self._next_beat = now, now + BEAT_SECONDS

        if self.backend.beat(self._connected()):
            self._next_beat = math.inf
            self._tell([answer])
        else:
            self._tell(self._on_disconnect)

    def _commit(self, jobs: list[_Job]) -> None:
        try:
            connection = self._connected()
            self.backend.begin(connection)
            if len(jobs) > 1:
                for job in jobs:
                    self._do_apart(connection, job)
            elif not self._do(connection, jobs[0]):
                return self._recover()
            self.backend.commit(connection)
        except Exception as error:
            self._recover()
            if not (isinstance(error, InDoubt) and error.was_committed()):
                for job in jobs:
                    job.error = unavailable(self.backend, error)

    def _do(self, connection: Connection, job: _Job) -> bool:
        try:
            job.result = job.work(connection)
        except Exception as error:
            if self.backend.is_passing(error):
                raise
            job.error = error
        return job.error is None

    def _do_apart(self, connection: Connection, job: _Job) -> None:
        driver = driver_of(connection)
        driver.execute("SAVEPOINT job")
        if not self._do(connection, job):
            driver.execute("ROLLBACK TO job")
        driver.execute("RELEASE job")

    def _connected(self) -> Connection:
        if self._connection is None:
            connection = self.backend.engine.connect()
            try:
                self.backend.attach(connection)
            except Exception:
                _discard(connection)
                raise
            self._connection = connection
        return self._connection

    def _recover(self) -> None:
        """Rolls back, or lets go of a connection that cannot."""
        if (connection := self._connection) is None:
            return
        with suppress(Exception):
            driver_of(connection).rollback()
        if self.backend.is_lost(connection):
            self._connection = None
            _discard(connection)
            self._tell(self._on_disconnect)

    def _tell(self, callbacks: list[Callable[[], None]]) -> None:
        for callback in callbacks:
            self._loop.call_soon_threadsafe(callback)


@contextmanager
def snapshot(backend: Backend) -> Iterator[Connection]:
    """Open a connection that reads the database as it is at one moment."""
    try:
        with lent(_reading(backend)) as connection:
            yield connection
            # A rollback would have psycopg forget its prepared statements.
            driver_of(connection).commit()
    except Exception as error:
        if backend.is_passing(error):
            raise unavailable(backend, error) from error
        raise


def _reading(backend: Backend, *, is_retry: bool = False) -> Connection:
    """If one connection was lost while it lay in the pool, so were the rest."""
    connection = backend.engine.connect()
    try:
        backend.begin_reading(connection)
    except Exception:
        _discard(connection)
        if is_retry:
            raise
        backend.engine.dispose()
        return _reading(backend, is_retry=True)
    return connection


def _discard(connection: Connection) -> None:
    """It does not go back to the pool, so its locks go too."""
    connection.invalidate()
    connection.close()


def _finish(jobs: list[_Job], afterwards: list[Callable[[], None]]) -> None:
    for job in jobs:
        if job.error is None and job.then:
            job.then(job.result)
        if job.done.cancelled():
            continue
        if job.error is None:
            job.done.set_result(job.result)
        else:
            job.done.set_exception(job.error)
    for callback in afterwards:
        callback()
