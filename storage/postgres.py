"""A database in PostgreSQL. The writer's connection also holds the locks and listens for other writers.

So a server that has lost its lock has lost its connection too, and cannot go on unaware.
"""

import hashlib
import re
import secrets
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypeVar, cast

import platformdirs
import psycopg
from psycopg.abc import PQGen
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.string import StrDumperUnknown
from sqlalchemy import Connection, create_engine
from sqlalchemy.exc import DBAPIError

from storage import schema
from storage.backend import (
    BUSY_SECONDS,
    FROZEN_SECONDS,
    SERVER,
    InDoubt,
    cause_of,
    driver_of,
    lent,
    unavailable,
)
from storage.errors import StorageError

T = TypeVar("T")

OLDEST = 14
SILENT_SECONDS = 10
"""A statement that PostgreSQL has sent nothing about for so long is given up, with its connection."""
DOUBT_SECONDS = 120
"""For so long, a commit that got no answer is asked after."""

# When a machine vanishes, this end gives up after 4 s and PostgreSQL's after 6. So a server has stopped
# leading before its lock is given to another.
_OUR_END = {
    "connect_timeout": 5,
    "keepalives_idle": 2,
    "keepalives_interval": 1,
    "keepalives_count": 2,
    "tcp_user_timeout": 4000,
    "target_session_attrs": "read-write",
    "application_name": "moot",
}
_THEIR_END = (
    "SET tcp_keepalives_idle = 2; SET tcp_keepalives_interval = 1; SET tcp_keepalives_count = 4; "
    "SET tcp_user_timeout = 6000; SET idle_session_timeout = 0; "
    # A process that is frozen while it writes would hold up every other.
    f"SET idle_in_transaction_session_timeout = '30s'; SET lock_timeout = '{BUSY_SECONDS}s'"
)
_PASSING = ("08", "25", "40", "53", "55", "57", "58")
"""Classes of SQLSTATE: connection, read-only, rollback, resources, locks, shutdown, and the system's."""
_MISTAKEN = re.compile("does not exist|authentication failed|no password|pg_hba|permission denied")
"""A refused connection has no SQLSTATE. These words show that waiting will not help."""
# A transaction that wrote nothing has no id. If it woke others, two servers would never rest.
_NOTE = (
    "WITH noted AS (INSERT INTO moot_commits SELECT %s, %s, now() "
    "WHERE pg_current_xact_id_if_assigned() IS NOT NULL ON CONFLICT (process) "
    "DO UPDATE SET number = excluded.number, at = excluded.at RETURNING process) "
    "SELECT pg_notify(%s, process) FROM noted"
)
_WHERE = (
    "SELECT datctype, coalesce((SELECT nspname FROM pg_namespace "
    "JOIN pg_class ON relnamespace = pg_namespace.oid "
    "WHERE pg_class.oid = to_regclass('moot_version')), current_schema()) "
    "FROM pg_database WHERE datname = current_database()"
)
_HELD = (
    "SELECT FROM pg_locks WHERE locktype = 'advisory' AND granted AND objsubid = 1 "
    "AND database = (SELECT oid FROM pg_database WHERE datname = current_database()) "
    "AND (classid::bigint << 32 | objid::bigint) = %s"
)


class _Text(StrDumperUnknown):
    """PostgreSQL's text cannot hold a NUL."""

    def dump(self, obj: str) -> Any:
        return super().dump(obj.replace("\0", "\ufffd"))


class _Connection(psycopg.Connection[Any]):
    """Gives up on a server that has stopped answering. Keepalives miss that: its kernel answers them."""

    is_patient = False
    """Set for a migration, which may take any time."""

    def wait(self, gen: PQGen[T], *args: Any, **kwargs: Any) -> T:
        try:
            return super().wait(gen if self.is_patient else _until_silent(gen), *args, **kwargs)
        except TimeoutError:
            self.close()
            raise psycopg.OperationalError(f"it has not answered for {SILENT_SECONDS} s") from None


