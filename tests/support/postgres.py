"""A real PostgreSQL of our own, in a temporary folder and on a socket in it."""

import atexit
import itertools
import os
import shutil
import subprocess
import tempfile
from contextlib import closing
from functools import cache
from pathlib import Path

import psycopg

from storage.database import backend_for


@cache
def programs():
    """The folder that holds `initdb`, which Debian keeps off the path."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return Path(found).resolve().parent if found else None


class Cluster:
    def __init__(self, durable=False, keep=None):
        """The folder `keep` outlives it, and may hold the data of an earlier one."""
        self.folder, self._is_kept = Path(keep or tempfile.mkdtemp(prefix="moot-pg-")).resolve(), bool(keep)
        self.folder.mkdir(parents=True, exist_ok=True)
        self._names, self._template = itertools.count(), None
        self._options = f"-k {self.folder} -c listen_addresses= -c fsync={'on' if durable else 'off'}"
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self.folder, self._user)
        locale = ("--encoding=UTF8", "--locale=C.UTF-8")
        if not (self.folder / "data").exists():
            self._run("initdb", "--no-sync", "--auth=trust", "--username=moot", *locale)
        self.start()
        atexit.register(self.close)

    @property
    def socket(self):
        return self.folder / ".s.PGSQL.5432"

    def url(self, name):
        return f"postgresql://moot@/{name}?host={self.folder}"

    def empty(self, how=""):
        """The URL of a new database."""
        name = f"moot{next(self._names)}"
        self.sql(f"CREATE DATABASE {name} {how}")
        return self.url(name)

    def migrated(self):
        """The URL of a new database with Moot's tables."""
        if self._template is None:
            self.sql("CREATE DATABASE migrated")
            with closing(backend_for(self.url("migrated"))) as backend:
                backend.prepare()
            self._template = "TEMPLATE migrated"
        return self.empty(self._template)

    def sql(self, statement, url=None):
        with psycopg.connect(url or self.url("postgres"), autocommit=True) as db:
            cursor = db.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def drop_connections(self, url):
        moots = "datname = current_database() AND application_name = 'moot'"
        self.sql(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {moots}", url)

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log", self.folder / "log", "--options", self._options)

    def crash(self):
        self._run("pg_ctl", "stop", "--wait", "--mode", "immediate")

    def close(self):
        is_running = (self.folder / "data" / "postmaster.pid").exists()
        if self._is_kept:
            return self._run("pg_ctl", "stop", "--wait") if is_running else None
        if is_running:
            self.crash()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _run(self, program, *words):
        command = [programs() / program, "--pgdata", self.folder / "data", *words]
        done = subprocess.run(command, user=self._user, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr


@cache
def cluster():
    """This process's, started when it is first needed."""
    return Cluster()
