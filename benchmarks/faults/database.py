"""All that depends on the kind of database."""

import asyncio
import resource
import sqlite3
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, closing, suppress
from pathlib import Path
from typing import Protocol

import psycopg

from benchmarks.faults.model import CODE_WORD
from storage.tables import TABLES
from tests.support.postgres import Cluster


class Database(Protocol):
    url: str
    has_connections: bool
    """Whether there are any to drop."""

    def locked(self) -> AbstractAsyncContextManager[None]:
        """Meanwhile, every write waits."""

    def full(self, servers: Sequence[int]) -> AbstractAsyncContextManager[None]:
        """Meanwhile, every write by these processes fails."""

    async def drop_connections(self) -> None: ...

    def code_words(self) -> set[str]:
        """Those that it holds, as far as it promises to erase them."""


class Sqlite:
    has_connections = False

    def __init__(self, folder: Path) -> None:
        self._path = folder / "moot.db"
        self.url = f"sqlite:///{self._path}"

    @asynccontextmanager
    async def locked(self) -> AsyncIterator[None]:
        with closing(sqlite3.connect(self._path, timeout=60, check_same_thread=False)) as db:
            await asyncio.to_thread(db.execute, "BEGIN IMMEDIATE")
            yield

    @asynccontextmanager
    async def full(self, servers: Sequence[int]) -> AsyncIterator[None]:
        """The kernel refuses their writes to any file. Unlike a small file system, that needs no root."""
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        _limit_files(servers, (0, usual[1]))
        try:
            yield
        finally:
            _limit_files(servers, usual)

    async def drop_connections(self) -> None:
        pass

    def code_words(self) -> set[str]:
        files = (file for file in self._path.parent.glob(f"{self._path.name}*") if file.is_file())
        return {word for file in files for word in CODE_WORD.findall(file.read_text("latin-1"))}


class Postgres:
    has_connections = True

    def __init__(self, cluster: Cluster) -> None:
        self._cluster, self.url = cluster, cluster.empty()

    @asynccontextmanager
    async def locked(self) -> AsyncIterator[None]:
        async with await psycopg.AsyncConnection.connect(self.url) as db:
            while True:
                try:
                    await db.execute("LOCK runs, events, posts, preferences IN EXCLUSIVE MODE")
                    break
                except psycopg.errors.DeadlockDetected:
                    # The tables are locked one by one, and a server's transaction got in between.
                    await db.rollback()
            yield

    @asynccontextmanager
    async def full(self, servers: Sequence[int]) -> AsyncIterator[None]:
        """A full disk stops PostgreSQL once its log cannot be written, so here it crashes and recovers."""
        await asyncio.to_thread(self._cluster.crash)
        try:
            yield
        finally:
            await asyncio.to_thread(self._cluster.start)

    async def drop_connections(self) -> None:
        await asyncio.to_thread(self._cluster.drop_connections, self.url)

    def code_words(self) -> set[str]:
        rows = (self._cluster.sql(f"SELECT t::text FROM {table.name} t", self.url) for table in TABLES)
        return set(CODE_WORD.findall(str(list(rows))))


def _limit_files(servers: Sequence[int], limits: tuple[int, int]) -> None:
    for pid in servers:
        with suppress(ProcessLookupError):
            resource.prlimit(pid, resource.RLIMIT_FSIZE, limits)
