"""Migrates a database to this release's tables."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from storage.errors import StorageError

MIGRATIONS = Path(__file__).parent / "migrations"


def revisions() -> list[str]:
    """List the migrations, oldest first. Reading file names spares an import of Alembic."""
    return sorted(file.name.split("_")[0] for file in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def revision_of(connection: Connection, name: str) -> str | None:
    """Return the database's revision, or None if it is empty. An unknown one is refused."""
    tables = inspect(connection).get_table_names()
    if "moot_version" not in tables:
        if tables:
            raise StorageError(
                f"{name} is another program's database, and was left alone. Give Moot one of its own."
            )
        return None
    found = connection.scalar(text("SELECT version_num FROM moot_version"))
    if found not in revisions():
        raise StorageError(
            f"{name} was written by a newer Moot (format {found}), and was left alone. "
            "Upgrade Moot to open it."
        )
    return str(found)


def is_current(connection: Connection, name: str) -> bool:
    return revision_of(connection, name) == revisions()[-1]


def upgrade(connection: Connection, name: str, revision: str) -> None:
    """Apply the migrations, in a transaction that shuts out other writers. One may just have done so."""
    if is_current(connection, name):
        return
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, revision)
