"""A database in a SQLite file. Its locks are files in a folder beside it."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DBAPIError

from storage import page_gaps, schema
from storage.backend import BUSY_SECONDS, FROZEN_SECONDS, SERVER, cause_of, driver_of, unavailable
from storage.errors import ReaderInTheWay, StorageError
from storage.search import fts5_merge

_FOR_NOW = ("SQLITE_BUSY", "SQLITE_FULL", "SQLITE_IOERR")
_BEAT = f"{SERVER}.alive"
"""The leader touches this file. The system frees a lock when its holder dies, but not when it hangs."""
_CHECKPOINT_SECONDS = 0.3
"""Writers wait while a checkpoint waits for readers."""


class Sqlite:
    """The SQLite backend."""

    advice = "Check that the disk has room and that no other program holds it locked."
    lapse = 0.0

    def __init__(self, url: str) -> None:
        given = url.removeprefix("sqlite:///")
        if given in (url, "", ":memory:"):
            raise StorageError(
                "MOOT_DATABASE_URL must name a SQLite file: `sqlite:///moot.db`, or "
                "`sqlite:////var/lib/moot/moot.db` for an absolute path."
            )
        self.path = Path(given).expanduser().resolve()
        self.name = str(self.path)
        self.engine = create_engine(
            URL.create("sqlite", database=self.name),
            connect_args={"timeout": BUSY_SECONDS, "isolation_level": None, "check_same_thread": False},
            hide_parameters=True,
        )
        event.listen(self.engine, "connect", _configure)
        self._folder = self.path.with_name(f"{self.path.name}-locks")
        self._held: dict[str, FileLock] = {}
        self._version: int | None = None
        self._inode = 0
        """Of the server's lock file, when this process locked it."""

    def prepare(self, revision: str = "head") -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if not self.exists():
                os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
            with self.engine.connect() as connection:
                self._upgrade(connection, revision)
        except (OSError, DBAPIError, sqlite3.Error) as error:
            if getattr(getattr(error, "orig", error), "sqlite_errorname", "").startswith(_FOR_NOW):
                raise unavailable(self, error) from error
            raise StorageError(
                f"The database {self.path} cannot be opened: {cause_of(error)}. "
                "Point MOOT_DATABASE_URL at a Moot database, or at a new file in a writable folder."
            ) from error

    def exists(self) -> bool:
        return self.path.exists()

    def is_passing(self, error: Exception) -> bool:
        return type(getattr(error, "orig", error)) in (sqlite3.OperationalError, sqlite3.DatabaseError)

    def is_lost(self, connection: Connection) -> bool:
        return False

    def begin_reading(self, connection: Connection) -> None:
        driver_of(connection).execute("BEGIN")

    def attach(self, writer: Connection) -> None:
        self._version = None

    def begin(self, writer: Connection) -> None:
        driver_of(writer).execute("BEGIN IMMEDIATE")

    def commit(self, writer: Connection) -> None:
        driver_of(writer).execute("COMMIT")

    def has_news(self, writer: Connection) -> bool:
        # On the writer's own connection, this number moves only when someone else commits.
        seen, self._version = self._version, driver_of(writer).execute("PRAGMA data_version").fetchone()[0]
        return bool(seen != self._version)

    def take(self, writer: Connection, lock: str) -> bool:
        if lock not in self._held:
            if lock == SERVER and self._is_leader_silent():
                # The lock stays with a file that no longer has a name. Takers queue, being writers.
                self._file(SERVER).unlink(missing_ok=True)
            file = FileLock(self._file(lock), thread_local=False)
            try:
                file.acquire(blocking=False)
            except Timeout:
                return False
            self._held[lock] = file
            if lock == SERVER:
                self._inode = self._file(SERVER).stat().st_ino
                self.beat(writer)
        return True

    def beat(self, writer: Connection) -> bool:
        if SERVER not in self._held:
            return True
        if not (self._file(SERVER).exists() and self._file(SERVER).stat().st_ino == self._inode):
            self.release(writer, SERVER)
            return False
        self._file(_BEAT).touch()
        return True

    def compact_search(self) -> Iterator[None]:
        with self._purging(BUSY_SECONDS) as db:
            yield from fts5_merge.merge(db)

    def clear_files(self) -> Iterator[None]:
        with self._purging(BUSY_SECONDS) as locker, self._purging(_CHECKPOINT_SECONDS) as checkpointer:
            _empty_log(checkpointer)
            # Twice, since a writer may swap a page that is yet to be cleared with one that has been.
            for _ in range(2):
                yield from page_gaps.clear(self.path, locker, checkpointer)
            _empty_log(checkpointer)

    def release(self, writer: Connection, lock: str) -> None:
        if file := self._held.pop(lock, None):
            file.release()

    def is_held(self, connection: Connection, lock: str) -> bool:
        if not (self._folder / lock).exists():
            return False
        try:
            # The short wait outlasts another process that is only looking, as this one is.
            with FileLock(self._folder / lock, timeout=0.02, poll_interval=0.005):
                pass
        except Timeout:
            return True
        self._forget(lock)
        return False

    def close(self) -> None:
        self.engine.dispose()
        while self._held:
            lock, file = self._held.popitem()
            file.release()
            self._forget(lock)

    @contextmanager
    def _purging(self, timeout: float) -> Iterator[sqlite3.Connection]:
        try:
            with closing(
                sqlite3.connect(self.path, timeout, isolation_level=None, check_same_thread=False)
            ) as db:
                _configure(db, None)
                yield db
        except (sqlite3.OperationalError, OSError) as error:
            raise unavailable(self, error) from error

    def _upgrade(self, connection: Connection, revision: str) -> None:
        is_current = schema.is_current(connection, self.name)
        if is_current and connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal":
            return
        with FileLock(self._file("migration")):
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            self.begin(connection)
            schema.upgrade(connection, self.name, revision)
            connection.commit()

    def _is_leader_silent(self) -> bool:
        beat = self._file(_BEAT)
        return beat.exists() and time.time() - beat.stat().st_mtime > FROZEN_SECONDS

    def _file(self, lock: str) -> Path:
        self._folder.mkdir(exist_ok=True)
        return self._folder / lock

    def _forget(self, lock: str) -> None:
        """The server's file stays, or two servers could each lock a file of that name."""
        if lock != SERVER:
            (self._folder / lock).unlink(missing_ok=True)


def _empty_log(db: sqlite3.Connection) -> None:
    """The write-ahead log holds earlier versions of pages."""
    # This copies most of it while writers carry on.
    db.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
    if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        raise ReaderInTheWay


def _configure(driver: sqlite3.Connection, _: object) -> None:
    # What was acknowledged must outlive a power cut, and what was erased must leave the file.
    driver.execute("PRAGMA synchronous = FULL")
    driver.execute("PRAGMA secure_delete = ON")
    driver.execute("PRAGMA cache_size = -32000")