def _until_silent(steps: PQGen[T]) -> PQGen[T]:
    """psycopg resumes a statement's generator when the socket is ready, or else ten times a second."""
    heard_at = time.monotonic()
    try:
        wanted = next(steps)
        while True:
            if ready := (yield wanted):
                heard_at = time.monotonic()
            elif time.monotonic() - heard_at > SILENT_SECONDS:
                raise TimeoutError
            wanted = steps.send(ready)
    except StopIteration as done:
        return cast(T, done.value)


class Postgres:
    """The PostgreSQL backend."""

    advice = "Check that PostgreSQL is running at MOOT_DATABASE_URL, has room, and is not locked."
    lapse = 2.0

    def __init__(self, url: str) -> None:
        try:
            given: dict[str, Any] = conninfo_to_dict(url)
        except (psycopg.Error, ValueError):
            given = {"host": "@"}
        # Either would show part of a password in messages.
        if "@" in given.get("host", "") + given.get("dbname", "") or not re.fullmatch(
            r"[\d,]*", given.get("port", "")
        ):
            raise StorageError(
                "MOOT_DATABASE_URL cannot be read. Write it like `postgresql://user:password@host/moot`, "
                "with any `@`, `/` or `%` in the password as `%40`, `%2F` or `%25`."
            )
        self._given = {**_OUR_END, **given, "client_encoding": "utf8"}
        database = given.get("dbname") or given.get("user") or "moot"
        self.name = f"{database} on {given.get('host', 'this machine')}"
        self.path = platformdirs.user_data_path("moot") / (re.sub(r"\W", "_", database) + ".pg")
        self.engine = create_engine("postgresql+psycopg://", creator=self._connect, hide_parameters=True)
        self._id, self._schema = secrets.token_hex(8), ""
        self._held: set[str] = set()
        self._is_new = self._leads = False
        self._commits = 0

    def prepare(self, revision: str = "head") -> None:
        try:
            with lent(self.engine.connect()) as connection:
                if not schema.is_current(connection, self.name):
                    driver_of(connection).is_patient = True
                    driver_of(connection).execute(f"BEGIN; {self._lock_for_writing()}")
                    schema.upgrade(connection, self.name, revision)
                    driver_of(connection).execute("COMMIT")
                    driver_of(connection).is_patient = False
        except (DBAPIError, psycopg.Error) as error:
            raise (unavailable(self, error) if self.is_passing(error) else self._unopened(error)) from error

    def exists(self) -> bool:
        return True

    def is_passing(self, error: Exception) -> bool:
        error = getattr(error, "orig", error)
        if not isinstance(error, psycopg.Error):
            return False
        if error.sqlstate is None:
            return isinstance(error, psycopg.OperationalError | psycopg.InterfaceError)
        return error.sqlstate.startswith(_PASSING)

    def is_lost(self, connection: Connection) -> bool:
        return connection.invalidated or bool(driver_of(connection).closed)

    def begin_reading(self, connection: Connection) -> None:
        driver_of(connection).execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")

    def attach(self, writer: Connection) -> None:
        driver_of(writer).execute(f"{_THEIR_END}; LISTEN moot_{self._key('news')}")
        driver_of(writer).execute("DELETE FROM moot_commits WHERE at < now() - interval '1 day'")
        self._is_new, self._leads = True, False
        for lock in self._held:
            self.take(writer, lock)

    def begin(self, writer: Connection) -> None:
        driver_of(writer).execute(f"BEGIN ISOLATION LEVEL READ COMMITTED; {self._lock_for_writing()}")

    def commit(self, writer: Connection) -> None:
        self._commits += 1
        noted = driver_of(writer).execute(_NOTE, [self._id, self._commits, f"moot_{self._key('news')}"])
        try:
            driver_of(writer).execute("COMMIT")
        except psycopg.Error:
            if not (noted.rowcount and self.is_lost(writer)):
                raise
            raise InDoubt(self._was_committed) from None

    def beat(self, writer: Connection) -> bool:
        # PostgreSQL takes the lock by ending the session, so its loss shows as an error.
        if self._leads:
            driver_of(writer).execute("SELECT")
        return True

    def compact_search(self) -> Iterator[None]:
        """Only VACUUM removes old entries, and it is PostgreSQL's to run."""
        return iter(())

    def clear_files(self) -> Iterator[None]:
        """PostgreSQL reuses its log when it sees fit."""
        return iter(())

    def has_news(self, writer: Connection) -> bool:
        notices = list(driver_of(writer).notifies(timeout=0))
        # Nobody was listening while there was no connection.
        was_new, self._is_new = self._is_new, False
        return was_new or any(notice.payload != self._id for notice in notices)

    def take(self, writer: Connection, lock: str) -> bool:
        driver, key = driver_of(writer), self._key(lock)
        if lock != SERVER:
            # Shared, or a connection that is not yet known to be dead would be in the way.
            driver.execute(f"SELECT pg_advisory_lock_shared({key})")
            self._held.add(lock)
            return True
        self._leads = self._leads or driver.execute(f"SELECT pg_try_advisory_lock({key})").fetchone()[0]
        if self._leads:
            # The kernel answers keepalives for a frozen process too. This tells that it has stopped beating.
            driver.execute(f"SET idle_session_timeout = '{FROZEN_SECONDS}s'")
        return self._leads

    def release(self, writer: Connection, lock: str) -> None:
        driver_of(writer).execute(
            f"SET idle_session_timeout = 0; SELECT pg_advisory_unlock({self._key(lock)})"
        )
        self._leads = False

    def is_held(self, connection: Connection, lock: str) -> bool:
        return bool(driver_of(connection).execute(_HELD, [self._key(lock)]).rowcount)

    def close(self) -> None:
        self.engine.dispose()

    def _connect(self) -> psycopg.Connection[Any]:
        try:
            driver = _Connection.connect(**self._given, autocommit=True)
        except psycopg.Error as error:
            if self.is_passing(error) and not _MISTAKEN.search(str(error)):
                raise
            raise self._unopened(error) from None
        driver.adapters.register_dumper(str, _Text)
        # Two installs may share a database, each in a schema of its own.
        [(letters, self._schema)] = driver.execute(_WHERE)
        is_unicode = driver.info.parameter_status("server_encoding") == "UTF8"
        if driver.info.server_version < OLDEST * 10_000 or not is_unicode or letters in ("C", "POSIX"):
            driver.close()
            raise StorageError(
                f"The database {self.name} will not do. Moot needs PostgreSQL {OLDEST} or newer, "
                "and for search a locale that knows letters: "
                "`createdb --template template0 --encoding UTF8 --locale C.UTF-8`."
            )
        # Compiling a query would take longer than any of these takes to run, and a search for a common word
        # needs another plan than one for a rare word.
        driver.execute("SET jit = off; SET plan_cache_mode = force_custom_plan")
        return driver

    def _unopened(self, error: Exception) -> StorageError:
        return StorageError(
            f"The database {self.name} cannot be opened: {cause_of(error)}. Check MOOT_DATABASE_URL, "
            "that the database exists, and that its user may create tables."
        )

    def _key(self, lock: str) -> int:
        return int.from_bytes(hashlib.sha256(f"moot {self._schema} {lock}".encode()).digest()[:7])

    def _lock_for_writing(self) -> str:
        return f"SELECT pg_advisory_xact_lock({self._key('write')})"

    def _was_committed(self) -> bool:
        """Asking after the transaction's id would not do: after a crash, PostgreSQL gives ids out again."""
        deadline = time.monotonic() + DOUBT_SECONDS
        while time.monotonic() < deadline:
            with suppress(psycopg.Error), self._connect() as driver:
                # The lock is free only once the transaction has ended, one way or the other.
                driver.execute(f"SET lock_timeout = '{BUSY_SECONDS}s'; {self._lock_for_writing()}")
                last = driver.execute("SELECT number FROM moot_commits WHERE process = %s", [self._id])
                return last.fetchone() == (self._commits,)
            time.sleep(0.2)
        return False
