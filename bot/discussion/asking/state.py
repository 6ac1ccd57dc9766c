"""Whom a run asks, and its collections."""

from dataclasses import dataclass, field

from bot.discussion.asking.collection import Collection
from bot.discussion.run import Run
from bot.discussion.spec import Person, VoteMethod


@dataclass
class AskingState(Run):
    """The people who are asked, by a standup or by `--ask`."""

    participants: tuple[Person, ...] = ()
    away: set[str] = field(default_factory=set)
    collected: int = 0
    """The sequence number at which the run stopped waiting for them."""
    is_released: bool = False
    """Their private answers have been handed on. A run that ends before that keeps them sealed."""
    is_taken_back: bool = False
    """They were anonymous, and were sealed again when too few were left."""
    collections: dict[int, Collection] = field(default_factory=dict)

    @property
    def collects(self) -> bool:
        """It is a standup that asks for updates, and not a follow-up of one."""
        return bool(self.spec.standup and self.spec.standup.collect and not self.origin.card)

    @property
    def collecting(self) -> bool:
        return (self.collects or self.asks_people) and not (self.collected or self.end)

    @property
    def collects_in_private(self) -> bool:
        return bool(self.collects and self.spec.standup and self.spec.standup.dm)

    @property
    def asks_people(self) -> bool:
        """It has `--ask`, and is not a follow-up of such a debate."""
        return bool(self.spec.ask and not self.origin.card)

    @property
    def gathering(self) -> Collection | None:
        """The collection of the participants' updates or opinions."""
        return next((c for c in self.collections.values() if c.traits.asks_participants), None)

    @property
    def check(self) -> Collection | None:
        """The last check with people."""
        return next((c for c in reversed(self.collections.values()) if c.purpose == "consent"), None)

    def options_in(self, collection: Collection) -> list[str]:
        return [*collection.traits.options] or self.options

    def method_in(self, collection: Collection) -> VoteMethod:
        return "single" if collection.traits.options else self.spec.vote

    def is_out(self, collection: Collection) -> bool:
        """Tell whether a sealed collection's answers have been handed on."""
        return self.is_released if collection.traits.asks_participants else collection.is_released

    @property
    def open_collections(self) -> list[Collection]:
        return [collection for collection in self.collections.values() if collection.is_open]

    @property
    def participant_ids(self) -> set[str]:
        return {person.id for person in self.participants}
