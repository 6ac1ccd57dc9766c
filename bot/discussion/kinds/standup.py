"""A standup: it collects people's updates, then debates them."""

from bot.discussion import events as e
from bot.discussion.asking.collecting import attendance
from bot.discussion.blockers.updates import replies_by_author, unread
from bot.discussion.kinds.debate import DebateKind
from bot.discussion.state import World
from bot.discussion.talk.replies import is_wordless
from bot.discussion.windows import local_time


class StandupKind(DebateKind):
    """A debate that first waits for people's updates."""

    def before_talk(self, world: World) -> list[e.Event] | None:
        state = self.state
        if state.collects_in_private and state.collecting and state.window is None:
            return [e.WindowStarted(until=self.window_end(world.now))]
        # The digest comes first, and its blockers lead it.
        return [] if not state.round and unread(state) else super().before_talk(world)

    def after_collecting(self) -> list[e.Event]:
        state, standup = self.state, self.state.spec.standup
        is_empty = not (attendance(state).answered or (standup and standup.decide_anyway))
        return [e.Ended(type="no-op")] if is_empty else super().after_collecting()

    def early_close(self) -> float | None:
        # In a thread, someone who is not expected may yet write.
        can_close = self.state.collects_in_private or attendance(self.state).answered
        return super().early_close() if can_close else None

    def window_end(self, start: float) -> float:
        state, standup = self.state, self.state.spec.standup
        if not (standup and state.collecting):
            return super().window_end(start)
        wall, present = standup.local_time, attendance(state).absent
        return max([start, *(local_time(wall, person.zone) for person in present if wall)]) + standup.collect

    def classify_message(self, message: e.Message) -> e.Message:
        state, author = self.state, message.author
        if not state.collects or author.kind != "person" or is_wordless(message.text):
            return message
        may_be_update = {"update": True, "meaning": "unread"}
        # Under a digest of private updates, what its people write is talk.
        has_update = author.id in replies_by_author(state)
        if not (state.end or (state.collects_in_private and has_update)):
            return message.model_copy(update={**may_be_update, "wants_answer": message.calls})
        # Once a standup is over, what its people add is talk about the verdict.
        is_expected = not state.participants or author.id in state.participant_ids
        return message.model_copy(
            update=may_be_update if is_expected and not (has_update or message.calls) else {}
        )
