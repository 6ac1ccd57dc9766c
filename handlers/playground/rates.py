"""Slack's rate limits, as token buckets on the injected clock."""

import math
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Rate:
    per_minute: int
    burst: int
    per_channel: bool = False


# Tier 1 would allow a single connection, but Slack tolerates an app that reconnects or restarts.
CONNECTING = Rate(1, 30)
TIER_2 = Rate(20, 4)
TIER_3 = Rate(50, 10)
TIER_4 = Rate(100, 20)
GENEROUS = Rate(600, 120)
POSTING = Rate(60, 4, per_channel=True)
STATUS = Rate(60, 12, per_channel=True)


class Buckets:
    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._levels: dict[tuple[str, str], tuple[float, float]] = {}

    def take(self, method: str, rate: Rate, channel: str) -> int:
        """Spend one call and return 0, or return the whole seconds to wait."""
        key, now = (method, channel if rate.per_channel else ""), self._now()
        tokens, then = self._levels.get(key, (rate.burst, now))
        tokens = min(rate.burst, tokens + max(0, now - then) * rate.per_minute / 60)
        # The slack absorbs rounding, so that a client that waits exactly as long as it must is let in.
        if tokens < 1 - 1e-4:
            return math.ceil((1 - 1e-4 - tokens) * 60 / rate.per_minute)
        self._levels[key] = (tokens - 1, now)
        return 0
