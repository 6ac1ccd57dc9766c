"""A standup with nothing to decide: it collects people's updates, and posts them with their blockers."""

from bot.discussion import events as e
from bot.discussion.kinds.debate import Payload
from bot.discussion.kinds.standup import StandupKind
from bot.discussion.state import World
from bot.discussion.talk.waits import wait_events


class DigestKind(StandupKind):
    """A standup that ends where its debate would begin."""

    follows_up = False
    calls_models = False

    def before_talk(self, world: World) -> list[e.Event] | None:
        state, held_up = self.state, super().before_talk(world)
        if held_up is not None or not state.collects:
            return held_up
        # An update may be a file that is still being read.
        if state.awaits_source:
            return wait_events(state, world.now, world.caught_up)
        return [e.Ended(type="completed")]

    def read_result(self, text: str, *, from_bot: bool) -> Payload | None:
        return None

    def read_own_words(self, text: str) -> Payload | None:
        return None

    def read_metadata(self, payload: object, *, from_bot: bool) -> Payload | None:
        return None
