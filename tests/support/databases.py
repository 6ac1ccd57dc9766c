"""The database that belongs to a test's folder, so that everything started there shares one."""

from tests.support.postgres import cluster

kind = "sqlite"
"""Set for each test: see `conftest.py`."""
_urls = {}


def database_url(folder):
    if kind == "sqlite":
        return f"sqlite:///{folder}/moot.db"
    if folder not in _urls:
        _urls[folder] = cluster().migrated()
    return _urls[folder]


def drop_all():
    while _urls:
        name = _urls.popitem()[1].partition("@/")[2].partition("?")[0]
        cluster().sql(f"DROP DATABASE {name} WITH (FORCE)")
