"""A standup's blockers, as they were read, carried and cleared."""

from dataclasses import dataclass, field

from bot.discussion.blockers.events import BlockerCarried, Nudged, UpdateRead
from bot.discussion.run import Run
from bot.discussion.spec import Person


@dataclass
class BlockerState(Run):
    """What `updates.py` works out the open blockers from."""

    update_readings: dict[str, UpdateRead] = field(default_factory=dict)
    carried: dict[str, BlockerCarried] = field(default_factory=dict)
    cleared: dict[str, float] = field(default_factory=dict)
    """By a blocker's id or mark, when it was cleared."""
    first_marks: dict[str, str] = field(default_factory=dict)
    """By the mark of a sentence that was reworded, the one that it had at first."""
    nudges: dict[tuple[str, str], Nudged] = field(default_factory=dict)
    """By blocker and recipient."""
    nudges_done: dict[str, Person] = field(default_factory=dict)
