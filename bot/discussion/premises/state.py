"""What a run's state holds of the watch. The premises themselves are in its verdict."""

from dataclasses import dataclass, field

from bot.discussion.premises.events import Doubted, PremisesRead, PremisesSet
from bot.discussion.run import Run


@dataclass
class PremiseState(Run):
    """The doubts on a run's decision and the answers to them, and how much of its own news was checked."""

    premises_from: PremisesRead | PremisesSet | None = None
    doubts: dict[int, tuple[Doubted, float]] = field(default_factory=dict)
    """Every one that it has had, with its time, by the number of the event."""
    watched_since: int = 0
    """Doubts before this event were on an earlier verdict, or were ended by *Stop watching*."""
    is_unwatched: bool = False
    held_premises: set[int] = field(default_factory=set)
    raised_in: dict[int, str] = field(default_factory=dict)
    """By premise, the id of its one direct message."""
    doubt_posts: set[str] = field(default_factory=set)
    """Those, and any about earlier verdicts."""
    checked_news: set[int] = field(default_factory=set)
    readable: set[str] = field(default_factory=set)
    """No event sets this. Whoever shows the run adds the other channels whose news its readers may see."""

    @property
    def has_own_question(self) -> bool:
        """Someone has just written its topic, which may bring news: “Traffic doubled. More workers?”"""
        return not (self.origin.card or self.spec.standup or self.spec.loop)
