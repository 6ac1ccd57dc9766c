"""Keeping under Slack's rate limits, which count per method and, for posts, per channel."""

from bot.clock import Clock

TIER_2, TIER_3, TIER_4 = 20, 50, 100
_PER_MINUTE = {
    "chat.postMessage": 300,
    "chat.getPermalink": 500,
    "auth.test": 500,
    "assistant.threads.setStatus": 500,
    "chat.postEphemeral": TIER_4,
    "users.info": TIER_4,
    "conversations.members": TIER_4,
    "files.info": TIER_4,
    "views.open": TIER_4,
    "views.publish": TIER_4,
    "conversations.list": TIER_2,
    "usergroups.users.list": TIER_2,
}
PER_CHANNEL = frozenset({"chat.postMessage", "assistant.threads.setStatus"})
"""Also held to one a second in each channel."""
CHANNEL_BURST = 2


class Pace:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._booked: dict[tuple[str, str], float] = {}
        self._barred: dict[tuple[str, str], float] = {}

    async def take(self, method: str, channel: str = "") -> None:
        """Waits for a turn, first come first served."""
        while (barred := self._barred.get(_scope(method, channel), 0) - self._clock.now()) > 0:
            await self._clock.sleep(barred)
        if method in PER_CHANNEL:
            await self._book((method, channel), 1.0, CHANNEL_BURST)
        per_minute = _PER_MINUTE.get(method, TIER_3)
        await self._book((method, ""), 60 / per_minute, max(1, per_minute // 6))

    def back_off(self, method: str, channel: str, seconds: float) -> None:
        self._barred[_scope(method, channel)] = self._clock.now() + seconds

    async def _book(self, key: tuple[str, str], gap: float, burst: int) -> None:
        now = self._clock.now()
        self._booked[key] = booked = max(self._booked.get(key, now), now) + gap
        if (wait := booked - gap * burst - now) > 1e-6:
            await self._clock.sleep(wait)


def _scope(method: str, channel: str) -> tuple[str, str]:
    return method, channel if method in PER_CHANNEL else ""
