"""A standup's blockers, as they were read, carried and cleared."""

from dataclasses import dataclass, field

from bot.discussion.blockers.events import BlockerCarried, UpdateRead
from bot.discussion.run import Run


@dataclass
class BlockerState(Run):
    """What `updates.py` works out the open blockers from."""

    update_readings: dict[str, UpdateRead] = field(default_factory=dict)
    carried: dict[str, BlockerCarried] = field(default_factory=dict)
    cleared: set[str] = field(default_factory=set)
