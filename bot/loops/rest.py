"""What a loop's run waits for between steps, so that a commit wakes only the runs that it can affect."""

from dataclasses import dataclass

from bot.runtime.change import Change


@dataclass(frozen=True)
class Rest:
    until: float | None = None
    threads: frozenset[str] = frozenset()
    """Of its questions, and of the run that does its current step."""
    ahead: str | None = None
    """The run before it in its loop's queue."""
    wants_thread: bool = False
    """Its next step needs a thread that is taken, by any run at all."""
    deaf: bool = False
    """It waits for Slack's connection, or for a thread to be read."""


@dataclass(frozen=True)
class News:
    """What loops can notice of a commit."""

    loops: set[str]
    threads: set[str]
    """Those in which an ended run has changed, or a question that is in Slack."""
    gap: bool
    """One has opened or closed."""

    @classmethod
    def of(cls, change: Change) -> "News":
        states = change.touched.values()
        threads = {state.thread for state in states if state.end or (state.spec.asking and state.thread_ts)}
        return cls(change.loops, threads, change.fell_behind or change.caught_up)

    def __bool__(self) -> bool:
        return bool(self.loops or self.threads or self.gap)

    def wakes(self, run_id: str, rest: Rest) -> bool:
        return bool(
            run_id in self.loops
            or rest.ahead in self.loops
            or (self.threads if rest.wants_thread else self.threads & rest.threads)
            or (self.gap and rest.deaf)
        )
