"""The statements of every turn, sent straight to the driver to spare SQLAlchemy's cost."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from sqlalchemy import Connection

from storage.backend import driver_of


def run(db: Connection, statement: str, values: Mapping[str, Any]) -> Any:
    """Returns the cursor. Parameters are written `:name`, and the statement holds no other colon."""
    return driver_of(db).execute(_spelled(statement, db.dialect.name), values)


def run_each(db: Connection, statement: str, rows: Sequence[Mapping[str, Any]]) -> None:
    for values in rows:
        run(db, statement, values)


def insertion(table: str, columns: Iterable[str]) -> str:
    names = list(columns)
    return f"INSERT INTO {table} ({', '.join(names)}) VALUES ({', '.join(f':{name}' for name in names)})"


@cache
def _spelled(statement: str, dialect: str) -> str:
    return statement if dialect == "sqlite" else re.sub(r":(\w+)", r"%(\1)s", statement)
