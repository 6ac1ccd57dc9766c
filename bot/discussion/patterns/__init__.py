"""Who speaks next. A pattern is asked whenever no turn is under way; None ends the talk."""

from collections.abc import Callable

from bot.discussion.patterns.cue import Cue
from bot.discussion.patterns.panel import panel
from bot.discussion.patterns.round_robin import round_robin
from bot.discussion.state import State

PATTERNS: dict[str, Callable[[State], Cue | None]] = {
    "panel": panel,
    "round_robin": round_robin,
}
