"""The interface that hides the differences between SQLite and PostgreSQL."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

from sqlalchemy import Connection, Engine

from storage.errors import Unavailable

SERVER = "server"
"""The lock of the one server that drives served runs and posts to Slack."""
BUSY_SECONDS = 5
"""How long a write waits for another process's."""
FROZEN_SECONDS = 8
"""A leader that has given no sign of life for so long loses its lock."""


class InDoubt(Exception):
    """The connection was lost between a commit and its answer."""

    def __init__(self, was_committed: Callable[[], bool]) -> None:
        super().__init__("the connection was lost")
        self.was_committed = was_committed
        """Waits for the database to say."""


class Backend(Protocol):
    """One kind of database. A method that takes the `writer` is called on the writing thread alone."""

    name: str
    """For messages. It holds no password."""
    path: Path
    """Files that belong to the database, such as the API token, are named after this."""
    engine: Engine
    advice: str
    """What to check when it cannot be used."""
    lapse: float
    """For so many seconds, a process that is alive may be without its locks."""

    def prepare(self, revision: str = "head") -> None:
        """Creates the database if it can, and applies the migrations."""

    def exists(self) -> bool: ...

    def is_passing(self, error: Exception) -> bool:
        """Say whether the error comes from the database's state just now, and not from the statement."""

    def is_lost(self, connection: Connection) -> bool: ...

    def begin_reading(self, connection: Connection) -> None: ...

    def attach(self, writer: Connection) -> None:
        """Sets up a new connection."""

    def begin(self, writer: Connection) -> None:
        """Waits for other writers: every transaction sees all that came before it."""

    def commit(self, writer: Connection) -> None:
        """Commit the transaction. Any error but InDoubt means that nothing was stored."""

    def has_news(self, writer: Connection) -> bool:
        """Say whether another process has committed since this was last asked."""

    def beat(self, writer: Connection) -> bool:
        """Show that this process is alive. Return False if the server's lock has been taken from it."""

    def compact_search(self) -> Iterator[None]:
        """Rewrite the full-text indexes without the words that were removed from them, if it can.

        Like `clear_files`, it yields after each of its steps, for which writers have to wait.
        """

    def clear_files(self) -> Iterator[None]:
        """Clear old versions of rows from the files, if it can. It may raise ReaderInTheWay."""

    def take(self, writer: Connection, lock: str) -> bool:
        """Try to take a lock, which is freed when this process dies.

        The server's is lost with the connection too, and by a process that stops beating.
        """

    def release(self, writer: Connection, lock: str) -> None:
        """Release the server's lock."""

    def is_held(self, connection: Connection, lock: str) -> bool: ...

    def close(self) -> None: ...


def unavailable(backend: Backend, error: Exception) -> Unavailable:
    """Wrap a passing error in one that names the database and the fix."""
    return Unavailable(
        f"The database {backend.name} cannot be used just now: {cause_of(error)}. {backend.advice}"
    )


def cause_of(error: Exception) -> str:
    """Return the error's first line, without the statement that SQLAlchemy adds."""
    return str(getattr(error, "orig", error)).partition("\n")[0].rstrip(".")


def driver_of(connection: Connection) -> Any:
    """Return the driver's own connection, for transaction control and locks."""
    return connection.connection.driver_connection


@contextmanager
def lent(connection: Connection) -> Iterator[Connection]:
    """Use a connection, and then hand it back to the pool, unless it was lost meanwhile.

    Transactions are run on the driver, so SQLAlchemy may not have seen the loss, and would try to reset it.
    """
    with connection:
        try:
            yield connection
        except BaseException:
            if not connection.invalidated:
                try:
                    driver_of(connection).rollback()
                except Exception:
                    connection.invalidate()
            raise
