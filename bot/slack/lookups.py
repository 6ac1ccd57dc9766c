"""Shares one look-up in Slack among all who want the same thing."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from bot.clock import Clock
from bot.slack.pacing import Priority, current_priority

T = TypeVar("T")


@dataclass(frozen=True)
class _Answer(Generic[T]):
    value: T
    at: float


class Lookups(Generic[T]):
    """Look-ups by key. Those under way are shared, and answers are kept for `keep` seconds."""

    def __init__(self, clock: Clock, fetch: Callable[[str], Coroutine[Any, Any, T]], keep: float = 0) -> None:
        self._clock, self._fetch, self._keep = clock, fetch, keep
        self._answers: dict[str, _Answer[T]] = {}
        self._tasks: dict[tuple[str, Priority], asyncio.Task[T]] = {}

    @property
    def under_way(self) -> int:
        """How many look-ups a new one would queue behind."""
        return sum(level <= current_priority.get() for _, level in self._tasks)

    def known(self, key: str, max_age: float | None = None) -> T | None:
        """Return the kept answer, unless it is older than `max_age`."""
        answer, limit = self._answers.get(key), self._keep if max_age is None else max_age
        return answer.value if answer and 0 <= self._clock.now() - answer.at < limit else None

    def all_known(self) -> list[T]:
        return [answer.value for answer in list(self._answers.values())]

    def get(self, key: str, max_age: float | None = None) -> asyncio.Future[T]:
        """Return the kept answer, or join or start a look-up. Nobody joins one of a lower priority."""
        if (value := self.known(key, max_age)) is not None:
            ready: asyncio.Future[T] = asyncio.get_running_loop().create_future()
            ready.set_result(value)
            return ready
        mine = current_priority.get()
        task = next((self._tasks[key, p] for p in Priority if p <= mine and (key, p) in self._tasks), None)
        if task is None:
            task = self._tasks[key, mine] = asyncio.create_task(self._look_up(key, mine))
            # Every caller may have gone by the time that it fails.
            task.add_done_callback(lambda done: done.cancelled() or done.exception())
        return asyncio.shield(task)

    def put(self, key: str, value: T) -> None:
        if self._keep:
            self._answers[key] = _Answer(value, self._clock.now())

    def forget(self, key: str) -> None:
        self._answers.pop(key, None)

    def close(self) -> None:
        for task in self._tasks.values():
            task.cancel()

    async def _look_up(self, key: str, level: Priority) -> T:
        try:
            value = await self._fetch(key)
        finally:
            del self._tasks[key, level]
        self.put(key, value)
        return value
