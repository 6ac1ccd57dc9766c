"""The database that belongs to a test's folder, so that everything started there shares one."""

from contextlib import closing
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy.util import LRUCache

from storage.database import backend_for
from tests.support.postgres import cluster

kind = "sqlite"
"""Set for each test: see `conftest.py`."""
_urls = {}


class Statements(LRUCache):
    """Compiled statements, for all engines to share. SQLAlchemy files each under its own engine's dialect."""

    def get(self, key):
        return super().get((key[0].name, *key[1:]))

    def __setitem__(self, key, compiled):
        super().__setitem__((key[0].name, *key[1:]), compiled)


def database_url(folder):
    if kind == "sqlite":
        return f"sqlite:///{folder}/moot.db"
    if folder not in _urls:
        _urls[folder] = cluster().migrated()
    return _urls[folder]


def create_if_missing(url):
    """Copies a database with Moot's tables, which is much quicker than migrating an empty one."""
    if url.startswith("sqlite:") and not (file := Path(url.removeprefix("sqlite:///"))).exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(0o600)
        file.write_bytes(_migrated())


@cache
def _migrated():
    with TemporaryDirectory() as folder:
        with closing(backend_for(f"sqlite:///{folder}/moot.db")) as backend:
            backend.prepare()
        return backend.path.read_bytes()


def drop_all():
    while _urls:
        name = _urls.popitem()[1].partition("@/")[2].partition("?")[0]
        cluster().sql(f"DROP DATABASE {name} WITH (FORCE)")
