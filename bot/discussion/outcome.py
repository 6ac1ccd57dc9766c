"""What a run's state holds of its verdicts: who gave each, its next steps, and its history."""

from dataclasses import dataclass, field

from bot.discussion.spec import Person
from bot.discussion.verdict import Verdict


@dataclass(frozen=True, slots=True)
class ActionItem:
    """A verdict's next step, and who owns it."""

    text: str
    owner: str | None = None
    done: bool = False
    due: str | None = None
    remind_at: float | None = field(default=None, compare=False)
    """Until its one reminder has gone."""


@dataclass(frozen=True, slots=True)
class VerdictRecord:
    """A verdict, and what has become of it."""

    verdict: Verdict
    at: float
    by: Person | None = None
    """Who made or accepted it; nobody while it is only recommended."""
    accepted: bool = False
    advisory: bool = False
    superseded: bool = False
    steps: tuple[ActionItem, ...] = ()


@dataclass(frozen=True, slots=True)
class HistoryEntry:
    """A line of the record: who did what, and when."""

    action: str
    at: float
    by: Person | None = None
    detail: str | None = None
    replaced: Verdict | None = None
