"""Bringing a database up to this release's tables."""

from pathlib import Path

from filelock import FileLock
from sqlalchemy import Connection, Engine, inspect, text

from storage.errors import StorageError
from storage.locks import lock_folder

MIGRATIONS = Path(__file__).parent / "migrations"


def revisions() -> list[str]:
    """Oldest first. Read from the file names, so that an up-to-date database costs no import of Alembic."""
    return sorted(file.name.split("_")[0] for file in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def upgrade(engine: Engine, path: Path) -> None:
    with engine.connect() as connection:
        if _is_current(connection, path):
            return
        with FileLock(lock_folder(path) / "migration"):
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            if not _is_current(connection, path):
                _migrate(connection)
            connection.commit()


def _is_current(connection: Connection, path: Path) -> bool:
    tables = inspect(connection).get_table_names()
    if "moot_version" not in tables:
        if tables:
            raise StorageError(
                f"{path} is another program's database, and was left alone. "
                "Point MOOT_DATABASE_URL at a file of Moot's own."
            )
        return False
    found = connection.scalar(text("SELECT version_num FROM moot_version"))
    if found not in revisions():
        raise StorageError(
            f"{path} was written by a newer Moot (format {found}), and was left alone. "
            "Upgrade Moot to open it."
        )
    return bool(found == revisions()[-1])


def _migrate(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")
