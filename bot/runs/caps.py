"""Limits that span runs."""

from bot.config.config import Limits
from bot.eventlog.snapshot import Snapshot
from storage import spend


def day_cap(snapshot: Snapshot, limits: Limits) -> str | None:
    """Says which daily cap has been reached, if any."""
    tokens, usd = spend.on_day(snapshot.db, snapshot.now)
    if tokens >= limits.day_tokens:
        cap = f"{limits.day_tokens:,} tokens (`limits.day_tokens` in moot.yml)"
    elif usd >= limits.day_usd:
        cap = f"${limits.day_usd:g} (`limits.day_usd` in moot.yml)"
    else:
        return None
    return f"Moot has reached its daily cap of {cap}. The count starts again at midnight UTC."
