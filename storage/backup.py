"""Backups. One is a SQLite file whichever database it is of, so restoring it is also how to move."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, MetaData, Table, delete, func, inspect, select, text, tuple_

from storage import loops, preferences, schema, tables
from storage.backend import SERVER, Backend, InDoubt, lent, unavailable
from storage.database import backend_for, snapshot
from storage.errors import StorageError
from storage.sqlite import Sqlite
from storage.tables import TABLES, runs

BATCH = 1000


def back_up(url: str, file: Path) -> int:
    """Copies the database as it is at one moment, and in its format. Returns how many runs it holds."""
    if os.path.lexists(file):
        raise StorageError(f"{file} is there already, and was left alone. Name a new file.")
    with closing(backend_for(url)) as source, _draft_beside(file) as draft:
        if not source.exists():
            raise _nothing_in(source)
        with snapshot(source) as old, closing(Sqlite(f"sqlite:///{draft}")) as target:
            if (revision := schema.revision_of(old, source.name)) is None:
                raise _nothing_in(source)
            target.prepare(revision)
            with _writing(target) as new:
                count = _copy(old, new)
                if source.is_held(old, SERVER) and (live := loops.live(new)):
                    preferences.put(new, "workspace", loops.IN_DOUBT, [*live], "", 0)
        with closing(sqlite3.connect(draft)) as copy:
            # Otherwise reading it would need two more files beside it, which a read-only folder cannot take.
            copy.execute("PRAGMA journal_mode = DELETE")
        draft.rename(file)
    return count


def restore(file: Path, url: str) -> int:
    """Fills an empty database, whole or not at all. Returns how many runs it holds."""
    with (
        TemporaryDirectory(prefix="moot-restore-") as folder,
        closing(backend_for(url)) as target,
        closing(Sqlite(f"sqlite:///{folder}/moot.db")) as source,
    ):
        _duplicate(file, source)
        source.prepare()
        with snapshot(source) as old:
            if lacking := {table.name for table in TABLES} - {*inspect(old).get_table_names()}:
                raise StorageError(f"{file} is not a whole backup: it lacks the table {min(lacking)}.")
        target.prepare()
        with snapshot(source) as old, _writing(target) as new:
            _check_unused(target, new)
            return _copy(old, new)


def _duplicate(file: Path, into: Sqlite) -> None:
    """A backup in an older format is migrated in a copy."""
    if not os.path.isfile(file):  # noqa: PTH113
        raise StorageError(f"There is no file {file}. Name one that `moot backup` wrote.")
    try:
        # Copying the bytes would miss what a database that was in use has in its write-ahead log.
        with (
            closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True)) as given,
            closing(sqlite3.connect(into.path)) as copy,
        ):
            given.backup(copy)
            [(fault,)] = copy.execute("PRAGMA quick_check(1)")
    except sqlite3.Error as error:
        fault = str(error)
    if fault == "ok":
        with snapshot(into) as db:
            fault = "ok" if schema.revision_of(db, str(file)) else "it is empty"
    if fault != "ok":
        raise StorageError(f"{file} is not a whole backup ({fault}). Name a file that `moot backup` wrote.")


def _check_unused(target: Backend, db: Connection) -> None:
    if target.is_held(db, SERVER):
        raise StorageError(f"A server is using {target.name}. Stop it, then restore.")
    # A server notes these without anything having been debated.
    notes = tables.preferences.c.kind.in_(("workspace", "server", "signed_out"))
    db.execute(delete(tables.preferences).where(notes))
    if any(db.execute(select(table).limit(1)).first() for table in TABLES):
        raise StorageError(
            f"{target.name} holds data, and was left alone. Point MOOT_DATABASE_URL at a new database."
        )


def _copy(old: Connection, new: Connection) -> int:
    """Tables are as the SQLite end has them, less the search indexes, which triggers fill."""
    sqlite = new if new.dialect.name == "sqlite" else old
    for name in inspect(sqlite).get_table_names():
        if name == "moot_version" or name.startswith("search_"):
            continue
        table = Table(name, MetaData(), autoload_with=sqlite)
        # The reflected types would have PostgreSQL narrow every number to 32 bits.
        fields = ", ".join(f'"{column.name}"' for column in table.c)
        add = text(f"INSERT INTO {name} ({fields}) VALUES ({', '.join(f':{c.name}' for c in table.c)})")
        rows = old.execute(select(table).order_by(*table.primary_key).limit(BATCH)).all()
        while rows:
            new.execute(add, [row._asdict() for row in rows])
            last = tuple_(*(getattr(rows[-1], column.name) for column in table.primary_key))
            after = select(table).where(tuple_(*table.primary_key) > last)
            rows = old.execute(after.order_by(*table.primary_key).limit(BATCH)).all()
        if "number" in table.c and new.dialect.name == "postgresql":
            sequence = func.pg_get_serial_sequence(name, "number")
            new.execute(select(func.setval(sequence, func.max(table.c.number))))
    return new.execute(select(func.count()).select_from(runs)).scalar_one()


@contextmanager
def _writing(backend: Backend) -> Iterator[Connection]:
    try:
        with lent(backend.engine.connect()) as connection:
            backend.begin(connection)
            yield connection
            backend.commit(connection)
    except Exception as error:
        if backend.is_passing(error) or isinstance(error, InDoubt):
            raise unavailable(backend, error) from error
        raise


@contextmanager
def _draft_beside(file: Path) -> Iterator[Path]:
    """So that a backup which is cut short never bears the name of a whole one."""
    try:
        with TemporaryDirectory(prefix=".moot-backup-", dir=file.parent) as folder:
            yield Path(folder, "draft.db")
    except OSError as error:
        raise StorageError(f"{file} cannot be written: {error.strerror}. Name a file that can.") from None


def _nothing_in(source: Backend) -> StorageError:
    return StorageError(f"{source.name} holds nothing of Moot's to back up. Check MOOT_DATABASE_URL.")
