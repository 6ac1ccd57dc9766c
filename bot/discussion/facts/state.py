"""A run's messages, sources and the numbers of its facts."""

from dataclasses import dataclass, field

from bot.discussion.events import (
    Calculated,
    LookedUp,
    Message,
    Quote,
)
from bot.discussion.facts.sources import Source
from bot.discussion.persona import Persona
from bot.discussion.run import Run
from bot.discussion.spec import Precedent


@dataclass(frozen=True, slots=True)
class SharedQuote:
    """A passage that a turn put on the fact sheet."""

    number: int
    seq: int
    """The turn's."""
    speaker: Persona
    quote: Quote


@dataclass(frozen=True, slots=True)
class Reply:
    """A message from a person or another bot, as it now reads."""

    seq: int
    at: float
    round: int
    message: Message
    was_put_to_panel: bool = False
    """An edit then asks for no second answer."""

    @property
    def sent(self) -> float:
        """After a gap, earlier than when it was heard."""
        ts = self.message.key.rpartition("/")[2]
        return min(float(ts), self.at) if "." in ts and ts.replace(".", "", 1).isdecimal() else self.at


@dataclass
class FactState(Run):
    """What is known, and who said it. `sheet.py` reads it."""

    context: str = ""
    background: str = ""
    precedents: tuple[Precedent, ...] = ()
    next_fact: int = 0
    """0 in a run that has no sheet."""
    fact_numbers: dict[str, tuple[int, ...]] = field(default_factory=dict)
    """A number for each passage of the `context`, `background` and `precedents`, and of a reply by key."""
    quotes: list[SharedQuote] = field(default_factory=list)
    sources: dict[int, Source] = field(default_factory=dict)
    """One that has been erased is not among them."""
    picked: set[int] = field(default_factory=set)
    """The numbers of the passages of the thread's long sources that this run put on the sheet."""
    lookups: list[LookedUp] = field(default_factory=list)
    calculations: dict[int, Calculated] = field(default_factory=dict)
    """By the number of the event."""
    sheet_changed: int = 0
    """The last event that added, changed or removed a fact."""
    retracted: int = 0
    """The last event by which words were edited or deleted. What a call began before it is not kept."""
    replies: dict[str, Reply] = field(default_factory=dict)
    unanswered: dict[str, None] = field(default_factory=dict)
    input_count: int = 0
    """Counts what people said, changed and voted, to tell whether a call has seen it all."""
    closed: bool = False
    summoned: bool = False
    """Someone mentioned the bot or pressed Reopen, which always earns a round."""
    addressed: bool = False
    """Someone named a persona, which earns its answer."""
    substantial: bool = False
    only_asked: bool = False
    last_news: int = 0
    """The last event that calls a verdict into doubt: a new fact or objection, a summons, a moved ballot."""

    @property
    def awaits_source(self) -> bool:
        return any(call.kind in ("source", "sift") for call in self.calls.values())
