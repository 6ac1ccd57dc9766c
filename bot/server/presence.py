"""Tells a command whether a server is running on its database."""

from storage import preferences
from storage.backend import SERVER
from storage.database import Database
from storage.locks import Locks


async def is_served(db: Database) -> bool:
    """Say whether a server leads, or takes Slack's events while it stands by."""
    listeners, locks = await db.read(lambda connection: preferences.every(connection, "server")), Locks(db)
    return any([await locks.is_held(name) for name in (SERVER, *listeners)])
