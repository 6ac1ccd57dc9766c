"""A decision that people made without a debate, and put on record."""

from bot.discussion import events as e
from bot.discussion.kinds.debate import DebateKind
from bot.discussion.state import World


class RecordKind(DebateKind):
    """A run that is ruled as it starts. *Reopen* has its topic debated, as an ordinary follow-up."""

    follows_up = False
    calls_models = False

    def before_talk(self, world: World) -> list[e.Event] | None:
        recorded = self.state.recorded
        assert recorded
        if recorded.supersedes and self.state.place and not self.state.thread_ts:
            # The earlier decision is to link to this one's message.
            return []
        return [e.Ruled(verdict=recorded.verdict, by=recorded.by, at=recorded.at), e.Ended(type="completed")]
