"""Remembers the dashboard sessions that were signed out of, for as long as their cookies would be good."""

from bot.eventlog.snapshot import Snapshot
from storage import preferences


def end(snapshot: Snapshot, session: str, expires: float) -> None:
    """End a session on every server. `session` is a digest, and not the cookie."""
    for earlier, expired in preferences.every(snapshot.db, "signed_out").items():
        if expired < snapshot.now:
            preferences.remove(snapshot.db, "signed_out", earlier)
    preferences.put(snapshot.db, "signed_out", session, expires, "", snapshot.now)


def has_ended(snapshot: Snapshot, session: str) -> bool:
    return preferences.get(snapshot.db, "signed_out", session) is not None
